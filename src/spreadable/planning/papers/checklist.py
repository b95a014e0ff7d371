"""The state's checklists for a nutrient management plan, paraphrased, and answered from the farm.

The items of DATCP's checklist (ARM-LWR-480) and their letters are recalled. DNR's are from a copy of 2014.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.evaluate.results import Result
from spreadable.facts import soil, work
from spreadable.facts.row import each_row
from spreadable.facts.whole_farm import planner, swqma_option
from spreadable.farm.kept_plan import PlanLine
from spreadable.judging.outcomes import Outcome, Verdict
from spreadable.law.nr243.general import SOIL_TEST_LIFE
from spreadable.law.nr243.plan_figures import ACRES_A_SAMPLE, LIQUID_STORAGE, PLAN_YEARS, WINTER_QUANTITY
from spreadable.nutrients.budget import is_known
from spreadable.phrases import counted, some
from spreadable.planning.kept_lines import JudgedLine, judged
from spreadable.planning.papers.farm_year import FarmYear


class Status(StrEnum):
    NOT_MET = "not-met"
    UNKNOWN = "unknown"
    MET = "met"
    NOT_APPLICABLE = "not-applicable"


class Reply(NamedTuple):
    status: Status
    why: str


class ChecklistItem(NamedTuple):
    cite: str
    asks: str
    status: Status
    why: str


class FieldPractice(NamedTuple):
    """What a permitted farm's plan must name for each field. A blank is not stated."""

    field: str
    swqma_option: str
    methods: str
    tiled: str


def _to_sign(why: str) -> Reply:
    return Reply(Status.UNKNOWN, f"For the planner to sign: {why}")


def _unless(lacking: Sequence[str], lack: str, met: str, status: Status = Status.UNKNOWN) -> Reply:
    return Reply(status, f"{lack} {some(lacking)}.") if lacking else Reply(Status.MET, met)


