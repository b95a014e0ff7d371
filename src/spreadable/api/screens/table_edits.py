"""Changes to one row of a `TableView`. Each is one change of the farm, and a refusal names its cell in words."""

from collections.abc import Mapping

from msgspec.structs import replace

from spreadable.api.farm_file import FarmFile
from spreadable.api.screens.form_values import unreadable
from spreadable.api.screens.table_views import TableColumn, TableRow, TableView, table_view
from spreadable.errors import InputError, Problem
from spreadable.facts import crop, records, soil, work
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import Kind, TableKind, spoken_kind
from spreadable.farm.names import NOWHERE, Names, used
from spreadable.farm.row_keys import KEYS
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key
from spreadable.phrases import listed
from spreadable.store.receipts import Receipt

_FIELD, _DATE, _YEAR = soil.field.name, work.date.name, crop.crop_year.name
_ONE_ROW_A_KEY = (Layer.FIELDS, TableKind.SOURCES, TableKind.HERD)


class CellError(InputError):
    """A cell that cannot be stored. `column` is the name of its fact."""

    def __init__(self, column: TableColumn, why: str) -> None:
        super().__init__(f"{column.heading}: {why}")
        self.column = column.name


def row_name(kind: Kind, cells: Mapping[str, str]) -> str:
    """Return what tells a row from the others, such as "Home, 2027"."""
    return ", ".join(filter(None, (cells.get(fact.name) for fact in KEYS[kind]))) or "a row"


def add_row(farm: FarmFile, kind: Kind, cells: Mapping[str, str]) -> Receipt:
    """Add a row. A second row for a field's year or day is stored as another crop, sample or dressing."""
    view, given = table_view(farm, kind), {name: cell.strip() for name, cell in cells.items() if cell.strip()}
    _vet(farm, view, {each.name: given.get(each.name, "") for each in view.columns} | given, given)
    what = f"Added {row_name(kind, given)} to the {spoken_kind(kind)}"
    with farm.one_change(what):
        receipt = farm.set_row(kind, given, add=True)
    is_second = kind is TableKind.CROPS and any(_has_key(kind, each.cells, given) for each in view.rows)
    return replace(receipt, notes=[f"{what}{', as a second crop in that year' * is_second}."])


def change_cell(farm: FarmFile, kind: Kind, number: int, name: str, typed: str) -> Receipt:
    """Store `typed` in the column `name` of row `number`. A blank clears it. A rename carries its records along."""
    view, typed = table_view(farm, kind), typed.strip()
    row, column = _row(view, number), _columns(view)[name]
    others = view._replace(rows=[each for each in view.rows if each is not row])
    _vet(farm, others, {name: typed}, {**row.cells, name: typed})
    if kind is Layer.FIELDS and name == _FIELD:
        return farm.rename_field(row.cells[_FIELD], typed)
    if name == soil.field_acres.name and row.cells[_FIELD] in farm.snapshot.site.fields.names:
        raise CellError(column, "It is measured from the boundary. Redraw that on the map.")
    if kind is TableKind.SOURCES and name == work.source.name and farm.snapshot.source_names.place(typed) == NOWHERE:
        return farm.rename_source(row.cells[name], typed)
    was, now = row.cells.get(name) or "blank", typed or "blank"
    what = f"Changed {row_name(kind, row.cells)} in the {spoken_kind(kind)}: {column.heading}, from {was} to {now}"
    with farm.one_change(what):
        receipt = farm.set_row(kind, {name: typed}, row=number)
    is_renamed = kind is TableKind.SOURCES and name == work.source.name and name_key(was) != name_key(typed)
    left = _still_named(farm, was) if is_renamed else []
    return replace(receipt, notes=[f"{what}."], warnings=[*receipt.warnings, *left])


def remove_row(farm: FarmFile, kind: Kind, number: int) -> Receipt:
    what = f"Removed {row_name(kind, _row(table_view(farm, kind), number).cells)} from the {spoken_kind(kind)}"
    with farm.one_change(what):
        receipt = farm.remove(kind, row=number)
    return replace(receipt, notes=[f"{what}."])


def _still_named(farm: FarmFile, source: str) -> list[Problem]:
    """Return a warning if the log, herd or tracks still name `source`, one of whose analyses was just renamed."""
    tables = {"the log": TableKind.LOG, "the herd": TableKind.HERD, "a track": TableKind.TRACK}
    names = {words: used(farm.snapshot.tables[kind][work.source]) for words, kind in tables.items()}
    if not (records := [each for each, own in names.items() if Names(own).place(source) != NOWHERE]):
        return []
    message = f'"{source}" is still the name in {listed(records)}, where this analysis no longer counts.'
    return [Problem(message, "Undo this, or change the name there too.")]


def _columns(view: TableView) -> dict[str, TableColumn]:
    return {each.name: each for each in (*view.columns, *view.other_columns)}


def _row(view: TableView, number: int) -> TableRow:
    if not (row := next((each for each in view.rows if each.number == number), None)):
        raise InputError("That row has been removed in the meantime.")
    return row


def _has_key(kind: Kind, one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    return all(name_key(one.get(fact.name, "")) == name_key(other.get(fact.name, "")) for fact in KEYS[kind])


def _vet(farm: FarmFile, view: TableView, changed: Mapping[str, str], whole: Mapping[str, str]) -> None:
    """Raise `CellError` for the first of the `changed` cells that is wrong. `view` has the table's other rows."""
    kind, columns = view.kind, _columns(view)
    for name, typed in changed.items():
        if why := _why_not(farm, kind, columns[name], typed):
            raise CellError(columns[name], why)
    if kind is TableKind.FERTILIZER and not (whole.get(_DATE) or whole.get(_YEAR)):
        raise CellError(columns[_DATE], "Give the day on which it went on, or is to.")
    keys = [fact.name for fact in KEYS[kind] if fact.name in changed]
    if keys and kind in _ONE_ROW_A_KEY and any(_has_key(kind, each.cells, whole) for each in view.rows):
        raise CellError(columns[keys[0]], f'"{row_name(kind, whole)}" has a row already. Change that one.')


def _why_not(farm: FarmFile, kind: Kind, column: TableColumn, typed: str) -> str | None:
    if not typed:
        return "This must be filled in." if column.is_required else None
    if column.name == _FIELD and kind is not Layer.FIELDS:
        names = farm.snapshot.known_fields
        if names.place(typed) == NOWHERE:
            cure = f'The nearest is "{names.nearest(typed)}".' if names else "Add it to the fields first."
            return f'The farm has no field "{typed}". {cure}'
    if column.name == records.crop.name and typed not in column.options:
        return f'"{typed}" is not a crop in the tables of A2809. Choose the nearest one.'
    return unreadable(EVERY_FACT[column.name], typed)
