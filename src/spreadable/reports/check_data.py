"""A check for other programs: its JSON, its CSV and its zones. Each is made a page at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from spreadable.actions import GiveOption
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError
from spreadable.evaluate.results import Results
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_, rate_gal_ac, rate_ton_ac
from spreadable.files.maps.layer_writer import write_features
from spreadable.files.safe_writing import FORMULA
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.coded import Coded
from spreadable.judging.runs import zone_number
from spreadable.logic.columns import Texts
from spreadable.logic.units import iso_day
from spreadable.reports.sentences import citations, farm_keys, law_keys, letterhead, unchecked
from spreadable.reports.serialiser import BETWEEN

T = TypeVar("T")


def as_json(checked: CheckedLog) -> dict[str, object]:
    evaluation = checked.evaluation
    return {
        **farm_keys(letterhead(evaluation.farm, evaluation.jobs.settings)),
        **law_keys(evaluation.law),
        "assumed": evaluation.assumed,
        "problems": checked.problems,
        "warnings": checked.warnings,
        "tables": list(map(_table_dict, checked.logs.tables)),
        "results": (each.to_dict() for each in checked.results()),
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


def as_csv(checked: CheckedLog) -> Iterator[pl.LazyFrame]:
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
    lists = named.group_by("row").agg(pl.format("{} (row {})", "fact", "id").str.join(BETWEEN).alias("needs"))
    others = pl.repeat(None, len(own), dtype=pl.String, eager=True).scatter(lists["row"], lists["needs"])
    joined = pl.concat_str(pl.lit(own), pl.lit(others), separator=BETWEEN, ignore_nulls=True)
    return joined.replace("", None)


def write_zones(checked: CheckedLog, path: Path) -> None:
    evaluation = checked.evaluation
    zones = evaluation.stated.zones
    if not evaluation.facts.stated(zone_number).any():
        empty = f"{path.name} would hold zones, but no application is on a mapped field."
        if not evaluation.farm.name:
            raise InputError(f"{empty} Check it on a farm.", GiveOption("farm", "FARM"))
        raise InputError(f"{empty} Name a field that has a boundary in the farm file.")
    numbers, features = [], []
    for applications in evaluation.pages():
        page = applications.page
        for row in np.flatnonzero(page.rows.stated(zone_number)).tolist():
            numbers.append(int(page.rows[zone_number].low[row]))
            limit, broken = page.max_rate[row], page.verdicts.broken_rules[row]
            feature: dict[str, Any] = {
                "id": page.rows[id_].at(row),
                "field": page.rows[field].at(row),
                "date": iso_day(page.rows[date].low.item(row), page.rows[date].high.item(row)),
                "verdict": page.verdicts.verdict[row].value,
                "max_rate": None if limit.value is None else float(limit.value),
                "unit": limit.unit,
                "citations": citations(broken),
                "needs": BETWEEN.join(page.need_names(page.needs, row)),
                "acres": round(zones.acres.item(numbers[-1]), 4),
                "not_yet_checked": unchecked(broken),
            }
            features.append(feature)
    write_features(path, "zones", zones.shapes[numbers], {key: [each[key] for each in features] for key in feature})
