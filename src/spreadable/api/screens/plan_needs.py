"""What a plan needs of the farm, where each thing is given, and the plan's terms in words."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from spreadable.actions import SetFact
from spreadable.api.farm_file import FarmFile
from spreadable.api.screens.table_views import table_of
from spreadable.errors import InputError
from spreadable.facts import fertility, soil
from spreadable.facts.fact import AnyFact, Level
from spreadable.facts.forecast import today
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import question_ahead
from spreadable.facts.whole_farm import cafo, swqma_option
from spreadable.farm.kinds import Kind, TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.land.coverages import SETTLING_LAYERS
from spreadable.land.site import Layer
from spreadable.phrases import counted, some
from spreadable.planning.year.obstacles import Obstacle
from spreadable.planning.year.plan_terms import METHODS, SEASONS, PlanFigures, PlanTerms
from spreadable.planning.year.supplies import stocks, supplies

FIGURE_WORDS = {
    "least_gal_ac": ("Lowest liquid rate", "gal/ac"),
    "most_gal_ac": ("Highest liquid rate", "gal/ac"),
    "step_gal_ac": ("Liquid rates go by", "gal/ac"),
    "hay_gal_ac": ("Most liquid on hay", "gal/ac"),
    "load_gal": ("Tanker load", "gal"),
    "day_gal": ("Liquid hauled a day", "gal"),
    "least_ton_ac": ("Lowest solid rate", "ton/ac"),
    "most_ton_ac": ("Highest solid rate", "ton/ac"),
    "step_ton_ac": ("Solid rates go by", "ton/ac"),
    "hay_ton_ac": ("Most solid on hay", "ton/ac"),
    "load_ton": ("Spreader load", "ton"),
    "day_ton": ("Solid hauled a day", "ton"),
    "cost_per_mile": ("Cost of hauling", "$/mile"),
    "cost_per_acre": ("Cost of a pass", "$/ac"),
    "road_factor": ("Road miles a mile", ""),
    "unmapped_miles": ("To an unmapped field", "miles"),
    "n_price": ("Price of N", "$/lb"),
    "p2o5_price": ("Price of P2O5", "$/lb"),
    "k2o_price": ("Price of K2O", "$/lb"),
}
"""The label and the unit of each number that a plan is made with."""
USUAL_TERMS = {
    "windows": "fall,spring",
    "methods": ",".join(METHODS),
    "book_values": "no",
    **SEASONS,
    **{name: f"{value:,g}" for name, value in asdict(PlanFigures()).items()},
}
_YEARS_CREDITED = 2
"""The number of years for which a legume leaves N."""
_SHORT_CUTS = (soil.silurian, fertility.plan_followed)


class PlanNeed(NamedTuple):
    """One of the tables that a plan is made from."""

    kind: Kind
    words: str
    """What it holds, or else what it lacks."""
    is_met: bool
    stops: bool = False
    """Whether no plan can be made until it is met."""
    rows: Sequence[Mapping[str, str]] = ()
    """The keys of the rows that it lacks."""
    book_would_do: bool = False
    """Whether book values would stand in for an analysis that is lacking."""


class PlanQuestion(NamedTuple):
    """An unknown fact that keeps manure off some ground. A layer, a table or else an answer settles it."""

    fact: AnyFact
    words: str
    frees: str
    """How much more could be placed, in words."""
    layer: Layer | None
    table: Kind | None
    fields: Sequence[str] | None
    """The fields that wait on it and could take an answer, or None if it is not a fact of fields."""


def first_open_year() -> int:
    """Return the first crop year that has a usual window still to come."""
    year = crop_year_of(today())
    return year + (PlanTerms.of(year, {}).windows[-1].last < today())


def plan_needs(farm: FarmFile, year: int, terms: Mapping[str, str]) -> list[PlanNeed]:
    """Return how the fields, the manure, the crops and the soil tests stand for a plan of one crop year."""
    snapshot, names = farm.snapshot, dict(enumerate(farm.fields))
    years = range(year - _YEARS_CREDITED, year + 1)
    crops = [
        {"field": name, "crop_year": str(each)}
        for place, name in names.items()
        for each in years
        if not snapshot.agronomy.crops(place).grown(each)
    ]
    tests = [{"field": name} for place, name in names.items() if not snapshot.agronomy.samples(place)]

    def by_field(kind: Kind, rows: list[dict[str, str]], wanted: str) -> PlanNeed:
        lacking = some(list(dict.fromkeys(each["field"] for each in rows)))
        words = f"Give {wanted} for {lacking}." if rows else f"Every field has {wanted}."
        return PlanNeed(kind, words if names else "These follow the fields.", bool(names and not rows), rows=rows)

    held = f"{counted(len(names), 'field')}." if names else "Draw them on the map, or list them by name."
    return [
        PlanNeed(Layer.FIELDS, held, bool(names), stops=not names),
        _manure(snapshot, PlanTerms.of(year, terms)),
        by_field(TableKind.CROPS, crops, f"the crops of {years[0]} to {year}"),
        by_field(TableKind.SOIL_TESTS, tests, "a soil test"),
    ]


def _manure(farm: FarmSnapshot, terms: PlanTerms) -> PlanNeed:
    try:
        if not stocks(farm, terms):
            raise InputError("Give each pit or pack, with its analysis and how much is in store.")
        found = supplies(farm, terms)
    except InputError as error:
        book = SetFact("book_values", "yes") in error.actions
        return PlanNeed(TableKind.SOURCES, str(error), is_met=False, stops=True, book_would_do=book)
    return PlanNeed(TableKind.SOURCES, f"{some([each.name for each in found])}.", is_met=True)


def plan_questions(farm: FarmFile, obstacles: Sequence[Obstacle]) -> list[PlanQuestion]:
    """Return what to ask for a draft's `questions`. Those whose answers settle others come first."""
    snapshot, found = farm.snapshot, dict[object, PlanQuestion]()
    in_order = sorted(obstacles, key=lambda each: _turn(EVERY_FACT[each.name]))
    for fact in dict.fromkeys(EVERY_FACT[each.name] for each in in_order):
        own = [each for each in obstacles if each.name == fact.name]
        names = list(dict.fromkeys(name for each in own for name in each.field_names))
        table = Layer.FIELDS if fact is soil.field_acres else table_of(fact)
        fields = _unanswered(snapshot, fact, names) if fact.level in (Level.FIELD, Level.CROP) else None
        if (layer := SETTLING_LAYERS.get(fact)) and snapshot.site.complete[layer].all():
            layer, fields = None, [name for name in fields or () if name in snapshot.unbounded]
        is_settled = fields == [] and (fact.claim or fact in SETTLING_LAYERS)
        if layer or not (is_settled or fact.behind in found or (fact is swqma_option and cafo in found)):
            amounts = " and ".join(f"{each.amount:,.0f} {each.unit}" for each in own if each.amount)
            frees = f"up to {amounts} on {some(names)}" if amounts else counted(own[0].fields, "field")
            found.setdefault(layer or fact, PlanQuestion(fact, question_ahead(fact), frees, layer, table, fields))
    return list(found.values())


