"""A plan of one or more crop years. Each year is solved after those before it, and then checked like any log."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from operator import attrgetter

from msgspec.structs import replace

from spreadable.actions import GiveOption, SetRow
from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import today
from spreadable.facts.question_wording import spoken_name
from spreadable.farm.kept_plan import KeptPlan, PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.law.books import Law
from spreadable.nutrients.tables import CROPS
from spreadable.phrases import some
from spreadable.planning.kept_lines import as_hauls, barred_windows, is_missed, logged_amounts, still_to_haul
from spreadable.planning.year.candidates import Pin, Wishes, read_pin
from spreadable.planning.year.one_year import YearSolver
from spreadable.planning.year.plan_results import ChosenLine, Plan, YearPlan
from spreadable.planning.year.plan_terms import PlanTerms, with_local_rules
from spreadable.planning.year.supplies import (
    Supply,
    first_year,
    less_hauled,
    less_placed,
    no_analysis,
    stocks,
    supplies,
    undated,
)
from spreadable.progress import Progress

MOST_YEARS = 10


def plan(
    farm: FarmSnapshot,
    law: Law,
    years: range,
    settings: Mapping[str, object],
    pins: Sequence[str] = (),
    bars: Sequence[str] = (),
    progress: Progress | None = None,
    *,
    fresh: bool = False,
    to_keep: bool = False,
) -> Plan:
    """Plan some crop years. `pins` hold in the first.

    The terms, pins and bars of the farm's kept plan still hold. A `fresh` plan takes only its lines' ids. Settings
    outrank the farm's own facts only in a plan that is not `to_keep`, since nothing is hauled by it.
    """
    if not 1 <= len(years) <= MOST_YEARS:
        raise InputError(f"A plan covers from 1 to {MOST_YEARS} years.", GiveOption("years", "5"))
    last_kept, farm = farm.plan, replace(farm, plan=None) if fresh else farm
    kept, now = farm.plan, today()
    texts = with_local_rules(_settings(kept.terms if kept else {}, settings), law)
    bars = [*(each for each in (kept.bars if kept else ()) if each in farm.field_names), *bars]
    barred = farm.places_of(bars)[: len(bars)]
    all_terms = [replace(PlanTerms.of(year, texts), renewed=() if to_keep else list(settings)) for year in years]
    require_clear_rotations(farm)
    sources, known = supplies(farm, all_terms[0], years[-1]), kept.years if kept else years
    warnings = [*_left_out(farm, sources, years), *_without_crops(farm, years), *undated(sources)]

    logged = logged_amounts(law, farm, range(first_year(sources, min(known[0], years[0])), max(years.stop, known.stop)))
    to_haul = still_to_haul(farm, kept.passes, logged) if kept else []
    waiting = {each.id for each in to_haul if each.year in years}
    carried = [each for each in (kept.all_lines if kept else ()) if each.id not in waiting]
    to_haul = [each for each in to_haul if not is_missed(each, now)]
    earlier = [each for each in to_haul if each.year < years[0]]
    sources = less_hauled(sources, [*logged, *as_hauls(farm, earlier)])

    done: list[YearPlan] = []
    for terms in all_terms:
        sources = [each.in_year(terms) for each in sources]
        asked = [read_pin(text, farm, terms, sources) for text in pins if not done]
        found = YearSolver(farm, law, terms, sources, earlier, tuple(done), now).solved(
            _wishes(farm, terms, asked, barred, to_haul),
            is_one_of_several=max(len(years), len(known)) > 1,
            progress=progress if len(years) == 1 else None,
        )
        done.append(replace(found, lines=_numbered(found.lines, last_kept, {each.id for each in carried})))
        sources = less_placed(sources, as_hauls(farm, found.lines))
        if progress and len(years) > 1:
            progress(farm.fields.size, farm.fields.size * len(years))
    warnings += _overruled(all_terms[0], [line for year in done for line in year.lines])
    return Plan(farm, law, texts, [farm.field_names[each] for each in barred], done, earlier, carried, warnings)


def _wishes(
    farm: FarmSnapshot, terms: PlanTerms, pins: Sequence[Pin], barred: Sequence[int], to_haul: Sequence[PlanLine]
) -> Wishes:
    """Return what the user and the kept plan ask of one year."""
    if both := [pin.text for pin in pins if pin.field in barred]:
        raise InputError(f'The pin "{both[0]}" names a field that is also barred. Drop one or the other.')
    closed = {(field, window.name) for field in barred for window in terms.windows} | barred_windows(farm, terms.year)
    return Wishes(pins, closed, [each for each in to_haul if each.year == terms.year])


def _left_out(farm: FarmSnapshot, planned: Sequence[Supply], years: range) -> list[Problem]:
    """Return a warning of each source that has manure, but is not among those `planned`."""
    every = {each.name for each in stocks(farm, planned[0].terms, years[-1])}
    return list(map(no_analysis, sorted(every - {each.name for each in planned})))


def _overruled(terms: PlanTerms, lines: Sequence[ChosenLine]) -> Iterator[Problem]:
    """Yield a warning of each standing term that the map or a field's own facts overrule under some line."""
    for name in terms.standing:
        if fields := list(dict.fromkeys(each.field for each in lines if name not in each.terms)):
            own = f"the farm's own word on {spoken_name(name)}"
            yield Problem(f"What you set did not replace {own}, for {some(fields)}.")


