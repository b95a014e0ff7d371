"""What a driver is told of one field, in English and in Spanish."""

import datetime as dt
import math
from collections.abc import Iterator
from typing import NamedTuple

from spreadable.facts import surroundings, weather, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.question_wording import spoken_needs
from spreadable.judging.outcomes import Reason
from spreadable.law.causes import Cause
from spreadable.law.nr243.winter import EMERGENCY_REPORT_IN
from spreadable.law.rule import RECALLED
from spreadable.logic.ranges import Range
from spreadable.logic.units import COUNT
from spreadable.planning.job_sheets import JobSheet
from spreadable.reports.sentences import rounded_down

SPILL_NUMBER = "1-800-943-0003"
_LONGEST_PART = 40
_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


class Both(NamedTuple):
    english: str
    spanish: str

    def __str__(self) -> str:
        return f"{self.english} / {self.spanish}"


NO_GO = Both("DO NOT SPREAD", "NO APLICAR")
GO = Both("Spread", "Aplicar")
GO_WITHIN = Both("Spread inside the heavy line", "Aplicar dentro de la línea gruesa")
LESS = Both("Spread less", "Aplicar menos")
KEEP_OUT = Both("KEEP OUT", "EVITE")
AS_MARKED = Both("Keep off all ground marked NO on the map", "No aplique donde el mapa dice NO")
NO_MAP = Both(
    "NO MAP: have the farm show you the field's edges and every setback first",
    "SIN MAPA: antes, pida a la granja que le muestre los límites y las distancias a respetar",
)
SPILL = Both(
    f"Spill or runoff? Stop, and call {SPILL_NUMBER}", f"¿Derrame o escurrimiento? Pare y llame al {SPILL_NUMBER}"
)
ONLY_IF, STOP_IF = Both("ONLY IF", "SOLO SI"), Both("STOP IF", "PARE SI")
STOPS = (
    Both("Manure ponds or runs off", "El estiércol se encharca o escurre"),
    Both("It comes out of a tile", "Sale por un tubo de drenaje"),
    Both("You see an unmarked well or hole", "Ve un pozo u hoyo sin marcar"),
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
    "Road": "Camino",
    "Field entrance": "Entrada",
}
_AWAY_FROM = {
    surroundings.community_well_ft.name: Both("community well", "del pozo público"),
    surroundings.private_well_ft.name: Both("well", "del pozo"),
    surroundings.conduit_ft.name: Both("sinkhole or quarry", "del sumidero o la cantera"),
    surroundings.channel_ft.name: Both("flow channel", "del cauce"),
    surroundings.depression_ft.name: Both("closed depression", "de la hondonada"),
    surroundings.stream_ft.name: Both("stream", "del arroyo"),
    surroundings.lake_ft.name: Both("lake", "del lago"),
    surroundings.water_conduit_ft.name: Both("ditch or tile inlet", "de la zanja o la toma de drenaje"),
    surroundings.wetland_ft.name: Both("wetland", "del humedal"),
    surroundings.drainageway_ft.name: Both("drainageway", "del desagüe"),
    surroundings.dwelling_ft.name: Both("house", "de las casas"),
}
_BECAUSE_OF = {
    Cause.FEATURE: "un pozo, un sumidero o agua",
    Cause.THIN_SOIL: "suelo delgado sobre la roca",
    Cause.WATER_TABLE: "agua subterránea poco profunda",
    Cause.SLOPE: "la pendiente",
    Cause.FLOODWAY: "riesgo de inundación",
    Cause.WINTER: "suelo congelado o nieve",
    Cause.SEASON: "la época del año",
    Cause.RAIN: "el pronóstico de lluvia",
    Cause.WET_SOIL: "suelo mojado",
    Cause.RUNOFF: "escurrimiento",
    Cause.PLAN: "el plan de nutrientes",
    Cause.SOIL_P: "el fósforo del suelo",
    Cause.YEARS_N: "el límite de nitrógeno del año",
    Cause.FALL_N: "el límite de nitrógeno del otoño",
    Cause.P2O5: "el límite de fósforo",
    Cause.RATE: "el límite de dosis",
    Cause.SURFACE_RATE: "el límite de dosis en la superficie",
    Cause.DEPTH: "la profundidad de aplicación",
    Cause.ON_THE_SURFACE: "dejarlo en la superficie",
    Cause.NEAR_WATER: "cercanía al agua",
    Cause.TILLAGE: "la labranza",
}
_OF_THE_RATE = {Cause.RATE, Cause.SURFACE_RATE, Cause.YEARS_N, Cause.FALL_N, Cause.P2O5}
"""Where one of these is broken, a sheet lowers the rate if it can."""
_ASSUMED: dict[Both, AnyFact] = {
    Both("frost", "helada"): weather.frozen,
    Both("snow", "nieve"): weather.snow_in,
    Both("wet soil", "suelo mojado"): weather.saturated,
    Both("the forecast", "pronóstico"): weather.rain_24h_in,
    Both("the method", "método"): work.method,
}
_TO_REPORT = dt.timedelta(EMERGENCY_REPORT_IN.value)


