"""The audit of one farm."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import NameColumn
from spreadable.auditing.amendments import Amendment, amendments
from spreadable.auditing.fingerprint import digest, digest_of_a_log
from spreadable.auditing.storage_balance import Balance, balances
from spreadable.errors import Problem
from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.evaluate.results import Result, detached
from spreadable.evaluate.tracks import JudgedTrack
from spreadable.facts.whole_farm import cafo
from spreadable.farm.logged_tracks import tracked_work
from spreadable.farm.several_fields import on_each_field
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.known import Settings
from spreadable.judging.outcomes import Outcome
from spreadable.law.books import Law
from spreadable.law.nr243.record_keeping import ITEMS, RequiredEntry
from spreadable.law.rule import Kind
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows, joined
from spreadable.progress import Progress
from spreadable.store.loading import StoredFarm

if TYPE_CHECKING:
    from spreadable.files.job_logs import JobLogs
    from spreadable.files.tables.tally import TableTally


class Difference(Struct, frozen=True):
    """An application whose verdict differs under another edition."""

    ours: Result
    theirs: Result

    def reasons(self, edition: str, other: str) -> list[str]:
        """Return the broken or unknown findings, and the notes, that only one of the two editions gives."""

        def against(result: Result) -> dict[tuple[str, Outcome], str]:
            faults = (each for each in result.findings if each.outcome in (Outcome.BROKEN, Outcome.UNKNOWN))
            return {(each.rule, each.outcome): f"{each.citation} is {each.outcome}. {each.message}" for each in faults}

        ours, theirs = against(self.ours), against(self.theirs)
        return [
            *(f"Only {edition}: {why}" for key, why in ours.items() if key not in theirs),
            *(f"Only {other}: {why}" for key, why in theirs.items() if key not in ours),
            *(
                note
                for note in (*self.ours.notes, *self.theirs.notes)
                if (note in self.ours.notes) != (note in self.theirs.notes)
            ),
        ]


class Audit(Struct, frozen=True):
    name: str
    farm: FarmSnapshot | None
    """None for a plain log, which may hold several farms."""
    law: Law
    year: int | None
    digest: str
    assumed: Assumptions
    results: Sequence[Result]
    tracked: Sequence[JudgedTrack]
    remarks: Counter[Kind]
    """How many different cautions, duties and notes apply."""
    lacking: Mapping[RequiredEntry, Sequence[str]]
    """The ids of the applications that lack each record."""
    incomplete: Counter[str]
    """By farm, the number of applications that lack any required record."""
    storage: Sequence[Balance]
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
    compared: Law | None
    differences: Sequence[Difference]
    amendments: Sequence[Amendment] = ()
    files: Sequence[str] = ()
    """For plain logs, the file that each result came from."""
    tables: Sequence["TableTally"] = ()
    """The tally of each table read from a plain log. A farm's tables were tallied when they were imported."""


def audit(
    law: Law,
    stored: StoredFarm,
    settings: Mapping[str, object],
    year: int | None = None,
    compared: Law | None = None,
    progress: Progress | None = None,
    elsewhere: Sequence[Rows] = (),
) -> Audit:
    """Return the audit of a farm's log, or of the passes that may have fed one crop `year`.

    The farm's passes that are recorded `elsewhere` count toward its totals, and are not judged.
    """
    farm, stated = stored.snapshot, read_settings(settings)
    own = np.arange(farm.log.size)
    if elsewhere:
        split = (on_each_field(each, farm.field_names, farm.lasting_size)[0] for each in elsewhere)
        passes = joined([*split, farm.log])
        own += passes.size - len(own)
        entries = np.pad(farm.entries, (passes.size - len(own), 0))
        farm = replace(farm, tables={**farm.tables, "log": passes}, entries=entries)
    whole = evaluate(law, farm, Jobs.logged(farm, own, stated), progress=progress)
    log = whole if year is None else evaluate(law, farm, Jobs.logged(farm, in_crop_year(whole, year), stated))
    return replace(
        _audit(farm.name, log, np.arange(log.jobs.size), year, compared),
        farm=stored.snapshot,
        digest=digest(stored, law, [dict(settings), year, compared and compared.edition]),
        storage=balances(whole, year),
        amendments=list(amendments(stored.history, year)),
    )


