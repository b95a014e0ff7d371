"""Reads a user's file as an import would, and says what each of its columns is taken to mean."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from spreadable.actions import Action, NameColumn
from spreadable.errors import InputError, Problem
from spreadable.facts import work
from spreadable.farm.kinds import Kind, TableKind
from spreadable.land.site import Layer
from spreadable.phrases import counted
from spreadable.store.column_choices import read_as_before
from spreadable.store.importing import reading_window

if TYPE_CHECKING:
    import polars as pl

    from spreadable.files.tables.parsed import ParsedTable

Columns = Mapping[str, Sequence[str]]
_ROWS_SEARCHED, _SAMPLES = 20, 3
_AMOUNTS = (work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton, work.loads)


@dataclass(frozen=True)
class Preview:
    """What would be read from a file."""

    summary: str = ""
    columns: Columns = field(default_factory=dict)
    """The facts read from each of the file's columns. An ignored column has none."""
    troubles: Sequence[Problem] = ()
    refusal: str = ""
    """Why it cannot be imported as it is."""
    actions: Sequence[Action] = ()
    """What would cure the refusal."""
    meanings: Sequence[str] = ()
    """The names that a column of this kind of file may be given."""
    samples: Columns = field(default_factory=dict)
    """The first few cells of each column."""
    layers: Sequence[str] = ()
    """All that a map's file has."""


def preview(
    farm: Path | None,
    kind: Kind,
    file: Path,
    facts: Mapping[str, object],
    columns: Mapping[str, str],
    crs: str | None,
    layer: str | None,
    unit: str | None,
) -> Preview:
    """Read `file` as an import would, and store nothing. With a `farm`, a layer is read only near its fields."""
    blank = Preview(meanings=_meanings(kind))
    try:
        if kind is TableKind.TRACK:
            from spreadable.files.machines.track_reader import read_tracks  # Loads GDAL.

            return Preview(counted(len(read_tracks(file, crs, columns)), "track"))
        if isinstance(kind, TableKind):
            return _of_a_table(blank, farm, kind, file, facts, columns)
        from spreadable.files.maps.layer_reader import look_into, read_layer  # Loads GDAL.

        near = reading_window(farm, kind)
        names, loaded = look_into(kind, file, near, crs, layer)
        blank = replace(blank, layers=names, samples=_samples(each.records.cells for each in loaded))
        reader = partial(read_layer, kind, file, near=near, crs=crs, layer=layer, unit=unit, settings=facts)
        (read,), _ = read_as_before(farm, kind, columns, lambda chosen: [reader(columns=chosen)])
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


def _of_a_table(
    blank: Preview,
    farm: Path | None,
    kind: TableKind,
    file: Path,
    facts: Mapping[str, object],
    columns: Mapping[str, str],
) -> Preview:
    from spreadable.files.records.record_reader import read_table  # Loads Polars.

    sheets, _ = read_as_before(
        farm, kind, columns, lambda chosen: read_table(kind, file, columns=chosen, settings=facts)
    )
    unmeasured = filter(None, map(_no_amounts, sheets)) if kind is TableKind.LOG else ()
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
