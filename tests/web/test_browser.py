"""The app's frame, its log, its cab and its quick check, in Chromium. Every farm is made up."""

import json
import re
import shutil

import openpyxl
from playwright.sync_api import expect
from web.browsing import FORMULA, SCRIPT, choose, downloaded, go, press, press_twice

import spreadable
from spreadable.web.app_state import farm_key

JOB = {"date": "2026-10-14", "form": "liquid", "method": "injected", "depth_in": 4, "pre_tillage_in": 6}
JOB |= {"soil_condition": "dry", "rain_24h_in": 0}


def test_the_address_holds_the_farm_the_job_and_the_field(demo, visit, farm):
    """Table 1 of NR 151.075 allows 13,500 gal/ac a week on 4 ft of silt loam. The morning's pass leaves 4,500."""
    farm.set({"p_ppm": 20})
    farm.record(JOB | {"field": FORMULA, "date": "2026-10-14 08:00", "rate_gal_ac": 9_000})
    page = visit(demo.address(farm))
    page.get_by_label("Date").fill("2026-10-14")
    choose(page, "Method", "injected")
    page.get_by_label("Rate", exact=True).fill("9000")
    expect(page.locator(".legend")).to_contain_text("Prohibited, 39.5 ac")
    page.locator(".fields button", has_text=FORMULA).click()
    expect(page).to_have_url(re.compile("field="))

    phone = visit(page.url, 380, 740)
    verdict = phone.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("9,000 gal/ac, injected, 14 Oct 2026")
    expect(verdict.get_by_role("status")).to_contain_text("prohibited")
    expect(verdict).to_contain_text("4,500 gal/ac")
    go(phone, "Cab")
    expect(phone.get_by_role("region", name=SCRIPT)).to_contain_text("9,000 gal/ac")
    expect(phone.get_by_role("region", name=FORMULA).locator(".rate")).to_have_text("4,500 gal/ac")
    phone.get_by_role("link", name="Español").click()
    expect(phone.get_by_role("region", name=SCRIPT)).to_contain_text("Inyecte")

    press_twice(page, "Undo")
    press(page, "Undo it")
    expect(phone.get_by_role("region", name=FORMULA).locator(".rate")).to_have_text("9,000 gal/ac")
    page.goto(f"{demo.url}/log?farm=gone")
    expect(page.get_by_text("The farm in this link is not here")).to_be_visible()


def test_an_entry_survives_a_reload_and_is_corrected_after_its_verdict(demo, visit, farm):
    """20 loads of 6,000 gal on 6 acres are 20,000 gal/ac, and on 12 acres 10,000. Table 1 allows 13,500."""
    farm.set({"p_ppm": 20})
    page = visit(demo.address(farm, "/log?loads&form=liquid&method=injected"), 380, 740)
    choose(page, "Field", FORMULA)
    for label in ("Depth", "Pre-tillage", "Rain forecast, 24 h"):
        expect(page.get_by_label(label, exact=True)).to_have_value("")
    choose(page, "Ground", "dry")
    page.wait_for_function("drafts.known.soil_condition === 'dry'")
    page.evaluate("window.socket.emit = () => {}")  # Nothing more reaches the server.
    typed = {"Date": "2026-10-14", "Time": "08:30", "Loads": "20", "Tanker size": "6000", "Acres covered": "6"}
    for label, words in (typed | {"Depth": "4", "Pre-tillage": "6", "Rain forecast, 24 h": "0"}).items():
        page.get_by_label(label, exact=True).fill(words)
    page.reload()
    expect(page.get_by_role("alert").filter(has_text="was not saved")).to_be_visible()
    expect(page.get_by_role("region", name="Verdict").get_by_role("status")).to_contain_text("prohibited")
    page.get_by_label("Weather now").fill("Clear")
    press_twice(page, "Save to the log")

    page.get_by_role("button", name="20 loads").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Acres covered").fill("12")
    expect(dialog.get_by_role("region", name="Verdict").get_by_role("status")).to_contain_text("allowed")
    press(dialog, "Save the correction")
    expect(dialog.get_by_text("keeps the reason")).to_be_visible()
    dialog.get_by_label("Reason").fill("The acres were misread")
    press_twice(dialog, "Save the correction")
    expect(dialog).to_have_count(0)
    first, second = (each.facts for each in farm.history().versions)
    assert (first["date"], first["load_gal"], first["weather"]) == ("2026-10-14 08:30", "6000", "Clear")
    assert second == first | {"acres": "12"}
    assert page.evaluate("localStorage.length") == 0

    farm.remove("log", names="entry 1", reason="Entered twice")
    expect(page.get_by_text("Entries (0)")).to_be_visible()
    page.get_by_text("Show withdrawn entries").click()
    expect(page.get_by_role("button", name="withdrawn: Entered twice")).to_be_visible()


def test_every_page_fits_a_phone_and_shows_no_code(demo, visit, farm):
    farm.record(JOB | {"field": SCRIPT, "rate_gal_ac": 20_000})
    page = visit("about:blank", 380, 740)
    for path, words in {
        "/questions": "Answers so far",
        "/tables": "History",
        "/audit": "1 application",
        "/files": "Fields: 2",
        "/rules?find=winter-on-thin-soil": "Requires that",
    }.items():
        page.goto(demo.address(farm, path))
        expect(page.get_by_text(words).first).to_be_visible()
        page.wait_for_function("document.documentElement.scrollWidth <= 380")
        page.add_style_tag(content=".q-icon { display: none !important }")  # An icon's text is its name.
        assert not re.findall(r"--[a-z]+|\b[a-z]+_[a-z]+", page.locator(".page").inner_text())


