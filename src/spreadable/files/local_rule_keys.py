"""The keys of a file of local rules, and what each may hold."""

import datetime as dt
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, get_args

from pydantic import BaseModel, Field, PlainValidator, ValidationError
from pydantic_core import ErrorDetails

from spreadable.errors import InputError
from spreadable.facts import soil, surroundings, work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.values import read_name
from spreadable.files.cells.words import Unreadable, listed, suggestion
from spreadable.law.common import month_day
from spreadable.law.local.entries import (
    FORMS,
    GROUNDS,
    PERIODS,
    RATES,
    Closure,
    Entry,
    LocalRateCap,
    LocalRules,
    Scope,
    Season,
    Setback,
)
from spreadable.logic.units import FEET, Quantity, Unit

FEATURES = {
    fact.name.removesuffix("_ft").replace("_", " "): fact
    for fact in vars(surroundings).values()
    if isinstance(fact, NumberFact) and fact.words.get("none") == surroundings.NONE_NEAR
}
REACH = Quantity(round(surroundings.NONE_NEAR.low), FEET)
_AMOUNT = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?\s*(\S+)")


def _nearest(text: str, options: Collection[str]) -> str:
    return suggestion(text, tuple(options)) or f"Write {listed(tuple(options), 'or', most=20)}."


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Unreadable("This must be some text.", "Write it between quotes.")
    return value.strip()


def _one_of(options: Collection[str]) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if (text := _text(value).lower()) not in options:
            raise Unreadable(f'"{value}" is not a choice.', _nearest(text, options))
        return text

    return read


def _several(read_one: Callable[[Any], str]) -> Callable[[Any], tuple[str, ...]]:
    def read(value: Any) -> tuple[str, ...]:
        if value == []:
            raise Unreadable("The list is empty.", "Name at least one.")
        return tuple(dict.fromkeys(map(read_one, value if isinstance(value, list) else [value])))

    return read


def _amount(*units: Unit) -> Callable[[Any], Quantity]:
    by_symbol = {unit.symbol: unit for unit in units}

    def read(value: Any) -> Quantity:
        found = _AMOUNT.fullmatch(str(value).strip())
        if not found or found[3] not in by_symbol:
            examples = " or ".join(f'"20 {symbol}"' for symbol in by_symbol)
            raise Unreadable(f'"{value}" is not an amount in {" or ".join(by_symbol)}.', f"Write it like {examples}.")
        return Quantity(float(found[1].replace(",", "") + (found[2] or "")), by_symbol[found[3]])

    return read


def _setback(value: Any) -> Quantity:
    setback = _amount(FEET)(value)
    if setback.value > REACH.value:
        message = f'A map is searched only to {REACH}, and "none" means none so near, so {setback} cannot be checked.'
        raise Unreadable(message, f"Write {REACH} or less, and check the rest by hand.")
    return setback


def _season(value: Any) -> Season:
    ends = [_day(each) for each in str(value).split(" to ")]
    if len(ends) != 2 or ends[0] is None or ends[1] is None:
        raise Unreadable(f'"{value}" is not two days of the year.', 'Write it like "1 December to 31 March".')
    return Season(ends[0], ends[1])


def _day(text: str) -> Quantity | None:
    """Return the day of the year in the likes of "1 December", or None. 29 February counts."""
    for shape in ("%d %B", "%d %b", "%B %d", "%b %d"):
        with suppress(ValueError):
            day = dt.datetime.strptime(f"{text.strip()} 2000", f"{shape} %Y")
            return month_day(day.month, day.day)
    return None


_Text = Annotated[str, PlainValidator(_text)]
_Counties = Annotated[tuple[str, ...], PlainValidator(_several(lambda value: read_name(soil.county, _text(value))))]


