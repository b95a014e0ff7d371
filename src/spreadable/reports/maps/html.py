"""The restriction map as one page that needs no network and runs no script."""

from typing import BinaryIO

from spreadable.reports.maps.atlas import HEADER, OVERLAP, Atlas
from spreadable.reports.maps.cartography import Cartographer
from spreadable.reports.maps.svg import svg
from spreadable.reports.pages import PAGES


def write_html(atlas: Atlas, out: BinaryIO) -> None:
    page = PAGES.get_template("map.html").generate(
        atlas=atlas, maps=Cartographer(atlas), header=HEADER, overlap=OVERLAP, svg=svg
    )
    out.writelines(part.encode() for part in page)
