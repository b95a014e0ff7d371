"""Shows an error or a warning, and each of its actions as a control or a link that carries the cure out."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlencode

from msgspec import Struct
from nicegui import app, ui

from spreadable import actions as to
from spreadable.actions import Action
from spreadable.api.farm import Farm
from spreadable.api.screens.table_views import EDITABLE, unit_of_column
from spreadable.errors import InputError, Problem
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.farm.kinds import spoken_kind
from spreadable.web.parts.forms import fact_control, label_of, on_answer
from spreadable.web.parts.spanish import say
from spreadable.web.parts.widgets import box, button, choice, folded, link_button, text

Trouble = InputError | Problem
IGNORE = "ignore"
"""The meaning of a column that is left out."""

_UNFOLDED = 3
_KEY_FACTS = {"field", "source", "group", "date", "crop_year"}
_VIEWS = {
    "map": ("See the map", "/"),
    "history": ("See the log", "/log"),
    "audit": ("See the audit", "/audit"),
    "rules": ("See the rules", "/rules"),
}
_OPTIONS = {
    "crs": "Give the coordinate system",
    "layer": "Name the layer",
    "unit": "Give the unit",
    "reason": "Give the reason",
    "forecast": "Drop in a saved forecast",
    "now": "Change the start",
    "pins": "Change the fields that must get manure",
    "bars": "Choose the fields that must get none",
    "book_values": "Use book values",
}
_FOCUS = """() => {
  const control = getHtmlElement(%d);
  control.closest("details")?.setAttribute("open", "");
  (control.querySelector("button, input") ?? control).focus();
}"""


class FarmEditor(Protocol):
    """What makes a change to the open farm, so that it can be undone."""

    @property
    def farm(self) -> Farm: ...

    async def attempt(self, work: Callable[[], Any], said: str = "") -> None: ...


class DroppedFile(Struct):
    """A file that waits to be read, and what the user has said about it."""

    path: Path
    changed: Callable[[], Any]
    """The callback that reads the file again after a choice."""
    headers: Mapping[str, str] = {}
    """Each column's header, with the words by which it is offered."""
    columns: dict[str, str] = {}
    """The meaning that the user has given each header."""
    facts: dict[str, str] = {}
    """Facts for every row that does not state its own."""

    def name_column(self, header: str, meaning: str | None) -> Any:
        self.columns[header] = meaning or IGNORE
        return self.changed()

    def set_fact(self, name: str, value: str) -> Any:
        """Set a fact for every row, or remove it if `value` is blank, and read the file again."""
        self.facts = {each: typed for each, typed in (self.facts | {name: value}).items() if typed}
        return self.changed()


