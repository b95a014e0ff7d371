"""The one model of a report: a title and a list of blocks. Each of the four renderers can draw any document."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Flag, auto
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Action
from spreadable.errors import Problem
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import DISCLAIMER

if TYPE_CHECKING:
    from spreadable.reports.drawing import Drawing  # Loads Shapely.

TONES = {
    Verdict.PROHIBITED: ("#F8D7D2", "#8C1D0F"),
    Verdict.CANNOT_TELL: ("#FDF0C8", "#6B4E00"),
    Verdict.PARTLY_ALLOWED: ("#E8DEF2", "#50307A"),
    Verdict.ALLOWED: ("#D6EAF5", "#0B4F77"),
}
"""The fill and the ink of each tone. Red and blue stay apart for the colour-blind."""

Box = tuple[float, float, float, float]


class Medium(Flag):
    """What a document is drawn as."""

    NONE = 0
    TEXT = auto()
    HTML = auto()
    PDF = auto()
    WORKBOOK = auto()
    DRAWN = HTML | PDF
    FILES = DRAWN | WORKBOOK
    READ = TEXT | DRAWN
    ANY = TEXT | FILES


class Heading(Struct, frozen=True):
    text: str
    tone: Verdict | None = None
    """Its colour. An HTML page links from its top to each heading that has one."""


class Prose(Struct, frozen=True):
    """A paragraph."""

    text: str
    actions: tuple[Action, ...] = ()
    soft: bool = False
    """Whether it is small print."""
    link: str = ""
    """An address that follows it."""

    @classmethod
    def of(cls, problem: Problem, label: str = "") -> Self:
        return cls(f"{label}: {problem}" if label else str(problem), problem.actions)


class Item(NamedTuple):
    """A line of a list: some words, beside a `lead` such as a citation. The lead may be empty."""

    lead: str
    words: str
    actions: tuple[Action, ...] = ()

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls("", str(problem), problem.actions)


class Listing(Struct, frozen=True):
    """A list. One with no items is left out, title and all."""

    title: str
    items: Sequence[Item]
    shown: int | None = None
    """The most items that short text shows."""


class Card(Struct, frozen=True):
    """An answer: a badge such as a verdict, what it is about, and why."""

    badge: str
    tone: Verdict | None
    title: str
    lines: Sequence[Item] = ()
    details: Callable[[], Iterable[Item]] | None = None
    """More lines, which an HTML page folds away. Other media show them only when details are asked for."""

    def opened(self) -> Self:
        return replace(self, lines=[*self.lines, *self.details()], details=None) if self.details else self


class RichCell(NamedTuple):
    """A table's cell that is more than text or a number."""

    words: str
    tone: Verdict | None = None
    number: float | None = None
    """What a workbook holds in place of the words."""
    number_format: str = "General"


Cell = str | float | RichCell | None


class Table(Struct, frozen=True):
    """A table, and in a workbook a sheet. One with no rows is left out. The renderers choose the columns' widths."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    about: str = ""
    actions: tuple[Action, ...] = ()
    """Actions to offer after `about`."""
    brief: Sequence[str] = ()
    """The columns that short text shows, if not all."""
    shown: int | None = None
    """The most rows that short text shows."""
    figures: Sequence[str] = ()
    """The columns to right-align like numbers, although they hold text."""
    total: Sequence[Cell] = ()
    """A last row, which is always shown."""

    @property
    def all_rows(self) -> Sequence[Sequence[Cell]]:
        return [*self.rows, self.total] if self.total else self.rows

    @property
    def texts(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.all_rows]

    @property
    def right(self) -> set[int]:
        """The indices of the right-aligned columns."""
        numbers = {place for row in self.rows for place, cell in enumerate(row) if isinstance(cell, int | float)}
        return numbers | {place for place, header in enumerate(self.columns) if header in self.figures}

    def only(self, headers: Sequence[str]) -> Self:
        """Return it with only some of its columns."""
        places = list(map(self.columns.index, headers))
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, columns=headers, rows=rows, total=self.total and [self.total[place] for place in places])


class Plot(NamedTuple):
    """A chart's value for each category. Bars are stacked; a "possible" bar is hollow. None is not drawn."""

    name: str
    values: Sequence[float | None]
    kind: Literal["bar", "possible", "line", "mark"] = "bar"


