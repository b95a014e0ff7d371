"""Clients of public services. Nothing is sent to a service but a place."""

from spreadable.actions import GiveOption
from spreadable.errors import ServiceError

LATER = "Try again later."
MOVED = "The service may have changed. Check its address and columns, and correct them in a file of settings."
NAME_SETTINGS = GiveOption("services", "FILE.toml")


def unusable(address: str, fault: str, cure: str = MOVED, *, status: int | None = None) -> ServiceError:
    """Return the error "`address` `fault`. `cure`"."""
    return ServiceError(f"{address} {fault}. {cure}", *[NAME_SETTINGS] * (cure == MOVED), status=status)
