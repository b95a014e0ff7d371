"""What was asked of the reader, and what it has to say in return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pyproj import CRS
from shapely import Geometry

from spreadable.errors import InputError, Problem
from spreadable.facts.fact import AnyFact
from spreadable.files.cells.reading import Value
from spreadable.files.cells.words import listed
from spreadable.land.site import Layer


@dataclass(frozen=True)
class Request:
    kind: Layer
    file: str
    """The name of the file that the user gave, without its folder."""
    near: Geometry | None
    crs: CRS | None
    columns: Mapping[str, str]
    settings: Mapping[AnyFact, Value]
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def warn(self, message: str, cure: str = "") -> None:
        if (warning := Problem(message, cure, self.file)) not in self.warnings:
            self.warnings.append(warning)

    def refusal(self, message: str, cure: str) -> InputError:
        return InputError(f"{self.file}: {message} {cure}")

    def too_large(self, count: str) -> InputError:
        if self.near is None and self.kind is not Layer.FIELDS:
            cure = "Import the fields first, so that only what lies near them is read."
        else:
            cure = "Cut it down to the farm's ground in a GIS, and import that."
        return self.refusal(f"It holds {count}, which is too many to read at once.", cure)


def quoted(names: Iterable[str], most: int = 12) -> str:
    return listed((f'"{name}"' for name in names), most=most)
