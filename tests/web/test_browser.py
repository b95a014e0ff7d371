"""The app in Chromium, as a farmer would use it. Every farm is made up."""

import json
import math
import re

import openpyxl
import pypdfium2
import pytest
from farm.places import point, square
from playwright.sync_api import expect
from web.browsing import FACTS, FORMULA, LAYERS, SCRIPT, choose, downloaded, go, press, press_twice

import spreadable
from spreadable.files.maps.layer_writer import write_features

SETBACK_ACRES = math.pi * 250**2 / 43_560


def acres(page, verdict):
    return float(re.search(rf"{verdict}, ([\d.]+) ac", page.locator(".legend").inner_text())[1])


def click_on_the_ground(page, across, down):
    """At some shares of the box around all the fields."""
    page.wait_for_selector("path.ground")
    boxes = [each.bounding_box() for each in page.locator("path.ground").all()]
    left, top = min(each["x"] for each in boxes), min(each["y"] for each in boxes)
    right, bottom = max(each["x"] + each["width"] for each in boxes), max(each["y"] + each["height"] for each in boxes)
    page.mouse.click(left + across * (right - left), top + down * (bottom - top))


def test_from_an_empty_folder_to_a_job_sheet(serve, visit, tmp_path):
    (tmp_path / "mine").mkdir()
    columns = {"field": [SCRIPT, FORMULA], "Dug to": ["4", "4"]} | {name: [value] * 2 for name, value in FACTS.items()}
    write_features(boundaries := tmp_path / "mine" / "fields.geojson", "fields", [square(0), square(600)], columns)
    page = visit(serve().url)
    page.get_by_label("Farm name").fill("../Made-up <b>Farm")
    choose(page, "Permitted CAFO", "no")
    press(page, "Make the farm")

    page.locator("input[type=file]").first.set_input_files(boundaries)
    expect(page.get_by_text("Understood: 2 features")).to_be_visible()
    page.get_by_label("Dug to").fill("Depth to bed")
    page.get_by_role("option", name="Depth to bedrock, in feet").click()
    press(page, "Import")
    expect(page.get_by_text("Fields: 2 features")).to_be_visible()

    made = spreadable.Farm(tmp_path / "Made-up _b_Farm.gpkg")
    made.draw("wells", point(200, 200), facts={"well_type": "private"})
    made.confirm(*LAYERS)
    go(page, "Map")
    page.get_by_label("Date").fill("2026-10-14")
    choose(page, "Method", "injected")
    page.get_by_label("Rate", exact=True).fill("12,000")
    expect(page.locator(".job-title")).to_contain_text("12,000 gal/ac, injected")
    page.get_by_role("button", name="Answer the questions").click()
    page.get_by_role("link", name="See every question").click()
    answers = {"texture": "silt loam", "upslope_of_well": "no"}
    for fact, answer in answers.items():
        page.get_by_role("region", name=fact).get_by_label("Answer").click()
        page.get_by_role("option", name=answer, exact=True).click()
        expect(page.get_by_role("listbox")).to_have_count(0)
    for fact in answers:
        expect(page.get_by_role("region").first).to_have_accessible_name(fact)
        press(page.get_by_role("region").first, "Save")
    expect(page.get_by_text("Nothing is unknown")).to_be_visible()

    go(page, "Map")
    page.get_by_label("Rate", exact=True).fill("13500")
    expect(page.locator(".job-title")).to_contain_text("13,500 gal/ac")
    assert acres(page, "Prohibited") == pytest.approx(SETBACK_ACRES, abs=0.1)
    click_on_the_ground(page, 0.05, 0.15)
    expect(verdict := page.get_by_role("region", name="Verdict")).to_contain_text(SCRIPT)
    assert not set(downloaded(page, "Job sheet").suggested_filename) & set("<>/=")

    page.get_by_role("link", name="Record it").click()
    expect(page.get_by_label("Date")).to_be_visible()
    page.get_by_label("Date").fill("2026-10-14")
    for label, inches in {"Depth": "4", "Pre-tillage": "6"}.items():
        expect(page.get_by_label(label, exact=True)).to_have_value("")
        page.get_by_label(label, exact=True).fill(inches)
    choose(page, "Material", "Liquid manure")
    choose(page, "Ground", "dry")
    page.get_by_label("Rain forecast").fill("0")
    expect(verdict.get_by_role("status")).to_contain_text("partly allowed")
    press(page, "Save to the log")
    expect(page.get_by_role("cell", name="13500 gal/ac")).to_be_visible()
    (entry,) = made.history().versions
    assert (entry.facts["field"], entry.facts["date"], entry.facts["method"]) == (SCRIPT, "2026-10-14", "injected")

    go(page, "Map")
    page.get_by_role("button", name=FORMULA).click()
    with pypdfium2.PdfDocument(downloaded(page, "Job sheet").path()) as pdf:
        assert FORMULA in pdf[0].get_textpage().get_text_range()


