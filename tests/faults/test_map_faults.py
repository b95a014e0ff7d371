"""No mapped hazard vanishes, and no map leaves a needless doubt. All the ground is made up."""

import math
import shutil

import pytest
import shapely
from auditing.test_tracks import SWATH, points, rows_of
from farm.conftest import empty, shapes  # noqa: F401
from farm.places import EAST, NORTH, line, point, sql, square
from files.helpers import refusal
from files.maps.made_up import geotiff, layer, said, text, values

import spreadable
from spreadable.actions import Confirm, GiveOption
from spreadable.api.screens.job_views import map_questions
from spreadable.facts import soil
from spreadable.facts.surroundings import drains_to_conduit, lake_ft, stream_ft, well_compensation_area, wetland_ft
from spreadable.farm.kinds import spoken_kind
from spreadable.files.maps.layer_reader import read_layer
from spreadable.land.site import ACRE, FOOT, Layer, probed_ft
from spreadable.land.zones import zone
from spreadable.reports.maps.symbols import SYMBOLS
from spreadable.store.completeness import CONFIRMABLE

OF_THE_JOB = ("date", "rate_gal_ac", "method", "depth_in", "pre_tillage_in", "soil_condition", "rain_24h_in")
inf = math.inf


@pytest.fixture
def draw(shapes):  # noqa: F811
    return shapes


@pytest.fixture
def job(harmless):
    return {name: harmless[name] for name in OF_THE_JOB}


@pytest.fixture
def farm(empty, draw, harmless):  # noqa: F811
    """One field, 400 m square, with 4 ft of silt loam. It lies below any well, so the setback is 250 ft."""
    facts = {name: value for name, value in harmless.items() if name not in (*OF_THE_JOB, "setbacks_kept")}
    empty.set(facts | {"upslope_of_well": "no"})
    empty.import_("fields", draw("fields.geojson", {"Home": square(0)}))
    empty.confirm(*CONFIRMABLE)
    return empty


def judged(farm, job):
    return spreadable.check(farm=farm, set=job | {"field": "Home"}, rules="nr151").results[0]


def missing(farm):
    return " ".join(map(str, farm.snapshot.missing))


def acres_by(farm, fact, cuts=None):
    zones = zone(farm.snapshot.site, cuts or {})
    column, found = zones.facts.given(fact), {}
    for row, acres in enumerate(zones.acres):
        value = column.at(row) if column.stated[row] else None
        key = fact.named(value)[0] if isinstance(value, int) else value and (value.low, value.high)
        found[key] = found.get(key, 0) + acres
    return {key: round(acres, 1) for key, acres in found.items()}


@pytest.mark.parametrize("kind", ["streams", "lakes", "wetlands"])
def test_two_stubs_at_far_corners_are_not_a_complete_map(farm, draw, job, kind):
    farm.import_(kind, draw("stubs.geojson", {"A": square(-700, -700, 20), "B": square(1_100, 1_100, 20)}))
    assert not farm.snapshot.site.complete[kind].any()
    assert (Confirm(kind),) in [each.actions for each in farm.snapshot.missing]
    farm.confirm(kind)
    assert farm.snapshot.site.complete[kind].all()


@pytest.mark.parametrize(
    "well",
    [
        square(198, 198, 4),
        line((198, 200), (202, 200)),
        shapely.MultiPoint([point(198, 200), point(202, 200)]),
        shapely.GeometryCollection([point(200, 200), square(198, 198, 4)]),
    ],
)
def test_a_well_of_any_shape_has_its_setback(farm, draw, job, well):
    farm.import_("wells", draw("wells.geojson", {"Barn": well, "Far": point(-600)}, well_type="private"))
    farm.confirm("wells")
    radius = 250 * FOOT
    assert math.pi * radius**2 < judged(farm, job).acres["prohibited"] * ACRE < math.pi * (radius + 4) ** 2


def test_a_fields_own_boundary_is_no_well(farm, draw):
    receipt = farm.import_("wells", draw("all.geojson", {"Home": square(0), "Barn": point(9, 9)}))
    assert farm.table("wells")["name"].to_list() == ["Barn"]
    assert 'the farm\'s fields: "Home"' in receipt.warnings[0].message


