"""The report of the audit of many farms: who broke most, and which paragraphs."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from msgspec.structs import replace

from spreadable import __version__
from spreadable.auditing.many_farms.farm_ranking import FarmRanking
from spreadable.auditing.many_farms.file_summary import RankedFarm
from spreadable.errors import Problem
from spreadable.evaluate.assumptions import NOTHING_ASSUMED
from spreadable.facts.glossary import EVERY_FACT
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import counted, first_few, some, spoken
from spreadable.reports.checks.audit_report import CSV_COLUMNS, csv_row
from spreadable.reports.checks.audit_tables import AMENDMENT_COLUMNS, amendment_cells
from spreadable.reports.document import Blocks, Cell, Document, Medium, Prose, Table, detail
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import checked_against, law_keys, tally_of

_SHOWN = 15

_NAMED = 3
_RECALLED = (
    "These rest on a figure that is not yet checked against the official code, or close a field only together with a "
    "rule that does. Check the figure before you act on one."
)

_COUNTS = ("in_breach", "only_recalled", "suspect", "missing_records", "storage_gaps")
_VERDICTS = {each.replace("-", "_"): each for each in Verdict}


def headline(ranking: FarmRanking) -> str:
    verdicts = sum((each.verdicts for each in ranking.farms), Counter[Verdict]())
    firm = sum(bool(each.in_breach) for each in ranking.farms)
    others = sum(bool(each.only_recalled and not each.in_breach) for each in ranking.farms)
    said = [
        f"{counted(len(ranking.farms), 'farm')}, {firm:,} in breach"
        + f", and {others:,} more only by a recalled figure" * bool(others),
        tally_of(verdicts) if verdicts else "",
        f"{counted(len(ranking.failures), 'file')} could not be audited" * bool(ranking.failures),
    ]
    return ". ".join(filter(None, said)) + "."


def document(ranking: FarmRanking) -> Document:
    title = "Audit of many farms" + f", crop year {ranking.options.year}" * bool(ranking.options.year)
    return Document(title, list(_blocks(ranking)))


def _blocks(ranking: FarmRanking) -> Blocks:
    options = ranking.options
    yield Prose(headline(ranking))
    if worst := [each.farm for each in ranking.farms if each.in_breach]:
        yield Prose(f"Look first at {first_few(worst, _NAMED)}. For one farm's reasons and maps, audit its file alone.")
    if ranking.skipped:
        yield Prose(
            f"Skipped, as a farm file has imported them: {some([each.file or '' for each in ranking.skipped])}."
        )
    if options.compare:
        changed = counted(sum(len(each.changes) for each in ranking.farms), "application")
        yield Prose(f"Under {options.compare}, the verdict differs for {changed}.")
    yield Prose(f"{checked_against(options.law)}, each by the law of its date.", soft=True)
    yield detail(
        lambda: [Prose(f"Spreadable {__version__}, edition {options.edition}, inputs {ranking.digest}", soft=True)]
    )
    yield from (_troubles("Not audited", ranking.failures), _farms(ranking), *_paragraphs(ranking), _gaps(ranking))
    amended = [(farm.farm, *amendment_cells(each)) for farm in ranking.farms for each in farm.amendments]
    short = ("Farm", "Date", "Field", "Change", "Why")
    yield Table("Withdrawn or corrected", ("Farm", *AMENDMENT_COLUMNS), amended, brief=short, shown=_SHOWN)
    yield replace(_troubles("Unreadable cells", ranking.unreadable), shown=_SHOWN)
    yield detail(lambda: _in_full(ranking), always=Medium.WORKBOOK)


def _in_full(ranking: FarmRanking) -> Iterator[Table]:
    """Yield a row for every breach, changed verdict and warning."""
    yield _breaches(ranking, "Each breach", recalled=False)
    yield replace(_breaches(ranking, "Each recalled breach", recalled=True), about=_RECALLED)
    yield from (_changes(ranking), _troubles("Warnings", ranking.warnings))


def _farms(ranking: FarmRanking) -> Table:
    def row(rank: int, farm: RankedFarm) -> list[Cell]:
        broken = Counter(each.citation for each in farm.breaches if not each.is_recalled)
        return [
            *(rank, farm.farm, farm.verdicts.total(), farm.in_breach, farm.only_recalled),
            *(farm.verdicts[Verdict.CANNOT_TELL], farm.suspect),
            *(farm.verdicts[Verdict.PARTLY_ALLOWED], farm.verdicts[Verdict.ALLOWED]),
            *(farm.missing_records, farm.storage_gaps, _commonest(broken.most_common()), farm.file),
        ]

    short = ("Rank", "Farm", "Applications", "In breach", "Only by a recalled figure", "Cannot tell", "Suspect")
    return Table(
        "Farms",
        (*short, "Partly allowed", "Allowed", "Lack a record", "Storage gaps", "Commonest breaches", "File"),
        [row(*each) for each in enumerate(ranking.farms, 1)],
        "Worst first. A farm that records little shows few breaches, so see what cannot be told too.",
        brief=short,
        shown=_SHOWN,
    )


def _paragraphs(ranking: FarmRanking) -> Iterator[Table]:
    columns = ("Paragraph", "Applications", "Farms", "Evidence", "Most by")
    for name, recalled, about in (("Paragraphs", False, ""), ("Recalled paragraphs", True, _RECALLED)):
        rows: list[list[Cell]] = [
            [
                *(each.citation, each.applications, len(each.farms), each.evidence),
                _commonest(
                    [(ranking.farms[rank - 1].farm, count) for rank, count in Counter(each.farms).most_common()]
                ),
            ]
            for each in ranking.paragraphs
            if each.is_recalled == recalled
        ]
        yield Table(name, columns, rows, about, brief=columns[:-1], shown=5)


def _gaps(ranking: FarmRanking) -> Table:
    applications = sum((each.cannot_show for each in ranking.farms), Counter[str]())
    farms = Counter(fact for each in ranking.farms for fact in each.cannot_show)
    rows: list[list[Cell]] = [
        [count, farms[fact], EVERY_FACT[fact].question] for fact, count in applications.most_common()
    ]
    return Table("What the records cannot show", ("Applications", "Farms", "Question"), rows, shown=3)


def _breaches(ranking: FarmRanking, name: str, *, recalled: bool) -> Table:
    return Table(
        name,
        ("Farm", "Id", "Date", "Field", "Paragraph", "Finding"),
        [
            [farm.farm, each.id, each.date, each.field, each.citation, each.message]
            for farm in ranking.farms
            for each in farm.breaches
            if each.is_recalled == recalled
        ],
    )


def _changes(ranking: FarmRanking) -> Table:
    editions = (ranking.options.edition, ranking.options.compare or "")
    rows: list[list[Cell]] = [
        [farm.farm, id_, date, field, spoken(ours), spoken(theirs), "\n".join(why)]
        for farm in ranking.farms
        for id_, field, date, ours, theirs, why in farm.changes
    ]
    return Table("Editions compared", ("Farm", "Id", "Date", "Field", *editions, "Why"), rows)


def _troubles(name: str, troubles: Iterable[Problem]) -> Table:
    return Table(name, ("File", "Why"), [[each.file, str(replace(each, file=None))] for each in troubles])


def _commonest(counts: list[tuple[str, int]]) -> str:
    more = f"; and {len(counts) - _NAMED:,} more" * (len(counts) > _NAMED)
    return "; ".join(f"{name}: {count:,}" for name, count in counts[:_NAMED]) + more


def as_json(ranking: FarmRanking) -> dict[str, Any]:
    options = ranking.options
    return {
        "version": __version__,
        **law_keys(options.law),
        "assumed": NOTHING_ASSUMED.to_dict(),
        "digest": ranking.digest,
        "year": options.year,
        "problems": [each.to_dict() for each in ranking.problems],
        "warnings": [each.to_dict() for each in ranking.warnings],
        "not_audited": [each.file for each in ranking.failures],
        "farms": [_farm(*each) for each in enumerate(ranking.farms, 1)],
        "by_paragraph": [
            {"citation": each.citation, "evidence": each.evidence}
            | {"applications": each.applications, "farms": len(each.farms)}
            for each in ranking.paragraphs
        ],
        "amendments": [{"farm": farm.farm, **each._asdict()} for farm in ranking.farms for each in farm.amendments],
        "compared": options.compare,
        "differences": [{"farm": farm.farm, **each._asdict()} for farm in ranking.farms for each in farm.changes],
        "results": ranking.results,
    }


def as_csv(ranking: FarmRanking) -> CsvRows:
    results = map(json.loads, ranking.results)
    return CsvRows((*CSV_COLUMNS, "file"), ((*csv_row(each), each["file"]) for each in results))


def write_parquet(ranking: FarmRanking, out: BinaryIO) -> None:
    import polars as pl  # Slow to import.

    schema = {
        **{"rank": pl.Int64, "farm": pl.String, "file": pl.String, "digest": pl.String},
        **dict.fromkeys(("applications", *_VERDICTS, *_COUNTS), pl.Int64),
        **{"paragraph_rank": pl.Int64, "citation": pl.String, "evidence": pl.String, "breaches": pl.Int64},
        "problem": pl.String,
    }
    pl.DataFrame(list(_rows(ranking)), schema).write_parquet(out)


def _rows(ranking: FarmRanking) -> Iterator[dict[str, Any]]:
    """Yield a row for each paragraph that each farm broke, each farm that broke none, and each file not audited."""
    for rank, farm in enumerate(ranking.farms, 1):
        broken = [
            {
                "paragraph_rank": place,
                "citation": each.citation,
                "evidence": each.evidence,
                "breaches": each.farms[rank],
            }
            for place, each in enumerate(ranking.paragraphs, 1)
            if rank in each.farms
        ]
        yield from (_farm(rank, farm) | each for each in broken or [{"breaches": 0}])
    yield from ({"file": each.file, "problem": f"{each.message} {each.cure}".strip()} for each in ranking.failures)


def _farm(rank: int, farm: RankedFarm) -> dict[str, Any]:
    return {
        **{"rank": rank, "farm": farm.farm, "file": farm.file, "digest": farm.digest},
        "applications": farm.verdicts.total(),
        **{name: farm.verdicts[verdict] for name, verdict in _VERDICTS.items()},
        **{name: getattr(farm, name) for name in _COUNTS},
    }
