"""The form that adds, changes or removes a field or a feature on the map."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from nicegui import ui

from spreadable.api.screens import sketches
from spreadable.api.screens.form_values import option_words
from spreadable.api.screens.sketches import Drawable, ShapeType, SketchReview
from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact
from spreadable.facts.soil import bedrock_ft, water_table_in
from spreadable.land.site import Layer
from spreadable.web.pages.map.map_editor import MapEditor, Work
from spreadable.web.parts.forms import after_typing, fact_control, label_of
from spreadable.web.parts.panes import on_single_click
from spreadable.web.parts.widgets import LOOK, box, button, text

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

_TO_DRAW = {
    ShapeType.POINT: "Click its place on the map, or paste its coordinates.",
    ShapeType.LINE: "Click along it on the map.",
    ShapeType.AREA: "Click each corner on the map. For a rectangle, two opposite corners will do.",
}
_RESHAPE = "Drag a corner to move it, or click it to take it out. Drag a small dot to add one. Zoom in if none show."
_FEW_OPTIONS = 5


class FeatureForm:
    """The form for one feature. Making it opens it in `editor`."""

    def __init__(
        self,
        editor: MapEditor,
        what: Drawable,
        stored: Mapping[str, Any] | None = None,
        *,
        name: str = "",
        another: Callable[[], object] | None = None,
    ) -> None:
        """`stored` is the feature to change: its `name`, `geometry`, and unless it is a field, its `id` and `facts`.

        A new one starts with `name`. `another` starts the next of its kind.
        """
        self._editor, self._what, self._stored, self._farm = editor, what, stored or {}, editor.session.farm
        self._place: ui.input | None = None
        self._echo = ""
        """The coordinates last copied from the map into the input, kept to tell them from typed ones."""
        is_point, is_field = what.shape_type is ShapeType.POINT, what.kind == Layer.FIELDS
        hint = _TO_DRAW[what.shape_type] if is_point or not stored else _RESHAPE
        title = (
            f"Boundary of {stored['name']}"
            if stored and is_field
            else f"{'Edit' if stored else 'New'} {what.name.lower()}"
        )
        with editor.open(title, hint):
            self._size = text("", "size").props("role=status")
            self._doubts = text("", "doubts small")
            with box("actions tight"):
                if not is_point and not stored:
                    editor.sketch_button("Take back a click", "takeBack", "undo")
                if what.shape_type is ShapeType.AREA:
                    editor.sketch_button("Cut out a part", "cutHole", "content_cut")
            self._name = ui.input("Name" if is_field else "Name, if any", value=self._stored.get("name", name))
            self._name.props(LOOK).classes("first" * is_field).set_visibility(not (stored and is_field))
            self._facts = {
                each.name: _ask(each, self._stored.get("facts", {}).get(each.name, "")) for each in what.facts
            }
            if is_point:
                self._place = ui.input("Latitude, longitude", on_change=after_typing(self._follow_typing)).props(LOOK)
            with editor.actions():
                editor.store_button("Save", partial(self._prepare, None))
                if another:
                    editor.store_button("Save, draw another", partial(self._prepare, another), another, main=False)
                button("Cancel", editor.close)
                if stored and not is_field:
                    on_single_click(button("Remove", icon="delete"), self._ask_to_remove)
        editor.sketch(what.shape_type, self._stored.get("geometry"))
        editor.on_sketch = self._follow_sketch
        self._write_place()

    @property
    def _geometry(self) -> Mapping[str, Any] | None:
        return self._editor.geometry or self._stored.get("geometry")

    def _write_place(self) -> None:
        if self._place and (geometry := self._geometry) and geometry["type"] == ShapeType.POINT:
            self._echo = "{1:.6f}, {0:.6f}".format(*geometry["coordinates"])
            self._place.set_value(self._echo)

    def _typed_point(self) -> Mapping[str, Any] | None:
        """Return the place in the box, unless it is the map's. Raises `InputError` if it cannot be read."""
        return sketches.point_at(self._place.value) if self._place and self._place.value != self._echo else None

    def _follow_typing(self) -> None:
        with suppress(InputError):  # It may be half typed, and Save says what is wrong.
            if not self._size.is_deleted and (point := self._typed_point()):
                self._editor.canvas.call("moveTo", *point["coordinates"][::-1], of="farmSketch")

    async def _follow_sketch(self) -> None:
        self._write_place()
        geometry, size, doubts = self._editor.geometry, "", list[str]()
        with suppress(InputError):
            if geometry:
                _, size, doubts, _ = await self._review(geometry)
        if geometry is self._editor.geometry and not self._size.is_deleted:
            _rewrite(self._size, size)
            _rewrite(self._doubts, " ".join(doubts))

    async def _review(self, geometry: Mapping[str, Any]) -> SketchReview:
        kind, name = self._what.kind, self._stored.get("name", "")
        return await self._editor.session.in_thread(lambda: sketches.review(self._farm.snapshot, kind, geometry, name))

    async def _prepare(self, then: Callable[[], object] | None) -> Work | None:
        """Return a function that stores the form; or, if the shape is doubtful, ask the user and return None."""
        moved = self._typed_point() or self._editor.geometry
        if not (geometry := moved or self._geometry):
            raise InputError(f"It is not on the map yet. {_TO_DRAW[self._what.shape_type]}")
        self._read_facts()
        review = await self._review(geometry)
        if not (moved and review.doubts):
            return await self._storing(review.shape)
        with self._editor.ask(f"{' '.join(review.doubts)} Is that right?", "Change it"):
            if review.trimmed:
                self._editor.store_button("Trim it to fit", partial(self._storing, review.trimmed), then)
            self._editor.store_button("Save it as drawn", partial(self._storing, review.shape), then, main=False)
        return None

    def _read_facts(self) -> dict[str, str]:
        facts = {**self._stored.get("facts", {}), **{name: read() for name, read in self._facts.items()}}
        if self._what.kind == Layer.BEDROCK and not self._stored and not any(facts.values()):
            raise InputError("Give the depth to bedrock.")
        return facts

    async def _storing(self, shape: "BaseGeometry") -> Work:
        store = partial(self._farm.redraw, id=self._stored.get("id")) if self._stored else self._farm.draw
        return partial(store, self._what.kind, shape, name=self._name.value, facts=self._read_facts())

    def _ask_to_remove(self) -> None:
        async def erasing() -> Work:
            return partial(self._farm.erase, self._what.kind, name=self._stored["name"], id=self._stored["id"])

        with self._editor.ask(f"Remove this {self._what.name.lower()} from the map?", "Keep it"):
            self._editor.store_button("Remove it", erasing)


