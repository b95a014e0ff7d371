"""Jobs that might be done on a farm. Each is judged after the farm's log, and apart from the others."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np

from spreadable.checking.case import Case
from spreadable.checking.gathering import Gatherer
from spreadable.checking.log import Log
from spreadable.facts.fact import Fact
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.applications import Applications
from spreadable.judging.known import Value, constant
from spreadable.judging.timeline import on_trial
from spreadable.law.books import Law
from spreadable.logic.columns import Column, Ints
from spreadable.logic.terms import Input, Rows
from spreadable.progress import Progress


class Trials:
    def __init__(
        self,
        law: Law,
        farm: FarmSnapshot,
        jobs: Rows,
        settings: Mapping[Fact[Any], Value],
        progress: Progress | None = None,
    ) -> None:
        """Each of the `jobs` names a field, and states what `settings` does not."""
        jobs = jobs.changed({on_trial: constant(on_trial.bits("yes"), jobs.size)})
        gathered = Gatherer(Log([], [farm.name], jobs), dict(settings))
        self.case = Case.gather(law, gathered, farm=farm, progress=progress)
        self.applications = Applications(self.case.judgement, np.arange(jobs.size))
        self.warnings = gathered.warnings

    def varied(self, jobs: Ints, columns: Mapping[Input[Any], Column]) -> Applications:
        """Some of the jobs again, with other values for inputs that bear on neither their totals nor their budgets.

        Each column has a value for every row of the case.
        """
        original = self.case.judgement
        rows, doubts = original.rows.changed(columns), original.doubts
        judgement = copy(original)
        judgement.rows, judgement.doubts = rows, doubts
        return Applications(judgement, jobs)
