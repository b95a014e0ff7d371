"""A check as a map layer: a feature for each zone of each application."""

from pathlib import Path
from typing import Any

import numpy as np

from spreadable.actions import GiveOption
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError
from spreadable.facts.soil import field
from spreadable.facts.work import date, id_
from spreadable.files.maps.layer_writer import write_features
from spreadable.judging.runs import zone_number
from spreadable.logic.units import iso_day
from spreadable.reports.renderers.serialiser import BETWEEN
from spreadable.reports.sentences import citations, unchecked


def write_zones(checked: CheckedLog, path: Path) -> None:
    evaluation = checked.evaluation
    zones = evaluation.stated.zones
    if not evaluation.facts.stated(zone_number).any():
        empty = f"{path.name} would hold zones, but no application is on a mapped field."
        if not evaluation.farm.name:
            raise InputError(f"{empty} Check it on a farm.", GiveOption("farm", "FARM"))
        raise InputError(f"{empty} Name a field that has a boundary in the farm file.")
    numbers, features = [], []
    for applications in evaluation.pages():
        page = applications.page
        for row in np.flatnonzero(page.rows.stated(zone_number)).tolist():
            numbers.append(int(page.rows[zone_number].low[row]))
            limit, broken = page.max_rate[row], page.verdicts.broken_rules[row]
            feature: dict[str, Any] = {
                "id": page.rows[id_].at(row),
                "field": page.rows[field].at(row),
                "date": iso_day(page.rows[date].low.item(row), page.rows[date].high.item(row)),
                "verdict": page.verdicts.verdict[row].value,
                "max_rate": None if limit.value is None else float(limit.value),
                "unit": limit.unit,
                "citations": citations(broken),
                "needs": BETWEEN.join(page.need_names(page.needs, row)),
                "acres": round(zones.acres.item(numbers[-1]), 4),
                "not_yet_checked": unchecked(broken),
            }
            features.append(feature)
    write_features(path, "zones", zones.shapes[numbers], {key: [each[key] for each in features] for key in feature})
