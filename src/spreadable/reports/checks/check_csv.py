"""A check as CSV, a page of rows at a time."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import polars as pl

from spreadable.auditing.checked_log import CheckedLog
from spreadable.evaluate.results import Results
from spreadable.facts.soil import field
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.files.safe_writing import FORMULA
from spreadable.judging.coded import Coded
from spreadable.logic.columns import Texts
from spreadable.reports.renderers.serialiser import BETWEEN
from spreadable.reports.sentences import citations, unchecked

T = TypeVar("T")


def frames(checked: CheckedLog) -> Iterator[pl.LazyFrame]:
    evaluation = checked.evaluation
    names = {fact.name: _as_text(evaluation.stated.known.rows[fact]) for fact in (id_, field, farm)}
    return (_frame(applications, names) for applications in evaluation.pages())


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


def _needs(applications: Results, ids: pl.Series) -> pl.Expr:
    own = _spelt(applications.needs, lambda facts: BETWEEN.join([fact.name for fact in facts]))
    earlier = applications.earlier_needs
    if not len(earlier.row):
        return pl.lit(own)
    named = pl.DataFrame(
        {"row": earlier.row, "fact": _spelt(earlier.fact, lambda fact: fact.name), "id": ids.gather(earlier.at)}
    )
    worded = named.select("row", needs=pl.format("{} (row {})", "fact", "id"))
    lists = worded.set_sorted("row").group_by("row").agg("needs")
    others = pl.repeat(None, len(own), dtype=pl.String, eager=True)
    others = others.scatter(lists["row"], lists["needs"].list.join(BETWEEN))
    joined = pl.concat_str(pl.lit(own), pl.lit(others), separator=BETWEEN, ignore_nulls=True)
    return joined.replace("", None)
