"""Clients of public services, and the error that they raise. Nothing is sent to a service but a place."""

from spreadable.actions import Action, GiveOption
from spreadable.errors import InputError

LATER = "Try again later."
MOVED = "The service may have changed. Check its address and columns, and correct them in a file of settings."
NAME_SETTINGS = GiveOption("services", "FILE.toml")


class ServiceError(InputError):
    """A service gave no whole answer. The message names the cause and the cure."""

    def __init__(self, message: str, *actions: Action, status: int | None = None) -> None:
        super().__init__(message, *actions)
        self.status = status
        """The code of a refusal, from HTTP or from inside the reply."""


def unusable(address: str, fault: str, cure: str = MOVED, *, status: int | None = None) -> ServiceError:
    """Return the error "`address` `fault`. `cure`"."""
    return ServiceError(f"{address} {fault}. {cure}", *[NAME_SETTINGS] * (cure == MOVED), status=status)
