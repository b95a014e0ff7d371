import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest
from farm.places import square
from playwright.sync_api import expect, sync_playwright
from public_services import stand_in
from web.browsing import FACTS, FORMULA, LAYERS, SCRIPT

import spreadable
from spreadable.web.app_state import farm_key

expect.set_options(timeout=30_000)


def pytest_collection_modifyitems(items):
    """Browser tests go first, so that no worker is left alone with a long one at the end.

    One that times out is tried once more, and named in the summary: a robot can click while a control is redrawn.
    """
    items.sort(key=lambda item: "visit" not in item.fixturenames)
    for item in items:
        if "visit" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1, only_rerun="TimeoutError"))


@contextmanager
def serving(folder, *arguments):
    """`spreadable serve` in a process of its own. It must log no error."""
    command = [sys.executable, "-m", "spreadable", "serve", "--no-browser", "--port=0", *map(str, arguments)]
    with (
        (folder / "errors.txt").open("w+") as errors,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8") as process,
    ):
        try:
            printed = ""
            while not (found := re.search(r"running at (http://[^:]+:(\d+)/\S*)", printed)):
                printed += (line := process.stdout.readline())
                assert line, (folder / "errors.txt").read_text()
            url = f"http://127.0.0.1:{found[2]}"
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                yield SimpleNamespace(
                    url=url, link=found[1], port=found[2], http=http, printed=printed, folder=folder, process=process
                )
        finally:
            process.terminate()
    assert not re.search("Traceback|leaked", logged := (folder / "errors.txt").read_text()), logged


@pytest.fixture
def serve(tmp_path):
    """Starts a server of the test's own, which is slow. Most tests can share `demo`."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(tmp_path, *arguments))


@pytest.fixture(scope="session")
def demo(tmp_path_factory, rough_dairy):
    """One server, with the rough dairy open. Change neither; `demo.address(farm, page)` opens a farm in its folder."""
    folder = tmp_path_factory.mktemp("app")
    with serving(folder, farm := shutil.copytree(rough_dairy, folder / "demo") / "farm.gpkg") as app:
        app.farm = farm
        app.address = lambda other, page="/": f"{app.url}{page}{'?&'['?' in page]}farm={farm_key(other.path)}"
        yield app


@pytest.fixture
def public(_no_public_service):
    """Brings up the made-up public services that the app's servers ask. See `public_services`."""
    yield stand_in(_no_public_service)
    _no_public_service.reset()


@pytest.fixture
def empty_farm(demo, tmp_path):
    """A new farm in the shared server's folder."""
    return spreadable.Farm.create(demo.folder / f"{tmp_path.name}.gpkg")


@pytest.fixture
def farm(empty_farm, table):
    """Two square fields on 4 ft of soil, with nothing near them."""
    farm = empty_farm
    farm.set(FACTS | {"cafo": "no", "texture": "silt loam"})
    fields = [{"field": name, "wkt": square(east).wkt, "bedrock_ft": 4} for name, east in ((SCRIPT, 0), (FORMULA, 600))]
    farm.import_("fields", table("fields.csv", fields), crs="EPSG:3071")
    farm.confirm(*LAYERS)
    return farm


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
        yield playwright.chromium.launch(
            executable_path=program("chromium", "chromium-browser", "google-chrome"), args=quiet
        )


@pytest.fixture
def visit(browser):
    """Opens tabs. None may log an error or ask for anything off this computer."""
    faults = []

    def guard(route):
        faults.append(route.request.url)
        route.abort()

    def visit(url, width=1400, height=900):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.goto(url)
        return page

    with browser.new_context(reduced_motion="reduce") as context:
        context.route(re.compile(r"^(?!http://127\.0\.0\.1:|blob:|data:)"), guard)
        yield visit
    assert not faults
