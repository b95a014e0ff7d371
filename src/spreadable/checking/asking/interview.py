"""Questions put one at a time, each chosen afresh from what the answers so far leave open. No terminal is assumed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from spreadable.checking.asking.agenda import Agenda
from spreadable.checking.asking.answers import Answers, is_one_farm
from spreadable.checking.asking.job import opening, read_opening
from spreadable.checking.asking.prompts import Prompt, Reply, is_unknown
from spreadable.checking.inputs import Inputs, Settings, Unanswered
from spreadable.checking.report import Report, workings
from spreadable.facts.fact import AnyFact, Fact
from spreadable.files.cells.words import Unreadable
from spreadable.judging.known import Value
from spreadable.logic.columns import Ints


@dataclass(frozen=True)
class _Step:
    """Where an interview stands after some replies."""

    gather: Callable[[], Unanswered]
    """Is shared by the steps that describe the same job, so that a farm is zoned once."""
    answers: Answers
    job: Reply = field(default_factory=dict)
    """The replies that describe the one application, where there is no log."""
    replies: Reply = field(default_factory=dict)
    """The latest answer for each of the other facts."""
    last: AnyFact | None = None

    def report(self) -> Report:
        unanswered = self.gather()
        one_farm = is_one_farm(unanswered.case.stated.rows, self.answers)
        return unanswered.report(replace(self.answers, for_one_farm=one_farm))


class Interview:
    """Show `prompt` and pass the reply to `answer`, until `prompt` is None. `report` holds at any point."""

    def __init__(self, inputs: Inputs, settings: Settings, sheet: Answers) -> None:
        self._inputs, self._settings, self._sheet = inputs, settings, sheet
        self._steps = [_Step(self._gatherer({}), sheet)]

    @property
    def has_log(self) -> bool:
        return bool(self._inputs.sources)

    @property
    def answered(self) -> int:
        return len(self._steps) - 1

    @property
    def has_answers_to_save(self) -> bool:
        """The job's description is not among them: like a log, it is what the answers are about."""
        return bool(self._steps[-1].replies)

    @cached_property
    def report(self) -> Report:
        return self._steps[-1].report()

    @cached_property
    def prompt(self) -> Prompt | None:
        step = self._steps[-1]
        return self._opening or Agenda(workings(self.report), step.gather().case.stated.rows, step.job).next(step.last)

    def answer(self, text: str, *, for_all: bool = False) -> Reply:
        """Answers the prompt, and with `for_all` its `others` too. Raises `Unreadable`, and then nothing changes."""
        step, prompt = self._steps[-1], self.prompt
        if prompt is None:
            raise ValueError("No question is open.")
        if self._opening:
            reply = read_opening(prompt, text)
            step = replace(step, job=step.job | reply, gather=self._gatherer(step.job | reply))
        else:
            if for_all and prompt.others and not (prompt.may_stand_for_others or is_unknown(text)):
                raise Unreadable("This cannot be answered for all at once.", "Answer for this one alone.")
            reply, subjects = prompt.read(text), [prompt.subject, *(prompt.others if for_all else ())]
            answers = workings(self.report).answers.adding(prompt.fact.level, subjects, reply)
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
        """Every reply about the one application as a setting, or None if those would not be judged alike.

        They may not be on a farm: a setting overrides the map, and says nothing of the earlier applications.
        """
        replies = self._steps[-1].job | self._steps[-1].replies
        if not np.array_equal(
            _zone_verdicts(self._gatherer(replies)().report(self._sheet)), _zone_verdicts(self.report)
        ):
            return None
        return _texts(replies)

    @property
    def _opening(self) -> Prompt | None:
        told: dict[Fact[Any], Value | None] = {fact: each.value for fact, each in self._steps[-1].job.items()}
        return None if self.has_log else opening(self._inputs, {**told, **self._settings})

    def _gatherer(self, replies: Reply) -> Callable[[], Unanswered]:
        told: Settings = {fact: each.value for fact, each in replies.items() if each.value is not None}
        return cache(partial(self._inputs.gather, {**self._settings, **told}))

    def _go_to(self, steps: list[_Step]) -> None:
        for stale in ("prompt", "report"):
            vars(self).pop(stale, None)
        self._steps = steps


def _texts(replies: Reply) -> dict[str, str]:
    return {fact.name: each.text for fact, each in replies.items() if each.value is not None}


def _zone_verdicts(report: Report) -> Ints:
    return np.concatenate([each.page.verdicts.verdict.codes for each in workings(report).pages()])
