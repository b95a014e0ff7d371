"""What a user can do about an error or a warning, as data. The command line shows a flag, and the app a control."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SetFact:
    """State a fact for the job or the import in hand. `value` is an example, or blank."""

    name: str
    value: str = ""


@dataclass(frozen=True)
class NameColumn:
    """Say which fact a file's column holds. The meaning "ignore" leaves the column out."""

    header: str
    meaning: str


@dataclass(frozen=True)
class GiveOption:
    """Give a keyword of the method that was called, such as `crs`, `layer` or `reason`. `value` is an example."""

    name: str
    value: str = ""


@dataclass(frozen=True)
class CreateFarm:
    """Make a farm file."""


@dataclass(frozen=True)
class SetFarmFact:
    """Store a fact of the whole farm."""

    name: str
    value: str = ""


@dataclass(frozen=True)
class Import:
    """Import a file of one kind, such as "wells" or "crops". `file` is blank unless one is in mind."""

    kind: str
    file: str = ""


@dataclass(frozen=True)
class Fetch:
    """Fetch a layer from its public service."""

    kind: str


@dataclass(frozen=True)
class Confirm:
    """State that the map holds every feature of a kind near the fields."""

    kind: str


@dataclass(frozen=True)
class Remove:
    """Remove what one file brought, or the row of one name, or `all`."""

    kind: str
    file: str = ""
    name: str = ""
    all: bool = False


@dataclass(frozen=True)
class SetRow:
    """Add a row to a table, or change the one with the key among `facts`."""

    kind: str
    facts: Mapping[str, str] = field(hash=False)


@dataclass(frozen=True)
class Correct:
    """Correct some entries of the log."""

    entries: Sequence[str] = field(hash=False)
    facts: Mapping[str, str] = field(hash=False)
    reason: str = ""


@dataclass(frozen=True)
class Open:
    """Look at another view of the farm or the law: "map", "history", "audit" or "rules"."""

    view: str


@dataclass(frozen=True)
class Save:
    """Save the result in hand as a file with some ending, such as ".xlsx"."""

    ending: str


Action = (
    SetFact
    | NameColumn
    | GiveOption
    | CreateFarm
    | SetFarmFact
    | Import
    | Fetch
    | Confirm
    | Remove
    | SetRow
    | Correct
    | Open
    | Save
)
