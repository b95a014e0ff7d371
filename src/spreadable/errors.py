"""What can be wrong with the input."""

from msgspec import Struct
from msgspec.structs import asdict

from spreadable.actions import Action


class InputError(ValueError):
    """Input that cannot be used at all. The message names the cause and the cure, and `actions` carry the cure out."""

    def __init__(self, message: str, *actions: Action) -> None:
        super().__init__(message)
        self.actions = actions


class ServiceError(InputError):
    """A service gave no whole answer. The message names the cause and the cure."""

    def __init__(self, message: str, *actions: Action, status: int | None = None) -> None:
        super().__init__(message, *actions)
        self.status = status
        """The code of a refusal, from HTTP or from inside the reply."""


class Problem(Struct, frozen=True):
    """Something wrong with, or worth saying about, one place in the input."""

    message: str
    cure: str = ""
    file: str | None = None
    sheet: str | None = None
    row: int | None = None
    """As a spreadsheet counts: the file's first line is 1."""
    column: str | None = None
    value: str | None = None
    actions: tuple[Action, ...] = ()
    """The steps that carry out the cure."""

    def __str__(self) -> str:
        place = (
            self.file,
            self.sheet and f"sheet {self.sheet}",
            f"row {self.row}" if self.row else None,
            self.column and f'column "{self.column}"',
        )
        where = ", ".join(filter(None, place))
        return " ".join(filter(None, (where and f"{where}:", self.message, self.cure)))

    def error(self) -> InputError:
        """Return this as an error to raise."""
        return InputError(str(self), *self.actions)

    def to_dict(self) -> dict[str, object]:
        return asdict(self) | {"actions": [{"action": type(each).__name__, **asdict(each)} for each in self.actions]}
