"""The audit of many farms. Every farm is made up.

On 4 ft of silt loam, Table 1 allows 13,500 gal/ac in a week, so 16,000 breaks NR 151.075(11)(b)3. Injecting 8 in deep
breaks (11)(b)2. On 10 ft it breaks the depth limit of (12)(a)2, whose figure is only recalled.
"""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import openpyxl
import polars as pl
import pytest

import spreadable
from spreadable import processes
from spreadable.auditing.audit_options import AuditOptions
from spreadable.auditing.many_farms import parallel
from spreadable.auditing.many_farms.farm_ranking import ranked

RATE, DEPTH, RECALLED = "NR 151.075(11)(b)3", "NR 151.075(11)(b)2", "NR 151.075(12)(a)2"
TOO_MUCH, TOO_DEEP = {"rate_gal_ac": 16_000}, {"depth_in": 8, "pre_tillage_in": 10}
SCRIPT = "=<script>alert(1)</script>"


@pytest.fixture
def state(tmp_path, table, harmless):
    (folder := tmp_path / "state").mkdir()
    logs = {
        "worst": [TOO_MUCH, TOO_MUCH | TOO_DEEP, {}],
        "next": [TOO_MUCH | {"farm": SCRIPT}, {"farm": "Clean"}],
        "recalled": [TOO_DEEP | {"bedrock_ft": 10}] * 3,
    }
    for name, rows in logs.items():
        table(f"state/{name}.csv", [harmless | {"field": f"F{at}"} | row for at, row in enumerate(rows)])
    return folder


def ranking(found):
    return [(each["farm"], each["in_breach"], each["only_recalled"]) for each in found["farms"]]


RANKING = [("worst", 2, 0), (SCRIPT, 1, 0), ("recalled", 0, 3), ("Clean", 0, 0)]


def test_a_ranking_that_kept_no_results_says_so(state):
    report = spreadable.audit(state, rules="nr151", ranking_only=True)
    assert [(each.farm, each.in_breach, each.only_recalled) for each in report.farms] == RANKING
    with pytest.raises(spreadable.InputError, match="only the ranking was kept"):
        report.to_dict()