def test_two_tabs_lose_nothing_and_either_undoes_the_last_change(serve, visit, farm):
    url = serve(farm.path).url
    tabs = visit(url), visit(url)
    for page, across in zip(tabs, (0.2, 0.8), strict=True):
        expect(page.locator(".legend")).to_contain_text("Prohibited, 0.0 ac")
        press(page, "Draw")
        page.get_by_role("menuitem", name="Sinkhole", exact=True).click()
        expect(page.get_by_role("menu")).to_have_count(0)
        page.wait_for_selector(".leaflet-container.drawing")
        click_on_the_ground(page, across, 0.5)
        page.get_by_label("Name").fill(f"At {across}")
    for page in tabs:
        press(page, "Save")
    for page in tabs:
        expect(page.locator(".leaflet-marker-icon.conduits")).to_have_count(2)
        assert acres(page, "Allowed") > 60
    first, _ = farm.snapshot.site.features["conduits"].names
    press(tabs[0], "Undo")
    expect(tabs[1].locator(".leaflet-marker-icon.conduits")).to_have_count(1)
    assert farm.snapshot.site.features["conduits"].names == [first]

    tabs[1].goto(url + "/start")
    tabs[1].get_by_label("Farm name").fill("Another client")
    press(tabs[1], "Make the farm")
    expect(tabs[1].get_by_role("link", name="Another client")).to_be_visible()
    go(page := tabs[0], "Log")
    choose(page, "Field", FORMULA)
    page.get_by_label("Rate", exact=True).fill("5000")
    press(page, "Save to the log")
    expect(page.get_by_role("cell", name="5000 gal/ac")).to_be_visible()
    (entry,) = farm.history().versions
    assert entry.facts.keys().isdisjoint({"method", "depth_in", "pre_tillage_in", "soil_condition", "rain_24h_in"})


def test_a_record_is_corrected_on_a_phone_and_stays_text_in_its_downloads(demo, visit, farm):
    for name in (FORMULA, SCRIPT):
        farm.record({"field": name, "date": "2026-10-14", "rate_gal_ac": 20_000, "method": "injected"})
    page = visit(demo.address(farm, "/log"), 380, 740)
    press(page, "entry 1")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Rate", exact=True).fill("lots")
    expect(dialog.get_by_role("alert").filter(has_text="lots")).to_be_visible()
    dialog.get_by_label("Rate", exact=True).fill("2000")
    press(page, "Save the correction")
    expect(dialog.get_by_text("keeps the reason")).to_be_visible()
    dialog.get_by_label("Reason").fill("The meter was misread")
    press_twice(page, "Save the correction")
    expect(page.get_by_role("cell", name="2000 gal/ac", exact=True)).to_be_attached()
    with downloaded(page, "Daily log, Excel").path().open("rb") as file:
        cell = openpyxl.load_workbook(file).active["B2"]
    assert len(farm.history().versions) == 3
    assert (cell.value, cell.data_type) == (FORMULA, "s")
    page.goto(demo.address(farm, "/audit"))
    expect(page.get_by_role("cell", name=SCRIPT).first).to_be_attached()
    expect(page.get_by_role("link", name="NR 151.075(11)(b)3").first).to_have_attribute("href", re.compile("/rules"))


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/", "Allowed,"),
        ("/start", "Open the demo"),
        ("/questions", "Answers so far"),
        ("/week", "When can it go out?"),
        ("/budget", "Need against supply"),
        ("/plan", "From crop year"),
        ("/log", "Entries (42)"),
        ("/audit", "42 applications"),
        ("/files", "Fields: 30 features"),
        ("/check", "Still to find out"),
        ("/rules?find=winter-on-thin-soil", "Requires that"),
    ],
)
def test_every_page_fits_a_phone(demo, visit, path, words):
    page = visit(demo.url + path, 380, 740)
    expect(page.get_by_text(words).first).to_be_visible()
    page.wait_for_function("document.documentElement.scrollWidth <= 380")
    if path in ("/", "/questions", "/budget", "/audit", "/check"):
        expect(page.locator(".assumes")).to_contain_text("Assumes")
    expect(page.locator(".page")).not_to_contain_text(re.compile(r"--[a-z]|spreadable [a-z]+ \S+\.gpkg"))


