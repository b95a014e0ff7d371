"""Crops in parts, fertilizer and samples under loose names. All data is made up.

Corn on loam of high yield potential may have 210 lb of N, or 160 after a small grain, and rye silage 60 at 3%
organic matter (A2809, Tables 6.1 and 6.3). Half of an injected 24 lb is available, so 12 lb is 1,000 gal.
"""

import shutil

import pytest
from faults.test_budget_doubts import CORN, FACTS, HEADERS, about, rates

import spreadable

SPRING = {"date": "2027-04-28"}


def bring(farm, kind, *lines):
    (file := farm.path.with_name(f"{kind}.csv")).write_text("\n".join(lines))
    return farm.import_(kind, file)


@pytest.fixture(scope="module")
def corn(tmp_path_factory):
    farm = spreadable.Farm.create(tmp_path_factory.mktemp("corn") / "farm.gpkg", FACTS | {"plan_followed": "yes"})
    for kind, rows in CORN.items():
        bring(farm, kind, HEADERS[kind], *rows)
    return farm.path


@pytest.fixture
def farm(corn, tmp_path):
    return spreadable.Farm(shutil.copy(corn, tmp_path))


@pytest.mark.parametrize(
    ("crops", "sure", "most"),
    [
        (["corn grain,20", "corn silage,19.5"], 210, 210),
        (["corn grain,", "corn silage,"], 210, 210),
        (["corn grain,40", "corn grain,40"], 210, 210),
        (["corn grain,", "soybean,"], 155, 210),
        (["rye silage,20", "corn silage,20"], 60, 60),
        (["rye silage,40", "corn silage,40"], 220, 220),
        (["corn silage,", "rye silage,"], 220, 220),
        (["rye silage,20", "corn silage,40"], 210, 220),
        (["rye silage,,,2027-07-01", "corn silage,,2027-05-01"], 60, 60),
    ],
)
def test_only_crops_that_can_follow_one_another_add_up(farm, crops, sure, most):
    bring(farm, "crops", "Field,Year,Crop,Acres,Planted,Harvested", *(f"N1,2027,{each}" for each in crops))
    assert rates(farm, **SPRING) == about(sure / 0.012, most / 0.012)
