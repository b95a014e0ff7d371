"""A document as one page that needs no network."""

from collections.abc import Iterable
from typing import BinaryIO

from spreadable.reports.documents import Document
from spreadable.reports.maps.drawing import Drawing
from spreadable.reports.maps.svg import svg
from spreadable.reports.pages import PAGES


def write_html(document: Document, out: BinaryIO, pictures: Iterable[tuple[str, Drawing]] = ()) -> None:
    """The pictures come first, each under its heading."""
    page = PAGES.get_template("document.html").generate(document=document, pictures=pictures, svg=svg)
    out.writelines(part.encode() for part in page)
