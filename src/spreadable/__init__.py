"""May this manure go on this field: where, how much, and which Wisconsin rule says so?

The names here are the whole public interface. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spreadable.api.checking import Report, check
    from spreadable.api.farm import Farm
    from spreadable.errors import InputError, Problem
    from spreadable.evaluate.results import Result
    from spreadable.judging.outcomes import Finding

__version__ = "0.1.0"
__all__ = ["Farm", "Finding", "InputError", "Problem", "Report", "Result", "__version__", "check"]

_HOMES = {
    "check": "api.checking",
    "Report": "api.checking",
    "InputError": "errors",
    "Problem": "errors",
    "Farm": "api.farm",
    "Finding": "judging.outcomes",
    "Result": "evaluate.results",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `spreadable --version` loads nothing heavy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