def _turn(fact: AnyFact) -> int:
    """Return a key that sorts questions: the farm's own facts, the short cuts, the layers, and then the rest."""
    return (fact.level is Level.FARM, fact in _SHORT_CUTS, fact in SETTLING_LAYERS, True).index(True)


def _unanswered(farm: FarmSnapshot, fact: AnyFact, names: Sequence[str]) -> list[str]:
    """Return those of `names` for which neither the field's own row nor an answer states `fact`."""
    stated = {
        place
        for rows in (farm.fields, farm.answers)
        for place in farm.field_names.places(rows[soil.field])[rows.stated(fact)].tolist()
    }
    return [name for name in names if farm.field_names.place(name) not in stated]


def why_not_a_term(name: str, typed: str) -> str | None:
    """Return why `typed` is no value for one of the plan's terms, or None if it is one."""
    try:
        PlanTerms.of(today().year, {name: typed})
    except InputError as error:
        lead, _, why = str(error).partition(": ")
        return why if lead == f"{name}={typed}" else None
    return None


def vet_terms(terms: Mapping[str, str]) -> None:
    """Raise `InputError`, with each figure under its label, if the terms do not fit together."""
    try:
        PlanTerms.of(today().year, terms)
    except InputError as error:
        words = re.sub("|".join(FIGURE_WORDS), lambda name: f'"{FIGURE_WORDS[name[0]][0]}"', str(error))
        raise InputError(words) from None
