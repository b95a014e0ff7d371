"""What a farm holds, as plain values that a front end can show without reading the file again."""

from typing import NamedTuple

from msgspec import Struct

from spreadable.api.farm_file import FarmFile
from spreadable.facts import soil, work
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.farm.kinds import Kind
from spreadable.farm.names import Names
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import Layer
from spreadable.phrases import counted
from spreadable.store.completeness import CONFIRMABLE
from spreadable.store.fact_text import spell, spelled
from spreadable.store.loading import StoredFarm
from spreadable.store.provenance import Origin


class Holding(NamedTuple):
    """What the farm has of one kind."""

    size: int
    """The number of its features or rows."""
    amount: str
    """Such as "30", "150 rows" or "a map"."""
    imports: list[Origin]


class ShownAnswer(NamedTuple):
    fact: str
    value: str
    fields: list[str]
    """Empty for a fact of the whole farm."""


class FarmSummary(Struct, frozen=True):
    name: str
    fields: list[str]
    has_boundaries: bool
    sources: dict[str, str]
    """Each source's form: "liquid", "solid", or both with a space between."""
    holdings: dict[Kind, Holding]
    """What the farm holds, by kind. Empty kinds are left out."""
    unconfirmed: dict[Layer, int]
    """The layers that may lack a feature near some field, each with how many it has on the map."""
    answers: list[ShownAnswer]
    has_plan: bool
    former_fields: list[str]
    """Those that were retired, split or merged."""


def summary(farm: FarmFile) -> FarmSummary:
    stored = farm.stored
    snapshot = stored.snapshot
    practice = snapshot.agronomy.practice(snapshot.settings)
    sources = Names().adding(snapshot.tables["sources"][work.source])
    return FarmSummary(
        snapshot.name,
        farm.fields,
        bool(len(snapshot.site.fields)),
        {name: " ".join(practice.analysis(name, None).form) for name in sources},
        _holdings(stored),
        {
            layer: int(stored.layers[layer].table.has_place.sum())
            for layer in CONFIRMABLE
            if not snapshot.site.complete[layer].all()
        },
        _answers(snapshot),
        bool(snapshot.plan),
        list(snapshot.known_fields)[snapshot.fields.size :],
    )


def _holdings(farm: StoredFarm) -> dict[Kind, Holding]:
    held: dict[Kind, tuple[int, list[Origin]]] = {}
    for layer, each in farm.layers.items():
        size = farm.snapshot.fields.size if layer is Layer.FIELDS else len(each.table.rows)
        held[layer] = size, list(each.imports.values())
    for kind, table in farm.tables.items():
        held[kind] = table.rows.size, list(table.imports.values())
    rasters = {layer for layer, each in farm.layers.items() if each.rasters or each.photo}

    def amount(kind: Kind, size: int) -> str:
        if not isinstance(kind, Layer):
            return counted(size, "row")
        return "a map" if kind in rasters and not size else f"{size:,}"

    return {
        kind: Holding(size, amount(kind, size), imports) for kind, (size, imports) in held.items() if size or imports
    }


def _answers(farm: FarmSnapshot) -> list[ShownAnswer]:
    of_fields: dict[tuple[str, str], list[str]] = {}
    for row in map(dict, spelled(farm.answers)):
        name = row.pop(soil.field.name)
        for answer in row.items():
            of_fields.setdefault(answer, []).append(name)
    own = ((fact.name, spell(fact, value)) for fact, value in farm.settings.items() if fact is not farm_name)
    return [*(ShownAnswer(*each, []) for each in own), *(ShownAnswer(*each, on) for each, on in of_fields.items())]
