"""A field's page of the map book: a large map of the main job, and beside it every other job and the reasons."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable import __version__
from spreadable.facts.fact import NumberFact
from spreadable.facts.features import well_type
from spreadable.facts.question_wording import spoken_needs
from spreadable.facts.soil import bedrock_ft
from spreadable.facts.surroundings import community_well_ft
from spreadable.judging.outcomes import Verdict
from spreadable.land.distances import LAYERS
from spreadable.land.site import FOOT, Layer, Site
from spreadable.law.causes import Cause
from spreadable.phrases import DISCLAIMER, spoken_acres, spoken_date
from spreadable.reports.document import Box, FullPage
from spreadable.reports.drawing import SOFT, Drawing, Mark, Pen, Shape, Style, Text
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import Basemap, Sheet
from spreadable.reports.maps.labels import LEADING, fitted, on_plates, wrapped
from spreadable.reports.maps.legend import in_rows, scale_and_north, sources, swatch
from spreadable.reports.maps.restrictions import Chapter, FieldAnswer, Patch, Restrictions, joined
from spreadable.reports.sentences import STAR, checked_against, rounded_down, says, spoken_rate, tenths

_PAGE_WIDTH, _PAGE_HEIGHT = 792.0, 612.0
_MAP = _LEFT, _TOP, _MAP_RIGHT, _MAP_BOTTOM = (30.0, 88.0, 452.0, 498.0)
_SIDE, _RIGHT, _FOOT = 466.0, 762.0, 550.0
"""Where the column beside the map begins and ends, and where the foot begins."""
_CELL_HEIGHT = 48.0
_WORTH_A_LABEL = 150.0
"""The least area that gets a label, in square points."""
_RULE = Style(pen=Pen("#c4ccd1", 0.5))


def field_page(found: Restrictions, field: int, number: str, note: str = "") -> FullPage:
    """Return the page of the field with index `field`. `note` replaces the main job's assumptions."""
    page = _BookPage(found, field)
    grid = list(page.jobs()) if found.has_several_jobs else []
    below = max((each.geometry.bounds[3] + 20 for each in grid if isinstance(each, Shape)), default=_TOP - 8)
    marks = [*page.head(number), *page.large_map(), *grid, *page.reasons(below), *page.foot(note)]
    return FullPage(page.name, Drawing(_PAGE_WIDTH, _PAGE_HEIGHT, marks), _MAP, page.sheet.bounds)


def coloured_ground(sheet: Sheet, name: str, patches: Sequence[Patch], unit: str, *, by_rate: bool) -> Iterator[Shape]:
    """Yield a field's ground, the strictest on top. `by_rate` shades what takes less than the rest of the field."""
    highest = max((_rate(each) for each in patches if each.answer.verdict is Verdict.ALLOWED), default=0)
    for verdict, style in symbols.GROUND.items():
        for patch in (each for each in patches if each.answer.verdict is verdict):
            is_lower = by_rate and verdict is Verdict.ALLOWED and _rate(patch) < highest
            yield Shape(sheet.project(patch.shape), symbols.LOWER_RATE if is_lower else style, _tip(name, patch, unit))


def _rate(patch: Patch) -> float:
    return math.inf if patch.answer.max_rate is None else patch.answer.max_rate


def _tip(name: str, patch: Patch, unit: str) -> str:
    answer = patch.answer
    if answer.verdict is Verdict.ALLOWED:
        return f"{name}: {_open_acres(patch.acres)} spreadable. Highest rate: {spoken_rate(answer.max_rate, unit)}."
    if answer.verdict is Verdict.CANNOT_TELL:
        return f"{name}: cannot tell on {tenths(patch.acres)} acres. Needs {spoken_needs(answer.needs)}."
    reasons = (f"{rule.cite}: {says(rule)}" for rule in answer.broken)
    return "\n".join((f"{name}: {tenths(patch.acres)} acres prohibited.", *reasons))


def _open_acres(acres: float) -> str:
    return f"{spoken_acres(rounded_down(acres, 1))} acres"