def _settings(kept: Mapping[str, str], given: Mapping[str, object]) -> dict[str, str]:
    """Return the `kept` settings overridden by those `given`. A blank value clears a setting."""
    replaced = ("method", "methods") if given.keys() & {"method", "methods"} else ()
    both = {**{name: text for name, text in kept.items() if name not in replaced}, **given}
    return {name: str(text) for name, text in both.items() if text not in (None, "")}


def require_clear_rotations(farm: FarmSnapshot) -> None:
    for place, (rotation, start) in farm.agronomy.rotations.items():
        name = farm.field_names[place]
        if unknown := [crop for year in rotation for crop in year if crop not in CROPS]:
            message = f'The rotation of "{name}" has "{unknown[0]}", which is no crop in the tables of A2809.'
            raise InputError(message, SetRow("fields", {"field": name, "rotation": ""}))
        if not start:
            message = f'The rotation of "{name}" has no first year. Give the crop year of its first crop.'
            raise InputError(message, SetRow("fields", {"field": name, "rotation_start": ""}))


def _without_crops(farm: FarmSnapshot, years: range) -> list[Problem]:
    """Return a warning of the fields whose crops run out before the plan does."""
    crops = {farm.field_names[place]: farm.agronomy.crops(place) for place in range(farm.fields.size)}
    names = [name for name, own in crops.items() if own.plantings and not all(map(own.grown, years))]
    message = f"Some years have no crop for {some(names)}, so no budget can be made."
    return [Problem(message, "Give each a rotation and its first year, or list its crops.")] if names else []


def _numbered(lines: Sequence[ChosenLine], kept: KeptPlan | None, taken: set[str]) -> list[ChosenLine]:
    """Return a year's `lines` with ids, but none of `taken`. An id that any version has had stays with its field.

    A line reuses the id of its field's kept line in the same window, or else from the same source.
    """
    had = [each for each in (kept.all_lines if kept else ()) if each.id not in taken]
    ids = dict[int, str]()
    for key in (attrgetter("year", "field", "window"), attrgetter("year", "field", "source")):
        spare = {key(each): each.id for each in had if each.id not in ids.values()}
        ids |= {n: spare.pop(key(each)) for n, each in enumerate(lines) if n not in ids and key(each) in spare}
    used = {*taken, *(each.id for each in had), *(kept.used_ids if kept else ())}
    free = (id_ for line in lines[:1] for number in count(1) if (id_ := f"plan {line.year}-{number}") not in used)
    return [replace(each, facts={"id": ids.get(n) or next(free), **each.facts}) for n, each in enumerate(lines)]
