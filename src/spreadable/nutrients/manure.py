"""What manure and biosolids supply (chapter 9): total content x share available x rate, unrounded."""

import math
from functools import cache, lru_cache, partial

from msgspec import Struct

from spreadable.logic.ranges import Range
from spreadable.nutrients.budget_inputs import Practice, Spreading
from spreadable.nutrients.pounds import NOTHING, Amount, either, over
from spreadable.nutrients.samples import Analysis
from spreadable.nutrients.tables import rows
from spreadable.phrases import spoken_date

AT_ONCE_HOURS, SOON_HOURS = 1, 72
"""The bounds, both inclusive, of the hours to incorporation in the middle column of Table 9.1."""
CREDITED_AS_LIQUID_PCT = 11
BIOSOLIDS_AMMONIUM_ON_TOP = 0.5
BIOSOLIDS_ORGANIC_N = (0.25, 0.12 * 0.75, 0.06 * 0.75 * 0.88)
"""The share of the original organic N that is available in the first, second and third year."""
BIOSOLIDS_K2O = 0.8
"""The share of K2O that is available. None is published for P, so all P counts."""
_TIMING = {
    "n_at_once": "injected or covered within 1 h",
    "n_soon": "covered in 1 to 72 h",
    "n_late": "not covered within 72 h",
}
_POULTRY = ("chicken", "duck", "turkey")


class Content(Struct, frozen=True):
    """What is available in a ton, or in 1,000 gal."""

    per_unit: Amount
    in_tons: bool
    from_the_book: bool


def content(nutrient: str, spreading: Spreading, practice: Practice, years_since: int = 0) -> Content:
    """Return what is available of a nutrient in a pass's manure, `years_since` years on."""
    analyses, last = practice.analyses, spreading.last_date or spreading.date
    sources = analyses.possible_sources(spreading.source, spreading.form)
    found = tuple(analyses.of(source, spreading.date, last) for source in sources)
    return content_by(nutrient, found, spreading.form, spreading.solids_pct, spreading.hours, years_since)


@lru_cache(maxsize=16_384)
def content_by(
    nutrient: str,
    analyses: tuple[Analysis, ...],
    forms: tuple[str, ...],
    solids: Range | None,
    hours: Range,
    years_since: int,
) -> Content:
    """Return the available content of a nutrient, given the analysis of each source that the pass may be from."""
    timings = _timings(hours)
    found = [
        _content(
            nutrient, each, each.form if len(each.form) == 1 else forms, solids or each.solids_pct, timings, years_since
        )
        for each in analyses
    ]
    if len({each.in_tons for each in found}) > 1:
        return Content(Amount.unknown("form"), in_tons=False, from_the_book=False)
    per_unit = either([each.per_unit.because(" x ".join(each.per_unit.steps)) for each in found], "source")
    return Content(_joined(per_unit), found[0].in_tons, any(each.from_the_book for each in found))


def _rate(spreading: Spreading, found: Content) -> Amount:
    """Return a pass's rate per acre, in tons or in thousands of gallons."""
    if found.in_tons:
        return Amount.of(spreading.ton_ac, "rate_ton_ac")
    return Amount.of(spreading.gal_ac, "rate_gal_ac") * 0.001


def supplied(nutrient: str, spreading: Spreading, practice: Practice, years_since: int = 0) -> Amount:
    """Return the lb/ac of a nutrient that a pass supplies to the ground that it covered, `years_since` years on."""
    found = content(nutrient, spreading, practice, years_since)
    rate = _rate(spreading, found)
    amount = found.per_unit * rate
    days = (spoken_date(each) for each in (spreading.date, spreading.last_date) if each)
    day = " to ".join(days) or "Undated"
    unit = "ton" if found.in_tons else "thousand gal"
    sum_ = f"{day}: {rate} {unit} x {found.per_unit} lb available = {amount}"
    return amount.because(f"{sum_}. Available in each {unit}: {found.per_unit.steps[0]}")


def pounds(nutrient: str, spreading: Spreading, practice: Practice) -> Amount:
    """Return the lb/ac of a nutrient that a pass supplies in its first year, without the wording of `supplied`."""
    found = content(nutrient, spreading, practice)
    return found.per_unit * _rate(spreading, found)


@cache
def _timings(hours: Range) -> tuple[str, ...]:
    possible = (
        hours.low < AT_ONCE_HOURS,
        hours.low <= SOON_HOURS and hours.high >= AT_ONCE_HOURS,
        hours.high > SOON_HOURS,
    )
    return tuple(name for name, may in zip(_TIMING, possible, strict=True) if may)


