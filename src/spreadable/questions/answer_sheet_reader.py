"""Reads a filled-in answer sheet."""

from os import PathLike
from pathlib import Path

from spreadable.actions import GiveOption
from spreadable.errors import InputError, Problem
from spreadable.evaluate.answers import EVERY, TABS, Answer, Answers, may_answer_for_all, merge_into
from spreadable.evaluate.subjects import KEYS
from spreadable.facts.fact import Level
from spreadable.facts.glossary import FACTS
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import Unreadable
from spreadable.files.tables.table_reader import read_grids
from spreadable.logic.columns import name_key

READ_ME = "Read me"
ALL = "(all)"
"""The label of the row that answers for every subject whose own cell is empty."""
NOT_ASKED = "·"
_NEW_SHEET = GiveOption("questions", "SHEET.xlsx")


def read_answers(path: str | PathLike[str]) -> Answers:
    answers = Answers(Path(path).name)
    grids = {name_key(grid.sheet or ""): grid for grid in read_grids(path)}
    tabs = [(level, grids[name_key(tab)]) for level, tab in TABS.items() if name_key(tab) in grids]
    if not tabs and name_key(READ_ME) not in grids:
        raise InputError(f"{answers.file} is not an answer sheet. Write one, and fill it in.", _NEW_SHEET)
    for level, grid in tabs:
        _read_tab(answers, level, [[cell or "" for cell in row] for row in grid.cells.rows()])
    return answers


def _read_tab(answers: Answers, level: Level, rows: list[list[str]]) -> None:
    """Add a tab's answers to `answers`. The header is the first row that names a fact, and order does not matter."""
    top = next((place for place, row in enumerate(rows) if any(cell in FACTS for cell in row)), None)
    if top is None or not set(KEYS[level][1:]) <= set(rows[top]):
        cure = "Restore its header row, or write a new sheet."
        raise Problem("This tab has lost its headers.", cure, answers.file, TABS[level], actions=(_NEW_SHEET,)).error()
    named = [row[rows[top].index("Farm")] for row in rows[top + 1 :]] if "Farm" in rows[top] else []
    answers.for_one_farm |= set(named) <= {"", ALL}
    for line, row in enumerate(rows[top + 1 :], top + 2):
        cells = {header: cell.strip() for header, cell in zip(rows[top], row, strict=True)}
        keys = tuple(cells.get(key, "") for key in KEYS[level])
        subject = EVERY if ALL in keys else keys
        for name, text in cells.items():
            if name in FACTS and text not in ("", NOT_ASKED):
                fact, value = FACTS[name], None
                try:
                    if subject == EVERY and not may_answer_for_all(fact):
                        raise Unreadable("This cannot be answered for all at once.", "Answer it row by row.")
                    value = read_value(fact, text)
                except Unreadable as error:
                    answers.problems.append(
                        Problem(error.message, error.cure, answers.file, TABS[level], line, name, text)
                    )
                if merge_into(answers.given[level].setdefault(subject, {}), {fact: Answer(text, value)}):
                    message = "An earlier row answers this differently, so it is unknown."
                    answers.problems.append(Problem(message, "Keep one.", answers.file, TABS[level], line, name, text))
