"""What a farm holds and lacks, and what is proposed for it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import shapely

from spreadable.facts.forecast import local
from spreadable.facts.soil import field, risk_rank
from spreadable.farm.contents import Contents
from spreadable.farm.kinds import TableKind
from spreadable.farm.log.history import spelled
from spreadable.farm.store.origins import Origin
from spreadable.farm.store.spelling import spell, spell_rows
from spreadable.farm.store.tables import TableHolding
from spreadable.farm.wording import counted
from spreadable.judging.known import words
from spreadable.land.site import ACRE, FOOT, Layer
from spreadable.reports.layout import columns, paragraph, plain

if TYPE_CHECKING:
    from spreadable.farm.proposals import Proposal


def as_dict(contents: Contents) -> dict[str, Any]:
    facts = spell_rows(contents.fields)
    names = facts.pop(field.name, [])
    acres = [*(shapely.area(contents.site.fields.shapes) / ACRE).tolist(), *[None] * len(contents.unbounded)]
    return {
        "farm": contents.name,
        "facts": {fact.name: spell(fact, value) for fact, value in contents.settings.items()},
        "fields": [
            {
                "field": name,
                "acres": acres[row],
                "facts": {fact: cells[row] for fact, cells in facts.items() if cells[row]},
            }
            for row, name in enumerate(names)
        ],
        "layers": {layer: _layer_dict(contents, layer) for layer in Layer},
        "tables": {kind: _table_dict(holding) for kind, holding in contents.held_tables.items()},
        "forecasts": [
            {"cell": each.cell, "issued": local(each.issued).isoformat(), "source": each.source, "fields": each.fields}
            for each in contents.forecasts
        ],
        "answers": spelled(contents.answers),
        "missing": contents.missing,
    }


def _layer_dict(contents: Contents, layer: Layer) -> dict[str, Any]:
    holding, complete = contents.held[layer], contents.site.complete.get(layer)
    is_fields = layer is Layer.FIELDS
    return {
        "features": len(contents.site.fields) if is_fields else int(holding.table.has_place.sum()),
        "rasters": len(holding.rasters),
        "placeless": contents.unbounded if is_fields else holding.table.placeless,
        "confirmed": holding.confirmation and holding.confirmation.time,
        "complete_for_fields": None if complete is None else int(complete.sum()),
        "imports": list(map(_origin_dict, holding.imports.values())),
    }


def _table_dict(holding: TableHolding) -> dict[str, Any]:
    return {"rows": holding.rows.size, "imports": list(map(_origin_dict, holding.imports.values()))}


def _origin_dict(origin: Origin) -> dict[str, Any]:
    keys = ("file", "folder", "layers", "digest", "crs", "time", "version", "clipped")
    return {key: getattr(origin, key) for key in keys}


def lines(contents: Contents) -> Iterator[str]:
    acres = shapely.area(contents.site.fields.shapes).sum() / ACRE
    yield plain(f"{contents.name}: {counted(contents.fields.size, 'field')}, {acres:,.1f} acres mapped")
    yield from columns((fact.name, words(fact, value)) for fact, value in contents.settings.items())
    held = [line for layer in Layer for line in _layer_lines(contents, layer)]
    held += (line for kind, holding in contents.held_tables.items() for line in _table_lines(kind, holding))
    held += _forecast_lines(contents)
    held += [("answers", f"for {counted(contents.answers.size, 'field')}")] * bool(contents.answers.size)
    if held:
        yield "\nHolds"
        yield from columns(held)
    yield "\nMissing" if contents.missing else "\nNothing is missing."
    yield from (f"  {plain(gap)}" for gap in contents.missing)  # Not wrapped, so that its command can be pasted.


def _layer_lines(contents: Contents, layer: Layer) -> Iterator[tuple[str, str]]:
    holding, summary = contents.held[layer], _layer_dict(contents, layer)
    if holding.is_empty and not holding.imports and not holding.confirmation:
        return
    amounts = [counted(summary[f"{thing}s"], thing) for thing in ("feature", "raster") if summary[f"{thing}s"]]
    parts = amounts or ["none on the map"]
    if holding.confirmation:
        parts.append(f"confirmed {holding.confirmation.time[:10]}")
    if summary["complete_for_fields"]:
        parts.append(
            f"complete for {summary['complete_for_fields']:,} of {counted(len(contents.site.fields), 'field')}"
        )
    yield layer, ", ".join(parts)
    yield from map(_origin_line, holding.imports.values())
    if summary["placeless"]:
        yield "", f"with no place: {', '.join(summary['placeless'])}"


def _table_lines(kind: TableKind, holding: TableHolding) -> Iterator[tuple[str, str]]:
    if holding.rows.size or holding.imports:
        names = holding.rows.given(field).names()
        fields = len(set(names.codes[names.stated].tolist()))
        yield kind, counted(holding.rows.size, "row") + (f" for {counted(fields, 'field')}" if fields else "")
        yield from map(_origin_line, holding.imports.values())


def _forecast_lines(contents: Contents) -> Iterator[tuple[str, str]]:
    if kept := contents.forecasts:
        days = dict.fromkeys(f"{local(each.issued):%Y-%m-%d}" for each in (kept[0], kept[-1]))
        cells = len({each.cell for each in kept})
        yield "forecasts", f"{len(kept):,} kept for {counted(cells, 'grid cell')}, issued {' to '.join(days)}"


def _origin_line(origin: Origin) -> tuple[str, str]:
    details = (str(origin), origin.crs, origin.time[:10], origin.clipped and "read only near the fields")
    return "", "from " + " · ".join(each for each in details if each)


def proposal_lines(proposal: "Proposal") -> Iterator[str]:
    features = proposal.features
    for row, (shape, name) in enumerate(zip(features.shapes, features.names, strict=True)):
        if shape is None:
            gist = words(risk_rank, features.facts.given(risk_rank).at(row))
        else:
            gist = f"{shape.area / ACRE:,.2f} acres" if shape.area else f"{shape.length / FOOT:,.0f} ft long"
        yield plain(f"{name}: {gist}")
        for reason in proposal.reasons[row]:
            yield from paragraph(reason, indent=2)
    yield from map(plain, proposal.remarks)
