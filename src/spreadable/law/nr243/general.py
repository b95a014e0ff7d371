"""NR 243.14(2) and (3), and NR 243.143: what binds every application."""

from collections.abc import Iterator

from spreadable.facts.crop import incorporation_required
from spreadable.facts.records import manure_analysis
from spreadable.facts.soil import bedrock_ft, in_plan, silurian, water_table_in
from spreadable.facts.surroundings import community_well_ft, conduit_ft, private_well_ft
from spreadable.facts.weather import rain_24h_in, rain_fell_in, runoff_forecast, saturated, snowmelt_running
from spreadable.facts.whole_farm import runoff_rain_in
from spreadable.facts.work import design_storm, ponding, ran_off, rate_gal_ac, rate_ton_ac, tile_discharge
from spreadable.law.allowances import nitrogen_limits
from spreadable.law.approved_plan import RATE_READING, open_until
from spreadable.law.budget_terms import is_past, manure_sample_age, on_book_values, soil_test_age
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import (
    NO_INCHES,
    CropYear,
    frozen_or_snowy,
    incorporated,
    kept_from,
    manure,
    spread,
    wastewater,
    worked_in_within,
)
from spreadable.law.nr151.definitions import DEEPEST
from spreadable.law.nr243.definitions import in_scope, liquid, solid, surface_applied
from spreadable.law.rule import (
    CHECKED,
    CORROBORATED,
    RECALLED,
    Caution,
    Clause,
    Duty,
    Evidence,
    Figure,
    Provision,
    Rule,
)
from spreadable.law.running_totals import SIDE_BY_SIDE, Period, earlier, side_by_side
from spreadable.logic.conditions import ALWAYS, Condition, when
from spreadable.logic.units import FEET, HOURS, INCHES, YEARS, Quantity

LEAST_SOIL = Figure(24, INCHES, "the least depth to groundwater or bedrock", "NR 243.14(2)(b)7", CORROBORATED)
CONDUIT = Figure(100, FEET, "setback from a direct conduit", "NR 243.14(2)(b)8", RECALLED)
PRIVATE_WELL = Figure(100, FEET, "setback from a private well", "NR 243.14(2)(b)9", CORROBORATED)
COMMUNITY_WELL = Figure(1_000, FEET, "setback from a community well", "NR 243.14(2)(b)9", RECALLED)
WINTER_SOIL = Figure(60, INCHES, "soil up to which winter spreading is banned", "NR 243.14(2)(b)10", RECALLED)
INCORPORATE_IN = Figure(48, HOURS, "time to incorporate where NRCS 590 asks", "NR 243.14(2)(b)12", CHECKED)
FORECAST = Figure(24, HOURS, "how far ahead the forecast looks", "NR 243.14(2)(b)13", CHECKED)
SOIL_TEST_LIFE = Figure(4, YEARS, "age up to which a soil test is current", "NRCS 590 soil tests", CORROBORATED)
SAMPLE_LIFE = Quantity(1, YEARS)

_reaches_the_plans_rain = (rain_24h_in - runoff_rain_in) >= NO_INCHES
runoff_is_forecast = when(
    runoff_forecast.stated,
    runoff_forecast.yes,
    (rain_24h_in > NO_INCHES) & when(runoff_rain_in.stated, _reaches_the_plans_rain, runoff_forecast.yes),
).called("rain that can cause runoff was forecast", "no rain that can cause runoff was forecast")

year = CropYear(
    gallons=earlier("liquid", rate_gal_ac, Period.CROP_YEAR, counts=spread & liquid),
    tons=earlier("solid manure", rate_ton_ac, Period.CROP_YEAR, counts=spread & solid),
)


def _duty(name: str, cite: str, evidence: Evidence, summary: str, applies: Condition = ALWAYS) -> Duty:
    return Duty(name=name, cite=cite, summary=summary, evidence=evidence, applies=in_scope & applies)


def provisions() -> Iterator[Provision]:
    yield from _permit()
    yield from _outcomes()
    yield from _site()
    yield from _timing()
    yield from _planning()


def _permit() -> Iterator[Provision]:
    yield _duty(
        "follow-the-permit", "NR 243.14(2)(a)", RECALLED, "Spreading must follow the permit and the approved plan."
    )
    yield Caution(
        name="field-outside-the-plan",
        cite="NR 243.14(2)(a)",
        summary="The field is given as outside the plan. A CAFO may spread only on fields in its approved plan.",
        evidence=RECALLED,
        applies=in_scope & in_plan.no,
        reading="A caution only, since `in_plan` asks for a plan that meets NR 151.075(4), which a permit may not.",
    )


