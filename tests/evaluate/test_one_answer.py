"""Every view gives one job the same verdict, acres and rate."""

import datetime as dt
import random
import shutil

import geopandas
import pytest
import shapely
from cli.test_week import forecast
from made_up_farms import INJECTED, NAMES, RandomFarm, add_table, random_pass

import spreadable

KNOLL = {"field": "Knoll", "source": "Main pit", "rate_gal_ac": 9_000, **INJECTED}


def answer(found):
    """What all views have in common, from a result as JSON holds it."""
    acres = {verdict: pytest.approx(size, abs=0.11) for verdict, size in found["acres"].items()}
    rate = found["max_rate"]["value"]
    return found["verdict"], acres, rate and pytest.approx(rate, abs=1)


@pytest.fixture
def demo(rough_dairy, tmp_path):
    return spreadable.Farm(shutil.copy(rough_dairy / "farm.gpkg", tmp_path))


@pytest.mark.parametrize("seed", range(3))
def test_every_view_agrees(seed, tmp_path):
    made_up, pick = RandomFarm.of(seed), random.Random(-seed)
    farm = made_up.written(tmp_path / "farm.gpkg")
    add_table(farm, "log", [row | {"date": row["date"] + pick.choice(["", " 08:00"])} for row in made_up.log])
    job = random_pass(pick) | {"date": pick.choice(made_up.log)["date"]}
    anywhere = {name: value for name, value in job.items() if name != "field"}
    checked = {name: farm.check(set=job | {"field": name}).to_dict()["results"][0] for name in NAMES}
    expected = {name: answer(each) for name, each in checked.items()}

    rows = spreadable.check([job | {"field": name} for name in NAMES], farm=farm.path).to_dict()["results"]
    assert {each["field"]: answer(each) for each in rows} == expected

    (mapped,) = farm.map(set=anywhere).to_dict()["jobs"]
    assert {each["field"]: answer(each) for each in mapped["fields"]} == expected

    now = f"{job['date']}T18:00Z"
    (saved := tmp_path / "forecast.json").write_text(forecast([0] * 30, now))
    hourly = {name: value for name, value in anywhere.items() if name not in ("date", "rain_24h_in")}
    week = farm.week(set=hourly, forecast=saved, now=now).to_dict()
    assert {each["field"]: answer(each["windows"][0]) for each in week["fields"]} == expected

    for name, found in checked.items():
        if found["acres"]["allowed"]:
            sheets = farm.report("prescription", fields=[name], set=anywhere)
            sheets.save(tmp_path / f"{name}.shp")
            ground = geopandas.read_file(tmp_path / f"{name}.shp").to_crs(3071)
            at_full_rate = shapely.area(ground[ground.GAL_AC == job["rate_gal_ac"]].geometry).sum() / 4_046.856
            assert at_full_rate == pytest.approx(found["acres"]["allowed"], abs=1)
            assert at_full_rate <= found["acres"]["allowed"]

    receipt = farm.record(job)
    assert answer(farm.audit().to_dict()["results"][-1]) == expected[job["field"]]
    assert [answer(each.to_dict()) for each in farm.audit_added(receipt).results] == [expected[job["field"]]]


def test_a_job_with_no_hour_comes_after_the_days_logged_passes(demo):
    """Table 1 allows 13,500 gal/ac in a week on Knoll, so 4,500 are left."""
    demo.record(KNOLL | {"date": "2027-10-15 08:00"})
    job = KNOLL | {"date": "2027-10-15"}
    (checked,) = demo.check(set=job).to_dict()["results"]
    (mapped,) = demo.map(set=job).to_dict()["jobs"][0]["fields"]
    assert [(each["verdict"], each["max_rate"]["value"]) for each in (checked, mapped)] == [("prohibited", 4_500)] * 2
    demo.record(job)
    morning, later = demo.audit().results[-2:]
    assert (morning.verdict != "prohibited", later.verdict) == (True, "prohibited")


def test_the_standing_map_knows_the_log_and_the_budget(demo, monkeypatch):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date(2026, 12, 29))
    job = demo.map(set={"form": "liquid", "method": "injected"}).to_dict()["jobs"][0]
    fields = {each["field"]: each for each in job["fields"]}
    assert "Main pit" in job["assumes"]
    (full_rate,) = demo.map(set=KNOLL | {"field": "Heifer Barn", "date": "2027-10-15"}).to_dict()["jobs"][0]["fields"]
    assert (full_rate["verdict"], full_rate["acres"]["allowed"]) == ("prohibited", 0)
    for name in ("Quarry", "Heifer Barn"):
        (checked,) = demo.check(set=KNOLL | {"field": name, "date": "2027-10-15", "rate_gal_ac": 500}).results
        assert fields[name]["max_rate"]["value"] == pytest.approx(checked.max_rate.value, abs=1)
    assert fields["Quarry"]["max_rate"]["value"] < 13_500
