"""The changes that planning makes to a farm file: a kept plan, a changed line, and a new crop year."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from spreadable.errors import InputError, Problem
from spreadable.facts import work
from spreadable.facts.fact import AnyFact
from spreadable.farm.herd import STORED
from spreadable.farm.kept_plan import LineState
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.law.books import Law
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.phrases import counted
from spreadable.planning import new_crop_year
from spreadable.planning.kept_lines import judged, kept_terms, open_lines, require_plan, why_broken
from spreadable.planning.line_changes import changed_line, line_warnings
from spreadable.planning.year.plan import require_clear_rotations
from spreadable.planning.year.plan_results import Plan
from spreadable.planning.year.plan_terms import first_day
from spreadable.store import change_journal, database, keyed_rows, plan_versions
from spreadable.store.loading import StoredFarm
from spreadable.store.receipts import Receipt

_EVERY_CHANGE = -1


def kept(path: Path, plan: Plan) -> Plan:
    """Store `plan` as the farm's next version, and return it with its number."""
    if not plan.lines and any(each.unplaced for each in plan.years):
        raise InputError(
            "No manure could be placed, so nothing was kept. Plan without keeping, to see which questions are open."
        )
    lines = [*plan.carried, *plan.lines]
    years = [*plan.span, *(each.year for each in lines)]
    with database.writing(path, f"Kept a plan from crop year {plan.span[0]}") as db:
        number = plan_versions.add(db, range(min(years), max(years) + 1), plan.settings, plan.bars, lines)
    return replace(plan, version=number)


def change_line(
    path: Path, farm: FarmSnapshot, law: Law, line_id: str, changes: Mapping[str, object], state: LineState
) -> Receipt:
    """Store a version of the plan with one line changed. Refuse if that makes it, or another line, fail."""
    plan, line = require_plan(farm), changed_line(farm, line_id, changes, state)
    lines = [line if each.id == line.id else each for each in plan.all_lines]
    before, after = (
        judged(law, farm, [each for each in open_lines(law, own) if each.field == line.field], kept_terms(farm))
        for own in (farm, replace(farm, plan=replace(plan, all_lines=lines)))
    )
    already = {each.line.id for each in before if not each.holds} - {line.id}
    for each in after:
        if not each.holds and each.line.id not in already and (changes or state is LineState.PINNED):
            which = "The line" if each.line.id == line.id else f'Then the line "{each.line.id}"'
            raise InputError(f"{which} would not hold, so the plan is as it was. {why_broken(each)}")
    with database.writing(path, f"Changed the line {line.id}") as db:
        number = plan_versions.add(db, plan.years, plan.terms, plan.bars, lines)
    said = f"{line.field}, {line.day}, {line.rate:,g} {line.unit}/ac of {line.source}, {line.method}"
    receipt = Receipt([f'Version {number}: "{line.id}" is {state}. {said}.'])
    for each in (each for each in after if each.line.id == line.id):
        receipt.notes.append(f"It is allowed on its {line.acres:g} acres." if each.holds else why_broken(each))
        receipt.warnings.extend(map(Problem, line_warnings(farm, plan.terms, each)))
    return receipt


def roll(stored: StoredFarm, law: Law, year: int) -> Receipt:
    """Write the new crop year's crops and opening stocks into the farm. It warns of samples due and doubtful stocks."""
    farm, what = stored.snapshot, f"Rolled into crop year {year}"
    require_clear_rotations(farm)
    stocks, crops = list(new_crop_year.opening_stocks(law, farm, year)), list(new_crop_year.rotation_rows(farm, year))
    receipt = Receipt(
        [f"{what}: {counted(len(crops), 'crop')} from the rotations."], list(new_crop_year.samples_due(farm, year))
    )
    with database.writing(stored.path, what) as db:
        if any(each.what == what and not each.undone for each in change_journal.latest(db, _EVERY_CHANGE)):
            return replace(receipt, notes=[f"The farm was already rolled into crop year {year}, and is as it was."])
        for row in crops:
            keyed_rows.set_row(db, TableKind.CROPS, row, None, add=True)
        for source, unit, amount, doubts in stocks:
            values: dict[AnyFact, Any] = {work.source: source, work.date: Range.exactly(day_number(first_day(year)))}
            keyed_rows.set_row(db, TableKind.SOURCES, values | {STORED[unit]: Range.exactly(amount)}, None, add=False)
            receipt.notes.append(f"{source} should hold {amount:,} {unit} this fall. Correct that once it is measured.")
            receipt.warnings.extend(doubts)
    return receipt
