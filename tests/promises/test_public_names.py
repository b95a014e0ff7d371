"""A program written against a release keeps working. `public.txt` lists what it may use: add to it, never remove."""

import dataclasses
import inspect
import json
import shutil
from collections import defaultdict
from pathlib import Path

import click
import polars as pl
import pytest
from cli.test_week import NOW, forecast

import spreadable
from spreadable.cli import app
from spreadable.facts.glossary import EVERY_FACT
from spreadable.files.local_rule_keys import FEATURES, KEYS
from spreadable.law.books import load
from spreadable.law.rule import Edition

LINES = Path(__file__).with_name("public.txt").read_text(encoding="utf-8").splitlines()
PROMISED = {(owner, name) for owner, names in (line.split(": ") for line in LINES) for name in names.split("; ")}
RUNS = {
    "check": ["check", "log.csv", "--farm=farm.gpkg"],
    "rules": ["rules"],
    "show": ["show", "farm.gpkg"],
    "map": ["map", "farm.gpkg", "--set=form=solid", "--set=method=surface"],
    "budget": ["budget", "farm.gpkg", "--year=2027"],
    "week": ["week", "farm.gpkg", "--forecast=saved.json", f"--now={NOW}", "--set=field=Home"],
    "plan": ["plan", "farm.gpkg", "--year=2028", "--set=methods=injected", "--set=least_gal_ac=19000"],
    "audit": ["audit", "farm.gpkg", "--compare=proposal-2017"],
    "job-sheet": ["report", "farm.gpkg", "job-sheet", "--field=Home", "--set=date=2027-10-15"],
    "audits": ["audit", "log.csv", "--output=ranking.parquet"],
}
INTERNAL = {
    "Result": {"partial_remedies", "zones", "row", "broken", "closing", "shapes", "field_place"}
    | {"open_acres", "is_open", "capacity", "ways_out", "with_ways_out", "worded", "remarks"}
}
"""What only the views read."""
INHERITED = {"Farm": ["FarmFile", "PublicData"], "Report": ["BaseReport"]}
KEYED_BY_DATA = {
    "facts",
    "set",
    "understood",
    "diary",
    "assumed",
    "verdicts",
    "layers",
    "tables",
    "questions",
}


def assert_promised(topic, pairs):
    """`pairs` are each name, after what it belongs to."""
    present = {(f"{topic} {owner}".strip(), name) for owner, name in pairs}
    promised = {(owner, name) for owner, name in PROMISED if owner.split()[0] == topic}
    assert not (broken := sorted(promised - present)), f"A promise is broken: {broken}"
    new = defaultdict(list)
    for owner, name in sorted(present - promised):
        new[owner].append(name)
    assert not new, "\n".join(["Add to public.txt:", *(f"{owner}: {'; '.join(new[owner])}" for owner in new)])


def test_python():
    def members(owner, value):
        if inspect.isfunction(value) or inspect.ismethod(value):
            for place, each in enumerate(inspect.signature(value).parameters.values()):
                position = f"{place} " * (each.kind is not each.KEYWORD_ONLY)
                yield f"{owner}()", f"{position}{each.name}{'=' * (each.default is not each.empty)}"
        elif inspect.isclass(value):
            fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
            shown = [each for each in value.__mro__ if each is value or each.__name__ in INHERITED.get(owner, ())]
            inherited = [name for name in dir(value) if (f"python {owner}", name) in PROMISED]
            names = (*(name for each in shown for name in vars(each)), *inherited, *fields)
            for name in (name for name in names if name[0] != "_" and name not in INTERNAL.get(owner, ())):
                yield owner, name
                yield from members(f"{owner}.{name}", getattr(value, name, None))

    inside = (pair for name in spreadable.__all__ for pair in members(name, getattr(spreadable, name)))
    assert_promised("python", (*(("", name) for name in spreadable.__all__), *inside))


def test_commands():
    def usages(command):
        for each in command.params:
            yield from each.opts if isinstance(each, click.Option) else [each.human_readable_name]
            yield from (f"{each.opts[-1]}={choice}" for choice in getattr(each.type, "choices", ()))

    assert_promised("command", ((name, each) for name, command in app.commands.items() for each in usages(command)))


def test_routes():
    from spreadable.web.routes import routes

    paths = routes(None).openapi()["paths"]
    assert_promised("route", ((method, path) for path, methods in paths.items() for method in methods))


def test_facts():
    options = ((name, each) for name, fact in EVERY_FACT.items() for each in getattr(fact, "options", ()))
    yes_or_no = ("yes", "no")
    assert_promised(
        "fact", (*(("", name) for name in EVERY_FACT), *(each for each in options if each[1] not in yes_or_no))
    )


def test_rules():
    books = (book for edition in Edition for book in load(edition=edition).books)
    provisions = ((book.name, each.name) for book in books for each in book.provisions)
    assert_promised("law", (*provisions, *(("editions", each) for each in Edition)))


def test_local_rules():
    keys = ((kind, key) for kind, known in KEYS.items() for key in known if key not in ("name", "citation"))
    assert_promised("local", (*keys, *(("features", each) for each in FEATURES)))


def keys(value, path):
    if isinstance(value, list):
        yield from (key for each in value for key in keys(each, f"{path}[]"))
    elif isinstance(value, dict):
        for name, each in value.items():
            key = "*" if path.rpartition(".")[2] in KEYED_BY_DATA else name
            yield from ((path, key), *keys(each, f"{path}.{key}"))


@pytest.mark.parametrize("name", RUNS)
def test_json_keys_and_columns(name, rough_dairy, tmp_path, run):
    shutil.copytree(rough_dairy, tmp_path, dirs_exist_ok=True)
    (tmp_path / "saved.json").write_text(forecast([0] * 8), encoding="utf-8")
    found = set(keys(json.loads(run(*RUNS[name], "--output=table.csv", "--format=json").out), "json"))
    for file in (*tmp_path.glob("table.csv"), *tmp_path.glob("*.parquet")):
        table = pl.read_csv(file, infer_schema=False) if file.suffix == ".csv" else pl.read_parquet(file)
        found |= {(file.suffix[1:], column) for column in table.columns}
    assert_promised(name, found)
