"""The menu and the forms that reshape, rename, split, merge, retire and remove a field."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from nicegui import ui

from spreadable.api.screens import geojson, sketches
from spreadable.api.screens.sketches import FIELD, ShapeType
from spreadable.errors import InputError
from spreadable.land.site import Layer
from spreadable.web.pages.map.feature_form import FeatureForm
from spreadable.web.pages.map.map_editor import Geometry, MapEditor, Work
from spreadable.web.parts.widgets import LOOK, box, button, choice

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Choose = Callable[[str | None], object]
"""A callback that is given the field to show once the change is made."""


class FieldMenu:
    """The "Edit field" menu. It is built only once, so that it stays open while the answer under it is redrawn."""

    def __init__(self, editor: MapEditor, choose: Choose) -> None:
        self._field, self._others = "", list[str]()
        self._boundary: Geometry | None = None
        forms: dict[str, Callable[[], object]] = {
            "Draw its boundary": lambda: FeatureForm(editor, FIELD, name=self._field),
            "Change the boundary": lambda: FeatureForm(
                editor, FIELD, {"name": self._field, "geometry": self._boundary}
            ),
            "Split": lambda: _split(editor, self._field, choose),
            "Merge": lambda: _merge(editor, self._field, choose, self._others),
            "Rename": lambda: _rename(editor, self._field, choose),
            "Retire": lambda: _retire(editor, self._field, choose),
            "Remove": lambda: _remove(editor, self._field, choose),
        }
        with button("Edit field", icon="edit").props("flat", remove="outline"), ui.menu():
            self._items = [ui.menu_item(label, form).props("role=menuitem") for label, form in forms.items()]

    def point_at(self, field: str, boundary: Geometry | None, mapped: Sequence[str]) -> None:
        """Make it the menu of `field`. `mapped` names all the fields that have a boundary."""
        self._field, self._boundary, self._others = field, boundary, [each for each in mapped if each != field]
        applies = (not boundary, boundary, boundary, boundary and self._others)
        for item, is_offered in zip(self._items, applies, strict=False):
            item.set_visibility(bool(is_offered))


def _rename(editor: MapEditor, field: str, choose: Choose) -> None:
    async def renaming() -> Work:
        return partial(editor.session.farm.rename_field, field, name.value)

    async def aliasing() -> Work:
        return partial(editor.session.farm.alias_field, field, name.value)

    with editor.open(f"Rename {field}", "Its records follow it, and the old name still finds it."):
        name = ui.input("New name", value=field).props(LOOK).classes("first")
        with editor.actions():
            editor.store_button("Rename", renaming, lambda: choose(name.value.strip()))
            editor.store_button("Add as another name", aliasing, main=False)
            button("Cancel", editor.close)


def _split(editor: MapEditor, field: str, choose: Choose) -> None:
    farm, names = editor.session.farm, dict[str, ui.input]()

    async def cut() -> "dict[str, BaseGeometry]":
        if not (line := editor.geometry):
            raise InputError("Draw the line first, from one edge of the field to another.")
        return await editor.session.in_thread(lambda: sketches.split_by_line(farm.snapshot, field, line))

    async def follow_line() -> None:
        line, pieces = editor.geometry, {}
        with suppress(InputError):  # The line may be half drawn, and Split says what is wrong.
            pieces = await cut()
        outlines = await editor.session.in_thread(geojson.outlines_of, pieces)
        if line is not editor.geometry or listed.is_deleted:
            return
        if outlines:
            editor.canvas.outline(outlines)
        for name, control in names.items():
            control.set_visibility(name in pieces)
        for name, shape in pieces.items():
            with listed:
                control = names[name] = names.get(name) or ui.input(value=name).props(LOOK)
            control.set_label(f"Name of the {sketches.size_in_words(shape)}")

    async def splitting() -> Work:
        pieces = await cut()
        named = {names[name].value.strip() if name in names else name: shape for name, shape in pieces.items()}
        if len(named) < len(pieces):
            raise InputError("Two of the pieces have one name. Give each its own.")
        return partial(farm.split_field, field, named)

    with editor.open(f"Split {field}", "Click along the line where it divides. Each piece keeps its ground's history."):
        with box("actions tight"):
            editor.sketch_button("Take back a click", "takeBack", "undo")
        listed = box("pane")
        with editor.actions():
            editor.store_button("Split", splitting, partial(choose, None))
            button("Cancel", editor.close)
    editor.sketch(ShapeType.LINE)
    editor.on_sketch = follow_line


def _merge(editor: MapEditor, field: str, choose: Choose, others: Sequence[str]) -> None:
    """Open the form that merges `field` with any of the fields `others`."""
    farm, in_thread = editor.session.farm, editor.session.in_thread

    async def mark() -> None:
        chosen = [field, *parts.value]
        editor.canvas.outline(await in_thread(lambda: geojson.outlines_of(sketches.boundaries(farm.snapshot, chosen))))

    async def toggle(point: Geometry) -> None:
        if (clicked := await in_thread(lambda: sketches.field_at(farm.snapshot, point))) in others:
            parts.set_value([each for each in others if (each in parts.value) != (each == clicked)])

    async def merging() -> Work:
        if not parts.value:
            raise InputError("Choose the fields to merge it with.")
        return partial(farm.merge_fields, [field, *parts.value], name.value)

    with editor.open(f"Merge {field}", "Click the other fields on the map. Each part keeps its own history."):
        parts = choice(others, "With", [], multiple=True, with_input=True, on_change=mark).props("use-chips")
        name = ui.input("Name of the whole", value=field).props(LOOK)
        with editor.actions():
            editor.store_button("Merge", merging, lambda: choose(name.value.strip()))
            button("Cancel", editor.close)
    editor.on_pick = toggle


def _retire(editor: MapEditor, field: str, choose: Choose) -> None:
    async def retiring() -> Work:
        return partial(editor.session.farm.retire_field, field)

    hint = "It leaves the map, the week and new plans. Its records stay, and count on any field drawn on its ground."
    with editor.open(f"Retire {field}?", hint), editor.actions():
        editor.store_button("Retire it", retiring, partial(choose, None))
        button("Keep it", editor.close)


def _remove(editor: MapEditor, field: str, choose: Choose) -> None:
    async def erasing() -> Work:
        return partial(editor.session.farm.erase, Layer.FIELDS, name=field)

    hint = "This is for a field that was drawn by mistake. Retire one that you no longer farm."
    with editor.open(f"Remove {field}?", hint), editor.actions():
        editor.store_button("Remove it", erasing, partial(choose, None))
        button("Keep it", editor.close)
