"""A dropped file: first what importing it would do, with the controls that put it right, and then what it did."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nicegui import background_tasks, ui

from spreadable.actions import Correct
from spreadable.api.farm import Farm
from spreadable.api.screens.import_trial import DEPTH_UNITS, ImportTrial, try_import
from spreadable.errors import InputError, Problem
from spreadable.farm.kinds import KINDS, Kind, TableKind, spoken_kind
from spreadable.land.site import MEASURED, Layer
from spreadable.phrases import some
from spreadable.web.parts.cures import Cures, DroppedFile
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.table_editor import TABLE_NAMES
from spreadable.web.parts.uploads import EVERY_WARNING, show_columns, show_troubles
from spreadable.web.parts.widgets import box, button, choice, figures, folded, link_button, text
from spreadable.web.workers import import_copy

if TYPE_CHECKING:
    from spreadable.store.receipts import Receipt

_SYSTEMS = {
    "EPSG:4326": "Latitude and longitude (GPS)",
    "EPSG:3071": "Wisconsin Transverse Mercator (DNR)",
    "EPSG:26916": "UTM zone 16 north",
    "EPSG:26915": "UTM zone 15 north",
}
_CHANGES_UNFOLDED, _CHANGES_LISTED = 8, 300


class ImportCard:
    def __init__(self, session: FarmSession, path: Path, kind: str | None) -> None:
        self._session, self._file = session, DroppedFile(path, self.preview)
        with box("card stack import", "section") as self._card:
            self._card.props["aria-label"] = path.name
            text(path.name, tag="h2")
            with box("actions"):
                kinds = {each: spoken_kind(each).capitalize() for each in KINDS}
                self._kind = choice(dict(sorted(kinds.items(), key=lambda each: each[1])), "What it holds", kind)
                self._kind.on_value_change(self._start_over)
                more: dict[str, Any] = {"on_change": self.preview, "clearable": True}
                self._crs = choice(dict(_SYSTEMS), "Coordinate system", new_value_mode="add-unique", **more)
                self._crs.props("placeholder='Its own, or type an EPSG code'")
                self._layer = choice([], "Layer", **more)
                self._unit = choice(DEPTH_UNITS, "Unit, if it names none", **more)
            self._cures = Cures(None, {"crs": self._crs, "layer": self._layer, "unit": self._unit}, self._file)
            self._pane = Pane(self._cures)
            self._old_names: Mapping[str, str] = {}
            self._keep_names = ui.checkbox(value=True).set_visibility(False)
            with box("actions"):
                self._import = button("Import", self._store, "check", main=True)
                button("Discard", self._card.delete)
                self._replace = ui.checkbox("Remove all else of this kind", on_change=self.preview)
            self._errors = Pane(self._cures)
        session.follow(self._follow)

    async def preview(self) -> None:
        """Try the import as the card now describes it. It can be stored only once that trial is on the screen."""
        self._import.disable()
        self._errors.reset()
        session, kind = self._session, KINDS.get(self._kind.value)
        self._crs.set_visibility(isinstance(kind, Layer) or kind is TableKind.TRACK)
        self._layer.set_visibility(isinstance(kind, Layer) and len(self._layer.options) > 1)
        self._unit.set_visibility(kind in MEASURED)
        self._replace.set_visibility(kind not in (None, TableKind.LOG, TableKind.TRACK))
        if kind:
            trial = session.in_process(try_import, session.farm, kind, self._file.path, self._options)
            await self._pane.show(trial, self._show_trial, "Reading it…" * (not self._file.headers))
        else:
            with self._pane.reset():
                text("Say what it holds, to see what it would change.", "soft")

    async def _follow(self) -> None:
        """Try the import again after a change to the farm, such as the import of the file before it."""
        if not is_second_click(self._import):
            background_tasks.create(self.preview())

    def _show_trial(self, trial: ImportTrial) -> None:
        if list(trial.preview.layers) != self._layer.options:
            self._layer.set_options(list(trial.preview.layers))
            self._layer.set_visibility(len(trial.preview.layers) > 1)
        if counts := trial.counts:
            rows = {"To add": counts.added, "To change": counts.changed, "To remove": counts.removed}
            rows |= {"The same": counts.unchanged, "Left alone": counts.left}
            text(f"Understood: {trial.preview.summary}. Nothing is stored yet.", "limit")
            shown = {label: f"{count:,}" for label, count in rows.items() if count or label != "To remove"}
            figures(shown).props("aria-label='What it would do'").set_visibility(any(counts))
        for note in trial.notes:
            text(note, "small")
        if changes := trial.changes:
            with folded(f"What would change ({len(changes):,})").props("open" * (len(changes) <= _CHANGES_UNFOLDED)):
                for row, how in changes[:_CHANGES_LISTED]:
                    text(f"{row}. {how}.", "small")
        show_troubles(trial.preview, self._file, self._cures)
        if trial.next_steps:
            text("To settle once it is stored", tag="h3")
            self._cures.show_all(trial.next_steps, EVERY_WARNING)
        show_columns(trial.preview, self._file)
        self._old_names = trial.old_names
        self._keep_names.set_text(f"Keep the farm's names for {some(list(trial.old_names.values()))}")
        self._keep_names.set_visibility(bool(trial.old_names))
        self._import.set_enabled(counts is not None)

    @property
    def _options(self) -> dict[str, Any]:
        boxes = {"crs": self._crs, "layer": self._layer, "unit": self._unit, "replace": self._replace}
        chosen = {name: each.value for name, each in boxes.items() if each.visible and each.value}
        return {"set": dict(self._file.facts), "columns": dict(self._file.columns), **chosen}

    async def _start_over(self) -> None:
        self._file.columns, self._file.facts = {}, {}
        await self.preview()

    async def _store(self) -> None:
        if is_second_click(self._import):
            return
        session, kind = self._session, KINDS[self._kind.value]
        with self._card, busy(self._import, self._errors):
            names = self._old_names if self._keep_names.value else {}
            receipt = await session.in_process(import_copy, session.farm, kind, self._file.path, self._options, names)
            with self._card.clear():
                self._show_receipt(kind, receipt)
            await session.change(lambda: None, f"Imported {self._file.path.name}.")

    def _show_receipt(self, kind: Kind, receipt: "Receipt") -> None:
        text(f"Imported {self._file.path.name}", tag="h2")
        for note in receipt.notes:
            text(note, "small")
        troubles = [*receipt.next_steps, *receipt.problems, *receipt.warnings]
        _TroubleList(self._session, troubles)
        with box("actions"):
            button("Done", self._card.delete, main=True)
            if kind in TABLE_NAMES:
                link_button(f"See the {spoken_kind(kind)}", f"/tables?table={kind}")


class _TroubleList:
    """An import's warnings. Each goes once its cure has been carried out, and the others stay."""

    def __init__(self, session: FarmSession, troubles: Sequence[Problem]) -> None:
        jobs = [
            (trouble, action)
            for trouble in troubles
            for action in trouble.actions
            if isinstance(action, Correct) and "job" in action.facts
        ]
        shown: dict[Problem, ui.element] = {}

        async def group() -> None:
            def record() -> None:
                with session.farm.one_change(f"Grouped loads into {len(jobs):,} jobs"):
                    for _, each in jobs:
                        session.farm.record(each.facts, correct=each.entries, reason=each.reason)

            if not is_second_click(control):
                with busy(control, session.cures):
                    await _Settling(session, control, *(shown[each] for each, _ in jobs if each in shown)).attempt(
                        record
                    )

        if len(jobs) > 1:
            control = button(f"Each of these {len(jobs):,} runs of loads was one job", group).classes("either")
        with box("stack troubles"):
            for trouble in troubles[:EVERY_WARNING]:
                with box("") as shown[trouble]:
                    Cures(_Settling(session, shown[trouble])).show(trouble)


class _Settling:
    """Makes a change to the farm, and then takes away the elements that asked for it."""

    def __init__(self, session: FarmSession, *elements: ui.element) -> None:
        self._session, self._elements = session, elements

    @property
    def farm(self) -> Farm:
        return self._session.farm

    async def attempt(self, work: Callable[[], Any], said: str = "") -> None:
        with self._elements[0].client:
            try:
                await self._session.change(work, said or "Done.", then=self._take_away)
            except InputError as error:
                self._session.cures.pin([error])

    def _take_away(self) -> None:
        for each in self._elements:
            each.set_visibility(False)
