"""The services are stood in for on this computer. Their features are made up; `shared` replies were recorded."""

import json
import math
import ssl
import subprocess
import threading

import numpy as np
import pytest
import shapely
from farm.places import EAST, NORTH, dump, square
from loopback import Loopback, Reply
from public_services import (
    GREEN,
    MILE,
    PHOTO,
    ROADS,
    SECTIONS,
    SOILS,
    STREAMS,
    WELLS,
    Layer,
    image,
    picture,
    soils,
    stand_in,
    stream,
    well,
)

import spreadable
from spreadable.actions import Fetch
from spreadable.api.screens.job_views import map_questions
from spreadable.errors import InputError
from spreadable.facts.soil import bedrock_ft
from spreadable.logic.ranges import Range
from spreadable.store.loading import load


@pytest.fixture
def public(server):
    return stand_in(server)


def test_boundaries_alone_bring_every_layer(public, farm, run):
    public.on(STREAMS, Layer(stream()))
    public.on(WELLS, Layer(well()))
    public.on(ROADS, Layer(stream(-10, NAME="Mill Road")))
    done = run("fetch", farm.path)
    assert done.code == 0
    assert "Download it from https://wgnhs.wisc.edu/" in done.words
    backdrop = farm.snapshot.backdrop
    assert backdrop.features("roads").names == ["Mill Road"]
    assert set(backdrop.features("sections").names) == {
        "T24N R24E S11",
        "T24N R24E S12",
        "T24N R24E S13",
        "T24N R24E S14",
    }
    field = backdrop.photo().picture((EAST, NORTH + 400), (EAST + 400, NORTH + 400), (EAST, NORTH), (20, 20))
    assert np.abs(np.asarray(field) - (*GREEN, 255)).max() < 8
    assert "USGS" in backdrop.photo().credit
    site = load(farm.path).snapshot.site
    assert {layer: list(each.names) for layer, each in site.features.items()} == {
        "soils": ["Made-up silt loam, 2 to 6 percent slopes"],
        "streams": ["No. 1"],
        "wells": ["No. 1"],
    }
    assert np.nanmax(site.rasters["elevation"][0].values) == 230
    facts = spreadable.check(farm=farm.path, set={"field": "Home", "rate_gal_ac": 9_000}).results[0].facts
    assert facts["texture"].value == "silt loam"
    assert facts["water_table_in"].value.startswith("24")
    assert site.features["soils"].facts[bedrock_ft].at(0) == Range.over(5)  # The survey found no rock in its 60 in.


def test_a_fetched_layer_is_not_complete_beside_a_stream_with_no_place_or_once_one_is_removed(public, farm, shapes):
    def is_complete():
        return farm.snapshot.site.complete["streams"].item()

    public.on(STREAMS, Layer(stream()))
    farm.fetch("streams")
    assert is_complete()
    farm.import_("streams", shapes("own.geojson", {"Lost": None}))
    assert not is_complete()
    farm.remove("streams", file="own.geojson")
    assert is_complete()
    farm.remove("streams", names="No. 1")
    assert not is_complete()


def test_waters_are_complete_once_fetched_and_wells_only_once_confirmed(public, farm, harmless):
    public.on(WELLS, Layer(well(0, 0)))
    for kind in ("streams", "lakes", "wetlands", "wells"):
        farm.fetch(kind)
    farm.confirm("conduits", "channels", "depressions", "water-conduits", "well-compensation-areas", "conduit-drainage")
    job = {name: value for name, value in harmless.items() if name != "setbacks_kept"} | {"field": "Home"}

    def acres():
        return spreadable.check(farm=farm.path, set=job, rules="nr151").results[0].acres

    assert [layer for layer, fields in load(farm.path).snapshot.site.complete.items() if not fields.all()] == ["wells"]
    assert acres()["allowed"] == 0
    assert acres()["prohibited"] == pytest.approx(math.pi * 250**2 / 4 / 43_560, rel=0.01)
    farm.confirm("wells")
    # Its type is not known, so it may be a community well.
    assert acres()["allowed"] == pytest.approx((400**2 - math.pi * 304.8**2 / 4) / 4_046.86, rel=0.01)


