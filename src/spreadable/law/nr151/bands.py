"""NR 151.075(10) to (12) and Table 1: how manure may go on in each band of soil depth.

The three subsections share one shape and differ in their figures, so the shape is written once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from spreadable.facts.soil import bedrock_ft, erosion_waiver, table1_texture, texture
from spreadable.facts.work import depth_in, fecal_coliform, rate_gal_ac
from spreadable.law.common import TREATED_UNDER, days_after_planting, planted_within, worked_in_within
from spreadable.law.nr151.definitions import DEEPEST, Terms, crop_growing, pre_tilled
from spreadable.law.nr151.general import least_soil
from spreadable.law.rule import CHECKED, RECALLED, Caution, Clause, Edition, Evidence, Figure, Provision, Rule
from spreadable.law.running_totals import Earlier, Period, earlier
from spreadable.logic.conditions import ALWAYS, Condition, within_table
from spreadable.logic.derived import Lookup
from spreadable.logic.units import COUNT, DAYS, FEET, GAL_PER_ACRE, HOURS, INCHES, TON_PER_ACRE, Quantity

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


@dataclass(frozen=True)
class Band:
    sub: int
    span: str
    soil: Condition
    deepest_in: int
    """The deepest that manure may be placed."""
    surface_gal_ac: int
    """The most liquid that may stay on the surface under cover."""
    liquid_total: Earlier
    takes_any_solid: bool = False
    read: tuple[str, ...] = ()
    """What was checked against the text in force."""
    recalled: tuple[str, ...] = ()
    """What no checked text states, in force."""

    @cached_property
    def depth(self) -> Condition:
        return self.soil.called(f"{bedrock_ft.label} is {self.span}", f"{bedrock_ft.label} is not {self.span}")

    @property
    def slug(self) -> str:
        return self.span.replace(" ", "-")

    def cite(self, paragraph: str) -> str:
        """The letters are those of sub. (10). With no paragraph for solids, each moves up by one."""
        letter = chr(ord(paragraph[0]) - self.takes_any_solid)
        return f"NR 151.075({self.sub})({letter}){paragraph[1:]}"

    def evidence(self, edition: Edition, about: str) -> Evidence:
        in_force = CHECKED if about in self.read else RECALLED if about in self.recalled else edition.as_proposed
        return edition.pick(in_force=in_force, proposal=CHECKED)


def provisions(terms: Terms) -> Iterator[Provision]:
    edition = terms.edition
    two = least_soil(edition)
    three = Figure(3, FEET, "the top of the first band", "NR 151.075(10)", CHECKED)
    five = Figure(5, FEET, "the top of the second band", "NR 151.075(11)", CHECKED)
    bands = (
        Band(
            sub=10,
            span=f"{two.value} to {three}",
            soil=bedrock_ft.between(two, three),
            deepest_in=4,
            surface_gal_ac=6_750,
            liquid_total=terms.year.gallons,
            recalled=("solid option b", "liquid option b", "surface cap", "waiver"),
        ),
        Band(
            sub=11,
            span=f"{three.value} to {five}",
            soil=(bedrock_ft > three) & (bedrock_ft <= five),
            deepest_in=6,
            surface_gal_ac=6_750,
            liquid_total=terms.week,
            read=("liquid options", "liquid option b", "cover", "surface cap", "waiver"),
            recalled=("solid option b",),
        ),
        Band(
            sub=12,
            span=f"{five.value} to {DEEPEST}",
            soil=(bedrock_ft > five) & (bedrock_ft <= DEEPEST),
            deepest_in=edition.pick(in_force=6, proposal=8),
            surface_gal_ac=10_000,
            liquid_total=terms.week,
            takes_any_solid=True,
            read=("pre-tillage",),
            recalled=("depth", "liquid option b", "surface cap", "waiver"),
        ),
    )
    on_top = terms.spread_liquid & ~worked_in_within(_liquid_delay(edition, bands[0]))
    that_day = earlier("liquid manure left on the surface", rate_gal_ac, Period.DAY, counts=on_top)
    for column, band in enumerate(bands):
        if not band.takes_any_solid:
            yield from _solid(terms, band)
        yield from _liquid(terms, band, column)
        if edition is Edition.IN_FORCE:
            yield _surface_cap(terms, band, that_day)


def _solid(terms: Terms, band: Band) -> Iterator[Provision]:
    evidence = terms.edition.as_proposed
    applies = terms.in_scope & band.depth & terms.solid
    delay = Figure(72, HOURS, "time to incorporate solid", band.cite("a1"), evidence)
    yield _placement(terms, band, "solid", applies, delay)

    most = Figure(15, TON_PER_ACRE, "the most solid in a year", band.cite("a2.a"), evidence)
    yield from _three_options(
        terms,
        band,
        "solid",
        applies=applies,
        within_limit=terms.year.tons.with_this <= most,
        limit=f"{most} a year",
        within_plan=terms.year.solid_within_plan,
    )


def _liquid_delay(edition: Edition, band: Band) -> Figure:
    return Figure(24, HOURS, "time to incorporate liquid", band.cite("b2"), edition.as_proposed)


def _liquid(terms: Terms, band: Band, column: int) -> Iterator[Provision]:
    edition = terms.edition
    applies = terms.in_scope & band.depth & terms.liquid
    cover = _cover(terms, band)
    waiver = Clause(erosion_waiver.yes, band.cite("d"), band.evidence(edition, "waiver"))
    yield Rule(
        name=f"liquid-pre-tillage-{band.slug}",
        topic="liquid pre-tillage",
        cite=band.cite("b1"),
        summary=f"On {band.span} of soil, liquid needs pre-tillage, unless the field has cover"
        + edition.pick(in_force=" or an erosion waiver.", proposal="."),
        evidence=band.evidence(edition, "pre-tillage"),
        applies=applies,
        requires=pre_tilled,
        unless=edition.pick(in_force=cover | waiver, proposal=cover),
        reading="Cover is a perennial or established crop, or long-term no-till.",
    )
    yield _placement(terms, band, "liquid", applies, _liquid_delay(edition, band))

    limits = {
        row: Figure(rates[column], GAL_PER_ACRE, f"{row}, {band.span}", "NR 151.075(10)(b)3 Table 1", CHECKED)
        for row, rates in TABLE_1.items()
    }
    yield from _three_options(
        terms,
        band,
        "liquid",
        applies=applies,
        within_limit=within_table(band.liquid_total.with_this, table_row, limits, "Table 1"),
        limit=f"Table 1 {band.liquid_total.period.value}",
        within_plan=terms.year.liquid_within_plan,
    )


def _cover(terms: Terms, band: Band) -> Condition:
    return Clause(terms.cover, band.cite("c"), band.evidence(terms.edition, "cover"))


def _placement(terms: Terms, band: Band, form: str, applies: Condition, delay: Figure) -> Rule:
    cite = delay.cite
    deepest = Figure(
        band.deepest_in, INCHES, f"the deepest placement of {form}", cite, band.evidence(terms.edition, "depth")
    )
    worked_in = worked_in_within(delay)
    return Rule(
        name=f"{form}-placement-{band.slug}",
        topic=f"{form} placement",
        cite=cite,
        summary=f"On {band.span} of soil, {form} must be injected or incorporated within {delay}, and no deeper than "
        f"{deepest}. Under cover it may stay on the surface.",
        evidence=terms.edition.as_proposed,
        applies=applies,
        requires=worked_in & (depth_in <= deepest),
        unless=_cover(terms, band) & ~worked_in,
        reading="The depth limit binds whenever manure is worked in within the time, even under cover. "
        "A depth on the edge of two bands belongs to the shallower.",
    )


def _three_options(
    terms: Terms,
    band: Band,
    form: str,
    *,
    applies: Condition,
    within_limit: Condition,
    limit: str,
    within_plan: Condition,
) -> Iterator[Provision]:
    edition = terms.edition
    cite = band.cite("a2" if form == "solid" else "b3")
    evidence = band.evidence(edition, f"{form} options")
    window = Figure(10, DAYS, "the time either side of planting", f"{cite}.b", evidence)
    treated = Figure(TREATED_UNDER.value, COUNT, "fecal coliform that treated manure is under", f"{cite}.c", evidence)

    disinfected = (fecal_coliform < treated).called(
        f"it was treated to under {treated} fecal coliform", f"no treatment to under {treated} fecal coliform is stated"
    )
    crop_will_use_it = (crop_growing | planted_within(window)) & edition.pick(in_force=within_plan, proposal=ALWAYS)
    a = Clause(within_limit & within_plan, f"{cite}.a", evidence)
    b = Clause(crop_will_use_it, f"{cite}.b", band.evidence(edition, f"{form} option b"))
    c = Clause(disinfected, f"{cite}.c", evidence)

    yield Rule(
        name=f"{form}-rate-{band.slug}",
        topic=f"{form} rate",
        cite=cite,
        summary=f"On {band.span} of soil, {form} must stay within {limit} and the A2809 rate; or go on a growing crop "
        f"or within {window} of planting{edition.pick(in_force=' at that rate', proposal='')}; or be treated.",
        evidence=evidence,
        applies=applies,
        requires=a,
        unless=b | c,
        reading="One option is enough. No-till alone is not a crop. From April to June a blank `planting_date` is "
        "unknown; in other months it is no claim."
        + (form == "liquid")
        * " Table 1 has the six rows in force in both editions. For a texture that it does not list, the limit is "
        "anywhere from its column's lowest to its highest until `table1_texture` picks a row.",
    )
    yield Caution(
        name=f"{form}-over-the-limit-{band.slug}",
        cite=cite,
        summary=f"This is over {limit}. It is legal only because of the crop, the planting date or the treatment.",
        evidence=evidence,
        applies=applies & ~within_limit & (b | c),
    )
    yield Caution(
        name=f"{form}-after-planting-{band.slug}",
        cite=cite,
        summary=f'This relies on reading "within {window}" as including the days after planting.',
        evidence=evidence,
        applies=applies & ~a & b & ~c & ~crop_growing & (days_after_planting > Quantity(0, DAYS)),
    )


def _surface_cap(terms: Terms, band: Band, that_day: Earlier) -> Rule:
    cite, evidence = band.cite("c"), band.evidence(terms.edition, "surface cap")
    cap = Figure(band.surface_gal_ac, GAL_PER_ACRE, "the most liquid in one surface pass", cite, evidence)
    return Rule(
        name=f"surface-pass-{band.slug}",
        topic="surface pass",
        cite=cite,
        summary=f"On {band.span} of soil under cover, liquid that stays on the surface is limited to {cap} a pass.",
        evidence=evidence,
        applies=terms.in_scope & band.depth & terms.cover & that_day.counts,
        requires=that_day.with_this <= cap,
        reading="It binds whichever rate option is met. Such passes on one day add up.",
    )
