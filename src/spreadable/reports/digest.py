"""A report sorted for reading: the summary first, then the worst. The text and the HTML page both draw this."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spreadable.actions import SetFact
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import Problem
from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.subjects import NOT_STATED, Subject
from spreadable.facts.fact import Level
from spreadable.facts.farm import farm
from spreadable.judging.amounts import RATES
from spreadable.judging.outcomes import Doubt, Finding, Limit, Outcome, Verdict
from spreadable.law.books import Law
from spreadable.law.rule import RECALLED, Kind, Provision, marked
from spreadable.logic.columns import Ints
from spreadable.phrases import spoken, spoken_acres
from spreadable.questions.open_questions import Question

_SUBJECTS_NAMED = 6
_RATE_NAMES = {rate.name for rate in RATES}
_PLURALS = {
    Level.FARM: "farms",
    Level.FIELD: "fields",
    Level.CROP: "crops",
    Level.METHOD: "methods",
    Level.DAY: "days",
    Level.PASS: "applications",
    Level.RECORD: "crops",
}


@dataclass(frozen=True)
class Heading:
    verdict: Verdict
    doubt: Doubt | None
    title: str
    advice: str = ""

    @property
    def routine(self) -> bool:
        """Whether nothing in these applications looks wrong."""
        return self.verdict in (Verdict.ALLOWED, Verdict.CANNOT_TELL) and self.doubt is not Doubt.SUSPECT


HEADINGS = (
    Heading(Verdict.PROHIBITED, None, "Prohibited"),
    Heading(Verdict.PARTLY_ALLOWED, None, "Partly allowed", "These are legal only if they kept to the allowed ground."),
    Heading(Verdict.CANNOT_TELL, Doubt.SUSPECT, "Suspect", "These break a rule if it reaches them. Look here first."),
    Heading(
        Verdict.CANNOT_TELL,
        Doubt.FARM_OR_FIELD,
        "Only the farm's or field's facts are missing",
        "Nothing in these looks wrong. Some answers will raise questions about the day.",
    ),
    Heading(
        Verdict.CANNOT_TELL,
        Doubt.RECORDS,
        "The records cannot show",
        "These turn on the day or the pass itself, such as a forecast that nobody kept.",
    ),
    Heading(Verdict.ALLOWED, None, "Allowed"),
)


@dataclass(frozen=True)
class Line:
    lead: str
    words: str


@dataclass(frozen=True)
class Entry:
    result: Result
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Section:
    heading: Heading
    count: int
    entries: list[Entry]


class Digest:
    def __init__(self, checked: CheckedLog, shown: int, shown_if_routine: int) -> None:
        """Each section lists up to `shown` applications or `shown_if_routine`."""
        self._checked, evaluation = checked, checked.evaluation
        self.law, self.assumed = evaluation.law, assumed_notes(evaluation.assumed)
        self._provisions = {provision.name: provision for provision in self.law.provisions}
        self.several_farms = len(np.unique(evaluation.stated.known.rows[farm].names().codes)) > 1
        self._remarks: Counter[Provision] = Counter()
        sorted_rows = np.concatenate([self._sort(page) for page in evaluation.pages()])

        members = [np.flatnonzero(sorted_rows == place) for place in range(len(HEADINGS))]
        listed = [
            rows[: shown_if_routine if each.routine else shown] for each, rows in zip(HEADINGS, members, strict=True)
        ]
        index = np.sort(np.concatenate(listed))
        found = dict(zip(index.tolist(), checked.results(index), strict=True))
        self.sections = [
            Section(heading, len(rows), [self.entry(found[row]) for row in some.tolist()])
            for heading, rows, some in zip(HEADINGS, members, listed, strict=True)
            if len(rows)
        ]

    def _sort(self, page: Results) -> Ints:
        self._remarks.update({provision: int(rows.sum()) for provision, rows in page.remarks.items()})
        places = np.zeros(len(page.index), np.int64)
        verdict, doubt = page.verdict, page.doubt
        for place, heading in enumerate(HEADINGS):
            same_verdict = verdict.codes == verdict.values.index(heading.verdict)
            places[same_verdict & (doubt.codes == doubt.values.index(heading.doubt))] = place
        return places

    @property
    def checked(self) -> str:
        return f"{checked_against(self.law)}."

    def remarks(self, kind: Kind) -> list[Line]:
        """The cautions, duties or notes that apply, in the law's order. A duty needs no count."""
        lines = []
        for provision in self.law.provisions:
            if provision.kind is kind and (count := self._remarks[provision]):
                reach = "" if kind is Kind.DUTY or self._checked.size == 1 else f" ({applications(count)})"
                lines.append(
                    Line(provision.cite, marked(provision.summary, recalled=provision.evidence is RECALLED) + reach)
                )
        return lines

    def entry(self, result: Result) -> Entry:
        return Entry(result, self._title(result), list(self._lines(result)))

    def _title(self, result: Result) -> str:
        unit = "rate_ton_ac" if result.max_rate.unit == "ton/ac" else "rate_gal_ac"
        job = ", ".join(result.facts[name].value for name in (unit, "method") if name in result.facts)
        row = f"row {result.id}" if self._checked.logs.logs else ""
        parts = (result.farm if self.several_farms else "", result.field, spoken_date(result.date), job, row)
        return " · ".join(filter(None, parts)) or "This application"

    def _lines(self, result: Result) -> Iterator[Line]:
        divided = result.acres is not None and sum(map(bool, result.acres.values())) > 1
        if divided and result.acres:
            yield Line(
                "Acres",
                ", ".join(
                    f"{spoken_acres(size)} {spoken(Verdict(name))}" for name, size in result.acres.items() if size
                ),
            )
        for each in sorted(result.findings, key=lambda each: -(each.acres or 0)):
            if each.outcome is Outcome.BROKEN:
                where = (
                    f"On {spoken_acres(each.acres)} acres: "
                    if each.acres and result.acres and each.acres < sum(result.acres.values()) - 0.001
                    else ""
                )
                yield Line(each.citation, where + each.message)
        yield from self._suspicions(
            [each for each in result.findings if each.suspect and each.outcome is Outcome.UNKNOWN]
        )
        if result.needs and not any(each.suspect for each in result.findings):
            yield from _open_rules(result)
        if not any(_RATE_NAMES & remedy.set.keys() for remedy in result.remedies):
            yield from limit_lines(result)
        yield from ways_out(result)

    def _suspicions(self, findings: list[Finding]) -> Iterator[Line]:
        """Where the same thing is wrong in several bands of soil, the deepest speaks for them."""
        by_topic: dict[str, list[Finding]] = {}
        for finding in findings:
            by_topic.setdefault(getattr(self._provisions[finding.rule], "topic", "") or finding.rule, []).append(
                finding
            )
        for *thinner, deepest in by_topic.values():
            words = deepest.message.replace(f" {self._provisions[deepest.rule].summary}", "")
            likewise = f" Likewise on thinner soil: {', '.join(each.citation for each in thinner)}." if thinner else ""
            yield Line(deepest.citation, words + likewise)

    @property
    def questions(self) -> list[Line]:
        """Each open question once. A short cut stands for the questions that it settles."""
        asked = self._checked.questions
        settled = {fact for question in asked if len(question.settles) > 1 for fact in question.settles}
        return [
            Line(question.fact.name, self._question(question))
            for question in asked
            if (question.fact not in settled or question.ranged) and len(question.settles) != 1
        ]

    def _question(self, question: Question) -> str:
        level = question.fact.level
        names = [name for subject in question.subjects if (name := self._name(level, subject))]
        which = f"{len(names):,} {_PLURALS[level]}" if len(names) > _SUBJECTS_NAMED else "; ".join(names)
        where = f" For {which}." if names and self._checked.size > 1 else ""
        settles = f" It settles {', '.join(fact.name for fact in question.settles)}." if question.settles else ""
        return f"{question.fact.question}{settles}{where}"

    def _name(self, level: Level, subject: Subject) -> str:
        farm_name, *parts = subject
        if level is Level.PASS:
            parts = [f"row {parts[0]}"]
        elif level in (Level.CROP, Level.RECORD):
            parts = [" in ".join(part for part in parts if part != NOT_STATED)]
        elif level is Level.DAY and parts[0] != NOT_STATED:
            parts = [spoken_date(parts[0])]
        return ", ".join(part for part in [farm_name] * self.several_farms + parts if part not in ("", NOT_STATED))