def test_the_week_takes_a_saved_forecast(demo, visit, farm, tmp_path):
    page = visit(demo.address(farm, "/week"))
    press(page, "Get the forecast")
    expect(page.get_by_role("alert").filter(has_text="404")).to_be_visible()
    rain = {"uom": "wmoUnit:mm", "values": []}
    reply = {"properties": {"updateTime": "2026-06-01T06:00Z", "quantitativePrecipitation": rain}}
    (tmp_path / "saved.json").write_text(json.dumps(reply))
    page.get_by_text("With no internet").click()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "saved.json")
    expect(page.get_by_role("cell", name=FORMULA)).to_be_visible()
    assert b"'=1+1" in downloaded(page, "CSV").path().read_bytes()


def test_a_quick_check_of_a_log_whose_column_is_put_right(demo, visit, table):
    page = visit(demo.url + "/check")
    for label in ("Rate", "Pre-tillage", "Rain forecast, 24 h"):
        expect(page.get_by_label(label, exact=True).first).to_have_value("")
    page.get_by_label("Rate", exact=True).fill("20")
    choose(page, "Unit", "ton/ac")
    expect(page.get_by_label("Rate", exact=True)).to_have_value("20")
    choose(page, "Material", "Liquid manure")
    choose(page, "State map's depth class", "0-2 ft")
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("prohibited")
    log = table("log.csv", [{"date": "2026-10-14", "Where": SCRIPT, "rate_gal_ac": 9_000, "method": "injected"}])
    page.locator("input[type=file]").first.set_input_files(log)
    page.get_by_label("Where", exact=True).fill("fiel")
    page.get_by_role("option", name="Field", exact=True).click()
    expect(page.get_by_text(SCRIPT).first).to_be_visible()
    expect(page.get_by_text("1 application: 1 prohibited")).to_be_visible()


def test_a_pass_with_no_hour_comes_after_the_mornings_on_the_map_and_by_the_route(serve, visit, tmp_path):
    """Table 1 of NR 151.075 allows Knoll 13,500 gal/ac in a week, of which the morning's pass leaves 4,500."""
    farm = spreadable.demo(tmp_path / "demo").farm
    job = {"field": "Knoll", "source": "Main pit", "rate_gal_ac": 9_000, "method": "injected", "depth_in": 4}
    job |= {"pre_tillage_in": 6, "soil_condition": "dry", "rain_24h_in": 0}
    farm.record(job | {"date": "2027-10-15 08:00"})
    app = serve(farm.path)
    (second,) = app.http.post("/api/check", json={"applications": [job | {"date": "2027-10-15"}]}).json()["results"]
    assert (second["verdict"], second["max_rate"]["value"]) == ("prohibited", 4_500)

    page = visit(app.url + "/?field=Knoll")
    page.get_by_label("Date").fill("2027-10-15")
    choose(page, "Method", "injected")
    page.get_by_label("Rate", exact=True).fill("9000")
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text(re.compile("Assumes spreading on 15 October 2027.*Main pit"))
    expect(verdict.locator(".assumes")).to_contain_text("9,000 gal/ac")
    expect(verdict.locator(".assumes")).to_contain_text("injected")
    expect(verdict.get_by_role("status")).to_contain_text("prohibited")
    expect(verdict).to_contain_text("4,500 gal/ac")