class Chart(Struct, frozen=True):
    """Amounts from zero up, by category. Text leaves it out, so give its figures in a table too."""

    title: str
    unit: str
    categories: Sequence[str]
    plots: Sequence[Plot]
    sideways: bool = False
    """Whether the categories run down the page, as suits many names."""


class Picture(Struct, frozen=True):
    """A map or another drawing. Text and workbooks leave it out. Of several in a row, the first bears their title."""

    title: str
    drawing: "Drawing"


class FullPage(Struct, frozen=True):
    """A drawing that fills a PDF page of its own size. Any map in it is georeferenced, for use on a phone."""

    title: str
    drawing: "Drawing"
    map_frame: Box | None = None
    """The left, top, right and bottom of the map in the drawing."""
    ground: Box | None = None
    """Its west, south, east and north, in EPSG:3071."""


class PageBreak(Struct, frozen=True):
    """The end of a PDF's page."""


class Tabs(Struct, frozen=True):
    """Alternative documents. An HTML page shows them as tabs; the other renderers show each in turn."""

    prompt: str
    choices: "Sequence[tuple[str, Document]]"
    """A few words to show beside each one's title, and the document."""


class Part(Struct, frozen=True):
    """Blocks for some media. They are made only when they are drawn. See `only`, `detail` and `brief`."""

    make: "Callable[[], Iterable[Block | Part]]"
    media: Medium
    with_details: Medium
    """Its media when details are asked for."""


class Letterhead(NamedTuple):
    """The farm, permit number and planner at the head of a report."""

    farm: str = ""
    permit: str = ""
    planner: str = ""

    def __str__(self) -> str:
        parts = (self.farm, self.permit and f"Permit {self.permit}", self.planner and f"Planner: {self.planner}")
        return " · ".join(filter(None, parts))


class Document(Struct, frozen=True):
    """A report. To join reports, make them blocks of another: in a PDF each starts a page, and has a bookmark."""

    title: str
    blocks: "Sequence[Block | Part]"
    letterhead: Letterhead = Letterhead()
    note: str = ""
    """What the whole document rests on. It stands under the title, on every page of a PDF."""
    footer: str = DISCLAIMER

    @property
    def byline(self) -> str:
        """The letterhead, without the farm's name if the title begins with that."""
        head = self.letterhead
        return str(head._replace(farm="") if self.title.startswith(f"{head.farm}: ") else head)

    def drawn(self, medium: Medium, *, details: bool = False, empty: bool = False) -> "Iterator[Block]":
        """Yield the blocks that `medium` shows. With `empty`, also the tables and lists that hold nothing."""
        return (each for each in _drawn(self.blocks, medium, details) if empty or not _is_empty(each))


Block = Heading | Prose | Listing | Card | Table | Chart | Picture | FullPage | PageBreak | Tabs | Document
Blocks = Iterator[Block | Part]


def only(media: Medium, make: Callable[[], Iterable[Block | Part]]) -> Part:
    """Return blocks that only some `media` show."""
    return Part(make, media, media)


def detail(make: Callable[[], Iterable[Block | Part]], always: Medium = Medium.FILES) -> Part:
    """Return blocks that are shown when details are asked for, and `always` in some media."""
    return Part(make, always, Medium.ANY)


def brief(make: Callable[[], Iterable[Block | Part]]) -> Part:
    """Return blocks that only short text shows."""
    return Part(make, Medium.TEXT, Medium.NONE)


def _drawn(blocks: Iterable[Block | Part], medium: Medium, details: bool) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Part():
                if medium & (block.with_details if details else block.media):
                    yield from _drawn(block.make(), medium, details)
            case Tabs() if medium is not Medium.HTML:
                yield from (document for _, document in block.choices)
            case Card() if details and medium is not Medium.HTML:
                yield block.opened()
            case _:
                yield block


def _is_empty(block: Block) -> bool:
    match block:
        case Table(rows=[]) | Listing(items=[]) | Chart(categories=[]):
            return True
    return False


def cell_text(cell: Cell) -> str:
    if isinstance(cell, RichCell):
        return cell.words
    return f"{round(cell, 2):,.10g}" if isinstance(cell, int | float) else cell or ""
