"""An audit as one page that needs no network."""

from typing import BinaryIO

from spreadable.auditing.audit import Audit
from spreadable.reports.audit.pictures import field_maps, timeline, track_map
from spreadable.reports.audit.summary import document
from spreadable.reports.html import PAGES
from spreadable.reports.maps.svg import svg


def write_html(audit: Audit, out: BinaryIO) -> None:
    page = PAGES.get_template("audit.html").generate(
        document=document(audit),
        timeline=timeline(audit),
        maps=list(field_maps(audit)),
        tracks=[track_map(audit, each) for each in audit.tracked if each.spots],
        clean=sum(not each.spots for each in audit.tracked),
        svg=svg,
    )
    out.writelines(part.encode() for part in page)