def test_only_a_place_and_the_named_columns_are_asked_for(public, farm):
    public.on(WELLS, Layer(well()))
    farm.fetch("wells")
    assert {each.query.get("outFields") for each in public.asked(WELLS)} == {
        None,
        "OBJECTID,WI_UNIQUE_WELL_NO,WELL_USE,WELL_STATUS,LOCATION_METHOD",
    }
    box = next(each.query["geometry"] for each in public.asked(WELLS) if "geometry" in each.query)
    assert shapely.box(*map(int, box.split(","))).covers(square(0).buffer(2_000 * 0.3048))
    assert all(
        each.headers["User-Agent"].startswith("spreadable/") and "Home" not in str(each) for each in public.asked()
    )


def test_short_pages_are_followed_to_the_end_and_fetching_again_replaces(public, farm):
    public.on(WELLS, Layer(*(well(east) for east in range(450)), most=70))
    farm.fetch("wells")
    farm.fetch("wells")
    assert len(load(farm.path).snapshot.site.features["wells"]) == 450


def test_a_pond_on_an_island_is_water_and_the_island_is_not(public, farm):
    def ring(side, clockwise):
        return shapely.get_coordinates(square(-side / 2, -side / 2, side))[:: -1 if clockwise else 1].tolist()

    public.on("RESOURCES/MapServer/3", Layer({"rings": [ring(20, True), ring(100, False), ring(300, True)]}))
    farm.fetch("lakes")
    assert load(farm.path).snapshot.site.features["lakes"].shapes[0].area == 300**2 - 100**2 + 20**2


def test_wide_rivers_and_ditches_are_streams_and_other_open_water_is_lakes(public, farm):
    types = {1: 602, 2: 706, 3: 601, 4: None}
    waters = Layer(*({"rings": [shapely.get_coordinates(square(100 * each, 500, 50)).tolist()]} for each in types))

    def typed(request):
        reply = waters(request)
        for each in reply.get("features", ()):
            each["attributes"]["HYDROTYPE"] = types[each["attributes"]["OBJECTID"]]
        return reply

    public.on("RESOURCES/MapServer/3", typed)
    assert [farm.fetch(kind).warnings for kind in ("streams", "lakes")] == [[], []]
    found = load(farm.path).snapshot.site.features
    assert (list(found["streams"].names), list(found["lakes"].names)) == (["No. 1", "No. 3"], ["No. 2", "No. 4"])


def test_a_field_added_later_is_not_covered(public, farm, shapes):
    farm.fetch("streams")
    farm.import_("fields", shapes("more.geojson", {"Far": square(5_000)}))
    contents = load(farm.path).snapshot
    assert contents.site.complete["streams"].tolist() == [True, False]
    assert (Fetch("streams"),) in [each.actions for each in contents.missing]


def when(key, answer, otherwise):
    return lambda request: answer if key in request.query else otherwise(request)


