"""A map of each window of a planned year, with each pass's source and rate."""

from collections.abc import Iterator
from itertools import cycle

import shapely

from spreadable.farm.snapshot import FarmSnapshot
from spreadable.logic.units import COUNT
from spreadable.planning.year.plan_results import YearPlan
from spreadable.reports.drawing import SOFT, Drawing, Hatch, Mark, Pen, Shape, Style, Text
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import RATE_SIZE, Basemap, sheets
from spreadable.reports.maps.legend import Legend, framed
from spreadable.reports.plans.kept_plan_report import conditions

_STYLES = (
    symbols.LOWER_RATE,
    *(
        Style(fill, hatch=Hatch(Pen(SOFT, 0.3), 4, degrees))
        for fill, degrees in (("#cfe8c4", 0), ("#f6e0b5", 90), ("#e8def2", 135), ("#f5d0dc", 45))
    ),
)


def window_maps(farm: FarmSnapshot, plan: YearPlan) -> Iterator[tuple[str, Drawing]]:
    parts = sheets(farm.site.fields.shapes)
    styles = dict(zip(range(len(plan.sources)), cycle(_STYLES), strict=False))
    for number, window in enumerate(plan.terms.windows):
        for sheet in parts:
            lines = [each for each in plan.lines if each.of.window == number and each.of.field in sheet.fields]
            if not lines:
                continue
            marks: list[Mark] = []
            base, legend = Basemap(farm, sheet), Legend()
            legend.heading("Source")
            for supply in sorted({each.of.supply for each in lines}):
                legend.swatch(styles[supply], plan.sources[supply].name[:30])
            legend.swatch(symbols.BLANK, "No manure")
            legend.remark("Numbers are rates, in gal/ac or ton/ac.")
            for each in lines:
                told = f"{COUNT.digits(each.rate)} {each.unit}/ac of {each.source}, {each.method}"
                ground = base.sheet.project(shapely.union_all(each.ground))
                marks.append(Shape(ground, styles[each.of.supply], f"{told}\n{', '.join(conditions(each))}"))
            marks += (Shape(outline, symbols.BOUNDARY) for outline in base.outlines.values())
            names = base.field_names()
            rates = (
                Text(*base.captions[each.of.field], COUNT.digits(each.rate), RATE_SIZE, anchor="middle", halo=True)
                for each in lines
            )
            yield f"{window.name.capitalize()} {window.first.year}", framed(base, marks, legend, [*names, *rates])
