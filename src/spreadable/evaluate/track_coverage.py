"""The ground that each logged application's GPS track covered, cut into pieces with the same history of rates."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.facts.records import gps_error_ft
from spreadable.facts.work import acres, id_, rate_ton_ac
from spreadable.farm.logged_tracks import tracked_work
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import GALLONS, MISMATCH, TONS, Measure, hauled, weighed
from spreadable.judging.judgement import Judgement
from spreadable.land.grids import Edges, Grid, grown, shrunk
from spreadable.land.site import ACRE, FOOT, Raster, Shapes
from spreadable.logic.columns import Floats, Ints, Numbers
from spreadable.logic.ranges import Range

_MOST_PIECES = 1_500
_FINEST_STEP = 1.05
"""Rates within this ratio of each other may share a piece."""


class TrackCoverage(Struct, frozen=True, eq=False):
    """The tracks of one manure, field and day."""

    entries: list[int]
    """The indices, among the passes judged, of the passes that the tracks record."""
    ids: list[str]
    field: int
    day: float
    raster: Raster
    measure: Measure
    factor: Range
    """What turns the raster's values into rates: 1, or the log's rate where the machine logged none."""
    error_m: float
    is_whole: bool
    """Whether it accounts for all that the log says was spread."""
    has_more: bool
    """Whether it shows much more than the log."""


def coverages(farm: FarmSnapshot, judgement: Judgement, log_places: Ints) -> Iterator[TrackCoverage]:
    """Yield the coverage of the passes in `judgement`. `log_places` has each one's place in the farm's log."""
    tracks, first = farm.tables["track"], judgement.runs.first
    logged = judgement.known.rows.take(first)
    amounts = {measure: hauled(logged, judgement.room.take(first), measure).low for measure in (GALLONS, TONS)}
    is_sized = np.logical_or.reduce([logged.stated(fact) for fact in (acres, GALLONS.total, TONS.total)])
    for field, day, rows, entries in tracked_work(tracks, farm.log.take(log_places), farm.field_names):
        if not (shown := sorted(entries, key=log_places.item)):
            continue
        rasters, has_rates = zip(*(farm.coverages[row]() for row in rows), strict=True)
        in_tons = tracks.stated(rate_ton_ac)[rows[0]] if all(has_rates) else weighed(logged)[shown[0]]
        measure = TONS if in_tons else GALLONS
        if not all(has_rates):
            rasters = tuple(_counted(each) if rated else each for each, rated in zip(rasters, has_rates, strict=True))
        raster = _added(rasters)
        factor = Range.exactly(1) if all(has_rates) else logged[measure.rate].at(shown[0])
        tracked = float(raster.values.sum(dtype=float)) / ACRE * factor.high
        is_whole = bool((amounts[measure] * is_sized)[shown].sum() <= MISMATCH * tracked)
        error = np.nan_to_num(tracks.given(gps_error_ft).low[rows]).max().item() * FOOT
        ids = list(map(logged[id_].at, shown))
        covered = Numbers.exactly(np.full(len(shown), np.count_nonzero(raster.values) / ACRE))
        own = logged.take(np.array(shown))
        least, rate = hauled(own, covered, measure).low.sum(), own[measure.rate]
        is_thicker = (own.given(measure.tracked).low > MISMATCH * rate.low) & (rate.high < np.inf)
        has_more = all(has_rates) and bool(0 < MISMATCH * least < tracked or is_thicker.any())
        yield TrackCoverage(shown, ids, field, day, raster, measure, factor, error, is_whole, has_more)


def _counted(raster: Raster) -> Raster:
    return Raster((raster.values > 0).astype(np.float32), raster.west, raster.north, raster.cell)


def _added(rasters: Sequence[Raster]) -> Raster:
    grids = list(map(Grid.of, rasters))
    grid = Grid.around(
        np.array([corner for g in grids for corner in ((g.west, g.north), (g.west + g.width, g.north - g.height))])
    )
    return Raster(np.sum([grid.laid(each) for each in rasters], axis=0), grid.west, grid.north, 1)


class Pieces:
    """The ground in and around one coverage. All of a piece is in one zone, and had about one rate from each pass."""

    def __init__(self, coverage: TrackCoverage, zones: Shapes, earlier: Sequence[TrackCoverage]) -> None:
        self.grid = Grid.of(coverage.raster, margin=math.ceil(coverage.error_m) + 2)
        layers = {each: self.grid.laid(each.raster) for each in (coverage, *earlier)}
        self._own, self._earlier, self._error = layers[coverage], [layers[each] for each in earlier], coverage.error_m
        self.covered = self._own > 0
        zone_of = self.grid.painted(Edges.of_shapes(zones), np.arange(1.0, len(zones) + 1)).astype(np.int64)
        self.in_field = (zone_of > 0) & (zone_of <= len(zones))
        zone_of, values = zone_of[self.in_field] - 1, {each: cells[self.in_field] for each, cells in layers.items()}

        step = _FINEST_STEP
        while (labels := _labelled(zone_of, list(values.values()), step)).max(initial=0) > _MOST_PIECES and step < 10:
            step *= step
        self.cells = np.bincount(labels)
        self._labels = np.full(self.in_field.shape, len(self), np.min_scalar_type(len(self)))
        """Each cell's piece. A cell outside the field has one past the last."""
        self._labels[self.in_field] = labels
        self.zone: Ints = np.rint(np.bincount(labels, zone_of) / self.cells).astype(np.int64)
        self._means = {each: (np.bincount(labels, cells) / self.cells).round(2) for each, cells in values.items()}

    def __len__(self) -> int:
        return len(self.cells)

    def rates(self, coverage: TrackCoverage) -> Numbers:
        means = self._means[coverage]
        return Numbers(means, means) * Numbers.constant(coverage.factor, len(means))

    def ground(self, pieces: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.append(pieces, False).take(self._labels)

    def touching(self, cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(self._labels[cells & self.in_field], minlength=len(self)) > 0

    def less_seams(self, cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return `cells` without the strips of overlap between swaths that GPS error could explain."""
        for earlier in self._earlier:
            if (cells & (shared := self.covered & (earlier > 0))).any():
                cells = cells & (~shared | self._broad(shared))
        return cells & self._broad(self._own >= self._own[cells].min() / _FINEST_STEP**2) if cells.any() else cells

    def _broad(self, cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return grown(shrunk(cells, self._error), self._error)


def _labelled(zones: Ints, layers: Sequence[NDArray[np.float32]], step: float) -> Ints:
    labels = zones
    for rates in layers:
        levels: Floats = np.log1p(rates * 100, dtype=float) / math.log(step)
        keys = labels * (int(levels.max(initial=0)) + 2) + np.ceil(levels).astype(np.int64)
        labels = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    return labels
