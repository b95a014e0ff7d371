"""The open questions as a workbook to fill in, which `questions.answer_sheet_reader` reads back."""

from collections import Counter
from collections.abc import Callable
from typing import BinaryIO

from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError
from spreadable.evaluate.answers import (
    DONT_KNOW,
    EVERY,
    MAY_NARROW,
    TABS,
    Answer,
    is_one_farm,
    may_answer_for_all,
    subject_key,
)
from spreadable.evaluate.subjects import KEYS, Subject
from spreadable.facts.fact import AnyFact, Level, NumberFact
from spreadable.facts.whole_farm import swqma_option
from spreadable.law.nr243 import swqma
from spreadable.phrases import counted
from spreadable.questions.answer_sheet_reader import ALL, NOT_ASKED, READ_ME
from spreadable.questions.open_questions import Question, choices
from spreadable.reports.document import Table
from spreadable.reports.renderers.workbook_renderer import HEADER, Spreadsheet, put, set_to_print, workbook

MOST_SUBJECTS = 20_000
_INSTRUCTIONS = (
    "Each tab asks only what could change a verdict. The most decisive questions are on the left.",
    "Fill in the yellow cells that you can. Pick from the list, or type a figure of your own. Grey cells need nothing.",
    f"The row marked {ALL} answers for every row below it. Give the usual answer there, and the exceptions beneath. "
    f'For an exception that you cannot answer, pick "{DONT_KNOW}".',
    "A green column is a short cut: one answer there settles others. Fill those in first, and check again.",
    "An answer fills blanks. It never overrules the log or the fields table.",
    "You need not finish. Check again with these answers, and write the questions to this same file: it keeps your "
    "answers, and drops the questions that no longer matter.",
)
_SWQMA_OPTIONS = [f"Near water, option {number} is to {words}." for number, (_, _, words, _) in swqma.OPTIONS.items()]
_BORDER = {"border": 1, "border_color": "#C9CED1", "num_format": "@"}

Cells = dict[Subject, dict[AnyFact, Answer | None]]
"""For each row of a tab, its cells: an answer to keep, or None for an open question."""


def write_answer_sheet(checked: CheckedLog, out: BinaryIO) -> None:
    evaluation = checked.evaluation
    one_farm = is_one_farm(evaluation.stated.unanswered, evaluation.jobs.answers)
    with workbook(out) as book:
        key = _SWQMA_OPTIONS if any(each.fact is swqma_option for each in checked.questions) else ()
        book.table(Table(READ_ME, ["How to answer"], [[line] for line in (*_INSTRUCTIONS, *key)]))
        for level, name in TABS.items():
            asked = [question for question in checked.questions if question.fact.level is level]
            match = subject_key(level, evaluation.stated.names.names, one_farm=one_farm)
            cells = _cells(asked, evaluation.jobs.answers.given[level], match, one_farm=one_farm)
            if len(cells) > MOST_SUBJECTS:
                raise InputError(
                    f"The tab {name} would need {len(cells):,} rows. Write a sheet for one farm at a time."
                )
            if any(cells.values()):
                settles = {question.fact: question.settles for question in asked}
                offered = {question.fact: question.choices for question in asked}
                facts = [
                    fact
                    for fact in dict.fromkeys([*offered, *(fact for row in cells.values() for fact in row)])
                    if any(fact in row for row in cells.values())
                ]
                columns = [
                    (fact, offered.get(fact) or choices(fact, evaluation.law.rules), settles.get(fact, ()))
                    for fact in facts
                ]
                _tab(book, level, columns, cells, one_farm=one_farm)


def _cells(
    asked: list[Question],
    kept: dict[Subject, dict[AnyFact, Answer]],
    key: Callable[[Subject], object],
    *,
    one_farm: bool,
) -> Cells:
    waiting: Counter[Subject] = Counter()
    cells: Cells = {EVERY: {}}
    spelt: dict[object, Subject] = {}
    for question in asked:
        for subject, count in question.subjects.items():
            if question.fact.level in MAY_NARROW or subject not in question.ranged:
                alone = one_farm and question.fact.level is Level.FARM
                cells.setdefault(EVERY if alone else subject, {})[question.fact] = None
                spelt[key(subject)] = subject
                waiting[subject] += count
                if may_answer_for_all(question.fact) and subject not in question.ranged:
                    cells[EVERY][question.fact] = None
    for subject, answers in kept.items():
        same = subject if subject == EVERY else spelt.pop(key(subject), subject)
        cells.setdefault(same, {}).update(answers)
    return {subject: cells[subject] for subject in sorted(cells, key=lambda each: (each != EVERY, -waiting[each]))}


def _tab(
    book: Spreadsheet,
    level: Level,
    columns: list[tuple[AnyFact, list[str], tuple[AnyFact, ...]]],
    cells: Cells,
    *,
    one_farm: bool,
) -> None:
    sheet = book.sheet(TABS[level])
    skipped = int(one_farm and level is not Level.FARM)
    keys = KEYS[level][skipped:]
    for column, key in enumerate(keys):
        put(sheet, 0, column, key, book.style(**HEADER))
        put(sheet, 1, column, key, book.style(**HEADER))
    sheet.set_column(0, len(keys) - 1, 16)
    sheet.set_column(len(keys), len(keys) + len(columns) - 1, 25)
    longest = 0
    for column, (fact, offered, settles) in enumerate(columns, len(keys)):
        words = _question(fact, settles, has_list=bool(offered))
        longest, fill = max(longest, len(words)), {"bg_color": "#2E6B4F"} if settles else {}
        put(sheet, 0, column, words, book.style(**HEADER | fill))
        put(sheet, 1, column, fact.name, book.style(**HEADER | fill | {"bold": False, "italic": True}))
        if offered:
            book.drop_down(sheet, column, 2, len(cells) + 1, [*offered, DONT_KNOW])
    sheet.set_row(1, options={"hidden": True})  # The facts' names, by which the sheet is read back.
    sheet.set_row(0, 15 * (longest // 22 + 2))

    for row, (subject, answers) in enumerate(cells.items(), 2):
        bold = subject == EVERY
        for column, text in enumerate([ALL] if bold else subject[skipped:]):
            put(sheet, row, column, text, book.style(bold=bold, num_format="@"))
        for column, (fact, _, _) in enumerate(columns, len(keys)):
            if fact not in answers:
                put(sheet, row, column, NOT_ASKED, book.style(bg_color="#E4E7E9", font_color="#8A9399", **_BORDER))
            elif answer := answers[fact]:
                put(sheet, row, column, answer.text, book.style(bold=bold, **_BORDER))
            else:
                yellow = "#FFE699" if bold else "#FFF9E3"
                put(sheet, row, column, None, book.style(bold=bold, bg_color=yellow, **_BORDER))
    sheet.freeze_panes(3, len(keys))
    set_to_print(sheet, 16 * len(keys) + 25 * len(columns), len(keys))


def _question(fact: AnyFact, settles: tuple[AnyFact, ...], *, has_list: bool) -> str:
    unit = fact.unit.symbol if isinstance(fact, NumberFact) and (fact.offers or not has_list) else ""
    return (
        fact.question
        + f" ({unit})" * bool(unit)
        + f" The tab {READ_ME} lists them." * (fact is swqma_option)
        + f" It settles {counted(len(settles), 'other column')}." * bool(settles)
    )
