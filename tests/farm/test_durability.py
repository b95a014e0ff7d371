import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from itertools import count

import pytest
from farm.places import dump, point, sql
from promises.test_farm_files import restored

from spreadable import InputError
from spreadable.api.farm import Farm
from spreadable.store import database, geopackage, migrations
from spreadable.store.loading import load

KILLED = """
import os, pathlib, sys
from spreadable.store import database
with database.writing(pathlib.Path(sys.argv[1])) as db:
    db.execute("PRAGMA cache_size = 1")
    db.execute("DELETE FROM fields")
    db.executemany("INSERT INTO wells (name) VALUES (?)", [["x" * 1000]] * 500)
    os._exit(9)
"""


@pytest.fixture
def on_connecting(monkeypatch):
    """Has something done to each connection that is opened from then on."""
    add_functions = geopackage.add_functions
    return lambda act: monkeypatch.setattr(geopackage, "add_functions", lambda db: (add_functions(db), act(db)))


@pytest.fixture
def many_wells(shapes):
    return shapes("wells.geojson", {f"{number} {'x' * 900}": point(number) for number in range(25)})


@pytest.mark.parametrize("work", ["import", "undo", "migration"])
def test_a_kill_at_any_step_leaves_the_farm_as_it_was(
    farm, shapes, many_wells, on_connecting, monkeypatch, tmp_path, work
):
    """A killed process leaves just what is on the disk, so that is copied before each statement."""
    farm.import_("wells", many_wells)
    farm.confirm("wells")
    if work == "undo":
        farm.undo()
    elif work == "migration":
        farm.path.unlink()
        restored(3, tmp_path).rename(farm.path)
    before, wrecks, steps = dump(farm.path), [], count()

    def keep_wreck(statement):
        if statement.lstrip().startswith(("INSERT", "UPDATE", "DELETE", "ALTER", "COMMIT")) and (
            statement == "COMMIT" or next(steps) % 5 == 0
        ):
            wreck = tmp_path / f"wreck{len(wrecks)}"
            wreck.mkdir()
            wrecks.append(wreck / "farm.gpkg")
            for file in tmp_path.glob("farm.gpkg*"):
                shutil.copy(file, wreck)

    on_connecting(lambda db: (db.execute("PRAGMA cache_size = 1"), db.set_trace_callback(keep_wreck)))
    if work == "undo":
        farm.undo()
    else:
        farm.import_("wells", shapes("wells.geojson", {"Barn": point(1), "House": point(2)}))
    monkeypatch.undo()
    assert len({wreck.read_bytes() for wreck in wrecks}) > 1, "some must be half written"
    assert dump(farm.path) != before
    for wreck in wrecks:
        assert dump(Farm(wreck).path) == before


def test_loading_undoes_what_a_killed_process_half_wrote(farm):
    before = farm.path.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED, farm.path], check=False).returncode == 9
    assert farm.path.read_bytes() != before
    assert load(farm.path).snapshot.site.fields.names == ["Home"]
    assert farm.path.read_bytes() == before


def test_a_full_disk_leaves_the_farm_as_it_was(farm, many_wells, on_connecting):
    before = dump(farm.path)
    on_connecting(lambda db: db.execute("PRAGMA max_page_count = 1"))
    with pytest.raises(InputError, match="disk is full"):
        farm.import_("wells", many_wells)
    assert dump(farm.path) == before


def test_a_full_disk_leaves_an_old_format_as_it_was(tmp_path, on_connecting):
    before = restored(3, tmp_path).read_bytes()
    on_connecting(lambda db: db.execute("PRAGMA max_page_count = 1"))
    with pytest.raises(InputError, match="disk is full"):
        Farm(tmp_path / "old.gpkg").set({"cafo": "yes"})
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_a_second_writer_waits_and_then_gives_up(farm, monkeypatch):
    with closing(sqlite3.connect(farm.path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as patch:
            patch.setattr(database, "PATIENCE", 0.01)
            with pytest.raises(InputError, match="in use by another program"):
                farm.set({"farm": "Impatient"})
        assert load(farm.path).snapshot.name == "farm"
        finishing = threading.Timer(0.1, other.commit)
        finishing.start()
        farm.set({"farm": "Patient"})
        finishing.join()
    assert load(farm.path).snapshot.name == "Patient"


def test_loading_a_read_only_file_changes_nothing_and_needs_no_gdal(farm):
    farm.path.chmod(0o444)
    before = farm.path.read_bytes()
    script = (
        "import sys; from spreadable.store.loading import load; load(sys.argv[1]).snapshot.missing; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, farm.path], text=True).split()
    assert not {"pyogrio", "rasterio", "pyproj"} & set(modules)
    assert farm.path.read_bytes() == before


def test_what_is_no_farm_is_refused(farm, tmp_path):
    whole = farm.path.read_bytes()
    (tmp_path / "cut.gpkg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "scribbled.gpkg").write_bytes(whole[:-4096] + b"\xff" * 4096)
    sql(tmp_path / "other.gpkg", "CREATE TABLE things (name)")
    for name, error in {
        "cut.gpkg": "is damaged",
        "scribbled.gpkg": "is damaged",
        "other.gpkg": "not a Spreadable farm",
        "fields.geojson": "not a Spreadable farm",
        "absent.gpkg": "no farm file",
    }.items():
        with pytest.raises(InputError, match=error):
            Farm(tmp_path / name)
    assert not (tmp_path / "absent.gpkg").exists()


def test_a_path_may_hold_any_character(tmp_path):
    assert load(Farm.create(tmp_path / "Müller #2 100%.gpkg").path).snapshot.name == "Müller #2 100%"


def test_a_newer_format_is_refused_by_name(farm):
    sql(farm.path, "INSERT INTO spreadable_format VALUES (NULL, 99, '2040-01-01T00:00:00.000Z', '7.1')")
    for use in (lambda: load(farm.path).snapshot, lambda: farm.confirm("wells")):
        with pytest.raises(InputError, match=r"format 99, from the newer Spreadable 7\.1"):
            use()


def test_reading_migrates_only_a_copy(farm, monkeypatch):
    before = farm.path.read_bytes()
    monkeypatch.setattr(
        migrations, "STEPS", migrations.STEPS | {99: lambda db: db.execute("UPDATE fields SET name = 'Moved'")}
    )
    assert load(farm.path).snapshot.site.fields.names == ["Moved"]
    assert farm.path.read_bytes() == before


def test_an_interrupted_migration_leaves_nothing(farm, monkeypatch):
    def interrupted(db):
        geopackage.add_table(db, "second", "name TEXT")
        raise KeyboardInterrupt

    before = dump(farm.path)
    steps = {98: lambda db: geopackage.add_table(db, "first", "name TEXT"), 99: interrupted}
    monkeypatch.setattr(migrations, "STEPS", migrations.STEPS | steps)
    with pytest.raises(KeyboardInterrupt):
        farm.confirm("wells")
    assert dump(farm.path) == before
    assert not list(farm.path.parent.glob("*.bak"))
