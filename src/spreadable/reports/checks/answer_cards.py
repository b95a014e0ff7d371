"""The short answer, which a check and an audit share: what to do first, and a small card for each application."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from spreadable.actions import GiveOption
from spreadable.evaluate.answer_lines import Line
from spreadable.evaluate.assumptions import ASSUMED
from spreadable.evaluate.results import Result
from spreadable.facts import work
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import spoken_needs, spoken_row
from spreadable.facts.surroundings import DISTANCES
from spreadable.judging.outcomes import Limit, Outcome, Verdict
from spreadable.law.causes import Cause
from spreadable.phrases import continuing, counted, first_few, listed, part_of, spoken_date, spoken_limit
from spreadable.reports.document import Card, Item, Prose
from spreadable.reports.sentences import STAR

_CAUSES_NAMED, _YEAR = 3, 12
_LAST_RESORTS: dict[Cause | None, str] = {
    **dict.fromkeys((Cause.THIN_SOIL, Cause.WATER_TABLE, Cause.SOIL_P), "Use another field."),
    **dict.fromkeys((Cause.PLAN, Cause.SURVEY, Cause.SAMPLE), "Have the farm's planner see to that first."),
}
_OF_THE_DELAY = (Cause.ON_THE_SURFACE, Cause.SURFACE_RATE, Cause.NEAR_WATER)
_DISTANCES = {fact.name for fact in DISTANCES}
_PART_OF_A_GALLON = re.compile(r"[\d,]+\.\d+(?=.* gal/ac)")
_NO_BREAK = "\N{NO-BREAK SPACE}"


class Titles(Struct, frozen=True):
    """Builds short titles that tell applications apart."""

    with_year: bool = True
    with_farm: bool = False
    numbered: str = "row"
    """The word before an application's id, such as "row". If it is empty, the id is left out."""

    def of(self, result: Result) -> str:
        given = map(result.given, (result.rate_fact, work.method))
        job = " ".join(each.value for each in given if each and each.origin != ASSUMED)
        if result.verdict is not Verdict.ALLOWED and job.endswith("incorporated"):
            is_late = any(each.cause in _OF_THE_DELAY for each in result.reasons)
            job += f" after {delay.value}" if is_late and (delay := result.given(work.incorporation_hours)) else ""
        job = _PART_OF_A_GALLON.sub(lambda found: f"{math.ceil(float(found[0].replace(',', ''))):,}", job)
        day = spoken_date(result.date)
        parts = (
            result.farm if self.with_farm else "",
            result.field,
            day if self.with_year else day.rpartition(" ")[0],
            job,
            self.numbered and spoken_row(f"{self.numbered} {result.id}"),
        )
        return " · ".join(filter(None, parts)) or "This application"

    def shortened(self, results: Sequence[Result]) -> "Titles":
        """Return titles without the year or the id, if `results` can be told apart without them."""
        months = {each.date[:7] for each in results if each.date}
        is_one_season = len(results) > 1 and (not months or _months(min(months), max(months)) < _YEAR)
        names = {(each.farm, each.field, each.date) for each in results if each.field and each.date}
        return Titles(not is_one_season, self.with_farm, "" if len(names) == len(results) else self.numbered)


def _months(first: str, last: str) -> int:
    """Return the months from one "2026-10" to another."""
    return _YEAR * (int(last[:4]) - int(first[:4])) + int(last[5:]) - int(first[5:])


def short_card(result: Result, title: str, *, with_fix: bool = False) -> Card:
    """Return a result's call and lines, and perhaps the best remedy."""
    lines = list(result.worded.lines)
    if with_fix and needs_a_fix(result) and (fix := best_fix(result)):
        if fix == f"Fix: {continuing(lines[0].text)}.":
            feature = lines[0].text.partition(" from ")[2].replace("any ", "a ")
            lines[0] = lines[0]._replace(text=f"The job comes too near {feature}") if feature else lines[0]
        lines.append(Line(fix))
    return Card(result.worded.call, result.verdict, title, list(map(_cited, lines)), partial(every_finding, result))


def needs_a_fix(result: Result) -> bool:
    """Return whether a job is prohibited on all of its field, or on most."""
    acres = result.acres or {}
    is_mostly_closed = 2 * acres.get(Verdict.PROHIBITED, 0) > sum(acres.values())
    return result.verdict is Verdict.PROHIBITED or (result.verdict is Verdict.PARTLY_ALLOWED and is_mostly_closed)


def answer_lines(result: Result, *, details: bool = False) -> Iterator[str]:
    card = short_card(result, "")
    return bare_lines(card.opened() if details else card)


def bare_lines(card: Card) -> Iterator[str]:
    """Yield a card's lines as plain text, with its badge before the first."""
    for place, (lead, words, _) in enumerate(card.lines):
        label = (lead and f"{lead}: ") if place else f"{card.badge}. "
        yield (label + words).replace(_NO_BREAK, " ")
    yield from [STAR] * _has_star([card])


