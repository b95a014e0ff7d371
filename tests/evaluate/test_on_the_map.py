"""Applications judged zone by zone. The farm is made up: square fields in Kewaunee County, in state metres."""

import csv
import io
import json
import math

import pytest
import shapely

import spreadable

WEST, SOUTH, SIDE = 710_000, 450_000, 1_320 * 0.3048
"""A quarter of a quarter section: 40 acres."""
THINGS = ("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")
WELL_ACRES = math.pi * 250**2 / 43_560


def box(west=0.0, east=1.0):
    return shapely.box(WEST + west * SIDE, SOUTH, WEST + east * SIDE, SOUTH + SIDE)


@pytest.fixture
def farm(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg")

    def add(kind, *features):
        listed = [
            {"type": "Feature", "geometry": shape.__geo_interface__, "properties": facts} for shape, facts in features
        ]
        crs = {"type": "name", "properties": {"name": "EPSG:3071"}}
        (tmp_path / f"{kind}.geojson").write_text(
            json.dumps({"type": "FeatureCollection", "crs": crs, "features": listed})
        )
        farm.import_(kind, tmp_path / f"{kind}.geojson")

    add("fields", (box(), {"field": "Home"}))
    farm.add, farm.file = add, tmp_path / "farm.gpkg"
    return farm


@pytest.fixture
def job(harmless):
    """Facts that no map gives."""
    return {name: value for name, value in harmless.items() if name != "setbacks_kept"} | {"field": "Home"}


def check(farm, job, log=None, **changes):
    return spreadable.check(log, farm=farm.file, set=job | changes, rules="nr151,nr243")


def a_well(farm, **facts):
    farm.add("wells", (box().centroid, {"well_type": "private", **facts}))


def test_a_layer_that_nobody_imported_is_unknown(farm, job):
    (result,) = check(farm, job).results
    assert (result.verdict, result.acres["cannot-tell"]) == ("cannot-tell", pytest.approx(40))
    assert "private_well_ft" in result.needs


def test_confirming_that_there_is_nothing_allows_the_field(farm, job):
    farm.confirm(*THINGS)
    (result,) = check(farm, job).results
    assert (result.verdict, result.acres["allowed"], result.max_rate.value) == ("allowed", pytest.approx(40), 13_500)


def test_a_well_prohibits_at_once_and_allows_only_when_confirmed(farm, job):
    a_well(farm)
    farm.confirm(*THINGS[1:])
    (before,) = check(farm, job).results
    assert (before.verdict, before.doubt, before.acres["allowed"]) == ("cannot-tell", "suspect", 0)
    assert WELL_ACRES <= before.acres["prohibited"] < WELL_ACRES * 1.01

    farm.confirm("wells")
    (after,) = check(farm, job).results
    ring = math.pi * (300**2 - 250**2) / 43_560
    assert (after.verdict, after.needs) == ("partly-allowed", ("upslope_of_well",))
    assert after.acres == pytest.approx(
        {"allowed": 40 - WELL_ACRES - ring, "prohibited": WELL_ACRES, "cannot-tell": ring}, rel=0.01
    )
    (broken,) = (each for each in after.findings if each.outcome == "broken" and each.citation.endswith("(13)(b)"))
    assert broken.acres == after.acres["prohibited"]


def test_the_fields_own_fact_beats_the_map_and_the_map_beats_the_farms(farm, job, table):
    del job["bedrock_ft"]
    farm.confirm(*THINGS)
    farm.set({"bedrock_ft": 30})
    farm.add("bedrock", (box(0, 0.25), {"bedrock_ft": 1}))
    assert check(farm, job).results[0].acres == pytest.approx({"allowed": 30, "prohibited": 10, "cannot-tell": 0})
    with_setting = check(farm, job, bedrock_ft=4)
    assert with_setting.results[0].acres["prohibited"] == pytest.approx(10)
    assert "did not replace the soil over bedrock, as the map gives" in str(with_setting.warnings)
    farm.import_("fields", table("facts.csv", [{"field": "home", "bedrock_ft": 4}]))
    assert check(farm, job).verdicts == ["allowed"]


def test_each_zone_has_its_own_limit_and_the_field_the_lowest(run, farm, job, tmp_path):
    del job["bedrock_ft"]
    farm.confirm(*THINGS)
    farm.add("bedrock", (box(0, 0.25), {"bedrock_ft": 4}), (box(0.25, 1), {"bedrock_ft": 12}))
    job["rate_gal_ac"] = 20_000
    (result,) = check(farm, job).results
    assert (result.verdict, result.remedies[0].set) == ("partly-allowed", {"rate_gal_ac": 13_500})

    options = [word for name, value in job.items() for word in ("--set", f"{name}={value}")]
    ran = run("check", "--farm", farm.file, *options, "--rules", "nr151", "-o", "zones.geojson", "--format", "csv")
    zones = [each["properties"] for each in json.loads((tmp_path / "zones.geojson").read_text())["features"]]
    assert sorted((each["acres"], each["verdict"], each["max_rate"], each["citations"] or "") for each in zones) == [
        (pytest.approx(10), "prohibited", 13_500, "NR 151.075(11)(b)3"),
        (pytest.approx(30), "allowed", 27_000, ""),
    ]
    assert [(row["verdict"], row["max_rate"]) for row in csv.DictReader(io.StringIO(ran.out))] == [
        ("partly-allowed", "13500")
    ]


def test_totals_are_kept_once_however_many_zones_there_are(farm, job):
    a_well(farm)
    farm.confirm(*THINGS)
    report = check(farm, job, [{"rate_gal_ac": rate} for rate in (6_750, 6_750, 1_000)], upslope_of_well="no")
    assert report.verdicts == ["partly-allowed", "partly-allowed", "prohibited"]


def test_passes_fit_only_in_the_spreadable_acres(farm, job):
    del job["bedrock_ft"]
    farm.confirm(*THINGS)
    farm.add("bedrock", (box(0, 0.5), {"bedrock_ft": 1}), (box(0.5, 1), {"bedrock_ft": 4}))
    assert check(farm, job, [{"acres": 10}, {"acres": 10}]).verdicts == ["partly-allowed", "partly-allowed"]
    assert check(farm, job, [{"acres": 15}, {"acres": 15}]).verdicts == ["partly-allowed", "prohibited"]
    (too_wide,) = check(farm, job, [{"acres": 38}]).results
    assert too_wide.verdict == "prohibited"
    assert "it covers 38.0 acres, and no more than 20.0 can take it" in too_wide.headline


def test_a_setback_on_the_deeper_part_of_a_thin_field_is_a_caution(farm, job):
    del job["bedrock_ft"]
    a_well(farm)
    farm.confirm(*THINGS)
    farm.add("bedrock", (box(0, 0.1), {"bedrock_ft": 4}), (box(0.1, 1), {"bedrock_ft": 30}))
    (result,) = check(farm, job).results
    assert result.verdict == "allowed"
    assert ("NR 151.075(13)(b)", "caution") in [(each.citation, each.outcome) for each in result.findings]


def test_a_buffers_own_width_is_cut(farm, job):
    farm.add("streams", (shapely.LineString([(WEST, SOUTH - 2_000), (WEST, SOUTH + 2_000)]), {}))
    farm.confirm(*THINGS)
    (result,) = check(farm, job, cafo="yes", swqma_option=3, buffer_ft=66).results
    assert result.acres == pytest.approx({"allowed": 38, "prohibited": 2, "cannot-tell": 0}, rel=0.01)


def test_a_field_that_is_not_on_the_map_is_named_and_has_no_acres(farm, job):
    farm.confirm(*THINGS)
    log = [{"field": "Hom"}, {"field": "HOME"}]
    assert check(farm, job, log).verdicts == ["cannot-tell"] * 2  # On one field, the two would pass 13,500 gal/ac.
    report = check(farm, job, log, rate_gal_ac=5_000)
    assert [(each.verdict, each.acres is None) for each in report.results] == [
        ("cannot-tell", True),
        ("allowed", False),
    ]
    assert report.warnings[0].message == 'Is "Hom" the field Home?'
    assert "acres" not in report.to_dict()["results"][0]


def test_the_restriction_map_agrees_with_the_check(farm, job):
    a_well(farm)
    farm.confirm(*THINGS)
    lasting = ("cafo", "in_plan", "silurian", "bedrock_ft", "bedrock_source", "risk_rank", "texture", "water_table_in")
    farm.set({name: job[name] for name in lasting})
    jobs = {each.title: each.results[0] for each in spreadable.Farm(farm.file).map(rules="nr151,nr243").jobs}
    thawed, frozen = jobs["Liquid, injected, thawed ground"], jobs["Liquid, injected, frozen ground"]
    assert thawed.acres == pytest.approx(check(farm, job).results[0].acres, abs=0.001)
    assert (thawed.max_rate.value, jobs["Solid, incorporated, thawed ground"].max_rate.value) == (13_500, 15)
    assert next((rule.cite, acres) for rule, acres in frozen.broken.items()) == ("NR 151.075(7)", pytest.approx(40))


def test_every_remedy_for_a_mapped_field_leaves_none_of_it_prohibited(farm, job):
    del job["bedrock_ft"]
    a_well(farm)
    farm.add("bedrock", (box(0, 0.25), {"bedrock_ft": 2.5}), (box(0.25, 1), {"bedrock_ft": 12}))
    farm.confirm(*THINGS)
    job |= {"rate_gal_ac": 20_000, "upslope_of_well": "no"}
    remedies = check(farm, job).results[0].remedies
    assert remedies[0].set == {"private_well_ft": 251, "depth_in": 4, "rate_gal_ac": 13_500}
    assert [check(farm, job, [remedy.set]).verdicts for remedy in remedies] == [["allowed"]] * len(remedies)


def test_ground_that_nothing_opens_is_left_out(farm, job):
    del job["bedrock_ft"]
    farm.add("bedrock", (box(0, 0.25), {"bedrock_ft": 1}), (box(0.25, 1), {"bedrock_ft": 4}))
    farm.confirm(*THINGS)
    (result,) = check(farm, job, rate_gal_ac=16_000).results
    assert (result.remedies, result.other_fields) == ((), ())
    assert result.advice == ("Lower the rate to 13,500 gal/ac, and keep off the 10.0 closed acres.",)


def test_where_nothing_helps_the_nearest_fields_that_take_the_load_are_named(farm, job):
    """Each side is a quarter of a mile."""
    del job["bedrock_ft"]
    places = {"Home": (0, 1, 1), "Rocky": (1, 2, 1), "Small": (-0.5, 0, 4), "Far": (5, 6.5, 4), "Near": (3, 4.5, 4)}
    farm.add("fields", *((box(a, b), {"field": name, "bedrock_ft": depth}) for name, (a, b, depth) in places.items()))
    farm.confirm(*THINGS)
    others = check(farm, job).results[0].other_fields
    assert [(each.field, each.miles, each.takes_all) for each in others] == [
        ("Near", 0.5, True),
        ("Far", 1.0, True),
        ("Small", 0, False),
    ]
    assert [each.acres for each in others] == pytest.approx([60, 60, 20], abs=0.11)