def checked_against(law: Law) -> str:
    *most, last = (book.title for book in law.books)
    edition = law.edition.phrase
    return f"Checked against {' and '.join(filter(None, (', '.join(most), last)))}, {edition}"


def assumed_notes(assumed: Assumptions) -> list[Problem]:
    """Return a sentence that lists the assumptions, or nothing if there are none."""
    listed = ", ".join(f"{name} {value}" for name, value in assumed.to_dict().items())
    return [Problem(f"Assumed, unless you say otherwise: {listed}.", actions=(SetFact("FACT", "VALUE"),))] * bool(
        listed
    )


def headline(checked: CheckedLog) -> str:
    verdicts = checked.evaluation.verdicts
    counts = dict(
        zip(verdicts.values, np.bincount(verdicts.codes, minlength=len(verdicts.values)).tolist(), strict=True)
    )
    tally = ", ".join(f"{count:,} {spoken(verdict)}" for verdict, count in counts.items() if count)
    return f"{applications(len(verdicts.codes))}: {tally}"


def _open_rules(result: Result) -> Iterator[Line]:
    open_ = [
        each for each in result.findings if each.outcome is Outcome.UNKNOWN and set(each.needs) & set(result.needs)
    ]
    if len(open_) <= 3:
        for finding in open_:
            yield Line(
                finding.citation,
                f"{finding.message}  ({', '.join(each for each in finding.needs if each in result.needs)})",
            )
    else:
        yield Line(f"{len(open_)} rules are open", f"They need {_some(result.needs)}.")


