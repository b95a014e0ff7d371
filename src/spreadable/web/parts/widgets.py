"""The plain elements that every page is built from."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from nicegui import html, ui

from spreadable.farm.kinds import FARMERS_NAMES

LOOK = "outlined dense stack-label hide-bottom-space"
"""The Quasar properties of every input."""


def kind_name(kind: str) -> str:
    """Return a farmer's name for a layer or a table."""
    return FARMERS_NAMES.get(kind, kind.replace("-", " "))


def text(words: str, classes: str = "", tag: str = "p") -> ui.element:
    """Add `words` as text, never as HTML."""
    element: ui.element = getattr(html, tag)(words)
    return element.classes(classes)


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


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
    return ui.select(listed, label=label, value=value, **more).props(f"{LOOK} options-dense")


def empty(title: str, words: str, link: tuple[str, str] | None = None) -> None:
    """Say why there is nothing to show. `link` is the label and the address of the next step."""
    with box("empty"):
        text(title, tag="h2")
        text(words, "soft")
        if link:
            link_button(*link, main=True)