def test_a_wetland_drawn_as_a_closed_line_keeps_its_inside_and_a_stream_may_be_a_point(farm, draw):
    farm.import_("wetlands", draw("marsh.geojson", {"Marsh": shapely.LineString(square(0, 0, 200).exterior)}))
    farm.import_("streams", draw("spring.geojson", {"Spring": point(300, 300)}))
    assert acres_by(farm, wetland_ft, {wetland_ft: [0]})[0, 0] == 9.9
    assert len(farm.snapshot.site.features["streams"]) == 1


@pytest.mark.parametrize(("kind", "shape"), [("wells", None), ("conduit-drainage", point(9, 9))])
def test_what_cannot_be_kept_is_a_problem_and_bars_confirming(farm, draw, kind, shape):
    assert "Lost" in str(farm.import_(kind, draw("a.geojson", {"Lost": shape, "Kept": square(0, 0, 9)})).problems[0])
    assert "Lost" in str(farm.confirm(kind).problems[0])
    assert "Lost" in missing(farm)
    farm.remove(kind, names="Lost")
    assert not farm.snapshot.site.complete[kind].any()
    assert not farm.confirm(kind).problems
    assert farm.snapshot.site.complete[kind].all()


@pytest.mark.parametrize("shape", [point(200, 200), square(199.9, 199.9, 0.2), line((199.9, 200), (200.1, 200))])
def test_the_zones_say_what_a_probe_of_any_shape_found(farm, draw, shape):
    farm.import_("bedrock", draw("survey.geojson", {"A": square(0)}, bedrock_ft="5-20", bedrock_source="infield"))
    farm.import_("bedrock", draw("probes.geojson", {"P": shape}, bedrock_ft=1))
    assert acres_by(farm, probed_ft, {soil.bedrock_ft: [2, 5]}) == {(1, 1): 0.4, None: 39.1}  # 75 ft around it.


def test_a_probe_that_cannot_be_read_leaves_its_ground_unknown(farm, draw):
    farm.import_("bedrock", draw("survey.geojson", {"A": square(0)}, bedrock_ft=30))
    farm.import_("bedrock", draw("probes.geojson", {"P": point(200, 200)}, bedrock_ft="l.5"))
    assert acres_by(farm, soil.bedrock_ft, {soil.bedrock_ft: [2, 5]}) == {(0, inf): 0.4, (30, 30): 39.1}


def test_contours_are_not_probes(draw):
    file = draw("depths.geojson", {"20": line((0, 0), (400, 0))}, bedrock_ft=20)
    assert "holds lines" in str(refusal(read_layer, Layer.BEDROCK, file))


@pytest.mark.parametrize(("unit", "depth"), [("ft", 3), ("in", 36), ("cm", 91.44), ("m", 0.9144)])
def test_a_depth_with_no_unit_is_refused_until_one_is_given(farm, draw, tmp_path, unit, depth):
    polygons = draw("map.geojson", {"A": square(0)}, Depth=depth)
    probes = text(tmp_path / "holes.csv", f"lat,lon,Depth to bedrock\n44.625,-87.6875,{depth}")
    raster = geotiff(tmp_path / "depth_in_county_30m.tif", [[depth]], corner=(EAST, NORTH + 10))
    for file in (polygons, probes, raster):
        assert [action.name for action in refusal(farm.import_, "bedrock", file).actions] == ["unit"]
        read = read_layer(Layer.BEDROCK, file, unit=unit)
        assert (read.raster.values.item() if read.raster else values(read, soil.bedrock_ft)[0][1]) == pytest.approx(3)
    named = shutil.copy(raster, tmp_path / f"depth_2024_{unit}.tif")
    farm.import_("bedrock", named)
    farm.export("bedrock", tmp_path / "out.tif")
    assert read_layer(Layer.BEDROCK, tmp_path / "out.tif").raster.values.item() == pytest.approx(3)


