"""A report for other programs: JSON and CSV. Both are written a page at a time."""

import io
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO, TypeVar

import numpy as np
import polars as pl

from spreadable.auditing.checked_log import CheckedLog
from spreadable.evaluate.results import Results
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.files.safe_writing import FORMULA
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.coded import Coded
from spreadable.law.rule import Rule
from spreadable.logic.columns import Texts

T = TypeVar("T")
BETWEEN = "; "


def write_json(checked: CheckedLog, out: BinaryIO) -> None:
    """A line for each result."""
    out.write(json.dumps(_heading(checked))[:-1].encode() + b', "results": [')
    for place, result in enumerate(checked.results()):
        out.write((b",\n" if place else b"\n") + json.dumps(result.to_dict(), allow_nan=False).encode())
    out.write(b"\n]}\n")


def _heading(checked: CheckedLog) -> dict[str, Any]:
    law = checked.evaluation.law
    return {
        "edition": law.edition,
        "rules": [book.name for book in law.books],
        "assumed": checked.evaluation.assumed.to_dict(),
        "problems": [each.to_dict() for each in checked.problems],
        "warnings": [each.to_dict() for each in checked.warnings],
        "tables": list(map(_table_dict, checked.logs.tables)),
    }


def _table_dict(table: ParsedTable) -> dict[str, Any]:
    return {
        "file": table.file,
        "sheet": table.sheet,
        "rows": table.facts.size,
        "understood": {column: list(facts) for column, facts in table.understood.items()},
        "ignored": list(table.ignored),
        "tally": table.tally.to_dict(),
        "diary": [{"row": table.lines.item(row), "read": read} for row, read in table.notes.items()],
    }


def write_csv(checked: CheckedLog, out: BinaryIO) -> None:
    """One page is written while the next is judged."""
    evaluation = checked.evaluation
    names = {fact.name: _as_text(evaluation.stated.known.rows[fact]) for fact in (id_, field, farm)}
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(out.flush)
        for place, applications in enumerate(evaluation.pages()):
            frame = _frame(applications, names)
            written.result()
            written = writer.submit(_write, frame, out, header=not place)
        written.result()


def _write(frame: pl.LazyFrame, out: BinaryIO, *, header: bool) -> None:
    text = io.BytesIO()
    frame.collect().write_csv(text, include_header=header, float_scientific=False)
    out.write(text.getbuffer())


def _frame(applications: Results, names: dict[str, pl.Series]) -> pl.LazyFrame:
    page, first = applications.page, applications.runs.first
    own = {name: pl.lit(column).gather(page.index[first]) for name, column in names.items()}
    days, tightest = page.rows[date].take(first), applications.tightest(page.max_rate)
    day = np.where(np.floor(days.low) == np.floor(days.high), np.floor(days.low), np.nan)
    limit = page.max_rate.value[tightest]
    units = Coded(page.max_rate.tons[first].astype(np.int64), [rate_gal_ac, rate_ton_ac])
    return pl.LazyFrame().select(
        id=own["id"],
        field=own["field"],
        date=pl.Series(day, nan_to_null=True).cast(pl.Int32).cast(pl.Date),
        verdict=_spelt(applications.verdict, str),
        broken=_spelt(applications.broken_rules, citations),
        needs=_needs(applications, names["id"]),
        max_rate=pl.Series(np.where(np.isinf(limit), np.nan, limit), nan_to_null=True),
        unit=_spelt(units, lambda each: each.unit.symbol),
        farm=own["farm"],
        not_yet_checked=_spelt(applications.broken_rules, unchecked),
    )


def _as_text(column: Texts) -> pl.Series:
    """A spreadsheet would run a cell that begins like a formula, so it gets a leading apostrophe."""
    labels = pl.Series(list(column.labels), dtype=pl.String).str.replace(FORMULA, "'$1")
    return labels.replace("", None).gather(np.ascontiguousarray(column.codes))


def _spelt(coded: Coded[T], spell: Callable[[T], str]) -> pl.Series:
    return pl.Series([spell(value) or None for value in coded.values], dtype=pl.String).gather(coded.codes)


def citations(rules: Iterable[Rule]) -> str:
    return BETWEEN.join(dict.fromkeys(rule.cite for rule in rules))


def unchecked(rules: Iterable[Rule]) -> str:
    return citations(rule for rule in rules if rule.has_recalled)


def _needs(applications: Results, ids: pl.Series) -> pl.Expr:
    own = _spelt(applications.needs, lambda facts: BETWEEN.join([fact.name for fact in facts]))
    earlier = applications.earlier_needs
    if not len(earlier.row):
        return pl.lit(own)
    named = pl.DataFrame(
        {"row": earlier.row, "fact": _spelt(earlier.fact, lambda fact: fact.name), "id": ids.gather(earlier.at)}
    )
    lists = named.group_by("row").agg(pl.format("{} (row {})", "fact", "id").str.join(BETWEEN).alias("needs"))
    others = pl.repeat(None, len(own), dtype=pl.String, eager=True).scatter(lists["row"], lists["needs"])
    joined = pl.concat_str(pl.lit(own), pl.lit(others), separator=BETWEEN, ignore_nulls=True)
    return joined.replace("", None)
