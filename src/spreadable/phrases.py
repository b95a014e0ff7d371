"""Pieces of the messages about a farm."""

from collections.abc import Sequence

_NAMED = 5


def some(names: Sequence[str]) -> str:
    """The first few of what may be thousands."""
    shown = ", ".join(f'"{name}"' for name in names[:_NAMED])
    return f"{shown} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else shown


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def command(verb: str, farm: object, rest: str) -> str:
    """A command that can be pasted into a shell, on Windows too."""
    name = f'"{farm}"' if " " in str(farm) else farm
    return f"spreadable {verb} {name} {rest}"
