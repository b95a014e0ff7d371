"""Fields that the user insists on, or rules out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from spreadable.errors import InputError
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.logic.columns import name_key
from spreadable.planning.year.passes import Pass
from spreadable.planning.year.supplies import Supply
from spreadable.planning.year.terms import Terms


@dataclass(frozen=True)
class Pin:
    """The field must have a pass. Whatever is None is left to the plan."""

    text: str
    field: int
    supply: int | None = None
    window: int | None = None
    method: str | None = None
    rate: float | None = None

    def suits(self, each: Pass) -> bool:
        pairs = ((self.supply, each.supply), (self.window, each.window), (self.method, each.method))
        return self.field == each.field and all(wanted in (None, own) for wanted, own in pairs)


def read_pin(text: str, farm: FarmSnapshot, terms: Terms, sources: Sequence[Supply]) -> Pin:
    """ "FIELD", or "FIELD=Main pit,fall,injected,12000" with any of those in any order."""
    name, _, rest = text.rpartition("=") if "=" in text.lstrip("=") else (text, "", "")
    names = {
        "supply": [each.name for each in sources],
        "window": [each.name for each in terms.windows],
        "method": list(terms.methods),
    }
    found: dict[str, int | float | str] = {}
    for part in filter(None, map(name_key, re.split(r",(?!\d{3}\b)", rest))):
        named = next((what for what, options in names.items() if part in map(name_key, options)), None)
        if named:
            found[named] = part if named == "method" else list(map(name_key, names[named])).index(part)
        elif re.fullmatch(r"[1-9][\d,]*(\.\d+)?", part):
            found["rate"] = float(part.replace(",", ""))
        else:
            choices = ", ".join(option for options in names.values() for option in options)
            raise InputError(f'In the pin "{text}", "{part}" is not a rate, or one of {choices}.')
    return Pin(text, farm.places_of([name.strip()])[0], **found)  # type: ignore[arg-type]
