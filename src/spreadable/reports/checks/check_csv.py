"""A check as CSV, a page of rows at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from spreadable.auditing.checked_log import CheckedLog
from spreadable.evaluate.jobs import RowNumbers
from spreadable.evaluate.results import Results
from spreadable.facts.soil import field
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.files.safe_writing import FORMULA, inert
from spreadable.judging.coded import Coded
from spreadable.logic.columns import Ints, Texts
from spreadable.reports.renderers.serialiser import BETWEEN
from spreadable.reports.sentences import citations, unchecked

T = TypeVar("T")


def frames(checked: CheckedLog) -> Iterator[pl.LazyFrame]:
    evaluation = checked.evaluation
    names = {fact.name: _as_text(evaluation.stated.known.rows[fact]) for fact in (id_, field, farm)}
    return map(partial(_frame, names=names), evaluation.pages())  # A loop's variable would keep two pages alive.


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
    """Return a column as strings, with an apostrophe before any that a spreadsheet would run as a formula."""
    if isinstance(column.labels, RowNumbers):
        tables = (inert(sheet) + pl.Series(lines).cast(pl.String) for sheet, lines in column.labels.by_table())
        labels = pl.concat([pl.Series([None], dtype=pl.String), *tables])
    else:
        labels = pl.Series(list(column.labels), dtype=pl.String).str.replace(FORMULA, "'$1").replace("", None)
    return labels.gather(np.ascontiguousarray(column.codes))


def _spelt(coded: Coded[T], spell: Callable[[T], str]) -> pl.Series:
    return pl.Series([spell(value) or None for value in coded.values], dtype=pl.String).gather(coded.codes)


def _needs(applications: Results, ids: pl.Series) -> pl.Expr:
    lists, earlier = applications.needs.values, applications.earlier_needs
    names = pl.Series([fact.name for fact in lists.things], dtype=pl.String).gather(lists.places)
    own = _joined(np.repeat(np.arange(len(lists)), np.diff(lists.ends)), names, len(lists))
    own = own.gather(applications.needs.codes)
    if not len(earlier.row):
        return pl.lit(own)
    facts = _spelt(earlier.fact, lambda fact: fact.name)
    others = _joined(earlier.row, pl.select(pl.format("{} (row {})", facts, ids[earlier.at])).to_series(), len(own))
    return pl.concat_str(pl.lit(own), pl.lit(others), separator=BETWEEN, ignore_nulls=True).replace("", None)


def _joined(cells: Ints, words: pl.Series, size: int) -> pl.Series:
    """Return `size` cells of `words` joined by "; ". `cells` has the sorted index of each word's cell."""
    lists = pl.DataFrame({"cell": cells, "words": words}).set_sorted("cell").group_by("cell").agg("words")
    return pl.repeat(None, size, dtype=pl.String, eager=True).scatter(lists["cell"], lists["words"].list.join(BETWEEN))