def test_naming_a_column_gives_no_unit_and_units_that_disagree_are_refused(draw, tmp_path):
    file = draw("map.geojson", {"A": square(0)}, Rock=36)
    assert isinstance(refusal(read_layer, Layer.BEDROCK, file, columns={"Rock": "bedrock"}).actions[0], GiveOption)
    assert "you gave in" in str(refusal(read_layer, Layer.BEDROCK, file, columns={"Rock": "bedrock_ft"}, unit="in"))
    assert "both as" in str(refusal(read_layer, Layer.BEDROCK, geotiff(tmp_path / "a_ft.tif", [[9]], unit="cm")))
    soils = draw("soils.geojson", {"A": square(0)}, water_table=30.48)
    assert "no unit" in str(refusal(read_layer, Layer.SOILS, soils))
    assert values(read_layer(Layer.SOILS, soils, unit="cm"), soil.water_table_in) == [(12, inf)]


@pytest.mark.parametrize(
    ("kind", "fact"), [("well-compensation-areas", well_compensation_area), ("conduit-drainage", drains_to_conduit)]
)
def test_a_mapped_area_says_yes_inside_and_once_confirmed_no_outside(farm, draw, tmp_path, kind, fact):
    farm.set({fact.name: None})
    sql(farm.path, f"DROP TABLE {kind.replace('-', '_')}")
    farm.import_("conduits", draw("sinkholes.geojson", {"Swallet": point(-300)}))
    farm.import_(kind, draw("areas.geojson", {"Area": square(-100, -100, 300)}))
    assert acres_by(farm, fact) == {"yes": 9.9, None: 29.7}
    assert f"The {spoken_kind(kind)} are not confirmed" in missing(farm)
    farm.confirm(kind)
    assert acres_by(farm, fact) == {"yes": 9.9, "no": 29.7}
    farm.export(kind, tmp_path / "out.gpkg")
    assert read_layer(Layer(kind), tmp_path / "out.gpkg").features.names == ["Area"]
    farm.map().save(tmp_path / "map.html")
    assert f"{SYMBOLS[Layer(kind)].name}: Area" in (tmp_path / "map.html").read_text(encoding="utf-8")


def test_ground_with_no_conduit_near_drains_to_none(farm):
    farm.remove("conduit-drainage", all=True)
    assert acres_by(farm, drains_to_conduit) == {"no": 39.5}
    assert "conduit-drainage" not in missing(farm)


def test_the_states_compensation_areas_and_buffers_are_not_taken_for_wells(tmp_path):
    for name in ("NM_590_WELL_COMPENSATION", "NM_590_WELL_BUFF_1000FT", "Wells"):
        file = layer(tmp_path / "590.gpkg", [square(0)], called=name, name=[name])
    assert read_layer(Layer.WELLS, file).layers == ["Wells"]
    assert read_layer(Layer.WELL_COMPENSATION_AREAS, file).layers == ["NM_590_WELL_COMPENSATION"]


@pytest.mark.parametrize(("kind", "fact"), [("wetlands", wetland_ft), ("lakes", lake_ft), ("streams", stream_ft)])
def test_ground_inside_water_is_at_no_distance_from_it(farm, draw, kind, fact):
    farm.import_(kind, draw("water.geojson", {"Water": square(-100, -100, 300)}))
    unconfirmed = acres_by(farm, fact, {fact: [0, 25]})
    assert (unconfirmed.pop((0, 0)), unconfirmed.pop(None)) == (9.9, 28.9)
    assert [high > 0 for _, high in unconfirmed] == [True]
    farm.confirm(kind)
    confirmed = acres_by(farm, fact, {fact: [0, 25]})
    assert confirmed.pop((0, 0)) == 9.9
    assert [low > 0 for low, _ in confirmed] == [True, True]


SILT_LOAM = "Kewaunee silt loam, 2 to 6 percent slopes"


@pytest.mark.parametrize("blank", [None, "", "NULL", "<Null>", -9999])
def test_a_blank_in_the_survey_is_none_in_the_profile(farm, draw, job, blank):
    farm.set({"water_table_in": None})
    farm.import_("bedrock", draw("rock.geojson", {"A": square(0)}, bedrock_ft=4))
    file = draw("soils.geojson", {"": square(0)}, muname=SILT_LOAM, wtdepannmin=blank, brockdepmin=blank)
    read = read_layer(Layer.SOILS, file)
    assert (values(read, soil.water_table_in), values(read, soil.bedrock_ft)) == ([(60, inf)], [(5, inf)])
    assert not farm.import_("soils", file).problems
    assert judged(farm, job).verdict == "allowed"
    assert "soil map" not in missing(farm)