def _has_star(cards: Iterable[Card]) -> bool:
    return any("*" in line.words for card in cards for line in card.lines)


def _cited(line: Line) -> Item:
    """Return a line as an `Item`, with its first citation appended unless it is a question."""
    if not line.reason or line.reason.cause is Cause.UNKNOWN:
        return Item("", line.text)
    return Item("", f"{line.text}  {line.reason.marked_citations[0].replace(' ', _NO_BREAK)}")


def reason_lines(result: Result) -> Iterator[Item]:
    """Yield each reason with its acres and all its citations, unless the short card already says as much."""
    whole = sum((result.acres or {}).values())
    told = [line.reason for line in result.worded.lines]
    for each in result.reasons:
        if each in told and len(each.citations) == 1 and not each.acres:
            continue
        ground = f" On {part_of(each.acres)}." if each.acres and each.acres < whole - 0.001 else ""
        yield Item("Why", f"{each.text}{ground * (each.cause is not Cause.UNKNOWN)} {'; '.join(each.marked_citations)}")


def limit_lines(result: Result) -> Iterator[Item]:
    if result.max_rate.value:
        sure = "Highest rate" if result.verdict is Verdict.ALLOWED else "Sure to be allowed"
        ground = ", on the open ground" if result.acres and result.verdict is not Verdict.ALLOWED else ""
        yield Item(sure, _spoken_limit(result.max_rate) + ground)
    if result.verdict is not Verdict.ALLOWED and result.rate_cap.value and result.rate_cap != result.max_rate:
        lead = "Some of it may take" if result.max_rate.value and result.acres else "Highest rate"
        yield Item(lead, f"at most {_spoken_limit(result.rate_cap)}")


def _spoken_limit(limit: Limit) -> str:
    return f"{spoken_limit(limit.value or 0, limit.unit)}, by {limit.citation}"


def best_fix(result: Result) -> str:
    """Return the best way out in a sentence, or nothing."""
    if wait := result.ways_out.wait:
        return f"{wait[0].upper()}{wait[1:]}, then check again."
    if fixes := (*result.remedies, *result.partial_remedies):
        best = fixes[0]
        opens_all = result.verdict is Verdict.PARTLY_ALLOWED and best.verdict is Verdict.ALLOWED
        lead = "Fix, for all of it" if opens_all and _DISTANCES.isdisjoint(best.set) else "Fix"
        again = ", then check again" * (bool(best.needs) or best.verdict is Verdict.CANNOT_TELL)
        return f"{lead}: {continuing(best.text)}{again}."
    if result.other_fields:
        return f"Check it on {result.other_fields[0].field} instead."
    return _LAST_RESORTS.get(result.main_cause, "")


def fix_first(prohibited: Sequence[Result]) -> Iterator[Prose]:
    """Yield a "Fix first" line with the commonest causes and their fields, if several jobs are prohibited."""
    names: dict[Cause, list[str]] = {}
    for each in prohibited:
        if cause := each.main_cause:
            names.setdefault(cause, []).append(each.field or each.id)
    commonest = sorted(names, key=lambda cause: -len(names[cause]))[:_CAUSES_NAMED]
    if commonest and len(prohibited) > 1:
        yield Prose(f"Fix first: {listed([f'{cause} ({first_few(names[cause], 2)})' for cause in commonest])}.")


def star_key(cards: Iterable[Card]) -> list[Prose]:
    return [Prose(STAR, soft=True)] * _has_star(cards)


def closing(cards: Iterable[Card], duties: int, cautions: int) -> Iterator[Prose]:
    """Yield the key to the star, if one was used, and the count of what the short answer leaves out."""
    yield from star_key(cards)
    counts = [f"{duties:,} {'duty' if duties == 1 else 'duties'}"] * bool(duties)
    counts += [counted(cautions, "caution")] * bool(cautions)
    yield Prose(f"Not shown: {listed([*counts, 'every finding'])}.", (GiveOption("details"),))


def every_finding(result: Result) -> Iterator[Item]:
    """Yield every finding but the duties, and then where each fact came from."""
    for each in result.findings:
        if each.outcome is not Outcome.DUTY:
            needs = f" It needs {spoken_needs(each.needs)}." * bool(each.needs)
            yield Item(each.citation, f"{each.outcome.capitalize()}. {each.message}{needs}")
    for name, given in result.facts.items():
        value = given.value.replace(" and ", " to ").removeprefix("between ")
        summary, _, rest = given.origin.partition(" in ")
        origin = f"{EVERY_FACT[summary].label} in {rest}" if summary in EVERY_FACT else given.origin
        yield Item("Fact", f"{EVERY_FACT[name].label}: {value} · {origin}")
