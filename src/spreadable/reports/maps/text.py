"""The restrictions as tables for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from spreadable.actions import Save
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import DISCLAIMER, PLAIN, Wording, plain
from spreadable.reports.layout import WIDTH, columns, paragraph
from spreadable.reports.maps.atlas import HEADER, OVERLAP, Atlas, Chapter, Row

SHOWN = 40
_NAME_WIDTH = 24


def lines(atlas: Atlas, wording: Wording = PLAIN, shown: int | None = SHOWN) -> Iterator[str]:
    """Up to `shown` fields for each job."""
    yield plain(f"{atlas.farm}: where manure may go")
    yield from (atlas.checked, "")
    yield from summary(atlas)
    yield from (
        "",
        "A letter stands for a rule, listed at the end. Spreadable acres and rates are rounded down.",
        OVERLAP,
    )
    for chapter in atlas.chapters:
        yield ""
        yield from paragraph(chapter.title)
        yield from paragraph(chapter.assumptions, indent=2)
        yield from _fields(atlas, chapter, wording, shown)
    for heading, notes in atlas.notes(wording).items():
        yield from ("", heading)
        for note in notes:
            yield from columns([(note.lead, note.words)]) if note.lead else paragraph(note.words, indent=2)
    yield from ("", DISCLAIMER)


def write_text(atlas: Atlas, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(atlas, shown=None))


def summary(atlas: Atlas) -> Iterator[str]:
    for row in (HEADER._replace(field="Job"), *(atlas.totals(each, each.title) for each in atlas.chapters)):
        yield from _hanging(f"  {row.spreadable:>10} {row.prohibited:>11} {row.unknown:>12}  ", row.field)


def _fields(atlas: Atlas, chapter: Chapter, wording: Wording, shown: int | None) -> Iterator[str]:
    fields = list(chapter.fields.values())
    is_open = chapter.acres(Verdict.ALLOWED) + chapter.acres(Verdict.CANNOT_TELL)
    if shown and not is_open and not any(each.max_rate.value for each in fields):
        yield from paragraph(f"Every acre is prohibited. {HEADER.why}: {atlas.totals(chapter).why}", indent=2)
        return
    yield from _table([HEADER, *map(atlas.row, fields[:shown]), atlas.totals(chapter)])
    if shown and len(fields) > shown:
        more = f"  The totals include {len(fields) - shown:,} more fields. A file lists them."
        yield wording.hint(more, Save(".txt"), Save(".xlsx"))


def _table(rows: Sequence[Row]) -> Iterator[str]:
    name_width = min(_NAME_WIDTH, max(len(row.field) for row in rows))
    widths = [max(map(len, column)) for column in zip(*(row[1:-1] for row in rows), strict=True)]
    for name, *figures, why in rows:
        if len(name) > name_width:
            yield f"  {plain(name)}"
        cells = "  ".join(figure.rjust(width) for figure, width in zip(figures, widths, strict=True))
        yield from _hanging(f"  {plain(name) * (len(name) <= name_width):<{name_width}}  {cells}  ", why)


def _hanging(lead: str, words: str) -> list[str]:
    wrapped = textwrap.wrap(words, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in wrapped] or [lead.rstrip()]
