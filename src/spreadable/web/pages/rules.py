"""Each provision, with our reading and its evidence."""

from contextlib import suppress

from nicegui import ui

from spreadable.errors import InputError
from spreadable.law.books import Law
from spreadable.law.rule import NOT_YET_CHECKED, RECALLED, Provision
from spreadable.reports import reference
from spreadable.reports.digest import checked_against
from spreadable.web.desk import Desk
from spreadable.web.parts.forms import LOOK
from spreadable.web.parts.notices import box, empty, text

_OPENED = 4
_EVIDENCE = (
    "Each is a paraphrase, not the law's own words. Checked: read in the text itself. Corroborated: it agrees with "
    f"other sources. Recalled: a {NOT_YET_CHECKED}."
)


def show(desk: Desk) -> None:
    def draw() -> None:
        found = [each for each in _matching(law, search.value or "") if each.has_recalled or not unchecked.value]
        with listing.clear():
            if not found:
                empty("No provision matches", 'Try a citation such as "NR 151.075(11)", or a word such as "frozen".')
            for each in found:
                _provision(each, is_open=len(found) <= _OPENED)

    law, request = desk.law.load(), ui.context.client.request
    text("Rules", tag="h1")
    text(f"{checked_against(law)}. {_EVIDENCE}", "soft")
    with box("actions"):
        search = ui.input("Citation or words", value=request.query_params.get("find", ""), on_change=draw)
        search.props(f"{LOOK} clearable debounce=300")
        unchecked = ui.checkbox("Only what is not yet checked", on_change=draw)
    listing = box("card")
    draw()


def _matching(law: Law, wanted: str) -> list[Provision]:
    with suppress(InputError):
        return reference.find(law, wanted.strip() or None)
    return [each for each in law.provisions if wanted.lower() in f"{each.cite} {each.summary} {each.reading}".lower()]


def _provision(provision: Provision, *, is_open: bool) -> None:
    with box("provision", "details").props("open" * is_open):
        with box("", "summary"):
            text(provision.cite, tag="strong")
            evidence = RECALLED if provision.has_recalled else provision.evidence
            text(
                f"{provision.kind.value} · {evidence}",
                f"badge {'cannot-tell' if provision.has_recalled else 'allowed'}",
                "span",
            )
            text(provision.summary)
        text(f"Our reading: {provision.reading}" if provision.reading else "The text needed no choice of reading.")
        for figure in provision.figures:
            text(f"{figure}: {reference.about(figure)}", "soft small")
