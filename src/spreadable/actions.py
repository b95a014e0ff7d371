"""What a user can do about an error or a warning, as data. The command line shows a flag, and the app a control."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class SetFact(Struct, frozen=True):
    """State a fact for the job or the import in hand. `value` is an example, or blank."""

    name: str
    value: str = ""


class NameColumn(Struct, frozen=True):
    """Say which fact a file's column holds. The meaning "ignore" leaves the column out."""

    header: str
    meaning: str


class GiveOption(Struct, frozen=True):
    """Give a keyword of the method that was called, such as `crs`, `layer` or `reason`. `value` is an example."""

    name: str
    value: str = ""


class CreateFarm(Struct, frozen=True):
    """Make a farm file."""


class SetFarmFact(Struct, frozen=True):
    """Store a fact of the whole farm."""

    name: str
    value: str = ""


class Import(Struct, frozen=True):
    """Import a file of one kind, such as "wells" or "crops". `file` is blank unless one is in mind."""

    kind: str
    file: str = ""


class Fetch(Struct, frozen=True):
    """Fetch a layer from its public service."""

    kind: str


class Confirm(Struct, frozen=True):
    """State that the map holds every feature of a kind near the fields."""

    kind: str


class Remove(Struct, frozen=True):
    """Remove what one file brought, or the row of one name, or `all`."""

    kind: str
    file: str = ""
    name: str = ""
    all: bool = False


class SetRow(Struct, frozen=True):
    """Add a row to a table, or change the one with the key among `facts`."""

    kind: str
    facts: Mapping[str, str]

    def __hash__(self) -> int:
        return hash(self.kind)


class Correct(Struct, frozen=True):
    """Correct some entries of the log."""

    entries: Sequence[str]
    facts: Mapping[str, str]
    reason: str = ""

    def __hash__(self) -> int:
        return hash(tuple(self.entries))


class Open(Struct, frozen=True):
    """Look at another view of the farm or the law: "map", "history", "audit" or "rules"."""

    view: str


class Save(Struct, frozen=True):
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