def ways_out(result: Result) -> Iterator[Line]:
    for remedy in result.remedies:
        change = remedy.text[0].lower() + remedy.text[1:]
        if remedy.verdict is Verdict.ALLOWED:
            yield Line("Allowed if you", change)
        else:
            yield Line("No breach if you", f"{change}. Still to find out: {_some(remedy.needs)}.")
    yield from (Line("Otherwise" if result.remedies else "What helps", advice) for advice in result.advice)
    for other in result.other_fields:
        away = f"{other.miles:g} mi away" if other.miles else "next to it"
        needs = f" Still to find out: {_some(other.needs)}." if other.needs else ""
        room = f"{'all' if other.takes_all else 'some'} of it, having {spoken_acres(other.acres)} acres open"
        yield Line("Another field", f"{other.field}, {away}, would take {room}.{needs}")


def _some(needs: tuple[str, ...]) -> str:
    return ", ".join(needs[:4]) + (f" and {len(needs) - 4} more" if len(needs) > 4 else "")


def limit_lines(result: Result) -> Iterator[Line]:
    if result.max_rate.value:
        sure = "Highest rate" if result.verdict is Verdict.ALLOWED else "Sure to be allowed"
        ground = ", on the ground that can take any" if result.acres and result.verdict is not Verdict.ALLOWED else ""
        yield Line(sure, spoken_limit(result.max_rate) + ground)
    if result.verdict is not Verdict.ALLOWED and result.rate_cap.value and result.rate_cap != result.max_rate:
        yield Line("Highest rate", f"at most {spoken_limit(result.rate_cap)}")


def spoken_limit(limit: Limit) -> str:
    """Rounded down: gallons to the gallon, tons to the tenth."""
    tenths = int(round((limit.value or 0) * 10, 6))
    amount = f"{tenths / 10:,g}" if limit.unit == "ton/ac" else f"{tenths // 10:,}"
    return f"{amount} {limit.unit}, by {limit.citation}"


def spoken_date(iso: str | None) -> str:
    day = dt.date.fromisoformat(iso) if iso else None
    return f"{day.day} {day:%b %Y}" if day else ""


def applications(count: int) -> str:
    return f"{count:,} application{'s' * (count != 1)}"
