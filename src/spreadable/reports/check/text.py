"""A report for the terminal."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from spreadable.actions import GiveOption, NameColumn, Save, SetFact
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import Problem
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.outcomes import Doubt, Verdict
from spreadable.law.rule import Kind
from spreadable.phrases import DISCLAIMER, PLAIN, Wording, plain, spoken
from spreadable.reports.digest import Digest, Line, Section, headline
from spreadable.reports.layout import columns, paragraph

SHOWN, SHOWN_IF_ROUTINE, PROBLEMS_SHOWN = 25, 6, 30


def lines(checked: CheckedLog, wording: Wording = PLAIN) -> Iterator[str]:
    digest, paint = Digest(checked, SHOWN, SHOWN_IF_ROUTINE), wording.paint
    yield paint(headline(checked), None)
    yield digest.checked
    yield from map(wording.said, digest.assumed)
    yield from (line.words for line in digest.remarks(Kind.NOTE))

    def block(title: str, body: Iterable[str]) -> Iterator[str]:
        if body := list(body):
            yield from ("", paint(title, None), *body)

    yield from block("Could not be read, and counted as unknown", troubles(checked.problems, wording))
    for section in digest.sections:
        yield from block(f"{section.heading.title} ({section.count:,})", _section(section, wording))
    yield from block("Legal, but worth a look", _table(digest.remarks(Kind.CAUTION)))
    yield from block("To find out, most decisive first", _questions(digest, wording, has_log=bool(checked.logs.logs)))
    lacks = map(wording.said, checked.evaluation.farm.missing) if digest.questions else ()
    yield from block("The farm file lacks", (line for each in lacks for line in paragraph(each, indent=2)))
    yield from block("Duties that remain, which no program can test", _table(digest.remarks(Kind.DUTY)))
    yield from block("Warnings", troubles(checked.warnings, wording))
    for table in checked.logs.tables:
        yield from block(
            plain(f"Read from {table.file}{f', sheet {table.sheet}' if table.sheet else ''}"), _account(table, wording)
        )
    yield from ("", DISCLAIMER)


def troubles(problems: list[Problem], wording: Wording) -> Iterator[str]:
    for problem in problems[:PROBLEMS_SHOWN]:
        yield from paragraph(wording.said(problem), indent=2)
    if len(problems) > PROBLEMS_SHOWN:
        yield wording.hint(f"  And {len(problems) - PROBLEMS_SHOWN:,} more. The JSON lists them.", Save(".json"))


def _section(section: Section, wording: Wording) -> Iterator[str]:
    heading = section.heading
    label = wording.paint(
        ("suspect" if heading.doubt is Doubt.SUSPECT else spoken(heading.verdict)).upper(), heading.verdict
    )
    if heading.advice and section.count > 1:
        yield heading.advice
    said: dict[tuple[Line, ...], str] = {}
    for entry in section.entries:
        first = said.setdefault(tuple(entry.lines), entry.result.id) if len(entry.lines) else entry.result.id
        repeats = first != entry.result.id and heading.verdict is not Verdict.ALLOWED
        yield f"{label}  {plain(entry.title + f' (as row {first})' * repeats)}"
        yield from () if repeats else _table(entry.lines)
    if section.count > len(section.entries):
        more = f"And {section.count - len(section.entries):,} more. A workbook or a page lists them."
        yield wording.hint(more, Save(".xlsx"), Save(".html"))


def _questions(digest: Digest, wording: Wording, *, has_log: bool) -> Iterator[str]:
    if questions := digest.questions:
        yield from _table(questions)
        if has_log:
            yield wording.hint("These can be written as a sheet to fill in.", GiveOption("questions", "SHEET.xlsx"))
            yield wording.hint("Check again with the filled sheet.", GiveOption("answers", "SHEET.xlsx"))
        else:
            yield wording.hint("Answer each as a fact of the job.", SetFact("FACT", "VALUE"))


def _account(table: ParsedTable, wording: Wording) -> Iterator[str]:
    understood = (
        header if list(facts) == [header] else f"{header} = {' and '.join(facts)}"
        for header, facts in table.understood.items()
    )
    if table.tally.whole.rows:
        yield from paragraph(str(table.tally), indent=2)
    yield from columns([("Understood", ", ".join(understood))])
    if table.ignored:
        ignored = f"{', '.join(table.ignored)}. If one holds a fact, say which."
        yield from columns([("Ignored", wording.hint(ignored, NameColumn("THEIRS", "OURS")))])
    notes = list(table.notes.items())
    yield from columns((f"Row {table.lines[row]}", read) for row, read in notes[:SHOWN])
    if len(notes) > SHOWN:
        yield wording.hint(f"  And {len(notes) - SHOWN:,} more notes. A workbook shows each.", Save(".xlsx"))


def _table(found: Iterable[Line]) -> Iterator[str]:
    return columns((line.lead, line.words) for line in found)


def write_text(checked: CheckedLog, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(checked))
