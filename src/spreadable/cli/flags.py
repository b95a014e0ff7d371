"""Words the library's actions as flags to add and commands to run."""

import re
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path

import click

from spreadable import actions as to
from spreadable.actions import Action

_farm: ContextVar[Path | None] = ContextVar("farm", default=None)
_FLAGS = {"fields": "field", "names": "name", "pins": "pin", "bars": "bar"}
"""The flags that are named otherwise than their keywords."""


def remember_farm(_context: click.Context, _parameter: click.Parameter, farm: Path | None) -> Path | None:
    """Keep the farm's path, so that a suggested command can be pasted as it is."""
    _farm.set(farm)
    return farm


def with_flags(text: str, actions: Iterable[Action]) -> str:
    """Return `text`, followed by what to type to carry out `actions`."""
    typed = list(map(_typed, actions))
    flags = " ".join(each for each in typed if each.startswith("-"))
    commands = "; or ".join(each for each in typed if not each.startswith("-"))
    return " ".join(filter(None, (text, flags and f"Add: {flags}", commands and f"Run: {commands}")))


def command(name: str, *rest: str) -> str:
    """Return a command on the farm in hand."""
    return " ".join(("spreadable", name, quoted(str(_farm.get() or "FARM.gpkg")), *rest))


def quoted(word: str) -> str:
    """Return `word` in the double quotes that every shell takes, if it needs them."""
    return word if re.fullmatch(r"[\w./\\:=,+-]+", word) else f'"{word}"'


def _typed(action: Action) -> str:
    match action:
        case to.SetFact(name, value):
            return "--set " + quoted(f"{name}={value or '...'}")
        case to.NameColumn(header, meaning):
            return f'--column "{header}={meaning}"'
        case to.GiveOption(name, value):
            return f"--{_FLAGS.get(name, name)} {quoted(value or _FLAGS.get(name, name).upper())}"
        case to.CreateFarm():
            return command("init")
        case to.SetFarmFact(name, value):
            return command("init", _typed(to.SetFact(name, value)))
        case to.Import(kind, file):
            return command("import", kind, quoted(file or "FILE"))
        case to.Fetch(kind):
            return command("fetch", kind)
        case to.Confirm(kind):
            return command("confirm", kind)
        case to.Remove(kind, file, name):
            which = ["--file", quoted(file)] * bool(file) + ["--name", quoted(name)] * bool(name)
            return command("remove", kind, *which, *["--reason", "WHY"] * (kind == "log"))
        case to.Open(view):
            return "spreadable rules" if view == "rules" else command(view)
