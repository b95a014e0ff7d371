"""Each application's facts, from every source in its order of precedence."""

from dataclasses import replace
from typing import Any

import numpy as np

from spreadable.checking.fields import FieldsTable
from spreadable.checking.layers import for_every_row, layer, over, overridden
from spreadable.checking.log import Log
from spreadable.checking.options import SETTING
from spreadable.errors import Problem
from spreadable.facts.fact import Fact, Level
from spreadable.facts.farm import farm
from spreadable.judging.known import Known, Value, constant
from spreadable.judging.runs import Runs
from spreadable.judging.timeline import on_record
from spreadable.logic.columns import Ints, Mask, Texts
from spreadable.logic.terms import Rows, joined


class Gatherer:
    """Lays one source after another under what is known. It starts with the log's rows, and then the settings."""

    def __init__(self, log: Log, settings: dict[Fact[Any], Value]) -> None:
        self.log, self.settings = log, settings
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self._own = self._layer(log.rows, "the log")
        given = Rows(log.size, {fact: constant(value, log.size) for fact, value in settings.items()})
        self._given = self._layer(given, SETTING)
        stated = over(self._own, self._given)
        named = stated.rows[farm].take(np.flatnonzero(stated.rows.stated(farm)))
        if len(log.tables) == 1 and _is_one_name(named):
            stated = stated.filled(farm, Texts.constant(named.at(0), log.size), "the log's only farm")
        elif len(named.codes):
            self._warn(~stated.rows.stated(farm), "No farm is named, so this row's totals are kept apart.", "Name it.")
        self.known = log.named(stated)

    def add_history(self, logged: Rows) -> None:
        """Applications that count toward the totals and are not reported. They follow the log's own rows."""
        if not logged.size:
            return
        standing = {fact: value for fact, value in self.settings.items() if fact.level in (Level.FARM, Level.FIELD)}
        standing[farm] = self.known.rows[farm].at(0) if _is_one_name(self.known.rows[farm]) else self.log.farms[0]
        given = for_every_row(standing, logged.size, SETTING)
        unnamed = Rows(logged.size, {fact: each for fact, each in logged.columns.items() if fact is not farm})
        history = over(layer(unnamed, "the farm's log")[0], given)
        history = replace(history, rows=history.rows.changed({on_record: constant(on_record.bits("yes"), logged.size)}))
        self.known = _end_to_end(self.known, history)
        self._own, self._given = (_end_to_end(each, Known.nothing(logged.size)) for each in (self._own, self._given))

    def add_fields(self, table: FieldsTable) -> Ints:
        """Returns each application's place in the table, or -1."""
        places, lacking = table.places(self.log, self.known.rows)
        of_fields = self._layer(table.facts_at(places), table.file)
        self.problems += table.problems
        self.warnings += lacking
        self.warn_of_overrides(of_fields, table.file, Runs.of_one(len(places)))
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


def _is_one_name(column: Texts) -> bool:
    return len(np.unique(column.names().codes)) == 1


def _end_to_end(first: Known, then: Known) -> Known:
    sizes = first.rows.size, then.rows.size
    origins = {
        fact: (
            *((name, np.pad(rows, (0, sizes[1]))) for name, rows in first.origins.get(fact, ())),
            *((name, np.pad(rows, (sizes[0], 0))) for name, rows in then.origins.get(fact, ())),
        )
        for fact in {**first.origins, **then.origins}
    }
    return Known(joined([first.rows, then.rows]), origins)