@lru_cache(maxsize=16_384)
def _content(
    nutrient: str,
    analysis: Analysis,
    forms: tuple[str, ...],
    solids: Range | None,
    timings: tuple[str, ...],
    years_since: int,
) -> Content:
    """Return the available content. The form decides the analysis's unit, and the solids the row of Table 9.1."""
    in_tons, tested = forms == ("solid",), getattr(analysis, nutrient)
    if len(forms) > 1 or (tested is None and "biosolids" in analysis.species):
        return Content(Amount.unknown("form" if len(forms) > 1 else "manure_analysis"), in_tons, from_the_book=False)
    by_solids = solids and {("liquid", "solid")[end > CREDITED_AS_LIQUID_PCT] for end in (solids.low, solids.high)}
    if tested is None:
        whole = _book_value(nutrient, analysis.species, forms[0], solids)
    else:
        whole = Amount.of(tested, "manure_analysis")
        whole = whole.because(f"{whole} lb in {analysis.source} by {analysis.origin}")
    if analysis.species == ("biosolids",):
        return Content(_biosolids(nutrient, whole, analysis, timings, years_since), in_tons, from_the_book=False)
    options = {
        "species": [each for each in analysis.species if each != "biosolids"],
        "solids_pct": sorted(by_solids or forms),
        "incorporation_hours": timings,
    }
    return Content(whole * _joined(over(partial(_share, nutrient, years_since), options)), in_tons, tested is None)


def _joined(amount: Amount) -> Amount:
    return amount.because(
        " to ".join(step.removeprefix("At least: ").removeprefix("At most: ") for step in amount.steps)
    )


def _share(nutrient: str, years_since: int, species: str, form: str, timing: str) -> tuple[float, str]:
    groups = {"dairy": f"cattle {form}", "beef": f"cattle {form}", "swine": "swine", "veal": "veal"}
    first_year = groups.get(species, "poultry" if species in _POULTRY else "goat horse sheep")
    name = (first_year, "second year", "third year")[years_since]
    percent = rows("availability", row=name)[0][timing if nutrient == "n" else nutrient]
    how = f", {_TIMING[timing]}" if nutrient == "n" and not years_since else ""
    return float(percent) / 100, f"{percent}% ({name}{how}; Table 9.1)"


def _book_value(nutrient: str, species: tuple[str, ...], form: str, solids: Range | None) -> Amount:
    kinds = {"poultry" if each in _POULTRY and form == "liquid" else each for each in species}
    low, high = (solids.low, solids.high) if solids else (0, 100)
    found = [
        (float(row[nutrient]), row["row"])
        for row in rows("book_values", form=form)
        if row["species"] in kinds and max(high, 0.01) > float(row["solids_from"]) and low <= float(row["solids_to"])
    ]
    if not found:
        return Amount.unknown("manure_analysis")
    words = " to ".join(
        f"{value:g} lb ({name}; book value, Table 9.2)" for value, name in dict.fromkeys((min(found), max(found)))
    )
    lacks = ("species",) if len(kinds) > 1 else ("solids_pct",) if kinds == {"dairy"} else ("manure_analysis",)
    return Amount(min(found)[0], max(found)[0], (words,), lacks * (min(found)[0] != max(found)[0]))


def _biosolids(nutrient: str, whole: Amount, analysis: Analysis, timings: tuple[str, ...], years_since: int) -> Amount:
    if nutrient != "n":
        share = BIOSOLIDS_K2O if nutrient == "k2o" else 1
        return NOTHING if years_since else whole * Amount.exactly(share, f"{share:.0%} (biosolids)")
    ammonium = Amount.of(analysis.nh4_n or Range(), "nh4_n")
    organic_share = BIOSOLIDS_ORGANIC_N[years_since]
    kept = [0 if years_since else BIOSOLIDS_AMMONIUM_ON_TOP if each == "n_late" else 1 for each in timings]
    ends = [
        total * organic_share + part * (share - organic_share) if math.isfinite(total) else total
        for total in (whole.low, whole.high)
        for part in (min(ammonium.low, total), min(ammonium.high, total))
        for share in kept
    ]
    share_kept = Amount(min(kept), max(kept)) * 100
    words = f"{whole.steps[0]}: {share_kept}% of the ammonium N ({ammonium}), and {organic_share:.1%} of the rest"
    lacks = (*whole.lacks, *ammonium.lacks, *("incorporation_hours",) * (len(set(kept)) > 1))
    return Amount(round(min(ends), 9), round(max(ends), 9), (words,), lacks)