def audit_log(
    law: Law, logs: "JobLogs", settings: Mapping[str, object], year: int | None, compared: Law | None
) -> Audit:
    """Return the audit of plain logs. Any rows after those of their tables count toward totals, and are not judged."""
    log = evaluate(law, FarmSnapshot(), replace(logs.jobs, settings=read_settings(settings)))
    files = [table.file for table in log.jobs.tables for _ in range(len(table.lines))]
    places = in_crop_year(log, year)
    places = places[places < len(files)]
    found = _audit(logs.jobs.tables[0].farm, log, places, year, compared)
    naming = (NameColumn("THEIRS", "OURS"),)
    ignored = (
        Problem(
            f"These columns were ignored: {', '.join(each.ignored_in_silence)}.",
            "Say what one holds.",
            each.file,
            each.sheet,
            actions=naming,
        )
        for each in logs.logs
        if each.ignored_in_silence
    )
    return replace(
        found,
        digest=digest_of_a_log(logs.jobs, law, [dict(settings), year, compared and compared.edition]),
        problems=[*logs.problems, *log.problems],
        files=[files[at] for at in places.tolist()],
        tables=[each.tallied for each in logs.logs],
        warnings=list(dict.fromkeys((*ignored, *logs.warnings, *found.warnings))),
    )


def audit_entries(law: Law, farm: FarmSnapshot, entries: Collection[int], *, tracked: bool = False) -> Audit:
    """Return the audit of some of the log's entries, by their numbers; or else of the passes that have tracks."""
    chosen = np.isin(farm.entries, list(entries))
    if tracked:
        work = tracked_work(farm.tables["track"], farm.log, farm.field_names)
        chosen = np.isin(np.arange(farm.log.size), [row for each in work for row in each.entries])
    log = evaluate(law, farm, Jobs.logged(farm, np.flatnonzero(chosen), {}))
    return replace(_audit(farm.name, log, np.arange(log.jobs.size), None, None), farm=farm)


def evaluate_log(law: Law, farm: FarmSnapshot, settings: Settings) -> Evaluation:
    """Evaluate every entry of the farm's log."""
    return evaluate(law, farm, Jobs.logged(farm, np.arange(farm.log.size), settings))


def in_crop_year(log: Evaluation, year: int | None) -> Ints:
    """Return the indices of the passes that may have fed crop `year`, or of all passes if it is None."""
    return np.flatnonzero(~(log.crop_years.low > (year or np.nan)) & ~(log.crop_years.high < (year or np.nan)))


def missing_records(log: Evaluation, places: Ints) -> dict[RequiredEntry, list[int]]:
    """Return which of the passes at `places` lack each record. A farm that has no permit needs none."""
    rows = log.recorded.take(places)
    bound = rows[cafo].may_be(cafo.bits("yes"))
    return {item: lacking for item in ITEMS if (lacking := places[item.lacking(rows) & bound].tolist())}


def _audit(name: str, log: Evaluation, places: Ints, year: int | None, compared: Law | None) -> Audit:
    """Return the audit of the passes at `places`, without the farm, digest, storage balances or amendments."""
    results = dict(zip(places.tolist(), log.results(places), strict=True))
    lacking, differences = missing_records(log, places), []
    if compared:
        other = evaluate(compared, log.farm, log.jobs)
        differing = places[other.verdicts.codes[places] != log.verdicts.codes[places]]
        theirs = detached(other.results(differing))
        differences = [Difference(results[at], each) for at, each in zip(differing.tolist(), theirs, strict=True)]
    return Audit(
        name=name,
        farm=None,
        law=log.law,
        year=year,
        digest="",
        assumed=log.assumed,
        results=list(results.values()),
        tracked=log.tracks,
        remarks=Counter(each.kind for each in {remark for result in results.values() for remark in result.remarks}),
        lacking={item: [results[at].id for at in own] for item, own in lacking.items()},
        incomplete=Counter(results[at].farm for at in set().union(*lacking.values())),
        storage=[],
        problems=[],
        warnings=list(dict.fromkeys(log.warnings)),
        compared=compared,
        differences=differences,
    )
