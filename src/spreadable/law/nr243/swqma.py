"""NR 243.14(4) and Table 3: the six ways to spread near surface water."""

from collections.abc import Iterator

from spreadable.facts.crop import residue_pct
from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import texture
from spreadable.facts.surroundings import (
    buffer_ft,
    filter_strip_ft,
    lake_ft,
    stream_ft,
    swqma_approval,
    water_conduit_ft,
    wetland_ft,
)
from spreadable.facts.whole_farm import swqma_option
from spreadable.facts.work import rate_gal_ac
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import kept_from, spread
from spreadable.law.nr243.definitions import (
    SWQMA_LAKE,
    SWQMA_STREAM,
    covered_at_once,
    in_scope,
    in_swqma,
    liquid,
    long_term_no_till,
    solid,
)
from spreadable.law.rule import CHECKED, RECALLED, Caution, Clause, Duty, Figure, Provision, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import Condition, all_of, any_of
from spreadable.logic.derived import Lists, Sole
from spreadable.logic.terms import within_table
from spreadable.logic.units import FEET, GAL_PER_ACRE, PERCENT, Quantity

STRIP = Figure(25, FEET, "no-spread strip of options 1 and 2", "NR 243.14(4)(a)1", CHECKED)
RESIDUE = Figure(30, PERCENT, "the least residue under a surface application", "NR 243.14(4)(a)2.b", CHECKED)
BUFFER = Figure(35, FEET, "width of a vegetated buffer", "NR 243.14(4)(a)3", CHECKED)
FILTER_STRIP = Figure(21, FEET, "width of a filter strip", "NR 243.14(4)(a)4", CHECKED)
SETBACK = Figure(100, FEET, "setback of option 5", "NR 243.14(4)(a)5", CHECKED)

_TEXTURE_GROUPS = (
    ("fine", 5_000, ("clay", "silty clay", "silty clay loam", "clay loam")),
    ("medium", 7_500, ("sandy clay", "sandy clay loam", "loam", "silt loam", "silt")),
    ("coarse", 10_000, ("sand", "loamy sand", "sandy loam", "peat", "muck")),
)
TABLE_3 = {
    name: Figure(most, GAL_PER_ACRE, f"unincorporated liquid on {group} soil", "NR 243.14(4) Table 3", RECALLED)
    for group, most, names in _TEXTURE_GROUPS
    for name in names
}

WATERS = (stream_ft, lake_ft, water_conduit_ft)
WATERS_AND_WETLANDS = (*WATERS, wetland_ft)

unincorporated = earlier("unincorporated liquid", rate_gal_ac, Period.WEEK, counts=spread & liquid & ~covered_at_once)
within_table_3 = within_table(unincorporated.with_this, texture, TABLE_3, "Table 3")
enough_residue = residue_pct >= RESIDUE
off_the_strip = all_of(*(kept_from(distance) > STRIP for distance in WATERS_AND_WETLANDS))


def _behind(width: NumberFact, least: Figure, cite_a: str, cite_b: str) -> Condition:
    """Return option 3 or 4: a planted strip that gets no manure, and one of two practices on the rest."""
    past = (
        (kept_from(distance) - width).called(f"{distance.label}, less {width.label},")
        for distance in WATERS_AND_WETLANDS
    )
    on_residue = enough_residue & (solid | within_table_3)
    return (
        (width >= least)
        & all_of(*(margin >= Quantity(0, FEET) for margin in past))
        & (Clause(covered_at_once, cite_a, CHECKED) | Clause(on_residue, cite_b, CHECKED))
    )


