"""Words the library's actions as flags to add and commands to run."""

import re
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path

import click

from spreadable import actions as to
from spreadable.actions import Action

_farm: ContextVar[Path | None] = ContextVar("farm", default=None)
_FLAGS = {"fields": "field", "names": "name", "pins": "pin", "bars": "bar", "from_": "from"}
"""The flag for each keyword argument whose name differs from it."""


def remember_farm(_context: click.Context, _parameter: click.Parameter, farm: Path | None) -> Path | None:
    """Keep the farm's path, so that a suggested command can be pasted as it is."""
    _farm.set(farm)
    return farm


def with_flags(text: str, actions: Iterable[Action]) -> str:
    """Return `text`, followed by what to type to carry out `actions`."""
    flags, commands, last = "", [], None
    for action in actions:
        if not (typed := _typed(action)).startswith("-"):
            commands.append(typed)
            continue
        flags += ("; or " if _subject(action) == last else " ") * bool(flags) + typed
        last = _subject(action)
    run = "; or ".join(commands)
    if flags:
        return f"{text} Add: {flags}" + f"; or run: {run}" * bool(run)
    return f"{text} Run: {run}" if run else text


def _subject(action: Action) -> object:
    """Return a key for what a flag sets. Flags with the same key are alternatives; others are used together."""
    return action.header if isinstance(action, to.NameColumn) else to.Save if isinstance(action, to.Save) else action


def command(name: str, *rest: str) -> str:
    """Return the command line for `name` on the current farm file."""
    return " ".join(("spreadable", name, quoted(str(_farm.get() or "FARM.gpkg")), *rest))


def quoted(word: str) -> str:
    """Return `word` in the double quotes that every shell takes, if it needs them."""
    return word if re.fullmatch(r"[\w./\\:=,+-]+", word) else f'"{word}"'


def _typed(action: Action) -> str:
    match action:
        case to.SetFact("field_meant", value) if _farm.get():
            meant = "FIELD" if value in ("", "VALUE") else quoted(value)
            return command("field", "elsewhere" if value == "none" else f"alias {meant}", "NAME")
        case to.SetFact(name, value):
            return "--set " + quoted(f"{name}={value or '...'}")
        case to.NameColumn(header, meaning):
            return f'--column "{header}={meaning}"'
        case to.GiveOption("force" | "restore" | "move" | "details" as name):
            return f"--{name}"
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
        case to.SetRow(kind, facts):
            return command("set", kind, *(_typed(to.SetFact(*each)) for each in facts.items()))
        case to.Correct(entries, facts, reason):
            named = (f"--correct {quoted(each)}" for each in entries)
            settings = (_typed(to.SetFact(*each)) for each in facts.items())
            return command("record", *named, *settings, "--reason", quoted(reason or "WHY"))
        case to.Remove(kind, file, name, all_):
            which = ["--file", quoted(file)] * bool(file) + ["--name", quoted(name)] * bool(name) + ["--all"] * all_
            return command("remove", kind, *which, *["--reason", "WHY"] * (kind == "log"))
        case to.Save(ending):
            return f"-o FILE{ending}"
        case to.Open(view):
            return "spreadable rules" if view == "rules" else command(view)
