"""Each application's facts, from every source in its order of precedence."""

from typing import Any

from spreadable.checking.fields import FieldsTable
from spreadable.checking.layers import layer, over, overridden
from spreadable.checking.log import Log
from spreadable.errors import Problem
from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm
from spreadable.judging.known import Known, Value, constant
from spreadable.judging.runs import Runs
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows

SETTING = "--set"


class Gatherer:
    """Lays one source after another under what is known. It starts with the log's rows, and then the settings."""

    def __init__(self, log: Log, settings: dict[Fact[Any], Value]) -> None:
        self.log = log
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self._own = self._layer(log.rows, "the log")
        given = Rows(log.size, {fact: constant(value, log.size) for fact, value in settings.items()})
        self._given = self._layer(given, SETTING)
        stated = over(self._own, self._given)
        if stated.rows.stated(farm).any():
            self._warn(~stated.rows.stated(farm), "No farm is named, so this row's totals are kept apart.", "Name it.")
        self.known = log.named(stated)

    def add_fields(self, table: FieldsTable) -> Ints:
        """Returns each application's place in the table, or -1."""
        places, lacking = table.places(self.log, self.known.rows)
        of_fields = self._layer(table.facts_at(places), table.file)
        self.problems += table.problems
        self.warnings += lacking
        self.warn_of_overrides(of_fields, table.file, Runs.of_one(self.log.size))
        self.known = over(self.known, of_fields)
        return places

    def warn_of_overrides(self, lower: Known, source: str, runs: Runs) -> None:
        given, own = (each if runs.single else each.take(runs.owner) for each in (self._given, self._own))
        for fact, rows in overridden(given, lower, own):
            message = f"{SETTING} overrides the {fact.name} in {source}, for {runs.any(rows).sum():,} of the rows."
            self.warnings.append(Problem(message, "Leave it out to use the known value."))

    def _layer(self, rows: Rows, origin: str) -> Known:
        known, contradictions = layer(rows, origin)
        for each in contradictions:
            message = f"{each.fact.name} contradicts {each.by.name}, so either may be true."
            self._warn(each.rows, message, "Correct one of them.")
        return known

    def _warn(self, rows: Mask, message: str, cure: str) -> None:
        self.warnings += self.log.warnings(rows, message, cure)
