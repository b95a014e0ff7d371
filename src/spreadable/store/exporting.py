"""A layer or a table as a file of its own, which `import` reads back."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import xlsxwriter

from spreadable.errors import InputError, Problem
from spreadable.facts import work
from spreadable.facts.fact import NumberFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import Kind, TableKind
from spreadable.files.maps.layer_columns import SHORT_NAMES
from spreadable.files.maps.layer_writer import write_features, write_raster
from spreadable.files.safe_writing import inert, output, replacing, saving
from spreadable.land.site import Features, Layer, Raster
from spreadable.phrases import counted
from spreadable.store.fact_text import spell_rows
from spreadable.store.loading import StoredFarm
from spreadable.store.receipts import Receipt

Written = dict[Path, str]
"""Each file that was written, with how much it holds."""

(_KEPT_NOTES,) = work.notes.aliases
"""Under this header a note such as "two passes" is not read into the rate a second time."""
_RASTER_ENDINGS = (".tif", ".tiff")
_SHORT_NUMBER = re.compile(r"\d{1,9}(\.\d{1,6})?")
"""Matches a number short enough for a workbook to keep every digit."""


def export(stored: StoredFarm, kind: Kind, path: Path, *, force: bool = False) -> Receipt:
    """Write a kind to `path`, and to any files beside it that the format needs."""
    is_empty = stored.layers[kind].is_empty if isinstance(kind, Layer) else not stored.tables[kind].rows.columns
    if is_empty:
        raise InputError(f"{stored.path} holds no {kind}, so there is nothing to export.")
    with output(path, [stored.path], force=force) as draft:
        if isinstance(kind, Layer):
            written, warnings = _export_layer(stored, kind, draft)
        else:
            written, warnings = _export_table(stored, kind, draft), []
    return Receipt([f"Wrote {path.with_name(file.name)}: {amount}." for file, amount in written.items()], warnings)


def _export_table(stored: StoredFarm, kind: TableKind, path: Path) -> Written:
    rows = stored.tables[kind].rows
    columns = spell_rows(rows)
    if kind is TableKind.LOG:
        columns = {_KEPT_NOTES if name == work.notes.name else name: cells for name, cells in columns.items()}
        columns[work.restates.name] = [f"entry {each}" for each in stored.tables[kind].ids.tolist()]
    match path.suffix.lower():
        case ".csv":
            write_table(path, columns)
        case ".xlsx":
            _write_workbook(path, kind, columns)
        case _:
            raise InputError(f"{path.name} names no format for a table. End it in .csv or .xlsx.")
    return {path: counted(rows.size, "row")}


def _export_layer(stored: StoredFarm, layer: Layer, path: Path) -> tuple[Written, list[Problem]]:
    held = stored.layers[layer]
    if held.photo:
        from spreadable.files.maps.photo_files import write_photo  # Loads Rasterio.

        write_photo(path, held.photo)
        return {path: "a photo"}, []
    features, rasters = held.table.rows, list(held.rasters.values())
    as_raster = path.suffix.lower() in _RASTER_ENDINGS
    wanted, left_out = (rasters, features) if as_raster else (features, rasters)
    otherwise = "shapes: export to .gpkg or .geojson" if as_raster else "rasters: export to .tif"
    if not wanted:
        raise InputError(f"The farm holds {layer} only as {otherwise}.")
    if as_raster:
        written = _export_rasters(rasters, path, "ft" if layer is Layer.BEDROCK else "m")
    elif layer is Layer.FIELDS:
        written = _export_fields(stored, path)
    else:
        write_layer(layer, features, path)
        written = {path: counted(len(features), "feature")}
    return written, [Problem(f"The farm also holds {layer} as {otherwise}.")] if left_out else []


def _export_rasters(rasters: Sequence[Raster], path: Path, unit: str) -> Written:
    paths = [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, len(rasters) + 1))]
    for each, raster in zip(paths, rasters, strict=True):
        write_raster(each, raster, unit)
    return dict.fromkeys(paths, "a raster")


def _export_fields(stored: StoredFarm, path: Path) -> Written:
    """Write the boundaries to `path`, and any fields that have none to a table beside it."""
    mapped, written = stored.snapshot.site.fields, {}
    table = path.with_name(f"{path.stem}-no-boundary.csv") if mapped or path.suffix.lower() != ".csv" else path
    if mapped:
        write_layer(Layer.FIELDS, mapped, path)
        written[path] = counted(len(mapped), "field")
    if stored.snapshot.unbounded:
        facts = spell_rows(stored.snapshot.fields.take(np.arange(len(mapped), stored.snapshot.fields.size)))
        write_table(table, {"field": stored.snapshot.unbounded, **facts})
        written[table] = f"{counted(len(stored.snapshot.unbounded), 'field')} with no boundary"
    return written


def write_layer(layer: Layer, features: Features, path: Path) -> None:
    columns = {"field" if layer is Layer.FIELDS else "name": features.names, **spell_rows(features.facts)}
    if path.suffix.lower() == ".zip":
        columns = {SHORT_NAMES.get(name, name): cells for name, cells in columns.items()}
    write_features(path, layer.value, features.shapes, columns)


def write_table(path: Path, columns: Mapping[str, Sequence[str | None]]) -> None:
    """Write a CSV file. A cell that begins like a formula gains an apostrophe, so that it is not run."""
    guarded = [[cell and inert(cell) for cell in cells] for cells in columns.values()]
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as out:
        csv.writer(out).writerows([list(columns), *zip(*guarded, strict=True)])


def _write_workbook(path: Path, title: str, columns: Mapping[str, Sequence[str | None]]) -> None:
    """Write one sheet, in which only amounts are numbers: a name stays text, whatever it looks like."""
    with saving(path) as out, xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet(title)
        sheet.write_row(0, 0, list(columns), book.add_format({"bold": True}))
        for place, (name, cells) in enumerate(columns.items()):
            is_amount = isinstance(EVERY_FACT.get(name), NumberFact)
            for row, cell in enumerate(cells, 1):
                if cell and is_amount and _SHORT_NUMBER.fullmatch(cell):
                    sheet.write_number(row, place, float(cell))
                elif cell:
                    sheet.write_string(row, place, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
