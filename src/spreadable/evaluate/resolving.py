"""Resolves each pass's farm and field once: to the one that it names, or to the several that it may mean."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import SetFact
from spreadable.errors import Problem
from spreadable.evaluate.answers import answered_fields, fields_meant
from spreadable.evaluate.jobs import LISTED, Jobs
from spreadable.evaluate.layering import for_every_row, layer, over
from spreadable.facts import soil
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.facts.work import acres, date, rate_gal_ac, rate_ton_ac, was_spread
from spreadable.farm.field_pieces import FieldPieces
from spreadable.farm.names import NOWHERE, Names, may_be_farm, named_within, stands_for_any, used
from spreadable.farm.several_fields import AMOUNTS, is_plain, on_each_field, pieces
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings
from spreadable.logic.columns import Ints, Mask, Texts
from spreadable.logic.terms import Rows
from spreadable.phrases import one_of

_NO = {"no", "n", "none", "neither", "other"}
_YES = {"yes", "y"}


class ResolvedNames(Struct, frozen=True):
    names: Names
    """The farm's fields, and then every other name in question."""
    listed: list[int]
    """The indices in `names` of the fields that the farm or the jobs' table of fields lists."""
    meanings: Mapping[int, tuple[int, ...]]
    """For each doubtful name, the places of the fields that it may mean. It may also be a field of its own."""
    strange: list[int]
    """The indices of names that resemble no listed field, and so may mean any of them."""
    jobs: Ints
    """The place of each job's field."""
    on_farm: Mask
    """Whether each job is of the farm in hand."""
    log: Ints
    """The place of the field of each row of the farm's log."""
    pieces: FieldPieces

    def sharing(self, fields: Ints) -> Mask:
        """Return the rows of the log that may lie on any of `fields`."""
        own = set(np.unique(fields).tolist())
        meant = self.pieces.sharing(own.union(*(self.meanings.get(each, ()) for each in own)))
        doubtful = (name for name, fields in self.meanings.items() if meant.intersection(fields))
        anywhere = [*self.strange, NOWHERE]
        return np.isin(self.log, [*meant, *doubtful, *anywhere]) | (not own.isdisjoint(anywhere))

    def meant(self, places: Ints, *, by_piece: bool = False) -> Texts:
        """Return, for each name in `places`, the numbers of the fields or pieces it may mean, joined by spaces."""
        fields = (self.meanings.get(place, ()) for place in range(NOWHERE, len(self.names)))
        labels = Texts.of(" ".join(map(str, self.pieces.grounds(each) if by_piece else each)) for each in fields)
        return labels.take(places + 1)


def as_passes(jobs: Jobs, farm: FarmSnapshot) -> Jobs:
    """Return `jobs` with one for each field of a row that names several, and none for work that was called off."""
    names = _listed(farm, jobs)
    if (name := jobs.settings.get(soil.field)) and names.place(str(name)) == NOWHERE and not is_plain(str(name)):
        jobs = _with_settings_in_rows(jobs)
    listed = Names(map(names.spelling, _listed_names(farm, jobs)), names.aliases)
    rows, origin = on_each_field(jobs.rows, listed, partial(_size, farm, jobs, listed))
    if (called_off := rows.given(was_spread).bits == was_spread.bits("no")).any():
        kept = np.flatnonzero(~called_off)
        rows, origin = rows.take(kept), kept if origin is None else origin[kept]
    if origin is None:
        return jobs
    ends = np.cumsum([0, *(len(table.lines) for table in jobs.tables)])
    tables = [
        replace(table, lines=table.lines[origin[(origin >= start) & (origin < end)] - start])
        for table, start, end in zip(jobs.tables, ends, ends[1:], strict=False)
    ]
    entries = {job: jobs.in_place_of[row] for job, row in enumerate(origin.tolist()) if row in jobs.in_place_of}
    return replace(jobs, rows=rows, tables=tables, in_place_of=entries, read_from=origin)


def _size(farm: FarmSnapshot, jobs: Jobs, listed: Names, name: str) -> float | None:
    """Return a field's acres: from the farm, or else from its one row in the jobs' table of fields."""
    if (size := farm.lasting_size(name)) or not jobs.fields:
        return size
    table = jobs.fields.rows
    sizes = table.given(soil.field_acres).high[listed.places(table[soil.field]) == listed.place(name)]
    return sizes.item() if len(sizes) == 1 else None


