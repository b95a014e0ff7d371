"""A review for other programs."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import polars as pl

from spreadable import __version__
from spreadable.auditing.review.abstract import Standing
from spreadable.auditing.review.review import Review
from spreadable.evaluate.assumptions import NOTHING_ASSUMED
from spreadable.files.safe_writing import write_rows
from spreadable.judging.outcomes import Verdict
from spreadable.reports.audit.data import COLUMNS, csv_row

_COUNTS = ("in_breach", "only_recalled", "suspect", "missing_records", "storage_gaps")
_VERDICTS = {each.replace("-", "_"): each for each in Verdict}
_SCHEMA = {
    **{"rank": pl.Int64, "farm": pl.String, "file": pl.String, "digest": pl.String},
    **dict.fromkeys(("applications", *_VERDICTS, *_COUNTS), pl.Int64),
    **{"paragraph_rank": pl.Int64, "citation": pl.String, "evidence": pl.String, "breaches": pl.Int64},
    "problem": pl.String,
}


def write_json(review: Review, out: BinaryIO) -> None:
    """A file at a time, since all the results may not fit in memory."""
    out.write(json.dumps(_heading(review)).encode().removesuffix(b"}") + b', "results": [')
    for place, lines in enumerate(filter(None, (each.results for each in review.abstracts))):
        out.write(b",\n" * bool(place) + b",\n".join(lines))
    out.write(b"]}\n")


def write_csv(review: Review, out: BinaryIO) -> None:
    results = (json.loads(line) for each in review.abstracts for line in each.results)
    write_rows(out, (*COLUMNS, "file"), ((*csv_row(each), each["file"]) for each in results))


def write_parquet(review: Review, out: BinaryIO) -> None:
    pl.DataFrame(list(_rows(review)), _SCHEMA).write_parquet(out)


def _rows(review: Review) -> Iterator[dict[str, Any]]:
    """One for each paragraph that each farm broke; one for a farm that broke none, and for a file not audited."""
    for rank, farm in enumerate(review.farms, 1):
        broken = [
            {
                "paragraph_rank": place,
                "citation": each.citation,
                "evidence": each.evidence,
                "breaches": each.farms[rank],
            }
            for place, each in enumerate(review.paragraphs, 1)
            if rank in each.farms
        ]
        yield from (_farm(rank, farm) | each for each in broken or [{"breaches": 0}])
    yield from ({"file": each.file, "problem": f"{each.message} {each.cure}".strip()} for each in review.failures)


def _farm(rank: int, farm: Standing) -> dict[str, Any]:
    return {
        **{"rank": rank, "farm": farm.farm, "file": farm.file, "digest": farm.digest},
        "applications": farm.verdicts.total(),
        **{name: farm.verdicts[verdict] for name, verdict in _VERDICTS.items()},
        **{name: getattr(farm, name) for name in _COUNTS},
    }


def _heading(review: Review) -> dict[str, Any]:
    terms = review.terms
    return {
        "version": __version__,
        "edition": terms.edition,
        "rules": [book.name for book in terms.law.books],
        "assumed": NOTHING_ASSUMED.to_dict(),
        "digest": review.digest,
        "year": terms.year,
        "problems": [each.to_dict() for each in review.problems],
        "warnings": [each.to_dict() for each in review.warnings],
        "not_audited": [each.file for each in review.failures],
        "farms": [_farm(*each) for each in enumerate(review.farms, 1)],
        "by_paragraph": [
            {"citation": each.citation, "evidence": each.evidence}
            | {"applications": each.applications, "farms": len(each.farms)}
            for each in review.paragraphs
        ],
        "amendments": [{"farm": farm.farm, **each._asdict()} for farm in review.farms for each in farm.amendments],
        "compared": terms.compare,
        "differences": [{"farm": farm.farm, **each._asdict()} for farm in review.farms for each in farm.changes],
    }