def _rewrite(element: ui.element, words: str) -> None:
    with element.clear():
        if words:
            text(words, tag="span")


def _ask(fact: AnyFact, value: str) -> Callable[[], str]:
    """Add the controls for a fact, and return what reads them."""
    if fact is bedrock_ft or fact is water_table_in:
        return _ask_depth(fact, value)
    if isinstance(fact, ChoiceFact) and len(fact.options) <= _FEW_OPTIONS and value in ("", *fact.options):
        with box("choices").props(f"role=group aria-label='{label_of(fact.name)}'"):
            text(label_of(fact.name), "soft small")
            options = {each: option_words(fact).get(each, each) for each in fact.options}
            chosen = ui.toggle(options, value=value or None, clearable=True).props("no-caps unelevated")
        return lambda: chosen.value or ""
    control = fact_control(fact, value)
    return lambda: control.value or ""


def _ask_depth(fact: NumberFact, value: str) -> Callable[[], str]:
    """Add a box and its unit, which starts unchosen."""

    with box("depth choices"):
        depth = ui.input(label_of(fact.name), value=value, placeholder="4, 3-5 or >5").props(LOOK)
        unit = ui.toggle({"ft": "feet", "in": "inches"}, value=fact.unit.symbol if value else None)
        unit.props("no-caps unelevated")
    if fact is bedrock_ft:
        text("If the probe met no rock, give its length as >5.", "soft small")
    return lambda: sketches.with_unit(fact, depth.value, unit.value)
