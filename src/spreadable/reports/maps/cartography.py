"""The restriction maps, as drawings."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.judging.outcomes import Verdict
from spreadable.reports.answer_cards import spoken_needs
from spreadable.reports.drawing import FINEST, Drawing, Mark, Shape, Style, Text, width_of
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import (
    FULL_WIDTH,
    HEIGHT,
    RATE_SIZE,
    WIDTH,
    Basemap,
    Legend,
    Sheet,
    WrittenSpace,
    around,
    beside,
    furniture,
    heart,
    inside,
    sheets,
)
from spreadable.reports.maps.restrictions import Chapter, Patch, Restrictions
from spreadable.reports.sentences import STAR, rounded_down, says, spoken_rate, starred, tenths

_WORTH_A_LABEL, _HIDDEN_BY_A_TAG = 20.0, 150.0
"""In square points."""


class Cartographer:
    def __init__(self, restrictions: Restrictions) -> None:
        self._restrictions = restrictions
        self._basemaps = [
            Basemap(restrictions.site, sheet, {field: _always_closed(restrictions, field) for field in sheet.fields})
            for sheet in sheets(restrictions.site.fields.shapes, restrictions.places)
        ]

    def overview(self) -> Drawing | None:
        """Where the sheets lie, if there are several."""
        if len(self._basemaps) == 1:
            return None
        shapes = self._restrictions.site.fields.shapes
        whole, room, legend = Sheet.around(shapes, range(len(shapes))), WrittenSpace(), Legend()
        legend.heading("Where the sheets lie")
        legend.swatch(symbols.ELSEWHERE, "Field")
        legend.swatch(symbols.BLANK, "Sheet, with its number")
        marks: list[Mark] = [Shape(whole.project(shape), symbols.ELSEWHERE) for shape in shapes]
        for number, basemap in enumerate(self._basemaps, 1):
            fields = whole.project(shapely.box(*shapely.total_bounds(shapes[list(basemap.sheet.fields)])))
            frame = fields.buffer(3, join_style="mitre")
            corner = (frame.bounds[0] - 6, frame.bounds[1] + 4)
            x, y = room.take(around(corner, WIDTH), 13, 11) or corner
            marks += [Shape(frame, symbols.HAIRLINE), Text(x, y + 3, str(number), 9, True, anchor="middle", halo=True)]
        return Drawing(FULL_WIDTH, HEIGHT, [*marks, *legend.marks, *furniture(whole)])

    def index(self) -> list[tuple[str, str]]:
        """Each sheet, and the fields on it."""
        names = self._restrictions.site.fields.names
        return [
            (f"Sheet {number}", ", ".join(names[field] for field in basemap.sheet.fields))
            for number, basemap in enumerate(self._basemaps, 1)
        ]

    def maps(self, chapter: Chapter) -> Iterator[Drawing]:
        count = len(self._basemaps)
        for number, basemap in enumerate(self._basemaps, 1):
            title = f"Sheet {number} of {count}" if count > 1 else ""
            yield Drawing(FULL_WIDTH, HEIGHT, list(_Map(self._restrictions, chapter, basemap).marks(title)))


class _Map:
    """One job on one sheet."""

    def __init__(self, restrictions: Restrictions, chapter: Chapter, base: Basemap) -> None:
        self._letters, self._chapter, self._base = restrictions.letters, chapter, base
        self._room = base.room.copy()
        self._low_rate = _low_rate(chapter)

    def marks(self, title: str) -> Iterator[Mark]:
        base = self._base
        yield from base.neighbours
        for field in base.sheet.fields:
            yield from self._ground(field)
        yield from (Shape(outline.simplify(FINEST), symbols.BOUNDARY) for outline in base.outlines.values())
        yield from base.features
        for field in base.sheet.fields:
            yield from self._rate_labels(field)
            yield from self._reasons(field)
        yield from base.names
        yield from self._legend(title).marks
        yield from furniture(base.sheet)

    def _drawn(self, patches: Sequence[Patch]) -> BaseGeometry:
        return self._base.sheet.project(shapely.union_all([patch.shape for patch in patches]))

    def _with(self, field: int, verdict: Verdict) -> list[Patch]:
        return [patch for patch in self._chapter.patches[field] if patch.answer.verdict is verdict]

    def _rates(self, field: int) -> dict[float | None, list[Patch]]:
        """The spreadable ground by its highest rate, lowest first."""
        found: dict[float | None, list[Patch]] = {}
        for patch in sorted(self._with(field, Verdict.ALLOWED), key=_rate):
            found.setdefault(patch.answer.max_rate, []).append(patch)
        return found

    def _ground(self, field: int) -> Iterator[Mark]:
        """The strictest ground goes on top."""
        spreadable = list(self._rates(field).values())
        layers: list[tuple[list[Patch], Style, Style | None]] = [
            *(
                (patches, self._shade(patches[0]), symbols.RATE_EDGE if place else None)
                for place, patches in enumerate(reversed(spreadable))
            ),
            (self._with(field, Verdict.CANNOT_TELL), symbols.UNKNOWN, None),
            (self._with(field, Verdict.PROHIBITED), symbols.PROHIBITED, symbols.CLOSED_EDGE),
        ]
        for patches, style, edge in layers:
            for patch in patches:
                yield Shape(self._drawn([patch]).simplify(FINEST), style, self._title(field, patch))
            if patches and edge:
                yield Shape(self._drawn(patches).simplify(FINEST), edge)

    def _shade(self, patch: Patch) -> Style:
        return symbols.LOWER_RATE if self._low_rate and _rate(patch) <= self._low_rate else symbols.SPREADABLE

    def _title(self, field: int, patch: Patch) -> str:
        name, answer = self._chapter.fields[field].field, patch.answer
        if answer.verdict is Verdict.ALLOWED:
            rate = spoken_rate(answer.max_rate, self._chapter.unit)
            return f"{name}: {rounded_down(patch.acres, 1):,.1f} acres spreadable. Highest rate: {rate}."
        if answer.verdict is Verdict.CANNOT_TELL:
            return f"{name}: cannot tell on {tenths(patch.acres)} acres. Needs {spoken_needs(answer.needs)}."
        reasons = (f"{rule.cite}: {says(rule)}" for rule in answer.broken)
        return "\n".join((f"{name}: {tenths(patch.acres)} acres prohibited.", *reasons))

    def _rate_labels(self, field: int) -> Iterator[Mark]:
        """Under the name, unless that would put it on closed ground. Then, or where it varies, on each part."""
        rates = {spoken_rate(rate, self._chapter.unit, bare=True): each for rate, each in self._rates(field).items()}
        if not rates:
            return
        lowest, *higher = rates
        caption = f"{lowest} to {higher[-1]}" if higher else lowest
        x, y = self._base.captions[field]
        closed = self._drawn(self._with(field, Verdict.PROHIBITED) + self._with(field, Verdict.CANNOT_TELL))
        if not (misleads := shapely.contains_xy(closed, x, y - 2)):
            yield Text(x, y, caption, RATE_SIZE, anchor="middle", halo=True)
        for words, patches in rates.items() if higher or misleads else ():
            for part in _parts(self._drawn(patches).buffer(-3)):
                if place := self._room.take(inside(part), width_of(words, RATE_SIZE) + 2, RATE_SIZE + 1):
                    yield Text(place[0], place[1] + 2, words, RATE_SIZE, anchor="middle", halo=True)

    def _reasons(self, field: int) -> Iterator[Mark]:
        """A letter on each piece of closed ground. Of rules that overlap, the one that closes most speaks."""
        unexplained = self._with(field, Verdict.PROHIBITED)
        for rule in self._chapter.fields[field].broken:
            closed = [patch for patch in unexplained if rule in patch.answer.broken]
            unexplained = [patch for patch in unexplained if rule not in patch.answer.broken]
            for part in _parts(self._drawn(closed)) if closed else ():
                yield from self._tag(part, self._letters[rule])

    def _tag(self, ground: BaseGeometry, letter: str) -> Iterator[Mark]:
        size, small = 2 * symbols.TAG, ground.area < _HIDDEN_BY_A_TAG
        if place := self._room.take(beside(ground, size, size, 3 * size) if small else inside(ground), size, size):
            if small:
                yield Shape(shapely.LineString([heart(ground), place]), symbols.CLOSED_EDGE)
            yield from symbols.tag(place, letter)

    def _legend(self, title: str) -> Legend:
        base, legend = self._base, Legend()
        if title:
            legend.heading(title)
        legend.heading("May manure go here?")
        legend.swatch(symbols.SPREADABLE, "Spreadable")
        if self._low_rate:
            rate = spoken_rate(self._low_rate, self._chapter.unit, bare=True)
            legend.swatch(symbols.LOWER_RATE, f"Spreadable, at {rate} or less")
        legend.swatch(symbols.UNKNOWN, "Cannot tell: a fact is missing")
        legend.swatch(symbols.PROHIBITED, "Prohibited")
        if base.neighbours:
            legend.swatch(symbols.ELSEWHERE, "Field on another sheet")
        legend.remark(
            f"Numbers are highest rates, in {self._chapter.unit}.", "Ground outside the fields is not judged."
        )
        if base.shown:
            legend.heading("On the ground")
            legend.symbols(reversed(base.shown))
        here = {rule for field in base.sheet.fields for rule in self._chapter.fields[field].broken}
        if here:
            legend.heading("Prohibited by")
            legend.rules({letter: starred(rule) for rule, letter in self._letters.items() if rule in here})
        if any(rule.has_recalled for rule in here):
            legend.remark(*textwrap.wrap(STAR, 40))
        return legend


def _always_closed(restrictions: Restrictions, field: int) -> BaseGeometry:
    results = [chapter.fields[field] for chapter in restrictions.chapters]
    answers = zip(*(each.zones for each in results), strict=True)
    closed = [all(each.verdict is Verdict.PROHIBITED for each in zone) for zone in answers]
    return shapely.union_all(results[0].shapes[closed])


def _low_rate(chapter: Chapter) -> float:
    """The highest rate that holds part of a field below the rest of it. Rates up to this are shaded on every field."""
    fields = (
        {_rate(each) for each in field if each.answer.verdict is Verdict.ALLOWED} for field in chapter.patches.values()
    )
    return max((rate for rates in fields for rate in sorted(rates)[:-1]), default=0)


def _rate(patch: Patch) -> float:
    return math.inf if patch.answer.max_rate is None else patch.answer.max_rate


def _parts(shape: BaseGeometry) -> list[BaseGeometry]:
    return [part for part in shapely.get_parts(shape) if part.area > _WORTH_A_LABEL]
