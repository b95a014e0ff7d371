"""The fields that may take manure on frozen or snowy ground, least risky first."""

import datetime as dt
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.results import Result
from spreadable.facts import crop, soil, weather, work
from spreadable.facts.fact import NumberFact
from spreadable.facts.row import each_row
from spreadable.farm.herd import FORMS
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_rows
from spreadable.judging.known import Settings
from spreadable.judging.outcomes import Verdict
from spreadable.logic import terms
from spreadable.logic.columns import Choices
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.planning.farm_maps import JobMap, richest_source
from spreadable.planning.papers.acreage import acres_with
from spreadable.planning.year.trial_passes import has_winter_crop

_MONTHS = {"December": (-1, 12), "January": (0, 1), "February": (0, 2), "March": (0, 3)}
"""Each month's (offset from the crop year, number)."""
_SNOW_IN = 2
_LEAST_ACRES = 1
"""Less open ground than this is not worth a winter trip."""
_RISKS = ("low", "medium", "high")


def winter_end(year: int) -> dt.date:
    return dt.date(year, 3, 31)


def with_passes(farm: FarmSnapshot, lines: Sequence[PlanLine]) -> FarmSnapshot:
    """Return the farm as if its log held some planned passes."""
    if not lines:
        return farm
    log = terms.joined([read_rows(each.facts for each in lines), farm.log])
    entries = np.concatenate([farm.entries.max(initial=0) + 1 + np.arange(len(lines)), farm.entries])
    return replace(farm, tables={**farm.tables, TableKind.LOG: log}, entries=entries)


def untilled_crops(farm: FarmSnapshot, places: Sequence[int], year: int) -> Choices:
    """Return the fall tillage of the fields at `places`: no-till where a crop stands through the winter, else blank."""
    rows = list(each_row(farm.fields))
    stands = [has_winter_crop(rows[place], farm.agronomy.crops(place), year) for place in places]
    return Choices(np.array(stands, np.uint32) * np.uint32(crop.fall_tillage.bits("no-till")))


def winter_jobs(farm: FarmSnapshot, year: int) -> Iterator[tuple[str, str, Settings, Assumptions]]:
    """Yield the unit, season, facts and assumptions of each way of spreading on the surface in winter."""
    for unit in ("ton", "gal"):
        for season, (offset, month) in _MONTHS.items():
            middle = dt.date(year + offset, month, 15)
            day = farm.after_its_passes(middle, (middle + dt.timedelta(20)).replace(day=1))
            job: Settings = {
                work.form: work.form.bits(FORMS[unit]),
                work.method: work.method.bits("surface"),
                work.date: Range.exactly(day_number(day)),
                weather.frozen: weather.frozen.bits("yes"),
                **({work.emergency_approved: work.emergency_approved.bits("yes")} if unit == "gal" else {}),
            }
            facts: Settings = {
                **richest_source(farm, FORMS[unit], day, "p2o5"),
                weather.snow_in: Range.exactly(_SNOW_IN),
                weather.saturated: weather.saturated.bits("no"),
                weather.snowmelt_running: weather.snowmelt_running.bits("no"),
                weather.rain_24h_in: Range.exactly(0),
                crop.fall_tillage: crop.fall_tillage.bits("chisel"),
                crop.crop_cover: crop.crop_cover.bits("none"),
            }
            yield unit, season, job, Assumptions(facts, any_rate=True, within_plan=True, any_season_from=day)


class WinterField(Struct, frozen=True):
    """A field with some ground that is open in winter. Its slope and depth are the worst of that ground."""

    result: Result
    acres: float
    risk: str
    """The farm's own rank of its risk to groundwater, or blank."""
    slope_pct: float | None
    bedrock_ft: float | None

    @property
    def amount(self) -> float | None:
        """The gallons or tons that it can take, if its rate is known."""
        return self.acres * rate if (rate := self.result.max_rate.value) else None


class WinterOption(Struct, frozen=True, dict=True):
    """One form of manure in one part of the winter."""

    unit: str
    job: JobMap
    months: tuple[str, ...]

    @property
    def season(self) -> str:
        first, last = self.months[0], self.months[-1]
        return first if first == last else f"{first} to {last}"

    @property
    def title(self) -> str:
        return f"{'Solid manure' if self.unit == 'ton' else 'Liquid in an emergency'}, {self.season}"

    @cached_property
    def fields(self) -> list[WinterField]:
        """The open fields, by lowest risk rank, gentlest slope and deepest soil. An unknown slope or depth is last."""
        found = (self._field(place, each) for place, each in enumerate(self.job.results) if each.is_open)
        return sorted(
            (each for each in found if each.acres >= _LEAST_ACRES),
            key=lambda each: (
                _RISKS.index(each.risk or "low"),
                math.inf if each.slope_pct is None else round(each.slope_pct),
                -(each.bedrock_ft or 0),
                -each.acres,
            ),
        )

    @property
    def acres(self) -> float:
        return sum(each.acres for each in self.fields)

    @property
    def amount(self) -> float:
        return sum(each.amount or 0 for each in self.fields)

    @property
    def in_doubt(self) -> list[Result]:
        """The fields that have no open ground yet, but on which a fact might open some."""
        return [each for each in self.job.results if not each.is_open and each.verdict is not Verdict.PROHIBITED]

    @property
    def undecided(self) -> float:
        return sum(acres_with(Verdict.CANNOT_TELL, each) for each in self.job.results)

    def _field(self, place: int, result: Result) -> WinterField:
        page, first = self.job.results.page, self.job.results.runs.first.item(place)
        rows = range(first, first + self.job.results.runs.lengths.item(place))
        open_ = [row for row in rows if page.verdicts.verdict[row] is Verdict.ALLOWED]

        def worst(fact: NumberFact, *, highest: bool) -> float | None:
            column = page.rows.given(fact)
            value = float(np.max(column.high[open_]) if highest else np.min(column.low[open_]))
            return value if math.isfinite(value) else None

        risk = max((each for each in result.row.stated(soil.risk_rank) if each in _RISKS), key=_RISKS.index, default="")
        ground = worst(soil.slope_pct, highest=True), worst(soil.bedrock_ft, highest=False)
        return WinterField(result, acres_with(Verdict.ALLOWED, result), risk, *ground)


def joined(options: Iterable[WinterOption]) -> Iterator[WinterOption]:
    """Yield `options`, with the months that have the same answers joined under the last one's job."""

    def answers(option: WinterOption) -> object:
        open_ = [(each.result.field, each.acres, each.amount) for each in option.fields]
        return option.unit, open_, round(option.undecided, 2)

    for _, group in groupby(options, answers):
        alike = list(group)
        option = replace(alike[-1], months=tuple(month for each in alike for month in each.months))
        yield replace(option, job=replace(option.job, season=option.season))
