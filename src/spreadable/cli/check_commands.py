"""`spreadable check`."""

from collections.abc import Iterator
from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo, echo_troubles, in_colour
from spreadable.cli.options import Format, Pairs, by_ending
from spreadable.cli.progress import zoning
from spreadable.cli.views import Views
from spreadable.errors import InputError

_VIEWS = Views("check", ".xlsx", ".html", ".csv", ".json", ".txt", ".geojson", ".gpkg")
_BEARING_ON_VERDICTS = ("fields", "farm", "settings", "columns", "rules", "edition", "local")


@click.command()
@click.argument("logs", metavar="[LOG]...", nargs=-1)
@click.option("--fields", type=Path, metavar="TABLE", help="A table of facts about each field.")
@click.option("--farm", type=Path, metavar="FARM", help="Judge each zone of the farm's map.")
@options.settings()
@options.columns
@click.option("--questions", type=Path, metavar="SHEET.xlsx", help="Write the open questions.")
@click.option("--answers", type=Path, metavar="SHEET.xlsx", help="Read a filled-in sheet.")
@click.option("--ask", is_flag=True, help="Ask the open questions here. With no log, about one application.")
@options.law
@click.option("--strict", is_flag=True, help="Exit with 1 unless everything is allowed.")
@options.printed
@options.output(".xlsx, .html, .csv, .json or .txt; with --farm, .geojson or .gpkg")
def check(
    logs: tuple[str, ...],
    fields: Path | None,
    farm: Path | None,
    settings: Pairs,
    columns: Pairs,
    questions: Path | None,
    answers: Path | None,
    ask: bool,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    strict: bool,
    printed: Format | None,
    output: Path | None,
) -> None:
    """Judge each application in a log, or the one that --set describes. A LOG of - is standard input."""
    from spreadable.checking.options import read_law
    from spreadable.evaluate.answers import Answers, read_answers
    from spreadable.files.job_logs import Inputs
    from spreadable.files.safe_writing import refuse_to_overwrite, saving
    from spreadable.files.settings import read_settings
    from spreadable.reports.digest import headline

    inputs = [*map(Path, logs), fields, farm]
    if ask and Path("-") in inputs:
        raise InputError("--ask reads your answers from standard input, so a log cannot come that way. Name its file.")
    _VIEWS.vet(output, [*inputs, answers])
    if questions:
        refuse_to_overwrite(questions, inputs)
        _refuse_to_lose_answers(questions, answers, output)

    law, stated = read_law(rules, edition, local), read_settings(settings)
    sheet, closing = read_answers(answers) if answers else Answers(), []
    with zoning() as progress:
        read = Inputs.read(law, list(logs) or None, fields=fields, farm=farm, columns=columns, progress=progress)
        if ask:
            from spreadable.questions.interview import Interview

            interview = Interview(read, stated, sheet)
        report = interview.report if ask else read.check(stated, sheet)
    if ask:
        from spreadable.cli import ask as terminal

        terminal.hold(interview)
        report, questions = interview.report, terminal.keep(interview, questions, answers, output)
        closing = terminal.how_to_repeat(interview, [*logs, *_options_to_repeat()], answers, questions)
    elif questions:
        from spreadable.reports.check.answer_sheet import write_answer_sheet

        with saving(questions) as file:
            write_answer_sheet(report, file)

    _VIEWS.deliver(report, printed, output, text=lambda: in_colour(report), brief=lambda: [headline(report)])
    if printed is Format.CSV or (output and not printed):
        echo_troubles(report.problems + report.warnings)
    echo([f"Wrote {questions}", *closing] if questions else closing, err=True)
    raise SystemExit(2 if report.problems else int(strict and set(report.verdicts) != {"allowed"}))


def _options_to_repeat() -> Iterator[str]:
    """Those given that bear on the verdicts, apart from --answers."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in _BEARING_ON_VERDICTS and (given := context.params[option.name]) not in (None, option.default):
            pairs = map("=".join, given.items()) if isinstance(given, dict) else None
            for value in pairs or (given if isinstance(given, tuple) else [given]):
                yield from (option.opts[0], str(value))


def _refuse_to_lose_answers(questions: Path, answers: Path | None, output: Path | None) -> None:
    from spreadable.evaluate.answers import read_answers

    by_ending(questions, {".xlsx": None})
    if output and output.resolve() == questions.resolve():
        raise InputError(f"-o and --questions both name {questions}. Give them a file each.")
    if questions.exists() and not (answers and answers.exists() and questions.samefile(answers)):
        try:
            filled = any(read_answers(questions).given.values())
        except InputError:
            raise InputError(f"{questions} exists, and is not an answer sheet. Choose another name.") from None
        if filled:
            raise InputError(
                f"{questions} holds answers. Add --answers {questions} to keep them, or choose another name."
            )
