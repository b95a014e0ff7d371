"""Time the web app on the made-up farm of 150 fields, in Chromium.

python bench/web.py
"""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
from farm import write_farm
from playwright.sync_api import sync_playwright
from timing import COMMAND, apart, timed

JOB = {"date": "2026-10-26", "method": "injected", "depth_in": 4, "pre_tillage_in": 6, "soil_condition": "dry"}
FIELD = {"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_ft": 4, "bedrock_source": "infield"}
FIELD |= {"risk_rank": "low", "texture": "silt loam", "water_table_in": 60, "setbacks_kept": "yes"}
FIELD |= {"crop_cover": "none", "no_till_years": 0, "a2809_gal_ac": 30_000}
CHECKS = {
    "allowed": JOB | FIELD | {"rain_24h_in": 0, "rate_gal_ac": 10_000},
    "prohibited, with remedies": JOB | FIELD | {"rain_24h_in": 0, "rate_gal_ac": 16_000},
    "on a mapped field, with remedies": JOB | {"field": "Field 7", "rain_24h_in": 0, "rate_gal_ac": 16_000},
}


def report(work: str, goal_s: float, act: Callable[[int], object], runs: int) -> None:
    def once(run: int) -> float:
        start = time.perf_counter()
        act(run)
        return time.perf_counter() - start

    seconds = statistics.median(map(once, range(runs)))
    print(f"| {work} | {seconds:.3f} | {goal_s:g} s: {'met' if seconds < goal_s else 'missed'} |", flush=True)


def measure(url: str, farm: Path) -> None:
    with sync_playwright() as playwright, httpx.Client(base_url=url, trust_env=False) as http:
        for name, facts in CHECKS.items():
            body = {"applications": [facts]}
            report(
                f"POST /api/check, {name}",
                0.05,
                lambda _, body=body: http.post("/api/check", json=body).raise_for_status(),
                31,
            )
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

        report("First map, with the zones to cut", 3, first_map, 5)
        report("A change of job", 0.5, change_of_job, 9)
        browser.close()


def main() -> None:
    print("| Work | Seconds | Goal |\n|---|--:|---|")
    with tempfile.TemporaryDirectory() as name:
        apart(write_farm, folder := Path(name))
        timed(folder, "import", "farm.gpkg", "log", "log.csv", runs=1)
        command = [COMMAND, "serve", "farm.gpkg", "--no-browser", "--port=0"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(re.findall(r"http\S+", server.stdout.readline())[0], folder / "farm.gpkg")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
