"""What an audit is asked to do, as plain values that can be sent to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from spreadable.auditing.audit import Audit, audit, audit_log
from spreadable.errors import InputError
from spreadable.files.job_logs import read_one_of_many
from spreadable.files.local_rules import parse_local
from spreadable.files.settings import read_settings
from spreadable.law import books
from spreadable.progress import Progress
from spreadable.store.database import is_database
from spreadable.store.loading import StoredFarm, load


@dataclass(frozen=True)
class Terms:
    rules: str | None = None
    edition: str = "in-force"
    local: Mapping[str, str] = field(default_factory=dict)
    """The text of each file of local rules, by its name."""
    year: int | None = None
    compare: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)

    def vet(self) -> None:
        """Raises now what would otherwise be held against every farm."""
        if self.compare == self.edition:
            raise InputError(f"The edition to compare must be another than {self.edition}, which is the one audited.")
        self._law(self.edition), self._law(self.compare or self.edition), read_settings(self.settings)

    @property
    def law(self) -> books.Law:
        return self._law(self.edition)

    def audit(self, file: Path, name: str | None = None, progress: Progress | None = None) -> Audit:
        """Of a farm file or a plain log. A farm with no name of its own takes this one, or else the file's."""
        if is_database(file):
            return self.audit_farm(load(file).named(name), progress)
        return audit_log(self.law, read_one_of_many(file, self.columns, name), self.settings, self.year, self._compared)

    def audit_farm(self, farm: StoredFarm, progress: Progress | None = None) -> Audit:
        return audit(self.law, farm, self.settings, self.year, self._compared, progress)

    @property
    def _compared(self) -> books.Law | None:
        return self._law(self.compare) if self.compare else None

    def _law(self, edition: str) -> books.Law:
        return books.load(self.rules, edition, [parse_local(*file) for file in self.local.items()])
