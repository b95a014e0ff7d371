"""The work on one file, or on several that share a farm, and the summary that a worker sends back."""

import hashlib
import tempfile
import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from spreadable import __version__
from spreadable.auditing.amendments import Amendment
from spreadable.auditing.audit import Audit
from spreadable.auditing.audit_options import AuditOptions
from spreadable.auditing.breaches import open_facts, sure_breaches, tally
from spreadable.auditing.many_farms.packed_files import PackedFile
from spreadable.errors import InputError, Problem
from spreadable.evaluate.result_json import result_json
from spreadable.evaluate.results import Result
from spreadable.judging.outcomes import Doubt, Verdict
from spreadable.law.rule import RECALLED, Evidence

_ONE_AT_A_TIME = threading.Lock()
"""A Dask worker may have several threads, and the compiled law is not safe to share between them."""


class BrokenParagraph(NamedTuple):
    """One paragraph that one application broke."""

    place: int
    """The application's index among those of its farm."""
    id: str
    date: str | None
    field: str | None
    citation: str
    evidence: Evidence
    message: str

    @property
    def is_recalled(self) -> bool:
        return self.evidence is RECALLED


class VerdictChange(NamedTuple):
    """An application whose verdict differs under the edition compared."""

    id: str
    field: str | None
    date: str | None
    verdict: Verdict
    compared_verdict: Verdict
    why: list[str]


class RankedFarm(Struct, frozen=True):
    """One farm's line in the ranking."""

    farm: str
    files: Sequence[str]
    digest: str
    verdicts: Counter[Verdict]
    suspect: int
    breaches: Sequence[BrokenParagraph]
    cannot_show: Counter[str]
    missing_records: int
    """Of its applications, how many lack a record that a permitted farm must keep."""
    storage_gaps: int
    changes: Sequence[VerdictChange]
    amendments: Sequence[Amendment]

    def __add__(self, other: "RankedFarm") -> "RankedFarm":
        """Join the parts of one farm that different files hold."""
        later = [each._replace(place=each.place + self.verdicts.total()) for each in other.breaches]
        return RankedFarm(
            self.farm,
            [*self.files, *other.files],
            hashlib.sha256((self.digest + other.digest).encode()).hexdigest(),
            self.verdicts + other.verdicts,
            self.suspect + other.suspect,
            [*self.breaches, *later],
            self.cannot_show + other.cannot_show,
            self.missing_records + other.missing_records,
            self.storage_gaps + other.storage_gaps,
            [*self.changes, *other.changes],
            [*self.amendments, *other.amendments],
        )

    @property
    def file(self) -> str:
        return ", ".join(self.files)

    @property
    def in_breach(self) -> int:
        """The number of applications with a breach that does not rest on a recalled figure."""
        return len({each.place for each in self.breaches if not each.is_recalled})

    @property
    def only_recalled(self) -> int:
        return self.verdicts[Verdict.PROHIBITED] - self.in_breach


class FileSummary(Struct, frozen=True):
    farms: Sequence[RankedFarm]
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
    packed_results: bytes

    @classmethod
    def of(cls, audit: Audit, names: Mapping[str, str], *, ranking_only: bool = False) -> "FileSummary":
        """Summarise an `audit`. `names` maps each path that was read to the file's name as the user knows it."""
        first = next(iter(names.values()))
        names = {**{Path(path).name: name for path, name in names.items()}, **names}  # A reader drops the folder.
        files = [names.get(each, first) for each in audit.files] or [first] * len(audit.results)
        farms: dict[str, list[Result]] = defaultdict(list) if audit.results else {audit.name: []}
        held_in: dict[str, set[str]] = defaultdict(set)
        lines = []
        for each, file in zip(audit.results, files, strict=True):
            farms[each.farm].append(each)
            held_in[each.farm].add(file)
            if not ranking_only:
                lines.append(result_json(each, file=file))
        return cls(
            [_ranked_farm(audit, sorted(held_in[name]) or [first], name, results) for name, results in farms.items()],
            [replace(each, file=names.get(each.file or "", first)) for each in audit.problems],
            [replace(each, file=names.get(each.file or "", first)) for each in audit.warnings],
            zlib.compress(b"\n".join(lines), 1),
        )

    @property
    def results(self) -> list[bytes]:
        """Each application's result, as JSON."""
        return zlib.decompress(self.packed_results).splitlines()


def summarise(files: Sequence[PackedFile], options: AuditOptions, version: str) -> list[FileSummary]:
    """Audit one file, or several that share a farm. `version` is that of the Spreadable that asks."""
    if version != __version__:
        raise InputError(f"A worker has Spreadable {__version__}. Install {version} on every worker.")
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory() as folder:
        copies = {each.unpack(Path(folder, str(at))): each for at, each in enumerate(files)}
        try:
            audits = options.audit_together({copy: each.name for copy, each in copies.items()})
            summary = partial(FileSummary.of, ranking_only=options.ranking_only)
            return [summary(audit, {str(at): copies[at].file for at in read}) for audit, read in audits]
        except InputError as error:
            message = str(error)
            for copy, each in copies.items():
                message = message.replace(str(copy), each.file)
            raise InputError(message, *error.actions) from None


def _ranked_farm(audit: Audit, files: Sequence[str], farm: str, results: Sequence[Result]) -> RankedFarm:
    breaches = [
        BrokenParagraph(place, result.id, result.date, result.field, each.citation, each.evidence, each.message)
        for place, result in enumerate(results)
        for each in sure_breaches(result)
    ]
    editions = audit.law.edition, audit.compared.edition if audit.compared else ""
    changes = [
        VerdictChange(ours.id, ours.field, ours.date, ours.verdict, each.theirs.verdict, each.reasons(*editions))
        for each in audit.differences
        if (ours := each.ours).farm == farm
    ]
    return RankedFarm(
        farm,
        files,
        audit.digest,
        tally(results),
        sum(each.doubt is Doubt.SUSPECT for each in results),
        breaches,
        Counter({fact: len(ids) for fact, ids in open_facts(results).items()}),
        audit.incomplete[farm],
        sum(each.disagrees for each in audit.storage),
        changes,
        audit.amendments,
    )
