"""Jobs that might be done on a farm. Each is judged after the farm's log, and apart from the others."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from spreadable.checking.case import Case
from spreadable.checking.gathering import Gatherer
from spreadable.checking.log import Log
from spreadable.checking.mapping import Progress
from spreadable.facts.fact import Fact
from spreadable.farm.contents import Contents
from spreadable.judging.applications import Applications
from spreadable.judging.known import Value, constant
from spreadable.judging.timeline import on_trial
from spreadable.law.books import Law
from spreadable.logic.terms import Rows


class Trials:
    def __init__(
        self,
        law: Law,
        farm: Contents,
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
