"""The web app on the made-up farm of 150 fields, in Chromium."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import httpx
from farm import import_log, write_farm
from playwright.sync_api import sync_playwright
from timing import COMMAND, Timing, apart, seconds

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


def of_the_api(url: str) -> Iterator[Timing]:
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
        for name, facts in CHECKS.items():
            body = {"applications": [facts]}
            taken = seconds(lambda _, body=body: http.post("/api/check", json=body).raise_for_status(), 31)
            yield Timing(f"`POST /api/check`, {name}", taken).within(0.05)


def of_the_map(url: str, farm: Path) -> Iterator[Timing]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking", "--disable-gpu"]
        )
        page = browser.new_page()

        def first_map(_: int) -> None:
            os.utime(farm)  # So that the server cuts the zones afresh.
            page.goto(url)
            page.wait_for_selector("path.ground")

        def change_of_job(run: int) -> None:
            before = page.locator(".legend").text_content()
            page.get_by_label("Rate", exact=True).fill(str(20_000 + run if run % 2 == 0 else 3_000 + run))
            page.keyboard.press("Enter")
            page.wait_for_function("before => document.querySelector('.legend').textContent != before", arg=before)

        yield Timing("The app's first map, with the zones to cut", seconds(first_map, 5)).within(3)
        yield Timing("A change of job", seconds(change_of_job, 9)).within(0.5)


def measure(folder: Path) -> Iterator[Timing]:
    apart(write_farm, folder)
    apart(import_log, folder)
    command = [COMMAND, "serve", "farm.gpkg", "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.findall(r"http\S+", server.stdout.readline())[0]
            yield from of_the_api(url)
            yield from of_the_map(url, folder / "farm.gpkg")
        finally:
            server.terminate()
