"""A log's questions one at a time, for a front end that keeps nothing but an answer sheet between them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from spreadable.api.checking import CheckInterview

Start = Callable[..., CheckInterview]
"""`interview`, with all its arguments but `answers`."""


class LogQuestion(NamedTuple):
    fact: str
    words: str
    about: str
    """The field, day or way of spreading that is meant."""
    note: str
    choices: tuple[str, ...]
    others: int
    """The number of other fields, days or methods for which the same answer may be given."""


def next_question(start: Start, sheet: Path | None) -> LogQuestion | None:
    """Return the most decisive question that `sheet` leaves open."""
    if not (prompt := start(answers=sheet).prompt):
        return None
    others = len(prompt.others) * prompt.may_stand_for_others
    return LogQuestion(prompt.fact.name, prompt.words, prompt.about, prompt.note, prompt.choices, others)


def answer_question(start: Start, sheet: Path | None, text: str, new_sheet: Path, *, for_all: bool) -> None:
    """Answer what `next_question` asked, and write that and the answers of `sheet` to `new_sheet`."""
    interview = start(answers=sheet)
    interview.reply(text, for_all=for_all)
    interview.report.save_questions(new_sheet)
