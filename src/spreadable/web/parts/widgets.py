"""The plain elements that every page is built from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ParamSpec

from nicegui import html, ui

from spreadable.web.parts.spanish import say

P = ParamSpec("P")
LOOK = "outlined dense stack-label hide-bottom-space"
"""The Quasar properties of every input."""


def text(words: str, classes: str = "", tag: str = "p") -> ui.element:
    """Add `words` as text, never as HTML."""
    element: ui.element = getattr(html, tag)(words)
    return element.classes(classes)


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


class SteadyBox(ui.element):
    """A box that is redrawn only when its content changes, since a click on a replaced control would be lost."""

    def __init__(self, classes: str = "pane", tag: str = "div") -> None:
        super().__init__(tag)
        self.classes(classes)
        self._shown: object = None

    def show(self, draw: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        """Fill it by calling `draw`, unless it was last filled by the same function and arguments."""
        if (draw, args, kwargs) != self._shown:
            self._shown = draw, args, kwargs
            with self.clear():
                draw(*args, **kwargs)


def folded(summary: str) -> ui.element:
    """Add a box that shows only `summary` until it is opened."""
    with box("", "details") as details:
        text(summary, tag="summary")
    return details


def button(
    label: str, on_click: Callable[..., object] | None = None, icon: str | None = None, *, main: bool = False
) -> ui.button:
    return ui.button(label, on_click=on_click, icon=icon).props(f"no-caps {'unelevated' if main else 'outline'}")


def link_button(label: str, address: str, icon: str | None = None, *, main: bool = False) -> ui.button:
    control = button(label, icon=icon, main=main)
    control.props["href"] = address
    return control


def choice(options: Iterable[str] | Mapping[Any, str], label: str, value: Any = None, **more: Any) -> ui.select:
    listed = dict(options) if isinstance(options, Mapping) else list(options)
    # A list takes the focus back when it has faded out, and so would swallow what is typed next.
    return ui.select(listed, label=label, value=value, **more).props(f"{LOOK} options-dense transition-duration=0")


def empty(title: str, words: str, link: tuple[str, str] | None = None) -> None:
    """Say why there is nothing to show. `link` is the label and the address of the next step."""
    with box("empty"):
        text(title, tag="h2")
        text(words, "soft")
        if link:
            link_button(*link, main=True)


def figures(values: Mapping[str, str]) -> ui.element:
    """Add a row of large figures, each with its label."""
    with box("figures", "dl") as row:
        for label, value in values.items():
            with box(""):
                text(label, tag="dt")
                text(value, tag="dd")
    return row


@contextmanager
def open_dialog(classes: str = "", props: str = "") -> Iterator[ui.dialog]:
    """Show what the block adds in a card over the page. It outlasts the element that opened it."""
    with ui.context.client.content, ui.dialog(value=True).props(props) as dialog, box(f"card stack {classes}"):
        yield dialog


async def confirmed(question: str, consequence: str, action: str) -> bool:
    """Return whether the user pressed the button labelled `action`, and not Cancel."""
    with open_dialog("confirmation", "no-backdrop-dismiss") as dialog:
        text(question, tag="h2")
        text(consequence, "soft")
        with box("actions"):
            button(say("Cancel"), dialog.close)
            button(action, lambda: dialog.submit(True), main=True)
    answer = await dialog
    if not dialog.is_deleted:
        dialog.delete()
    return bool(answer)