def test_a_download_is_the_result_on_the_screen(demo, visit, farm, tmp_path):
    page = visit(demo.address(farm, "/week"))
    press(page, "Get the forecast")
    expect(page.get_by_role("alert").filter(has_text="404")).to_be_visible()
    rain = {"uom": "wmoUnit:mm", "values": []}
    reply = {"properties": {"updateTime": "2026-06-01T06:00Z", "quantitativePrecipitation": rain}}
    (tmp_path / "saved.json").write_text(json.dumps(reply))
    page.get_by_text("With no internet").click()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "saved.json")
    expect(page.get_by_role("button", name="CSV", exact=True)).to_be_visible()
    farm.rename_field(FORMULA, "Renamed since")
    table = downloaded(page, "CSV").path().read_bytes()
    assert (b"'=1+1" in table, b"Renamed" in table) == (True, False)


def test_a_quick_check_keeps_its_boxes_and_asks_a_logs_questions(demo, visit, table):
    page = visit(demo.url + "/check")
    for label in ("Rate", "Pre-tillage", "Rain forecast, 24 h"):
        expect(page.get_by_label(label, exact=True)).to_have_value("")
    page.get_by_label("Rate", exact=True).fill("20")
    choose(page, "Unit", "ton/ac")
    expect(page.get_by_label("Rate", exact=True)).to_have_value("20")
    choose(page, "State map's depth class", "0-2 ft")
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("prohibited")

    page.reload()
    rows = [{"date": "2026-10-14", "field": FORMULA, "rate_gal_ac": 9_000, "method": "injected", "cafo": "no"}]
    page.locator("input[type=file]").first.set_input_files(table("log.csv", rows))
    expect(page.get_by_text("1 application: 1 cannot tell")).to_be_visible()
    press_twice(page, "0-2 ft")
    expect(page.get_by_text("1 application: 1 prohibited")).to_be_visible()
    with downloaded(page, "Excel").path().open("rb") as file:
        cells = [cell for sheet in openpyxl.load_workbook(file) for row in sheet.iter_rows() for cell in row]
    assert {each.data_type for each in cells if each.value == FORMULA} == {"s"}


def test_farms_are_listed_by_name_renamed_and_put_aside(serve, visit, farm, tmp_path):
    shutil.copy(farm.path, tmp_path / "b.gpkg")
    spreadable.Farm(tmp_path / "b.gpkg").set({"farm": "Alder"})
    other = spreadable.Farm.create(tmp_path / "a.gpkg", {"farm": "Birch"})
    page = visit(serve().url, 380, 740)
    expect(page.locator(".farm .limit")).to_have_text(["Alder", "Birch"])
    expect(page.locator(".farm", has_text="Birch")).to_contain_text("Find the farm")
    press(page, "Rename or remove Birch")
    press(page.locator(".q-menu"), "Rename")
    page.get_by_label("New name").fill("Acacia")
    press(page.get_by_role("dialog"), "Rename")
    expect(page.locator(".farm .limit")).to_have_text(["Acacia", "Alder"])
    press(page, "Rename or remove Alder")
    press(page.locator(".q-menu"), "Remove")
    press(page, "Remove the farm")
    expect(page.locator(".farm .limit")).to_have_text(["Acacia"])
    assert spreadable.Farm(tmp_path / "Removed farms" / "b.gpkg").fields == farm.fields
    page.get_by_role("button", name=re.compile("^Acacia")).click()
    expect(page).to_have_url(re.compile(farm_key(other.path)))


def test_the_cab_asks_what_snowy_ground_leaves_open(demo, visit):
    job = "job.source=Heifer pack&job.method=surface&job.rate_ton_ac=10&job.date=2027-12-20&job.rain_24h_in=0"
    page = visit(f"{demo.url}/cab?field=Bridge&{job}", 380, 740)
    expect(page.get_by_text("Look at the ground")).to_be_visible()
    expect(page.get_by_label("Snow depth")).to_be_hidden()
    choose(page, "The ground today", "snow covered")
    expect(page.get_by_text("closed until these are known")).to_be_visible()
    expect(page.get_by_text("the snow on the ground")).to_be_visible()
    page.get_by_label("Snow depth").fill("6")
    choose(page, "Frozen", "yes")
    choose(page, "Saturated", "no")
    choose(page, "Melting off", "no")
    expect(page.get_by_text("closed until these are known: the fall tillage")).to_be_visible()
    expect(page.get_by_label("Rate", exact=True)).to_have_value("10")


def test_a_list_that_has_closed_does_not_take_the_focus_back(demo, visit, farm):
    page = visit(demo.address(farm, "/log?loads&form=liquid&method=injected"), 380, 740)
    choose(page, "Field", FORMULA)
    choose(page, "Ground", "dry")
    (loads := page.get_by_label("Loads", exact=True)).focus()
    page.keyboard.type("20.0000", delay=100)
    expect(loads).to_have_value("20.0000")
