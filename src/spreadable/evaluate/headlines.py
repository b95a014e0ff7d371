"""Each job's answer in words: one sentence that stands alone, and the same as a call with lines under it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.evaluate.answer_lines import CLOSED, SKIP, Line, in_doubt, in_the, on_open_ground, under_a_ban
from spreadable.evaluate.headline_conditions import Proviso, assumed_rows, provisos
from spreadable.evaluate.map_facts import OF_A_WELLS_KIND, OF_A_WELLS_PLACE, misplaced_wells, untyped_wells
from spreadable.evaluate.reasons import Context, Reasons
from spreadable.facts import crop, fertility, soil, weather, work
from spreadable.facts.fact import Fact, Level
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import first_question, question_ahead, spoken_row
from spreadable.judging.amounts import RATES
from spreadable.judging.applications import Applications
from spreadable.judging.coded import Coded, ranked
from spreadable.judging.outcomes import Reason, Verdict
from spreadable.judging.runs import fields_meant
from spreadable.law.budget_terms import Budgeted
from spreadable.law.causes import Cause
from spreadable.law.rule import Rule
from spreadable.logic.batch import RowSet
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.units import day_number
from spreadable.phrases import continuing, listed, one_of, part_of, some, spoken_limit

MOST_WORDS = 30
_AT_STAKE = 4
"""If more undecided rules than this depend on a question, none of them is shown."""


class Worded(Struct, frozen=True):
    """A job's answer in words."""

    headline: str
    reasons: tuple[Reason, ...]
    call: str
    """A word or two, such as "Go, except"."""
    lines: tuple[Line, ...]
    """What follows the call, in place of the headline. They do not repeat it."""


class Judged(NamedTuple):
    """What a headline takes from a job's result."""

    verdict: Verdict
    acres: dict[str, float]
    """By verdict. Empty if the field is not mapped."""
    note: str
    """What overrides the zones' verdicts, such as more acres logged than are open."""


