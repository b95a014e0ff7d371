import csv
import datetime as dt
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import loopback
import pytest

SHARED = Path(__file__).parents[2] / "shared"


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="Try every mutant of the law, and fuzz for far longer.")


@pytest.fixture(scope="session")
def thorough(pytestconfig):
    return pytestconfig.getoption("thorough")


@pytest.fixture(scope="session")
def shared():
    """The folder of legal texts and real public data, which is not part of a clone."""
    if not SHARED.is_dir():
        why = f"needs the legal texts and public data in {SHARED}, which are not distributed"
        (pytest.fail if os.environ.get("SPREADABLE_REQUIRE_SHARED") else pytest.skip)(why)
    return SHARED


@pytest.fixture(scope="session")
def program():
    """Finds a program that is not a Python package, by any of its names."""

    def find(*names):
        if not (found := next(filter(None, map(shutil.which, names)), None)):
            (pytest.fail if os.environ.get("SPREADABLE_REQUIRE_SHARED") else pytest.skip)(
                f"needs {names[0]} on the PATH"
            )
        return found

    return find


@pytest.fixture(scope="session", autouse=True)
def _no_public_service(tmp_path_factory):
    """A test that asks a service without the `server` fixture gets 404 from this computer."""
    with loopback.serving(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _planning_day():
    """A plan has no pass in the past, so the tests plan on a fixed day."""
    with pytest.MonkeyPatch.context() as patch:
        for module in ("year.plan", "kept_lines", "line_changes", "new_crop_year"):
            patch.setattr(f"spreadable.planning.{module}.today", lambda: dt.date(2026, 9, 15))
        yield


@pytest.fixture
def server(tmp_path_factory):
    """Stands in for every public service. See `loopback`."""
    with loopback.serving(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """The made-up dairy's files. Copy it to change anything."""
    from spreadable import demo

    demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.fixture(scope="session")
def rough_dairy(tmp_path_factory):
    """The demo's ground under a careless manager: gaps in its tables, and a stored log.csv with every kind of fault."""
    from spreadable import Farm
    from spreadable.demo_dairy.dairy import write_dairy
    from spreadable.store.completeness import CONFIRMABLE

    files = write_dairy(folder := tmp_path_factory.mktemp("rough"))
    shutil.copytree(Path(__file__).with_name("rough_dairy"), folder, dirs_exist_ok=True)
    facts = {"farm": "Made-up Dairy", "cafo": "yes", "swqma_option": "1", "plan_followed": "yes"}
    farm = Farm.create(folder / "farm.gpkg", facts)
    for kind, file in files:
        farm.import_(kind, folder / "log.csv" if file.name == "log-2027.csv" else file)
    farm.confirm(*CONFIRMABLE)
    return folder


@pytest.fixture
def harmless():
    """Made-up facts under which injecting 10,000 gal/ac on 4 ft of silt loam breaks no rule."""
    return {
        **{"date": "2026-10-14", "rate_gal_ac": 10_000, "method": "injected", "depth_in": 6, "pre_tillage_in": 8},
        **{"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_ft": 4, "bedrock_source": "infield"},
        **{"risk_rank": "low", "texture": "silt loam", "water_table_in": 60, "setbacks_kept": "yes"},
        **{"crop_cover": "none", "no_till_years": 0, "a2809_gal_ac": 30_000, "p_ppm": 20, "p_index": 2},
        **{"drains_to_conduit": "no", "well_compensation_area": "no"},
        **{"soil_condition": "dry", "rain_24h_in": 0},
    }


@pytest.fixture
def table(tmp_path):
    """Writes rows as a CSV file."""

    def write(name, rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def run(monkeypatch, capfdbinary, tmp_path):
    """Runs the command in a scratch folder."""
    from spreadable.cli import main

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["spreadable", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        out, err = (stream.decode() for stream in capfdbinary.readouterr())
        return SimpleNamespace(code=exit_.value.code, out=out, err=err, words=" ".join(f"{out} {err}".split()))

    return run