class Checklist(Struct, frozen=True, eq=False, dict=True):
    paper: FarmYear

    @cached_property
    def items(self) -> list[ChecklistItem]:
        state = [ChecklistItem(f"DATCP {cite}", asks, *reply) for cite, asks, reply in self._of_the_state()]
        permit = [ChecklistItem(cite, asks, *self._if_permitted(reply)) for cite, asks, reply in self._of_dnr(state)]
        return state + permit

    @cached_property
    def practices(self) -> list[FieldPractice]:
        farm, methods = self.paper.farm, defaultdict[int | None, dict[str, None]](dict)
        for each in (*self._logged, *(result for result, _ in self._planned)):
            method, hours = " or ".join(each.row.stated(work.method)), each.row.number(work.incorporation_hours)
            delay = "" if method != "incorporated" or hours is None else f" within {hours:g} h" if hours else " at once"
            methods[each.field_place][(method or "not stated") + delay] = None
        return [
            FieldPractice(
                farm.field_names[place],
                " and ".join(row.stated(swqma_option)),
                ", ".join(methods[place]),
                tiled[0] if len(tiled := row.stated(soil.tiled)) == 1 else "",
            )
            for place, row in zip(farm.places_of(()), each_row(self.paper.budget.facts), strict=False)
        ]

    def _of_the_state(self) -> Iterator[tuple[str, str, Reply]]:
        paper, rules = self.paper, self._by_rules
        yield "1a", "Soil is tested by a certified laboratory", _to_sign("the farm file does not name the laboratory.")
        yield "1b", "Soil tests are current, with enough samples", self._soil_tests()
        yield "1c", "Interim soil tests, for livestock siting", _to_sign("only a siting application needs them.")
        mapped = _unless(paper.farm.unbounded, "No boundary for", "Every field has a boundary.", Status.NOT_MET)
        yield "1d", "Every field is mapped", mapped
        yield "1e", "Rates follow the soil test, the yield goal and all credits", self._rates()
        ground = _to_sign("fertilizer records lack the ground's state.")
        yield "1f", "No fertilizer goes on frozen or snowy ground", ground
        runoff = _to_sign("calibration and runoff are seen in the field.")
        yield "1g", "Rates are documented, and nothing runs off", runoff
        yield "1h", "There are enough acres for the manure", self._acres()
        phosphorus = rules("590-high-soil-test", "590-middling-soil-test", "590-p-index")
        if phosphorus.status is not Status.NOT_MET:
            phosphorus = _to_sign(f"name the strategy. {phosphorus.why}")
        yield "1i", "One phosphorus strategy is followed", phosphorus
        yield "1j", "Soil loss is tolerable", _to_sign("soil loss is not worked out here.")
        yield "1k", "Gullies are controlled", _to_sign("that is seen in the field.")
        yield "1l", "Manure keeps back from irrigation wells", _to_sign("see that the map has each irrigation well.")
        yield "1m", "Manure keeps back from conduits to groundwater", rules("590-conduit")
        yield "1n", "Manure keeps back from public wells", rules("590-community-well", "590-noncommunity-well")
        yield "1o", "Manure that drains to a conduit is buried in time", rules("590-mapped-conduit-area")
        yield "1p", "Commercial N keeps to its limits", _to_sign("fertilizer's timing and form are not judged here.")
        fall_n = rules("590-fall-n", "590-fall-n-lower-cap", "590-fall-n-on-warm-soil")
        yield "1q", "Fall manure N keeps to its limits", fall_n
        yield "1r", "Ground near surface water has a practice", rules("590-swqma-practice")
        yield "1s", "Liquid left on the surface keeps to its cap", rules("590-unincorporated-liquid")
        yield "2a", f"The winter plan covers {WINTER_QUANTITY} of manure", self._winter_quantity()
        unsized = [each.source for each in paper.storages if each.capacity is None]
        sized = _unless(unsized, "No capacity for", "Every source has its capacity.")
        yield "2b", "Storage and stacking capacity are listed", sized if paper.storages else self._made()
        yield "2c", "No winter spreading near surface water", rules("590-winter-swqma")
        liquid = rules("590-liquid-over-silurian", "590-liquid-in-compensation-area")
        yield "2d", "No February or March liquid on vulnerable ground", liquid
        yield "2e", "No winter spreading near conduits", rules("590-winter-conduit")
        caps = rules("590-winter-liquid", "590-winter-phosphorus", "590-winter-phosphorus-cap")
        yield "2f", "Winter rates keep to their caps", caps
        yield "2g", "Winter slopes and channels have their practices", rules("590-winter-slope")

    def _of_dnr(self, state: Sequence[ChecklistItem]) -> Iterator[tuple[str, str, Reply]]:
        paper, farm = self.paper, self.paper.farm
        writer = {**farm.settings, **paper.settings}.get(planner)
        named = f"{writer} is named, but the file holds no qualification." if writer else "no planner is named."
        yield "NR 243.14(1)", "A qualified planner wrote the plan", _to_sign(named)
        yield "NR 243.14(1)", "DNR has approved the plan", _to_sign("the farm file does not hold approvals.")
        yield "NR 243.14(1)", "The plan gives amounts, timing, places and methods", self._plan_kept(1)
        every = self._by_rules(*(rule.name for rule in paper.law.rules))
        if every.status is not Status.NOT_MET:
            every = _to_sign(f"the permit's own terms are not checked. {every.why}")
        yield "NR 243.14(1)", "The plan shows how NRCS 590, NR 243 and the permit are met", every
        yield "NR 243.14(1)", "Landowners consent, where DNR asks", _to_sign("the farm file holds no agreements.")
        unstated = [each.field for each in self.practices if "not stated" in each.methods]
        methods = _unless(unstated, "No method for", "The table of fields names each one's.")
        methods = methods if paper.is_planned else self._plan_kept(1)
        yield "NR 243.14(2)(d)", "The method of incorporation is named", methods
        untold = [each.field for each in self.practices if not each.tiled]
        tile = _unless(untold, "Not stated for", "It is stated for every field.")
        yield "NR 243.14(2)(e)", "Drain tile is identified", tile
        unchosen = [each.field for each in self.practices if not each.swqma_option]
        options = _unless(unchosen, "No option for", "The table of fields names each one's.")
        yield "NR 243.14(4)(b)", "Each field's SWQMA option is named", options
        yield LIQUID_STORAGE.cite, f"Storage holds {LIQUID_STORAGE} of liquid, and the winter's solid", self._storage()
        failed = [each.cite for each in state if each.status is Status.NOT_MET]
        standard = Reply(Status.NOT_MET, f"See {', '.join(failed)}.") if failed else _to_sign("DATCP's open items.")
        yield "DNR 1", "NRCS 590 is met, by each field's dominant critical soil", standard
        yield "DNR 1a", "The NRCS 590 checklist is attached", _to_sign("copy these answers to DATCP's own form.")
        units = Reply(Status.MET, f"{paper.animal_units or 0:,.10g} in {paper.year}. The herd table gives later years.")
        herd = units if paper.herd else Reply(Status.UNKNOWN, "The farm has no herd.")
        yield "DNR 2a", "Animal units are given for five years", herd
        yield "DNR 2b", "The year's manure and wastewater are given, by type", self._made()
        yield "DNR 2c", "The amount to be spread is given for five years", self._plan_kept(int(PLAN_YEARS.value))
        yield "DNR 2d", "How often and how it is spread is given", self._plan_kept(1)
        yield "DNR 2e", "Other outlets and treatment are described", _to_sign("the farm file holds no transfers.")
        yield "DNR 2f", "Each field's tillage and rotation are given", _to_sign("add the tillage to the crops listed.")
        yield "DNR 2g", "Acres are listed by landowner and tenure", _to_sign("the farm file holds no owners.")
        general = self._by_rules(*(rule.name for rule in paper.law.rules if rule.cite.startswith("NR 243.14(2)")))
        yield "DNR 2h", "The limits of NR 243.14(2) are met", general
        yield "DNR 2i", "Manure and legumes are credited", self._rates()

    def _if_permitted(self, reply: Reply) -> Reply:
        if self.paper.has_permit is False:
            return Reply(Status.NOT_APPLICABLE, "The farm has no WPDES permit.")
        if self.paper.has_permit is None:
            return Reply(Status.UNKNOWN, f"It is not stated whether the farm has a permit. {reply.why}")
        return reply

    @cached_property
    def _logged(self) -> list[Result]:
        years, year = self.paper.log.crop_years, self.paper.year
        return list(self.paper.log.results(np.flatnonzero(~(years.low > year) & ~(years.high < year))))

    @cached_property
    def broken_lines(self) -> list[PlanLine]:
        """The passes still to haul in the plan's years that are no longer allowed on all of their acres."""
        return [each.line for each in self._judged if not each.holds and each.line.year >= self.paper.year]

    @cached_property
    def _judged(self) -> list[JudgedLine]:
        paper = self.paper
        lines = [each for each in paper.to_haul if each.year < paper.years.stop]
        return judged(paper.law, paper.farm, lines, paper.terms, paper.settings)

    @cached_property
    def _planned(self) -> list[tuple[Result, bool]]:
        """The year's passes that are still to haul, each with whether it is allowed on all of its acres."""
        return [(each.result, each.holds) for each in self._judged if each.line.year == self.paper.year]

    def _by_rules(self, *names: str) -> Reply:
        """Return whether the year's logged and planned passes keep some rules."""
        if not names or not set(names) <= {rule.name for rule in self.paper.law.rules}:
            return Reply(Status.UNKNOWN, "Its rule book was left out.")
        broken, open_, reached = dict[str, None](), dict[str, None](), False
        for result, fits in (*((each, False) for each in self._logged), *self._planned):
            for finding in (each for each in result.findings if each.rule in names):
                reached = True
                if not fits and finding.outcome in (Outcome.BROKEN, Outcome.UNKNOWN):
                    is_sure = result.verdict is Verdict.PROHIBITED and finding.outcome is Outcome.BROKEN
                    is_sure &= not (finding.avoidable or finding.jointly or finding.suspect)
                    (broken if is_sure else open_)[result.field or "no field"] = None
        if broken:
            return Reply(Status.NOT_MET, f"Broken by a pass on {some(list(broken))}.")
        if open_:
            return Reply(Status.UNKNOWN, f"The records do not show that it was kept on {some(list(open_))}.")
        if not self.paper.is_planned:
            return Reply(Status.UNKNOWN, "No logged pass breaks it, but no plan is kept for the rest of the year.")
        if not reached:
            return Reply(Status.NOT_APPLICABLE, "No logged or planned pass comes under it.")
        return Reply(Status.MET, "Every logged and planned pass keeps it.")

    def _soil_tests(self) -> Reply:
        oldest = dt.date(self.paper.year - int(SOIL_TEST_LIFE.value), 6, 30)
        stale, unknown, sparse = [], [], []
        for practice, budget, row in zip(
            self.practices, self.paper.budget.fields, each_row(self.paper.budget.facts), strict=False
        ):
            test, acres = budget.soil_test, row.number(soil.field_acres)
            if not (test.date and test.p_ppm):
                unknown.append(practice.field)
            elif test.date < oldest:
                stale.append(practice.field)
            elif acres is None or test.samples < round(acres / ACRES_A_SAMPLE.value):
                sparse.append(practice.field)
        if stale:
            return Reply(Status.NOT_MET, f"Over {SOIL_TEST_LIFE} old for {some(stale)}.")
        if unknown:
            return Reply(Status.UNKNOWN, f"No dated test for {some(unknown)}.")
        lack = f"Every test is current, but the file does not show a sample for each {ACRES_A_SAMPLE} acres of"
        return _unless(sparse, lack, f"Every test is current, with a sample for each {ACRES_A_SAMPLE} acres.")

    def _rates(self) -> Reply:
        budgets = self.paper.budget.fields
        limited = (each for each in budgets if each.n_limit_binds and each.manure_n.low + each.fertilizer_n.low)
        if over := [each.field.name for each in limited if each.n_remaining.high < 0]:
            return Reply(Status.NOT_MET, f"Over the N limit on {some(over)}.")
        passes = self._by_rules("590-nitrogen")
        if passes.status is Status.NOT_MET:
            return passes
        if lacking := [each.field.name for each in budgets if not (each.crop and is_known(each.n_remaining))]:
            return Reply(Status.UNKNOWN, f"The budget lacks a fact for {some(lacking)}.")
        return passes

    def _acres(self) -> Reply:
        acreage = self.paper.acreage
        if acreage.needed is None:
            return Reply(Status.UNKNOWN, "The acres needed are not known without the manure made and each budget.")
        status = {True: Status.MET, False: Status.NOT_MET, None: Status.UNKNOWN}[acreage.is_enough]
        why = f"At least {acreage.needed:,.0f} acres are needed, and {int(acreage.spreadable):,} are spreadable."
        return Reply(status, why + " Not every source's amount is known." * (not acreage.is_whole))

    def _made(self) -> Reply:
        if not self.paper.storages:
            return Reply(Status.UNKNOWN, "The farm has no sources.")
        lacking = [each.source for each in self.paper.storages if not each.made]
        return _unless(lacking, "It is not known what comes into", "The storage report gives each source's.")

    def _storage(self) -> Reply:
        storages = self.paper.storages
        if short := [f"{each.source} holds {int(each.days or 0)} days" for each in storages if each.is_enough is False]:
            return Reply(Status.NOT_MET, f"{'; '.join(short)}.")
        unknown = [each.source for each in storages if each.is_enough is None]
        held = "; ".join(f"{each.source} holds {int(each.days):,} days" for each in storages if each.days)
        return _unless(unknown, "The days are not known for", f"{held}.") if storages else self._made()

    def _winter_quantity(self) -> Reply:
        if (made := self._made()).status is not Status.MET:
            return made
        short = []
        for option in self.paper.winter:
            own = [each for each in self.paper.storages if each.unit == option.unit]
            is_stored = option.unit == "ton" and all(each.is_enough and not each.overflows for each in own)
            if option.amount < (self.paper.winter_quantity(option.unit) or 0) and not is_stored:
                short.append(option.title[0].lower() + option.title[1:])
        if short:
            return _to_sign(f"show that storage covers it, as too little ground is open for {'; and '.join(short)}.")
        return Reply(Status.MET, "The winter plan's fields have room for it, or the solid manure's storage has.")

    def _plan_kept(self, years: int) -> Reply:
        plan, wanted = self.paper.farm.plan, range(self.paper.year, self.paper.year + years)
        if not plan:
            return Reply(Status.UNKNOWN, "No plan is kept in the farm file.")
        if lacking := [str(each) for each in wanted if each not in plan.years]:
            return Reply(Status.NOT_MET, f"The kept plan leaves out {', '.join(lacking)}.")
        passes = sum(each.year in wanted for each in plan.passes)
        return Reply(Status.MET, f"Version {plan.number} of the plan has {counted(passes, 'application')}.")
