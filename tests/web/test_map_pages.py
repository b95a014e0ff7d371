"""The map, its guided start and a field's page. Every farm is made up."""

import io
import math
import re
from urllib.parse import urlencode

import numpy as np
import pytest
import shapely
from farm.places import line, point, square
from farm.test_backdrop import X, Y, photo_file
from PIL import Image
from playwright.sync_api import expect
from pyproj import Transformer
from web.browsing import FORMULA, SCRIPT, click_on_the_map, press

import spreadable
from spreadable import InputError
from spreadable.api.report_types import JobSheetReport
from spreadable.api.screens import base_maps, sketches
from spreadable.api.screens.farm_summary import summary
from spreadable.api.screens.field_profile import field_profile, ways_to_spread
from spreadable.api.screens.map_screen import COVERS, MapContents, judge, shown_sheets
from spreadable.api.screens.next_steps import Stage, short_questions
from spreadable.facts.soil import bedrock_ft
from spreadable.reports.geojson_shapes import geometries
from spreadable.store.completeness import CONFIRMABLE
from spreadable.web.app_state import farm_key

FIELD_ACRES = 400**2 / 4_046.856
SETBACK_ACRES = math.pi * 250**2 / 43_560
JOB = {"date": "2026-10-14", "form": "liquid", "rate_gal_ac": "3000", "method": "injected", "depth_in": "4"}
JOB |= {"pre_tillage_in": "6", "soil_condition": "dry", "rain_24h_in": "0"}


