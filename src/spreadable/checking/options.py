"""What the caller chooses: the law, the facts that are set, and the day."""

import datetime as dt
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any
from zoneinfo import ZoneInfo

from spreadable.errors import InputError
from spreadable.facts.fact import Fact
from spreadable.judging.known import Value
from spreadable.law import books

SETTING = "--set"


def read_law(
    rules: str | Iterable[str] | None, edition: str, local: Iterable[str | PathLike[str]] | str | PathLike[str] = ()
) -> books.Law:
    paths = [local] if isinstance(local, str | PathLike) else list(local)
    if not paths:
        return books.load(rules, edition)
    from spreadable.files.local_rules import read_local

    return books.load(rules, edition, local=tuple(map(read_local, paths)))


def read_settings(settings: Mapping[str, object]) -> dict[Fact[Any], Value]:
    if not settings:
        return {}
    from spreadable.files.cells.values import Unreadable, read_value  # Loads Polars.
    from spreadable.files.tables.headers import find_fact

    values: dict[Fact[Any], Value] = {}
    for name, text in settings.items():
        fact = find_fact(name)
        try:
            value = read_value(fact, text)
        except Unreadable as error:
            raise InputError(f"{SETTING} {name}={text}: {error.message} {error.cure}") from None
        if value is not None:
            values[fact] = value
    return values


def today() -> dt.date:
    return dt.datetime.now(ZoneInfo("America/Chicago")).date()
