"""What the caller chooses: the law, the facts that are set, and the day."""

import datetime as dt
from collections.abc import Iterable
from os import PathLike
from zoneinfo import ZoneInfo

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


def today() -> dt.date:
    return dt.datetime.now(ZoneInfo("America/Chicago")).date()