@pytest.mark.parametrize("unit", ["Water", "Pits, gravel", "Sand pit", "Urban land", "Unmapped area", None])
def test_but_ground_with_no_profile_stays_unknown_and_its_field_is_named(farm, draw, unit):
    farm.set({"water_table_in": None, "texture": None})
    farm.import_("soils", draw("soils.geojson", {"": square(0)}, muname=unit, wtdepannmin=None, brockdepmin=None))
    assert farm.table("soils").columns == ["row", "name"]
    assert 'the depth to the water table for all or part of "Home"' in missing(farm)


def test_the_surveys_other_spellings_are_read(tmp_path):
    names = ["Casco loam, 12-20 percent slopes", "Ritchey loam, wet, 1 to 3 percent", "Saprists", "Casco complex"]
    file = layer(tmp_path / "a.gpkg", [square(0)] * 4, muname=names, texdesc=[None, None, None, "GR-SL"])
    read = read_layer(Layer.SOILS, file)
    assert values(read, soil.slope_pct) == [(12, 20), (1, 3), None, None]
    assert values(read, soil.texture) == [{"loam"}, {"loam"}, {"muck"}, {"sandy loam"}]


def test_a_shapefiles_zero_is_no_depth(tmp_path):
    columns = {"muname": [SILT_LOAM, "Rock outcrop"], "brockdepmi": [0, 0], "wtdepannmi": [0, 0], "slopegradd": [0, 4]}
    read = read_layer(Layer.SOILS, layer(tmp_path / "a.shp", [square(0)] * 2, **columns))
    assert (values(read, soil.bedrock_ft), values(read, soil.water_table_in)) == ([None, (0, 0)], [None, None])
    assert values(read, soil.slope_pct) == [(2, 6), (4, 4)]
    assert "writes no value as 0" in said(read)


@pytest.mark.parametrize(("within", "height", "between"), [(",", "", ", "), (",", ",0", ","), (" ", "", " ")])
def test_kml_points_may_be_parted_by_commas(tmp_path, within, height, between):
    corners = [(-87.628367, 44.543716), (-87.628221, 44.547314), (-87.633252, 44.547418), (-87.633398, 44.543820)]
    ring = between.join(f"{x}{within}{y}{height}" for x, y in (*corners, corners[0]))
    outline = f"<outerBoundaryIs><LinearRing><coordinates>{ring}</coordinates></LinearRing></outerBoundaryIs>"
    file = text(tmp_path / "a.kml", f"<kml><Placemark><name>Home</name><Polygon>{outline}</Polygon></Placemark></kml>")
    assert read_layer(Layer.FIELDS, file).features.shapes[0].area / ACRE == pytest.approx(39.5, abs=0.05)


@pytest.mark.parametrize("minus", ["\u2212", "\u2013"])
def test_a_longitude_may_have_a_typographic_minus(tmp_path, minus):
    plain, typeset = (
        read_layer(Layer.WELLS, text(tmp_path / "a.csv", f"name,lat,lon\nBarn,44.625,{sign}87.6875")).features.shapes
        for sign in ("-", minus)
    )
    assert plain == typeset


def test_a_well_with_no_kind_asks_for_its_kind(farm, job):
    farm.draw("wells", point(200, 200), name="Barn")
    assert judged(farm, job).needs[0] == "well_type (Barn)"
    assert map_questions(farm.job_map(set=job))[0].words == 'What kind of well is "Barn"?'
    assert 'The kind of well for "Barn"' in missing(farm)


def test_pieces_of_one_name_that_lie_far_apart_may_be_two_fields(empty, tmp_path):  # noqa: F811
    pieces = [square(0), square(500), square(8_000, side=200), square(0, 900), square(1_100, 900)]
    receipt = empty.import_("fields", layer(tmp_path / "a.gpkg", pieces, field=["N1"] * 3 + ["N2"] * 2))
    assert 'may each be two: "N1".' in " ".join(map(str, receipt.warnings))
    assert empty.snapshot.site.smallest_piece_share == pytest.approx([1 / 9, 1])


