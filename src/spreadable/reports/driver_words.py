"""What a driver is told of one field, in English and in Spanish."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from spreadable.facts import weather, work
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT
from spreadable.planning.job_sheets import JobSheet
from spreadable.reports.sentences import rounded_down

SPILL_NUMBER = "1-800-943-0003"
_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


class Both(NamedTuple):
    english: str
    spanish: str

    def __str__(self) -> str:
        return f"{self.english} / {self.spanish}"


NO_GO = Both("DO NOT SPREAD", "NO APLICAR")
GO = Both("Spread", "Aplicar")
SPILL = Both(
    f"Spill or runoff? Stop, and call {SPILL_NUMBER}", f"¿Derrame o escurrimiento? Pare y llame al {SPILL_NUMBER}"
)
ONLY_IF, STOP_IF = Both("ONLY IF", "SOLO SI"), Both("STOP IF", "PARE SI")
STOPS = (
    Both("Manure ponds or runs off", "El estiércol se encharca o escurre"),
    Both("It comes out of a tile", "Sale por un tubo de drenaje"),
    Both("You see a well or hole not on the map", "Ve un pozo u hoyo que no está en el mapa"),
    Both("Rain or snow starts", "Empieza a llover o a nevar"),
)
FEATURES = {
    "Well": "Pozo",
    "Community well": "Pozo público",
    "Sinkhole or other conduit": "Sumidero",
    "Navigable stream": "Arroyo",
    "Ditch or tile inlet": "Zanja",
    "Flow channel": "Cauce",
    "Closed depression": "Hondonada",
    "Lake or pond": "Lago",
    "Wetland": "Humedal",
    "Well Compensation Area": "Área de compensación de pozos",
    "Drains to a conduit": "Drena a un sumidero",
}


def rate(order: JobSheet, value: float) -> str:
    return f"{COUNT.digits(value)} {order.unit}"


def day(order: JobSheet) -> Both:
    when = order.day
    return Both(
        f"For {when.day} {when:%B %Y}", f"Para el {when.day} de {_MONTHS.split()[when.month - 1]} de {when.year}"
    )


def amount(order: JobSheet) -> Both:
    """Loads are rounded down, and to the tenth, since a whole last load may be too much."""
    in_tons, acres = order.unit == "ton/ac", f"{rounded_down(sum(order.acres.values()), 1):,.1f} acres"
    total = f"{math.floor(order.amount):,} {'ton' if in_tons else 'gal'}"
    if not (load := order.result.row.number(work.load_ton if in_tons else work.load_gal)):
        return Both(f"{total} on {acres}", f"{total} en {acres}")
    loads, size = COUNT.digits(rounded_down(order.amount / load, 1)), COUNT.digits(load)
    return Both(f"{loads} loads of {size}: {total} on {acres}", f"{loads} cargas de {size}: {total} en {acres}")


def way(order: JobSheet) -> Iterator[Both]:
    facts = order.result.row
    methods, depth = facts.options(work.method), facts.range(work.depth_in)
    deep = Both(f", {_inches(depth)} in deep", f", a {_inches(depth)} pulg") if depth else Both("", "")
    if methods == ("injected",):
        yield Both(f"Inject{deep.english}", f"Inyecte{deep.spanish}")
    elif methods == ("incorporated",):
        hours = (facts.range(work.incorporation_hours) or Range()).high
        when = Both(f" within {hours:g} h", f" en {hours:g} h o menos") if hours else Both(" at once", " de inmediato")
        when = when if math.isfinite(hours) else Both("", "")
        yield Both(f"Till in{when.english}{deep.english}", f"Incorpore{when.spanish}{deep.spanish}")
    elif methods == ("surface",):
        yield Both("Leave on the surface", "Déjelo en la superficie")


def conditions(order: JobSheet) -> Iterator[Both]:
    facts = order.result.row
    is_thawed, snow = facts.options(weather.frozen) == ("no",), (facts.range(weather.snow_in) or Range()).high
    if is_thawed and not snow:
        yield Both("The ground is not frozen, and has no snow", "El suelo no está congelado ni tiene nieve")
    elif is_thawed:
        yield Both("The ground is not frozen", "El suelo no está congelado")
    elif not snow:
        yield Both("The ground has no snow", "El suelo no tiene nieve")
    if 0 < snow < math.inf:
        yield Both(f"Snow is at most {snow:g} in, and not melting", f"Hay {snow:g} pulg de nieve o menos, sin deshielo")
    if facts.options(weather.saturated) == ("no",):
        yield Both("The soil is not saturated", "El suelo no está saturado")
    if not (rain := order.most_rain_in):
        yield Both("No rain is forecast for 24 h", "No se pronostica lluvia en 24 h")
    elif math.isfinite(rain):
        yield Both(
            f"At most {rain:g} in of rain is forecast for 24 h",
            f"Se pronostica {rain:g} pulg de lluvia o menos en 24 h",
        )
    if (tilled := facts.range(work.pre_tillage_in)) and tilled.low:
        yield Both(f"It was first tilled {_inches(tilled)} in deep", f"Antes se labró a {_inches(tilled)} pulg")


def _inches(depth: Range) -> str:
    return depth.words(COUNT)
