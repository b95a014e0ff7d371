"""A job as a prescription for the rate controller, in the files that a path's ending names."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from spreadable.files.machines.prescription_files import Prescription, write_isoxml, write_shapefile
from spreadable.files.safe_writing import saving
from spreadable.planning.job_sheets import JobSheets


def save_prescription(orders: JobSheets, path: Path) -> None:
    """A zip holds both formats. Nothing is written unless all of it can be."""
    fields, ending = [Prescription(each.field, each.unit, each.ground) for each in orders.sheets], path.suffix.lower()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if ending != ".shp":
            main = folder / ("TASKDATA/TASKDATA.XML" if ending == ".zip" else path.name)
            main.parent.mkdir(exist_ok=True)
            write_isoxml(main, orders.evaluation.farm.name, fields)
        if ending != ".xml":
            write_shapefile(folder / f"{path.stem}.shp", fields)
        files = sorted(each for each in folder.rglob("*") if each.is_file())
        if ending == ".zip":
            with saving(path) as out, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
                for file in files:
                    archive.write(file, file.relative_to(folder))
            return
        for file in files:
            with saving(path.with_name(file.name)) as out:
                out.write(file.read_bytes())
