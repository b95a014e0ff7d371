"""`spreadable check`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, Pairs, by_ending
from spreadable.cli.progress import zoning
from spreadable.errors import InputError


@click.command()
@click.argument("logs", metavar="[LOG]...", nargs=-1)
@click.option("--fields", type=Path, metavar="TABLE", help="A table of facts about each field.")
@click.option("--farm", type=Path, metavar="FARM", help="Judge each zone of the farm's map.")
@options.settings()
@options.columns
@click.option("--questions", type=Path, metavar="SHEET.xlsx", help="Write the open questions.")
@click.option("--answers", type=Path, metavar="SHEET.xlsx", help="Read a filled-in sheet.")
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
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    strict: bool,
    printed: Format | None,
    output: Path | None,
) -> None:
    """Judge each application in a log, or the one that --set describes. A LOG of - is standard input."""
    from spreadable.checking.check import check
    from spreadable.cli import output as out
    from spreadable.files.saving import refuse_to_overwrite, saving
    from spreadable.reports.digest import headline

    inputs = [*map(Path, logs), fields, farm]
    save = output and out.saver_for(output)
    if output:
        refuse_to_overwrite(output, [*inputs, answers])
    if questions:
        refuse_to_overwrite(questions, inputs)
        _refuse_to_lose_answers(questions, answers, output)

    with zoning() as progress:
        report = check(
            list(logs) or None,
            fields=fields,
            farm=farm,
            set=settings,
            columns=columns,
            answers=answers,
            rules=rules,
            edition=edition,
            local=local,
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
        click.echo(headline(report))
    if printed is Format.CSV or (output and not printed):
        out.show_troubles(report)
    out.echo((f"Wrote {path}" for path in (output, questions) if path), err=True)
    raise SystemExit(2 if report.problems else int(strict and set(report.verdicts) != {"allowed"}))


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