_on_no_till = (
    liquid
    & Clause(long_term_no_till, "NR 243.14(4)(a)2.a", CHECKED)
    & Clause(enough_residue, "NR 243.14(4)(a)2.b", CHECKED)
    & Clause(within_table_3, "NR 243.14(4)(a)2.c", CHECKED)
)
_ON_RESIDUE = f"inject or incorporate at once, or else have {RESIDUE} residue and keep within Table 3"
_STRIP_READING = (
    "The whole width gets no manure, and spreading may start at its very edge. Solids on the surface need only the "
    "residue. Table 3 caps the unincorporated liquid of 7 days."
)
OPTIONS = {
    "1": (
        "NR 243.14(4)(a)1",
        off_the_strip & covered_at_once,
        f"stay over {STRIP} from water and wetlands, and inject or incorporate at once",
        "",
    ),
    "2": (
        "NR 243.14(4)(a)2",
        off_the_strip & (covered_at_once | _on_no_till),
        f"stay over {STRIP} from water and wetlands, and put liquid only on long-term no-till with {RESIDUE} residue, "
        "within Table 3",
        "It never admits solids on the surface. Injection or immediate incorporation meets it, with a caution.",
    ),
    "3": (
        "NR 243.14(4)(a)3",
        _behind(buffer_ft, BUFFER, "NR 243.14(4)(a)3.a", "NR 243.14(4)(a)3.b"),
        f"keep off a {BUFFER} vegetated buffer, and {_ON_RESIDUE}",
        _STRIP_READING,
    ),
    "4": (
        "NR 243.14(4)(a)4",
        _behind(filter_strip_ft, FILTER_STRIP, "NR 243.14(4)(a)4.a", "NR 243.14(4)(a)4.b"),
        f"keep off a {FILTER_STRIP} filter strip built to NRCS 393, and {_ON_RESIDUE}",
        _STRIP_READING,
    ),
    "5": (
        "NR 243.14(4)(a)5",
        all_of(*(kept_from(distance) > SETBACK for distance in WATERS)),
        f"stay over {SETBACK} from navigable water and its conduits",
        "It does not name wetlands, so spreading beside one is a caution.",
    ),
    "6": ("NR 243.14(4)(a)6", swqma_approval.yes, "follow another practice that DNR has approved in writing", ""),
}
_OR_RESIDUE = f"and it must be worked in at once or keep within Table 3 on {RESIDUE} residue."
_SAYINGS = {
    "1": (
        KEEP_AWAY,
        Saying(
            Cause.NEAR_WATER,
            f"Within {SWQMA_STREAM} of streams or ditches, or {SWQMA_LAKE} of lakes, work it in at once.",
            ~covered_at_once,
        ),
    ),
    "2": (
        KEEP_AWAY,
        Saying(
            Cause.NEAR_WATER,
            f"Near surface water, work it in at once, or keep liquid within Table 3 on no-till with {RESIDUE} residue.",
            ~(covered_at_once | _on_no_till),
        ),
    ),
    "3": (Saying(Cause.NEAR_WATER, f"Ground by water needs an unspread {BUFFER} buffer, {_OR_RESIDUE}"),),
    "4": (Saying(Cause.NEAR_WATER, f"Ground by water needs an unspread {FILTER_STRIP} filter strip, {_OR_RESIDUE}"),),
    "5": (KEEP_AWAY,),
    "6": (Saying(Cause.NEAR_WATER, "Near surface water, the plan's practice needs DNR's written approval."),),
}

sole_option = Sole(label="the plan's one SWQMA option", options=(*OPTIONS, "several, or not stated"), of=swqma_option)
names = {
    number: Lists(label=f"option {number}", of=swqma_option, option=number).yes.called(
        f"the plan names option {number}", f"the plan does not name option {number}"
    )
    for number in OPTIONS
}


def provisions() -> Iterator[Provision]:
    inside = in_scope & in_swqma
    met = {
        number: names[number] & Clause(condition, cite, CHECKED) for number, (cite, condition, _, _) in OPTIONS.items()
    }
    yield Rule(
        name="swqma-any-option",
        cite="NR 243.14(4)(a)",
        summary="Near surface water (in the SWQMA), one of the options that the plan names must be met in full.",
        evidence=CHECKED,
        applies=inside & ~sole_option.is_(*OPTIONS),
        requires=any_of(*met.values()),
        says=(
            KEEP_AWAY,
            Saying(
                Cause.NEAR_WATER,
                "Near surface water, it must be worked in at once, or meet another of the plan's options.",
                ~covered_at_once,
            ),
        ),
        reading="With no option named, it is prohibited if none could be met on the claims stated, and else open.",
    )
    for number, (cite, condition, summary, reading) in OPTIONS.items():
        yield Rule(
            name=f"swqma-option-{number}",
            cite=cite,
            summary=f"Near surface water, under option {number}: {summary}.",
            evidence=CHECKED,
            applies=inside & sole_option.is_(number),
            requires=condition,
            says=_SAYINGS[number],
            reading=reading,
        )
    yield Caution(
        name="swqma-option-2-worked-in",
        cite="NR 243.14(4)(a)2",
        summary="Option 2 is for surface application. For manure that is worked in, the plan should name option 1.",
        evidence=CHECKED,
        applies=inside & met["2"] & covered_at_once & ~any_of(*(met[number] for number in met if number != "2")),
    )
    yield Caution(
        name="swqma-option-5-beside-wetland",
        cite="NR 243.14(4)(a)5",
        summary=f"Option 5 does not name wetlands, but options 1 and 2 keep {STRIP} from them, and this is nearer.",
        evidence=CHECKED,
        applies=inside & names["5"] & (wetland_ft <= STRIP),
    )
    yield Duty(
        name="swqma-plan-names-practice",
        cite="NR 243.14(4)(b)",
        summary=f"The plan must name each field's option. Options 1, 2 and 4 need a showing to DNR that they match "
        f"a {SETBACK} setback.",
        evidence=CHECKED,
        applies=inside,
    )
