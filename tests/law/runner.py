"""Judges the cases of a scenario file: as one log, each on a farm or a field of its own, which is far quicker."""

import csv
import datetime as dt
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
from law.cases import SCENARIOS
from msgspec.structs import replace

import spreadable
from spreadable.errors import Problem
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.results import Result
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.job_logs import read_job_logs
from spreadable.law.books import load
from spreadable.store import loading

TODAY = dt.date(2026, 1, 1)
"""A pass before this day is past."""
FILES = {scenario.file: scenario.rules for scenario in SCENARIOS}
"""The rule books of each."""


@dataclass(frozen=True)
class Answer:
    result: Result
    problems: list[Problem]
    warnings: list[Problem]


class Trial:
    """Some cases of one file, under one law."""

    def __init__(self, law, file, cases):
        self.law, self.cases = law, cases
        numbers = _numbers(file) or {case: number for number, case in enumerate(cases)}
        if cases[0].tables:
            log = [on_own_field(row, numbers[case]) for case in cases for row in case.log]
        else:
            log = [row | {"farm": f"{row['farm']} {numbers[case]}"} for case in cases for row in case.log]
        self._logs = read_job_logs(log)
        jobs = replace(self._logs.jobs, today=TODAY)
        self.evaluation = evaluate(law, _farm(file) if cases[0].tables else FarmSnapshot(), jobs)
        self._starts = list(accumulate((len(case.log) for case in cases), initial=0))
        self.judged = np.array([start + case.judged for start, case in zip(self._starts, cases, strict=False)])
        """Each case's own row."""
        assert self.evaluation.jobs.size == len(log)

    @cached_property
    def answers(self):
        found = {}
        judged = self.evaluation.results(self.judged)
        for case, result in zip(self.cases, judged, strict=True):
            first = int(result.id) - case.judged
            lines = {None, *range(first, first + len(case.log))}
            said = (self._logs.problems + self.evaluation.problems, self._logs.warnings + self.evaluation.warnings)
            found[case] = Answer(result, *([each for each in some if each.row in lines] for some in said))
        return found


def cases_of(file, edition):
    return [case for case in _numbers(file) if case.edition == edition]


@cache
def answers(file, edition):
    cases = cases_of(file, edition)
    return Trial(load(FILES[file], edition), file, cases).answers if cases else {}


@cache
def _numbers(file):
    cases = (case for scenario in SCENARIOS if scenario.file == file for case in scenario.cases)
    return {case: number for number, case in enumerate(cases)}


def on_own_field(row, number):
    own = {"field": f"Field {number}", "source": f"Source {number}"}
    return {name: own.get(name, value) for name, value in row.items() if name != "farm"}


@cache
def _farm(file):
    return farm_of(_numbers(file))


def farm_of(numbers):
    """A farm on which each case has the field and the source of its number."""
    with tempfile.TemporaryDirectory() as folder:
        farm = spreadable.Farm.create(Path(folder, "farm.gpkg"))
        for kind in next(iter(numbers)).tables:
            key = "source" if kind == "sources" else "field"
            rows = [on_own_field({key: ""} | row, at) for case, at in numbers.items() for row in case.tables[kind]]
            with (table := Path(folder, f"{kind}.csv")).open("w", encoding="utf-8", newline="") as sheet:
                writer = csv.DictWriter(sheet, list(dict.fromkeys(name for row in rows for name in row)))
                writer.writeheader()
                writer.writerows(rows)
            farm.import_(kind, table)
        return loading.load(farm.path).snapshot
