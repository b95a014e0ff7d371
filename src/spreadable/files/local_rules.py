"""Reads a TOML file of the setbacks, closed dates and rate caps that a county or a permit adds."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path

from spreadable.errors import InputError
from spreadable.files.opening import decode
from spreadable.law.local.entries import LocalRules, refuse_namesakes

Place = tuple[str | int, ...]
"""The keys that lead to a value, such as ("setback", 0, "within")."""


def read_local(path: str | PathLike[str]) -> LocalRules:
    """Return the file's entries, for `books.load`. Any mistake raises an `InputError` that names its line."""
    return parse_local(str(path), read_text(path))


def read_text(path: str | PathLike[str]) -> str:
    try:
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def parse_local(path: str, text: str) -> LocalRules:
    """Return the entries in `text`. Messages call the file `path`."""
    from spreadable.files.local_rule_keys import checked_entries  # Loads pydantic.

    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        line = found[1] if (found := re.match(r"line (\d+)", where)) else len(text.splitlines())
        cure = 'Write each line as key = "value", once in an entry, and begin an entry with a line like [[setback]].'
        raise InputError(f"{path}, line {line}: This is not TOML. {cause}. {cure}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} has a number far too long, or brackets nested far too deep. Correct it.") from None
    lines = dict(_lines(text))

    def origin(*place: str | int) -> str:
        while place and place not in lines:
            place = place[:-1]
        return f"{path}, line {lines.get(place, 1)}"

    entries = checked_entries(document, origin)
    if not entries:
        raise InputError(f"{origin()}: The file holds no rule. Add a [[setback]], [[closed]] or [[rate_cap]].")
    refuse_namesakes(entries)
    return entries


def _lines(text: str) -> Iterator[tuple[Place, int]]:
    """Yield the line on which each header and key starts. `tomllib` keeps none, so each statement is parsed alone."""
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
