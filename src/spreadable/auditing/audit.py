"""The audit of one farm."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from spreadable.auditing.digest import digest, digest_of_a_log
from spreadable.auditing.judged import JudgedLog
from spreadable.auditing.storage import Balance, balances
from spreadable.auditing.tracks import Tracked
from spreadable.checking.inputs import Inputs
from spreadable.errors import Problem
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.results import Outcome, Result
from spreadable.law.books import Law
from spreadable.law.nr243.record_keeping import RequiredEntry
from spreadable.progress import Progress
from spreadable.store.loading import StoredFarm

_NAME_THEM = "Say what one holds with --column THEIRS=OURS."


@dataclass(frozen=True)
class Difference:
    """An application whose verdict differs under another edition."""

    ours: Result
    theirs: Result

    def reasons(self, edition: str, other: str) -> list[str]:
        """What each edition holds against it, and the other does not."""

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


@dataclass(frozen=True)
class Audit:
    name: str
    farm: FarmSnapshot | None
    """None for a plain log, which may hold several farms."""
    law: Law
    year: int | None
    digest: str
    results: Sequence[Result]
    tracked: Sequence[Tracked]
    lacking: Mapping[RequiredEntry, Sequence[str]]
    """The ids of the applications that lack each record."""
    incomplete: Counter[str]
    """How many of each farm's lack any."""
    storage: Sequence[Balance]
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
    compared: Law | None
    differences: Sequence[Difference]


def audit(
    stored: StoredFarm,
    law: Law,
    settings: Mapping[str, object],
    year: int | None = None,
    compared: Law | None = None,
    progress: Progress | None = None,
) -> Audit:
    farm = stored.snapshot
    log = JudgedLog.of(farm, law, settings, year, progress)
    found = _audit(farm.name, law, year, log, JudgedLog.of(farm, compared, settings, year) if compared else None)
    return replace(
        found,
        farm=farm,
        digest=digest(stored, law, [dict(settings), year, compared and compared.edition]),
        storage=balances(farm, log.case.judgement if log.case else None, year),
        compared=compared,
    )


def audit_log(inputs: Inputs, settings: Mapping[str, object], year: int | None, compared: Law | None) -> Audit:
    stated, tables = read_settings(settings), inputs.log.tables
    gathered = inputs.gather(stated)
    other = JudgedLog(replace(inputs, law=compared).gather(stated).case, year) if compared else None
    found = _audit(inputs.log.farms[0], inputs.law, year, JudgedLog(gathered.case, year), other)
    ignored = (
        Problem(f"These columns were ignored: {', '.join(each.ignored)}.", _NAME_THEM, each.file, each.sheet)
        for each in tables
        if each.ignored
    )
    return replace(
        found,
        digest=digest_of_a_log(inputs.log, inputs.law, [dict(settings), year, compared and compared.edition]),
        problems=gathered.problems,
        warnings=list(dict.fromkeys((*ignored, *gathered.warnings, *found.warnings))),
        compared=compared,
    )


def _audit(name: str, law: Law, year: int | None, log: JudgedLog, other: JudgedLog | None) -> Audit:
    """What the applications alone show."""
    results, others = log.results, other.results if other else {}
    return Audit(
        name=name,
        farm=None,
        law=law,
        year=year,
        digest="",
        results=list(results.values()),
        tracked=log.tracked,
        lacking={item: [results[at].id for at in places] for item, places in log.lacking.items()},
        incomplete=Counter(results[at].farm for at in set().union(*log.lacking.values())),
        storage=[],
        problems=[],
        warnings=list(dict.fromkeys(log.warnings)),
        compared=None,
        differences=[
            Difference(results[at], each) for at, each in others.items() if each.verdict != results[at].verdict
        ],
    )