def rate(sheet: JobSheet, value: float) -> str:
    return f"{COUNT.digits(value)} {sheet.unit}"


def day(sheet: JobSheet) -> Both:
    english, spanish = _date(sheet.day)
    return Both(f"For {english}", f"Para el {spanish}")


def _date(when: dt.date) -> Both:
    return Both(f"{when.day} {when:%B %Y}", f"{when.day} de {_MONTHS.split()[when.month - 1]} de {when.year}")


def differences(sheet: JobSheet) -> Iterator[Both]:
    """Yield how the sheet differs from the job that was asked for: in its rate, its ground, and what it assumes."""
    asked = rate(sheet, sheet.asked) if sheet.asked else ""
    if not sheet.rate:
        if asked:
            yield Both(f"NOT AS ASKED: none, in place of {asked}", f"NO ES LO PEDIDO: nada, en vez de {asked}")
        return
    if not sheet.is_mapped:
        yield NO_MAP
    if name := sheet.part[:_LONGEST_PART]:
        yield Both(f'Only on the part "{name}"', f'Solo en la parte "{name}"')
    if sheet.is_beside_others:
        yield Both("KEEP OFF the ground already spread", "NO APLIQUE donde ya se aplicó")
    given, least = rate(sheet, sheet.rate), rate(sheet, min(sheet.acres))
    if sheet.asked and sheet.rate < sheet.asked:
        yield Both(f"NOT AS ASKED: {given}, in place of {asked}", f"NO ES LO PEDIDO: {given}, en vez de {asked}")
    if min(sheet.acres) < sheet.rate:
        yield Both(f"Part of it takes only {least}: see the map", f"Una parte admite solo {least}: vea el mapa")
    wanted, shown = f"{sheet.job_acres:,.1f}", f"{rounded_down(sheet.open_acres, 1):,.1f}"
    whole = rounded_down(sum(each.acres for each in sheet.zones), 1)
    if sheet.job_acres < sheet.open_acres:
        yield Both(
            f"Stop after {wanted} acres, of the {shown} that are open",
            f"Pare al cubrir {wanted} acres, de los {shown} disponibles",
        )
    elif sheet.job_acres > sheet.open_acres:
        yield Both(
            f"The job is for {wanted} acres, and only {shown} are open",
            f"El trabajo es de {wanted} acres, y solo hay {shown} disponibles",
        )
    elif not sheet.rates.all() and shown == f"{whole:,.1f}":
        yield Both("Not all of the field: see the map", "No todo el campo: vea el mapa")
    elif not sheet.rates.all():
        yield Both(
            f"Not all of the field: {shown} of {whole:,.1f} acres", f"No todo el campo: {shown} de {whole:,.1f} acres"
        )
    if unstated := [words for words, fact in _ASSUMED.items() if fact.name in sheet.assumed]:
        english, spanish = zip(*unstated, strict=True)
        yield Both(f"Assumed, so check first: {', '.join(english)}", f"Supuesto; revise antes: {', '.join(spanish)}")