class _Keys(BaseModel, extra="forbid", strict=True):
    """The keys that every entry may have. A field's `description` is the advice shown for a value of the wrong type."""

    name: _Text
    citation: _Text
    county: _Counties = ()
    silurian: bool = Field(False, gt=False, description="Write true without quotes, or leave the line out.")
    bedrock_within: Annotated[Quantity | None, PlainValidator(_amount(FEET))] = None
    starts: dt.date | None = Field(None, description="Write a date like 2027-01-01, without quotes.")
    form: Annotated[str | None, PlainValidator(_one_of(FORMS))] = None
    method: Annotated[tuple[str, ...], PlainValidator(_several(_one_of(work.method.options)))] = ()
    ground: Annotated[tuple[str, ...], PlainValidator(_several(_one_of(GROUNDS)))] = ()
    dates: Annotated[Season | None, PlainValidator(_season)] = None

    @property
    def scope(self) -> Scope:
        return Scope(
            counties=self.county,
            silurian=self.silurian,
            bedrock_within=self.bedrock_within,
            starts=self.starts,
            form=self.form,
            methods=self.method,
            grounds=self.ground,
            season=self.dates,
        )


class _SetbackKeys(_Keys):
    features: Annotated[tuple[str, ...], PlainValidator(_several(_one_of(FEATURES)))]
    within: Annotated[Quantity, PlainValidator(_setback)]

    def entry(self, origin: Callable[[str], str]) -> Entry:
        distances = tuple(FEATURES[each] for each in self.features)
        return Setback(
            name=self.name,
            cite=self.citation,
            origin=origin("name"),
            scope=self.scope,
            distances=distances,
            within=self.within,
        )


class _ClosedKeys(_Keys):
    dates: Annotated[Season, PlainValidator(_season)]

    def entry(self, origin: Callable[[str], str]) -> Entry:
        scope = replace(self.scope, season=None)
        return Closure(name=self.name, cite=self.citation, origin=origin("name"), scope=scope, season=self.dates)


class _RateCapKeys(_Keys):
    limit: Annotated[Quantity, PlainValidator(_amount(*RATES))]
    per: Annotated[str, PlainValidator(_one_of(PERIODS))]

    def entry(self, origin: Callable[[str], str]) -> Entry:
        form, _ = RATES[self.limit.unit]
        if self.form not in (None, form):
            cure = "Change its unit, or leave out form."
            raise InputError(f"{origin('form')}: A limit of {self.limit} is for {form}. {cure}")
        if unspread := sorted({"stacked", "grazed"}.intersection(self.method)):
            raise InputError(f"{origin('method')}: Manure that is {unspread[0]} has no rate. Leave that method out.")
        if self.per == "winter" and not (self.ground or self.dates):
            cure = "Add dates or ground to the entry."
            raise InputError(f"{origin('per')}: Nothing says which passes are winter ones. {cure}")
        return LocalRateCap(
            name=self.name, cite=self.citation, origin=origin("name"), scope=self.scope, limit=self.limit, per=self.per
        )


class _File(BaseModel, extra="forbid"):
    setback: list[_SetbackKeys] = []
    closed: list[_ClosedKeys] = []
    rate_cap: list[_RateCapKeys] = []


KEYS = {kind: get_args(field.annotation)[0].model_fields for kind, field in _File.model_fields.items()}
"""The keys of each kind of entry."""


def checked_entries(document: dict[str, Any], origin: Callable[..., str]) -> LocalRules:
    """Return the entries of a parsed file. `origin` gives the file and line of the keys that lead to a value."""
    try:
        file = _File.model_validate(document)
    except ValidationError as errors:
        # A misspelt key is also a missing one, and its spelling is the more use.
        error = min(errors.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(f"{origin(*error['loc'])}: {_message(error)}") from None
    return tuple(
        keys.entry(partial(origin, kind, number))
        for kind in document
        for number, keys in enumerate(getattr(file, kind))
    )


def _message(error: ErrorDetails) -> str:
    match error["type"], error["loc"]:
        case "extra_forbidden", (*entry, key):
            return f'There is no key "{key}" here. {_nearest(str(key), KEYS[str(entry[0])] if entry else KEYS)}'
        case "missing", (kind, _, key):
            return f"This [[{kind}]] has no {key}. Add the line {key} = ... to it."
        case "value_error", (_, _, key):
            return f"{key}: {error['ctx']['error']}"
        case _, (kind, _, key):
            return f"{key}: This is not a value that it can have. {KEYS[str(kind)][key].description}"
    kind = error["loc"][0]
    return f"{kind} is not a list of entries. Begin each with [[{kind}]], in double brackets."
