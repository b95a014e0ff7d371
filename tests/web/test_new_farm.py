"""A new farm with no files, taken by clicks alone to a kept plan and a recorded load. It is made up."""

import pypdfium2
import pytest
from playwright.sync_api import expect
from web.browsing import SCRIPT, choose, click_on_the_map, downloaded, fill, go, press, press_twice

import spreadable
from spreadable.api.screens.plan_needs import first_open_year

DESK, PHONE = (1280, 800), (380, 740)
GROUND = "() => document.querySelector('path.ground')?.getBoundingClientRect().toJSON()"


def make_the_map(page, name):
    def answer(question, words):
        press(asked := page.get_by_role("region", name=question), words)
        expect(asked).to_have_count(0)

    page.get_by_label("Farm name").fill(name)
    choose(page, "Permitted CAFO", "no")
    press(page, "Make the farm")
    page.wait_for_url(lambda url: "farm=" in url and "/start" not in url)
    page.goto(f"{page.url}&job.date=2026-10-14")  # In February there is more to confirm.
    page.get_by_label("Town, coordinates or section").fill("Howards Grove")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Draw a field")).to_be_visible()

    press(page, "Draw a field")
    page.wait_for_selector(".leaflet-container.drawing")
    click_on_the_map(page, (0.25, 0.25), (0.45, 0.45))
    expect(page.get_by_role("region", name="Editor").get_by_role("status")).to_contain_text("acres")
    page.get_by_label("Name", exact=True).fill(SCRIPT)
    press(page, "Save")
    press(page, "These are all my fields")
    press(page, "Gather public maps")
    press(page, "Done")
    press(page.get_by_role("region", name="Gather the public layers"), "Go on")
    assert "Streams" not in page.get_by_role("group", name="None on the map", exact=True).inner_text()

    press(page, "Draw: Well")
    page.wait_for_selector(".leaflet-container.drawing")
    # Found and measured in one step, since the map may be painted again between two.
    ground = page.wait_for_function(GROUND).json_value()
    page.mouse.click(ground["x"] + ground["width"] / 2, ground["y"] + ground["height"] / 2)
    press(page, "private")
    press_twice(page, "Save")
    press(page, "The map has every one: wells")
    expect(page.get_by_role("group", name="On the map", exact=True)).to_have_count(0)
    page.get_by_role("button", name="There are none of these: sinkholes").click()
    answer("Silurian bedrock map", "5-20 ft")
    answer("approved nutrient management plan says", "yes")
    answer("Is the field in a nutrient management plan", "yes")
    press(page, "Dairy liquid")
    with pypdfium2.PdfDocument(downloaded(page, "Job sheet").path()) as pdf:
        assert "3,000 gal/ac" in pdf[0].get_textpage().get_text_range()


def keep_a_plan(page):
    def add(table, *rows):
        press(page, f"Add {table}")
        dialog = page.get_by_role("dialog")
        for count, row in enumerate(rows, 1):
            fill(dialog.locator(".fresh"), **row)
            press(dialog, "Add")
            expect(dialog.locator("tbody:not(.fresh)")).to_have_count(count)
        press(dialog, "Done")
        expect(dialog).to_have_count(0)

    go(page, "Plan")
    press(page, "Add manure")
    dialog = page.get_by_role("dialog")
    fill(dialog.locator("tbody:not(.fresh)"), n="24", p2o5="9", k2o="20", stored_gal="200,000")
    press(dialog, "Done")
    expect(dialog).to_have_count(0)
    add("crops", *[{"crop": "corn silage", "yield_goal": "20"}] * 3)
    add("soil tests", {"date": f"{first_open_year() - 1}-04-01", "p_ppm": "20", "k_ppm": "100", "om_pct": "3"})
    press(page, "Make the plan")
    expect(page.locator(".pass.allowed").first).to_be_visible()
    press_twice(page, "Keep this plan")
    expect(page.get_by_text("Kept as version 1")).to_be_visible()


def record_a_load(page, rate):
    choose(page, "The ground today", "dry")
    card = page.get_by_role("region", name=SCRIPT)
    expect(card).to_contain_text("Stay more than")
    expect(card).to_contain_text(f"{rate:,.0f} gal/ac")
    card.get_by_role("link", name="Record a load").click()
    page.get_by_label("Loads", exact=True).fill("4")
    page.get_by_label("Tanker size").fill("6,000")
    page.get_by_role("button", name=f"It went on at {rate:,.0f} gal/ac").click()
    expect(page.get_by_label("Acres covered")).not_to_have_value("")
    press(page, "Save to the log")
    expect(page.get_by_role("button", name="4 loads")).to_be_visible()


def test_at_a_desk_and_on_a_phone_through_a_restart(serve, visit, public, tmp_path):
    app, addresses = serve(), {}
    for size in (DESK, PHONE):
        page = visit(f"{app.url}/start", *size)
        make_the_map(page, f"Farm {size[0]}")
        keep_a_plan(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        addresses[size] = page.url.partition("?")[2]
        page.close()
    app.process.terminate()
    app.process.wait()

    app = serve()
    for size, address in addresses.items():
        farm = spreadable.Farm(tmp_path / f"Farm {size[0]}.gpkg")
        (line, *_) = farm.snapshot.plan.passes
        record_a_load(visit(f"{app.url}/cab?{address}&job.date={line.day}", *size), line.rate)
        (entry,) = (each.facts for each in farm.history().versions)
        typed = {"field": SCRIPT, "source": line.source, "loads": "4", "load_gal": "6000"}
        assert typed.items() <= entry.items()
        assert float(entry["acres"]) == pytest.approx(4 * 6_000 / line.rate, abs=0.01)
        assert (len(farm.snapshot.site.features["wells"]), farm.snapshot.plan.number) == (1, 1)