class _BookPage:
    def __init__(self, found: Restrictions, field: int) -> None:
        self._found, self._field, self._main = found, field, found.main
        self._answer, self._reasons = found.main.fields[field], found.main.reasons(field)
        self._site = found.farm.site
        self.name, self._boundary = self._site.fields.names[field], self._site.fields.shapes[field]
        self.sheet = Sheet.of_field(found.farm, field, _MAP)
        self._joined: dict[bytes, BaseGeometry] = {}
        """A cache of merged ground for the small maps, keyed by its mask of zones."""

    def head(self, number: str) -> Iterator[Mark]:
        sections = self._found.farm.backdrop.features(Layer.SECTIONS)
        within = np.flatnonzero(shapely.intersects(sections.shapes, self._boundary.buffer(-10))).tolist()
        acres = self._answer.acres
        about = _open_acres(sum(acres.values())), *(sections.names[row] for row in within[:3]), self._found.letterhead
        yield fitted(Text(_LEFT, 46, self.name[:80], 22, bold=True), _RIGHT - _LEFT - 110)
        yield Text(_RIGHT, 46, number, 11, bold=True, anchor="end")
        yield fitted(Text(_LEFT, 60, " · ".join(filter(None, map(str, about)))[:300], 9, colour=SOFT), _RIGHT - _LEFT)
        yield Shape(shapely.LineString([(_LEFT, 66), (_RIGHT, 66)]), _RULE)
        spreadable = acres[Verdict.ALLOWED]
        answer = f"{_open_acres(spreadable)} spreadable" if spreadable else "no ground is known to be spreadable"
        if not spreadable and (limit := self._answer.max_rate).value:
            answer = f"not at this rate, but some of it can take {spoken_rate(limit.value, limit.unit)}"
        yield fitted(Text(_LEFT, _TOP - 8, f"{self._main.title}: {answer}", 9.5, bold=True), _MAP_RIGHT - _LEFT)

    def large_map(self) -> Iterator[Mark]:
        base, patches = Basemap(self._found.farm, self.sheet, set(Layer)), self._main.patches[self._field]
        furniture, rings = scale_and_north(base), dict(self._rings())
        ground = list(coloured_ground(self.sheet, self.name, patches, self._main.unit, by_rate=True))
        closed = self.sheet.project(self._found.ground(self._main, self._field, Verdict.PROHIBITED))
        depths = {key: self.sheet.project(shape) for key, shape in self._main.depths(self._field).items()}
        under = [
            Shape(shapely.box(*_MAP), symbols.UNJUDGED),
            *(Shape(each, symbols.NEIGHBOUR) for each in base.neighbours.values()),
            *ground,
            Shape(closed, symbols.CLOSED_EDGE),
            *(Shape(each, symbols.DEPTH.style) for each in depths.values() if len(depths) > 1),
            Shape(base.outlines[self._field], symbols.THE_FIELD),
            *(Shape(each, symbols.RING.style) for each in rings.values()),
            *base.features,
        ]
        labels = [*base.feature_names(7.5), *self._ground_labels(base, patches)]
        for depth, area in depths.items():
            words = f"Rock {depth.words(bedrock_ft.unit)} down" if depth else "Depth to rock unknown"
            if area.area > _WORTH_A_LABEL:
                labels += base.room.write_in(Text(0, 0, words, 7, colour=symbols.DEPTH.ink), area)
        for words, ring in rings.items():
            labels += base.room.write_along(Text(0, 0, words, 7, colour=symbols.RING.ink), ring, self.sheet.middle)
        yield from (*under, *on_plates([*labels, *base.road_names(7.5), *base.neighbour_names(7.5)], under), *furniture)

        used = {each.style for each in ground}
        lines = [*[symbols.RING] * bool(rings), *[symbols.DEPTH] * (len(depths) > 1), *reversed(base.shown)]
        entries = [swatch(style, words) for style, (words, _) in symbols.MEANINGS.items() if style in used]
        entries += [swatch(symbols.UNJUDGED, "Not judged"), *((each.samples, each.name) for each in lines)]
        yield from in_rows(entries, _LEFT, _MAP_BOTTOM + 10, _MAP_RIGHT)

    def _ground_labels(self, base: Basemap, patches: Sequence[Patch]) -> Iterator[Text]:
        """Yield the highest rate on each piece of open ground, and a word on each larger piece that is not."""
        alike: dict[tuple[bool, str], list[BaseGeometry]] = {}
        for patch in patches:
            verdict, rate = patch.answer.verdict, patch.answer.max_rate
            limit = ("Up to " * bool(rate) + spoken_rate(rate, self._main.unit)).capitalize()
            words = limit if verdict is Verdict.ALLOWED else symbols.MEANINGS[symbols.GROUND[verdict]][0]
            alike.setdefault((verdict is Verdict.ALLOWED, words), []).append(patch.shape)
        for (is_open, words), shapes in sorted(alike.items(), reverse=True):
            parts = shapely.get_parts(self.sheet.project(joined(np.array(shapes))))
            for place, part in enumerate(sorted(parts, key=lambda each: -each.area)[:4]):
                if part.area > _WORTH_A_LABEL:
                    label = Text(0, 0, words, 11 if part.area > 100 * _WORTH_A_LABEL else 7.5, bold=True)
                    yield from base.room.write_in(label, part, wholly=bool(place) or not is_open)

    def _rings(self) -> Iterator[tuple[str, BaseGeometry]]:
        """Yield the edge of each setback that closes part of the field to some job, with what to call it."""
        answers = [each.fields[self._field] for each in self._found.chapters]
        shown = [each for each in answers if each is self._answer or each.acres[Verdict.ALLOWED]]
        setbacks = dict.fromkeys(setback for each in shown for setback in each.setbacks.items())
        for distance, feet in sorted(setbacks, key=lambda each: -each[1]):
            if ring := _ring(self._site, distance, feet, self._boundary, self.sheet):
                yield f"{feet:,g} ft from {symbols.SETBACKS[distance]}", ring

    def jobs(self) -> Iterator[Mark]:
        """Yield a row for each way of spreading, with a cell for each season. Seasons that repeat are named once."""
        ways, top, above = self._found.ways, _TOP - 18, list[str]()
        width = (_RIGHT - _SIDE + 3) / max(2, *map(len, ways.values()))
        for way, chapters in ways.items():
            if list(chapters) != above:
                above, top = list(chapters), top + 10
                for column, season in enumerate(chapters):
                    heading = Text(_SIDE + column * width, top, season[:1].upper() + season[1:], 9.5, bold=True)
                    yield fitted(heading, width - 5)
            yield fitted(Text(_SIDE, top + 12, way, 8, colour=SOFT, bold=True), _RIGHT - _SIDE)
            for column, chapter in enumerate(chapters.values()):
                left = _SIDE + column * width
                yield from self._cell(chapter, (left, top + 16, left + width - 3, top + 16 + _CELL_HEIGHT))
            top += 16 + _CELL_HEIGHT + 1

    def _cell(self, chapter: Chapter, box: Box) -> Iterator[Mark]:
        """Yield one job's cell. It has a small map only if its verdicts are mixed and differ from the large map's."""
        (left, top, right, bottom), answer = box, chapter.fields[self._field]
        verdicts = answer.verdicts
        is_as_large = np.array_equal(verdicts, self._answer.verdicts)
        has_map = not is_as_large and len(set(verdicts.tolist())) > 1
        where = "" if has_map else "The same ground" if is_as_large else "All of the field"
        where = "On the large map" if chapter is self._main else where
        verdict, lead, rest = _told(answer, where)
        yield Shape(shapely.box(*box), Style(None if has_map else symbols.TINTS[verdict], _RULE.pen))
        if chapter is self._main:
            yield Shape(shapely.box(*box), symbols.THE_FIELD)
        if has_map:
            frame = (left, top, left + _CELL_HEIGHT - 4, bottom)
            yield from self._small_map(chapter, Sheet.around(self._site.fields.shapes, [self._field], 1, frame, 3))
        x, y = left + (_CELL_HEIGHT - 3 if has_map else 5), top + 13
        yield fitted(Text(x, y, lead, 9, bold=True), right - x - 3)
        for words in rest:
            lines = list(wrapped(Text(x, y + 9.5, words, 7), right - x - 3, 3 // len(rest)))
            yield from lines
            y = lines[-1].y

    def _small_map(self, chapter: Chapter, sheet: Sheet) -> Iterator[Mark]:
        outline = sheet.project(self._boundary)
        yield Shape(outline, symbols.SPREADABLE)
        for verdict in (Verdict.CANNOT_TELL, Verdict.PROHIBITED):
            zones = (chapter.fields[self._field].verdicts == list(Verdict).index(verdict)).tobytes()
            if zones not in self._joined:
                self._joined[zones] = self._found.ground(chapter, self._field, verdict)
            yield Shape(sheet.project(self._joined[zones]), symbols.GROUND[verdict])
        yield Shape(outline, symbols.HAIRLINE)

    def reasons(self, top: float) -> Iterator[Mark]:
        """Yield why ground is closed on the large map, for as many causes as there is room."""
        width, needs = _RIGHT - _SIDE - 46, self._answer.needs
        told = [(tenths(each.acres or 0), each.text, ", ".join(each.marked_citations)) for each in self._reasons]
        if doubtful := self._answer.acres[Verdict.CANNOT_TELL]:
            told.insert(0, (tenths(doubtful), f"Cannot tell without {spoken_needs(needs) or 'more facts'}.", ""))
        heading = "Why ground is closed on the large map" if told else "No ground is closed on the large map"
        yield Text(_SIDE, top, heading, 9.5, bold=True)
        y = top + 14
        for place, (acres, words, cited) in enumerate(told):
            lines = list(wrapped(Text(_SIDE + 46, y, words, 8), width, 3))
            lines += wrapped(Text(_SIDE + 46, lines[-1].y + 9, cited, 6.5, colour=SOFT), width, 2) if cited else ()
            if lines[-1].y > _FOOT - 26:
                yield Text(_SIDE + 46, y, f"And {len(told) - place} more, which a check of the field gives.", 8)
                break
            yield from (fitted(Text(_SIDE + 41, y, f"{acres} ac", 8, bold=True, anchor="end"), 41), *lines)
            y = lines[-1].y + 13

    def foot(self, note: str) -> Iterator[Mark]:
        found, width = self._found, _RIGHT - _LEFT
        date = spoken_date(found.today)
        star = f" {STAR}" * any(each.unchecked for each in self._reasons)
        paragraphs = (
            (f"The large map: {note or self._main.assumptions} Acres and rates are rounded down.{star}", 2),
            (f"Sources: {sources(found.farm)}. Wisconsin Transverse Mercator (EPSG:3071); north is grid north.", 2),
            (f"{checked_against(found.law)}, on {date}. {DISCLAIMER} Spreadable {__version__}.", 1),
        )
        yield Shape(shapely.LineString([(_LEFT, _FOOT), (_RIGHT, _FOOT)]), _RULE)
        y = _FOOT + 9
        for words, most in paragraphs:
            yield from (lines := list(wrapped(Text(_LEFT, y, words, 6.5, colour=SOFT), width, most)))
            y = lines[-1].y + 6.5 * LEADING


def _told(answer: FieldAnswer, where: str) -> tuple[Verdict, str, list[str]]:
    """Return the best verdict on any of a field, and what its cell says: a lead, and a line or two."""
    spreadable, _, doubtful = answer.acres.values()
    if spreadable:
        rate = spoken_rate(answer.max_rate.value, answer.max_rate.unit)
        return Verdict.ALLOWED, _open_acres(spreadable), [rate, *filter(None, [where])]
    if doubtful:
        return Verdict.CANNOT_TELL, "Cannot tell", [f"Needs {spoken_needs(answer.needs, 1) or 'more facts'}"]
    why = "It must be worked in" if answer.cause is Cause.ON_THE_SURFACE else f"Because of {answer.cause}"
    return Verdict.PROHIBITED, "No", [why] * bool(answer.cause)


def _ring(site: Site, distance: NumberFact, feet: float, field: BaseGeometry, sheet: Sheet) -> BaseGeometry | None:
    """Return the line, as drawn, that lies so many feet from the mapped features near a field; or None."""
    if (layer := LAYERS[distance]) not in site.features:
        return None
    features, metres = site.features[layer], feet * FOOT
    near = shapely.dwithin(features.shapes, field, metres * 1.01)
    if layer is Layer.WELLS:
        near &= (features.facts[well_type].bits == well_type.bits("community")) == (distance is community_well_ft)
    if not near.any():
        return None
    reach = shapely.box(*np.add(sheet.bounds, np.array([-1, -1, 1, 1]) * 1.1 * metres))
    edge = shapely.union_all(shapely.buffer(shapely.intersection(features.shapes[near], reach), metres, quad_segs=16))
    lines = [each for each in shapely.get_parts(sheet.visible(edge.boundary)) if each.length]
    return shapely.MultiLineString(lines) if lines else None
