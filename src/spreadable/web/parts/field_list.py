"""Every field with its verdict, as buttons."""

from collections.abc import Callable, Iterable
from typing import Any

from nicegui import ui

from spreadable.planning.prospect import FieldProspect
from spreadable.reports.digest import spoken
from spreadable.web.parts.verdicts import ICONS


class FieldList(ui.element, component="field_list.js"):
    def __init__(self, fields: Iterable[FieldProspect], choose: Callable[[str], Any]) -> None:
        super().__init__()
        self._props["fields"] = [
            {"name": each.name, "acres": _acres(each), "verdict": each.verdict, "words": spoken(each.verdict)}
            | {"icon": ICONS[each.verdict]}
            for each in fields
        ]
        self.classes("fields").on("choose", lambda event: choose(event.args))


def _acres(field: FieldProspect) -> str:
    return "no boundary" if field.open_acres is None else f"{field.open_acres:,.1f} ac" * bool(field.open_acres)
