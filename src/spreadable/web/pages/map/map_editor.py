"""The card beside the map in which one thing at a time is drawn or changed."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from nicegui import ui

from spreadable.api.screens.sketches import ShapeType
from spreadable.web.pages.map.map_canvas import MapCanvas
from spreadable.web.parts.panes import Pane, busy, is_second_click, on_single_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, button, text

if TYPE_CHECKING:
    from spreadable.store.receipts import Receipt

Geometry = Mapping[str, Any]
"""A GeoJSON geometry."""
Work = Callable[[], "Receipt | None"]
_FOCUS = """(card => {
  scrollTo({top: 0});
  if (matchMedia('(hover: hover)').matches) card.querySelector('.first input')?.select();
})(getHtmlElement(%d))"""
_PRESS_FIRST = """({target, currentTarget}) => target.matches('input:not([role=combobox])')
  && currentTarget.querySelector(':scope > .actions:last-child button').click()"""


class MapEditor:
    """The editing card. While it is open it takes the map's clicks, and the rest of its column is hidden."""

    def __init__(self, session: FarmSession, canvas: MapCanvas, closed: Callable[[], object]) -> None:
        self.session, self.canvas, self._closed = session, canvas, closed
        self._card = box("editor pane", "section").props("aria-label=Editor")
        self._card.on("keydown.enter", js_handler=_PRESS_FIRST)
        self._errors, self._question = Pane(session.cures), box("pane")
        self.is_open = False
        self.geometry: Geometry | None = None
        """The sketch as the user last left it. None until it is a shape, or has been changed."""
        self.on_sketch: Callable[[], Any] = lambda: None
        self.on_pick: Callable[[Geometry], Any] = lambda _: None
        canvas.on(sketched=self._sketched)

    @contextmanager
    def open(self, title: str, hint: str) -> Iterator[None]:
        """Show the controls that the block adds, in place of any others."""
        self._forget()
        self.is_open = True
        with self._card:
            text(title, tag="h2")
            text(hint, "soft small")
            yield
        self._card.client.run_javascript(f"setTimeout(() => {_FOCUS % self._card.id})")

    def sketch(self, shape_type: ShapeType, geometry: Geometry | None = None) -> None:
        """Start drawing a new shape on the map, or make `geometry` editable."""
        self.canvas.call("begin", shape_type, geometry, of="farmSketch")

    def sketch_button(self, label: str, function: str, icon: str) -> None:
        """Add a button for a function of static/sketch.js."""
        button(label, icon=icon).props("flat dense", remove="outline").on(
            "click", js_handler=f"() => farmSketch.{function}()"
        )

    def actions(self) -> ui.element:
        """Add the place for the form's errors and questions, and return the row for its buttons."""
        self._errors, self._question = Pane(self.session.cures), box("pane asking")
        return box("actions")

    @contextmanager
    def ask(self, question: str, way_back: str) -> Iterator[None]:
        """Put a question in place of the form's buttons. The block adds the buttons that answer it."""
        with self._question.clear(), box("trouble warning").props("role=alertdialog aria-label=Question"):
            text(question)
            with box("actions"):
                yield
                on_single_click(button(way_back), self._question.clear)

    def store_button(
        self,
        label: str,
        prepare: Callable[[], Awaitable[Work | None]],
        then: Callable[[], object] | None = None,
        *,
        main: bool = True,
    ) -> ui.button:
        """Add a button that makes the change which `prepare` returns, if any, closes the card and calls `then`."""

        def finish() -> None:
            if not control.is_deleted:
                self.close()
                with self._card:  # It hides the column's controls, which are about to be replaced.
                    text("Saved. Judging the map again…", "soft").props("role=status")
                if then:
                    then()

        async def store() -> None:
            if is_second_click(control):
                return
            with busy(control, self._errors):
                if work := await prepare():
                    await self.session.change(work, then=finish)
            if not self.is_open:
                self._card.clear()

        control = button(label, main=main)
        return on_single_click(control, store)

    def close(self) -> None:
        self._forget()
        self._closed()

    def _forget(self) -> None:
        self.is_open, self.geometry, self.on_sketch, self.on_pick = False, None, lambda: None, lambda _: None
        self.canvas.call("stop", of="farmSketch")
        self._card.clear()

    def _sketched(self, geometry: Geometry | None) -> Any:
        self.geometry = geometry
        if self.is_open:
            self._question.clear()
        return self.on_sketch()
