"""Many audits, as one ranking of farms and of paragraphs."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from spreadable import __version__
from spreadable.auditing.review import crews
from spreadable.auditing.review.abstract import Abstract, Standing, abstract
from spreadable.auditing.review.files import Parcel, find, pack
from spreadable.auditing.review.journal import Journal
from spreadable.auditing.terms import Terms
from spreadable.errors import InputError, Problem
from spreadable.law.rule import RECALLED, Evidence
from spreadable.logic.columns import name_key
from spreadable.progress import Progress


@dataclass(frozen=True)
class Paragraph:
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


@dataclass(frozen=True)
class Review:
    terms: Terms
    abstracts: Sequence[Abstract]
    failures: Sequence[Problem] = ()
    """The files that could not be audited."""
    skipped: Sequence[Problem] = ()
    resumed: int = 0
    """How many files an interrupted run had done."""

    @cached_property
    def farms(self) -> list[Standing]:
        """The worst first. A recalled figure never lifts a farm over one with more breaches that rest on none."""
        every = (standing for each in self.abstracts for standing in each.standings)
        return sorted(every, key=lambda each: (-each.in_breach, -each.only_recalled, -each.suspect, each.farm))

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        """The commonest first. Those that rest on a recalled figure come last."""
        counts: dict[tuple[str, bool], Counter[int]] = defaultdict(Counter)
        levels = defaultdict(set)
        for rank, farm in enumerate(self.farms, 1):
            for key, _ in {((each.citation, each.is_recalled), each.place) for each in farm.charges}:
                counts[key][rank] += 1
            for each in farm.charges:
                levels[each.citation, each.is_recalled].add(each.evidence)
        found = (Paragraph(key[0], Evidence.weakest(*levels[key]), farms) for key, farms in counts.items())
        return sorted(found, key=lambda each: (each.is_recalled, -each.applications, -len(each.farms), each.citation))

    @property
    def unreadable(self) -> list[Problem]:
        return [problem for each in self.abstracts for problem in each.problems]

    @property
    def problems(self) -> list[Problem]:
        return [*self.failures, *self.unreadable]

    @property
    def warnings(self) -> list[Problem]:
        return [*self.divided, *self.skipped, *(warning for each in self.abstracts for warning in each.warnings)]

    @property
    def divided(self) -> Iterator[Problem]:
        """A warning for each farm that is in several files."""
        files = defaultdict(list)
        for each in self.farms:
            files[name_key(each.farm)].append(each)
        for first, *others in files.values():
            if others:
                where = ", ".join(each.file for each in (first, *others))
                message = f'"{first.farm}" is in {where}, so it may be over a total that no one of them shows.'
                yield Problem(message, "If they are one farm, import them into one farm file.")

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(sorted(each.digest for each in self.farms)).encode()).hexdigest()


@contextmanager
def reviewing(
    paths: Sequence[Path],
    terms: Terms,
    *,
    scheduler: str | None = None,
    outputs: Collection[Path] = (),
    progress: Progress = lambda _more, _of: None,
) -> Iterator[Review]:
    """The work is kept until the block ends well, so that a failure to write it out loses nothing either."""
    files, skipped = find(paths, outputs)
    journal = Journal(terms, sorted(str(each.resolve()) for each in paths))
    done: dict[str, Abstract | BaseException] = {}
    resumed = 0

    def note(file: str, outcome: Abstract | BaseException) -> None:
        done[file] = outcome
        progress(1, len(files))

    def parcels() -> Iterator[Parcel]:
        nonlocal resumed
        for path, name in files.items():
            try:
                parcel = pack(path, name)
            except InputError as error:
                note(path.as_posix(), error)
                continue
            if kept := journal.recall(parcel):
                resumed += 1
                note(parcel.file, kept)
            else:
                yield parcel

    work = partial(abstract, terms=terms, version=__version__)
    outcomes = crews.on_a_cluster(scheduler, work, parcels()) if scheduler else crews.on_every_core(work, parcels())
    with closing(outcomes):
        for parcel, outcome in outcomes:
            if isinstance(outcome, Abstract):
                journal.keep(parcel, outcome)
            note(parcel.file, outcome)

    in_order = sorted(done.items())
    failures = [_failure(file, each) for file, each in in_order if isinstance(each, BaseException)]
    yield Review(terms, [each for _, each in in_order if isinstance(each, Abstract)], failures, skipped, resumed)
    journal.discard()


def _failure(file: str, error: BaseException) -> Problem:
    if isinstance(error, InputError):
        return Problem(str(error), file=file, actions=error.actions)
    why = f"This could not be audited ({type(error).__name__}: {str(error)[:300]})."
    return Problem(why, "It may be damaged, or too large for the memory. Audit it alone to see more.", file)
