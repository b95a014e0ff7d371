"""What a worker sends back of one file's audit."""

import json
import tempfile
import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from spreadable import __version__
from spreadable.auditing.amendments import Amendment
from spreadable.auditing.audit import Audit
from spreadable.auditing.breaches import open_facts, sure_breaches, tally
from spreadable.auditing.review.files import Parcel
from spreadable.auditing.terms import Terms
from spreadable.errors import InputError, Problem
from spreadable.evaluate.results import Result
from spreadable.judging.outcomes import Doubt, Verdict
from spreadable.law.rule import RECALLED, Evidence

_ONE_AT_A_TIME = threading.Lock()
"""A Dask worker may have several threads, and the compiled law is not safe to share between them."""


class Charge(NamedTuple):
    """One paragraph that one application broke."""

    place: int
    """The application's, among those of its farm."""
    id: str
    date: str | None
    field: str | None
    citation: str
    evidence: Evidence
    message: str

    @property
    def is_recalled(self) -> bool:
        return self.evidence is RECALLED


class Change(NamedTuple):
    """An application whose verdict differs under the edition compared."""

    id: str
    field: str | None
    date: str | None
    verdict: Verdict
    compared_verdict: Verdict
    why: list[str]


@dataclass(frozen=True)
class Standing:
    """How one farm stands."""

    farm: str
    file: str
    digest: str
    verdicts: Counter[Verdict]
    suspect: int
    charges: Sequence[Charge]
    cannot_show: Counter[str]
    missing_records: int
    """Of its applications, how many lack a record that a permitted farm must keep."""
    storage_gaps: int
    changes: Sequence[Change]
    amendments: Sequence[Amendment]

    @property
    def in_breach(self) -> int:
        """How many applications are prohibited, whatever becomes of the recalled figures."""
        return len({each.place for each in self.charges if not each.is_recalled})

    @property
    def only_recalled(self) -> int:
        return self.verdicts[Verdict.PROHIBITED] - self.in_breach


@dataclass(frozen=True)
class Abstract:
    standings: Sequence[Standing]
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
    packed_results: bytes

    @classmethod
    def of(cls, audit: Audit, file: str) -> "Abstract":
        lines = (json.dumps(each.to_dict() | {"file": file}, allow_nan=False) for each in audit.results)
        farms: dict[str, list[Result]] = defaultdict(list) if audit.results else {audit.name: []}
        for each in audit.results:
            farms[each.farm].append(each)
        return cls(
            [_standing(audit, file, name, results) for name, results in farms.items()],
            [replace(each, file=file) for each in audit.problems],
            [replace(each, file=file) for each in audit.warnings],
            zlib.compress("\n".join(lines).encode(), 1),
        )

    @property
    def results(self) -> list[bytes]:
        """Each as JSON."""
        return zlib.decompress(self.packed_results).splitlines()


def abstract(parcel: Parcel, terms: Terms, version: str) -> Abstract:
    """The work on one file. `version` is that of the Spreadable that asks."""
    if version != __version__:
        raise InputError(f"A worker has Spreadable {__version__}. Install {version} on every worker.")
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, PurePosixPath(parcel.file).name)
        copy.write_bytes(parcel.data)
        try:
            return Abstract.of(terms.audit(copy, parcel.name), parcel.file)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), parcel.file), *error.actions) from None


def _standing(audit: Audit, file: str, farm: str, results: Sequence[Result]) -> Standing:
    charges = [
        Charge(place, result.id, result.date, result.field, each.citation, each.evidence, each.message)
        for place, result in enumerate(results)
        for each in sure_breaches(result)
    ]
    editions = audit.law.edition, audit.compared.edition if audit.compared else ""
    changes = [
        Change(ours.id, ours.field, ours.date, ours.verdict, each.theirs.verdict, each.reasons(*editions))
        for each in audit.differences
        if (ours := each.ours).farm == farm
    ]
    return Standing(
        farm,
        file,
        audit.digest,
        tally(results),
        sum(each.doubt is Doubt.SUSPECT for each in results),
        charges,
        Counter({fact: len(ids) for fact, ids in open_facts(results).items()}),
        audit.incomplete[farm],
        sum(each.disagrees for each in audit.storage),
        changes,
        audit.amendments,
    )
