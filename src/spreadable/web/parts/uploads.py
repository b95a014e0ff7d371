"""Takes files that are dropped on a page, and shows what was made of their columns."""

import shutil
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

from nicegui import ui
from nicegui.events import MultiUploadEventArguments

from spreadable.errors import InputError
from spreadable.web.app_state import file_name
from spreadable.web.guard import Guard
from spreadable.web.parts.cures import IGNORE, Cures, DroppedFile
from spreadable.web.parts.forms import fact_chips
from spreadable.web.parts.widgets import box, choice, text

if TYPE_CHECKING:
    from spreadable.store.import_preview import Preview

_SHAPEFILE_PARTS = {".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qmd"}
_COLUMNS_SHOWN = 80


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
    file.headers = list(preview.columns)
    if preview.refusal:
        cures.show(InputError(preview.refusal, *preview.actions))
    else:
        text(f"Understood: {preview.summary}.", "limit")
    cures.show_all(preview.troubles)
    fact_chips(file.facts, lambda name: file.set_fact(name, ""))
    if preview.columns and preview.meanings:
        text("What each column is taken to mean:", "soft small")
        with box("form spread"):
            for header, facts in list(preview.columns.items())[:_COLUMNS_SHOWN]:
                meant = file.columns.get(header) or ", ".join(facts) or IGNORE
                chooser = choice(
                    list(dict.fromkeys([meant, IGNORE, *preview.meanings])), header, meant, with_input=True
                )
                chooser.on_value_change(partial(_name_column, file, header, chooser))


def _name_column(file: DroppedFile, header: str, chooser: ui.select) -> object:
    return file.name_column(header, chooser.value)
