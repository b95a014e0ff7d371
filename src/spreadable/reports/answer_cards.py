"""The short answer, which a check and an audit share: what to do first, and a small card for each application."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from spreadable.actions import GiveOption
from spreadable.evaluate.assumptions import ASSUMED
from spreadable.evaluate.results import Result
from spreadable.facts.asking import spoken_need
from spreadable.facts.glossary import EVERY_FACT
from spreadable.judging.outcomes import Limit, Outcome, Reason, Verdict
from spreadable.law.causes import Cause
from spreadable.phrases import counted, listed, part_of, spoken_limit
from spreadable.reports.document import Card, Item, Prose
from spreadable.reports.sentences import STAR, first_few, spoken_date

_CAUSES_NAMED, _YEAR = 3, 12
_NO_BREAK = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Titles:
    """Names applications by as little as tells them apart."""

    with_year: bool = True
    with_farm: bool = False
    numbered: str = "row"
    """What an application's id is called. With nothing, it is left out."""

    def of(self, result: Result) -> str:
        unit = "rate_ton_ac" if result.max_rate.unit == "ton/ac" else "rate_gal_ac"
        given = [result.facts[name] for name in (unit, "method") if name in result.facts]
        job = " ".join(each.value for each in given if each.origin != ASSUMED)
        day = spoken_date(result.date)
        parts = (
            result.farm if self.with_farm else "",
            result.field,
            day if self.with_year else day.rpartition(" ")[0],
            job,
            self.numbered and f"{self.numbered} {result.id}",
        )
        return " · ".join(filter(None, parts)) or "This application"

    def shortened(self, results: Sequence[Result]) -> "Titles":
        """Return titles without the year and the id, where several `results` can do without."""
        months = {each.date[:7] for each in results if each.date}
        is_one_season = len(results) > 1 and (not months or _months(min(months), max(months)) < _YEAR)
        names = {(each.farm, each.field, each.date) for each in results if each.field and each.date}
        return Titles(not is_one_season, self.with_farm, "" if len(names) == len(results) else self.numbered)


def _months(first: str, last: str) -> int:
    """Return the months from one "2026-10" to another."""
    return _YEAR * (int(last[:4]) - int(first[:4])) + int(last[5:]) - int(first[5:])


def short_card(result: Result, title: str, *, with_fix: bool = False) -> Card:
    """Return a result's headline, what it leaves unsaid, and the best remedy. Under a ban, setbacks can wait."""
    worded = result.worded
    told, rest = worded.reasons[: worded.told], worded.reasons[worded.told :]
    if result.verdict is Verdict.PROHIBITED and told:
        rest = tuple(each for each in rest if not each.cause.is_of_the_job and each.cause is not Cause.THIN_SOIL)
    lines = [_cited(worded.headline, told), *(_cited(_among_the_closed(result, each), [each]) for each in rest)]
    fix = [Item("", words)] if with_fix and (words := best_fix(result)) else []
    return Card(worded.call, result.verdict, title, [*lines, *fix], partial(every_finding, result))


def answer_lines(result: Result, *, details: bool = False) -> Iterator[str]:
    """Yield a result's card as bare lines."""
    card = short_card(result, "")
    for lead, words, _ in (card.opened() if details else card).lines:
        yield (f"{lead}: {words}" if lead else words).replace(_NO_BREAK, " ")
    yield from [STAR] * _has_star([card])


def _has_star(cards: Iterable[Card]) -> bool:
    return any("*" in line.words for card in cards for line in card.lines)


def _among_the_closed(result: Result, reason: Reason) -> str:
    """Return a reason's text. Under "Go, except", a limit on the job says that it is about the ground left out."""
    is_a_limit = reason.cause.is_of_the_job and reason.cause is not Cause.FEATURE
    if result.verdict is Verdict.PARTLY_ALLOWED and is_a_limit and reason.acres:
        return f"Closes {part_of(reason.acres)}: {reason.text[0].lower()}{reason.text[1:]}"
    return reason.text


def _cited(text: str, reasons: Iterable[Reason]) -> Item:
    """Return `text` with the first paragraph behind it. A question needs none."""
    reasons = [each for each in reasons if each.cause is not Cause.UNKNOWN]
    citations = [each.citations[0] for each in reasons]
    star = "*" * any(each.citations[0] in each.unchecked for each in reasons)
    unbroken = f"{citations[0]}{star}".replace(" ", _NO_BREAK) if citations else ""
    return Item("", f"{text}  {unbroken}".rstrip())


def reason_lines(result: Result) -> Iterator[Item]:
    """Yield each reason, with its acres and all its paragraphs."""
    whole = sum((result.acres or {}).values())
    for each in result.reasons:
        ground = f" On {part_of(each.acres)}." if each.acres and each.acres < whole - 0.001 else ""
        yield Item("Why", f"{each.text}{ground * (each.cause is not Cause.UNKNOWN)} {'; '.join(each.marked_citations)}")


def limit_lines(result: Result) -> Iterator[Item]:
    if result.max_rate.value:
        sure = "Highest rate" if result.verdict is Verdict.ALLOWED else "Sure to be allowed"
        ground = ", on the ground that can take any" if result.acres and result.verdict is not Verdict.ALLOWED else ""
        yield Item(sure, _spoken_limit(result.max_rate) + ground)
    if result.verdict is not Verdict.ALLOWED and result.rate_cap.value and result.rate_cap != result.max_rate:
        yield Item("Highest rate", f"at most {_spoken_limit(result.rate_cap)}")


def _spoken_limit(limit: Limit) -> str:
    return f"{spoken_limit(limit.value or 0, limit.unit)}, by {limit.citation}"


def best_fix(result: Result) -> str:
    """Return the best way out in a sentence, or nothing."""
    if result.remedies:
        best = result.remedies[0]
        again = ", then check again" * (best.verdict is not Verdict.ALLOWED)
        return f"Fix: {best.text[0].lower()}{best.text[1:]}{again}."
    waiting = next((each for each in result.advice if each.startswith("Wait")), "")
    if result.other_fields and not waiting:
        return f"Try {result.other_fields[0].field} instead."
    return waiting


def fix_first(prohibited: Sequence[Result]) -> Iterator[Prose]:
    """Yield the commonest causes of several bans, each with its fields."""
    names: dict[Cause, list[str]] = {}
    for each in prohibited:
        if each.reasons:
            names.setdefault(each.reasons[0].cause, []).append(each.field or each.id)
    commonest = sorted(names, key=lambda cause: -len(names[cause]))[:_CAUSES_NAMED]
    if commonest and len(prohibited) > 1:
        yield Prose(f"Fix first: {listed([f'{cause} ({first_few(names[cause], 2)})' for cause in commonest])}.")


def closing(cards: Iterable[Card], duties: int, cautions: int) -> Iterator[Prose]:
    """Yield the key to the star, if one was used, and the count of what the short answer leaves out."""
    if _has_star(cards):
        yield Prose(STAR, soft=True)
    counts = [f"{duties:,} {'duty' if duties == 1 else 'duties'}"] * bool(duties)
    counts += [counted(cautions, "caution")] * bool(cautions)
    yield Prose(f"The details list {listed([*counts, 'every finding'])}.", (GiveOption("details"),))


def spoken_needs(needs: Iterable[str], most: int = 4) -> str:
    return first_few(map(spoken_need, needs), most)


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
