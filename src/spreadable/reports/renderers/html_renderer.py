"""A document as one web page that needs no network and runs no script. Its templates stand beside this file."""

from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, BinaryIO
from xml.sax.saxutils import escape

import jinja2
from markupsafe import Markup

from spreadable import __version__
from spreadable.reports.document import TONES, Cell, Chart, Document, Medium, RichCell, Table

if TYPE_CHECKING:
    from spreadable.reports.drawing import Drawing

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("spreadable.reports.renderers", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_FITS_A_PHONE = 40
"""A table whose longest words add up to more letters is shown on a phone as a card for each row."""
_LONG = 24
"""A cell of more letters is wrapped."""


def write_html(document: Document, out: BinaryIO, *, details: bool = False) -> None:
    """Write `document`. With `details`, what can be folded away starts open."""
    numbers = count(1)
    page = _TEMPLATES.get_template("document.html").generate(
        document=document,
        details=details,
        version=__version__,
        tones=TONES,
        blocks_of=lambda each: list(each.drawn(Medium.HTML, details=details)),
        kind=lambda block: type(block).__name__,
        unique=lambda: next(numbers),
        table_html=_table,
        svg=lambda drawing: _svg(drawing, f"picture-{next(numbers)}"),
        chart_drawings=_chart_drawings,
    )
    out.writelines(part.encode() for part in page)


def _svg(drawing: "Drawing", name: str) -> Markup:
    from spreadable.reports.drawing import svg  # Loads Shapely.

    return svg(drawing, name)


def _chart_drawings(chart: Chart) -> "Iterable[Drawing]":
    from spreadable.reports.renderers.charts import chart_drawings  # Loads Shapely.

    return chart_drawings(chart)


def _table(table: Table) -> Markup:
    """Return a table's markup. This is several times quicker than the template is."""
    texts, right = table.texts, table.right
    columns = zip(table.columns, *texts, strict=True)
    letters = sum(2 + max(map(len, " ".join(set(column)).split()), default=0) for column in columns)
    labels = [f' data-label="{escape(header)}"' for header in table.columns]

    def cell_html(place: int, cell: Cell, text: str) -> str:
        tone = cell.tone if isinstance(cell, RichCell) else None
        style = " ".join(filter(None, (tone, "figure" if place in right else "long" * (len(text) > _LONG))))
        attributes = f' class="{style}"' * bool(style)
        return f"<td{labels[place]}{attributes}>{escape(text)}</td>" if text else "<td></td>"

    head = "".join(
        ('<th class="figure">' if place in right else "<th>") + f"{escape(header)}</th>"
        for place, header in enumerate(table.columns)
    )
    rows = [
        f"<tr>{''.join(map(cell_html, count(), cells, words))}</tr>\n"
        for cells, words in zip(table.all_rows, texts, strict=True)
    ]
    foot = f"<tfoot>{rows.pop()}</tfoot>" if table.total else ""
    stacks = ' class="stacks"' * (letters > _FITS_A_PHONE)
    return Markup(f"<table{stacks}><thead><tr>{head}</tr></thead>\n<tbody>{''.join(rows)}</tbody>{foot}</table>")