def _outcomes() -> Iterator[Provision]:
    escaped = ran_off.yes | tile_discharge.yes
    yield _duty("prevent-ponding", "NR 243.14(2)(b)1", CORROBORATED, "It must not pond on the field.", ponding.no)
    yield Rule(
        name="ponded",
        cite="NR 243.14(2)(b)1",
        summary="It must not pond on the field.",
        evidence=CORROBORATED,
        applies=in_scope & ponding.stated,
        requires=ponding.no,
        says=(Saying(Cause.RUNOFF, "Manure must not pond on the field."),),
        reading="A duty before spreading, and broken once the log records it.",
    )
    yield _duty(
        "prevent-dry-runoff",
        "NR 243.14(2)(b)2",
        CORROBORATED,
        "In dry weather, none may run off or leave by tile.",
        ~escaped,
    )
    yield Rule(
        name="left-the-field",
        cite="NR 243.14(2)(b)2",
        summary="None may run off the field or leave through tile, short of a 25-year storm.",
        evidence=CORROBORATED,
        applies=in_scope & (ran_off.stated | tile_discharge.stated),
        requires=~escaped,
        unless=Clause(design_storm.yes, "NR 243.14(2)(b)4", RECALLED),
        says=(Saying(Cause.RUNOFF, "Manure must not run off or leave by tile."),),
        reading="Subd. 2 covers dry weather and subd. 4 rain and snowmelt. A log seldom says which, so one rule does.",
    )
    yield _duty("protect-wells", "NR 243.14(2)(b)3", RECALLED, "It must not put fecal contamination into a well.")
    yield _duty(
        "prevent-wet-runoff",
        "NR 243.14(2)(b)4",
        RECALLED,
        "In rain or snowmelt short of a 25-year storm, none may run off or leave by tile.",
        ~escaped,
    )
    yield Rule(
        name="saturated-soil",
        cite="NR 243.14(2)(b)5",
        summary="No spreading on saturated soil.",
        evidence=RECALLED,
        applies=in_scope,
        requires=saturated.no,
        says=(Saying(Cause.WET_SOIL, "No manure on saturated soil."),),
    )
    yield _duty(
        "keep-it-for-the-crop", "NR 243.14(2)(b)6", RECALLED, "It must stay where it was put, and serve the crop."
    )


def _site() -> Iterator[Provision]:
    yield Rule(
        name="shallow-groundwater-or-rock",
        cite=LEAST_SOIL.cite,
        summary=f"No spreading where groundwater or bedrock is less than {LEAST_SOIL} down.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=(water_table_in >= LEAST_SOIL) & (bedrock_ft >= LEAST_SOIL),
        says=(
            Saying(Cause.THIN_SOIL, f"No manure where rock is under {LEAST_SOIL} down.", bedrock_ft < LEAST_SOIL),
            Saying(
                Cause.WATER_TABLE,
                f"No manure where the water table is under {LEAST_SOIL} down.",
                water_table_in < LEAST_SOIL,
            ),
        ),
    )
    yield Caution(
        name="barely-above-groundwater-or-rock",
        cite=LEAST_SOIL.cite,
        summary=f"Exactly {LEAST_SOIL} to groundwater or bedrock is read as enough, but any less is not.",
        evidence=CORROBORATED,
        applies=in_scope & (water_table_in.exactly(LEAST_SOIL) | bedrock_ft.exactly(LEAST_SOIL)),
    )
    yield Rule(
        name="cafo-conduit",
        cite=CONDUIT.cite,
        summary=f"No spreading within {CONDUIT} of a direct conduit to groundwater.",
        evidence=RECALLED,
        applies=in_scope,
        requires=kept_from(conduit_ft) > CONDUIT,
        says=(KEEP_AWAY,),
    )
    yield Rule(
        name="cafo-wells",
        cite=PRIVATE_WELL.cite,
        summary=f"No spreading within {PRIVATE_WELL} of a private well, or {COMMUNITY_WELL} of a community well.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=(kept_from(private_well_ft) > PRIVATE_WELL) & (kept_from(community_well_ft) > COMMUNITY_WELL),
        says=(KEEP_AWAY,),
    )


def _timing() -> Iterator[Provision]:
    yield Rule(
        name="cafo-winter-on-thin-soil",
        cite=WINTER_SOIL.cite,
        summary=f"No spreading on {WINTER_SOIL} of soil or less over fractured bedrock while frozen or under snow.",
        evidence=RECALLED,
        applies=in_scope & (bedrock_ft <= WINTER_SOIL),
        requires=~frozen_or_snowy,
        says=(Saying(Cause.WINTER, f"No manure on frost or snow where rock is {WINTER_SOIL} down or less."),),
        reading="All bedrock counts as fractured.",
    )
    yield Rule(
        name="snowmelt",
        cite="NR 243.14(2)(b)11",
        summary="No spreading while snow is melting and water is running off the field.",
        evidence=RECALLED,
        applies=in_scope,
        requires=snowmelt_running.no,
        says=(Saying(Cause.WET_SOIL, "The field is closed while snowmelt runs off it."),),
    )
    yield Rule(
        name="incorporate-where-590-asks",
        cite=INCORPORATE_IN.cite,
        summary=f"Where NRCS 590 requires incorporation, it must follow within {INCORPORATE_IN}.",
        evidence=CHECKED,
        applies=in_scope & manure & incorporation_required.yes,
        requires=worked_in_within(INCORPORATE_IN),
        says=(Saying(Cause.ON_THE_SURFACE, f"Here it must be injected or tilled in within {INCORPORATE_IN}."),),
        reading="A stated `incorporation_required` decides. The book `nrcs590`, if it is chosen, settles a blank one.",
    )
    yield Rule(
        name="runoff-forecast",
        cite=FORECAST.cite,
        summary=f"No surface application when rain or snow that can cause runoff is forecast within {FORECAST}.",
        evidence=CHECKED,
        applies=in_scope & surface_applied,
        requires=~runoff_is_forecast,
        says=(Saying(Cause.RAIN, "With runoff forecast, wait, or else inject it or till it in at once."),),
        reading="The paragraph names no amount, and we invent none. `runoff_forecast` decides if it is given. Else a "
        "dry forecast is no, and `runoff_rain_in` or more is yes. The state's runoff risk map is advice only.",
    )
    yield Caution(
        name="rain-fell-on-surface-manure",
        cite=FORECAST.cite,
        summary="Rain or snow fell on the day of this surface application, or the next. Only the forecast could have "
        "made it a breach.",
        evidence=CHECKED,
        applies=in_scope & surface_applied & (rain_fell_in > NO_INCHES),
    )


