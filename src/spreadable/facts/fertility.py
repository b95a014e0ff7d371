"""Facts on which the nutrient budget and the phosphorus rules turn."""

from spreadable.facts.fact import ChoiceFact, Level, NumberFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT, PPM


def _p_index(name: str, label: str, when: str, *kinds: str) -> NumberFact:
    question = f"What P Index does the approved plan give the field {when}?"
    aliases = tuple(f"{kind} {index}".strip() for kind in kinds for index in ("pi", "p index"))
    return NumberFact(
        name=name,
        label=label,
        unit=COUNT,
        plausible=Range(0, 200),
        level=Level.CROP,
        question=question,
        aliases=aliases,
    )


n_price_ratio = NumberFact(
    name="n_price_ratio",
    label="the price ratio",
    unit=COUNT,
    plausible=Range(0.01, 0.5),
    blank=Range.exactly(0.05),
    claim=True,
    level=Level.FARM,
    question="What is the price of a pound of N over that of a bushel of grain? Unless it is stated, 0.05.",
    aliases=("price ratio",),
)
third_year_credit = ChoiceFact(
    name="third_year_credit",
    label="the third year's manure credit",
    blank=("no",),
    claim=True,
    level=Level.FARM,
    question="Does the farm credit manure N in its third year?",
)
soil_group = ChoiceFact(
    name="soil_group",
    label="the soil group",
    options=("loamy", "sandy", "organic"),
    level=Level.FIELD,
    question="Is the field's main soil loamy, sandy or organic? Sandy loam is loamy.",
)
yield_potential = ChoiceFact(
    name="yield_potential",
    label="the yield potential",
    options=("high", "medium"),
    level=Level.FIELD,
    question="Is the main soil's yield potential for corn high or medium (A2809 Table 4.1)?",
    aliases=("corn yield potential",),
)
irrigated = ChoiceFact(
    name="irrigated",
    label="irrigation",
    phrases=("the field is not irrigated", "the field is irrigated"),
    level=Level.FIELD,
    question="Is the field irrigated?",
)
p_ppm = NumberFact(
    name="p_ppm",
    label="soil test P",
    unit=PPM,
    plausible=Range(0, 2_000),
    level=Level.CROP,
    question="What is the Bray 1 soil test P? A farm file takes it from its soil tests.",
    aliases=("soil test p", "bray 1 p"),
)
p_index = _p_index("p_index", "the P Index", "for this crop year", "", "annual")
rotation_p_index = _p_index(
    "rotation_p_index",
    "the rotation's mean P Index",
    "on average over the rotation",
    "rotational",
    "rot avg",
    "avg",
    "average",
)
four_year_p_index = _p_index("four_year_p_index", "the four-year mean P Index", "on average over the next four years")
high_p_approval = ChoiceFact(
    name="high_p_approval",
    label="DNR's approval of more phosphorus",
    phrases=("no DNR approval of more phosphorus is stated", "DNR approved more phosphorus on this field"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Has DNR approved manure on this field despite its very high soil test P?",
)
plan_followed = ChoiceFact(
    name="plan_followed",
    label="the farm's word on its plan",
    phrases=("the farm does not state that it follows its plan", "the farm states that it follows its plan"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Does the farm state that its manure went on as its approved nutrient management plan says?",
)
n_restricted_soil = ChoiceFact(
    name="n_restricted_soil",
    label="a P, R or W soil",
    phrases=("the soil is not listed as P, R or W", "the soil is listed as P, R or W"),
    level=Level.FIELD,
    question="Does the NRCS 590 restriction map show a P (permeable), R (rock) or W (wet) soil where manure went?",
)