def _with_settings_in_rows(jobs: Jobs) -> Jobs:
    """Return `jobs` with the field and the amounts of their settings in their rows, where they can be shared out."""
    moved: Settings = {fact: value for fact, value in jobs.settings.items() if fact in (soil.field, *AMOUNTS)}
    rows = over(layer(jobs.rows, "")[0], for_every_row(moved, jobs.size, "")).rows
    rows = jobs.rows.changed({fact: rows.given(fact) for fact in moved})
    return replace(jobs, rows=rows, settings={fact: each for fact, each in jobs.settings.items() if fact not in moved})


def resolve(rows: Rows, farm: FarmSnapshot, jobs: Jobs) -> ResolvedNames:
    """Resolve the field names in `rows` (the jobs with their settings) and in the farm's log.

    If all the jobs name the same farm, they are taken to be on `farm`, whatever that name is.
    """
    typed, names = answered_fields(rows, jobs.answers), _listed(farm, jobs)
    listed = sorted(set(map(names.place, _listed_names(farm, jobs))))
    names = names.adding(typed)
    names, meanings = _meanings(names, listed)
    for name in farm.lost:  # It may be any field, and not only one of a like name.
        meanings.pop(names.place(name), None)
    strange = farm.strange_among(names) - {*listed, *meanings}
    if jobs.fields and listed and not farm.known_fields:
        strange = _strange_to_a_table(names, listed, meanings, typed)
    final = np.append(np.arange(len(names)), NOWHERE)
    for name, answer in _answers(rows.changed({soil.field: typed}), farm, jobs):
        place, meant = names.place(name), names.place(answer)
        if place in meanings and meant == NOWHERE and answer.casefold() in _YES and len(meanings[place]) == 1:
            (meant,) = meanings[place]
        if place != NOWHERE and place not in listed and (meant != NOWHERE or answer.casefold() in _NO):
            meanings.pop(place, None)
            strange.discard(place)
            final[place] = place if meant == NOWHERE else meant
    farms = Names().adding(rows[farm_name])
    on_farm = (farms.places(rows[farm_name]) == farms.place(farm.name)) | (len(farms) == 1)
    on_farm |= may_be_farm(rows[farm_name], farm.name)
    return ResolvedNames(
        names,
        listed,
        meanings,
        sorted(strange),
        final[names.places(typed)],
        on_farm,
        final[farm.log_fields],
        farm.pieces,
    )


def boundaries_of(farm: FarmSnapshot, jobs: Jobs, passes: Rows, places: Ints, logged: Ints) -> Ints:
    """Return the boundary on which each pass lies, or `NOWHERE` if its field's ground was never edited.

    The passes are the jobs, followed by the log's rows at `logged`. Each uses its field's boundary on its own date. A
    job from no file or log uses the later of that date and `jobs.as_of`.
    """
    if not farm.pieces:
        return np.full(len(places), NOWHERE)
    in_log = np.concatenate([np.full(jobs.size, NOWHERE), logged])
    in_log[list(jobs.in_place_of)] = list(jobs.in_place_of.values())
    entries = np.append(np.where(farm.entries > 0, farm.entries, np.inf), np.inf)[in_log]
    is_written = (in_log != NOWHERE) | bool(jobs.tables)
    days = np.where(is_written, passes[date].high, np.fmax(passes.given(date).high, jobs.as_of))
    boundaries = farm.pieces.of_passes(places, days, entries)
    may_be_done = (in_log != NOWHERE) | (is_written & ~(passes[date].low >= jobs.as_of) & (not jobs.for_a_driver))
    # A total alone would be spread more thinly over a larger boundary.
    is_sized = passes.stated(rate_gal_ac) | passes.stated(rate_ton_ac) | passes.stated(acres)
    boundaries = farm.pieces.before_trimming(boundaries, may_be_done & is_sized & (in_log == NOWHERE))
    return farm.pieces.with_room_for(boundaries, np.where(may_be_done, passes.given(acres).low, 0))


