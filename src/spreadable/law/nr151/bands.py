"""What NR 151.075(10) to (12) have in common: Table 1, some terms, and our readings and cautions.

Each subsection is written out in a module of its own, named for its band of soil depth.
"""

from collections.abc import Iterator

from spreadable.facts.soil import bedrock_ft, table1_texture, texture
from spreadable.facts.work import fecal_coliform
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import days_after_planting
from spreadable.law.nr151.definitions import PRE_TILLAGE_BELOW, crop_growing, year
from spreadable.law.rule import CHECKED, Caution, Figure, Rule
from spreadable.law.running_totals import Earlier
from spreadable.logic.conditions import Condition, Wrapper
from spreadable.logic.derived import Lookup
from spreadable.logic.terms import within_table
from spreadable.logic.units import DAYS, GAL_PER_ACRE, Quantity

TABLE_1 = {
    # 2 to 3 ft in a year, 3 to 5 ft in a week, 5 to 20 ft in a week
    "sand": (6_750, 6_750, 13_500),
    "sandy loam": (13_500, 13_500, 27_000),
    "loam": (13_500, 13_500, 27_000),
    "silt loam": (13_500, 13_500, 27_000),
    "clay loam": (13_500, 13_500, 20_000),
    "clay": (6_750, 6_750, 13_500),
}
table_row = Lookup(
    label="the row of Table 1",
    options=tuple(TABLE_1),
    of=texture,
    table={row: row for row in TABLE_1},
    otherwise=table1_texture,
)

solid_at_the_a2809_rate = Wrapper(year.solid_within_plan)
liquid_at_the_a2809_rate = Wrapper(year.liquid_within_plan)
"""Option b's own tests of the rate. They are wrapped so that an edition can drop them and keep option a's."""

COVER_READING = "Cover is a perennial or established crop, or long-term no-till."
PLACEMENT_READING = (
    "The depth limit binds whenever manure is worked in within the time, even under cover. "
    "A depth on the edge of two bands belongs to the shallower."
)
OPTIONS_READING = (
    "One option is enough. No-till alone is not a crop. From April to June a blank `planting_date` is unknown; in "
    "other months it is no claim."
)
TABLE_1_READING = (
    "Table 1 has the six rows in force in both editions. For a texture that it does not list, the limit is anywhere "
    "from its column's lowest to its highest until `table1_texture` picks a row."
)
SURFACE_READING = "It binds whichever rate option is met. Such passes on one day add up."


def band(span: str, depths: Condition) -> Condition:
    """Return a test of the depth to bedrock, worded by its span, such as "2 to 3 ft"."""
    return depths.called(f"{bedrock_ft.label} is {span}", f"{bedrock_ft.label} is not {span}")


def within_table_1(total: Earlier, column: int, span: str) -> Condition:
    """Return the test that a total, with this pass, is within one column of Table 1 for the field's texture."""
    limits = {
        row: Figure(rates[column], GAL_PER_ACRE, f"{row}, {span}", "NR 151.075(10)(b)3 Table 1", CHECKED)
        for row, rates in TABLE_1.items()
    }
    return within_table(total.with_this, table_row, limits, "Table 1")


def placement_sayings(span: str, delay: Figure, worked_in: Condition, shallow: Condition) -> tuple[Saying, ...]:
    return (
        Saying(
            Cause.ON_THE_SURFACE, f"On {span} of soil, it must be injected or tilled in within {delay}.", ~worked_in
        ),
        Saying(Cause.DEPTH, f"On {span} of soil, it may go only {{limit}} deep.", ~shallow & worked_in),
    )


def too_much(span: str, period: str, within_limit: Condition) -> Saying:
    return Saying(Cause.RATE, f"On {span} of soil, the limit is {{limit}} {period}.", ~within_limit)


NEEDS_PRE_TILLAGE = Saying(Cause.TILLAGE, f"This soil must first be tilled {PRE_TILLAGE_BELOW} deeper than the manure.")


def treated_to_under(coliform: Figure) -> Condition:
    return (fecal_coliform < coliform).called(
        f"it was treated to under {coliform} fecal coliform",
        f"no treatment to under {coliform} fecal coliform is stated",
    )


def with_cautions(
    rate: Rule, limit: str, within_limit: Condition, window: Figure, b: Condition, c: Condition
) -> Iterator[Rule | Caution]:
    """Yield a rule of three options, and then the cautions for a pass that relies on option b or c."""
    yield rate
    yield Caution(
        name=rate.name.replace("rate", "over-the-limit"),
        cite=rate.cite,
        summary=f"This is over {limit}. It is legal only because of the crop, the planting date or the treatment.",
        evidence=rate.evidence,
        applies=rate.applies & ~within_limit & (b | c),
    )
    yield Caution(
        name=rate.name.replace("rate", "after-planting"),
        cite=rate.cite,
        summary=f'This relies on reading "within {window}" as including the days after planting.',
        evidence=rate.evidence,
        applies=rate.applies & ~rate.requires & b & ~c & ~crop_growing & (days_after_planting > Quantity(0, DAYS)),
    )
