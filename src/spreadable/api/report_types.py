"""The result of each job. The module imports nothing heavy, so that a front end can list their endings at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar

from msgspec.structs import replace

from spreadable.actions import GiveOption
from spreadable.api.base_report import USUAL_ENDINGS, AnyPath, BaseReport, Builder
from spreadable.api.paper_reports import PAPER_KINDS
from spreadable.errors import InputError, Problem
from spreadable.files.safe_writing import output, refuse_to_overwrite, saving
from spreadable.phrases import counted

if TYPE_CHECKING:
    from spreadable.auditing.audit import Audit
    from spreadable.auditing.checked_log import CheckedLog
    from spreadable.auditing.many_farms.farm_ranking import FarmRanking
    from spreadable.auditing.many_farms.file_summary import RankedFarm
    from spreadable.evaluate.results import Result
    from spreadable.files.tables.parsed import ParsedTable
    from spreadable.judging.outcomes import Verdict
    from spreadable.law.rule import Provision
    from spreadable.nutrients.budget import Budget
    from spreadable.planning.farm_maps import JobMap
    from spreadable.planning.job_sheets import JobSheet, JobSheets
    from spreadable.planning.plan_progress import PlanProgress
    from spreadable.planning.week import FieldWeek, Week
    from spreadable.planning.year.plan_results import ChosenLine, Plan
    from spreadable.questions.open_questions import Question
    from spreadable.reports.budget_report import Accounts
    from spreadable.reports.document import Document
    from spreadable.reports.maps.restrictions import Restrictions
    from spreadable.reports.rules_report import RulesAsked
    from spreadable.store.loading import StoredFarm
    from spreadable.store.log_entries import Version

_LAYERS = (".geojson", ".gpkg")


class Report(BaseReport["CheckedLog"]):
    """The outcome of a check."""

    endings, _path_endings = (*USUAL_ENDINGS, *_LAYERS), _LAYERS

    def __init__(self, checked: "CheckedLog", inputs: Sequence[object] = (), answers: AnyPath | None = None) -> None:
        super().__init__(checked, [*inputs, answers], checked.problems, checked.warnings)
        self._answers = answers and Path(answers).absolute()

    @property
    def edition(self) -> str:
        return self._content.evaluation.law.edition.value

    @property
    def rules(self) -> list[str]:
        return [book.name for book in self._content.evaluation.law.books]

    @property
    def assumed(self) -> dict[str, str]:
        """Each fact that was assumed because nothing stated it, with its value."""
        return self._content.evaluation.assumed.to_dict()

    @cached_property
    def results(self) -> "list[Result]":
        """One for each application, in the log's order."""
        return self._content.all_results

    @cached_property
    def verdicts(self) -> "list[Verdict]":
        """The verdicts alone, which is much quicker for a very long log."""
        return self._content.evaluation.verdicts.to_list()

    @property
    def questions(self) -> "list[Question]":
        """What is still to find out, most decisive first."""
        return self._content.questions

    @property
    def tables(self) -> "list[ParsedTable]":
        """Each table that was read, with the columns that were understood and ignored."""
        return self._content.logs.tables

    @property
    def headline(self) -> str:
        from spreadable.reports.checks.check_report import headline

        return headline(self._content)

    @staticmethod
    def vet_questions(
        path: AnyPath, inputs: Iterable[AnyPath | None] = (), answers: AnyPath | None = None, *, force: bool = False
    ) -> None:
        """Raise the error that `save_questions` would raise for `path`, before a check of `inputs` is run."""
        from spreadable.questions.answer_sheet_reader import read_answers

        sheet = Path(path)
        read = [Path(each) for each in inputs if each]
        refuse_to_overwrite(sheet, read, force=True)
        if sheet.suffix.lower() != ".xlsx":
            raise InputError(f"{sheet.name} must end in .xlsx, as an answer sheet is a workbook.")
        if force or not sheet.exists() or (answers and Path(answers).exists() and sheet.samefile(answers)):
            return
        try:
            is_filled = any(read_answers(sheet).given.values())
        except InputError:
            message = f"{sheet} exists, and is not an answer sheet. Choose another name, or say to replace it."
            raise InputError(message, GiveOption("force")) from None
        if is_filled:
            message = f"{sheet} holds answers. Choose another name, or read them in so that they are kept."
            raise InputError(message, GiveOption("answers", str(sheet)))
        refuse_to_overwrite(sheet, read)

    def save_questions(self, path: AnyPath, *, force: bool = False) -> None:
        """Write the open questions as a workbook to fill in. It keeps the answers that the check was given."""
        from spreadable.reports.answer_sheet import write_answer_sheet

        self.vet_questions(path, [each for each in self._inputs if each != self._answers], self._answers, force=force)
        with output(Path(path), force=True) as draft, saving(draft) as stream:
            write_answer_sheet(self._content, stream)

    def _builder(self) -> Builder["CheckedLog"]:
        from spreadable.reports.checks import check_report

        return check_report

    def _write_path(self, path: Path) -> None:
        from spreadable.reports.checks.check_zones import write_zones

        write_zones(self._content, path)


