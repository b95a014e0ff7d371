"""Merges stated facts, strongest source first: the row, the field, the map, the settings, the farm, the answers."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from spreadable.errors import Problem
from spreadable.evaluate import field_facts
from spreadable.evaluate.answers import with_answers
from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.field_zones import Figures, figures_for
from spreadable.evaluate.hazards import on_any_of, with_answered_water_table, with_mapped_hazards, with_typed_depth
from spreadable.evaluate.jobs import Jobs, PlacedRows
from spreadable.evaluate.layering import (
    FARM_ANSWERS,
    FARM_FIELDS,
    FARM_FILE,
    differ,
    either,
    for_every_row,
    over,
)
from spreadable.evaluate.map_facts import MapFacts, on_the_map, with_thin_parts
from spreadable.evaluate.noted_facts import with_notes
from spreadable.evaluate.pass_pieces import PassPieces
from spreadable.evaluate.passes import Passes
from spreadable.evaluate.resolving import ResolvedNames
from spreadable.facts import soil, work
from spreadable.farm.names import NOWHERE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known, constant, words
from spreadable.judging.runs import (
    Runs,
    fields_meant,
    on_any_field,
    strangely_named,
)
from spreadable.land.site import Zones
from spreadable.law.books import Law
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows
from spreadable.progress import Progress


class StatedFacts(Struct, frozen=True):
    known: Known
    """A run of rows for each of the `Passes`."""
    runs: Runs
    unanswered: Rows
    """The same rows, without the answer sheet."""
    history: Ints
    """The indices in the farm's log of the passes whose rows follow those of the jobs."""
    mapped: Rows
    """What the map alone says of each row."""
    zones: Zones
    names: ResolvedNames
    problems: list[Problem]
    warnings: list[Problem]


def stated_facts(
    law: Law, farm: FarmSnapshot, jobs: Jobs, assumptions: Assumptions, progress: Progress | None
) -> StatedFacts:
    problems, warnings = list[Problem](), list[Problem]()
    passes = Passes.of(farm, jobs, assumptions, warnings)
    known, names = passes.own, passes.names
    has_ended = farm.pieces.has_ended(passes.boundaries)
    for table in field_facts.tables(farm, jobs, names, known.rows, passes.places, has_ended):
        known = over(known, PlacedRows(table.rows, jobs.tables).as_layer(table.origin, warnings))
        problems += table.problems
        warnings += table.warnings

    typed, figures = _Typed.by_piece(farm, passes, known).doubting(jobs), Figures()
    if len(farm.site.fields) or farm.pieces:
        figures = figures_for(law, over(over(typed.own, typed.settings), typed.farms).rows, any_job=jobs.to_vary)
    placed = on_the_map(farm, passes.lying, passes.near_in_time(jobs.size), figures, progress)
    runs, own_rows = placed.runs, placed.runs.spread(passes.own).rows
    if not runs.single:
        typed = _Typed(*(each.take(placed.on_piece) for each in typed))
    known = typed.over_the_map(placed, own_rows)
    warnings += _not_replaced(typed.settings, known, own_rows, runs, jobs.size)
    known = with_thin_parts(over(over(known, typed.settings), typed.farms), runs)
    if work.notes in known.rows.columns:
        known, noted = with_notes(law, known)
        message = "The note speaks against what is stated of the rock, a setback or the method, so either may be true."
        warnings += jobs.problems(runs.any(noted), message, "Put the true value in the row, or reword the note.")

    answered, unmatched = with_answers(known, jobs.answers, names.names)
    for rows, fields in _doubtful(answered.rows, names, runs.owner < jobs.size):
        mapped = on_the_map(farm, PassPieces.today(farm, fields), np.ones(len(fields), np.bool_), figures, progress)
        of_each = [*field_facts.of_fields(farm, jobs, names, fields), mapped.known.rows]
        answered = on_any_of(answered, rows, own_rows, of_each)
    return StatedFacts(
        answered,
        runs,
        known.rows,
        passes.history,
        placed.known.rows,
        placed.zones,
        names,
        problems,
        warnings + unmatched,
    )


class _Typed(NamedTuple):
    """What people have stated, strongest first. The map ranks between the first and the second."""

    own: Known
    """The facts in the pass's row, and in the tables of fields."""
    settings: Known
    farms: Known
    """The answers that the farm keeps, and its own facts."""

    @classmethod
    def by_piece(cls, farm: FarmSnapshot, passes: Passes, own: Known) -> Self:
        """Return the typed facts, with a row for each piece of ground under each pass."""
        lying = passes.lying
        answers = field_facts.kept_answers(farm, np.where(passes.boundaries == NOWHERE, passes.places, NOWHERE))
        farms = over(answers, for_every_row(farm.settings, own.rows.size, FARM_FILE))
        own, settings, farms = map(lying.runs.spread, (own, passes.settings, farms))
        if farm.pieces:
            own = over(own, lying.over_pieces(farm.pieces.facts, FARM_FIELDS))
            unspread = constant(work.was_spread.bits("no"), own.rows.size)
            own = own.replaced(work.was_spread, unspread, "", lying.is_repeat)
            farms = over(lying.over_pieces(farm.pieces.answers, FARM_ANSWERS), farms)
        return cls(own, settings, farms)

    def doubting(self, jobs: Jobs) -> Self:
        """Return the same facts, with each old setting widened to what the farm says where the two differ."""
        settings = self.settings
        for fact in for_every_row({each: jobs.settings[each] for each in jobs.old_settings}, 1, "").origins:
            old, now = settings.rows.given(fact), self.farms.rows.given(fact)
            settings = settings.replaced(fact, either(old, now), "the plan's terms, or the farm", differ(old, now))
        return self._replace(settings=settings)

    def over_the_map(self, placed: MapFacts, own_rows: Rows) -> Known:
        """Return the row's and the field's facts with blanks filled from the map. A mapped hazard overrides them."""
        known = over(self.own, placed.known).with_columns(placed.zone_columns)
        if not placed.known.origins:
            return known
        depths = over(self.settings.only([soil.bedrock_ft]), self.farms.only([soil.bedrock_ft]))
        known = with_answered_water_table(with_typed_depth(known, depths), self.farms)
        return with_mapped_hazards(known, placed.known.rows, own_rows)


def _doubtful(rows: Rows, resolved: ResolvedNames, is_job: Mask) -> Iterator[tuple[Mask, Ints]]:
    """Yield, for each doubtful or missing field name, the rows of its jobs and the fields that they may be on."""
    if (unnamed := (rows.stated(on_any_field) | rows.stated(strangely_named)) & is_job).any():
        yield unnamed, np.array(resolved.listed)
    meant = rows[fields_meant]
    for code in np.unique(meant.codes[meant.stated & is_job]).tolist():
        yield (meant.codes == code) & is_job, np.array(meant.labels[code].split(), np.int64)


def _not_replaced(settings: Known, known: Known, own: Rows, runs: Runs, jobs: int) -> Iterator[Problem]:
    """Yield a warning for each setting that is overridden by a field's own value or the map's."""
    for fact in settings.origins:
        rows = differ(settings.rows.given(fact), known.rows.given(fact)) & ~own.stated(fact) & (runs.owner < jobs)
        if rows.any():
            row = int(rows.argmax())
            value, source = words(fact, known.rows.given(fact).at(row)), known.sources(fact, np.array([row])).at(0)
            yield Problem(
                f'What you set did not replace {fact.label}, as {source} gives "{value}", '
                f"for {runs.any(rows).sum():,} of the rows.",
                "To try another value, put it in the row.",
            )
