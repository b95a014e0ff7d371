"""A document as plain text, for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Action, Save
from spreadable.phrases import PLAIN, Wording, plain
from spreadable.reports.document import Block, Card, Document, Heading, Item, Listing, Medium, Prose, Table
from spreadable.reports.renderers.text_tables import table_lines, wrapped_words

WIDTH = 118
_LEAD = 24


def text_lines(
    document: Document, wording: Wording = PLAIN, *, details: bool = False, every_row: bool = False
) -> Iterator[str]:
    """Yield the lines of `document`. Long tables and lists are cut short, unless `details` or `every_row` is set."""
    yield from _Typist(wording, details, every_row or details).document(document)
    if document.footer:
        yield from ("", *_wrap(document.footer))


class _Typist(Struct, frozen=True):
    wording: Wording
    details: bool
    every_row: bool

    def document(self, document: Document) -> Iterator[str]:
        yield from (self.wording.paint(line, None) for line in _wrap(document.title))
        for words in filter(None, (document.byline, document.note)):
            yield from _wrap(words)
        for block in document.drawn(Medium.TEXT, details=self.details):
            yield from self._block(block)

    def _block(self, block: Block) -> Iterator[str]:
        match block:
            case Document():
                yield from ("", *self.document(block))
            case Heading():
                yield from self._heading(block.text)
            case Prose():
                yield from self._said(f"{block.text} {block.link}".rstrip(), block.actions)
            case Listing():
                items = block.items if self.every_row else block.items[: block.shown]
                yield from (
                    *self._heading(block.title),
                    *self._items(items),
                    *self._more(len(block.items) - len(items)),
                )
            case Card():
                yield f"{self.wording.paint(block.badge.upper(), block.tone)}  {plain(block.title)}"
                yield from self._items(block.lines)
            case Table():
                yield from self._table(block)

    def _heading(self, text: str) -> list[str]:
        return ["", self.wording.paint(plain(text), None)] if text else []

    def _items(self, items: Iterable[Item]) -> Iterator[str]:
        for lead, words, actions in items:
            first, rest = (f"  {plain(lead):<{_LEAD - 1}} ", " " * (_LEAD + 2)) if lead else ("  ", "    ")
            for line in words.split("\n"):
                yield from self._said(line, actions, first, rest)
                first = rest

    def _said(self, text: str, actions: Sequence[Action], first: str = "", rest: str = "") -> list[str]:
        """Wrap `text`, but not the command that follows it, so that it can be pasted."""
        lines = _wrap(text, first, rest)
        if not actions or not (command := plain(self.wording.cure(text, actions).removeprefix(text))):
            return lines
        fits = len(lines[-1] + command) <= WIDTH
        return [*lines[:-1], lines[-1] + command] if fits else [*lines, rest + command.lstrip()]

    def _more(self, count: int) -> list[str]:
        more = f"  And {count:,} more. A workbook or a page lists them."
        return [self.wording.hint(more, Save(".xlsx"), Save(".html"))] if count else []

    def _table(self, whole: Table) -> Iterator[str]:
        table = whole if self.every_row else replace(whole, rows=whole.rows[: whole.shown])
        if table.brief and not self.details:
            table = table.only(table.brief)
        yield from self._heading(table.title)
        yield from self._said(table.about, table.actions) if table.about else ()
        yield from table_lines(table, WIDTH)
        yield from self._more(len(whole.rows) - len(table.rows))


def _wrap(text: str, first: str = "", rest: str = "") -> list[str]:
    text = plain(text)
    lines = [(first + text).rstrip()]
    if text.strip() and len(lines[0]) > WIDTH:
        lines = wrapped_words(text, WIDTH, first, rest)
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]