def emergency(sheet: JobSheet) -> Iterator[Both]:
    """Yield an emergency's approval and its conditions. What the job does not state is left to be written in."""
    if not (sheet.is_emergency and sheet.rate):
        return
    facts, blank = sheet.result.row, "_" * 14
    by, approved = facts.text(work.emergency_approved_by)[:40] or blank, facts.day(work.emergency_approved_on)
    on, due = _date(approved) if approved else Both(blank, blank), _date(sheet.day + _TO_REPORT)
    cited = EMERGENCY_REPORT_IN.cite + " *" * (EMERGENCY_REPORT_IN.evidence is RECALLED)
    yield Both(
        f"EMERGENCY, approved for DNR by {by} on {on.english}", f"EMERGENCIA, aprobada por {by} (DNR) el {on.spanish}"
    )
    yield Both(
        "Only on a field that DNR approved, and along the contour",
        "Solo en un campo aprobado por el DNR, y en contorno",
    )
    yield Both(
        f"Report it to DNR in writing by {due.english} ({cited})",
        f"Informe al DNR por escrito a más tardar el {due.spanish}",
    )


def keep_out(sheet: JobSheet) -> Iterator[Both]:
    """Yield why ground gets nothing, each cause once; and a general line if any of it has no words of its own."""
    closing = {rule.cite for rule in sheet.closed_by}
    reasons = [
        each
        for each in sheet.result.reasons
        if each.cause is not Cause.UNKNOWN
        and not closing.isdisjoint(each.citations)
        and not (sheet.rate and each.cause in _OF_THE_RATE)
    ]
    yield from (Both(each.text.removesuffix("."), _in_spanish(each, sheet)) for each in reasons)
    yield from setbacks(sheet)
    if sheet.needs:
        yield Both(
            f"{'Some ground' if sheet.rate else 'It'} is closed until these are known: {spoken_needs(sheet.needs)}",
            f"{'Hay terreno' if sheet.rate else 'Está'} cerrado hasta que se conozcan unos datos que faltan",
        )
    told = {citation for each in reasons for citation in each.citations}
    if sheet.is_mapped and any(
        not zone.needs and told.isdisjoint(rule.cite for rule in zone.broken) for zone in sheet.closed
    ):
        yield AS_MARKED


def setbacks(sheet: JobSheet) -> Iterator[Both]:
    """Yield a line for each distance to keep on a field with no map, greatest first."""
    for feet in sorted(set(sheet.setbacks.values()), reverse=True) if sheet.rate else ():
        features = (_AWAY_FROM[fact.name] for fact, own in sheet.setbacks.items() if own == feet)
        english, spanish = map(", ".join, zip(*features, strict=True))
        yield Both(f"Stay more than {feet:,g} ft from any {english}", f"Manténgase a más de {feet:,g} pies {spanish}")


def _in_spanish(reason: Reason, sheet: JobSheet) -> str:
    if reason.setback and (feature := _AWAY_FROM.get(reason.setback[0])):
        feet, away = reason.setback[1], feature.spanish
        return f"Manténgase a más de {feet:,g} pies {away}" if feet else f"Manténgase fuera {away}"
    where = " donde el mapa dice NO" * bool(sheet.rate)
    return f"No aplique{where}, por {_BECAUSE_OF.get(reason.cause, 'un requisito que falta cumplir')}"


def amount(sheet: JobSheet) -> Both:
    """Return the loads, the total and the acres. Loads are rounded down to a tenth: a whole one may be too much."""
    if not sheet.is_sized:
        return Both("The acres are not known", "No se conocen los acres")
    covered, hauled = sheet.covered_acres, sheet.amount
    in_tons, acres = sheet.unit == "ton/ac", f"{rounded_down(covered, 1):,.1f} acres"
    total = f"{math.floor(hauled):,} {'ton' if in_tons else 'gal'}"
    if not (load := sheet.result.row.number(work.load_ton if in_tons else work.load_gal)):
        return Both(f"{total} on {acres}", f"{total} en {acres}")
    loads, size = COUNT.digits(rounded_down(hauled / load, 1)), COUNT.digits(load)
    return Both(f"{loads} loads of {size}: {total} on {acres}", f"{loads} cargas de {size}: {total} en {acres}")


def way(sheet: JobSheet) -> Iterator[Both]:
    facts = sheet.result.row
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


def conditions(sheet: JobSheet) -> Iterator[Both]:
    facts = sheet.result.row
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
    if not (rain := sheet.most_rain_in):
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
