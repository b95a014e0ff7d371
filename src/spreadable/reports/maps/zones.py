"""The restrictions as a map layer."""

from pathlib import Path

from spreadable.files.maps.layer_writer import write_features
from spreadable.reports.check.data import citations, unchecked
from spreadable.reports.maps.atlas import Atlas, printed_rate
from spreadable.reports.maps.data import JOB, job_cells, printed_acres


def write_zones(atlas: Atlas, path: Path) -> None:
    """A feature for each job, field and answer."""
    shapes, rows = [], []
    for chapter in atlas.chapters:
        for job in chapter.jobs:
            for field, patches in zip(chapter.answers.fields, chapter.patches, strict=True):
                for patch in patches:
                    answer, rate = patch.answer, printed_rate(patch.answer.max_rate, chapter.unit)
                    verdict = (answer.verdict.value, printed_acres(patch.acres, answer.verdict), rate, chapter.unit)
                    reasons = (citations(answer.broken), "; ".join(answer.needs), unchecked(answer.broken))
                    shapes.append(patch.shape)
                    rows.append((*job_cells(job), field.field, *verdict, *reasons))
    names = (*JOB, "field", "verdict", "acres", "max_rate", "unit", "citations", "needs", "not_yet_checked")
    columns = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    write_features(path, "restrictions", shapes, columns)
