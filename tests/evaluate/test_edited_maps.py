"""After an edit, only the fields that it can reach are cut again, and the answers are those of a farm opened afresh."""

from collections import Counter
from operator import is_

import pytest
from farm.places import line, point, square

from spreadable import Farm
from spreadable.judging.runs import zone_number
from spreadable.store.completeness import CONFIRMABLE

JOB = {"date": "2026-10-14", "rate_gal_ac": 9_000, "method": "surface", "form": "liquid", "cafo": "yes"}
EDITS = [
    lambda farm: farm.draw("wells", point(690, 200), name="Town", facts={"well_type": "community"}),
    lambda farm: farm.set_row("wells", {"name": "Town", "well_type": "private"}),
    lambda farm: farm.draw("wells", point(1_100, 200), name="Rough", facts={"location_error_ft": "2500"}),
    lambda farm: farm.draw("conduits", point(-550, 200)),
    lambda farm: farm.draw("depressions", square(-600, 0, 50)),
    lambda farm: farm.draw("streams", line((0, 450), (400, 450))),
    lambda farm: farm.draw("bedrock", point(-15, 200), facts={"bedrock_ft": "1.5"}),
    lambda farm: farm.draw("soils", square(0, 0, 100), facts={"texture": "sand"}),
    lambda farm: farm.redraw("fields", square(0, 0, 380), name="West"),
    lambda farm: farm.split_field("West", {"A": square(0, 0, 380) - square(0, 0, 99), "B": square(0, 0, 99)}),
    lambda farm: farm.retire_field("B"),
    lambda farm: farm.undo(),
    lambda farm: farm.erase("wells", id=2),  # The wells are then unconfirmed, however far off.
    lambda farm: farm.confirm("wells"),
]
"""Each changes what is known of the western field, most of them from as far off as they can."""


def zones_of(job):
    """Return the acres and the drawn area of each field, by all that the map says of them."""
    zones, site = job.results.zones, job.evaluation.farm.pieces.site or job.evaluation.farm.site
    found, numbers = Counter(), job.results.page.rows[zone_number].low.astype(int)
    for row, shape in zip(numbers, job.shapes, strict=True):
        facts = frozenset((term, each.at(row)) for term, each in zones.facts.columns.items() if each.stated[row])
        key = site.fields.shapes[zones.field[row]].wkb, facts
        found.update({(*key, "acres"): zones.acres[row], (*key, "area"): shape.area})
    return dict(found)


def test_an_edit_recuts_only_what_it_reaches_and_answers_as_a_fresh_farm_does(tmp_path):
    farm = Farm.create(tmp_path / "farm.gpkg")
    for name, east in (("West", 0), ("Far", 5_000)):
        farm.draw("fields", square(east), name=name)
    farm.draw("wells", point(5_200, 200), name="Barn", facts={"well_type": "private"})
    farm.confirm(*CONFIRMABLE)

    def far_zones(job):
        return [each for each in job.shapes if each.intersects(square(5_000))]

    first = far_zones(farm.job_map(set=JOB))
    for edit in EDITS:
        edit(farm)
        kept, fresh = farm.job_map(set=JOB), Farm(farm.path).job_map(set=JOB)
        assert zones_of(kept) == pytest.approx(zones_of(fresh), abs=0.01)
        assert [each.acres for each in kept.results] == [each.acres for each in fresh.results]
        assert all(map(is_, far_zones(kept), first))
