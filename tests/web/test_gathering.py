"""From a place to fields and public maps in the app, with nothing drawn. The services and the files are made up."""

import shutil

from loopback import Reply
from playwright.sync_api import expect
from public_services import SOILS, STREAMS, stand_in
from published_files import PLACE, crop_boundaries_zip, depth_map_zip
from web.browsing import SCRIPT, press


def test_a_farm_gets_its_fields_and_maps_from_what_is_published(demo, empty_farm, public, visit, tmp_path):
    for make in (crop_boundaries_zip, depth_map_zip):
        shutil.copy(make(tmp_path), demo.folder)
    page = visit(demo.address(empty_farm))
    where = page.get_by_label("Town, coordinates or section").locator("visible=true")
    where.fill(PLACE)
    where.press("Enter")

    page.get_by_text("Pick them from USDA's crop boundaries").click()
    page.get_by_role("button", name="NationalCSB.zip").click()
    name = page.get_by_label("Name for these 39.5 acres")
    for number, chosen in ((1, 1), (2, 2), (2, 1)):
        page.locator(f".crop-boundary.number-{number}").click()
        expect(name).to_have_count(chosen)
    expect(page.get_by_text("2024 corn, 2023 alfalfa")).to_be_visible()
    name.fill(SCRIPT)
    press(page, "Add these fields")
    expect(page.locator(".crop-boundary")).to_have_count(0)
    assert (empty_farm.fields, empty_farm.table("crops")["crop"].to_list()) == ([SCRIPT], ["alfalfa", "corn grain"])

    public.on(SOILS, Reply({}, delay=600))
    public.on(STREAMS, Reply(status=404))
    press(page, "These are all my fields")
    press(page, "Gather public maps")
    progress = page.get_by_role("region", name="Public maps", exact=True)
    expect(progress.get_by_label("streams")).to_contain_text("answered with error 404")
    expect(progress.get_by_label("wetlands")).to_contain_text("none near the fields")
    progress.get_by_role("button", name="Cancel").click()
    expect(progress.get_by_label("soils")).to_contain_text("It was cancelled")
    stand_in(public)
    press(page, "Try those again")
    expect(progress).to_contain_text("9 of 9 maps came")
    progress.get_by_role("button", name="Done").click()

    page.get_by_text("Depth to bedrock is a download").click()
    page.get_by_role("button", name="DS004-dataset01.zip").click()
    expect(page.get_by_text("The farm now has the depth map")).to_be_visible()
    assert empty_farm.snapshot.site.rasters["bedrock"]
