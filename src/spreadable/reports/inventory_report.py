"""The report of what a farm holds and lacks."""

from collections.abc import Iterator
from typing import Any

import shapely

from spreadable.facts.forecast import local
from spreadable.facts.soil import field
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import words
from spreadable.land.site import ACRE, Layer
from spreadable.phrases import counted
from spreadable.reports.document import Block, Document, Heading, Item, Letterhead, Listing
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import farm_keys, letterhead
from spreadable.store.fact_text import spell, spell_rows, spelled
from spreadable.store.geopackage import StoredTable
from spreadable.store.loading import StoredFarm
from spreadable.store.provenance import Origin


def document(stored: StoredFarm) -> Document:
    farm = stored.snapshot
    acres = shapely.area(farm.site.fields.shapes).sum() / ACRE
    held = [line for layer in Layer for line in _layer_lines(stored, layer)]
    held += (line for kind, table in stored.tables.items() for line in _table_lines(kind, table))
    held += _forecast_lines(stored)
    held += [("answers", f"for {counted(farm.answers.size, 'field')}")] * bool(farm.answers.size)
    changes = (f"{each.local_time}  {each.who}  {each.what}{' (undone)' * each.undone}" for each in stored.changes)
    blocks: list[Block] = [
        Listing("The farm states", list(_settings(farm))),
        Listing("Holds", [Item(lead or " ", text) for lead, text in held]),
        Listing("Last changes", [Item("", each) for each in changes]),
        Listing("Missing", list(map(Item.of, farm.missing))) if farm.missing else Heading("Nothing is missing."),
    ]
    title = f"{farm.name}: {counted(farm.fields.size, 'field')}, {acres:,.1f} acres mapped"
    return Document(title, blocks, letterhead(farm), footer="")


def _settings(farm: FarmSnapshot) -> Iterator[Item]:
    for fact, value in farm.settings.items():
        if fact.name not in Letterhead._fields:
            yield Item("", f"{fact.label[0].upper()}{fact.label[1:]}: {words(fact, value)}")


def _layer_lines(stored: StoredFarm, layer: Layer) -> Iterator[tuple[str, str]]:
    held, summary = stored.layers[layer], _layer_dict(stored, layer)
    if held.is_empty and not held.imports and not held.confirmation:
        return
    amounts = [counted(summary[f"{thing}s"], thing) for thing in ("feature", "raster") if summary[f"{thing}s"]]
    parts = amounts or ["none on the map"]
    if held.confirmation:
        parts.append(f"confirmed {held.confirmation.time[:10]}")
    if summary["complete_for_fields"]:
        parts.append(
            f"complete for {summary['complete_for_fields']:,} of {counted(len(stored.snapshot.site.fields), 'field')}"
        )
    yield layer, ", ".join(parts)
    yield from map(_origin_line, held.imports.values())
    if summary["placeless"]:
        yield "", f"with no place: {', '.join(summary['placeless'])}"


def _table_lines(kind: TableKind, held: StoredTable) -> Iterator[tuple[str, str]]:
    if held.rows.size or held.imports:
        names = held.rows.given(field).names()
        fields = len(set(names.codes[names.stated].tolist()))
        yield kind, counted(held.rows.size, "row") + (f" for {counted(fields, 'field')}" if fields else "")
        yield from map(_origin_line, held.imports.values())


def _forecast_lines(stored: StoredFarm) -> Iterator[tuple[str, str]]:
    if kept := stored.snapshot.forecasts:
        days = dict.fromkeys(f"{local(each.issued):%Y-%m-%d}" for each in (kept[0], kept[-1]))
        cells = len({each.cell for each in kept})
        yield "forecasts", f"{len(kept):,} kept for {counted(cells, 'grid cell')}, issued {' to '.join(days)}"


def _origin_line(origin: Origin) -> tuple[str, str]:
    details = (str(origin), origin.crs, origin.time[:10], origin.clipped and "read only near the fields")
    return "", "from " + " · ".join(each for each in details if each)


def as_json(stored: StoredFarm) -> dict[str, Any]:
    facts = spell_rows(stored.snapshot.fields)
    names = facts.pop(field.name, [])
    acres = [
        *(shapely.area(stored.snapshot.site.fields.shapes) / ACRE).tolist(),
        *[None] * len(stored.snapshot.unbounded),
    ]
    return {
        **farm_keys(letterhead(stored.snapshot)),
        "facts": {fact.name: spell(fact, value) for fact, value in stored.snapshot.settings.items()},
        "fields": [
            {
                "field": name,
                "acres": acres[row],
                "facts": {fact: cells[row] for fact, cells in facts.items() if cells[row]},
            }
            for row, name in enumerate(names)
        ],
        "layers": {layer: _layer_dict(stored, layer) for layer in Layer},
        "tables": {kind: _table_dict(held) for kind, held in stored.tables.items()},
        "forecasts": [
            {
                "cell": each.cell,
                "issued": local(each.issued).isoformat(),
                "source": each.source,
                "fields": list(each.fields),
            }
            for each in stored.snapshot.forecasts
        ],
        "answers": spelled(stored.snapshot.answers),
        "changes": [each._asdict() for each in stored.changes],
        "missing": list(map(str, stored.snapshot.missing)),
        "next_steps": [each.to_dict() for each in stored.snapshot.missing],
    }


def as_csv(stored: StoredFarm) -> CsvRows:
    """Return a row for each field, with its mapped acres and its own facts."""
    fields = as_json(stored)["fields"]
    facts = dict.fromkeys(name for each in fields for name in each["facts"])
    return CsvRows.of(("field", "acres", *facts), (each["facts"] | each for each in fields))


def _layer_dict(stored: StoredFarm, layer: Layer) -> dict[str, Any]:
    held, complete = stored.layers[layer], stored.snapshot.site.complete.get(layer)
    is_fields = layer is Layer.FIELDS
    return {
        "features": len(stored.snapshot.site.fields) if is_fields else int(held.table.has_place.sum()),
        "rasters": len(held.imports if held.photo else held.rasters),
        "placeless": stored.snapshot.unbounded if is_fields else held.table.placeless,
        "confirmed": held.confirmation and held.confirmation.time,
        "complete_for_fields": None if complete is None else int(complete.sum()),
        "imports": list(map(_origin_dict, held.imports.values())),
    }


def _table_dict(held: StoredTable) -> dict[str, Any]:
    return {"rows": held.rows.size, "imports": list(map(_origin_dict, held.imports.values()))}


def _origin_dict(origin: Origin) -> dict[str, Any]:
    keys = ("file", "folder", "layers", "digest", "crs", "time", "version", "clipped")
    return {key: getattr(origin, key) for key in keys}
