"""NR 151.075 as it was proposed in 2017: where it differs from the section in force."""

from dataclasses import replace

from spreadable.facts.soil import bedrock_source, maquoketa, silurian
from spreadable.facts.work import solids_pct
from spreadable.law.common import A2809_LIQUID, CAFO_SOLID
from spreadable.law.nr151 import bands, definitions, general, setbacks, soil_2_to_3_ft, soil_3_to_5_ft, soil_5_to_20_ft
from spreadable.law.overlay import Cited, Overlay
from spreadable.law.rule import CHECKED, CORROBORATED, Evidence, Figure, Provision
from spreadable.logic.conditions import ALWAYS, NEVER
from spreadable.logic.units import INCHES, PERCENT

SOLID = Figure(12, PERCENT, "solids from which manure is solid", "NR 151.015(18r)", CHECKED)
LONG_TERM = replace(definitions.LONG_TERM, cite="NR 151.015(8t)", evidence=CHECKED)
DEEPEST_LIQUID = Figure(8, INCHES, "the deepest placement of liquid", "NR 151.075(12)(a)2", CHECKED)

_NO_WAIVER = {" or an erosion waiver": ""}
_AT_ANY_RATE = {" at that rate": ""}
_RAIN_OR_NOT = {" and before rain": ""}


def _evidence(part: Cited) -> Evidence:
    """Return a part's `Evidence` in this edition: checked if it was read in the proposal, and else unchanged."""
    was_read = part.cite.startswith("NR 151") and (part.evidence is CORROBORATED or not isinstance(part, Provision))
    return CHECKED if was_read else part.evidence


PROPOSAL_2017 = Overlay(
    without={
        "solids-near-the-line",
        "not-yet-in-force",
        "refill-probe-holes",
        "surface-pass-2-to-3-ft",
        "surface-pass-3-to-5-ft",
        "surface-pass-5-to-20-ft",
        "slope-to-closed-depression-caught-by-rain",
    },
    overrides={
        # It applies on any date, and over the Maquoketa Formation too.
        definitions.in_effect: ALWAYS,
        definitions.rock: silurian.yes | maquoketa.yes,
        # One line parts liquid from solid on every farm.
        definitions.solid_by_analysis: solids_pct >= SOLID,
        definitions.LONG_TERM: LONG_TERM,
        # Sub. (5): a map does not locate the rock.
        general.located: bedrock_source.is_("infield"),
        # Subs. (10) to (12): option b holds at any rate, there is no erosion waiver, and liquid may go deeper.
        bands.solid_at_the_a2809_rate: ALWAYS,
        bands.liquid_at_the_a2809_rate: ALWAYS,
        soil_2_to_3_ft.waived: NEVER,
        soil_3_to_5_ft.waived: NEVER,
        soil_5_to_20_ft.waived: NEVER,
        soil_5_to_20_ft.DEEPEST_LIQUID: DEEPEST_LIQUID,
        # Sub. (15) does not speak of rain.
        setbacks.before_rain_on_a_slope: ALWAYS,
    },
    reworded={
        "injection": {"NR 151.015(8p)": "NR 151.015(8l)"},
        "liquid-manure": {
            "NR 151.015(8t)": "NR 151.015(8p)",
            f"{CAFO_SOLID} solids on a CAFO, and up to {A2809_LIQUID} elsewhere": f"{SOLID} solids",
        },
        "long-term-no-till": {definitions.LONG_TERM.cite: LONG_TERM.cite},
        "mechanical-application": {"NR 151.015(13j)": "NR 151.015(8x)"},
        "silurian-bedrock": {
            "Silurian dolomite": "Silurian dolomite or the Maquoketa Formation",
            "is no.": "is no. The Maquoketa Formation counts only where `maquoketa` says so.",
        },
        "locate-shallow-rock": {"from a map or ": ""},
        "solid-rate-2-to-3-ft": _AT_ANY_RATE,
        "liquid-pre-tillage-2-to-3-ft": _NO_WAIVER,
        "liquid-rate-2-to-3-ft": _AT_ANY_RATE,
        "solid-rate-3-to-5-ft": _AT_ANY_RATE,
        "liquid-pre-tillage-3-to-5-ft": _NO_WAIVER,
        "liquid-rate-3-to-5-ft": _AT_ANY_RATE,
        "liquid-pre-tillage-5-to-20-ft": _NO_WAIVER,
        "liquid-placement-5-to-20-ft": {str(soil_5_to_20_ft.DEEPEST_LIQUID): str(DEEPEST_LIQUID)},
        "liquid-rate-5-to-20-ft": _AT_ANY_RATE,
        "slope-to-closed-depression": _RAIN_OR_NOT | {setbacks.RAIN_READING: ""},
        "slope-to-closed-depression-on-deeper-ground": _RAIN_OR_NOT,
    },
    evidence=_evidence,
)