def doubtful_names(resolved: ResolvedNames, places: Ints) -> Iterator[Problem]:
    """Yield the question that each doubtful name among `places` raises."""
    named = set(np.unique(places).tolist()) if resolved.meanings or resolved.strange else set()
    for place in sorted(resolved.meanings.keys() & named):
        name, meant = resolved.names[place], [resolved.names[each] for each in resolved.meanings[place]]
        cure = "Correct the name, or say which it is. Until then it may count on either."
        yield Problem(
            f'Is "{name}" the field {one_of(meant)}?', cure, actions=(SetFact(soil.field_meant.name, meant[0]),)
        )
    for place in [each for each in resolved.strange if each in named][:LISTED]:
        yield Problem(
            f'The farm has no field "{resolved.names[place]}", so it may count on any. Which field is it?',
            "Correct the name, add the field, or say that it is other ground.",
            actions=(SetFact(soil.field_meant.name, "none"),),
        )


def _listed_names(farm: FarmSnapshot, jobs: Jobs) -> list[str]:
    return [*farm.known_fields, *(used(jobs.fields.rows[soil.field]) if jobs.fields else ())]


def _listed(farm: FarmSnapshot, jobs: Jobs) -> Names:
    """Return the farm's names, and those of the jobs' table of fields. That table may list two spellings as two."""
    if not jobs.fields:
        return farm.field_names
    new = (name for name in used(jobs.fields.rows[soil.field]) if farm.field_names.place(name) == NOWHERE)
    return Names([*farm.field_names, *new], farm.field_names.aliases)


def _meanings(names: Names, listed: list[int]) -> tuple[Names, dict[int, tuple[int, ...]]]:
    """Return `names` plus any found inside them, and the indices of the fields that each unlisted name may mean."""
    fields, others = names.only(listed), sorted(set(range(len(names))) - set(listed))
    unclear = [place for place in others if not is_plain(names[place])]
    parts = {place: found for place in unclear if len(found := pieces(names[place], fields)) > 1}
    if listed:
        meant = {
            place: {listed[at] for each in (names[place], *parts.get(place, ())) for at in fields.could_mean(each)}
            for place in others
        }
    else:
        worded = Texts.of(each for found in parts.values() for each in found if not each.isdigit())
        shared = {worded.labels[code] for code in np.flatnonzero(np.bincount(worded.codes) > 1).tolist()}
        names = names.adding(Texts.of(sorted(shared)))
        meant = {place: set(map(names.place, shared.intersection(found))) for place, found in parts.items()}
        for place in unclear:
            if within := set(map(names.place, named_within(names[place]))) - {NOWHERE, place}:
                meant[place] = meant.get(place, set()) | within
    choices = {place: _choices(names[place]) for place in unclear if " or " in names[place]}
    names = names.adding(Texts.of(each for found in choices.values() for each in found))
    for place, found in choices.items():
        meant[place] = meant.get(place, set()) | set(map(names.place, found)) - {NOWHERE}
    for place in (place for place in unclear if stands_for_any(names[place])):
        meant[place] = set(listed or others) - {place}
    return names, {place: tuple(sorted(each)) for place, each in meant.items() if each}


def _choices(name: str) -> list[str]:
    """Return each alternative in a name such as "N1 (east) or N2", and the shorter names inside each."""
    return [each for choice in name.split(" or ") for each in (choice, *named_within(choice))]


def _strange_to_a_table(names: Names, listed: list[int], doubtful: Iterable[int], typed: Texts) -> set[int]:
    """Return the indices of names unlike any in a table of fields, or none if the table is clearly partial."""
    fields, others = names.only(listed), set(range(len(names))) - {*listed, *doubtful}
    strange = {place for place in others if not fields.has_series_of(names[place])}
    is_partial = len(strange) > len(listed) and set(map(names.place, used(typed))).issuperset(listed)
    return set() if is_partial else strange


def _answers(rows: Rows, farm: FarmSnapshot, jobs: Jobs) -> Iterator[tuple[str, str]]:
    """Yield (name, answer) for each `field_meant` in the jobs, the farm's log, or any answers."""
    for table in (rows, farm.log, farm.answers):
        if soil.field_meant in table.columns:
            said = np.flatnonzero(table.stated(soil.field_meant)).tolist()
            yield from dict.fromkeys((table[soil.field].at(row), table[soil.field_meant].at(row)) for row in said)
    yield from fields_meant(jobs.answers)