FAULTS = {
    "error 500": Reply(b"<html>Oops</html>", 500),
    "error 499: Token Required": {"error": {"code": 499, "message": "Token Required", "details": []}},
    '"Sign in" in place of its data': b"<html><h1>Sign in</h1></html>",
    "sent nothing in place": b"",
    "broke off": Reply(b'{"features": [', headers={"Content-Length": 500}),
    "is not a layer of shapes": {"type": "Group Layer"},
    "did not say how many": when("returnCountOnly", {}, Layer(stream())),
    "holds no feature anywhere": when("returnCountOnly", {"count": 0}, Layer()),
    "but lists 0": when("returnIdsOnly", {"objectIdFieldName": "OBJECTID", "objectIds": None}, Layer(stream())),
    "left out 1 of": when("objectIds", {}, Layer(stream())),
    "left out 2 of": Layer(stream(), stream(), most=0),
    "with no shape": Layer(stream(), None),
    "in another coordinate system": Layer({"paths": [[[-87.6, 44.5], [-87.6, 44.6]]]}),
    "not lines or polygons": Layer(well()),
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_fault_in_one_source_stores_nothing_of_the_kind(public, farm, run, said):
    public.on("WATER_RESOURCES/MapServer/0", Layer(stream(300)))
    public.on(STREAMS, FAULTS[said])
    before, done = dump(farm.path), run("fetch", farm.path, "streams")
    assert (done.code, dump(farm.path)) == (2, before)
    assert said in done.words
    assert len(public.asked(f"{STREAMS}$")) <= 3


@pytest.mark.parametrize(
    ("key", "file", "said"),
    [
        ("objectIds", "error_400", "error 400: Unable to complete operation"),
        ("returnCountOnly", "count", "counts 30,551 features by the farm, but lists 1"),
        ("returnIdsOnly", "ids_only", "but lists 100"),
        ("returnCountOnly", "count_zero", "holds no feature anywhere"),
    ],
)
def test_recorded_replies_that_do_not_add_up_are_refused(public, farm, shared, key, file, said):
    public.on(WELLS, when(key, (shared / f"data/arcgis/{file}.json").read_bytes(), Layer(well())))
    with pytest.raises(InputError, match=said):
        farm.fetch("wells")


@pytest.mark.parametrize("file", ["layer_info_paging", "layer_info_no_paging"])
def test_servers_old_and_new_are_read_and_a_missing_column_is_named(public, farm, shared, file):
    public.on(WELLS, Layer(well()))
    public.on(f"{WELLS}$", (shared / f"data/arcgis/{file}.json").read_bytes())
    assert 'no column "WI_UNIQUE_WELL_NO"' in farm.fetch("wells").warnings[0].message
    assert len(load(farm.path).snapshot.site.features["wells"]) == 1


@pytest.mark.parametrize(
    ("kind", "route", "answer", "said"),
    [
        ("soils", SOILS, {}, "no soils for 100.0%"),
        ("soils", SOILS, soils(square(200, -500, 1_500)), "no soils for 50.0%"),
        ("soils", SOILS, b"Site is under daily maintenance", "daily maintenance"),
        ("soils", SOILS, Reply(b"<ServiceException>Invalid query</ServiceException>", 400), "400: Invalid query"),
        ("soils", SOILS, {"Table": [["a"], ["1"]]}, "not the one asked for"),
        ("elevation", "exportImage", {"href": "elsewhere"}, "in place of its data"),
        ("elevation", "exportImage", lambda asked: image(asked)[:5_000], "damaged or cut short"),
        ("elevation", "exportImage", lambda asked: image(asked, shift=900), "other ground"),
        ("elevation", "exportImage", lambda asked: image(asked, -9999), "no heights for 100.0%"),
        ("elevation", "exportImage", lambda asked: image(asked, 3), "below any ground"),
        ("photo", PHOTO, b"<html>Sign in</html>", "in place of its data"),
        ("photo", PHOTO, picture()[:700], "damaged or cut short"),
        ("photo", PHOTO, picture(size=64), "another size"),
        ("photo", PHOTO, picture((0, 0, 0)), "only blank pictures"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_partial_soils_heights_and_photos_are_refused(public, farm, kind, route, answer, said):
    public.on(route, answer)
    before = dump(farm.path)
    with pytest.raises(InputError, match=said):
        farm.fetch(kind)
    assert dump(farm.path) == before


def test_the_national_heights_stand_in_where_the_state_has_none(public, farm):
    public.on("LiDAR", lambda asked: image(asked, -9999))
    farm.fetch("elevation")
    assert len(public.asked("3DEP.*exportImage")) == 1


@pytest.mark.parametrize(
    ("setting", "answer", "said"),
    [
        ("timeout_s = 0.05", Reply({}, delay=5), "no answer in 0.05 s"),
        ("largest_mb = 0.001", b" " * 5_000, "sent over"),
    ],
)
def test_a_slow_or_huge_reply_is_given_up(public, farm, tmp_path, setting, answer, said):
    (tmp_path / "own.toml").write_text(f"[http]\n{setting}")
    public.on(SOILS, answer)
    with pytest.raises(InputError, match=said):
        farm.fetch("soils", services=tmp_path / "own.toml")


def test_silent_services_are_named_when_patience_ends_are_not_asked_again_and_stop_no_other(public, farm, tmp_path):
    (tmp_path / "own.toml").write_text("[http]\npatience_s = 3")
    public.on(f"{STREAMS}|LiDAR|3DEP", Reply({}, delay=600))
    streams, elevation, wetlands = farm.gather("streams", "elevation", "wetlands", services=tmp_path / "own.toml")
    assert f"{STREAMS} gave no answer in 3 s" in str(streams.error)
    assert str(elevation.error).count("gave no answer") == 2
    assert [len(public.asked(each)) for each in (STREAMS, "LiDAR", "3DEP.*exportImage")] == [1, 1, 0]
    complete = farm.snapshot.site.complete
    assert (wetlands.error, complete["wetlands"].item(), complete["streams"].item()) == (None, True, False)


def test_cancelling_keeps_what_came_and_gives_up_on_the_rest(public, farm):
    public.on(SOILS, Reply({}, delay=600))
    cancel = threading.Event()
    slow, quick = farm.gather("soils", "wetlands", each=lambda _: cancel.set(), cancel=cancel)
    assert (str(slow.error), quick.error) == ("It was cancelled.", None)
    assert [each.what for each in farm.last_changes(1)] == ["Fetched wetlands"]


def test_https_trusts_what_the_system_trusts_and_nothing_else(farm, tmp_path, monkeypatch, program):
    key, certificate = tmp_path / "key.pem", tmp_path / "office.pem"
    made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=made-up"
    made += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *made.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Loopback() as office:
        office.socket = context.wrap_socket(office.socket, server_side=True)
        threading.Thread(target=stand_in(office).serve_forever, args=[0.02], daemon=True).start()
        (own := tmp_path / "own.toml").write_text(
            f'[soils]\naddress = "https://127.0.0.1:{office.server_port}/{SOILS}"'
        )
        try:
            with pytest.raises(InputError, match="certificate that this computer does not trust"):
                farm.fetch("soils", services=own)
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # Where OpenSSL finds the system's store.
            assert farm.fetch("soils", services=own).notes == ["Fetched soils: 1 near the fields."]
        finally:
            office.shutdown()


def judged(farm, harmless):
    farm.confirm("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")
    job = {name: value for name, value in harmless.items() if name != "setbacks_kept"} | {"field": "Home"}
    return spreadable.check(farm=farm.path, set=job, rules="nr151").results[0]


@pytest.mark.parametrize("use", ["MUNICIPAL COMMUNITY", None])
def test_a_public_well_at_its_sections_centre_leaves_doubt_until_it_is_moved(public, farm, harmless, use):
    """It is shown 3,730 ft from the field's near corner, but may be 3,800 ft nearer."""
    public.on(WELLS, Layer(well(-MILE / 2, -MILE / 2, WELL_USE=use)))
    farm.fetch("wells")
    result = judged(farm, harmless)
    assert result.acres["prohibited"] == 0
    assert result.acres["cannot-tell"] > 20
    job = farm.job_map(set={**harmless, "setbacks_kept": ""}, rules="nr151")
    assert [each.words for each in map_questions(job)] == ['Where exactly is the well "No. 1"?']
    (row,) = farm.table("wells")["row"]
    farm.redraw("wells", shapely.Point(EAST - MILE / 2, NORTH - MILE / 2), name="No. 1", id=row)
    assert farm.table("wells")["location_error_ft"].to_list() == [3_800]
    farm.redraw(
        "wells", shapely.Point(EAST - 400, NORTH - 400), name="No. 1", facts={"location_error_ft": "3800"}, id=row
    )
    farm.fetch("wells")
    assert judged(farm, harmless).verdict == "allowed"


def test_without_the_sections_no_well_of_unknown_kind_is_taken_to_be_where_it_is_shown(public, farm, harmless):
    public.on(WELLS, Layer(well(900, 900)))
    public.on(SECTIONS, Reply(status=404))
    assert "Without the sections" in farm.fetch("wells").warnings[0].message
    assert judged(farm, harmless).verdict == "cannot-tell"


def test_a_filled_well_is_none_a_monitoring_well_is_a_conduit_and_a_rough_place_is_doubt(public, farm, harmless):
    def acres(**cells):
        public.on(WELLS, Layer(well(0, 0, **cells)))
        farm.fetch("wells")
        found = judged(farm, harmless).acres
        return pytest.approx((found["prohibited"], found["cannot-tell"]), abs=0.15)

    def quarter(feet):
        return math.pi * feet**2 / 4 / 43_560

    assert acres(WELL_USE="PRIVATE POTABLE", WELL_STATUS="PERMANENTLY FILLED") == (0, 0)
    assert acres(WELL_USE="PRIVATE POTABLE", WELL_STATUS="INACTIVE") == (quarter(250), quarter(300) - quarter(250))
    assert acres(WELL_USE="MONITORING") == (quarter(100), quarter(300) - quarter(100))
    assert acres(WELL_USE="PRIVATE POTABLE", LOCATION_METHOD="Q-Q section centroid") == (0, quarter(950 + 300))


def test_the_states_inventory_as_a_file_leaves_the_same_doubt(farm, harmless, table):
    place = {"x": EAST - 1_000, "y": NORTH + 200}
    wells = table("wells.csv", [{"WI_UNIQUE_WELL_NO": "AA001", "WELL_USE": "Other than municipal", **place}])
    farm.import_("wells", wells, crs="EPSG:3071")
    assert judged(farm, harmless).acres["cannot-tell"] > 20


def test_a_redirect_to_another_server_is_not_followed(public, farm):
    with Loopback() as other:
        public.on(STREAMS, Reply(status=302, headers={"Location": other.url}))
        with pytest.raises(InputError, match="points to another server"):
            farm.fetch("streams")


def test_one_kind_that_fails_holds_up_no_other_and_a_busy_service_is_asked_again(public, farm, run):
    public.on(SOILS, Reply(status=503))
    public.on("LiDAR", Reply(status=503), image)
    done = run("fetch", farm.path)
    assert (done.code, len(public.asked(SOILS))) == (2, 3)
    assert f"spreadable fetch {farm.path} soils" in done.words
    assert load(farm.path).snapshot.site.rasters["elevation"]


def test_check_tries_each_service_and_says_which_failed(public, run):
    public.on(SOILS, soils(square(4_000, 4_000, 3_000)))
    public.on("/points/", json.dumps({"title": "Unexpected Problem", "status": 500}).encode())
    done = run("fetch", "--check")
    assert [line.split()[:2] for line in done.out.splitlines() if not line.startswith("ok")] == [["FAILED", "forecast"]]
    assert (done.code, len(done.out.splitlines())) == (2, 17)


@pytest.mark.parametrize(("arguments", "cure"), [(["bedrock"], "import it from a file"), ([], "fields FILE")])
def test_what_cannot_be_fetched_is_refused_with_the_cure(server, empty, run, arguments, cure):
    done = run("fetch", empty.path, *arguments)
    assert (done.code, server.asked()) == (2, [])
    assert cure in done.words
