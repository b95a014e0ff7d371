"""The long work. It runs in other processes. A task that takes an ending makes a file of that kind."""

import io
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from spreadable.api.farm import Farm
from spreadable.checking.options import read_law, today
from spreadable.errors import InputError
from spreadable.law.books import Law
from spreadable.reports.writers import write
from spreadable.store.changes import Receipt
from spreadable.store.loading import load

Facts = Mapping[str, str]


class LawChoice(NamedTuple):
    rules: str | None = None
    edition: str = "in-force"
    local: tuple[str, ...] = ()

    def load(self) -> Law:
        return read_law(*self)


def check(law: LawChoice, log: Any, facts: Facts, columns: Facts, ending: str) -> bytes:
    from spreadable.checking.check import check

    return _written("check", check(log, set=facts, columns=columns, **law._asdict()), ending)


def week(farm: Path, law: LawChoice, job: Facts, forecast: Path | None, ending: str) -> bytes:
    from spreadable.planning.week import week

    return _written("week", week(farm, law.load(), job, forecast=forecast), ending)


def budget(farm: Path, year: int, ending: str) -> bytes:
    from spreadable.planning.field_budgets import budgets
    from spreadable.reports.budget.summary import Summary

    return _written("budget", Summary(budgets(load(farm).snapshot, year)), ending)


def plan(
    farm: Path, law: LawChoice, year: int, terms: Facts, pins: Sequence[str], bars: Sequence[str], ending: str
) -> bytes:
    """Its job sheets have the ending of no view."""
    from spreadable.planning.job_sheets import planned
    from spreadable.planning.year.plan import plan
    from spreadable.reports.orders.saving import save

    contents = load(farm).snapshot
    found = plan(contents, law.load(), year, terms, pins, bars)
    if ending != "-job-sheets.pdf":
        return _written("plan", found, ending)
    lines = [each.facts for each in found.lines]
    return _saved(lambda path: save(planned(contents, law.load(), lines, {}, []), path), "sheets.pdf")


def audit(farm: Path, law: LawChoice, year: int | None, compare: str | None, ending: str) -> bytes:
    from spreadable.auditing.audit import audit

    other = law._replace(edition=compare).load() if compare else None
    return _written("audit", audit(load(farm), law.load(), {}, year, other), ending)


def orders(farm: Path, law: LawChoice, job: Facts, fields: Sequence[str], ending: str) -> bytes:
    from spreadable.planning.job_sheets import orders
    from spreadable.planning.usual_job import Job
    from spreadable.reports.orders.saving import save

    contents = load(farm).snapshot
    found = orders(contents, law.load(), Job.on(contents, job, fields))
    return _saved(lambda path: save(found, path), f"prescription{ending}")


def restriction_maps(farm: Path, law: LawChoice, ending: str) -> bytes:
    from spreadable.planning.farm_maps import restrictions
    from spreadable.reports.maps.atlas import Atlas

    return _written("maps", Atlas(restrictions(farm, **law._asdict()), today()), ending)


def record(farm: Path, kind: str, ending: str) -> bytes:
    from spreadable.reports import records

    contents = load(farm).snapshot
    if kind == "history":
        return _written("documents", records.history(load(farm), None), ending)
    return _written(
        "documents", (records.annual if kind == "annual" else records.daily_log)(contents, {}, [], None), ending
    )


def export(farm: Path, kind: str, ending: str) -> bytes:
    return _saved(lambda path: Farm(farm).export(kind, path), f"{kind}{ending}")


def template() -> bytes:
    from spreadable.reports.template import write_template

    write_template(out := io.BytesIO())
    return out.getvalue()


def import_(farm: Path, kind: str, file: Path, uploads: Path, options: Mapping[str, Any]) -> Receipt:
    """From a copy kept beside the farm, so that a later file of the same name takes this one's place."""
    try:
        (folder := uploads / kind).mkdir(parents=True, exist_ok=True)
        for part in file.parent.iterdir():
            if part == file or (file.suffix.lower() == ".shp" and part.stem == file.stem):
                shutil.copyfile(part, folder / part.name)
    except OSError as error:
        raise InputError(f"{file.name} could not be kept beside the farm: {error.strerror}. Make room.") from None
    return Farm(farm).import_(kind, folder / file.name, **options)


def _written(package: str, result: object, ending: str) -> bytes:
    write(package, result, ending, out := io.BytesIO())
    return out.getvalue()


def _saved(save: Callable[[Path], object], name: str) -> bytes:
    with TemporaryDirectory() as folder:
        save(path := Path(folder, name))
        return path.read_bytes()
