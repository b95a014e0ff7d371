"""What a plan needs of the farm, where each thing is given, and the plan's terms in words."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from spreadable.api.farm_file import FarmFile
from spreadable.api.table_views import table_of
from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.asking import question_ahead
from spreadable.facts.fact import AnyFact, Level
from spreadable.facts.forecast import today
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import Kind, TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.land.coverages import AREAS
from spreadable.land.distances import LAYERS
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
    "least_ton_ac": ("Lowest solid rate", "ton/ac"),
    "most_ton_ac": ("Highest solid rate", "ton/ac"),
    "step_ton_ac": ("Solid rates go by", "ton/ac"),
    "hay_ton_ac": ("Most solid on hay", "ton/ac"),
    "load_ton": ("Spreader load", "ton"),
    "cost_per_mile": ("Cost of hauling", "$/mile"),
    "cost_per_acre": ("Cost of a pass", "$/ac"),
    "road_factor": ("Road miles per direct mile", ""),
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
_LAYER_OF: dict[AnyFact, Layer] = dict([*LAYERS.items(), *((fact, layer) for layer, fact in AREAS.items())])


class PlanNeed(NamedTuple):
    """One of the tables that a plan is made from."""

    kind: Kind
    words: str
    """What it holds, or else what it lacks."""
    is_met: bool
    stops: bool = False
    """Whether no plan can be made until it is met."""
    fields: Sequence[str] = ()
    """Those that lack a row."""


class PlanQuestion(NamedTuple):
    """A fact for want of which ground gets no manure. It is settled by a layer, in a table, or else by an answer."""

    fact: AnyFact
    words: str
    frees: str
    """How much more could be placed, in words."""
    layer: Layer | None
    table: Kind | None
    fields: Sequence[str] | None
    """Those that could take an answer, or None if it is not a fact of fields."""


def first_open_year() -> int:
    """Return the first crop year that has a usual window still to come."""
    year = crop_year_of(today())
    return year + (PlanTerms.of(year, {}).windows[-1].last < today())


def plan_needs(farm: FarmFile, year: int, terms: Mapping[str, str]) -> list[PlanNeed]:
    """Return how the fields, the manure, the crops and the soil tests stand for a plan of one crop year."""
    snapshot, names = farm.snapshot, dict(enumerate(farm.fields))
    uncropped = [name for place, name in names.items() if not snapshot.agronomy.crops(place).grown(year)]
    untested = [name for place, name in names.items() if not snapshot.agronomy.samples(place)]

    def by_field(kind: Kind, lacking: list[str], thing: str) -> PlanNeed:
        words = f"No {thing} yet for {some(lacking)}." if lacking else f"Every field has its {thing}."
        return PlanNeed(kind, words if names else "After the fields.", bool(names and not lacking), fields=lacking)

    held = f"{counted(len(names), 'field')}." if names else "None yet. Draw them on the map, or list them."
    return [
        PlanNeed(Layer.FIELDS, held, bool(names), stops=not names),
        _manure(snapshot, PlanTerms.of(year, terms)),
        by_field(TableKind.CROPS, uncropped, f"{year} crop"),
        by_field(TableKind.SOIL_TESTS, untested, "soil test"),
    ]


def _manure(farm: FarmSnapshot, terms: PlanTerms) -> PlanNeed:
    try:
        if not stocks(farm, terms):
            raise InputError("Give each pit or pack, with its analysis and how much is in store.")
        found = supplies(farm, terms)
    except InputError as error:
        return PlanNeed(TableKind.SOURCES, str(error), is_met=False, stops=True)
    return PlanNeed(TableKind.SOURCES, f"{some([each.name for each in found])}.", is_met=True)


def plan_questions(farm: FarmFile, obstacles: Sequence[Obstacle]) -> list[PlanQuestion]:
    """Return what to ask for a draft's `questions`. A layer is asked about once."""
    snapshot, found = farm.snapshot, dict[object, PlanQuestion]()
    for each in obstacles:
        fact = EVERY_FACT[each.name]
        layer = _LAYER_OF.get(fact)
        layer = layer if layer and not snapshot.site.complete[layer].all() else None
        table = Layer.FIELDS if fact is soil.field_acres else table_of(fact)
        fields = _unanswered(farm, fact) if fact.level in (Level.FIELD, Level.CROP) else None
        frees = f"Up to {each.amount:,.0f} {each.unit} on " * bool(each.amount) + counted(each.fields, "field")
        found.setdefault(layer or fact, PlanQuestion(fact, question_ahead(fact), frees, layer, table, fields))
    return list(found.values())


def _unanswered(farm: FarmFile, fact: AnyFact) -> list[str]:
    snapshot = farm.snapshot
    answered = set(snapshot.field_names.places(snapshot.answers[soil.field])[snapshot.answers.stated(fact)].tolist())
    own = snapshot.fields.stated(fact)
    return [name for place, name in enumerate(farm.fields) if not own[place] and place not in answered]


def why_not_a_term(name: str, typed: str) -> str | None:
    """Return why `typed` is no value for one of the plan's terms, or None if it is one."""
    try:
        PlanTerms.of(today().year, {name: typed})
    except InputError as error:
        lead, _, why = str(error).partition(": ")
        return why if lead == f"{name}={typed}" else None
    return None
