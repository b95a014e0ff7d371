"""May this manure go on this field: where, how much, and which Wisconsin rule says so?

The names here are the whole public interface. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spreadable.api.audit_files import audit
    from spreadable.api.base_report import BaseReport
    from spreadable.api.checking import check, interview
    from spreadable.api.farm import Farm
    from spreadable.api.fetching import check_services
    from spreadable.api.new_files import demo, template
    from spreadable.api.paper_reports import (
        ChecklistReport,
        PackageReport,
        StorageReport,
        WhatIfReport,
        WinterPlanReport,
    )
    from spreadable.api.places import PlaceReport, place
    from spreadable.api.report_types import (
        AuditReport,
        BudgetReport,
        HistoryReport,
        InventoryReport,
        JobSheetReport,
        MapReport,
        PlanReport,
        PrescriptionReport,
        ProgressReport,
        RankingReport,
        RecordReport,
        Report,
        RulesReport,
        WeekReport,
    )
    from spreadable.api.rule_books import rules
    from spreadable.errors import InputError, Problem
    from spreadable.evaluate.results import Result
    from spreadable.judging.outcomes import Finding

__version__ = "0.1.0"
__all__ = [
    "AuditReport",
    "BaseReport",
    "BudgetReport",
    "ChecklistReport",
    "Farm",
    "Finding",
    "HistoryReport",
    "InputError",
    "InventoryReport",
    "JobSheetReport",
    "MapReport",
    "PackageReport",
    "PlaceReport",
    "PlanReport",
    "PrescriptionReport",
    "Problem",
    "ProgressReport",
    "RankingReport",
    "RecordReport",
    "Report",
    "Result",
    "RulesReport",
    "StorageReport",
    "WeekReport",
    "WhatIfReport",
    "WinterPlanReport",
    "__version__",
    "audit",
    "check",
    "check_services",
    "demo",
    "interview",
    "place",
    "rules",
    "template",
]

_HOMES = {
    "api.audit_files": ("audit",),
    "api.base_report": ("BaseReport",),
    "api.checking": ("check", "interview"),
    "api.farm": ("Farm",),
    "api.fetching": ("check_services",),
    "api.new_files": ("demo", "template"),
    "api.paper_reports": ("ChecklistReport", "PackageReport", "StorageReport", "WhatIfReport", "WinterPlanReport"),
    "api.places": ("PlaceReport", "place"),
    "api.rule_books": ("rules",),
    "errors": ("InputError", "Problem"),
    "evaluate.results": ("Result",),
    "judging.outcomes": ("Finding",),
}
"""The module that defines each name. The rest are types of report."""


def __getattr__(name: str) -> Any:
    """Import on first use, so that importing the package loads nothing heavy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), "api.report_types")
    return getattr(import_module(f"{__name__}.{home}"), name)
