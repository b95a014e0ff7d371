"""One of the HTML reports, shown inside a page, with each citation linked to its rule."""

from nicegui import ui

from spreadable.law.books import Law
from spreadable.web.wording import for_the_page


class Report(ui.element, component="report.js"):
    def __init__(self, law: Law, page: bytes) -> None:
        """The page comes from our own templates, which escape every user's text."""
        super().__init__()
        self._props["page"] = for_the_page(page.decode())
        self._props["citations"] = sorted(
            {cite for each in law.provisions for cite in each.paragraphs}, key=len, reverse=True
        )
        self.classes("card")
