"""Applications with their facts gathered from every source, ready to be judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from spreadable.checking.asking.answers import Answers, with_answers
from spreadable.checking.fields import FieldsTable
from spreadable.checking.gathering import Gatherer
from spreadable.checking.log import Log
from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm as farm_name
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known, Value
from spreadable.judging.runs import Runs
from spreadable.land.site import Zones
from spreadable.law.books import Law
from spreadable.logic.terms import Rows

if TYPE_CHECKING:
    from spreadable.checking.budgeting.ledger import Ledger
    from spreadable.farm.snapshot import FarmSnapshot
    from spreadable.progress import Progress


@dataclass(frozen=True)
class Case:
    law: Law
    stated: Known
    """A row for each zone of each application: first those to report, and then the farm's earlier ones."""
    runs: Runs
    gathered: Gatherer
    regather: Callable[[Gatherer], "Case"]
    """Makes a case of other applications, from the same tables, answers and farm."""
    farm: "FarmSnapshot | None" = None
    zones: Zones | None = None

    @classmethod
    def gather(
        cls,
        law: Law,
        gathered: Gatherer,
        *,
        fields: FieldsTable | None = None,
        farm: "FarmSnapshot | None" = None,
        answers: Answers | None = None,
        repeated: Sequence[int] = (),
        with_history: bool = True,
        progress: "Progress | None" = None,
    ) -> Self:
        """The farm's log counts toward the totals, apart from the entries that are `repeated` in the check."""
        if farm:
            from spreadable.checking import on_farm  # Loads the geometry.

            if with_history:
                gathered.add_history(on_farm.logged_before(farm, gathered, repeated))
        if fields:
            gathered.add_fields(fields)
        placed = on_farm.with_farm(law, gathered, farm, progress) if farm else None
        stated, unmatched = with_answers(placed.known if placed else gathered.known, answers or Answers())
        gathered.warnings += unmatched
        runs = placed.runs if placed else Runs.of_one(stated.rows.size)
        regather = partial(cls.gather, law, fields=fields, farm=farm, answers=answers, repeated=repeated)
        return cls(law, stated, runs, gathered, regather, farm, placed.zones if placed else None)

    @classmethod
    def of_the_log(
        cls, law: Law, farm: "FarmSnapshot", settings: Mapping[Fact[Any], Value], progress: "Progress | None" = None
    ) -> Self:
        """Every application that a farm has stored, in the order of its log."""
        log = farm.tables["log"]
        unnamed = Rows(log.size, {fact: column for fact, column in log.columns.items() if fact is not farm_name})
        gathered = Gatherer(Log([], [farm.name], unnamed), dict(settings))
        return cls.gather(law, gathered, farm=farm, with_history=False, progress=progress)

    @cached_property
    def known(self) -> Known:
        return self.with_records(self.stated, self.runs)

    @cached_property
    def judgement(self) -> Judgement:
        return Judgement(self.law, self.known, self.runs)

    def with_records(self, stated: Known, runs: Runs) -> Known:
        """With what the farm's records say of each application's field and day: its weather and its budget."""
        if not self.farm:
            return stated
        from spreadable.checking.budgeting.facts import Budgeting
        from spreadable.checking.forecasts import with_forecasts
        from spreadable.checking.observations import with_observations

        known = with_forecasts(with_observations(stated, self.farm), self.farm)
        return Budgeting(self.law, known, runs, self.ledger).with_figures() if self.ledger else known

    @cached_property
    def ledger(self) -> "Ledger | None":
        from spreadable.checking.budgeting.ledger import Ledger

        if self.farm and any(self.farm.tables[kind].size for kind in ("sources", "crops", "soil-tests", "fertilizer")):
            return Ledger(self.farm, self.gathered.settings)
        return None
