"""A report for other programs: JSON and CSV. Both are written a page at a time."""

import json
from collections.abc import Callable, Iterable
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl

from spreadable.checking.report import Report, heading, result_dict, workings
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.judging.page import Page
from spreadable.judging.verdicts import Coded
from spreadable.law.rule import Rule
from spreadable.logic.columns import Texts
from spreadable.reports.digest import has_recalled

T = TypeVar("T")
BETWEEN = "; "
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def write_json(report: Report, out: BinaryIO) -> None:
    """A line for each result."""
    out.write(json.dumps(heading(report))[:-1].encode() + b', "results": [')
    for place, result in enumerate(workings(report).results()):
        out.write((b",\n" if place else b"\n") + json.dumps(result_dict(result), allow_nan=False).encode())
    out.write(b"\n]}\n")


def write_csv(report: Report, out: BinaryIO) -> None:
    work = workings(report)
    names = {fact.name: _as_text(work.judgement.rows[fact]) for fact in (id_, field, farm)}
    for place, page in enumerate(work.pages()):
        own = {name: column.gather(page.index) for name, column in names.items()}
        days, limit = page.rows[date], page.max_rate
        day = np.where(np.floor(days.low) == np.floor(days.high), np.floor(days.low), np.nan)
        frame = pl.DataFrame(
            {
                "id": own["id"],
                "field": own["field"],
                "date": pl.Series(day, nan_to_null=True).cast(pl.Int32).cast(pl.Date),
                "verdict": _spelt(page.verdicts.verdict, str),
                "broken": _spelt(page.verdicts.broken_rules, _citations),
                "needs": _needs(page, names["id"]),
                "max_rate": pl.Series(np.where(np.isinf(limit.value), np.nan, limit.value), nan_to_null=True),
                "unit": _spelt(
                    Coded(limit.tons.astype(np.int64), [rate_gal_ac, rate_ton_ac]), lambda each: each.unit.symbol
                ),
                "farm": own["farm"],
                "not_yet_checked": _spelt(page.verdicts.broken_rules, _unchecked),
            }
        )
        out.write(frame.write_csv(include_header=not place, float_scientific=False).encode())


def _as_text(column: Texts) -> pl.Series:
    """A spreadsheet would run a cell that begins like a formula, so it gets a leading apostrophe."""
    labels = pl.Series(column.labels, dtype=pl.String).str.replace(_FORMULA, "'$1")
    return labels.replace("", None).gather(np.ascontiguousarray(column.codes))


def _spelt(coded: Coded[T], spell: Callable[[T], str]) -> pl.Series:
    return pl.Series([spell(value) or None for value in coded.values], dtype=pl.String).gather(coded.codes)


def _citations(rules: Iterable[Rule]) -> str:
    return BETWEEN.join(dict.fromkeys(rule.cite for rule in rules))


def _unchecked(rules: Iterable[Rule]) -> str:
    return _citations(rule for rule in rules if has_recalled(rule))


def _needs(page: Page, ids: pl.Series) -> pl.Series:
    own, earlier = _spelt(page.needs.own, lambda facts: BETWEEN.join([fact.name for fact in facts])), page.needs.earlier
    if not len(earlier.row):
        return own
    named = pl.DataFrame(
        {"row": earlier.row, "fact": _spelt(earlier.fact, lambda fact: fact.name), "id": ids.gather(earlier.at)}
    )
    lists = named.group_by("row").agg(pl.format("{} (row {})", "fact", "id").str.join(BETWEEN).alias("needs"))
    others = pl.repeat(None, len(own), dtype=pl.String, eager=True).scatter(lists["row"], lists["needs"])
    joined = pl.concat_str(pl.lit(own), pl.lit(others), separator=BETWEEN, ignore_nulls=True)
    return pl.select(joined).to_series().replace("", None)
