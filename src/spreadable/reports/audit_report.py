"""The report of one farm's audit. Its JSON is that of a check, with more keys."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from typing import Any

from spreadable import __version__
from spreadable.actions import Import, Save
from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import breaches, broken, by_field, open_facts, sure_breaches, tally
from spreadable.auditing.storage_balance import Balance
from spreadable.errors import Problem
from spreadable.evaluate.results import Result
from spreadable.evaluate.tracks import Spot
from spreadable.facts.asking import first_question, spoken_need
from spreadable.facts.glossary import EVERY_FACT
from spreadable.files.tables.tally import tally_lines
from spreadable.judging.outcomes import Outcome, Verdict
from spreadable.land.site import FOOT
from spreadable.law.nr243.record_keeping import NOT_HELD, SECTION
from spreadable.law.rule import Kind
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT
from spreadable.phrases import counted, spoken
from spreadable.reports.answer_cards import Titles, closing, fix_first, short_card
from spreadable.reports.document import (
    Blocks,
    Cell,
    Document,
    Item,
    Letterhead,
    Listing,
    Medium,
    Picture,
    Prose,
    Table,
    brief,
    detail,
    only,
)
from spreadable.reports.sentences import (
    checked_against,
    farm_keys,
    first_few,
    law_keys,
    letterhead,
    tally_of,
    verdict_cell,
)
from spreadable.reports.serialiser import BETWEEN, CsvRows

CSV_COLUMNS = ("id", "field", "date", "verdict", "broken", "needs", "max_rate", "unit", "farm")
AMENDMENT_COLUMNS = ("Id", "Date", "Field", "Change", "What", "Why", "When (UTC)")
_SHOWN, _SHOWN_IF_WORDY, _QUESTIONS_SHOWN = 60, 10, 3
_WORST_FIRST = (Verdict.PROHIBITED, Verdict.CANNOT_TELL, Verdict.PARTLY_ALLOWED)
_SHOWN_FACTS = {
    **{"method": "Method", "snow_in": "Snow on the ground", "rain_24h_in": "Rain forecast"},
    **{"rain_fell_in": "Rain that day and the next", "weather_before": "Weather the day before"},
}


def headline(audit: Audit) -> str:
    if not audit.results:
        year = f" for the {audit.year} crop, whose year starts after the {audit.year - 1} harvest" if audit.year else ""
        return f"The log has no applications{year}."
    return tally_of(tally(audit.results))


def document(audit: Audit) -> Document:
    title = f"{audit.name}: audit" + f" of crop year {audit.year}" * bool(audit.year)
    return Document(title, list(_blocks(audit)), _letterhead(audit))


def _letterhead(audit: Audit) -> Letterhead:
    return letterhead(audit.farm) if audit.farm else Letterhead(audit.name)


def _blocks(audit: Audit) -> Blocks:
    yield Prose(headline(audit))
    yield brief(lambda: _first_things(audit))
    yield Prose(f"{checked_against(audit.law)}, each application under the law of its date.", soft=True)
    yield detail(
        lambda: [Prose(f"Spreadable {__version__}, edition {audit.law.edition}, inputs {audit.digest}", soft=True)]
    )
    yield from (Prose(line, soft=True) for line in tally_lines(audit.tables))
    yield from (Prose.of(each, "Unreadable, and so unknown") for each in audit.problems)
    yield from (Prose.of(each, "Warning") for each in audit.warnings)
    if audit.compared:
        changed = counted(len(audit.differences), "application")
        yield Prose(f"Under {audit.compared.edition}, the verdict differs for {changed}.")
    yield brief(lambda: _short_answer(audit))
    yield detail(lambda: _tables(audit))


def _first_things(audit: Audit) -> Blocks:
    if prohibited := [each for each in audit.results if each.verdict is Verdict.PROHIBITED]:
        yield from fix_first(prohibited)
    else:
        questions = [Item("", first_question(EVERY_FACT[need].question)) for need in open_facts(audit.results)]
        yield Listing("Find out first", questions[:_QUESTIONS_SHOWN])


def _short_answer(audit: Audit) -> Blocks:
    """Yield a card for the first few applications of each verdict but allowed, and then whatever else looks wrong."""
    by_verdict = [[each for each in audit.results if each.verdict is verdict] for verdict in _WORST_FIRST]
    shown = [each for results in by_verdict for each in results[:_SHOWN_IF_WORDY]]
    titles = Titles(numbered="entry").shortened(audit.results)
    cards = [short_card(each, titles.of(each)) for each in shown]
    if cards:
        yield Prose("")
        yield from cards
    if more := sum(map(len, by_verdict)) - len(shown):
        yield Prose(f"And {more:,} more. A workbook lists them.", (Save(".xlsx"),))
    *_, lacking, storage = _gaps(audit)
    amended = Table("Withdrawn or corrected", AMENDMENT_COLUMNS, audit.amendments)
    yield from (
        replace(each, shown=_SHOWN_IF_WORDY) for each in (amended, _tracks(audit), _differences(audit), storage)
    )
    yield Prose("")
    if lacking.rows:
        yield Prose(f"The log lacks {counted(len(lacking.rows), 'kind')} of record that {SECTION} requires.")
    yield from closing(cards, audit.remarks[Kind.DUTY], audit.remarks[Kind.CAUTION])


def _duties(audit: Audit) -> Listing:
    duties = (each for result in audit.results for each in result.findings if each.outcome is Outcome.DUTY)
    items = dict.fromkeys(Item(each.citation, each.message) for each in duties)
    return Listing("Duties that remain, which no program can test", list(items))


def _tables(audit: Audit) -> Blocks:
    if audit.farm and not audit.storage:
        lack = "What left storage is not on record, so it was not compared with the log."
        yield Prose(f"{lack} Import the storage records to add it.", (Import("storage"),))
    yield only(Medium.WORKBOOK, lambda: [_applications(audit)])
    yield only(Medium.DRAWN, lambda: _pictures(audit))
    amended = Table("Withdrawn or corrected", AMENDMENT_COLUMNS, audit.amendments)
    for table in (*_breaches(audit), amended, _tracks(audit), _differences(audit), *_gaps(audit)):
        yield replace(table, shown=table.shown or _SHOWN)
    yield only(Medium.READ, lambda: [_applications(audit)])
    yield detail(lambda: [_duties(audit)], Medium.NONE)


def _pictures(audit: Audit) -> Iterator[Picture]:
    from spreadable.reports.maps.audit_pictures import pictures  # Loads Shapely.

    return starmap(Picture, pictures(audit))


def _applications(audit: Audit) -> Table:
    def row(result: Result) -> list[Cell]:
        facts = {name: given.value for name, given in result.facts.items()}
        rate = facts.get("rate_ton_ac" if result.max_rate.unit == "ton/ac" else "rate_gal_ac")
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
    short = ("Date", "Field", "Verdict", "Rate", "Snow on the ground", "Rain that day and the next")
    return Table("Applications", columns, list(map(row, audit.results)), brief=short, shown=_SHOWN)


def _breaches(audit: Audit) -> Iterator[Table]:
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
        ("Id", "Date", "Field", "Paragraph", "Finding"),
        [
            [result.id, result.date, result.field, each.citation, each.message]
            for result in audit.results
            for each in sure_breaches(result)
        ],
        shown=_SHOWN_IF_WORDY,
    )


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
    return Table("On the tracks", ("Id", "Manure", "Acres", "Paragraphs"), rows, about)


def _differences(audit: Audit) -> Table:
    edition, other = audit.law.edition, audit.compared.edition if audit.compared else ""
    rows: list[list[Cell]] = [
        [
            *(each.ours.id, each.ours.date, each.ours.field, spoken(each.ours.verdict), spoken(each.theirs.verdict)),
            "\n".join(each.reasons(edition, other)),
        ]
        for each in audit.differences
    ]
    return Table("Editions compared", ("Id", "Date", "Field", edition, other, "Why"), rows, shown=_SHOWN_IF_WORDY)


def _gaps(audit: Audit) -> Iterator[Table]:
    unplaced = [each.id for each in audit.results if each.verdict is Verdict.PARTLY_ALLOWED]
    where: list[Cell] = [
        "the ground covered",
        "Did it keep to the allowed ground? A track would show.",
        len(unplaced),
        first_few(unplaced),
    ]
    yield Table(
        "What the records cannot show",
        ("Fact", "Question", "Applications", "Ids"),
        [where] * bool(unplaced)
        + [
            [EVERY_FACT[need].label, EVERY_FACT[need].question, len(ids), first_few(ids)]
            for need, ids in open_facts(audit.results).items()
        ],
    )
    yield Table(
        "Records that the log lacks",
        ("Paragraph", "Requires", "Applications", "Ids"),
        [[item.cite, item.what, len(ids), first_few(ids)] for item, ids in audit.lacking.items()],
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


def breach_warnings(audit: Audit) -> Iterator[Problem]:
    """Yield a warning for each prohibited application, and for each place where a track strays."""
    for each in audit.results:
        if found := sure_breaches(each):
            cited = ", ".join(dict.fromkeys(finding.citation for finding in found))
            message = f'"{each.id}" is prohibited by {cited}. It is stored all the same.'
            yield Problem(message)
    for track in audit.tracked:
        for spot in track.spots:
            message = f'"{track.coverage.ids[0]}" has {spot.acres:,.2f} acres of manure {spot.fault}.'
            yield Problem(message)


def as_json(audit: Audit) -> dict[str, Any]:
    return {
        **farm_keys(_letterhead(audit)),
        "version": __version__,
        **law_keys(audit.law),
        "assumed": audit.assumed.to_dict(),
        "digest": audit.digest,
        "year": audit.year,
        "problems": [each.to_dict() for each in audit.problems],
        "warnings": [each.to_dict() for each in audit.warnings],
        "tables": [each.to_dict() for each in audit.tables],
        "by_paragraph": [
            {"citation": each.citation, "evidence": each.evidence, "ids": [result.id for result in each.results]}
            for each in breaches(audit.results)
        ],
        "by_field": [
            {"field": name, "verdicts": tally(results), "citations": [each.citation for each in breaches(results)]}
            for name, results in by_field(audit.results).items()
        ],
        "cannot_show": [{"fact": need, "ids": names} for need, names in open_facts(audit.results).items()],
        "missing_records": [
            {"citation": item.cite, "what": item.what, "ids": names} for item, names in audit.lacking.items()
        ],
        "storage": [
            {"source": each.source, "start": str(each.start), "end": str(each.end), "unit": each.unit}
            | {
                "removed": _ends(each.removed),
                "logged": _ends(each.logged),
                "gap": each.gap,
                "disagrees": each.disagrees,
            }
            for each in audit.storage
        ],
        "tracks": [
            {
                "ids": list(each.coverage.ids),
                "gps_error_ft": round(each.coverage.error_m / FOOT, 2),
                "spots": list(map(_spot, each.spots)),
            }
            for each in audit.tracked
        ],
        "amendments": [each._asdict() for each in audit.amendments],
        "compared": audit.compared and audit.compared.edition,
        "differences": [
            {"id": each.ours.id, "field": each.ours.field, "date": each.ours.date, "verdict": each.ours.verdict}
            | {"compared_verdict": each.theirs.verdict, "why": each.reasons(audit.law.edition, audit.compared.edition)}
            for each in audit.differences
            if audit.compared
        ],
        "results": (each.to_dict() for each in audit.results),
    }


def _ends(amount: Range) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in (amount.low, amount.high)]


def _spot(spot: Spot) -> dict[str, Any]:
    from spreadable.files.maps.projections import DEGREES, STATE, moved_points  # Loads PROJ.

    ((longitude, latitude),) = moved_points(spot.place, STATE, DEGREES).round(6).tolist()
    citations = list(dict.fromkeys(rule.cite for rule in spot.rules))
    return {
        "fault": spot.fault,
        "citations": citations,
        "acres": round(spot.acres, 4),
        "latitude": latitude,
        "longitude": longitude,
    }


def as_csv(audit: Audit) -> CsvRows:
    return CsvRows(CSV_COLUMNS, (csv_row(each.to_dict()) for each in audit.results))


def csv_row(result: dict[str, Any]) -> tuple[object, ...]:
    broken = dict.fromkeys(each["citation"] for each in result["findings"] if each["outcome"] == "broken")
    return (
        *(result["id"], result["field"], result["date"], result["verdict"]),
        *("; ".join(broken), "; ".join(result["needs"])),
        *(result["max_rate"]["value"], result["max_rate"]["unit"], result["farm"]),
    )
