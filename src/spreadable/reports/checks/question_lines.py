"""The open questions of a check, each once, with the farms, fields or days that it is asked of."""

from spreadable.actions import SetFact
from spreadable.auditing.checked_log import CheckedLog
from spreadable.evaluate.subjects import NOT_STATED, Subject
from spreadable.facts.fact import Level
from spreadable.phrases import counted, spoken_date
from spreadable.questions.open_questions import Question
from spreadable.reports.document import (
    Item,
)

_SUBJECTS_NAMED = 6
_PLURALS = {
    Level.FARM: "farms",
    Level.FIELD: "fields",
    Level.CROP: "crops",
    Level.METHOD: "methods",
    Level.DAY: "days",
    Level.PASS: "applications",
    Level.RECORD: "crops",
}


def question_lines(checked: CheckedLog, *, several_farms: bool) -> list[Item]:
    """Return a line for each open question, most decisive first. One that settles several others replaces them."""
    settled = {fact for question in checked.questions if len(question.settles) > 1 for fact in question.settles}
    return [
        Item("", _asked(checked, question, several_farms), _answering(checked, question))
        for question in checked.questions
        if (question.fact not in settled or question.ranged) and len(question.settles) != 1
    ]


def _answering(checked: CheckedLog, question: Question) -> tuple[SetFact, ...]:
    """Return the action that answers `question`. There is none for a log, or for a fact of the farm's tables."""
    is_typed = not checked.logs.logs and question.fact.level is not Level.RECORD
    return (SetFact(question.fact.name, "VALUE"),) * is_typed


def _asked(checked: CheckedLog, question: Question, several_farms: bool) -> str:
    level = question.fact.level
    names = [name for subject in question.subjects if (name := _name(level, subject, several_farms))]
    which = f"{len(names):,} {_PLURALS[level]}" if len(names) > _SUBJECTS_NAMED else "; ".join(names)
    where = f" For {which}." if names and checked.size > 1 else ""
    settles = f" It settles {counted(len(question.settles), 'question')}." if question.settles else ""
    return f"{question.fact.question}{settles}{where}"


def _name(level: Level, subject: Subject, several_farms: bool) -> str:
    farm_name, *parts = subject
    if level is Level.PASS:
        parts = [f"row {parts[0]}"]
    elif level in (Level.CROP, Level.RECORD):
        parts = [" in ".join(part for part in parts if part != NOT_STATED)]
    elif level is Level.DAY and parts[0] != NOT_STATED:
        parts = [spoken_date(parts[0])]
    return ", ".join(part for part in [farm_name] * several_farms + parts if part not in ("", NOT_STATED))
