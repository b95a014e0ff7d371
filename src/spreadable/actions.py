"""What a user can do about an error or a warning, as data. The command line shows a flag, and the app a control."""

from dataclasses import dataclass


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
    """Remove what one file brought, or the rows of one name."""

    kind: str
    file: str = ""
    name: str = ""


@dataclass(frozen=True)
class Open:
    """Look at another view of the farm or the law: "map", "history", "audit" or "rules"."""

    view: str


@dataclass(frozen=True)
class Save:
    """Save the result in hand as a file with some ending, such as ".xlsx"."""

    ending: str


Action = SetFact | NameColumn | GiveOption | CreateFarm | SetFarmFact | Import | Fetch | Confirm | Remove | Open | Save
