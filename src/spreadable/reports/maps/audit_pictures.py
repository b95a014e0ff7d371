"""The drawings of an audit: the fields by their worst verdicts, the applications through time, and each track."""

import datetime as dt
from collections.abc import Iterator

import numpy as np
import shapely
from msgspec.structs import replace
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import by_field, tally
from spreadable.evaluate.tracks import Fault, JudgedTrack
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.outcomes import Verdict
from spreadable.land.grids import Grid
from spreadable.logic.units import date_of, day_number
from spreadable.phrases import spoken
from spreadable.reports.drawing import INK, SOFT, Drawing, Hatch, Mark, Pen, Shape, Style, Text
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import Basemap, Sheet, sheets
from spreadable.reports.maps.legend import FULL_WIDTH, Legend, framed

_GROUND = {
    Verdict.PROHIBITED: symbols.PROHIBITED,
    Verdict.CANNOT_TELL: symbols.UNKNOWN,
    Verdict.PARTLY_ALLOWED: Style("#e8def2", hatch=Hatch(Pen("#a48cc4", 0.4), 5, 0)),
    Verdict.ALLOWED: symbols.LOWER_RATE,
}
"""The fill for each verdict, worst first."""
_MARKERS: dict[Verdict, tuple[BaseGeometry, str]] = {
    Verdict.PROHIBITED: (shapely.Polygon([(0, -4.5), (4.5, 3.5), (-4.5, 3.5)]), "#b3261e"),
    Verdict.CANNOT_TELL: (shapely.Point(0, 0).buffer(4, 1), "#f2cc55"),
    Verdict.PARTLY_ALLOWED: (shapely.box(-2.8, -2.8, 2.8, 2.8), "#c9b6e4"),
    Verdict.ALLOWED: (shapely.Point(0, 0).buffer(3, 4), "#7db8dc"),
}
_FAULTS = {
    Fault.CLOSED: Style("#d6402a", Pen("#8c1d0f", 0.8)),
    Fault.TOO_MUCH: Style("#f2cc55", Pen("#4d3800", 0.8), Hatch(Pen("#4d3800", 0.5), 2.5, 90)),
    Fault.IN_DOUBT: Style("#f7e7b0", Pen("#4d3800", 0.8), Hatch(Pen("#4d3800", 0.5), 2.5, 45)),
    Fault.OUTSIDE: Style("#c9b6e4", Pen("#50307a", 0.8), Hatch(Pen("#50307a", 0.5), 2.5, 0)),
}
_NAMES, _LANE = 90, 11


def pictures(audit: Audit) -> Iterator[tuple[str, Drawing]]:
    if when := _timeline(audit):
        yield "When", when
    if audit.farm:
        yield from (("Where", drawing) for drawing in _field_maps(audit, audit.farm))
        yield from (_track_map(each, audit.farm) for each in audit.tracked if each.spots)


def _field_maps(audit: Audit, farm: FarmSnapshot) -> Iterator[Drawing]:
    site = farm.site
    results = {farm.field_names.place(name): each for name, each in by_field(audit.results).items()}
    for sheet in sheets(site.fields.shapes):
        base, legend, marks = Basemap(farm, sheet), Legend(), list[Mark]()
        for field, outline in base.outlines.items():
            counts = tally(results.get(field, ()))
            worst = next((style for verdict, style in _GROUND.items() if counts[verdict]), symbols.BLANK)
            told = ", ".join(f"{count} {spoken(verdict)}" for verdict, count in counts.items()) or "no applications"
            marks += [Shape(outline, worst, f"{site.fields.names[field]}: {told}"), Shape(outline, symbols.BOUNDARY)]
        legend.heading("Each field's worst verdict")
        for verdict, style in _GROUND.items():
            legend.swatch(style, spoken(verdict).capitalize())
        legend.swatch(symbols.BLANK, "No applications")
        yield framed(base, marks, legend, base.field_names())


def _track_map(tracked: JudgedTrack, farm: FarmSnapshot) -> tuple[str, Drawing]:
    site, raster = farm.site, tracked.coverage.raster
    covered = Grid.of(raster).outline(raster.values > 0)
    fields = [tracked.coverage.field] * (0 <= tracked.coverage.field < len(site.fields))
    shown = np.array([*site.fields.shapes[fields], covered], object)
    frame = Sheet.around(shown, range(len(shown)), closest=1_200)
    base, legend = Basemap(farm, replace(frame, fields=fields)), Legend()
    marks: list[Mark] = [Shape(frame.project(covered), symbols.LOWER_RATE)]
    marks += (Shape(outline, symbols.BOUNDARY) for outline in base.outlines.values())
    legend.heading("Where the manure went")
    legend.swatch(symbols.LOWER_RATE, "Covered")
    for spot in tracked.spots:
        title = "\n".join([f"{spot.acres:,.2f} acres, {spot.fault}", *(rule.cite for rule in spot.rules)])
        marks.append(Shape(frame.project(spot.shape), _FAULTS[spot.fault], title))
        legend.swatch(_FAULTS[spot.fault], f"{spot.fault.capitalize()}: {spot.acres:,.2f} acres")
    return f"The track of {tracked.coverage.ids[0]}", framed(
        base, marks, legend, [*base.field_names(), *base.feature_names(7)]
    )


def _timeline(audit: Audit) -> Drawing | None:
    """A lane for each field, with a mark for each dated application."""
    lanes = {
        name: dated
        for name, results in by_field(audit.results).items()
        if (dated := [each for each in results if each.date])
    }
    days = {each.date: day_number(dt.date.fromisoformat(each.date)) for each in audit.results if each.date}
    if not days:
        return None
    first, last, bottom = min(days.values()) - 20, max(days.values()) + 20, 30 + _LANE * len(lanes)

    def x(day: float) -> float:
        return _NAMES + (FULL_WIDTH - _NAMES - 15) * (day - first) / (last - first)

    marks: list[Mark] = []
    for place, verdict in enumerate(_MARKERS):
        marks += [_marker(verdict, _NAMES + 80 * place, 6), Text(_NAMES + 80 * place + 7, 8.5, spoken(verdict))]
    months = [day for day in map(date_of, range(first, last)) if day.day == 1]
    every = next(step for step in (1, 3, 6, 12, 60, 10**6) if len(months) <= 14 * step)
    for day in (each for each in months if not (12 * each.year + each.month - 1) % every):
        at = x(day_number(day))
        marks.append(Shape(shapely.LineString([(at, 26), (at, bottom)]), Style(pen=Pen("#c4ccd1", 0.4))))
        marks.append(Text(at, 23, f"{day:%b %Y}", 6.5, colour=SOFT, anchor="middle"))
    for lane, (name, results) in enumerate(lanes.items()):
        y = 34 + _LANE * lane
        marks.append(Text(_NAMES - 6, y + 2.4, name[:22], anchor="end"))
        marks.append(Shape(shapely.LineString([(_NAMES, y), (FULL_WIDTH - 15, y)]), Style(pen=Pen("#e4e8eb", 0.4))))
        for each in sorted(results, key=lambda each: -list(_MARKERS).index(each.verdict)):
            marks.append(
                _marker(each.verdict, x(days[each.date or ""]), y, f"{each.id}, {each.date}: {spoken(each.verdict)}")
            )
    return Drawing(FULL_WIDTH, bottom + 4, marks)


def _marker(verdict: Verdict, x: float, y: float, title: str = "") -> Shape:
    shape, colour = _MARKERS[verdict]
    return Shape(affinity.translate(shape, x, y), Style(colour, Pen(INK, 0.4)), title)
