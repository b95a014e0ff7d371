"""The tables of one farm's audit: its applications, breaches, tracks, amendments and gaps."""

from collections.abc import Iterator

from msgspec.structs import replace

from spreadable.auditing.amendments import Amendment
from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import breaches, broken, by_field, open_facts, sure_breaches, tally
from spreadable.auditing.storage_balance import Balance
from spreadable.evaluate.results import Result
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import spoken_need
from spreadable.judging.outcomes import Outcome, Verdict
from spreadable.law.nr243.record_keeping import NOT_HELD, SECTION
from spreadable.logic.units import COUNT
from spreadable.phrases import first_few, spoken
from spreadable.reports.document import (
    Cell,
    Table,
)
from spreadable.reports.renderers.serialiser import BETWEEN
from spreadable.reports.sentences import spoken_time, verdict_cell

AMENDMENT_COLUMNS = ("Date", "Field", "Change", "What", "Why", "When (UTC)", "Id")
_SHOWN_IF_WORDY = 10
_SHOWN_FACTS = {
    **{"method": "Method", "snow_in": "Snow on the ground", "rain_24h_in": "Rain forecast"},
    **{"rain_fell_in": "Rain that day and the next", "weather_before": "Weather the day before"},
}


def applications_table(audit: Audit) -> Table:
    def row(result: Result) -> list[Cell]:
        wanted = (result.rate_fact, *map(EVERY_FACT.__getitem__, _SHOWN_FACTS))
        facts = {fact.name: given.value for fact in wanted if (given := result.given(fact))}
        rate = facts.get(result.rate_fact.name)
        cautions = dict.fromkeys(each.citation for each in result.findings if each.outcome is Outcome.CAUTION)
        lists = (dict.fromkeys(each.citation for each in broken(result)), map(spoken_need, result.needs), cautions)
        return [
            *(result.id, result.date, result.field, verdict_cell(result.verdict), rate),
            *map(facts.get, _SHOWN_FACTS),
            *map(BETWEEN.join, lists),
            result.headline,
        ]

    columns = (
        "Id",
        "Date",
        "Field",
        "Verdict",
        "Rate",
        *_SHOWN_FACTS.values(),
        "Broken",
        "Needs",
        "Cautions",
        "Answer",
    )
    return Table("Applications", columns, list(map(row, audit.results)))


def applications_to_read(applications: Table) -> Iterator[Table]:
    """Yield the applications as two tables that each fit a page."""
    yield applications.only(("Date", "Field", "Verdict", "Rate", "Method", "Answer"))
    behind = applications.only(("Date", "Field", *list(_SHOWN_FACTS.values())[1:], "Broken", "Needs", "Cautions", "Id"))
    filled = [header for place, header in enumerate(behind.columns) if any(row[place] for row in behind.rows)]
    yield replace(behind.only(filled), title="Weather and paragraphs")


def breach_tables(audit: Audit) -> Iterator[Table]:
    yield Table(
        "Breaches by paragraph",
        ("Paragraph", "Applications", "Evidence", "Fields"),
        [
            [
                each.citation,
                len(each.results),
                each.evidence,
                first_few([result.field or "" for result in each.results]),
            ]
            for each in breaches(audit.results)
        ],
        'A "recalled" figure is not yet checked against the official code.',
    )
    yield Table(
        "Breaches by field",
        ("Field", "Applications", "Prohibited", "Paragraphs"),
        [
            [name, len(results), count, "; ".join(dict.fromkeys(each.citation for each in breaches(results)))]
            for name, results in by_field(audit.results).items()
            if (count := tally(results)[Verdict.PROHIBITED])
        ],
    )
    yield Table(
        "Each breach",
        ("Date", "Field", "Paragraph", "Finding", "Id"),
        [
            [result.date, result.field, each.citation, each.message, result.id]
            for result in audit.results
            for each in sure_breaches(result)
        ],
        shown=_SHOWN_IF_WORDY,
    )


def tracks_table(audit: Audit) -> Table:
    rows: list[list[Cell]] = [
        [
            each.coverage.ids[0],
            spot.fault,
            round(spot.acres, 2),
            "; ".join(dict.fromkeys(rule.cite for rule in spot.rules)),
        ]
        for each in audit.tracked
        for spot in each.spots
    ]
    about = "Manure that a machine's own track shows in the wrong place, by more than its GPS error."
    return Table("On the tracks", ("Id", "Manure", "Acres", "Paragraphs"), rows, about)


def differences_table(audit: Audit) -> Table:
    edition, other = audit.law.edition, audit.compared.edition if audit.compared else ""
    rows: list[list[Cell]] = [
        [
            *(each.ours.date, each.ours.field, spoken(each.ours.verdict), spoken(each.theirs.verdict)),
            *("\n".join(each.reasons(edition, other)), each.ours.id),
        ]
        for each in audit.differences
    ]
    return Table("Editions compared", ("Date", "Field", edition, other, "Why", "Id"), rows, shown=_SHOWN_IF_WORDY)


def gap_tables(audit: Audit) -> Iterator[Table]:
    unplaced = [each.id for each in audit.results if each.verdict is Verdict.PARTLY_ALLOWED]
    where: list[Cell] = [
        "the ground covered",
        "Did it keep to the allowed ground? A track would show.",
        len(unplaced),
        first_few(unplaced, 2),
    ]
    yield Table(
        "What the records cannot show",
        ("Fact", "Question", "Applications", "Ids"),
        [where] * bool(unplaced)
        + [
            [EVERY_FACT[need].label, EVERY_FACT[need].question, len(ids), first_few(ids, 2)]
            for need, ids in open_facts(audit.results).items()
        ],
    )
    yield Table(
        "Records that the log lacks",
        ("Paragraph", "Requires", "Applications", "Ids"),
        [[item.cite, item.what, len(ids), first_few(ids, 2)] for item, ids in audit.lacking.items()],
        f"{SECTION} binds a permitted farm. {NOT_HELD}",
    )
    yield Table(
        "Storage against the log",
        ("Source", "From", "To", "Left storage", "Logged", "Finding"),
        [
            [
                each.source,
                str(each.start),
                str(each.end),
                *(f"{amount.words(COUNT)} {each.unit}" for amount in (each.removed, each.logged)),
                _gap(each),
            ]
            for each in audit.storage
        ],
    )


def _gap(balance: Balance) -> str:
    if not balance.disagrees:
        return "No gap can be shown"
    amount = f"{abs(balance.gap):,.0f} {balance.unit}"
    return f"The log is {amount} short" if balance.gap > 0 else f"The log has {amount} more than left storage"


def amendments_table(audit: Audit) -> Table:
    return Table(
        "Withdrawn or corrected",
        AMENDMENT_COLUMNS,
        list(map(amendment_cells, audit.amendments)),
        brief=AMENDMENT_COLUMNS[:5],
    )


def amendment_cells(each: Amendment) -> list[Cell]:
    return [each.date, each.field, each.change, each.detail, each.reason, spoken_time(each.recorded), each.id]
