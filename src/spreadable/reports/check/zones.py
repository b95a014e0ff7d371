"""A report as a map layer: a feature for each zone of each application."""

from pathlib import Path
from typing import Any

import numpy as np

from spreadable.auditing.checked_log import Report, workings
from spreadable.errors import InputError
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_
from spreadable.files.maps.layer_writer import write_features
from spreadable.judging.answers import iso_date
from spreadable.judging.runs import zone_number
from spreadable.reports.check.data import BETWEEN, citations, unchecked


def write_zones(report: Report, path: Path) -> None:
    work = workings(report)
    if work.case.zones is None or not len(work.case.zones.field):
        cure = "Give --farm FARM." if work.case.zones is None else "Name a field that has a boundary in the farm file."
        raise InputError(f"{path.name} would hold zones, but no application is on a mapped field. {cure}")
    numbers, features = [], []
    for applications in work.pages():
        page = applications.page
        for row in np.flatnonzero(page.rows.stated(zone_number)).tolist():
            numbers.append(int(page.rows[zone_number].low[row]))
            limit, broken = page.max_rate[row], page.verdicts.broken_rules[row]
            feature: dict[str, Any] = {
                "id": page.rows[id_].at(row),
                "field": page.rows[field].at(row),
                "date": iso_date(page.rows[date].at(row)),
                "verdict": page.verdicts.verdict[row].value,
                "max_rate": None if limit.value is None else float(limit.value),
                "unit": limit.unit,
                "citations": citations(broken),
                "needs": BETWEEN.join(page.need_names(page.needs, row)),
                "acres": round(work.case.zones.acres.item(numbers[-1]), 4),
                "not_yet_checked": unchecked(broken),
            }
            features.append(feature)
    write_features(
        path, "zones", work.case.zones.shapes[numbers], {key: [each[key] for each in features] for key in feature}
    )
