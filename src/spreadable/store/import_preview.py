"""Reads a user's file as an import would, and says what each of its columns is taken to mean."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Action, NameColumn
from spreadable.errors import InputError, Problem
from spreadable.facts import work
from spreadable.farm.kinds import Kind, TableKind
from spreadable.land.site import BACKDROP, Layer
from spreadable.phrases import counted
from spreadable.store.import_request import ImportRequest

if TYPE_CHECKING:
    import polars as pl

    from spreadable.files.tables.parsed import ParsedTable

Columns = Mapping[str, Sequence[str]]
_ROWS_SEARCHED, _SAMPLES = 20, 3
_AMOUNTS = (work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton, work.loads)
_HINTS: dict[str, Kind] = {
    r"soil.?test|modus": TableKind.SOIL_TESTS,
    r"\blog|spreading|applic|diary": TableKind.LOG,
    r"well.?comp": Layer.WELL_COMPENSATION_AREAS,
    r"(conduit|sinkhole|karst).?drain|drain\w*.to": Layer.CONDUIT_DRAINAGE,
    r"ditch|inlet|water.?conduit": Layer.WATER_CONDUITS,
    r"sinkhole|karst": Layer.CONDUITS,
    r"probe|silurian": Layer.BEDROCK,
    r"\bdem\b|lidar": Layer.ELEVATION,
    r"ssurgo": Layer.SOILS,
    r"\.gpx|taskdata|as.applied": TableKind.TRACK,
    r"analys": TableKind.SOURCES,
    **{
        kind.removesuffix("s"): kind
        for kinds in (TableKind, Layer)
        for kind in kinds
        if kind not in ("log", "fields", *BACKDROP)
    },
    r"field|boundar|\bclu": Layer.FIELDS,
    r"roads|centerline": Layer.ROADS,
    r"sections|plss": Layer.SECTIONS,
    r"entrance": Layer.ENTRANCES,
    r"photo|ortho|naip|aerial": Layer.PHOTO,
}


class Preview(Struct, frozen=True):
    """What would be read from a file."""

    summary: str = ""
    columns: Columns = {}
    """The facts read from each of the file's columns. An ignored column has none."""
    troubles: Sequence[Problem] = ()
    refusal: str = ""
    """Why it cannot be imported as it is."""
    actions: Sequence[Action] = ()
    """What would cure the refusal."""
    meanings: Sequence[str] = ()
    """The names that a column of this kind of file may be given."""
    samples: Columns = {}
    """The first few cells of each column."""
    layers: Sequence[str] = ()
    """The names of all the layers in a map file."""


def likely_kind(name: str) -> Kind | None:
    """Return the kind that a file's name suggests."""
    return next((kind for hint, kind in _HINTS.items() if re.search(hint, name.lower().replace("_", " "))), None)


def preview(request: ImportRequest) -> Preview:
    """Read a file as an import would, and store nothing."""
    kind, file = request.kind, request.file
    blank = Preview(meanings=_meanings(kind))
    try:
        if kind is TableKind.TRACK:
            from spreadable.files.machines.track_reader import read_tracks  # Loads GDAL.

            return Preview(counted(len(read_tracks(file, request.crs, request.columns)), "track"))
        if isinstance(kind, TableKind):
            return _of_a_table(blank, request)
        from spreadable.files.maps.layer_reader import look_into  # Loads GDAL.

        names, loaded = look_into(kind, file, request.window, request.crs, request.layer)
        blank = replace(blank, layers=names, samples=_samples(each.records.cells for each in loaded))
        read, _ = request.read_layer()
        summary = "A photo" if read.photo else "A raster" if read.raster else counted(len(read.features), "feature")
        return replace(
            blank,
            summary=summary + f", in {read.crs}" * bool(read.crs),
            columns=_columns(read.understood, read.ignored),
            troubles=[*read.problems, *read.warnings],
        )
    except InputError as error:
        samples = blank.samples or _unread_columns(kind, file)
        headers = dict.fromkeys(samples, ())
        return replace(blank, columns=headers, samples=samples, refusal=str(error), actions=error.actions)


def _of_a_table(blank: Preview, request: ImportRequest) -> Preview:
    sheets, _ = request.read_table()
    unmeasured = filter(None, map(_no_amounts, sheets)) if request.kind is TableKind.LOG else ()
    return replace(
        blank,
        summary=counted(sum(each.facts.size for each in sheets), "row"),
        columns={name: own for each in sheets for name, own in _columns(each.understood, each.ignored).items()},
        troubles=[*unmeasured, *(trouble for each in sheets for trouble in (*each.problems, *each.warnings))],
        samples=_samples(each.cells for each in sheets),
    )


def _no_amounts(log: "ParsedTable") -> Problem | None:
    """Return a warning for a log in which no column was read as an amount."""
    if not log.facts.size or any(log.facts.stated(fact).any() for fact in _AMOUNTS):
        return None
    figures = [name for name in log.ignored if name in log.cells.columns and log.cells[name].str.contains(r"\d").any()]
    return Problem(
        "No column was read as a rate or an amount, so how much went on is unknown.",
        "If a column gives it, say which.",
        log.file,
        log.sheet,
        actions=tuple(NameColumn(name, fact.name) for name in figures[:1] for fact in _AMOUNTS[:4]),
    )


def _meanings(kind: Kind) -> list[str]:
    if isinstance(kind, Layer):
        from spreadable.files.maps.layer_columns import facts_of  # Loads GDAL.

        return [*(fact.name for fact in facts_of(kind)), "name", "latitude", "longitude"]
    from spreadable.files.records.record_reader import names_in  # Loads Polars.

    return [] if kind is TableKind.TRACK else names_in(kind)


def _columns(understood: Columns, ignored: Sequence[str]) -> Columns:
    return {**understood, **dict.fromkeys(ignored, ())}


def _samples(tables: Iterable["pl.DataFrame"]) -> Columns:
    return {each.name: _first(each.head(_ROWS_SEARCHED)) for cells in tables for each in cells}


def _first(cells: Iterable[str | None]) -> list[str]:
    return list(islice(filter(None, cells), _SAMPLES))


def _unread_columns(kind: Kind, file: Path) -> Columns:
    """Return the columns of a table that was not understood. The first of its fullest rows is taken for the header."""
    from spreadable.files.records.record_reader import headed_grids  # Loads Polars.

    tops: list[list[tuple[str | None, ...]]] = []
    with suppress(InputError):
        if file.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"):
            tops = [grid.cells.head(_ROWS_SEARCHED).rows() for grid in headed_grids(kind, file)]
    tails = (rows[start:] for rows in tops for start in range(len(rows)))
    fullest = max(tails, key=lambda rows: sum(map(bool, rows[0])), default=[])
    return {header: _first(cells) for header, *cells in zip(*fullest, strict=True) if header}
