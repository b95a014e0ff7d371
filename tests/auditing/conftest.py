"""A made-up farm: one field of 4 ft of silt loam, 400 m square, with a private well in its middle."""

import json

import pytest
from farm.conftest import empty, shapes  # noqa: F401
from farm.places import point, square

THINGS = ("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")
OF_THE_JOB = ("date", "rate_gal_ac", "method", "depth_in", "pre_tillage_in", "soil_condition", "rain_24h_in")


@pytest.fixture
def job(harmless):
    return {name: harmless[name] for name in OF_THE_JOB}


@pytest.fixture
def farm(empty, shapes, harmless):  # noqa: F811
    """The well's setback is 300 ft, since the field is upslope of it."""
    facts = {name: value for name, value in harmless.items() if name not in (*OF_THE_JOB, "setbacks_kept")}
    empty.set(facts | {"upslope_of_well": "yes"})
    empty.import_("fields", shapes("fields.geojson", {"Home": square(0)}))
    empty.import_("wells", shapes("wells.geojson", {"House": point(200, 200)}, well_type="private"))
    empty.confirm(*THINGS)
    return empty


@pytest.fixture
def audit(run, farm):
    return lambda *options: json.loads(run("audit", farm.path, "--format=json", *options).out)


@pytest.fixture
def sets():
    return lambda facts: [f"--set={name}={value}" for name, value in facts.items() if value is not None]
