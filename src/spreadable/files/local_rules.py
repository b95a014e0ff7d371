"""A TOML file of the setbacks, closed dates and rate caps that a county or a permit adds."""

import datetime as dt
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from spreadable.errors import InputError
from spreadable.facts import surroundings
from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import county
from spreadable.facts.work import method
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
    refuse_namesakes,
)
from spreadable.logic.units import FEET, Quantity, Unit

T = TypeVar("T")
Place = tuple[str | int, ...]
"""The keys that lead to a value, such as ("setback", 0, "within")."""

NEEDED = {"setback": ("features", "within"), "closed": ("dates",), "rate_cap": ("limit", "per")}
LIMITS = ("county", "silurian", "bedrock_within", "starts", "form", "method", "ground", "dates")
FEATURES = {
    fact.name.removesuffix("_ft").replace("_", " "): fact
    for fact in vars(surroundings).values()
    if isinstance(fact, NumberFact) and fact.words.get("none") == surroundings.NONE_NEAR
}
REACH = Quantity(round(surroundings.NONE_NEAR.low), FEET)
_AMOUNT = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?\s*(\S+)")


def read_local(path: str | PathLike[str]) -> LocalRules:
    """The file's entries, for `books.load`. Any mistake raises an `InputError` that names its line."""
    return parse_local(str(path), read_text(path))


def parse_local(path: str, text: str) -> LocalRules:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        line = found[1] if (found := re.match(r"line (\d+)", where)) else len(text.splitlines())
        cure = 'Write each line as key = "value", once in an entry, and begin an entry with a line like [[setback]].'
        raise InputError(f"{path}, line {line}: This is not TOML. {cause}. {cure}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} has a number far too long, or brackets nested far too deep. Correct it.") from None
    top = _Table(path, dict(_lines(text)), (), document)
    top.allow(NEEDED)
    entries = tuple(_entry(kind, table) for kind in document for table in top.tables(kind))
    if not entries:
        raise top.error("The file holds no rule.", "Add a [[setback]], [[closed]] or [[rate_cap]].")
    refuse_namesakes(entries)
    return entries


def read_text(path: str | PathLike[str]) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: This is not UTF-8 text. Save the file as UTF-8.") from None


def _lines(text: str) -> Iterator[tuple[Place, int]]:
    """The line on which each header and key starts. `tomllib` keeps none, so each statement is parsed again alone."""
    table: Place = ()
    seen: Counter[str] = Counter()
    statement, start = "", 1
    for number, line in enumerate(text.split("\n"), 1):
        statement += f"{line}\n"
        with suppress(tomllib.TOMLDecodeError):
            for key in tomllib.loads(statement):
                if statement.lstrip().startswith("["):
                    table = key, seen[key]
                    if not seen[key]:
                        yield (key,), start
                    yield table, start
                    seen[key] += 1
                else:
                    yield (*table, key), start
            statement, start = "", number + 1


@dataclass(frozen=True)
class _Table:
    """A TOML table that knows where in its file it stands."""

    file: str
    lines: dict[Place, int]
    place: Place
    values: dict[str, Any]

    def origin(self, *key: str) -> str:
        place = (*self.place, *key)
        while place and place not in self.lines:
            place = place[:-1]
        return f"{self.file}, line {self.lines.get(place, 1)}"

    def error(self, message: str, cure: str, *key: str) -> InputError:
        return InputError(f"{self.origin(*key)}: {message} {cure}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(f'There is no key "{key}" here.', _nearest(key, keys), key)

    def tables(self, key: str) -> list["_Table"]:
        found = self.values[key]
        if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
            raise self.error(f"{key} is not a list of entries.", f"Begin each with [[{key}]], in double brackets.", key)
        return [replace(self, place=(key, number), values=each) for number, each in enumerate(found)]

    def need(self, key: str, read: Callable[[Any], T]) -> T:
        if key not in self.values:
            raise self.error(f"This [[{self.place[0]}]] has no {key}.", f"Add the line {key} = ... to it.")
        try:
            return read(self.values[key])
        except Unreadable as error:
            raise self.error(f"{key}: {error.message}", error.cure, key) from None

    def get(self, key: str, read: Callable[[Any], T]) -> T | None:
        return self.need(key, read) if key in self.values else None


def _entry(kind: str, table: _Table) -> Entry:
    table.allow(dict.fromkeys(("name", "citation", *NEEDED[kind], *LIMITS)))
    name, cite, origin = table.need("name", _text), table.need("citation", _text), table.origin("name")
    scope = _scope(table)
    if kind == "closed":
        season = table.need("dates", _season)
        return Closure(name=name, cite=cite, origin=origin, scope=replace(scope, season=None), season=season)
    if kind == "setback":
        distances = tuple(FEATURES[each] for each in table.need("features", _several(_one_of(FEATURES))))
        within = table.need("within", _setback)
        return Setback(name=name, cite=cite, origin=origin, scope=scope, distances=distances, within=within)
    limit, per = table.need("limit", _amount(*RATES)), table.need("per", _one_of(PERIODS))
    cap = LocalRateCap(name=name, cite=cite, origin=origin, scope=scope, limit=limit, per=per)
    _check_cap(cap, table)
    return cap


def _scope(table: _Table) -> Scope:
    return Scope(
        counties=table.get("county", _several(lambda value: read_name(county, _text(value)))) or (),
        silurian=table.get("silurian", _true) or False,
        bedrock_within=table.get("bedrock_within", _amount(FEET)),
        starts=table.get("starts", _date),
        form=table.get("form", _one_of(FORMS)),
        methods=table.get("method", _several(_one_of(method.options))) or (),
        grounds=table.get("ground", _several(_one_of(GROUNDS))) or (),
        season=table.get("dates", _season),
    )


def _check_cap(cap: LocalRateCap, table: _Table) -> None:
    form, _ = RATES[cap.limit.unit]
    if cap.scope.form not in (None, form):
        raise table.error(f"A limit of {cap.limit} is for {form}.", "Change its unit, or leave out form.", "form")
    if unspread := sorted({"stacked", "grazed"}.intersection(cap.scope.methods)):
        raise table.error(f"Manure that is {unspread[0]} has no rate.", "Leave that method out.", "method")
    if cap.per == "winter" and not (cap.scope.grounds or cap.scope.season):
        raise table.error("Nothing says which passes are winter ones.", "Add dates or ground to the entry.", "per")


def _nearest(text: str, options: Collection[str]) -> str:
    return suggestion(text, tuple(options)) or f"Write {listed(tuple(options), 'or', most=20)}."


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Unreadable("This must be some text.", "Write it between quotes.")
    return value.strip()


def _true(value: Any) -> bool:
    if value is not True:
        raise Unreadable("This can only be true.", "Write true without quotes, or leave the line out.")
    return True


def _date(value: Any) -> dt.date:
    if type(value) is not dt.date:
        raise Unreadable("This must be a date.", "Write it like 2027-01-01, without quotes.")
    return value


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
    """It is read in a leap year, so that 29 February is a day."""
    for shape in ("%d %B", "%d %b", "%B %d", "%b %d"):
        with suppress(ValueError):
            day = dt.datetime.strptime(f"{text.strip()} 2000", f"{shape} %Y")
            return month_day(day.month, day.day)
    return None
