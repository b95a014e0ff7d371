"""Questions put one at a time, each chosen afresh from what the answers so far leave open. No terminal is assumed."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.evaluate.answers import Answer, Answers, is_one_farm
from spreadable.evaluate.evaluation import Evaluation
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, Fact
from spreadable.facts.forecast import today
from spreadable.facts.question_wording import question_ahead
from spreadable.facts.work import acres, date, method, rate_gal_ac, total_gal, total_ton
from spreadable.farm.names import Names
from spreadable.files.cells.values import read_cell, read_value, reader_for
from spreadable.files.cells.words import Unreadable
from spreadable.judging.amounts import RATES
from spreadable.judging.known import Settings, Value, words
from spreadable.logic.columns import Ints
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.questions.agenda import Agenda
from spreadable.questions.prompts import AMOUNTS, UNKNOWN, Prompt, Reply, is_unknown, read_amount

Evaluator = Callable[[Settings, Answers], Evaluation]
"""Evaluates the jobs in question under some settings and answers."""

_OVER_ACRES = re.compile(r"(?i)(.+?) (?:on|over) (.+?) ?(?:ac|acres?)")


class _Step(Struct, frozen=True):
    """Where an interview stands after some replies."""

    answers: Answers
    job: Reply = {}
    """The replies that describe the one application, where there is no log."""
    replies: Reply = {}
    """The latest answer for each of the other facts."""
    last: AnyFact | None = None


class Interview:
    """Show `prompt` and pass the reply to `answer`, until `prompt` is None. `evaluation` holds at any point."""

    def __init__(self, evaluator: Evaluator, settings: Settings, sheet: Answers) -> None:
        self._evaluator, self._settings, self._sheet = evaluator, settings, sheet
        first = evaluator(settings, sheet)
        self.has_log = bool(first.jobs.tables)
        tables = [*([first.jobs.fields.rows] if first.jobs.fields else []), first.farm.fields]
        self._fields = tuple(Names().adding(*(rows[soil.field] for rows in tables)))
        self._steps = [_Step(replace(sheet, for_one_farm=is_one_farm(first.stated.unanswered, sheet)))]

    @property
    def answered(self) -> int:
        return len(self._steps) - 1

    @property
    def has_answers_to_save(self) -> bool:
        """Whether any question has been answered, other than the opening ones that describe the job."""
        return bool(self._steps[-1].replies)

    @cached_property
    def evaluation(self) -> Evaluation:
        return self._evaluated(self._steps[-1].job, self._steps[-1].answers)

    @cached_property
    def prompt(self) -> Prompt | None:
        step = self._steps[-1]
        return self._opening or Agenda(self.evaluation, step.job).next(step.last)

    def answer(self, text: str, *, for_all: bool = False) -> Reply:
        """Answers the prompt, and with `for_all` its `others` too. Raises `Unreadable`, and then nothing changes."""
        step, prompt = self._steps[-1], self.prompt
        if prompt is None:
            raise ValueError("No question is open.")
        if self._opening:
            reply = _read_opening(prompt, text)
            step = replace(step, job=step.job | reply)
        else:
            if for_all and prompt.others and not (prompt.may_stand_for_others or is_unknown(text)):
                raise Unreadable("This cannot be answered for all at once.", "Answer for this one alone.")
            reply, subjects = prompt.read(text), [prompt.subject, *(prompt.others if for_all else ())]
            answers = step.answers.adding(prompt.fact.level, subjects, reply, self.evaluation.stated.names.names)
            answers = replace(answers, file=" or ".join(filter(None, (self._sheet.file, "your answers"))))
            step = replace(step, answers=answers, replies=step.replies | reply, last=prompt.fact)
        self._go_to([*self._steps, step])
        return reply

    def back(self) -> None:
        """Takes back the last reply, if there is one."""
        self._go_to(self._steps[:-1] or self._steps)

    @property
    def job(self) -> dict[str, str]:
        """The description of the one application, as settings."""
        return _texts(self._steps[-1].job)

    def as_settings(self) -> dict[str, str] | None:
        """Return every reply as a setting, or None if those settings would give different verdicts.

        That can happen with a farm file: a setting overrides the map, and says nothing of earlier applications.
        """
        replies = self._steps[-1].job | self._steps[-1].replies
        alike = np.array_equal(_zone_verdicts(self._evaluated(replies, self._sheet)), _zone_verdicts(self.evaluation))
        return _texts(replies) if alike else None

    @property
    def _opening(self) -> Prompt | None:
        told: dict[Fact[Any], Value | None] = {fact: each.value for fact, each in self._steps[-1].job.items()}
        return None if self.has_log else _opening(self._fields, {**told, **self._settings})

    def _evaluated(self, replies: Reply, answers: Answers) -> Evaluation:
        told: Settings = {fact: each.value for fact, each in replies.items() if each.value is not None}
        return self._evaluator({**self._settings, **told}, answers)

    def _go_to(self, steps: list[_Step]) -> None:
        for stale in ("prompt", "evaluation"):
            vars(self).pop(stale, None)
        self._steps = steps


def _texts(replies: Reply) -> dict[str, str]:
    return {fact.name: each.text for fact, each in replies.items() if each.value is not None}


def _zone_verdicts(evaluation: Evaluation) -> Ints:
    return np.concatenate([each.page.verdicts.verdict.codes for each in evaluation.pages()])


def _opening(fields: tuple[str, ...], told: Mapping[Fact[Any], Value | None]) -> Prompt | None:
    """Return the first thing that a job with no log lacks: its day, amount, method or field."""
    day = told.get(date)
    done = isinstance(day, Range) and day.high < day_number(today())
    if date not in told:
        return Prompt(date, "On what date is the spreading?", default="today")
    if not any(fact in told for fact in AMOUNTS):
        note = 'In gallons or tons: "13,500 gal" or "20 tons". Or give the whole: "400,000 gal on 35 acres".'
        return Prompt(rate_gal_ac, f"How much {'went' if done else 'will go'} on each acre?", note=note)
    if method not in told:
        return Prompt(method, method.question if done else question_ahead(method), method.options)
    return Prompt(soil.field, soil.field.question, fields) if fields and soil.field not in told else None


def _read_opening(prompt: Prompt, text: str) -> Reply:
    """Parse a reply to an opening question. It may give extra facts: "400,000 gal on 35 acres", or "injected 6 in"."""
    if prompt.fact in RATES:
        if (whole := _OVER_ACRES.fullmatch(text.strip())) and not any(map(is_unknown, whole.groups())):
            return read_amount(whole[1], (total_gal, total_ton)) | {
                acres: Answer(whole[2], read_value(acres, whole[2]))
            }
        return dict.fromkeys(RATES, UNKNOWN) | prompt.read(text)
    reply = prompt.read(text)
    if prompt.fact is method and reply[method] is not UNKNOWN:
        stated = read_cell(reader_for(method), text).values
        return {fact: Answer(words(fact, value), value) for fact, value in stated.items()}
    return reply
