"""`spreadable check`."""

from pathlib import Path
from typing import Annotated

import typer

from spreadable.cli.options import Books, Columns, EditionName, Format, Printed, Settings, by_ending, pairs
from spreadable.cli.progress import zoning
from spreadable.errors import InputError


def check(
    logs: Annotated[
        list[Path] | None, typer.Argument(metavar="[LOG]...", help="Spreadsheets, or - for standard input.")
    ] = None,
    fields: Annotated[Path | None, typer.Option(metavar="TABLE", help="A table of facts about each field.")] = None,
    farm: Annotated[
        Path | None, typer.Option("--farm", metavar="FARM", help="Judge each zone of the farm's map.")
    ] = None,
    settings: Settings = None,
    columns: Columns = None,
    questions: Annotated[Path | None, typer.Option(metavar="SHEET.xlsx", help="Write the open questions.")] = None,
    answers: Annotated[Path | None, typer.Option(metavar="SHEET.xlsx", help="Read a filled-in sheet.")] = None,
    rules: Books = None,
    edition: EditionName = "in-force",
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 unless everything is allowed.")] = False,
    printed: Printed = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write .xlsx, .html, .csv, .json or .txt; with --farm, .geojson or .gpkg.",
        ),
    ] = None,
) -> None:
    """Judge each application in a spreading log, or the one that --set describes."""
    from spreadable.checking.check import check
    from spreadable.cli import output as out
    from spreadable.files.saving import refuse_to_overwrite, saving
    from spreadable.reports.digest import headline

    inputs = [*(logs or ()), fields, farm]
    save = output and out.saver_for(output)
    if output:
        refuse_to_overwrite(output, [*inputs, answers])
    if questions:
        refuse_to_overwrite(questions, inputs)
        _refuse_to_lose_answers(questions, answers, output)

    with zoning() as progress:
        report = check(
            list(map(str, logs)) if logs else None,
            fields=fields,
            farm=farm,
            set=pairs("--set", settings),
            columns=pairs("--column", columns),
            answers=answers,
            rules=rules,
            edition=edition,
            progress=progress,
        )
    if save:
        save(report)
    if questions:
        from spreadable.reports.answer_sheet import write_answer_sheet

        with saving(questions) as file:
            write_answer_sheet(report, file)

    if printed or not output:
        out.show(report, printed or Format.TEXT)
    else:
        typer.echo(headline(report))
    if printed is Format.CSV or (output and not printed):
        out.show_troubles(report)
    out.echo((f"Wrote {path}" for path in (output, questions) if path), err=True)
    raise typer.Exit(2 if report.problems else int(strict and set(report.verdicts) != {"allowed"}))


def _refuse_to_lose_answers(questions: Path, answers: Path | None, output: Path | None) -> None:
    from spreadable.checking.answers import read_answers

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