def test_farms_and_paragraphs_are_ranked_in_every_format(run, state, tmp_path):
    outputs = [f"-ostate/all.{each}" for each in ("html", "xlsx", "parquet", "json", "csv")]
    for _ in range(2):  # The second run finds the first's outputs in the folder, and does not audit them.
        assert run("audit", "state", "--rules=nr151", *outputs).code == 0

    found = json.loads((state / "all.json").read_bytes())
    assert ranking(found) == RANKING
    paragraphs = [(each["citation"], each["applications"], each["farms"]) for each in found["by_paragraph"]]
    assert paragraphs == [(RATE, 3, 2), (DEPTH, 1, 1), (RECALLED, 3, 1)]
    verdicts = [each["verdict"] for each in found["results"] if each["file"] == "state/worst.csv"]
    assert verdicts == ["prohibited", "prohibited", "allowed"]
    assert pl.read_csv(state / "all.csv")["farm"].to_list()[:2] == [f"'{SCRIPT}", "Clean"]

    assert pl.read_parquet(state / "all.parquet").select("rank", "citation", "breaches").rows() == [
        *[(1, RATE, 2), (1, DEPTH, 1), (2, RATE, 1), (3, RECALLED, 3), (4, None, 0)]
    ]
    book = openpyxl.load_workbook(state / "all.xlsx")
    assert [cell.value for cell in book["Paragraphs"]["A"]][1:] == [RATE, DEPTH]
    assert [cell.value for cell in book["Each recalled breach"]["E"]][1:] == [RECALLED] * 3
    assert (book["Farms"]["B3"].value, book["Farms"]["B3"].data_type) == (SCRIPT, "s")
    page = (state / "all.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page
    assert page.index(RATE) < page.index("Recalled paragraphs") < page.index(RECALLED)


def test_a_damaged_file_is_reported_and_stops_no_other(run, state, farm, job, tmp_path):
    farm.import_("log", _log(state / "imported.csv", job | TOO_MUCH))
    whole = farm.path.read_bytes()
    for name, data in {
        "whole.gpkg": whole,
        "cut.gpkg": whole[:9_000],
        "odd.gpkg": whole,
        "cut.xlsx": b"PK\3\4",
    }.items():
        (state / name).write_bytes(data)
    with closing(sqlite3.connect(state / "odd.gpkg")) as db, db:
        db.execute("UPDATE spreadable_imports SET layers = 'not JSON'")
    (state / "crops.csv").write_text("field,crop_year,crop\nHome,2027,corn\n")
    (state / "~$lock.xlsx").write_text("")

    done = run("audit", "state", "missing.gpkg", "--rules=nr151", "--format=json")
    found = json.loads(done.out)
    assert done.code == 2
    assert found["not_audited"] == [
        *["missing.gpkg", "state/crops.csv", "state/cut.gpkg", "state/cut.xlsx", "state/odd.gpkg"]
    ]
    assert "state/crops.csv does not look like a log" in found["problems"][1]["message"]
    assert ranking(found) == [*RANKING[:2], ("whole", 1, 0), *RANKING[2:]]
    assert [each["file"] for each in found["warnings"] if "has imported it" in each["message"]] == [
        "state/imported.csv"
    ]
    alone = json.loads(run("audit", "state/whole.gpkg", "--rules=nr151", "--format=json").out)
    assert [each | {"file": "state/whole.gpkg"} for each in alone["results"]] == [
        each for each in found["results"] if each["farm"] == "whole"
    ]
    assert alone["digest"] == found["farms"][2]["digest"]


def _log(path, row):
    pl.DataFrame([row | {"field": "Home"}]).write_csv(path)
    return path


def test_a_plain_log_is_audited_alone_and_its_bad_cells_are_named(run, table, harmless):
    table("log.csv", [harmless | TOO_MUCH | {"Tractor": "red"}, harmless | {"field": "B", "depth_in": "deep-ish"}])
    done = run("audit", "log.csv", "--rules=nr151", "--format=json", "-o", "audit.html")
    found = json.loads(done.out)
    assert (done.code, [(each["row"], each["column"]) for each in found["problems"]]) == (2, [(3, "depth_in")])
    assert [(each["citation"], each["ids"]) for each in found["by_paragraph"]] == [(RATE, ["2"])]
    assert "ignored: Tractor" in found["warnings"][0]["message"]


def test_a_log_of_several_farms_is_ranked(run, state):
    assert "2 farms, 1 in breach" in run("audit", "state/next.csv", "--rules=nr151").out


def test_namesakes_are_kept_apart_and_a_farm_in_two_files_has_one_line(run, tmp_path, table, harmless):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        table(f"{folder}/log.csv", [harmless])
        table(f"{folder}/year.csv", [harmless | {"farm": "Divided"}])
    found = json.loads(run("audit", "a", "b", "a/log.csv", "--compare=proposal-2017", "--format=json").out)
    assert [each["farm"] for each in found["farms"]] == ["Divided", "a/log", "b/log"]
    assert (found["farms"][0]["file"], found["farms"][0]["applications"]) == ("a/year.csv, b/year.csv", 2)


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ({"farm": "SMITH", "rate_gal_ac": 8_000}, "prohibited"),  # 9,000 + 8,000 is over 13,500.
        ({"farm": "Smith", "rate_gal_ac": 8_000, "date": "2026-10-14"}, "prohibited"),
        ({"farm": "Smith", "rate_gal_ac": 4_000}, "allowed"),
        ({"farm": "Jones", "rate_gal_ac": 8_000}, "allowed"),
        ({"farm": "Smith", "date": "2026-10-14", "depth_in": 5}, "cannot-tell"),  # It may be a copy of the first.
    ],
)
@pytest.mark.parametrize("stored", ["neither", "a", "b"])
def test_a_farm_in_two_files_has_one_total(run, tmp_path, table, harmless, second, verdict, stored, monkeypatch):
    monkeypatch.setattr(parallel, "on_every_core", lambda work, groups: ((each, work(each)) for each in groups))
    (tmp_path / "state").mkdir()
    first = harmless | {"farm": "Smith", "date": "2026-10-14", "rate_gal_ac": 9_000}
    for name, row in (("a", first), ("b", first | {"date": "2026-10-15"} | second)):
        if name == stored:
            farm = spreadable.Farm.create(tmp_path / f"state/{name}.gpkg", set={"farm": row["farm"]})
            farm.import_("log", table(f"{name}.csv", [row]))
        else:
            table(f"state/{name}.csv", [row])
    found = json.loads(run("audit", "state", "--rules=nr151", "--format=json").out)
    assert sorted(each["verdict"] for each in found["results"]) == ["allowed", verdict]
    assert sorted(each["file"][:7] for each in found["results"]) == ["state/a", "state/b"]
    assert len(found["farms"]) == 1 + (second["farm"] == "Jones")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["state", "--set=cafo=perhaps"], "cafo=perhaps"),
        (["state", "--compare=1999"], "no edition '1999'"),
        (["state", "-o", "all.doc"], "must end in"),
        (["state/worst.csv", "state/next.csv", "-o", "state/next.csv"], "one of the files being read"),
        (["empty"], "holds no farm file or log"),
    ],
)
def test_a_slip_in_the_command_is_not_held_against_the_farms(run, state, tmp_path, arguments, complaint):
    (tmp_path / "empty").mkdir()
    done = run("audit", *arguments)
    assert (done.code, done.out) == (2, "")
    assert complaint in done.err