class Headlines:
    """Puts the answers of some jobs into words. What they share is computed once, on first use."""

    def __init__(self, jobs: Applications, context: Context, reasons: Reasons, *, done: bool) -> None:
        self._jobs, self._page, self._context, self._reasons, self._done = jobs, jobs.page, context, reasons, done

    def of(self, place: int, judged: Judged) -> Worded:
        broken = self._reasons.of(place, self._jobs.broken_rules[place], self._page.verdicts.broken)
        match judged.verdict:
            case Verdict.ALLOWED:
                return self._allowed(place)
            case Verdict.PROHIBITED:
                return self._prohibited(place, broken, judged)
            case Verdict.PARTLY_ALLOWED:
                return self._partly_allowed(place, broken, judged.acres)
        return self._cannot_tell(place, broken, judged)

    def _allowed(self, place: int) -> Worded:
        if self._done:
            return Worded(
                "Lawful: it broke no rule checked here.", (), "Was lawful", (Line("It broke no rule checked here."),)
            )
        rate = self._rate(place)
        if self._provisos[place]:
            only_if = Line(f"{self._on_condition(place, 'Only', rate)}.")
            return Worded(f"{self._on_condition(place, 'Go', rate)}.", (), "Go if", (only_if,))
        emergency = self._page.rows[work.emergency_approved].at(self._jobs.runs.first.item(place))
        rest = (rate or " as planned") + ", under the approved emergency" * (
            emergency == work.emergency_approved.bits("yes")
        )
        return Worded(f"Go{rest}.", (), "Go", (Line(f"{rest.strip().capitalize()}."),))

    def _prohibited(self, place: int, broken: list[Reason], judged: Judged) -> Worded:
        mendable = bool(judged.note) or all(each.cause.is_of_the_job for each in broken[:1])
        lead = self._on_condition(
            place, "Prohibited as spread" if self._done else "No, not like this" if mendable else "Do not spread"
        )
        headline = f"{lead}: {continuing(judged.note)}." if judged.note else _telling(lead, broken[:1])
        assuming = [Line(f"{self._on_condition(place, 'That is')}.")] if self._provisos[place] else []
        lines = (*under_a_ban(broken, judged.note), *assuming)
        return Worded(headline, tuple(broken), "Was prohibited" if self._done else "No", lines)

    def _partly_allowed(self, place: int, broken: list[Reason], acres: dict[str, float]) -> Worded:
        whole, open_, is_past = sum(acres.values()), acres[Verdict.ALLOWED], self._is_past(place)
        reasons, share = list(broken), part_of(open_, whole, down=True)
        if doubtful := acres[Verdict.CANNOT_TELL]:
            ground = (part_of(doubtful) if broken else "the rest") + in_the(self._doubtful_side(place))
            lead = f"Ask about {ground}" if is_past else f"Skip {ground} until known"
            reasons.append(self._asking(place, f"{lead}: {self._question(place)}", doubtful))
        if is_past:
            kept = "the setbacks were kept" if _are_of_places(reasons) else "it was spread only on the open ground"
            lines = on_open_ground(f"Only if the spreader kept to {share}.", reasons, CLOSED)
            return Worded(f"Lawful if {kept}: {share}.", tuple(reasons), "Was lawful if", lines)
        rate, is_assuming = self._rate(place), bool(self._provisos[place])
        is_mostly_closed = acres[Verdict.PROHIBITED] > whole / 2
        if is_mostly_closed or open_ < whole / 2:
            call = "Mostly no" if is_mostly_closed else "Part only"
            lead = self._on_condition(place, "Spread", f"{rate} only on {share}")
            opening = lead.replace("Spread only on", "Spread only")
            if is_mostly_closed and broken[0].cause.is_of_the_job and not rate and not is_assuming:
                lead, opening = f"Change the job, or spread only on {share}", f"As it is, spread only {share}"
        else:
            call, left = (
                "Go if" if is_assuming else "Go, except",
                part_of(open_, down=True).removesuffix(" acres").removesuffix(" acre"),
            )
            lead = self._on_condition(place, "Go", f"{rate}, except on {part_of(whole - open_)}, leaving {left}")
            opening = f"Spread {share}{rate}" + f", {self._on_condition(place, 'only')}" * is_assuming
        lines = on_open_ground(f"{opening}.", reasons, "" if is_mostly_closed else SKIP)
        return Worded(_telling(lead, broken), tuple(reasons), call, lines)

    def _cannot_tell(self, place: int, broken: list[Reason], judged: Judged) -> Worded:
        question, doubtful = self._question(place), judged.acres.get(Verdict.CANNOT_TELL)
        suspects = self._suspects[place]
        reasons = self._reasons.of(place, suspects, self._page.suspected)
        if not reasons and 0 < len(waiting := self._waiting[place]) <= _AT_STAKE:
            reasons = self._reasons.of(place, waiting, self._page.verdicts.in_doubt)
        if not suspects and (len(reasons) != 1 or reasons[0].cause is Cause.YEARS_N):
            reasons = []
        if any(not rule.bans for rule in suspects):
            call, lead = "Probably not", "Probably not allowed" + ", so ask first" * (not self._done)
        else:
            call, lead = "Ask" if self._is_past(place) else "Ask first", "Cannot tell" if self._done else "Ask first"
            lead += ", as it may break a rule" * bool(suspects)
        lines = in_doubt(question or judged.note, reasons, broken, are_suspected=bool(suspects))
        if not question:
            return Worded(f"Cannot tell: {continuing(judged.note)}.", (*reasons, *broken), call, lines)
        asked = [] if reasons else [self._asking(place, question, doubtful)]
        return Worded(f"{lead}: {question}", (*asked, *reasons, *broken), call, lines)

    def _doubtful_side(self, place: int) -> str:
        rows = self._jobs.runs.rows(np.array([place]))
        return self._reasons.sides.of(place, rows[self._doubtful[rows]].tolist())

    @cached_property
    def _doubtful(self) -> Mask:
        return self._page.batch.mask(self._page.verdicts.cannot_tell)

    def _asking(self, place: int, text: str, acres: float | None) -> Reason:
        citations = tuple(dict.fromkeys(rule.cite for rule in self._waiting[place]))
        return Reason(text, citations, acres, Cause.UNKNOWN)

    def _question(self, place: int) -> str:
        """Return the question for the job's most decisive missing fact, or "" if no fact would settle it."""
        page, first = self._page, self._jobs.runs.first.item(place)
        if not (needs := self._jobs.needs[place]):
            earlier = next(self._jobs.earlier_needs.names(place, page.judgement.rows[work.id_]), "")
            name, _, row = earlier.partition(" (")
            return earlier and f"{first_question(EVERY_FACT[name].question)[:-1]} (in {spoken_row(row)}?"
        fact = EVERY_FACT[needs[0].name]
        if (
            fact is soil.field_meant
            and (meant := page.rows[fields_meant].at(first).split())
            and self._context.field_names
        ):
            names = [self._context.field_names[int(number)] for number in meant]
            return f'Is "{page.rows[soil.field].at(first)}" the field {one_of(names)}?'
        if fact is fertility.plan_followed:
            return "Does the farm's approved plan allow this job?"
        if fact in (crop.a2809_gal_ac, crop.a2809_ton_ac):
            return "What rate does the farm's plan allow here this crop year?"
        if fact is weather.saturated and not page.rows[fact].uncertain[first]:
            return "Has the farm's planner confirmed that NRCS 590 allows it on saturated soil?"
        rows = slice(first, first + self._jobs.runs.lengths.item(place))
        if fact in OF_A_WELLS_PLACE and (wells := misplaced_wells(page, rows)):
            return f"Where exactly is the well {some(wells[:1])}?"
        if fact in OF_A_WELLS_KIND and (wells := untyped_wells(page, rows)):
            return f"What kind of well is {some(wells[:1])}?"
        today = self._context.today
        is_ahead = self._context.ahead or (
            today and not self._done and page.rows[work.date].low[first] >= day_number(today)
        )
        return first_question(question_ahead(fact) if is_ahead else fact.question)

    def _on_condition(self, place: int, verb: str, rest: str = "") -> str:
        """Return `verb`, then "if" and the assumptions that the answer depends on, then `rest`."""
        if not (conditions := self._provisos[place]):
            return verb + rest
        rest = f",{rest}" if rest.startswith(" ") else rest
        full = f"{verb} if {listed([each.full for each in conditions])}{rest}"
        return (
            full if _length(full) <= MOST_WORDS else f"{verb} if {', '.join(each.terse for each in conditions)}{rest}"
        )

    def _rate(self, place: int) -> str:
        """Return " at up to <highest rate>" for a job that names no rate, and otherwise ""."""
        row = self._jobs.runs.first.item(place)
        if not any(self._assumed[rate][row] for rate in RATES if rate in self._assumed):
            return ""
        limit = self._page.max_rate[self._tightest.item(place)]
        return f" at up to {spoken_limit(limit.value, limit.unit)}" if limit.value else ""

    def _is_past(self, place: int) -> bool:
        """Return whether the job is an entry of the farm's log, or is dated before today and gives its acres."""
        rows, row, today = self._page.rows, self._jobs.runs.first.item(place), self._context.today
        if self._done or self._context.ahead or not today:
            return self._done
        return not math.isnan(rows.given(work.acres).low[row]) and rows[work.date].high[row] < day_number(today)

    @cached_property
    def _tightest(self) -> Ints:
        return self._jobs.tightest(self._page.max_rate)

    @cached_property
    def _assumed(self) -> dict[Fact[Any], Mask]:
        return assumed_rows(self._jobs)

    @cached_property
    def _provisos(self) -> defaultdict[int, list[Proviso]]:
        found = defaultdict(list)
        for place, proviso in provisos(self._jobs, self._assumed):
            found[place].append(proviso)
        return found

    @cached_property
    def _suspects(self) -> Coded[tuple[Rule, ...]]:
        """For each job, the rules that it breaks if they turn out to apply."""
        return self._by_job((rule, self._jobs.any(rows)) for rule, rows in self._page.suspected.items() if rows)

    @cached_property
    def _waiting(self) -> Coded[tuple[Rule, ...]]:
        """For each job, the undecided rules that read its most decisive missing fact, directly or through a budget."""
        needs, zones = self._jobs.needs, self._page.verdicts
        first = [(facts[0], facts[0].level is Level.RECORD) if facts else (None, False) for facts in needs.values]
        firsts = list(dict.fromkeys(first))
        which = np.array(list(map(firsts.index, first)))

        def reading(rule: Rule, rows: RowSet) -> Mask:
            by_budget = any(isinstance(each, Budgeted) for each in rule.inputs)
            reads = np.array([fact in rule.inputs or (by_budget and is_record) for fact, is_record in firsts])[which]
            return np.asarray(self._jobs.any(rows & zones.cannot_tell) & reads[needs.codes])

        return self._by_job((rule, reading(rule, rows)) for rule, rows in zones.in_doubt.items() if rows)

    def _by_job(self, jobs: Iterable[tuple[Rule, Mask]]) -> Coded[tuple[Rule, ...]]:
        return ranked({rule: each.view(np.uint8) for rule, each in jobs}, len(self._jobs.index))


def _telling(lead: str, reasons: Sequence[Reason]) -> str:
    """Return `lead` followed by as many of the reasons as fit in `MOST_WORDS`."""
    headline = lead
    for before, reason in zip([None, *reasons], reasons, strict=False):
        words = continuing(reason.text)
        distance, _, feature = reason.text.partition(" from ")
        if before and before.cause is reason.cause is Cause.FEATURE and before.text.startswith(f"{distance} from "):
            longer = f"{headline} and {feature.removesuffix('.')}"
        elif before and before.text.startswith("Stay more than") and words.startswith("stay more than"):
            longer = f"{headline}, and{words.removeprefix('stay more than')}"
        else:
            longer = f"{headline}{';' if before else ':'} {words}"
        if _length(longer) > MOST_WORDS:
            break
        headline = longer
    return f"{headline}."


def _are_of_places(reasons: Iterable[Reason]) -> bool:
    return all(each.cause in (Cause.FEATURE, Cause.THIN_SOIL, Cause.WATER_TABLE) for each in reasons)


def _length(text: str) -> int:
    return len(text.split())
