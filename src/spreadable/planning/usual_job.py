"""The usual job, for a week or a job sheet whose user describes none."""

from collections.abc import Sequence
from typing import Any

from spreadable.errors import InputError
from spreadable.evaluate.assumptions import USUAL_WAYS
from spreadable.facts import work
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field
from spreadable.farm.names import NOWHERE
from spreadable.farm.several_fields import SIZES, pieces
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import RATES
from spreadable.judging.known import Settings, Value
from spreadable.logic.ranges import Range

_AMOUNTS = {*RATES, work.total_gal, work.total_ton, work.loads}
_MANURE = {work.source, work.form, work.solids_pct, work.material}


def usual_job(farm: FarmSnapshot, settings: Settings) -> dict[Fact[Any], Value]:
    """Return the facts to assume of a job with no amount: the farm's first source, incorporated at once."""
    given = {*settings, *farm.settings, *(fact for fact in farm.fields.columns if farm.fields.stated(fact).any())}
    usual: dict[Fact[Any], Value] = {}
    if not given.isdisjoint(_AMOUNTS):
        return usual
    if given.isdisjoint(_MANURE):
        sources = farm.tables["sources"]
        first = sources[work.source].at(0) if sources.size and work.method not in given else ""
        usual |= {work.source: first} if first else {work.form: work.form.bits("liquid")}
    if work.method not in given:
        usual |= {work.method: work.method.bits("incorporated"), **USUAL_WAYS["incorporated"]}
    return usual


def chosen_fields(farm: FarmSnapshot, settings: Settings, names: Sequence[str] = ()) -> list[int]:
    """Return the places of the fields that `names` or the settings name, or else of all. A setting may be a list."""
    if field not in settings:
        return farm.places_of(names)
    typed, known = str(settings[field]), farm.field_names
    listed = pieces(typed, known) if known.place(typed) == NOWHERE else []
    places = farm.places_of([*names, *(listed or [typed])])
    if len(listed) > 1 and not settings.keys().isdisjoint(SIZES):
        raise InputError(f'It is not known how much goes on each of "{typed}". Name one field, or give only the rate.')
    return places


def require_one_day(settings: Settings) -> None:
    if isinstance(when := settings.get(work.date), Range) and when.high - when.low >= 1:
        raise InputError("A job is for one day. Give one date, and not a span.")
