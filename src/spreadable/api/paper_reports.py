"""The results that a farm hands in with its plan. Like `report_types`, the module imports nothing heavy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from spreadable.api.base_report import AnyPath, BaseReport, Builder
from spreadable.errors import InputError, Problem
from spreadable.files.safe_writing import output

if TYPE_CHECKING:
    from spreadable.planning.papers.checklist import Checklist
    from spreadable.planning.papers.farm_year import FarmYear
    from spreadable.planning.papers.what_if import WhatIf
    from spreadable.reports.papers.package_report import Package


class StorageReport(BaseReport["FarmYear"]):
    """The herd, each source's days of storage and level, and the acres needed."""

    def _builder(self) -> Builder["FarmYear"]:
        from spreadable.reports.papers import storage_report

        return storage_report


class WinterPlanReport(BaseReport["FarmYear"]):
    """The fields that may take manure on frozen or snowy ground."""

    def _builder(self) -> Builder["FarmYear"]:
        from spreadable.reports.papers import winter_report

        return winter_report


class ChecklistReport(BaseReport["Checklist"]):
    """Each item of the state's checklists, answered from the farm."""

    def _builder(self) -> Builder["Checklist"]:
        from spreadable.reports.papers import checklist_report

        return checklist_report


class PackageReport(BaseReport["Package"]):
    """The whole plan, to hand in."""

    endings = (".pdf", ".html", ".csv", ".json", ".txt")

    @property
    def missing(self) -> list[Problem]:
        return self._content.missing

    @staticmethod
    def folder_beside(path: AnyPath) -> Path | None:
        """Return the folder that goes with a saved package: for "plan.pdf", "plan". Only a PDF has one."""
        return Path(path).with_suffix("") if Path(path).suffix.lower() == ".pdf" else None

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write the package; and beside a PDF, a folder of its tables and shapefiles."""
        from spreadable.reports.papers.package_report import write_files

        self.vet(path, self._inputs, force=force)
        if folder := self.folder_beside(path):
            try:
                folder.mkdir(exist_ok=True)
            except OSError as error:
                raise InputError(
                    f"The folder {folder} could not be made: {error.strerror}. Choose another name."
                ) from None
            with output(folder / "checklist.csv", self._inputs, force=force) as draft:
                write_files(self._content, draft.parent)
        super().save(path, force=force)

    def _builder(self) -> Builder["Package"]:
        from spreadable.reports.papers import package_report

        return package_report


class WhatIfReport(BaseReport["WhatIf"]):
    """The plan as it stands, beside the plan after some change to the farm."""

    def _builder(self) -> Builder["WhatIf"]:
        from spreadable.reports.papers import what_if_report

        return what_if_report


PAPER_KINDS: dict[str, type[BaseReport[Any]]] = {
    "storage": StorageReport,
    "winter-plan": WinterPlanReport,
    "checklist": ChecklistReport,
    "package": PackageReport,
}


def paper_report(kind: str, paper: "FarmYear", farm: Path) -> BaseReport[Any]:
    """Return one of `PAPER_KINDS`. A bad row of the herd is refused now, and not when the report is read."""
    from spreadable.planning.papers.checklist import Checklist
    from spreadable.reports.papers.package_report import Package

    if kind != "storage":
        paper.farm.places_of(())  # Refuses a farm with no fields.
    content = Package(paper) if kind == "package" else Checklist(paper) if kind == "checklist" else paper
    return PAPER_KINDS[kind](content, [farm], warnings=paper.warnings)
