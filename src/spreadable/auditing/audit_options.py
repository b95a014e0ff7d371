"""What an audit is asked to do, as plain values that can be sent to another machine."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from spreadable.auditing.audit import Audit, audit, audit_log
from spreadable.auditing.divided_farms import (
    all_of_farm,
    copied_rows,
    of_farm,
    with_corrections_in_doubt,
    with_farm,
    with_repeats_in_doubt,
    without,
)
from spreadable.errors import InputError, Problem
from spreadable.evaluate.jobs import Jobs
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.files.job_logs import JobLogs, read_one_of_many
from spreadable.files.local_rules import parse_local
from spreadable.files.settings import read_settings
from spreadable.law import books
from spreadable.logic.terms import Rows, joined
from spreadable.progress import Progress
from spreadable.store.database import is_database
from spreadable.store.loading import StoredFarm, load


class AuditOptions(Struct, frozen=True):
    rules: str | None = None
    edition: str = "in-force"
    local: Mapping[str, str] = {}
    """The text of each file of local rules, by its name."""
    year: int | None = None
    compare: str | None = None
    settings: Mapping[str, object] = {}
    columns: Mapping[str, str] = {}
    ranking_only: bool = False
    """Whether to leave out each application's result, which only JSON and CSV hold."""

    def vet(self) -> None:
        """Raise `InputError` now for a bad option, which would otherwise be held against every file."""
        if self.compare == self.edition:
            raise InputError(f"The edition to compare must be another than {self.edition}, which is the one audited.")
        for edition in (self.edition, self.compare or self.edition):
            self._law(edition)
        read_settings(self.settings)

    @property
    def law(self) -> books.Law:
        return self._law(self.edition)

    def audit(self, file: Path, name: str | None = None, progress: Progress | None = None) -> Audit:
        """Audit a farm file or a plain log. A farm with no name of its own takes `name`, or else the file's."""
        if is_database(file):
            return self.audit_farm(load(file).named(name), progress)
        return audit_log(self.law, read_one_of_many(file, self.columns, name), self.settings, self.year, self._compared)

    def audit_together(self, files: Mapping[Path, str]) -> Iterator[tuple[Audit, list[Path]]]:
        """Yield the audit of each farm file, and then one of all the logs. Every file's passes count in each.

        Args:
            files: Maps each file to the name to give its farm if it has none of its own.
        """
        if len(files) == 1:
            yield from ((self.audit(file, name), [file]) for file, name in files.items())
            return
        farms = {file: load(file).named(name) for file, name in files.items() if is_database(file)}
        logs = {file: read_one_of_many(file, self.columns, name) for file, name in files.items() if file not in farms}
        named = read_settings(self.settings).get(farm_name)
        passes = {file: with_farm(each.jobs.rows, str(named or files[file])) for file, each in logs.items()}
        passes |= {file: all_of_farm(each.snapshot.log, each.snapshot.name) for file, each in farms.items()}
        copies = []
        for file, original, rows in list(copied_rows(passes, farms)):
            what = "It is" if rows.all() else f"{rows.sum():,} of its rows are"
            copies.append(Problem(f"{file.name} repeats {original.name}. {what} left out as a copy."))
            copy, passes[original] = with_corrections_in_doubt(passes[file], passes[original], rows)
            passes[file] = without(copy, rows)
            if rows.all():
                del passes[file], (farms if file in farms else logs)[file]
        (first, read), *others = self._of_each(farms, logs, with_repeats_in_doubt(passes))
        yield replace(first, warnings=[*copies, *first.warnings]), read
        yield from others

    def _of_each(
        self, farms: Mapping[Path, StoredFarm], logs: Mapping[Path, JobLogs], passes: Mapping[Path, Rows]
    ) -> Iterator[tuple[Audit, list[Path]]]:
        for file, farm in farms.items():
            others = [of_farm(rows, farm.snapshot.name) for at, rows in passes.items() if at != file]
            yield audit(self.law, farm, self.settings, self.year, self._compared, elsewhere=others), [file]
        if logs:
            tables = [replace(table, file=str(at)) for at, each in logs.items() for table in each.jobs.tables]
            jobs = Jobs(joined(list(passes.values())), tables)
            read = JobLogs(jobs, list(logs), [table for each in logs.values() for table in each.logs])
            yield audit_log(self.law, read, self.settings, self.year, self._compared), list(logs)

    def audit_farm(self, farm: StoredFarm, progress: Progress | None = None) -> Audit:
        return audit(self.law, farm, self.settings, self.year, self._compared, progress)

    @property
    def _compared(self) -> books.Law | None:
        return self._law(self.compare) if self.compare else None

    def _law(self, edition: str) -> books.Law:
        return books.load(self.rules, edition, [parse_local(*file) for file in self.local.items()])
