"""Clients of public services, and the error that they raise. Nothing is sent to a service but a place."""

from spreadable.errors import InputError

LATER = "Try again later."
MOVED = "The service may have changed. Check its address and columns, and correct them with --services FILE.toml."


class ServiceError(InputError):
    """A service gave no whole answer. The message names the cause and the cure."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The code of a refusal, from HTTP or from inside the reply."""


def unusable(address: str, fault: str, cure: str = MOVED) -> ServiceError:
    return ServiceError(f"{address} {fault}. {cure}")
