"""A plan's maps: for each window, the ground that each source goes on."""

from collections.abc import Iterator
from itertools import cycle

import shapely

from spreadable.logic.units import COUNT
from spreadable.planning.year.plan import Plan
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import RATE_SIZE, Basemap
from spreadable.reports.maps.drawing import SOFT, Drawing, Hatch, Mark, Pen, Shape, Style, Text
from spreadable.reports.maps.margins import Legend, framed
from spreadable.reports.maps.sheets import sheets
from spreadable.reports.plan.summary import conditions

_STYLES = (
    symbols.LOWER_RATE,
    *(
        Style(fill, hatch=Hatch(Pen(SOFT, 0.3), 4, degrees))
        for fill, degrees in (("#cfe8c4", 0), ("#f6e0b5", 90), ("#e8def2", 135), ("#f5d0dc", 45))
    ),
)


def plan_maps(plan: Plan) -> Iterator[tuple[str, Drawing]]:
    bases = [Basemap(plan.farm.site, sheet) for sheet in sheets(plan.farm.site.fields.shapes)]
    styles = dict(zip(range(len(plan.sources)), cycle(_STYLES), strict=False))
    for number, window in enumerate(plan.terms.windows):
        for base in bases:
            lines = [each for each in plan.lines if each.of.window == number and each.of.field in base.outlines]
            if not lines:
                continue
            marks: list[Mark] = []
            legend = Legend()
            legend.heading("Source")
            for supply in sorted({each.of.supply for each in lines}):
                legend.swatch(styles[supply], plan.sources[supply].name[:30])
            legend.swatch(symbols.BLANK, "No manure")
            legend.remark("Numbers are rates, in gal/ac or ton/ac.")
            for each in lines:
                told = (
                    f"{COUNT.digits(each.rate)} {each.unit}/ac of {plan.sources[each.of.supply].name}, {each.of.method}"
                )
                ground = base.sheet.project(shapely.union_all(each.ground)).simplify(0.05)
                marks.append(Shape(ground, styles[each.of.supply], f"{told}\n{conditions(each)}"))
            marks += (Shape(outline, symbols.BOUNDARY) for outline in base.outlines.values())
            rates = (
                Text(*base.captions[each.of.field], COUNT.digits(each.rate), RATE_SIZE, anchor="middle", halo=True)
                for each in lines
            )
            yield window.name.capitalize(), framed(base, marks, legend, rates)
