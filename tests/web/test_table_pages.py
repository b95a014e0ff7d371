"""The tables, the imports and the plan, in Chromium. Every farm is made up."""

import csv

import pypdfium2
from farm.places import square
from playwright.sync_api import expect
from web.browsing import FACTS, FORMULA, LAYERS, SCRIPT, choose, downloaded, fill, go, press, press_twice

from spreadable.api.screens.plan_draft import last_draft
from spreadable.api.screens.plan_needs import first_open_year


def test_two_drawn_fields_get_to_a_kept_plan_on_a_phone(demo, visit, empty_farm):
    farm, year = empty_farm, first_open_year()
    farm.set(FACTS | {"farm": "Made-up Farm", "cafo": "no", "bedrock_ft": 4})
    for name, east in ((SCRIPT, 0), (FORMULA, 600)):
        farm.draw("fields", square(east), name=name)
    farm.confirm(*LAYERS[1:])
    page = visit(demo.address(farm, "/plan"), 380, 740)
    expect(page.get_by_role("button", name="Make the plan")).to_be_disabled()

    press(page, "Add manure")
    dialog = page.get_by_role("dialog")
    fill(dialog, source="Pit", species="dairy", form="liquid", n="24", p2o5="9", k2o="20", stored_gal="lots")
    press(dialog, "Done")
    expect(dialog.get_by_role("alert")).to_contain_text('In store: "lots"')
    fill(dialog, stored_gal="600,000")
    press(dialog, "Done")
    expect(dialog).to_have_count(0)
    for name in farm.fields:
        farm.set_row("soil-tests", {"field": name, "date": f"{year - 1}-04-01", "p_ppm": 20, "k_ppm": 100, "om_pct": 3})
        for each in range(year - 2, year + 1):
            farm.set_row("crops", {"field": name, "crop_year": each, "crop": "corn silage", "yield_goal": 20})
    farm.set({"soil_group": "loamy", "yield_potential": "high", "irrigated": "no", "texture": "silt loam"})

    press(page, "Make the plan")
    page.get_by_role("region", name="wells", exact=True).get_by_role("checkbox").click()
    press(page, "Save the answers and plan again")
    page.locator(".pass.allowed").first.click()
    page.get_by_label("Rate", exact=True).fill("31,000")  # Its A2809 rate is 30,000.
    verdict = page.get_by_role("status", name="The pass")
    expect(verdict).to_contain_text("not allowed")
    page.get_by_label("Rate", exact=True).fill("3,100")
    expect(verdict).to_contain_text("122,450 gal on 39.5 acres")
    press(page, "Close")
    with pypdfium2.PdfDocument(downloaded(page, f"Job sheets for {year}").path()) as pdf:
        assert any("3,100 gal/ac" in each.get_textpage().get_text_range() for each in pdf)
    assert farm.snapshot.plan is None
    another_tab = visit(page.url)
    expect(another_tab.get_by_text("Not kept yet")).to_be_visible()
    assert [each.rate for each in last_draft(farm).lines if each.state == "pinned"] == [3_100]
    press_twice(page, "Keep this plan")
    expect(page.get_by_text("Kept as version 1")).to_be_visible()
    assert [each.rate for each in farm.snapshot.plan.passes if each.state == "pinned"] == [3_100]
    assert (farm.snapshot.plan.number, last_draft(farm)) == (1, None)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_files_are_put_right_by_their_controls_and_then_edited_in_place(demo, visit, empty_farm, table, tmp_path):
    farm = empty_farm
    farm.set({"farm": "Made-up Farm"})
    page = visit(demo.address(farm, "/files?kind=fields"))
    page.locator("input[type=file]").first.set_input_files(table("a.csv", [{"field": "Home", "wkt": square(0).wkt}]))
    expect(page.get_by_role("alert")).not_to_contain_text("spreadable-")
    choose(page, "Coordinate system", "Wisconsin Transverse Mercator (DNR)")
    expect(page.get_by_text("Nothing is stored yet")).to_be_visible()
    assert not farm.fields
    press_twice(page, "Import")
    press(page, "Done")
    assert sum(each.what.startswith("Imported") for each in farm.last_changes()) == 1

    with (tests := tmp_path / "soil tests.csv").open("w", newline="") as file:  # SnapPlus's, with no header.
        csv.writer(file).writerows(["lab", "1", "4/1/2026", "farm", "1", "Home", *"abcde", 3.5, p, 90] for p in (12, 8))
    page.locator("input[type=file]").first.set_input_files(tests)
    choose(page, "The column that holds soil test P (ppm)", "column 13: 12 · 8")
    expect(page.get_by_text("Understood: 2 rows")).to_be_visible()
    press(page, "Import")
    page.get_by_role("link", name="See the soil tests").click()

    figures = page.get_by_label("Soil test P, ppm", exact=True)
    page.get_by_role("button", name="Soil test P").click()
    expect(figures.first).to_have_value("8")
    figures.first.fill("plenty")
    figures.first.press("Enter")
    expect(page.get_by_role("alert").filter(has_text='Soil test P: "plenty"')).to_be_visible()
    expect(page.locator(".in-hand").get_by_label("Soil test P, ppm")).to_have_value("plenty")
    figures.last.fill("100")
    figures.last.press("Enter")
    expect(page.get_by_text("from 12 to 100")).to_be_visible()
    expect(figures.first).to_have_value("plenty")
    page.get_by_role("button", name="Remove Home").last.click()
    assert farm.table("soil-tests")["p_ppm"].to_list() == [100, 8]
    press(page.get_by_role("dialog"), "Remove")
    expect(figures).to_have_count(1)
    assert downloaded(page, "Excel").suggested_filename == "Made-up Farm, soil tests.xlsx"
    page.get_by_role("tab", name="History").click()
    press(page, "Undo this")
    press(page, "Undo it")
    expect(page.locator(".history s")).to_contain_text("Removed Home")
    go(page, "Reports")
    expect(page.get_by_text("No crops yet")).to_be_visible()
