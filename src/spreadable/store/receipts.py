"""The receipt that every change to a farm returns."""

from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from spreadable.errors import Problem
from spreadable.phrases import counted


class RowCounts(NamedTuple):
    """What became of the rows of one kind."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    left: int = 0
    """Stored rows that the change did not mention, and so left alone."""

    def __str__(self) -> str:
        removed = f", {self.removed:,} removed" * bool(self.removed)
        return (
            f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} the same{removed}, "
            f"and {counted(self.left, 'other')} left alone"
        )


class Receipt(Struct, frozen=True):
    """What a change to a farm did."""

    notes: list[str] = []
    warnings: list[Problem] = []
    problems: list[Problem] = []
    """Cells that could not be read, features that could not be placed, and layers that could not be confirmed."""
    entries: list[int] = []
    """The numbers of the log's entries that it added or corrected."""
    tracked: bool = False
    """Whether it added a machine's track."""
    next_steps: list[Problem] = []
    """What the change leaves for the user to do."""
    counts: RowCounts = field(default_factory=RowCounts)

    def to_dict(self) -> dict[str, object]:
        said = {"warnings": self.warnings, "problems": self.problems, "next_steps": self.next_steps}
        found = {name: [each.to_dict() for each in own] for name, own in said.items()}
        return {"notes": list(self.notes), **found, "entries": list(self.entries), "counts": self.counts._asdict()}

    @property
    def rehearsed(self) -> "Receipt":
        """This receipt, reworded for a dry run. Its next steps have no actions, since nothing was stored."""
        first, *others = self.notes
        notes = [first.replace("Imported", "Would import", 1), *others, "That was a dry run: nothing was stored."]
        steps = [Problem(each.message) for each in self.next_steps]
        return replace(self, notes=notes, next_steps=steps, entries=[], tracked=False)
