"""`spreadable check --ask`: the interview at a terminal. All of it goes to standard error."""

import io
import re
import shlex
import shutil
import string
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spreadable.api.checking import CheckInterview
from spreadable.api.report_types import Report
from spreadable.cli.options import Outputs
from spreadable.errors import InputError
from spreadable.facts.fact import ChoiceFact, Level, NumberFact
from spreadable.judging.outcomes import Verdict
from spreadable.logic.terms import NO_YES
from spreadable.logic.units import DATE
from spreadable.phrases import plain

if TYPE_CHECKING:
    from spreadable.questions.prompts import Prompt

LONGEST_MENU = 26
_WIDEST = 118
_HELP = (
    'Type an answer or pick one. "?" is don\'t know, "back" takes back the last answer, and "stop" ends the questions.'
)
_FOR_ALL = re.compile(r"(?i)(?:for )?all[:,]? +(.+)|(.+?),? +(?:for )?all")
_NOUNS = {Level.CROP: "crop", Level.METHOD: "way of spreading"}


def hold(interview: CheckInterview) -> None:
    """Ask until nothing is open, the user stops, or the input ends."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if not interview.prompt:
        _say("Nothing that could be asked would change a verdict.")
        return
    _say(_HELP)
    with suppress(EOFError, KeyboardInterrupt):
        while (prompt := interview.prompt) and _ask(interview, prompt):
            pass
    _say()
    _say(interview.report.headline, bold=True)


def _ask(interview: CheckInterview, prompt: "Prompt") -> bool:
    """Ask one question until it is answered, and return whether to go on."""
    menu = _menu(prompt)
    _show(interview, prompt, menu)
    while True:
        typed = _read(_hint(prompt, menu)) or prompt.default
        command = "" if typed in prompt.choices else typed.casefold()
        if command in ("stop", "quit", "q", "exit", "done"):
            return False
        if command in ("back", "undo") and interview.answered:
            interview.back()
            return True
        if not typed or command in ("back", "undo", "help"):
            _say(_HELP, indent=2)
            continue
        shared = _FOR_ALL.fullmatch(typed) if prompt.fact.level is not Level.PASS or prompt.others else None
        text = shared[1] or shared[2] if shared else typed
        try:
            taken = interview.reply(menu.get(text.casefold().rstrip(".)"), text), for_all=bool(shared))
        except InputError as error:
            _say(str(error), indent=2)
            continue
        taken = (taken or "don't know") + f", for all {len(prompt.others) + 1:,}" * bool(shared and prompt.others)
        if taken.casefold() != typed.casefold():
            _say(f"= {taken}", indent=2)
        return True


def _menu(prompt: "Prompt") -> dict[str, str]:
    """Return the choices by their keys: numbers, or letters where a number could itself be the answer."""
    choices = prompt.choices
    if not 1 < len(choices) <= LONGEST_MENU or choices == NO_YES or _lists_several(prompt):
        return {}
    has_figures = isinstance(prompt.fact, NumberFact) or any(each[0].isdigit() for each in choices)
    keys = string.ascii_lowercase if has_figures else map(str, count(1))
    menu = dict(zip(keys, choices, strict=False))
    return {} if any(each.casefold() in menu for each in choices) else menu


def _lists_several(prompt: "Prompt") -> bool:
    return isinstance(prompt.fact, ChoiceFact) and prompt.fact.several


def _show(interview: CheckInterview, prompt: "Prompt", menu: dict[str, str]) -> None:
    _say()
    if interview.has_log:
        verdicts = interview.report.verdicts
        unsettled = verdicts.count(Verdict.CANNOT_TELL)
        tally = f"({unsettled:,} of {len(verdicts):,} cannot tell)" * bool(unsettled)
        _say(f"{prompt.about}  {tally}".strip())
    elif prompt.about:
        _say(prompt.about)
    _say(prompt.words, bold=True)
    if prompt.note:
        _say(prompt.note, indent=2)
    for line in _in_columns([f"{key:>2}) {plain(choice)}" for key, choice in menu.items()]):
        click.echo(f" {line}", err=True)
    if prompt.others:
        level, more = prompt.fact.level, len(prompt.others)
        noun = _NOUNS.get(level, level.value)
        rest = f"the other {noun}" if more == 1 else f"the other {more:,} " + re.sub(r"^\w+", r"\g<0>s", noun)
        _say(
            f'Add "all" to answer for {rest} too.' if prompt.may_stand_for_others else f'"? all" skips {rest} too.',
            indent=2,
        )


def _in_columns(items: list[str]) -> Iterator[str]:
    """Return the lines of a menu. A long one goes down and then across."""
    width = max(map(len, items), default=0) + 2
    across = 1 if len(items) <= 7 else max(1, min(4, _width() // width))
    down = -(-len(items) // across)
    return ("".join(item.ljust(width) for item in items[row::down]).rstrip() for row in range(down))


def _hint(prompt: "Prompt", menu: dict[str, str]) -> str:
    fact = prompt.fact
    if prompt.default:
        return f"[{prompt.default}]"
    if prompt.choices == NO_YES:
        return "yes or no"
    if _lists_several(prompt):
        return f"any of {' '.join(prompt.choices)}"
    if isinstance(fact, NumberFact) and fact.unit is not DATE and not (prompt.note and not menu and not prompt.known):
        figure = f"a figure in {fact.unit.symbol}" if fact.unit.symbol else "a figure"
        return ", or ".join(["a letter"] * bool(menu) + [figure] + ['"none"'] * ("none" in fact.words))
    return ""


def keep(interview: CheckInterview, named: Path | None, sheet: Path | None, taken: Outputs) -> Path | None:
    """Save the answers in the file `named`, or else offer to. Return where they went.

    The offer may update the `sheet` that was read, but replaces no other file and avoids the paths in `taken`.
    """

    def is_free(path: Path) -> bool:
        return not path.exists() and path.resolve() not in map(Path.resolve, taken.paths)

    if named and _saved(interview.report, named, force=taken.force):
        return named
    if not interview.has_answers_to_save:
        return None
    fresh = next(filter(is_free, (Path(f"answers{f'-{number}' * (number > 1)}.xlsx") for number in count(1))))
    offered = sheet if sheet and sheet.suffix.lower() == ".xlsx" else fresh
    try:
        while True:
            _say(f"Save the answers in {offered}, so that they need not be asked again?")
            typed = _read("[yes], no, or another name").strip("\"'")
            if typed.casefold() in ("no", "n", "stop"):
                return None
            path = offered if typed.casefold() in ("", "yes", "y") else Path(typed.removesuffix(".xlsx") + ".xlsx")
            if path != offered and not is_free(path):
                _say(f"{path} is in use. Choose another name.", indent=2)
            elif _saved(interview.report, path):
                return path
    except (EOFError, KeyboardInterrupt):
        return fresh if _saved(interview.report, fresh) else None


def _saved(report: Report, path: Path, *, force: bool = False) -> bool:
    try:
        report.save_questions(path, force=force)
    except InputError as error:
        _say(str(error), indent=2)
        return False
    return True


def how_to_repeat(interview: CheckInterview, options: list[str], sheet: Path | None, saved: Path | None) -> list[str]:
    """Return lines with the command that gives the same verdicts with no questions, and the given `options`."""
    settings = None if interview.has_log else interview.as_settings()
    if settings is None:
        if interview.has_answers_to_save and not saved:
            return []
        settings, sheet = interview.job, saved or sheet
    if not interview.answered:
        return []
    command = ["spreadable", "check", *options, *(["--answers", str(sheet)] if sheet else [])]
    command += (word for name, text in settings.items() for word in ("--set", f"{name}={text}"))
    return ["", "To check this again with no questions:", plain("  " + " ".join(map(_quoted, command)))]


def _quoted(word: str) -> str:
    """Quote a word: with double quotes, which serve every shell, unless one would expand something in it."""
    if re.fullmatch(r"[\w./:=-]+", word):
        return word
    if sys.platform == "win32" or not re.search(r'["$`!\\]', word):
        return '"' + word.replace('"', '""') + '"'
    return shlex.quote(word)


def _read(hint: str) -> str:
    """Return a typed line. Raises `EOFError` at the end of the input."""
    click.echo(f"{hint} > ".lstrip(), nl=False, err=True)
    line = ""
    try:
        line = sys.stdin.readline()
    finally:
        if not (line.endswith("\n") and sys.stdin.isatty()):
            click.echo(plain(line.strip()), err=True)
    if not line:
        raise EOFError
    return line.strip()


def _say(text: str = "", *, indent: int = 0, bold: bool = False) -> None:
    lines = textwrap.fill(plain(text), _width(), initial_indent=" " * indent, subsequent_indent=" " * indent)
    click.secho(lines, bold=bold or None, err=True)


def _width() -> int:
    return min(shutil.get_terminal_size((_WIDEST, 24)).columns - 1, _WIDEST)
