"""The commands that need no farm file: `check`, `demo`, `rules` and `template`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

import click

import spreadable
from spreadable.api.new_files import year_to_plan
from spreadable.api.report_types import Report, RulesReport
from spreadable.cli import options
from spreadable.cli.flags import remember_farm
from spreadable.cli.options import Format, LawFlags, Outputs, Pairs
from spreadable.cli.printing import deliver, echo, echo_troubles, hides_troubles, zoning
from spreadable.errors import InputError

_BEARING_ON_VERDICTS = ("fields", "farm", "settings", "columns", "rules", "edition", "local")


@click.command()
@click.argument("logs", metavar="[LOG]...", nargs=-1)
@click.option("--fields", type=Path, metavar="TABLE", help="A table of facts about each field.")
@click.option("--farm", type=Path, metavar="FARM", callback=remember_farm, help="Judge each zone of the farm's map.")
@options.settings()
@options.columns
@click.option("--questions", type=Path, metavar="SHEET.xlsx", help="Write the open questions.")
@click.option("--answers", type=Path, metavar="SHEET.xlsx", help="Read a filled-in sheet.")
@click.option("--ask", is_flag=True, help="Ask the open questions here. With no log, about one application.")
@options.law
@click.option("--strict", is_flag=True, help="Exit with 1 unless everything is allowed.")
@options.details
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
    strict: bool,
    details: bool,
    printed: Format | None,
    output: Outputs,
    **law: Unpack[LawFlags],
) -> None:
    """Judge each application in a log, or the one that --set describes. A LOG of - is standard input."""
    inputs = [*map(Path, logs), fields, farm]
    if ask and Path("-") in inputs:
        raise InputError("--ask reads your answers from standard input, so a log cannot come that way. Name its file.")
    output.vet(Report, [*inputs, answers])
    if questions and questions.resolve() in map(Path.resolve, output.paths):
        raise InputError(f"-o and --questions both name {questions}. Give them a file each.")
    if questions:
        Report.vet_questions(questions, inputs, answers, force=output.force)

    given: dict[str, Any] = {"fields": fields, "farm": farm, "set": settings, "columns": columns, "answers": answers}
    closing: list[str] = []
    if ask:
        from spreadable.cli import ask as terminal

        with zoning() as progress:
            interview = spreadable.interview(list(logs) or None, progress=progress, **given, **law)
        terminal.hold(interview)
        report, questions = interview.report, terminal.keep(interview, questions, answers, output)
        closing = terminal.how_to_repeat(interview, [*logs, *_options_to_repeat()], answers, questions)
    else:
        with zoning() as progress:
            report = spreadable.check(list(logs) or None, progress=progress, **given, **law)
        if questions:
            report.save_questions(questions, force=output.force)

    deliver(report.detailed() if details else report, printed, output, brief=lambda: [report.headline])
    if hides_troubles(printed, output):
        echo_troubles("Problem", report.problems)
        echo_troubles("Warning", report.warnings)
    echo([f"Wrote {questions}", *closing] if questions else closing, err=True)
    raise SystemExit(2 if report.problems else int(strict and set(report.verdicts) != {"allowed"}))


def _options_to_repeat() -> Iterator[str]:
    """Yield the words of the given options that bear on the verdicts, apart from --answers."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in _BEARING_ON_VERDICTS and (given := context.params[option.name]) not in (None, option.default):
            pairs = map("=".join, given.items()) if isinstance(given, dict) else None
            for value in pairs or (given if isinstance(given, tuple) else [given]):
                yield from (option.opts[0], str(value))


@click.command()
@click.argument("folder", metavar="[DIR]", type=Path, default="demo")
@options.law
@options.details
@options.printed
def demo(folder: Path, details: bool, printed: Format | None, **law: Unpack[LawFlags]) -> None:
    """Write a made-up dairy's files and its farm file, and check its log."""
    log, farm = spreadable.demo(folder)
    click.echo(f"The dairy is made up. Its hauler's jobs: spreadable check {log} --farm {farm.path}", err=True)
    deliver(farm.check(log, details=details, **law), printed, Outputs())
    steps = (
        f"serve {farm.path}",
        f"plan {farm.path} --year {year_to_plan()} --years 5 --keep",
        f"report {farm.path} package --year {year_to_plan()} -o {folder / 'package.pdf'}",
    )
    heading = "Try next: the app with its map, a five-year plan, and the papers to hand in."
    echo(["", heading, *(f"  spreadable {step}" for step in steps)], err=True)


@click.command("rules")
@click.argument("citation", required=False)
@click.option("--unchecked", is_flag=True, help="A checklist of what is not yet checked against the official code.")
@options.law
@options.printed
@options.output(RulesReport.endings)
def list_rules(
    citation: str | None, unchecked: bool, printed: Format | None, output: Outputs, **law: Unpack[LawFlags]
) -> None:
    """List the provisions, or show those under a citation such as "NR 151.075(11)(b)3" or a rule's name."""
    deliver(spreadable.rules(citation, unchecked=unchecked, **law), printed, output)


@click.command()
@click.argument("file", type=Path)
@options.force()
def template(file: Path, force: bool) -> None:
    """Write a blank log: an .xlsx with drop-down lists, or a .csv."""
    spreadable.template(file, force=force)
    click.echo(f"Wrote {file}")


COMMANDS = (check, demo, list_rules, template)
