"""Files dropped on a page. They wait in a scratch folder that goes when the page does."""

import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import mkdtemp

from nicegui import ui
from nicegui.events import MultiUploadEventArguments

from spreadable.web.desk import file_name
from spreadable.web.guard import Guard

_SHAPEFILE_PARTS = {".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qmd"}


def drop_zone(label: str, receive: Callable[[Path], Awaitable[object]], *, several: bool = False) -> None:
    """`receive` is given each file. The parts of a shapefile lie beside its .shp."""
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
        ui.notify(
            f"Files of up to {Guard.LARGEST_UPLOAD // 10**6} MB can be dropped here. Cut it down in a GIS.",
            type="negative",
        )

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