def _planning() -> Iterator[Provision]:
    yield _duty(
        "plan-for-wastewater",
        "NR 243.14(2)(c)",
        CHECKED,
        "The plan must cover wastewater, and name its winter rule.",
        wastewater,
    )
    yield _duty(
        "plan-names-incorporation",
        "NR 243.14(2)(d)",
        CHECKED,
        "The plan must name the method of any required incorporation.",
        incorporated,
    )
    yield _duty(
        "plan-marks-tile",
        "NR 243.14(2)(e)",
        CHECKED,
        "The plan must identify the field's drain tile, as far as is practicable.",
    )
    yield _duty(
        "rates-from-analyses",
        "NR 243.14(2)(f)",
        CHECKED,
        "Rates must rest on analyses of the manure, wastewater and soil.",
    )
    yield Rule(
        name="rate-from-a-recent-sample",
        cite="NR 243.14(2)(f)",
        summary=f"A CAFO's rate must rest on an analysis, but this manure has no sample within {SAMPLE_LIFE}.",
        evidence=CHECKED,
        applies=in_scope & is_past.yes & (manure_sample_age > SAMPLE_LIFE),
        requires=open_until(manure_analysis, "the manure was analysed", "the manure was not analysed"),
        says=(Saying(Cause.SAMPLE, "The rate must rest on an analysis of this manure."),),
        bans=False,
        reading="It is asked only of a past pass, on a farm with nutrient tables. The paragraph sets no age, so the "
        "year is ours: it asks for the analysis, and never bans.",
    )
    yield Caution(
        name="sample-before-spreading",
        cite="NR 243.14(2)(f)",
        summary=f"Sample this manure first. By that date it has no sample within {SAMPLE_LIFE}, so its record would be "
        "in doubt.",
        evidence=CHECKED,
        applies=in_scope & ~is_past.yes & ~on_book_values.yes & (manure_sample_age > SAMPLE_LIFE),
        reading="The paragraph sets no age, so the year is ours.",
    )
    yield Caution(
        name="rate-from-book-values",
        cite="NR 243.14(2)(f)",
        summary="The budget uses book values for this manure, but a CAFO's rates must rest on an analysis of it.",
        evidence=CHECKED,
        applies=in_scope & on_book_values.yes,
    )
    yield Caution(
        name="rate-from-old-soil-test",
        cite="NR 243.14(2)(f)",
        summary=f"The field's soil test is over {SOIL_TEST_LIFE} old, and a CAFO's rates must rest on a current one.",
        evidence=CORROBORATED,
        applies=in_scope & (soil_test_age > SOIL_TEST_LIFE),
    )
    yield Rule(
        name="credit-all-nutrients",
        cite="NR 243.14(3)",
        summary="The crop year's total must be within the plan's rate, which credits the soil, fertilizer, biosolids, "
        "and two years of manure and legumes.",
        evidence=CHECKED,
        applies=in_scope,
        requires=year.within_plan(solid),
        says=year.sayings(solid),
        reading="The plan's A2809 rate is taken to hold those credits, adjusted for actual yields. Wastewater counts. "
        + RATE_READING,
    )
    yield from nitrogen_limits("cafo", "NR 243.14(3)", in_scope, solid)
    yield Caution(
        name="cafo-passes-side-by-side",
        cite="NR 243.14(3)",
        summary=SIDE_BY_SIDE,
        evidence=CHECKED,
        applies=in_scope & side_by_side.yes,
    )
    yield Duty(
        name="cafo-on-silurian-bedrock",
        cite="NR 243.143",
        summary="Over Silurian bedrock, a CAFO and its haulers must also meet NR 151.075.",
        evidence=CHECKED,
        applies=in_scope & manure & silurian.yes & (bedrock_ft <= DEEPEST),
        reading="The book `nr151` tests that section.",
    )
