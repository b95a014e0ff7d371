"""Every example in the docs runs, in a copy of the demo's folder, and every link leads somewhere.

A page's blocks run in order. `sh` must exit with 0, and `text` must be part of what it printed, with "..." for any
words. `python` is executed. A block with a file's name after its language is saved under that name.
"""

import contextlib
import datetime as dt
import io
import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest
from auditing.test_tracks import points, rows_of
from cli.test_week import forecast
from farm.places import EAST, NORTH
from law.cases import read_scenario
from law.expectations import faults
from law.runner import Trial
from public_services import stand_in
from web.conftest import serving

from spreadable.law.books import Law
from spreadable.law.rule import Book, Edition
from spreadable.store.loading import load

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUN_BY_CI = "pytest"


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands(block):
    lines = block.replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line.removeprefix("uv run "), comments=True))]


@pytest.fixture
def folder(demo_folder, tmp_path, table, server, monkeypatch):
    """The demo's files, made-up stand-ins for those that a user would have, and the public services."""
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "received").mkdir()
    for name in ("farm.gpkg", "log-2026.csv"):
        (tmp_path / "received" / name).write_bytes((tmp_path / name).read_bytes().replace(b"10/6/2025", b"10/7/2025"))

    hauled = pl.DataFrame({"Date": ["2026-11-02", "2026-11-02"], "Field": "Church", "Gal/ac": 3_000})
    hauled.write_excel(tmp_path / "hauling.xlsx")
    table("USW00014898.csv", [{"DATE": "2026-10-14", "PRCP": 25, "SNWD": 0}])
    (tmp_path / "saved.json").write_text(forecast([0] * 28, now="2026-10-16T18:00Z"), encoding="utf-8")
    fields = load(tmp_path / "farm.gpkg").snapshot.site.fields
    middle = fields.shapes[fields.names.index("Home")].point_on_surface()
    table("as-applied.csv", points(rows_of(1, 2)[::8] / 8 + (middle.x - EAST, middle.y - NORTH)))

    stand_in(server)
    server.on("/points/", {"properties": {"forecastGridData": f"{server.url}/gridpoints/GRB/78,31"}})
    server.on("/gridpoints/", forecast([0] * 28, now=f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:00Z}").encode())
    monkeypatch.setattr("sys.stdin", io.StringIO("stop\nno\n" * 2))
    return tmp_path


@pytest.mark.parametrize(
    "page", [each for each in PAGES if blocks(each) and each.name != "commands.md"], ids=lambda page: page.name
)
def test_the_examples_run(page, folder, run):
    printed, names = None, {}
    for language, file, body in blocks(page):
        if file:
            (folder / file).write_text(body, encoding="utf-8")
        elif language == "sh":
            printed = " ".join(output_of(words, folder, run) for words in commands(body))
        elif language == "text":
            for line in body.splitlines():
                assert re.search(".*".join(re.escape(" ".join(part.split())) for part in line.split("...")), printed)
        elif language == "python":
            with contextlib.chdir(folder):
                exec(body, names)
        else:
            assert (language, page.name) == ("toml", "extending.md")
            assert scenario_faults(body, names["provisions"]()) == []


def output_of(words, folder, run):
    program, *arguments = words
    if program == RUN_BY_CI:
        return ""
    assert program == "spreadable"
    if arguments[0] == "serve":
        with serving(folder, *arguments[1:]) as app:
            assert app.http.get("/api/about").json()["app"] == "spreadable"
            return app.printed
    done = run(*arguments)
    assert done.code == 0, (words, done.err)
    return done.words


def scenario_faults(text, provisions):
    law = Law(Edition.IN_FORCE, [Book("made-up", "a made-up book", tuple(provisions))])
    (entry,) = tomllib.loads(text)["scenario"]
    cases = list(read_scenario(entry, {"farm": "Home farm", "date": "2026-12-10", "rate_gal_ac": 5_000}, {}))
    return [fault for case, answer in Trial(law, None, cases).answers.items() for fault in faults(case.expect, answer)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], file


def test_generated_pages_are_current():
    for name, text in runpy.run_path(ROOT / "scripts" / "write_reference.py")["pages"]().items():
        held = (ROOT / "docs" / "reference" / name).read_text(encoding="utf-8")
        assert held == text, "Run: python scripts/write_reference.py"
