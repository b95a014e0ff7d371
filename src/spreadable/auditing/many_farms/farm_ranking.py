"""Many audits, as one ranking of farms and of paragraphs."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from msgspec import Struct

from spreadable import __version__
from spreadable.auditing.audit_options import AuditOptions
from spreadable.auditing.divided_farms import sharing_a_farm
from spreadable.auditing.many_farms import parallel
from spreadable.auditing.many_farms.file_summary import FileSummary, RankedFarm, summarise
from spreadable.auditing.many_farms.packed_files import PackedFile, find, pack
from spreadable.auditing.many_farms.saved_progress import SavedProgress
from spreadable.errors import InputError, Problem
from spreadable.law.rule import RECALLED, Evidence
from spreadable.logic.columns import name_key
from spreadable.progress import Progress


class Paragraph(Struct, frozen=True):
    citation: str
    evidence: Evidence
    farms: Mapping[int, int]
    """How many applications broke it, by the farm's rank."""

    @property
    def applications(self) -> int:
        return sum(self.farms.values())

    @property
    def is_recalled(self) -> bool:
        return self.evidence is RECALLED


class FarmRanking(Struct, frozen=True, dict=True):
    options: AuditOptions
    summaries: Sequence[FileSummary]
    failures: Sequence[Problem] = ()
    """The files that could not be audited."""
    skipped: Sequence[Problem] = ()
    resumed: int = 0
    """The number of files whose results were reused from an interrupted run."""

    @cached_property
    def farms(self) -> list[RankedFarm]:
        """The farms, worst first. Breaches that rest on a recalled figure only break ties."""
        parts = defaultdict(list)
        for part in (farm for each in self.summaries for farm in each.farms):
            parts[name_key(part.farm)].append(part)
        every = (sum(others, first) for first, *others in parts.values())
        return sorted(every, key=lambda each: (-each.in_breach, -each.only_recalled, -each.suspect, each.farm))

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        """The commonest first. Those that rest on a recalled figure come last."""
        counts: dict[tuple[str, bool], Counter[int]] = defaultdict(Counter)
        levels = defaultdict(set)
        for rank, farm in enumerate(self.farms, 1):
            for key, _ in {((each.citation, each.is_recalled), each.place) for each in farm.breaches}:
                counts[key][rank] += 1
            for each in farm.breaches:
                levels[each.citation, each.is_recalled].add(each.evidence)
        found = (Paragraph(key[0], Evidence.weakest(*levels[key]), farms) for key, farms in counts.items())
        return sorted(found, key=lambda each: (each.is_recalled, -each.applications, -len(each.farms), each.citation))

    @property
    def results(self) -> Iterator[bytes]:
        """Each application's result, as JSON."""
        if self.options.ranking_only:
            raise InputError("Audit the farms again for their JSON or CSV, since only the ranking was kept.")
        return (line for each in self.summaries for line in each.results)

    @property
    def unreadable(self) -> list[Problem]:
        return [problem for each in self.summaries for problem in each.problems]

    @property
    def problems(self) -> list[Problem]:
        return [*self.failures, *self.unreadable]

    @property
    def warnings(self) -> list[Problem]:
        return [*self.skipped, *(warning for each in self.summaries for warning in each.warnings)]

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(sorted(each.digest for each in self.farms)).encode()).hexdigest()


@contextmanager
def ranked(
    paths: Sequence[Path],
    options: AuditOptions,
    *,
    scheduler: str | None = None,
    outputs: Collection[Path] = (),
    progress: Progress = lambda _more, _of: None,
) -> Iterator[FarmRanking]:
    """Audit every file, and then again together any that prove to share a farm.

    Saved progress is discarded only if the `with` block succeeds, so a failure to write the output loses nothing.
    """
    files, skipped = find(paths, outputs)
    saved = SavedProgress(options, sorted(str(each.resolve()) for each in paths))
    by_name = {path.as_posix(): path for path in files}
    done: dict[tuple[str, ...], list[FileSummary] | BaseException] = {}
    resumed = 0

    def note(group: tuple[str, ...], outcome: list[FileSummary] | BaseException) -> None:
        done[group] = outcome
        progress(int(len(group) == 1), len(files))

    def to_do(groups: Iterable[tuple[str, ...]]) -> Iterator[list[PackedFile]]:
        nonlocal resumed
        for group in groups:
            try:
                packed = [pack(by_name[each], files[by_name[each]]) for each in group]
            except InputError as error:
                note(group, error)
                continue
            if kept := saved.recall(packed):
                resumed += len(group) == 1
                note(group, kept)
            else:
                yield packed

    def audit(groups: Iterable[tuple[str, ...]]) -> None:
        work, tasks = partial(summarise, options=options, version=__version__), to_do(groups)
        outcomes = parallel.on_a_cluster(scheduler, work, tasks) if scheduler else parallel.on_every_core(work, tasks)
        with closing(outcomes):
            for packed, outcome in outcomes:
                if not isinstance(outcome, BaseException):
                    saved.keep(packed, outcome)
                note(tuple(each.file for each in packed), outcome)

    audit((each,) for each in by_name)
    farms = {file: [farm.farm for farm in each[0].farms] for (file,), each in done.items() if isinstance(each, list)}
    if divided := list(map(tuple, sharing_a_farm(farms))):
        for file in chain(*divided):
            del done[file,]
        audit(divided)

    in_order = sorted(done.items())
    failures = [_failure(file, each) for group, each in in_order if isinstance(each, BaseException) for file in group]
    summaries = [summary for _, each in in_order if isinstance(each, list) for summary in each]
    yield FarmRanking(options, summaries, failures, skipped, resumed)
    saved.discard()


def _failure(file: str, error: BaseException) -> Problem:
    if isinstance(error, InputError):
        return Problem(str(error), file=file, actions=error.actions)
    why = f"This could not be audited ({type(error).__name__}: {str(error)[:300]})."
    return Problem(why, "It may be damaged, or too large for the memory. Audit it alone to see more.", file)
