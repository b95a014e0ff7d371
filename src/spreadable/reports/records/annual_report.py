"""A crop year's spreading report, by field: what NR 243.19 asks a permitted farm to hand in."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import shapely
from msgspec.structs import replace

from spreadable.auditing.audit import evaluate_log
from spreadable.facts import soil, work
from spreadable.facts.forecast import today
from spreadable.facts.row import Row, each_row
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import GALLONS, TONS
from spreadable.judging.known import Settings
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Layer, Site
from spreadable.law.books import Law
from spreadable.law.nr243.record_keeping import SECTION
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.nutrients import manure
from spreadable.nutrients.budget import Budget, is_known
from spreadable.nutrients.pounds import Amount, total
from spreadable.phrases import counted
from spreadable.planning.field_budgets import farm_budget
from spreadable.planning.year.plan_terms import last_day, require_crop_year
from spreadable.reports.budget_figures import pounds
from spreadable.reports.document import Block, Cell, Document, Part, Prose, RichCell, Table, cell_text, detail
from spreadable.reports.records.logged_passes import (
    LoggedPass,
    Paper,
    amount_words,
    breach_table,
    figure_cell,
    letterhead_requests,
    logged_passes,
)
from spreadable.reports.sentences import letterhead
from spreadable.store.fact_text import spell_rows

_NUTRIENTS = {"N": "n", "P2O5": "p2o5"}
_ANALYSIS = {
    **{"source": "Source", "date": "Sampled", "species": "Species", "form": "Form", "solids_pct": "Solids, %"},
    **{"n": "Total N", "p2o5": "Total P2O5", "k2o": "Total K2O"},
}
_HERD = {"group": "Group", "animal": "Animal", "weight_lb": "Weight, lb", "head": "Head", "source": "Source"}
_HERD |= {"crop_year": "From"}
_SHOWN = 60


def annual(law: Law, farm: FarmSnapshot, settings: Settings, fields: Sequence[str], year: int | None) -> Paper:
    """Return the spreading report of a crop `year`, or else of the latest that had any manure."""
    log, head = evaluate_log(law, farm, settings), letterhead(farm, settings)
    years = log.crop_years.high
    year = year or int(years[np.isfinite(years)].max(initial=0)) or today().year
    require_crop_year(year)
    end = day_number(last_day(year))
    found, passes = farm_budget(farm, year, settings, end), logged_passes(log, year, fields)
    spread_on = {each.field for each in passes}
    stood = [place for place in range(len(found.fields)) if place in spread_on or farm.pieces.held_on(place, end)]
    places = farm.places_of(fields) if fields else stood
    budgets = [found.fields[place] for place in places]
    on_field = defaultdict(list)
    for each in passes:
        on_field[each.field].append(each)
    ground, herd = list(each_row(found.facts)), _stored(farm, "herd", "Herd", _HERD)
    if "From" in herd.columns:
        herd = replace(herd, rows=[row for row in herd.rows if int(str(row[-1] or year)[:4]) <= year])
    slopes = [ground[place].range(soil.slope_pct) or _mapped_slope(farm.site, place) for place in places]
    about = (
        f"The N and P applied to each field, with the calculation that {SECTION}4 asks for. Figures are lb/ac, "
        "averaged over the field unless they say otherwise. Manure's are what is available in the first year, by "
        "UW A2809."
    )
    blocks: list[Block | Part] = [
        Prose(f"{counted(len(passes), 'application')}: {_volume(passes) or 'no manure'}."),
        *letterhead_requests(head, farm),
        *map(Prose.of, found.warnings),
        Prose("This is not DNR's form 3200-123, and is only a part of a permitted farm's annual report.", soft=True),
        *[Prose("The farm file holds no herd. Attach the numbers of animals.")] * (not herd.rows),
        _applied(budgets, [on_field[place] for place in places], about),
        breach_table(passes),
        _volumes(passes),
        detail(lambda: [_crops(budgets, [ground[place] for place in places], slopes), _applications(passes)]),
        detail(lambda: [_by_source(budgets), analyses_table(farm), herd, _arithmetic(budgets)]),
    ]
    return Document(f"{farm.name}: annual report, crop year {year}", blocks, head, footer=""), found.warnings


def analyses_table(farm: FarmSnapshot) -> Table:
    about = "Nutrients are lb in 1,000 gal of liquid, or in a ton of solid."
    return replace(_stored(farm, "sources", "Laboratory results", _ANALYSIS), about=about)


def _volume(passes: Sequence[LoggedPass]) -> str:
    """Return the gallons and the tons that `passes` took. One that may be of another year counts in full."""
    totals = []
    for measure in (GALLONS, TONS):
        if own := [each.hauled for each in passes if each.measure is measure]:
            low = sum(each.low for each in own if each.low > 0)
            amount = Range(low, sum(each.high if each.high >= 0 else math.inf for each in own))
            totals.append(amount_words(amount, measure.total.unit) or "an unknown amount")
    return " and ".join(dict.fromkeys(totals))


def _volumes(passes: Sequence[LoggedPass]) -> Table:
    by_source = defaultdict(list)
    for each in passes:
        by_source[each.row.text(work.source) or "not recorded"].append(each)
    rows: list[list[Cell]] = [[source, len(own), _volume(own)] for source, own in by_source.items()]
    return Table("Volumes", ("Source", "Applications", "Spread"), rows)


def _totals(budget: Budget) -> dict[str, Amount]:
    found: dict[str, Amount] = {}
    for name, nutrient in _NUTRIENTS.items():
        spread, bought = budget.manure(nutrient), budget.fertilizer(nutrient)
        found |= {f"Manure {name}": spread, f"Fertilizer {name}": bought, f"Total {name}": (spread + bought).because()}
    return found


def _most_n(budget: Budget) -> Amount:
    """Return the most manure N on any part of a field. Passes on parts of it may or may not have overlapped."""
    passes = [(each, manure.supplied("n", each, budget.practice)) for each in budget.spreadings()]
    sure = [(each, amount) for each, amount in passes if each.years == (budget.year,) and each.share.low > 0]
    everywhere = sum(amount.low for each, amount in sure if each.share.low >= 1)
    in_part = max((amount.low for each, amount in sure if each.share.low < 1), default=0)
    return Amount(
        round(max(everywhere + in_part, budget.manure_n.low), 6), round(total(each for _, each in passes).high, 6)
    )


def _applied(budgets: Sequence[Budget], passes: Sequence[Sequence[LoggedPass]], about: str) -> Table:
    def row(budget: Budget, own: Sequence[LoggedPass]) -> list[Cell]:
        most, flags = _most_n(budget), []
        if budget.n_limit_binds and most.low and most.low + budget.other_n.low > budget.n_limit.high:
            flags.append("Over the N limit" + " on part of the field" * (budget.n_remaining.high >= 0))
        if breaches := sum(bool(each.breach and each.breach.tone is Verdict.PROHIBITED) for each in own):
            flags.append(f"{counted(breaches, 'application')} in breach")
        figures = (*_totals(budget).values(), budget.legume_n + budget.earlier_manure_n, budget.n_limit, most)
        flag = RichCell(". ".join(flags), Verdict.PROHIBITED) if flags else None
        return [budget.field.name, budget.crop, _volume(own), *map(_pounds, figures), flag]

    figures = [f"{source} {name}" for name in _NUTRIENTS for source in ("Manure", "Fertilizer", "Total")]
    figures += ["N credits", "N limit", "Most manure N on any part"]
    short = ("Field", "Total N", "N limit", "Most manure N on any part", "Total P2O5", "Breach")
    rows = list(map(row, budgets, passes))
    columns = ("Field", "Crop", "Spread", *figures, "Breach")
    return Table("Applied", columns, rows, about, brief=short, shown=_SHOWN, figures=figures)


def _mapped_slope(site: Site, field: int) -> Range | None:
    """Return the span of the slopes that the soil map gives on a field."""
    if field >= len(site.fields) or not (soils := site.features.get(Layer.SOILS)):
        return None
    shape, slopes = site.fields.shapes[field], soils.facts.given(soil.slope_pct)
    on = shapely.intersects(soils.shapes, shape) & ~shapely.touches(soils.shapes, shape) & slopes.stated
    return Range(slopes.low[on].min(), slopes.high[on].max()) if on.any() else None


def _crops(budgets: Sequence[Budget], ground: Sequence[Row], slopes: Sequence[Range | None]) -> Table:
    def yields(values: Iterable[Range | None]) -> Cell:
        cells = list(map(figure_cell, values))
        return cells[0] if len(cells) == 1 else " + ".join(cell_text(each) or "?" for each in cells)

    rows: list[list[Cell]] = [
        [
            *(each.field.name, figure_cell(facts.range(soil.field_acres)), figure_cell(slope)),
            *(figure_cell(each.soil_test.p_ppm), str(each.soil_test.date or "") or None),
            *(each.in_year(each.year - 1).crop, each.crop),
            *(yields(crop.yield_goal for crop in each.plantings), yields(crop.actual_yield for crop in each.plantings)),
            *(_pounds(each.n_recommended), _pounds(each.recommended("p2o5"))),
        ]
        for each, facts, slope in zip(budgets, ground, slopes, strict=True)
    ]
    columns = ("Field", "Acres", "Slope, %", "Soil P, ppm", "Sampled", "Crop before", "Crop", "Yield goal", "Yield")
    return Table("Fields and crops", (*columns, "N need", "P2O5 need"), rows)


def _applications(passes: Sequence[LoggedPass]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(each.row.text(soil.field), each.date, figure_cell(each.row.range(work.acres))),
            *(each.row.text(work.source), each.choice(work.method), *each.amounts),
        ]
        for each in sorted(passes, key=lambda each: each.field)
    ]
    return Table("Applications", ("Field", "Date", "Acres", "Source", "Method", "Total", "Rate"), rows)


def _by_source(budgets: Sequence[Budget]) -> Table:
    rows: list[list[Cell]] = []
    for budget in budgets:
        for each in budget.spreadings():
            content = [manure.content(nutrient, each, budget.practice) for nutrient in _NUTRIENTS.values()]
            basis = "book" if any(one.from_the_book for one in content) else "analysis"
            rows.append(
                [
                    *(budget.field.name, str(each.date or "") or None, each.source),
                    figure_cell(Range(round(100 * each.share.low), round(100 * each.share.high))),
                    *(_pounds(one.per_unit) for one in content),
                    f"{'ton' if content[0].in_tons else '1,000 gal'}, by the {basis}" * is_known(content[0].per_unit),
                    *(_pounds(manure.supplied(nutrient, each, budget.practice)) for nutrient in _NUTRIENTS.values()),
                ]
            )
    columns = ("Field", "Date", "Source", "% of the field", "Available N", "Available P2O5", "In each", "N", "P2O5")
    return Table("From each source", columns, rows, "N and P2O5 are lb/ac on the ground that each pass covered.")


def _stored(farm: FarmSnapshot, kind: str, title: str, names: Mapping[str, str]) -> Table:
    """Return one of the farm's tables. `names` maps the columns to show to their headers."""
    cells = spell_rows(farm.tables[kind])
    held = {header: cells[name] for name, header in names.items() if name in cells}
    return Table(title, list(held), list(zip(*held.values(), strict=True)))


def _arithmetic(budgets: Sequence[Budget]) -> Table:
    rows: list[list[Cell]] = [
        [each.field.name, header, _pounds(amount), "\n".join(amount.steps)]
        for each in budgets
        for header, amount in _totals(each).items()
        if amount.steps
    ]
    return Table("Arithmetic", ("Field", "Figure", "lb/ac", "Working"), rows)


def _pounds(amount: Amount) -> Cell:
    return round(amount.low, 1) if amount.low == amount.high else pounds(amount)
