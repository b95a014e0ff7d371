"""What would be made of a file, before it is imported."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from spreadable.errors import InputError, Problem
from spreadable.farm.kinds import Kind, TableKind
from spreadable.files.machines.track_reader import read_tracks
from spreadable.files.maps.layer_columns import facts_of
from spreadable.files.maps.layer_reader import read_layer
from spreadable.files.records.record_reader import names_in, read_table
from spreadable.files.tables.table_reader import read_grids
from spreadable.land.site import Layer
from spreadable.phrases import counted
from spreadable.store import completeness
from spreadable.store.loading import load

_HINTS: dict[str, Kind] = {
    r"soil.?test|modus": TableKind.SOIL_TESTS,
    r"\blog|spreading|applic|diary": TableKind.LOG,
    r"ditch|inlet|water.?conduit": Layer.WATER_CONDUITS,
    r"sinkhole|karst": Layer.CONDUITS,
    r"probe|silurian": Layer.BEDROCK,
    r"\bdem\b|lidar": Layer.ELEVATION,
    r"ssurgo": Layer.SOILS,
    r"\.gpx|taskdata|as.applied": TableKind.TRACK,
    r"analys": TableKind.SOURCES,
    **{kind.removesuffix("s"): kind for kinds in (TableKind, Layer) for kind in kinds if kind not in ("log", "fields")},
    r"field|boundar|\bclu": Layer.FIELDS,
}
_HEADER_ROWS = 20


@dataclass(frozen=True)
class Preview:
    summary: str = ""
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The facts read from each of the file's columns. An ignored column has none."""
    troubles: Sequence[Problem] = ()
    refusal: str = ""
    """Why it cannot be imported as it is."""


def likely_kind(name: str) -> Kind | None:
    """By a file's name."""
    return next((kind for hint, kind in _HINTS.items() if re.search(hint, name.lower().replace("_", " "))), None)


def meanings(kind: Kind) -> list[str]:
    """What a column of this kind of file may be said to hold."""
    if isinstance(kind, Layer):
        return [*(fact.name for fact in facts_of(kind)), "name", "latitude", "longitude"]
    return [] if kind is TableKind.TRACK else names_in(kind)


def preview(
    farm: Path | None, kind: Kind, file: Path, columns: Mapping[str, str], crs: str | None, layer: str | None
) -> Preview:
    try:
        if kind is TableKind.TRACK:
            return Preview(counted(len(read_tracks(file, crs, columns)), "track"))
        if isinstance(kind, TableKind):
            sheets = read_table(kind, file, columns=columns)
            return Preview(
                counted(sum(each.facts.size for each in sheets), "row"),
                {name: facts for each in sheets for name, facts in _columns(each.understood, each.ignored).items()},
                [trouble for each in sheets for trouble in (*each.problems, *each.warnings)],
            )
        near = (
            completeness.window(load(farm).snapshot.site.fields.shapes) if farm and kind is not Layer.FIELDS else None
        )
        read = read_layer(kind, file, near=near, crs=crs, layer=layer, columns=columns)
        summary = "A raster" if read.raster else counted(len(read.features), "feature")
        return Preview(
            summary + f", in {read.crs}" * bool(read.crs),
            _columns(read.understood, read.ignored),
            [*read.problems, *read.warnings],
        )
    except InputError as error:
        return Preview(columns=dict.fromkeys(_headers(file), ()), refusal=str(error))


def _columns(understood: Mapping[str, Sequence[str]], ignored: Sequence[str]) -> dict[str, Sequence[str]]:
    return {**understood, **dict.fromkeys(ignored, ())}


def _headers(file: Path) -> list[str]:
    """Of a table that was not understood: the first of its fullest rows."""
    with suppress(InputError):
        if file.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"):
            rows = (row for grid in read_grids(file) for row in grid.cells.head(_HEADER_ROWS).rows())
            return max((list(filter(None, row)) for row in rows), key=len, default=[])
    return []