@pytest.fixture
def track(farm, job, table):
    def track(rows, name="track.csv", **changes):
        facts = {name: value for name, value in job.items() if name not in ("date", "rate_gal_ac")}
        file = table(name, rows) if isinstance(rows, list) else rows
        return farm.import_("track", file, set=facts | {"swath_ft": 40} | changes)

    return track


def verdicts(farm):
    return [each["verdict"] for each in farm.audit(rules="nr151").to_dict()["results"]]


@pytest.mark.parametrize(
    ("feet", "verdict"), [(225, "prohibited"), (242, "cannot-tell"), (254, "cannot-tell"), (262, "allowed")]
)
def test_what_the_gps_error_could_explain_is_doubt(farm, track, feet, verdict):
    farm.draw("wells", point(200, 4.5 * SWATH + feet * FOOT), facts={"well_type": "private"})
    track(points(rows_of(1, 4)))
    assert verdicts(farm) == [verdict]


@pytest.mark.parametrize(("feet_in", "verdict"), [(8, "cannot-tell"), (-15, "allowed")])
def test_so_is_a_high_rate_just_inside_thin_soil_but_not_an_overlap(farm, draw, track, feet_in, verdict):
    step = SWATH - 1.5
    edge = 4 * step + SWATH / 2 - feet_in * FOOT
    farm.import_("bedrock", draw("deep.geojson", {"A": square(0, edge - 400)}, bedrock_ft=30))
    farm.import_("bedrock", draw("thin.geojson", {"B": square(0, edge)}, bedrock_ft=4))
    track(points(rows_of(1, 4, step), rate=20_000))
    assert verdicts(farm) == [verdict]


def test_a_column_called_working_is_the_machines_state_and_not_its_width(farm, track):
    rows = points(rows_of(1, 2))
    track([each | {"working": int(place < len(rows) / 2)} for place, each in enumerate(rows)])
    assert farm.table("track")["acres"].item() == pytest.approx(360 * SWATH / ACRE, rel=0.02)


def test_an_overlap_with_the_day_before_is_no_doubt(farm, track):
    track(points(rows_of(1, 4, SWATH - 1.5)))
    later = points(rows_of(5, 8, SWATH - 1.5))
    track([each | {"time": each["time"].replace("-14T", "-15T")} for each in later], "later.csv")
    assert verdicts(farm) == ["allowed", "allowed"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\r\n", "\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(",-87", ",\u221287").encode("utf-8-sig"),
        lambda text: "\r\n".join(text.splitlines()[:400]).encode(),
    ],
)
def test_a_track_saved_again_counts_once(farm, track, tmp_path, resave):
    track(points(rows_of()))
    (copy := tmp_path / "copy.csv").write_bytes(resave((tmp_path / "track.csv").read_bytes().decode()))
    assert "counts once" in track(copy).notes[-1]
    assert (verdicts(farm), farm.table("track")["acres"].round(1).to_list()) == (["allowed"], [4.4])


def test_so_does_one_that_is_twice_in_a_folder_but_not_a_second_pass(farm, track, table, tmp_path):
    (tmp_path / "card").mkdir()
    for name in ("a.csv", "a copy.csv"):
        table(f"card/{name}", points(rows_of()))
    track(tmp_path / "card")
    assert verdicts(farm) == ["allowed"]
    track([each | {"time": each["time"].replace("T15", "T18")} for each in points(rows_of())])
    assert set(verdicts(farm)) == {"prohibited"}
    assert farm.table("track").height == 2


@pytest.mark.parametrize(
    ("latitude", "longitude", "feet"),
    [("44.625", "-87.68", 227), ("44.62", "-87.68", 2_270), ("44.6250", "-87.68", None)],
)
def test_a_well_typed_with_few_decimals_may_lie_anywhere_that_rounds_so(tmp_path, table, latitude, longitude, feet):
    """At 42.5 degrees north, a degree is 364,400 by 269,700 ft. Half its diagonal is 226,700."""
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg")
    farm.import_("wells", table("wells.csv", [{"latitude": latitude, "longitude": longitude}]))
    assert farm.table("wells").to_dicts()[0].get("location_error_ft") == feet
