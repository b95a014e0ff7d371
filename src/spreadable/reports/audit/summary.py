"""An audit sorted for reading. The text, the page and the workbook all draw these tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from spreadable import __version__
from spreadable.actions import Import
from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import breaches, broken, by_field, open_facts, sure_breaches, tally
from spreadable.auditing.storage_balance import Balance
from spreadable.errors import Problem
from spreadable.evaluate.results import Result
from spreadable.facts.glossary import EVERY_FACT
from spreadable.files.tables.tally import tally_lines
from spreadable.judging.outcomes import Outcome, Verdict
from spreadable.law.nr243.record_keeping import NOT_HELD, SECTION
from spreadable.logic.units import COUNT
from spreadable.phrases import DISCLAIMER, labelled, spoken
from spreadable.reports.digest import applications, checked_against
from spreadable.reports.documents import Cell, Document, Table

AMENDED = {"Id": 20, "Date": 12, "Field": 18, "Change": 11, "What": 40, "Why": 40, "When (UTC)": 26}
_NAMED = 4
_SHOWN_FACTS = {
    **{"method": "Method", "snow_in": "Snow on the ground", "rain_24h_in": "Rain forecast"},
    **{"rain_fell_in": "Rain that day and the next", "weather_before": "Weather the day before"},
}


def headline(audit: Audit) -> str:
    if not audit.results:
        year = f" for the {audit.year} crop, whose year starts after the {audit.year - 1} harvest" if audit.year else ""
        return f"The log has no applications{year}."
    return tally_of(tally(audit.results))


def tally_of(counts: Counter[Verdict]) -> str:
    return f"{applications(counts.total())}: " + ", ".join(
        f"{counts[each]:,} {spoken(each)}" for each in Verdict if counts[each]
    )


def document(audit: Audit) -> Document:
    notes: list[str | Problem] = [
        headline(audit),
        f"{checked_against(audit.law)}, each application under the law of its date. {DISCLAIMER}",
        f"Spreadable {__version__}, edition {audit.law.edition}, inputs {audit.digest}",
        *tally_lines(audit.tables),
        *(labelled("Unreadable, and so unknown", each) for each in audit.problems),
        *(labelled("Warning", each) for each in audit.warnings),
    ]
    if audit.compared:
        notes.append(f"Under {audit.compared.edition}, the verdict differs for {applications(len(audit.differences))}.")
    if audit.farm and not audit.storage:
        lack = "What left storage is not on record, so it was not compared with the log."
        notes.append(Problem(lack, "Import the storage records to add it.", actions=(Import("storage"),)))
    tables = [
        _applications(audit),
        *_breaches(audit),
        _amended(audit),
        _tracks(audit),
        _differences(audit),
        *_gaps(audit),
    ]
    title = f"{audit.name}: audit" + f" of crop year {audit.year}" * bool(audit.year)
    return Document(title, notes, [each for place, each in enumerate(tables) if each.rows or not place])


def _applications(audit: Audit) -> Table:
    def row(result: Result) -> list[Cell]:
        facts = {name: given.value for name, given in result.facts.items()}
        rate = facts.get("rate_ton_ac" if result.max_rate.unit == "ton/ac" else "rate_gal_ac")
        cautions = dict.fromkeys(each.citation for each in result.findings if each.outcome is Outcome.CAUTION)
        return [
            *(result.id, result.date, result.field, spoken(result.verdict), rate, *map(facts.get, _SHOWN_FACTS)),
            *(
                "; ".join(dict.fromkeys(each.citation for each in broken(result))),
                "; ".join(result.needs),
                "; ".join(cautions),
            ),
        ]

    widths = {"Id": 20, "Date": 12, "Field": 18, "Verdict": 15, "Rate": 18} | dict.fromkeys(_SHOWN_FACTS.values(), 16)
    return Table("Applications", widths | {"Broken": 40, "Needs": 36, "Cautions": 30}, list(map(row, audit.results)))


def _breaches(audit: Audit) -> Iterator[Table]:
    yield Table(
        "Breaches by paragraph",
        {"Paragraph": 24, "Applications": 14, "Evidence": 14, "Fields": 70},
        [
            [each.citation, len(each.results), each.evidence, _some([result.field or "" for result in each.results])]
            for each in breaches(audit.results)
        ],
        'A "recalled" figure is not yet checked against the official code.',
    )
    yield Table(
        "Breaches by field",
        {"Field": 24, "Applications": 14, "Prohibited": 12, "Paragraphs": 70},
        [
            [name, len(results), count, "; ".join(dict.fromkeys(each.citation for each in breaches(results)))]
            for name, results in by_field(audit.results).items()
            if (count := tally(results)[Verdict.PROHIBITED])
        ],
    )
    yield Table(
        "Each breach",
        {"Id": 20, "Date": 12, "Field": 18, "Paragraph": 24, "Finding": 100},
        [
            [result.id, result.date, result.field, each.citation, each.message]
            for result in audit.results
            for each in sure_breaches(result)
        ],
    )


def _amended(audit: Audit) -> Table:
    return Table("Withdrawn or corrected", AMENDED, [list(each) for each in audit.amendments])


def _tracks(audit: Audit) -> Table:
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
    return Table("On the tracks", {"Id": 40, "Manure": 20, "Acres": 9, "Paragraphs": 60}, rows, about)


def _differences(audit: Audit) -> Table:
    edition, other = audit.law.edition, audit.compared.edition if audit.compared else ""
    rows: list[list[Cell]] = [
        [
            *(each.ours.id, each.ours.date, each.ours.field, spoken(each.ours.verdict), spoken(each.theirs.verdict)),
            "\n".join(each.reasons(edition, other)),
        ]
        for each in audit.differences
    ]
    return Table("Editions compared", {"Id": 20, "Date": 12, "Field": 18, edition: 15, other: 15, "Why": 100}, rows)


def _gaps(audit: Audit) -> Iterator[Table]:
    unplaced = [each.id for each in audit.results if each.verdict is Verdict.PARTLY_ALLOWED]
    where: list[Cell] = [
        "the ground covered",
        "Did it keep to the allowed ground? A track would show.",
        len(unplaced),
        _some(unplaced),
    ]
    yield Table(
        "What the records cannot show",
        {"Fact": 22, "Question": 70, "Applications": 14, "Ids": 50},
        [where] * bool(unplaced)
        + [[need, EVERY_FACT[need].question, len(ids), _some(ids)] for need, ids in open_facts(audit.results).items()],
    )
    yield Table(
        "Records that the log lacks",
        {"Paragraph": 22, "Requires": 44, "Applications": 14, "Ids": 50},
        [[item.cite, item.what, len(ids), _some(ids)] for item, ids in audit.lacking.items()],
        f"{SECTION} binds a permitted farm. {NOT_HELD}",
    )
    yield Table(
        "Storage against the log",
        {"Source": 20, "From": 12, "To": 12, "Left storage": 22, "Logged": 26, "Finding": 60},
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


def _some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, names)))
    return ", ".join(distinct[:_NAMED]) + f" and {len(distinct) - _NAMED:,} more" * (len(distinct) > _NAMED)