class Cures(Struct, frozen=True):
    """The means that a page has to carry out actions. An action that needs another page is a link to it."""

    editor: FarmEditor | None = None
    controls: Mapping[str, ui.element] = {}
    """The page's own controls, by the fact or the keyword that each gives."""
    file: DroppedFile | None = None
    job: Callable[[Mapping[str, str]], Any] | None = None
    """A callback that sets facts of the page's job."""

    def show(self, trouble: Trouble, classes: str = "") -> None:
        """Add an error or a warning, followed by its controls."""
        is_error = isinstance(trouble, InputError)
        words = str(trouble).replace(f"{self.file.path.parent}{os.sep}", "") if self.file else str(trouble)
        with box(f"trouble {classes or ('error' if is_error else 'warning')}").props("role=alert" * is_error):
            text(words)
            self.offer(trouble.actions)

    def offer(self, actions: Sequence[Action]) -> None:
        """Add a row of controls for `actions`."""
        with box("actions"):
            for action in actions:
                if control := self._control(action):
                    control.props("dense padding='2px 8px'" if isinstance(control, ui.button) else "")

    def offer_entries(self, entries: Sequence[str]) -> None:
        """Add a button for each of the first few `entries` of the log, which opens it to be corrected."""
        with box("actions"):
            for label, address in entry_links(entries).items():
                link_button(label, address, "edit")

    def show_all(self, troubles: Sequence[Trouble], most: int = 50) -> None:
        """Add the first few troubles, and up to `most` of the others folded away."""
        for each in troubles[:_UNFOLDED]:
            self.show(each)
        if rest := troubles[_UNFOLDED:]:
            with folded(f"And {len(rest):,} more" + f", of which these are the first {most}" * (len(rest) > most)):
                for each in rest[:most]:
                    self.show(each)

    def pin(self, troubles: Sequence[Trouble]) -> None:
        """Show `troubles` at the foot of the window until they are closed, in place of any that are there."""
        if (earlier := app.storage.client.pop("pinned", None)) and not earlier.is_deleted:
            earlier.delete()
        if troubles:
            with ui.context.client.content, box("pinned card stack", "section").props("aria-label=Notices") as card:
                self.show_all(troubles)
                button("OK", card.delete).props("dense")
            app.storage.client["pinned"] = card

    def _control(self, action: Action) -> ui.element | None:
        """Add the control for `action`. There is none for a keyword that the page does not offer."""
        editor, file, job = self.editor, self.file, self.job
        match action:
            case to.SetFact("field_meant") if editor:
                return link_button("Say which in the log", "/log")
            case to.SetFact(name) | to.GiveOption(name) if name in self.controls:
                label = _OPTIONS.get(name) or f"Give {EVERY_FACT[name].label}"
                return button(label).on("click", js_handler=_FOCUS % self.controls[name].id)
            case to.SetFact(name) if file and name in EVERY_FACT:
                label = f"{label_of(name)}, for every row"
                return on_answer(fact_control(EVERY_FACT[name], label=label), partial(file.set_fact, name))
            case to.SetFact(name, "yes") if file:
                return button(label_of(name), partial(file.set_fact, name, "yes"))
            case to.SetFact(name) if job and name in FACTS:
                return on_answer(fact_control(FACTS[name]), lambda value: job({name: value}))
            case to.NameColumn(header, meaning) if file and header in file.headers:
                label = f'Ignore "{header}"' if meaning == IGNORE else f'Read "{header}" as {_meaning(meaning)}'
                return button(label, partial(file.name_column, header, meaning))
            case to.NameColumn(_, meaning) if file and file.headers:
                label = "The column to ignore" if meaning == IGNORE else f"The column that holds {_meaning(meaning)}"
                return on_answer(choice(file.headers, label), lambda header: file.name_column(header, meaning))
            case to.SetFarmFact(name) if editor:
                said = f"Changed {EVERY_FACT[name].label}."
                return on_answer(
                    fact_control(EVERY_FACT[name]),
                    lambda value: editor.attempt(partial(editor.farm.set, {name: value}), said),
                )
            case to.Confirm(kind) if editor:
                confirm = partial(editor.farm.confirm, kind)
                return button(f"Confirm: the map has all the {spoken_kind(kind)}", partial(editor.attempt, confirm))
            case to.Correct(entries, facts, reason) if editor and reason:
                correct = partial(editor.farm.record, facts, correct=entries, reason=reason)
                return button(reason, partial(editor.attempt, correct))
            case to.Correct([entry, *_]):
                return link_button("Correct it in the log", f"/log?{urlencode({'entry': entry})}")
            case to.SetRow(kind, facts) if not facts.keys() <= _KEY_FACTS:
                query = {"table": kind} | {name: facts[name] for name in facts.keys() & {"field"}}
                return link_button("Put it right in the tables", f"/tables?{urlencode(query)}")
            case to.SetRow(kind, facts) if editor:
                return button(
                    "Keep the latest import", partial(editor.attempt, partial(editor.farm.set_row, kind, facts))
                )
            case to.Remove("log"):
                return link_button("Choose it in the log", "/log")
            case to.Remove(kind, path, name) if editor and (path or name):
                remove = partial(editor.farm.remove, kind, file=path or None, names=name or ())
                label = f'Remove "{name}"' if name else f"Remove what {Path(path).name} brought"
                return button(label, partial(editor.attempt, remove), "delete")
            case to.Import(kind) if kind in EDITABLE and kind != "fields":
                return link_button(f"Type or import the {spoken_kind(kind)}", f"/tables?table={kind}")
            case to.Import(kind):
                return link_button(f"Add a file of {spoken_kind(kind)}", f"/files?kind={kind}")
            case to.Fetch(kind):
                return link_button(f"Fetch the {spoken_kind(kind)} on the Files page", "/files")
            case to.Open(view):
                return link_button(*_VIEWS[view])
            case to.CreateFarm():
                return link_button("Open or start a farm", "/start")
        return None


def entry_links(entries: Sequence[str]) -> dict[str, str]:
    """Return a label for each of the first few `entries` of the log, with the address that opens it."""
    return {f'{say("Correct")} "{each}"': f"/log?{urlencode({'entry': each})}" for each in entries[:_UNFOLDED]}


def _meaning(name: str) -> str:
    """Return a column's meaning in words, such as "the rate (gal/ac)"."""
    unit = unit_of_column(name)
    return (EVERY_FACT[name].label if name in EVERY_FACT else name) + f" ({unit})" * bool(unit)
