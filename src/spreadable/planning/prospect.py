"""One job on every field of a farm, zone by zone, after all that the log holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from spreadable.checking.asking.questions import choices
from spreadable.checking.mapping import OF_THE_GROUND
from spreadable.checking.mending.remedies import remedied
from spreadable.checking.trials import Trials
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.soil import field, field_acres
from spreadable.facts.work import id_
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.answers import results
from spreadable.judging.applications import Applications
from spreadable.judging.results import Limit, Remedy, Result, Verdict
from spreadable.judging.runs import zone_acres, zone_number
from spreadable.land.distances import LAYERS
from spreadable.land.site import Layer, Shapes
from spreadable.law.books import Law
from spreadable.planning.job import Job

_OF_THE_GROUND = {name for name, fact in EVERY_FACT.items() if fact in OF_THE_GROUND}


@dataclass(frozen=True)
class FieldProspect:
    name: str
    verdict: Verdict
    open_acres: float | None
    """None if it has no boundary."""


@dataclass(frozen=True)
class ZoneProspect:
    field: str
    acres: float
    verdict: Verdict
    citations: list[str]
    needs: tuple[str, ...]
    max_rate: Limit


@dataclass(frozen=True)
class Unknown:
    fact: AnyFact
    acres: float
    """That wait on it."""
    blank: list[str]
    """The fields on which some waiting ground has no value for it at all."""
    loose: list[str]
    """Those on which it has one, but too wide to decide."""
    choices: list[str]

    @property
    def layer(self) -> Layer | None:
        """The layer that would settle it, once confirmed."""
        return LAYERS.get(self.fact) if isinstance(self.fact, NumberFact) else None


class Prospect:
    def __init__(self, law: Law, farm: FarmSnapshot, settings: Mapping[str, object]) -> None:
        """Nothing is assumed of the job but that it is today, if it has no date."""
        job = Job.on(farm, settings)
        self._trials = Trials(law, farm, job.rows(farm, job.fields), job.stated)
        self._jobs, self._page = self._trials.applications, self._trials.applications.page
        self._mapped = np.flatnonzero(self._page.rows.stated(zone_number))
        """The page's rows that are zones."""
        self.cut = self._trials.case.zones
        """Prospects on the same fields that share this have the same zones."""

    @cached_property
    def shapes(self) -> Shapes:
        """Of the zones."""
        assert self.cut
        return self.cut.shapes[self._page.rows.given(zone_number).low[self._mapped].astype(np.int64)]

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return list(map(self._page.verdicts.verdict.__getitem__, self._mapped.tolist()))

    @property
    def zones(self) -> Iterator[ZoneProspect]:
        page = self._page
        for row in self._mapped.tolist():
            yield ZoneProspect(
                page.rows[field].at(row),
                page.rows[zone_acres].low.item(row),
                page.verdicts.verdict[row],
                list(dict.fromkeys(rule.cite for rule in page.verdicts.broken_rules[row])),
                page.need_names(page.needs, row),
                page.max_rate[row],
            )

    @cached_property
    def acres(self) -> dict[Verdict, float]:
        zones = self._page.verdicts
        rows = {
            Verdict.ALLOWED: zones.allowed,
            Verdict.PROHIBITED: zones.prohibited,
            Verdict.CANNOT_TELL: zones.cannot_tell,
        }
        return {verdict: float(np.nansum(self._jobs.acres(each))) for verdict, each in rows.items()}

    @cached_property
    def fields(self) -> list[FieldProspect]:
        jobs, acres = self._jobs, self._jobs.acres(self._page.verdicts.allowed)
        return [
            FieldProspect(
                self._page.rows[field].at(row),
                jobs.verdict[place],
                None if np.isnan(acres[place]) else acres.item(place),
            )
            for place, row in enumerate(jobs.runs.first.tolist())
        ]

    def zone_at(self, point: shapely.Point) -> int | None:
        """Where zones meet or fields overlap, the strictest."""
        under = np.flatnonzero(shapely.intersects(self.shapes, point)).tolist()
        return min(under, key=lambda zone: list(Verdict).index(self.verdicts[zone]), default=None)

    def of_field(self, name: str) -> Result:
        """No remedy sets a distance, since that would hide the map's own. The map shows the ground to keep off."""
        case = self._trials.case
        (result,) = remedied(
            case, Applications(case.judgement, np.array([[each.name for each in self.fields].index(name)]))
        )
        if not result.acres:
            return result
        return replace(
            result, remedies=_of_the_job(result.remedies), partial_remedies=_of_the_job(result.partial_remedies)
        )

    def of_zone(self, zone: int) -> Result:
        """With the remedies of its whole field."""
        row = self._mapped.item(zone)
        place = self._jobs.runs.owner[[row]]
        (result,) = results(Applications(self._trials.case.judgement, place, self._jobs.runs.rows(place) == row))
        if result.verdict is Verdict.ALLOWED:
            return result
        whole = self.of_field(self._page.rows[field].at(row))
        ways = {name: getattr(whole, name) for name in ("remedies", "partial_remedies", "advice", "other_fields")}
        return replace(result, **ways)

    @cached_property
    def unknowns(self) -> list[Unknown]:
        """By the acres that wait on each, most first."""
        page, found = self._page, []
        acres = np.nan_to_num(
            np.where(page.rows.stated(zone_acres), page.rows.given(zone_acres).low, page.rows.given(field_acres).low)
        )
        open_rules = page.verdicts.bearing_on(page.verdicts.cannot_tell)
        for each, weights in page.needs.weights.items():
            if (waiting := weights > 0).any():
                fact, stated = EVERY_FACT[each.name], page.rows.stated(each)
                blank, loose = (
                    [self.fields[place].name for place in np.flatnonzero(self._jobs.runs.any(waiting & rows))]
                    for rows in (~stated, stated)
                )
                found.append(Unknown(fact, float(acres[waiting].sum()), blank, loose, choices(fact, open_rules)))
        return sorted(found, key=lambda each: (-round(each.acres, 1), -len(each.blank + each.loose)))

    @property
    def gaps_in_the_log(self) -> list[str]:
        """What earlier applications leave open, as `needs` names it."""
        jobs, ids = self._jobs, self._page.judgement.rows[id_]
        return list(
            dict.fromkeys(name for place in range(len(jobs.runs)) for name in jobs.earlier_needs.names(place, ids))
        )


def _of_the_job(remedies: tuple[Remedy, ...]) -> tuple[Remedy, ...]:
    return tuple(
        replace(each, set={name: value for name, value in each.set.items() if name not in _OF_THE_GROUND})
        for each in remedies
    )