class MapReport(BaseReport["Restrictions"]):
    """Where on each field manure may go."""

    endings, _path_endings = (*USUAL_ENDINGS, *_LAYERS), _LAYERS

    @property
    def jobs(self) -> "Sequence[JobMap]":
        """One for each way and season of the standing map, or else the one dated job."""
        return self._content.drawn.jobs

    @property
    def warnings(self) -> list[Problem]:
        return self._content.drawn.warnings

    def totals(self) -> Iterable[str]:
        """Return a table of each job's acres on the whole farm, as text."""
        from spreadable.reports.map_report import totals
        from spreadable.reports.renderers.text_renderer import text_lines

        return text_lines(replace(self._document, blocks=[totals(self._content)], footer=""))

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """GeoJSON, with a feature for each job, field and answer."""
        from spreadable.files.maps.layer_request import shape_array
        from spreadable.reports.geojson_shapes import collection
        from spreadable.reports.map_report import zone_features

        shapes, properties = zip(*zone_features(self._content), strict=True)
        return collection(shape_array(shapes), properties)

    def _builder(self) -> Builder["Restrictions"]:
        from spreadable.reports import map_report

        return map_report

    def _write_path(self, path: Path) -> None:
        from spreadable.reports.map_report import write_zones

        write_zones(self._content, path)


class BudgetReport(BaseReport["Accounts"]):
    """Each field's nutrients for one crop year."""

    @property
    def fields(self) -> "list[Budget]":
        return [each.budget for each in self._content.accounts]

    @property
    def headline(self) -> str:
        return self._content.headline

    def _builder(self) -> Builder["Accounts"]:
        from spreadable.reports import budget_report

        return budget_report


class WeekReport(BaseReport["Week"]):
    """A job on each field, from each start hour of the coming week."""

    @property
    def fields(self) -> "Sequence[FieldWeek]":
        return self._content.fields

    def _builder(self) -> Builder["Week"]:
        from spreadable.reports import week_report

        return week_report


class PlanReport(BaseReport["Plan"]):
    """A plan of one or more crop years. Its CSV is a log."""

    @property
    def applications(self) -> "Sequence[ChosenLine]":
        return self._content.applications

    @property
    def headline(self) -> str:
        from spreadable.reports.plans.plan_report import outcome

        return " ".join(outcome(self._content))

    def _builder(self) -> Builder["Plan"]:
        from spreadable.reports.plans import plan_report

        return plan_report


class ProgressReport(BaseReport["PlanProgress"]):
    """The kept plan beside the log, for one crop year."""

    def _builder(self) -> Builder["PlanProgress"]:
        from spreadable.reports.plans import progress_report

        return progress_report


class AuditReport(BaseReport["Audit"]):
    """The verdicts on all that one farm has spread, and what its records lack."""

    def __init__(self, audit: "Audit", inputs: Sequence[object]) -> None:
        super().__init__(audit, inputs, audit.problems, audit.warnings)

    @property
    def results(self) -> "Sequence[Result]":
        """One for each application, in the log's order."""
        return self._content.results

    @property
    def headline(self) -> str:
        from spreadable.reports.checks.audit_report import headline

        return headline(self._content)

    def answer_lines(self, *, details: bool = False) -> list[str]:
        """Return each application's headline and reasons, or with `details` its every finding too."""
        from spreadable.reports.checks.answer_cards import answer_lines

        return [line for each in self.results for line in answer_lines(each, details=details)]

    @property
    def breaches(self) -> list[Problem]:
        """A sentence for each prohibited application, and for each place where a track strays."""
        from spreadable.reports.checks.audit_report import breach_warnings

        return list(breach_warnings(self._content))

    def _builder(self) -> Builder["Audit"]:
        from spreadable.reports.checks import audit_report

        return audit_report