def test_the_steps_lead_from_an_empty_farm_to_a_job_sheet(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", {"cafo": "no"})
    assert str(farm.next_steps().next) == "Find the farm"

    farm.draw("fields", square(0), name="Home")
    assert str(farm.next_steps(set=JOB).next) == f"Gather the public layers: {FIELD_ACRES:.1f} acres wait on it"

    farm.draw("wells", point(200, 200), facts={"well_type": "private"})
    assert farm.next_steps(set=JOB).next_from(Stage.CONFIRM).stage is Stage.CONFIRM
    farm.confirm(*CONFIRMABLE)
    farm.draw("soils", square(0), facts={"bedrock_ft": ">5", "water_table_in": 12})  # Neither can decide.
    assert farm.next_steps(set=JOB).next_from(Stage.CONFIRM).stage is Stage.QUESTIONS
    asked = {each.question.fact.name: each for each in short_questions(farm.job_map(set=JOB))}
    assert {"silurian", "bedrock_ft"} <= {each.fact.name for each in asked["depth_class"].instead_of}
    assert asked.keys().isdisjoint({"silurian", "bedrock_ft", "a2809_gal_ac", "setbacks_kept"})

    assert asked["water_table_in"].question.blank == ["Home"]
    farm.answer("Home", {"depth_class": "5-20 ft", "water_table_in": 6})
    assert farm.job_map(set=JOB).results[0].verdict == "prohibited"

    answers = {"depth_class": "5-20 ft", "plan_followed": "yes", "in_plan": "yes", "water_table_in": 60}
    farm.answer("Home", answers | {"upslope_of_well": "no"})
    assert farm.next_steps(set=JOB).next.stage is Stage.MANURE
    farm.set_row("sources", {"source": "Pit", "species": "dairy", "form": "liquid"})
    last = farm.next_steps(set=JOB).next
    assert (last.stage, last.acres) == (Stage.JOB_SHEET, pytest.approx(FIELD_ACRES - SETBACK_ACRES, abs=0.1))


def as_sketched(shape):
    return geometries(np.array([shape]))[0]


def test_every_drawable_is_stored_and_comes_back_to_be_edited(farm):
    shapes = {"Point": point(50, 50), "LineString": line((0, 500), (90, 520)), "Polygon": square(0, 500, 90)}
    typed = {"well_type": "private", "bedrock_ft": "3 to 5 ft", "texture": "loam"}
    drawn = [each for group in sketches.DRAWABLES.values() for each in group if each is not sketches.FIELD]
    with farm.one_change():
        for what in drawn:
            facts = {each.name: typed[each.name] for each in what.facts if each.name in typed}
            farm.draw(what.kind, shapes[what.shape_type], name=what.name, facts=facts)
    contents = MapContents().next(farm, None, COVERS)
    shown = [each for name, layer in contents.new_layers.items() if name != "fields" for each in layer["features"]]
    assert {(each["properties"]["name"], each["properties"]["what"]) for each in shown} == {
        (each.name, each.name) for each in drawn
    }

    (area,) = (each["properties"] for each in contents.new_layers["depth-areas"]["features"])
    depth = sketches.with_unit(bedrock_ft, area["facts"]["bedrock_ft"], "ft")
    farm.redraw(area["kind"], square(0, 500, 80), facts={"bedrock_ft": depth}, id=area["id"])
    changed = contents.next(farm, None, COVERS).new_layers
    assert changed.keys() == {"bedrock", "depth-areas"}
    assert changed["depth-areas"]["features"][0]["properties"]["facts"] == area["facts"]


@pytest.mark.parametrize(
    ("typed", "unit", "feet"), [("18", "in", 1.5), ("18 in", "ft", 1.5), ('18"', None, 1.5), ("18 to 18", "in", 1.5)]
)
def test_a_depth_takes_its_unit(tmp_path, typed, unit, feet):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg")
    farm.draw("bedrock", point(0), facts={"bedrock_ft": sketches.with_unit(bedrock_ft, typed, unit)})
    assert farm.snapshot.site.features["bedrock"].facts[bedrock_ft].high == pytest.approx([feet])
    with pytest.raises(InputError, match="18 feet, or 18 inches"):
        sketches.with_unit(bedrock_ft, "18", None)


def test_a_sketch_is_measured_less_its_holes_and_questioned(farm):
    def review(shape, kind="fields", replacing=""):
        return sketches.review(farm.snapshot, kind, as_sketched(shape), replacing)

    holes = [square(100, 1_100, 200).exterior, square(300, 900, 200).exterior]  # The second lies over a corner.
    holed = review(shapely.Polygon(square(0, 1_000).exterior, holes))
    assert (holed.size, holed.doubts) == (f"{(400**2 - 200**2 - 100**2) / 4_046.856:.1f} acres", [])

    across = review(square(400, 0, 300))
    assert across.doubts == [f'It overlaps "{FORMULA}" by {100 * 300 / 4_046.856:.1f} acres.']
    assert across.trimmed.area == pytest.approx(200 * 300, rel=0.001)
    assert not review(square(400, 0, 300), replacing=FORMULA).doubts
    assert "very large" in review(square(0, 1_000, 2_000)).doubts[0]
    assert "very small" in review(square(0, 1_000, 20)).doubts[0]
    bow_tie = shapely.Polygon([point(0, 1_000), point(300, 1_300), point(300, 1_000), point(0, 1_300)])
    assert review(bow_tie).doubts == ["Its edge crosses itself."]
    assert review(point(0, 16_500), "wells").doubts == ["It lies 10 miles from the nearest field."]
    with pytest.raises(InputError, match="No field has 98,842 acres"):
        farm.draw("fields", square(-20_000, 0, 20_000), name="Whole county")


def test_a_line_splits_a_field_whose_pieces_keep_its_history(farm):
    """Table 1 of NR 151.075 allows 13,500 gal/ac a week on 4 ft of silt loam, of which a pass of 9,000 leaves 4,500."""
    farm.record(JOB | {"field": FORMULA, "rate_gal_ac": 9_000})
    with pytest.raises(InputError, match="does not cross"):
        sketches.split_by_line(farm.snapshot, FORMULA, as_sketched(line((500, 100), (800, 100))))
    pieces = sketches.split_by_line(farm.snapshot, FORMULA, as_sketched(line((610, 100), (990, 100))))
    assert {name: round(each.area, -2) for name, each in pieces.items()} == {
        f"{FORMULA} north": 400 * 300,
        f"{FORMULA} south": 400 * 100,
    }
    farm.split_field(FORMULA, pieces, from_="2026-10-15")
    farm.rename_field(f"{FORMULA} south", "Low")

    profile = field_profile(farm, f"{FORMULA} south")
    assert (profile.name, profile.other_names) == ("Low", [f"{FORMULA} south"])
    assert [each.what for each in profile.history] == [f'9,000 gal/ac, injected, as "{FORMULA}"']
    former = field_profile(farm, FORMULA)
    assert (former.is_former, len(former.history), summary(farm).former_fields) == (True, 1, [FORMULA])
    facts = JOB | {"field": "Low", "date": "2026-10-16"}
    injected, *_ = ways_to_spread(farm, farm.job_map(set=facts), facts, {})
    assert injected.room == "Up to 4,500 gal/ac on 9.9 acres"


def test_a_job_sheet_is_of_the_answer_that_was_shown(farm):
    """12,000 gal/ac is too much on 4 ft of sand. A lower rate would do, but that is not the job on the screen."""
    farm.draw("soils", square(600, 0, 200), facts={"texture": "sand"})
    shown = judge(farm, JOB | {"rate_gal_ac": "12000"}, {})

    def sheets(judged):
        return shown_sheets(JobSheetReport, farm, judged.stamp, judged.facts, {}, [FORMULA]).sheets

    drawn = MapContents().next(farm, shown.job)
    assert drawn.shapes[0] is farm.snapshot.site.fields.shapes[0]  # Its zones agree.
    closed = [shape.area for shape, verdict in zip(drawn.shapes, drawn.verdicts, strict=True) if verdict != "allowed"]
    assert (sum(closed), shapely.area(drawn.shapes).sum()) == pytest.approx((200**2, 2 * 400**2))

    (sheet,) = sheets(shown)
    assert sheet.acres == {12_000: pytest.approx(FIELD_ACRES * 3 / 4, abs=0.01)}
    for change in ({"rate_gal_ac": "16000"}, {"soil_condition": "", "rain_24h_in": ""}):
        with pytest.raises(InputError, match="allowed on none"):
            sheets(judge(farm, shown.facts | change, {}))
    farm.draw("wells", point(700, 200))
    with pytest.raises(InputError, match="has changed"):
        sheets(shown)


def test_tiles_come_from_the_service_settings_and_no_other_server(server, demo):
    assert base_maps.tile_servers() == [server.url]
    assert base_maps.online_tiles()["photo"].address.startswith(f"{server.url}/arcgis/")
    assert re.search(
        r"img-src 'self' data: blob: http://127\.0\.0\.1:\d+$",
        demo.http.get("/api/about").headers["content-security-policy"],
    )
    assert "Casco" in [name for name, _, _ in base_maps.wisconsin()["places"]]


def test_the_farms_own_photo_is_served_for_that_farm_alone(demo, empty_farm, tmp_path):
    empty_farm.draw("fields", shapely.box(X, Y, X + 200, Y + 200), name="Home")
    empty_farm.import_("photo", photo_file(tmp_path / "photo.tif"))
    east, north = Transformer.from_crs(3071, 3857, always_xy=True).transform(X + 100, Y + 100)
    x, y = (int((0.5 + each / 40_075_016.686) * 2**15) for each in (east, -north))
    ours, others = (demo.http.get(f"/map/photo/{farm_key(each)}/15/{x}/{y}") for each in (empty_farm.path, tmp_path))
    assert (ours.headers["content-type"], others.status_code) == ("image/webp", 204)


def test_the_online_map_waits_for_consent_and_an_overlap_is_trimmed(demo, visit, empty_farm):
    Image.new("RGB", (1, 1)).save(tile := io.BytesIO(), "PNG")
    page, tiles = visit(demo.address(empty_farm, "/?job.date=2026-10-14"), 1280, 800), []
    page.route("**/tile/**", lambda route: (tiles.append(route.request.url), route.fulfill(body=tile.getvalue())))
    page.get_by_label("Town, coordinates or section").fill("Casco")
    page.keyboard.press("Enter")
    expect(page.locator(".of-places", has_text="Casco")).to_be_attached()
    expect(page.get_by_role("button", name="Draw a field")).to_be_visible()
    assert not tiles
    press(page, "Show them")

    press(page, "Draw a field")
    page.wait_for_selector(".leaflet-container.drawing")
    click_on_the_map(page, (0.3, 0.3), (0.4, 0.45))
    expect(page.get_by_role("region", name="Editor").get_by_role("status")).to_contain_text("acres")
    page.get_by_label("Name", exact=True).fill(SCRIPT)
    press(page, "Save, draw another")
    page.wait_for_selector("path.ground")
    click_on_the_map(page, (0.38, 0.3), (0.5, 0.45))
    press(page, "Save")
    expect(page.get_by_role("alertdialog")).to_contain_text(f'It overlaps "{SCRIPT}"')
    press(page, "Trim it to fit")
    expect(page.locator(".fields button")).to_have_count(2)
    assert shapely.intersection(*empty_farm.snapshot.site.fields.shapes).area < 1
    with page.expect_request("**/tile/**"):
        page.reload()
    expect(page.get_by_role("button", name="Show them")).to_be_hidden()


def test_the_open_map_follows_each_change_of_the_farm(demo, visit, farm):
    def wells():
        return page.locator(".symbol.wells").evaluate_all("symbols => symbols.map(each => each.title).sort()")

    for name, east in (("Barn", 200), ("House", 800)):
        farm.draw("wells", point(east, 200), name=name, facts={"well_type": "private"})
    page = visit(demo.address(farm, f"/?{urlencode({f'job.{name}': value for name, value in JOB.items()})}"))
    expect(legend := page.locator(".legend")).to_contain_text(f"Prohibited, {2 * SETBACK_ACRES:.1f} ac")
    assert wells() == ["Barn", "House"]

    farm.erase("wells", id=farm.table("wells")["row"][0])
    expect(legend).to_contain_text(f"Prohibited, {SETBACK_ACRES:.1f} ac")
    assert wells() == ["House"]
    expect(page.locator("path.ground.prohibited")).to_be_visible()

    farm.rename_field(FORMULA, "East")
    expect(page.locator(".name.of-fields", has_text="East")).to_have_count(1)
    expect(page.locator(".name.of-fields", has_text=FORMULA)).to_have_count(0)
    farm.erase("wells", id=farm.table("wells")["row"][0])
    expect(page.locator("path.ground.prohibited")).to_have_count(0)
    assert wells() == []


def test_on_a_phone_a_field_is_found_changed_and_answered(demo, visit, farm):
    def edit(how):
        press(page, "Edit field")
        page.get_by_role("menuitem", name=how).click()
        expect(editor.get_by_role("button").first).to_be_visible()

    farm.draw("wells", point(200, 700), name="Barn", facts={"well_type": "private"})
    farm.rename_field(FORMULA, "East")
    page = visit(demo.address(farm, "/?job.date=2026-10-14&job.method=injected&job.rate_gal_ac=16000"), 380, 740)
    editor, verdict = page.get_by_role("region", name="Editor"), page.get_by_role("region", name="Verdict")
    press(page, "Stay offline")
    page.get_by_label("Find a field").fill(FORMULA)
    expect(found := page.locator(".fields button")).to_have_count(1)
    found.click()
    expect(verdict.get_by_role("status")).to_be_in_viewport()
    expect(verdict).to_contain_text("Liquid manure, 16,000 gal/ac, injected, 14 Oct 2026")
    expect(verdict.get_by_role("link", name="NR 151.075(11)(b)3")).to_have_attribute("href", re.compile("/rules"))
    expect(verdict.get_by_role("button", name="Job sheet")).to_have_count(0)
    verdict.get_by_role("button", name="lower the rate to 13,500 gal/ac").click()
    expect(verdict.get_by_role("button", name="Job sheet")).to_be_visible()

    edit("Change the boundary")
    page.locator(".handle.corner").first.click()
    expect(editor.get_by_role("status")).to_have_text(f"{FIELD_ACRES / 2:.1f} acres")
    press(page, "Save")
    edit("Merge")
    editor.get_by_role("combobox").click()
    page.get_by_role("option", name=SCRIPT).click()
    page.keyboard.press("Escape")
    press(page, "Merge")
    expect(editor).to_be_hidden()
    page.get_by_role("link", name="Field's page").click()
    expect(page.get_by_role("region", name="What it can take")).to_contain_text(
        f"Up to 13,500 gal/ac on {1.5 * FIELD_ACRES:.1f} acres"
    )
    page.wait_for_function("document.documentElement.scrollWidth <= 380")

    page.get_by_role("link", name="Edit it on the map").click()
    expect(page.get_by_role("button", name="Edit field")).to_be_visible()
    page.get_by_title("Barn").press("Enter")
    page.get_by_label("Latitude, longitude").fill("north")
    press(page, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("in degrees")
    press(page, "Remove")
    expect(page.get_by_role("alertdialog")).to_be_visible()
    assert len(farm.snapshot.site.features["wells"]) == 1
    press(page, "Remove it")
    expect(page.get_by_role("region", name="Notices")).to_contain_text("no longer confirmed")
