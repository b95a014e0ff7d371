"""A report for the terminal."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from spreadable.actions import Action
from spreadable.auditing.checked_log import Report, workings
from spreadable.errors import Problem
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.outcomes import Doubt, Verdict
from spreadable.law.rule import Kind
from spreadable.reports.digest import DISCLAIMER, Digest, Line, Section, headline, spoken
from spreadable.reports.layout import columns, paragraph, plain

SHOWN, SHOWN_IF_ROUTINE, PROBLEMS_SHOWN = 25, 6, 30

Paint = Callable[[str, Verdict | None], str]
"""Sets off a heading, or a verdict's name."""
Cure = Callable[[str, Iterable[Action]], str]
"""Adds to a sentence how to carry out its actions."""


def lines(report: Report, paint: Paint = lambda text, _: text, cure: Cure = lambda text, _: text) -> Iterator[str]:
    digest = Digest(report, SHOWN, SHOWN_IF_ROUTINE)
    yield paint(headline(report), None)
    yield digest.checked
    yield from (line.words for line in digest.remarks(Kind.NOTE))

    def block(title: str, body: Iterable[str]) -> Iterator[str]:
        if body := list(body):
            yield from ("", paint(title, None), *body)

    yield from block("Could not be read, and counted as unknown", troubles(report.problems, cure))
    for section in digest.sections:
        yield from block(f"{section.heading.title} ({section.count:,})", _section(section, paint))
    yield from block("Legal, but worth a look", _table(digest.remarks(Kind.CAUTION)))
    yield from block("To find out, most decisive first", _questions(digest))
    lacks = [cure(str(each), each.actions) for each in workings(report).missing] if digest.questions else ()
    yield from block("The farm file lacks", (line for each in lacks for line in paragraph(each, indent=2)))
    yield from block("Duties that remain, which no program can test", _table(digest.remarks(Kind.DUTY)))
    yield from block("Warnings", troubles(report.warnings, cure))
    for table in workings(report).tables:
        yield from block(
            plain(f"Read from {table.file}{f', sheet {table.sheet}' if table.sheet else ''}"), _account(table)
        )
    yield from ("", DISCLAIMER)


def troubles(problems: list[Problem], cure: Cure) -> Iterator[str]:
    for problem in problems[:PROBLEMS_SHOWN]:
        yield from paragraph(cure(str(problem), problem.actions), indent=2)
    if len(problems) > PROBLEMS_SHOWN:
        yield f"  And {len(problems) - PROBLEMS_SHOWN:,} more. --format json lists them."


def _section(section: Section, paint: Paint) -> Iterator[str]:
    heading = section.heading
    label = paint(("suspect" if heading.doubt is Doubt.SUSPECT else spoken(heading.verdict)).upper(), heading.verdict)
    if heading.advice and section.count > 1:
        yield heading.advice
    said: dict[tuple[Line, ...], str] = {}
    for entry in section.entries:
        first = said.setdefault(tuple(entry.lines), entry.result.id) if len(entry.lines) else entry.result.id
        repeats = first != entry.result.id and heading.verdict is not Verdict.ALLOWED
        yield f"{label}  {plain(entry.title + f' (as row {first})' * repeats)}"
        yield from () if repeats else _table(entry.lines)
    if section.count > len(section.entries):
        yield f"And {section.count - len(section.entries):,} more. -o FILE.xlsx or -o FILE.html lists them."


def _questions(digest: Digest) -> Iterator[str]:
    if questions := digest.questions:
        yield from _table(questions)
        if workings(digest.report).log.tables:
            yield "--questions SHEET.xlsx writes these as a sheet to fill in, and --answers SHEET.xlsx reads it back."
        else:
            yield "Answer each with --set FACT=VALUE."


def _account(table: ParsedTable) -> Iterator[str]:
    understood = (
        header if list(facts) == [header] else f"{header} = {' and '.join(facts)}"
        for header, facts in table.understood.items()
    )
    yield from columns([("Understood", ", ".join(understood))])
    if table.ignored:
        yield from columns([("Ignored", f"{', '.join(table.ignored)}. --column THEIRS=OURS names a column.")])
    notes = list(table.notes.items())
    yield from columns((f"Row {table.lines[row]}", read) for row, read in notes[:SHOWN])
    if len(notes) > SHOWN:
        yield f"  And {len(notes) - SHOWN:,} more notes. -o FILE.xlsx shows what was read from each."


def _table(found: Iterable[Line]) -> Iterator[str]:
    return columns((line.lead, line.words) for line in found)


def write_text(report: Report, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(report))