class RankingReport(BaseReport["FarmRanking"]):
    """The audits of many farms, worst first."""

    endings = (*USUAL_ENDINGS, ".parquet")

    def __init__(self, ranking: "FarmRanking", inputs: Sequence[object]) -> None:
        super().__init__(ranking, inputs, ranking.problems, ranking.warnings)

    @property
    def farms(self) -> "list[RankedFarm]":
        return self._content.farms

    @property
    def resumed(self) -> int:
        """How many of the files an interrupted run had already done."""
        return self._content.resumed

    @property
    def headline(self) -> str:
        from spreadable.reports.checks.ranking_report import headline

        return headline(self._content)

    def _builder(self) -> Builder["FarmRanking"]:
        from spreadable.reports.checks import ranking_report

        return ranking_report

    def _write(self, stream: BinaryIO, ending: str) -> None:
        from spreadable.reports.checks.ranking_report import write_parquet

        if ending == ".parquet":
            write_parquet(self._content, stream)
        else:
            super()._write(stream, ending)


class RecordReport(BaseReport["Document"]):
    """A record that a farm keeps: its daily log, or a year's nutrients."""

    def _builder(self) -> Builder["Document"]:
        from spreadable.reports.records import record_reports

        return record_reports


class HistoryReport(RecordReport):
    """Every version of the log's entries."""

    def __init__(self, document: "Document", inputs: Sequence[object], versions: "Sequence[Version]") -> None:
        super().__init__(document, inputs)
        self._versions = versions

    @property
    def versions(self) -> "Sequence[Version]":
        """Oldest first."""
        return self._versions


class JobSheetReport(BaseReport["JobSheets"]):
    """A job made ready for the driver."""

    endings: ClassVar[tuple[str, ...]] = (*USUAL_ENDINGS, ".kmz", ".zip")

    @cached_property
    def warnings(self) -> list[Problem]:
        from spreadable.reports.job_sheet_report import photo_warnings

        return [*self._warnings, *(photo_warnings(self._content) if ".pdf" in self.endings else ())]

    @property
    def sheets(self) -> "Sequence[JobSheet]":
        """One for each field, or for each line of a plan."""
        return self._content.sheets

    @property
    def headline(self) -> str:
        open_ = sum(bool(each.rate) for each in self.sheets)
        return f"{self._content.evaluation.farm.name}: {open_:,} of {counted(len(self.sheets), 'job')} may be done"

    def picture(self, place: int) -> str:
        """Return the map of one of the `sheets`, as SVG."""
        from spreadable.reports.drawing import svg
        from spreadable.reports.maps.job_sheet_page import field_picture

        return svg(field_picture(self._content, self.sheets[place]), f"sheet-{place}")

    def _builder(self) -> Builder["JobSheets"]:
        from spreadable.reports import job_sheet_report

        return job_sheet_report

    def _write(self, stream: BinaryIO, ending: str) -> None:
        if ending == ".kmz":
            from spreadable.reports.machine_files import write_kmz

            write_kmz(self._content, stream)
        elif ending == ".zip":
            from spreadable.reports.job_sheet_report import write_each

            write_each(self._content, stream)
        else:
            super()._write(stream, ending)


class PrescriptionReport(JobSheetReport):
    """A job made ready for the rate controller."""

    _path_endings = (".zip", ".shp", ".xml")
    endings = (*_path_endings, ".csv", ".json", ".txt")

    def _write_path(self, path: Path) -> None:
        from spreadable.reports.machine_files import save_prescription

        save_prescription(self._content, path)


class InventoryReport(BaseReport["StoredFarm"]):
    """What a farm holds, and what it lacks."""

    @property
    def missing(self) -> list[Problem]:
        return list(self._content.snapshot.missing)

    def _builder(self) -> Builder["StoredFarm"]:
        from spreadable.reports import inventory_report

        return inventory_report


class RulesReport(BaseReport["RulesAsked"]):
    """Some provisions of the law."""

    @property
    def provisions(self) -> "list[Provision]":
        return self._content.provisions

    @property
    def headline(self) -> str:
        from spreadable.reports.sentences import checked_against

        return f"{counted(len(self.provisions), 'provision')}. {checked_against(self._content.law)}."

    def _builder(self) -> Builder["RulesAsked"]:
        from spreadable.reports import rules_report

        return rules_report


REPORT_KINDS: dict[str, type[BaseReport[Any]]] = {
    "daily-log": RecordReport,
    "annual": RecordReport,
    "progress": ProgressReport,
    "job-sheet": JobSheetReport,
    "prescription": PrescriptionReport,
    **PAPER_KINDS,
}
