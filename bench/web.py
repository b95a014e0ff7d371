"""The web app on the made-up farm of 150 fields, in Chromium."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import httpx
from farm import import_log, write_cropped_farm
from playwright.sync_api import Locator, sync_playwright
from shapely.geometry import shape
from timing import COMMAND, Timing, apart, seconds

from spreadable import Farm
from spreadable.api.screens import geojson

JOB = {"date": "2026-10-26", "method": "injected", "depth_in": 4, "pre_tillage_in": 6, "soil_condition": "dry"}
FIELD = {"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_ft": 4, "bedrock_source": "infield"}
FIELD |= {"risk_rank": "low", "texture": "silt loam", "water_table_in": 60, "setbacks_kept": "yes"}
FIELD |= {"crop_cover": "none", "no_till_years": 0, "a2809_gal_ac": 30_000, "p_ppm": 20, "p_index": 2}
FIELD |= {"drains_to_conduit": "no", "well_compensation_area": "no"}
CHECKS = {
    "allowed": JOB | FIELD | {"rain_24h_in": 0, "rate_gal_ac": 10_000},
    "prohibited, with remedies": JOB | FIELD | {"rain_24h_in": 0, "rate_gal_ac": 16_000},
    "on a mapped field, with remedies": JOB | {"field": "Field 7", "rain_24h_in": 0, "rate_gal_ac": 16_000},
}
ON_THE_FARM = {f"job.{name}": value for name, value in (JOB | {"source": "Main pit", "rate_gal_ac": 3_000}).items()}
PAGES = {
    "?": ("map", "path.ground"),
    "field?field=Field+7": ("a field", "[aria-label='What it can take'] .line"),
    "cab?": ("cab, with every field", ".driver"),
    "log?": ("log", "button.entry"),
    "tables?table=crops&year=2027": ("tables", ".grid tbody"),
    "plan?": ("plan", ".need"),
    "budget?year=2027": ("budget", ".report"),
    "files?": ("files", ".line"),
}
"""Each page's address, with its name and what shows that it is ready."""
BUDGET_BAR, GROUND = ".glance .figures", "path.ground"
STOPWATCH = """selector => {
  const read = () => [...document.querySelectorAll(selector)].map(each => each.getAttribute("d") ?? each.textContent);
  const before = read().join();
  let start;
  for (const name of ["keydown", "mouseup"]) addEventListener(name, event => (start = event.timeStamp), true);
  window.taken = new Promise(done => {
    const stop = () => setTimeout(() => done((performance.now() - start) / 1000));
    new MutationObserver((_, observer) => {
      if (read().join() == before) return;
      observer.disconnect();
      requestAnimationFrame(stop);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
}"""
"""It runs in the page, from the last key or click until the frame in which some elements have changed is drawn."""


def of_the_api(url: str) -> Iterator[Timing]:
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
        for name, facts in CHECKS.items():
            body = {"applications": [facts]}
            taken = seconds(lambda _, body=body: http.post("/api/check", json=body).raise_for_status(), 31)
            yield Timing(f"`POST /api/check`, {name}", taken).within(0.05)


def open_places(farm: Farm) -> list[str]:
    """Return the latitude and longitude of the middle of each field that is wholly open to the job."""
    job = farm.job_map(set={name.removeprefix("job."): value for name, value in ON_THE_FARM.items()})
    allowed = {each.field for each in job.results if each.verdict == "allowed"}
    fields = (each for each in geojson.fields(farm)["features"] if each["properties"]["field"] in allowed)
    return ["{0.y}, {0.x}".format(shape(each["geometry"]).centroid) for each in fields]


def of_the_pages(url: str, farm: Path) -> Iterator[Timing]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking", "--disable-gpu"]
        )
        page = browser.new_page()
        rate = page.get_by_label("Rate", exact=True)
        yield_goal = page.locator(".grid tbody[aria-label='Field 2, 2027'] [name=yield_goal]")

        def visit(path: str, _: int = 0) -> None:
            page.goto(f"{url}{path}&{urlencode(ON_THE_FARM)}")
            # This looks at every frame, where waiting for a selector looks twice a second.
            page.wait_for_function("selector => document.querySelector(selector)", arg=PAGES[path][1])

        def first_map(_: int) -> None:
            os.utime(farm)  # So that the server reads the farm afresh.
            visit("?")

        def until_changed(selector: str, act: Callable[[], object]) -> float:
            page.evaluate(STOPWATCH, selector)
            act()
            return page.evaluate("taken")

        def typing(selector: str, box: Locator, figure: int) -> float:
            return until_changed(selector, lambda: (box.fill(str(figure)), page.keyboard.press("Tab")))

        def pressing(name: str) -> float:
            page.get_by_role("button", name=name, exact=True).hover()
            return until_changed(GROUND, lambda: (page.mouse.down(), page.mouse.up()))

        def change_of_job(run: int) -> float:
            return typing(GROUND, rate, 20_000 + run if run % 2 == 0 else 3_000 + run)

        def change_of_yield(run: int) -> float:
            return typing(BUDGET_BAR, yield_goal, 100 + 100 * (run % 2) + run)

        def new_well(run: int) -> float:
            visit("?")
            page.get_by_role("button", name="Draw", exact=True).click()
            page.get_by_role("menuitem", name="Well", exact=True).click()
            page.get_by_label("Latitude, longitude").fill(places[run])
            page.get_by_role("button", name="private").click()
            page.wait_for_selector(".handle.point")
            return pressing("Save")

        def confirmation(_: int) -> float:
            ours.erase("wells", id=ours.table("wells")["row"][-1])  # Which voids the last confirmation.
            visit("?")
            page.get_by_role("tab", name="Next steps").click()
            return pressing("The map has every one: wells")

        yield Timing("The app's map, once the farm's file has changed", seconds(first_map, 5)).within(1)
        for path, (name, _) in PAGES.items():
            yield Timing(f"The app's page: {name}", seconds(partial(visit, path), 5)).within(1)
        visit("?")
        yield Timing("A change of job on the map", median(map(change_of_job, range(9)))).within(0.3)
        visit("tables?table=crops&year=2027")
        yield_goal.click()
        page.wait_for_selector(BUDGET_BAR)
        yield Timing("A change of yield, to the budget", median(map(change_of_yield, range(9)))).within(0.3)
        ours = Farm(farm)
        places = open_places(ours)
        yield Timing("A new well, to the map", median(map(new_well, range(5)))).within(0.3)
        yield Timing("Confirming the wells, to the map", median(map(confirmation, range(5)))).within(0.3)


def measure(folder: Path) -> Iterator[Timing]:
    apart(write_cropped_farm, folder, 1, range(2025, 2028))
    apart(import_log, folder)
    command = [COMMAND, "serve", "farm.gpkg", "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.findall(r"http\S+", server.stdout.readline())[0]
            yield from of_the_api(url)
            yield from of_the_pages(url, folder / "farm.gpkg")
        finally:
            server.terminate()
