"""Telling the user what happened, and showing work while it is under way."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from nicegui import html, ui

from spreadable.errors import InputError
from spreadable.store.changes import Receipt
from spreadable.web.desk import file_name
from spreadable.web.wording import for_the_page

T = TypeVar("T")
_TOLD = 3


def tell(receipt: Receipt) -> None:
    ui.notify(for_the_page(" ".join(receipt.notes)), multi_line=True, timeout=4_000, classes="passing")
    for trouble in [*receipt.next_steps, *receipt.problems, *receipt.warnings][:_TOLD]:
        ui.notify(for_the_page(str(trouble)), type="warning", multi_line=True, close_button="OK", timeout=15_000)


def complain(error: InputError) -> None:
    ui.notify(for_the_page(str(error)), type="negative", multi_line=True, close_button="OK", timeout=20_000)


def text(words: str, classes: str = "", tag: str = "p") -> ui.element:
    """Whatever the words are, they stay text."""
    element: ui.element = getattr(html, tag)(words)
    return element.classes(classes)


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def button(
    label: str, on_click: Callable[..., object] | None = None, icon: str | None = None, *, main: bool = False
) -> ui.button:
    return ui.button(label, on_click=on_click, icon=icon).props(f"no-caps {'unelevated' if main else 'outline'}")


def empty(title: str, words: str, link: tuple[str, str] | None = None) -> None:
    """Says why there is nothing to show, and what to do next."""
    with box("empty"):
        text(title, tag="h2")
        text(words, "soft")
        if link:
            button(link[0], main=True).props(f"href={link[1]}")


@contextmanager
def busy(control: ui.button, errors: ui.label | None = None) -> Iterator[None]:
    """The button spins while the block runs. An error goes to its place, or else to a notice."""
    control.props("loading")
    client = control.client
    try:
        if errors:
            errors.set_text("")
        yield
    except InputError as error:
        if errors:
            errors.set_text(for_the_page(str(error)))
        else:
            with client:
                complain(error)
    finally:
        if not control.is_deleted:
            control.props(remove="loading")


def error_line() -> ui.label:
    return ui.label().classes("error").props("role=alert")


class Pane(ui.element):
    """The place of some work's result. Only the latest work asked of it is shown."""

    def __init__(self, classes: str = "") -> None:
        super().__init__()
        self.classes(f"pane {classes}")
        self._turn = 0

    async def show(self, work: Awaitable[T], draw: Callable[[T], object], doing: str = "") -> None:
        """What it holds is dimmed meanwhile; or, if the work is long, gives way to the words `doing`."""
        turn = self._turn = self._turn + 1
        self.props("aria-busy=true")
        if doing:
            with self.clear(), box("empty").props("role=status"):
                ui.spinner(size="lg")
                text(doing, "soft")
        try:
            found: T | InputError = await work
        except InputError as error:
            found = error
        if turn == self._turn and not self.is_deleted:
            with self.reset():
                if isinstance(found, InputError):
                    text(for_the_page(str(found)), "error").props("role=alert")
                else:
                    draw(found)

    def reset(self) -> "Pane":
        self._turn += 1
        return self.clear().props(remove="aria-busy")


def download(label: str, name: str, make: Callable[[], Awaitable[bytes]], *, main: bool = False) -> ui.button:
    async def send() -> None:
        client = control.client
        with busy(control):
            client.download(await make(), file_name(name))

    control = button(label, send, "download", main=main)
    return control


def downloads(stem: str, endings: Mapping[str, str], make: Callable[[str], Awaitable[bytes]]) -> None:
    """A button for each label, which makes the file of its ending."""
    with box("actions"):
        for label, ending in endings.items():
            download(label, stem + ending, lambda ending=ending: make(ending))  # type: ignore[misc]
