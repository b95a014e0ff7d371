"""Takes files that are dropped on a page, and shows what was made of their columns."""

import shutil
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

from nicegui import ui
from nicegui.events import MultiUploadEventArguments

from spreadable.actions import NameColumn
from spreadable.api.screens.import_trial import meanings_in_words
from spreadable.api.screens.table_views import heading_of
from spreadable.errors import InputError
from spreadable.web.app_state import file_name
from spreadable.web.guard import Guard
from spreadable.web.parts.cures import IGNORE, Cures, DroppedFile
from spreadable.web.parts.forms import fact_chips
from spreadable.web.parts.widgets import box, choice, folded, text

if TYPE_CHECKING:
    from spreadable.store.import_preview import Preview

_SHAPEFILE_PARTS = {".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qmd"}
_COLUMNS_SHOWN, _SAMPLE_LETTERS = 80, 16
EVERY_WARNING = 500
"""A cap on the warnings shown, high enough to show all those of any usable file."""


def drop_zone(label: str, receive: Callable[[Path], Awaitable[object]], *, several: bool = False) -> ui.upload:
    """Add a place to drop files, and give each to `receive`. The parts of a shapefile lie beside its .shp.

    They are kept in a scratch folder, which goes when the page does.
    """
    scratch = Path(mkdtemp(prefix="spreadable-"))
    ui.context.client.on_delete(lambda: shutil.rmtree(scratch, ignore_errors=True))

    async def arrive(event: MultiUploadEventArguments) -> None:
        folder = Path(mkdtemp(dir=scratch))
        for file in event.files:
            await file.save(folder / file_name(file.name))
        zone.reset()
        files = sorted(folder.iterdir())
        for path in [each for each in files if each.suffix.lower() not in _SHAPEFILE_PARTS] or files[:1]:
            await receive(path)

    def refuse() -> None:
        megabytes = Guard.LARGEST_UPLOAD // 10**6
        Cures().pin([InputError(f"Files of up to {megabytes} MB can be dropped here. Cut it down in a GIS.")])

    most = Guard.LARGEST_UPLOAD - 10**5
    zone = ui.upload(
        multiple=several, auto_upload=True, max_total_size=most, on_multi_upload=arrive, on_rejected=refuse
    )
    zone.props("flat").classes("drop")
    zone.add_slot(
        "header",
        f"""<q-btn flat no-caps stack icon="upload_file" label="{label}" :loading="props.isUploading"
        @click="props.pickFiles">
        <q-uploader-add-trigger/></q-btn>""",
    )
    return zone


def show_preview(preview: "Preview", file: DroppedFile, cures: Cures) -> None:
    """Show what was understood of `file`, with a chooser for each column. The user's choices go into `file`."""
    if not preview.refusal:
        text(f"Understood: {preview.summary}.", "limit")
    show_troubles(preview, file, cures)
    show_columns(preview, file)


def show_troubles(preview: "Preview", file: DroppedFile, cures: Cures) -> None:
    """Show why `file` is refused, if it is, and its warnings, each with its controls."""
    named = (each.header for trouble in preview.troubles for each in trouble.actions if isinstance(each, NameColumn))
    headers = preview.columns or dict.fromkeys(named)  # A track lists no columns, but its warnings name some.
    file.headers = {each: ": ".join(filter(None, (each, _samples(preview, each)))) for each in headers}
    if preview.refusal:
        cures.show(InputError(preview.refusal, *preview.actions))
    cures.show_all(preview.troubles, EVERY_WARNING)
    fact_chips(file.facts, lambda name: file.set_fact(name, ""))


def show_columns(preview: "Preview", file: DroppedFile) -> None:
    """Add a line for each column: its first cells, and a choice of what it holds."""
    if not (preview.columns and preview.meanings):
        return
    offered = {IGNORE: "Not used", **meanings_in_words(preview.meanings)}
    order = list(preview.samples)
    columns = sorted(preview.columns.items(), key=lambda each: order.index(each[0]) if each[0] in order else len(order))
    is_plain = all(preview.columns.values()) and not (file.columns or preview.refusal or preview.troubles)
    with folded("What each column holds").props("" if is_plain else "open"), box("file-columns"):
        for header, facts in columns[:_COLUMNS_SHOWN]:
            meant = file.columns.get(header) or ", ".join(facts) or IGNORE
            words = offered.get(meant) or " or ".join(dict.fromkeys(map(heading_of, meant.split(", "))))
            with box("unused" * (meant == IGNORE)):
                is_unread = preview.refusal and header not in file.columns
                chooser = choice({meant: words, **offered}, header, None if is_unread else meant, with_input=True)
                chooser.on_value_change(partial(_name_column, file, header, chooser))
                text(_samples(preview, header) or "(blank)", "soft small")


def _samples(preview: "Preview", header: str) -> str:
    return " · ".join(each[:_SAMPLE_LETTERS] for each in preview.samples.get(header, ()))


def _name_column(file: DroppedFile, header: str, chooser: ui.select) -> object:
    return file.name_column(header, chooser.value)