@pytest.mark.parametrize(
    ("original", "backup", "more"),
    [("csv", "csv", ""), ("csv", "csv", "D"), ("gpkg", "csv", ""), ("gpkg", "csv", "DE"), ("gpkg", "gpkg", "")],
)
def test_a_backup_doubles_neither_totals_nor_counts(tmp_path, table, harmless, monkeypatch, original, backup, more):
    monkeypatch.setattr(parallel, "on_every_core", lambda work, groups: ((each, work(each)) for each in groups))
    (state := tmp_path / "state").mkdir()
    good = [harmless | {"farm": "Smith", "field": field} for field in f"BC{more}"]
    bad = good[0] | {"field": "A", "rate_gal_ac": 20_000}
    for name, kind, rows in (("log", original, [bad, *good[:2]]), ("log (1)", backup, [bad, *good])):
        if kind == "csv":
            table(f"state/{name}.csv", rows)
        else:
            spreadable.Farm.create(state / f"{name}.gpkg", {"farm": "Smith"}).import_("log", table("own.csv", rows))
    found = spreadable.audit(state, rules="nr151").to_dict()
    assert sorted(each["verdict"] for each in found["results"]) == ["allowed"] * len(good) + ["prohibited"]
    assert [each["in_breach"] for each in found["farms"]] == [1]
    assert any("as a copy" in each["message"] or "has imported it" in each["message"] for each in found["warnings"])


def test_an_export_from_before_a_correction_is_no_second_pass(tmp_path, table, harmless, monkeypatch):
    """9,000 and 8,000 gal/ac are each within the week's 13,500, and together are not."""
    monkeypatch.setattr(parallel, "on_every_core", lambda work, groups: ((each, work(each)) for each in groups))
    (state := tmp_path / "state").mkdir()
    farm = spreadable.Farm.create(state / "farm.gpkg", {"farm": "Smith"})
    farm.import_(
        "log", table("own.csv", [harmless | {"id": each, "field": each, "rate_gal_ac": 9_000} for each in "ABC"])
    )
    farm.export("log", state / "Smith.csv")
    farm.record({"rate_gal_ac": 8_000}, correct="A", reason="The meter")
    found = spreadable.audit(state, rules="nr151").to_dict()
    assert {each["verdict"] for each in found["results"]} == {"allowed", "cannot-tell"}


def test_an_interrupted_run_resumes_and_redoes_what_has_changed(state, monkeypatch):
    audited = []

    def two_then_stop(work, groups):
        for (packed,) in groups:
            if len(audited) == 2 and packed.file.endswith("worst.csv"):
                raise KeyboardInterrupt
            audited.append(packed.name)
            yield [packed], work([packed])

    monkeypatch.setattr(parallel, "on_every_core", two_then_stop)
    with pytest.raises(KeyboardInterrupt), ranked([state], AuditOptions("nr151")):
        pass
    (state / "recalled.csv").write_text("date,rate_gal_ac\n2026-10-14,1\n")
    with ranked([state], AuditOptions("nr151")) as found:
        assert (found.resumed, audited) == (1, ["next", "recalled", "recalled", "worst"])
        assert [(each.farm, each.in_breach, each.only_recalled) for each in found.farms[:2]] == RANKING[:2]
        assert sum(each.only_recalled for each in found.farms) == 0
    with ranked([state], AuditOptions("nr151")) as found:
        assert found.resumed == 0


def test_a_task_that_kills_its_process_loses_no_other(monkeypatch):
    monkeypatch.setattr(processes, "cores", lambda: 2)
    tasks = ["1", "__import__('os')._exit(1)", "1 / 0", *"234567"]
    outcomes = dict(parallel.on_every_core(eval, tasks))
    assert [type(outcomes[each]) for each in tasks[1:3]] == [MemoryError, ZeroDivisionError]
    assert [outcomes[each] for each in "1234567"] == [1, 2, 3, 4, 5, 6, 7]


def wait_for(found):
    deadline = time.monotonic() + 90
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*arguments):
        with (tmp_path / f"{len(started)}.log").open("w") as log:
            started.append(subprocess.Popen([sys.executable, "-m", *arguments], cwd=tmp_path, stdout=log, stderr=log))
        return started[-1]

    yield start
    for each in started:
        each.kill()
        each.wait()


def test_a_cluster_finishes_though_one_of_two_workers_is_killed(start, state, tmp_path, table, harmless):
    from distributed import Client

    for number in range(20):
        table(f"state/more {number}.csv", [harmless])
    here = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    start("dask", "scheduler", *here, "--port=0", "--scheduler-file=scheduler.json")
    address = json.loads(wait_for(lambda: (file := tmp_path / "scheduler.json").exists() and file.read_text()))[
        "address"
    ]
    workers = [start("dask", "worker", address, *here, "--no-nanny", "--nthreads=2", f"--name={n}") for n in "ab"]
    with Client(address) as client:
        client.wait_for_workers(2, 90)
        victim = next(key for key, pid in client.run(os.getpid).items() if pid == workers[0].pid)
        audit = start("spreadable", "audit", "state", "--rules=nr151", f"--scheduler={address}", "-oall.json")
        wait_for(lambda: client.processing()[victim])
        workers[0].kill()
        assert audit.wait(120) == 0, (tmp_path / "3.log").read_text()
    found = json.loads((tmp_path / "all.json").read_bytes())
    assert (ranking(found)[:4], len(found["farms"]), found["problems"]) == (RANKING, 24, [])


def test_a_scheduler_that_does_not_answer_is_named(run, state, monkeypatch):
    monkeypatch.setattr(parallel, "_PATIENCE_S", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in run("audit", "state", f"--scheduler={address}").err
