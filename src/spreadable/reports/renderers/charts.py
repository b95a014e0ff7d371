"""A chart as drawings, for a page or a PDF."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.reports.document import Chart
from spreadable.reports.drawing import INK, SOFT, Drawing, Hatch, Mark, Pen, Place, Shape, Style, Text

_WIDTH, _HEIGHT = 420.0, 200.0
_LANE, _MOST_LANES = 13.0, 30
_NAME_LETTERS = 20
_EDGE = Pen(INK, 0.4)
_BARS = (
    Style("#b5ddb0", _EDGE, Hatch(Pen("#24591f", 1.1, (0, 3.2)), 3.2, 0)),
    Style("#f6e7c6", _EDGE, Hatch(Pen("#8a5a2b", 0.7), 2.6, 45)),
    Style("#c99a66", _EDGE),
    Style("#cfe7f7", _EDGE),
)
"""No two differ by colour alone."""
_POSSIBLE = Style(pen=Pen(INK, 0.6, (2, 2)))
_MARKS = (Style(INK), Style("#b3200f"))
_LINES = (Style(pen=Pen("#b3200f", 1.3)), Style(pen=Pen(INK, 1.1, (4, 3))))
_GRID = Style(pen=Pen("#d9dfe3", 0.5))


def chart_drawings(chart: Chart) -> Iterator[Drawing]:
    """Yield `chart` as one drawing; or as several to one scale, if it has more names than a page holds."""
    canvas, count = _ChartCanvas(chart), len(chart.categories)
    step = _MOST_LANES if chart.sideways else count
    return (canvas.drawing(range(first, min(first + step, count))) for first in range(0, count, step))


class _ChartCanvas:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        bars = [each for each in chart.plots if each.kind in ("bar", "possible")]
        stacks = [sum(filter(None, values)) for values in zip(*(each.values for each in bars), strict=True)]
        most = max([1.0, *stacks, *(value or 0 for each in chart.plots for value in each.values)])
        power = 10 ** math.floor(math.log10(most / 5))
        step = next(power * each for each in (1, 2, 5, 10) if 6 * power * each >= most)
        self._ticks, self._top = [step * each for each in range(int(most / step) + 1)], 1.05 * most
        styles = {"bar": cycle(_BARS), "possible": cycle([_POSSIBLE]), "mark": cycle(_MARKS), "line": cycle(_LINES)}
        self._styles = [next(styles[each.kind]) for each in chart.plots]
        self._left = 85.0 if chart.sideways else 50.0
        self._legend, self._head = self._key()

    def _key(self) -> tuple[list[Mark], float]:
        """Return the legend, and the height at which the plot starts below it."""
        marks: list[Mark] = [Text(0, 9, self._chart.unit, 8, bold=True)]
        x, y = self._left, 6.0
        for number, (plot, style) in enumerate(zip(self._chart.plots, self._styles, strict=True)):
            width = 22 + 4.3 * len(plot.name)
            if x + width > _WIDTH:
                x, y = self._left, y + 12
            samples = {"line": shapely.LineString([(x, y), (x + 12, y)]), "mark": self._marker(number, (x + 6, y))}
            sample = samples.get(plot.kind) or shapely.box(x, y - 4, x + 12, y + 4)
            marks += [Shape(sample, style), Text(x + 15, y + 3, plot.name, 8)]
            x += width
        return marks, y + 22

    def _marker(self, number: int, place: Place) -> BaseGeometry:
        x, y = place
        if self._styles[number] is _MARKS[0]:
            return shapely.Point(place).buffer(3, 1)
        across, down = (0.9, 6.0) if self._chart.sideways else (6.0, 0.9)
        return shapely.box(x - across, y - down, x + across, y + down)

    def drawing(self, shown: range) -> Drawing:
        chart, room = self._chart, _WIDTH - self._left - 12

        def at(lane: float, value: float) -> Place:
            if chart.sideways:
                return self._left + room * value / self._top, self._head + _LANE * lane
            return self._left + room * lane / len(shown), self._head + _HEIGHT * (1 - value / self._top)

        marks = list(self._legend)
        for tick in self._ticks:
            x, y = at(0, tick)
            marks.append(Shape(shapely.LineString([(x, y), at(len(shown), tick)]), _GRID))
            x, y = (x, y - 3) if chart.sideways else (x - 4, y + 2.5)
            marks.append(Text(x, y, f"{tick:,.10g}", 7.5, colour=SOFT, anchor="middle" if chart.sideways else "end"))
        for lane in range(0, len(shown), 1 if chart.sideways else math.ceil(len(shown) / 12)):
            (x, y), name = at(lane + 0.5, 0), chart.categories[shown[lane]][:_NAME_LETTERS]
            marks.append(
                Text(x - 4, y + 3, name, 8, anchor="end") if chart.sideways else Text(x, y + 10, name, anchor="middle")
            )
        marks += self._plots(shown, at)
        return Drawing(_WIDTH, at(len(shown), 0)[1] + 14, marks)

    def _plots(self, shown: range, at: Callable[[float, float], Place]) -> Iterator[Mark]:
        stacked = [0.0] * len(shown)
        for number, (plot, style) in enumerate(zip(self._chart.plots, self._styles, strict=True)):
            values = {lane: value for lane, place in enumerate(shown) if (value := plot.values[place]) is not None}
            if plot.kind == "line" and len(values) > 1:
                yield Shape(shapely.LineString([at(lane + 0.5, value) for lane, value in values.items()]), style)
            for lane, value in values.items():
                title = f"{plot.name}: {value:,.0f}"
                if plot.kind == "mark":
                    yield Shape(self._marker(number, at(lane + 0.5, value)), style, title)
                elif plot.kind != "line" and value > 0:
                    corners = (*at(lane + 0.18, stacked[lane]), *at(lane + 0.82, stacked[lane] + value))
                    yield Shape(shapely.box(*corners), style, title)
                    stacked[lane] += value
