"""The report of one farm's audit. Its JSON is that of a check, with more keys."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import starmap
from typing import Any

from msgspec.structs import replace

from spreadable import __version__
from spreadable.actions import Import, Save
from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import breaches, by_field, open_facts, sure_breaches, tally
from spreadable.errors import Problem
from spreadable.evaluate.result_json import result_json
from spreadable.evaluate.results import Result
from spreadable.evaluate.tracks import Spot
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import first_question
from spreadable.files.tables.tally import tally_lines
from spreadable.judging.outcomes import Outcome, Verdict
from spreadable.land.site import FOOT
from spreadable.law.nr243.record_keeping import SECTION
from spreadable.law.rule import Kind
from spreadable.logic.ranges import Range
from spreadable.phrases import counted
from spreadable.reports.checks.answer_cards import Titles, closing, fix_first, short_card, star_key
from spreadable.reports.checks.audit_tables import (
    amendments_table,
    applications_table,
    applications_to_read,
    breach_tables,
    differences_table,
    gap_tables,
    tracks_table,
)
from spreadable.reports.document import (
    Blocks,
    Document,
    Heading,
    Item,
    Letterhead,
    Listing,
    Medium,
    Picture,
    Prose,
    brief,
    detail,
    only,
)
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import (
    checked_against,
    farm_keys,
    law_keys,
    letterhead,
    tally_of,
)

CSV_COLUMNS = ("id", "field", "date", "verdict", "broken", "needs", "max_rate", "unit", "farm")
_SHOWN, _SHOWN_IF_WORDY, _QUESTIONS_SHOWN = 60, 10, 3
_WORST_FIRST = (Verdict.PROHIBITED, Verdict.CANNOT_TELL, Verdict.PARTLY_ALLOWED)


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
    yield only(Medium.DRAWN, lambda: fix_first(_with(audit, Verdict.PROHIBITED)))
    yield detail(lambda: [_scope(audit)])
    yield detail(
        lambda: [Prose(f"Spreadable {__version__}, edition {audit.law.edition}, inputs {audit.digest}", soft=True)]
    )
    yield from (Prose(line, soft=True) for line in tally_lines(audit.tables))
    yield from (Prose.of(each, "Unreadable, and so unknown") for each in audit.problems)
    yield from (Prose.of(each, "Warning") for each in audit.warnings)
    if audit.compared:
        changed = counted(len(audit.differences), "application")
        yield Prose(f"Under {audit.compared.edition}, the verdict differs for {changed}.")
        yield brief(lambda: _short_comparison(audit))
    yield brief(lambda: _short_answer(audit))
    yield detail(lambda: _tables(audit))


def _with(audit: Audit, verdict: Verdict) -> list[Result]:
    return [each for each in audit.results if each.verdict is verdict]


def _scope(audit: Audit) -> Prose:
    return Prose(f"{checked_against(audit.law)}, each by the law of its date.", soft=True)


def _first_things(audit: Audit) -> Blocks:
    if prohibited := _with(audit, Verdict.PROHIBITED):
        yield from fix_first(prohibited)
    else:
        questions = [Item("", first_question(EVERY_FACT[need].question)) for need in open_facts(audit.results)]
        yield Listing("Find out first", questions[:_QUESTIONS_SHOWN])


def _short_answer(audit: Audit) -> Blocks:
    """Yield a card for the first few applications of each verdict but allowed, and then whatever else looks wrong."""
    by_verdict = [_with(audit, verdict) for verdict in _WORST_FIRST]
    shown = [each for results in by_verdict for each in results[:_SHOWN_IF_WORDY]]
    titles = Titles(numbered="entry").shortened(audit.results)
    cards = [short_card(each, titles.of(each)) for each in shown]
    if cards:
        yield Prose("")
        yield from cards
    if more := sum(map(len, by_verdict)) - len(shown):
        yield Prose(f"And {more:,} more. A workbook lists them.", (Save(".xlsx"),))
    *_, lacking, storage = gap_tables(audit)
    yield from (
        replace(each, shown=_SHOWN_IF_WORDY) for each in (amendments_table(audit), tracks_table(audit), storage)
    )
    yield Prose("")
    if lacking.rows:
        yield Prose(f"The log lacks {counted(len(lacking.rows), 'kind')} of record that {SECTION} requires.")
    yield from closing(cards, audit.remarks[Kind.DUTY], audit.remarks[Kind.CAUTION])
    yield _scope(audit)


def _short_comparison(audit: Audit) -> Blocks:
    """Yield the verdicts that differ under the other edition, and each reason for that once."""
    table = differences_table(audit)
    yield replace(table, brief=table.columns[:-2])
    why = Counter(line for row in table.rows for line in str(row[-2]).splitlines())
    items = [Item("", f"{line} ({counted(count, 'application')})") for line, count in why.most_common()]
    yield Listing("Why they differ", items, _QUESTIONS_SHOWN)


def _prohibited(audit: Audit) -> Blocks:
    """Yield the short answer for the first few bans."""
    results, titles = _with(audit, Verdict.PROHIBITED), Titles(numbered="entry")
    cards = [replace(short_card(each, titles.of(each)), details=None) for each in results[:_SHOWN]]
    if cards:
        yield Heading(f"Prohibited ({len(results):,})")
        yield from cards
        yield from star_key(cards)
    if more := len(results) - len(cards):
        yield Prose(f"And {more:,} more, which the tables list.")


def _duties(audit: Audit) -> Listing:
    duties = (each for result in audit.results for each in result.findings if each.outcome is Outcome.DUTY)
    items = dict.fromkeys(Item(each.citation, each.message) for each in duties)
    return Listing("Duties that remain, which no program can test", list(items))


def _tables(audit: Audit) -> Blocks:
    if audit.farm and not audit.storage:
        lack = "What left storage is not on record, so it was not compared with the log."
        yield Prose(f"{lack} Import the storage records to add it.", (Import("storage"),))
    yield only(Medium.WORKBOOK, lambda: [applications_table(audit)])
    yield only(Medium.READ, lambda: _prohibited(audit))
    yield only(Medium.DRAWN, lambda: _pictures(audit))
    for table in (
        *breach_tables(audit),
        amendments_table(audit),
        tracks_table(audit),
        differences_table(audit),
        *gap_tables(audit),
    ):
        yield replace(table, shown=table.shown or _SHOWN)
    yield only(Medium.READ, lambda: applications_to_read(applications_table(audit)))
    yield detail(lambda: [_duties(audit)], Medium.NONE)


def _pictures(audit: Audit) -> Iterator[Picture]:
    from spreadable.reports.maps.audit_pictures import pictures  # Loads Shapely.

    return starmap(Picture, pictures(audit))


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
        "results": map(result_json, audit.results),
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
