"""The restrictions as a map layer."""

from collections.abc import Iterator
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from spreadable.files.maps.layer_writer import write_features
from spreadable.reports.check.data import citations, unchecked
from spreadable.reports.maps.atlas import Atlas, printed_rate
from spreadable.reports.maps.data import JOB, job_cells, printed_acres

_COLUMNS = (*JOB, "field", "verdict", "acres", "max_rate", "unit", "citations", "needs", "not_yet_checked")


def zone_features(atlas: Atlas) -> Iterator[tuple[BaseGeometry, dict[str, object]]]:
    """Yield a shape and its properties for each job, field and answer."""
    for chapter in atlas.chapters:
        for job in chapter.jobs:
            for place, patches in chapter.patches.items():
                for patch in patches:
                    answer, rate = patch.answer, printed_rate(patch.answer.max_rate, chapter.unit)
                    verdict = (answer.verdict.value, printed_acres(patch.acres, answer.verdict), rate, chapter.unit)
                    reasons = (citations(answer.broken), "; ".join(answer.needs), unchecked(answer.broken))
                    cells = (*job_cells(job), chapter.fields[place].field, *verdict, *reasons)
                    yield patch.shape, dict(zip(_COLUMNS, cells, strict=True))


def write_zones(atlas: Atlas, path: Path) -> None:
    shapes, rows = zip(*zone_features(atlas), strict=True)
    write_features(path, "restrictions", shapes, {name: [row[name] for row in rows] for name in _COLUMNS})
