"""Each provision, with the condition that runs, our reading and its evidence."""

from collections.abc import Sequence

from nicegui import ui

from spreadable.api.rule_books import ProvisionDetails, provision_details, read_law, rules
from spreadable.api.screens.rule_search import search_rules
from spreadable.law.rule import NOT_YET_CHECKED, RECALLED, Provision
from spreadable.logic.outline import Outline
from spreadable.web.app_state import AppState
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import after_typing
from spreadable.web.parts.panes import Pane
from spreadable.web.parts.widgets import LOOK, box, empty, text

_OPENED = 4
"""A search that finds no more provisions than this shows them unfolded."""
_EVIDENCE = (
    "Each is a paraphrase, not the law's own words. Checked: read in the text itself. Corroborated: it agrees with "
    f"other sources. Recalled: a {NOT_YET_CHECKED}."
)


async def show_rules(state: AppState) -> None:
    """Build the Rules page. A `find` in the URL fills the search box."""

    def matching(wanted: str) -> list[Provision]:
        return search_rules(read_law(**state.law), wanted)

    def draw(found: list[Provision]) -> None:
        if not (found := [each for each in found if each.has_recalled or not unchecked.value]):
            empty("No provision matches", 'Try a citation such as "NR 151.075(11)", or words such as "well setback".')
        with box(""):
            for each in found:
                _show_provision(state, each, is_open=len(found) <= _OPENED)

    async def refresh() -> None:
        await listing.show(state.workers.in_thread(matching, (search.value or "").strip().lower()), draw)

    every = await state.workers.in_thread(rules, **state.law)
    text("Rules", tag="h1")
    text(f"{every.headline} {_EVIDENCE}", "soft")
    with box("actions"):
        wanted = ui.context.client.request.query_params.get("find", "")
        search = ui.input("Citation or words", value=wanted, on_change=after_typing(refresh))
        search.props(f"{LOOK} clearable")
        unchecked = ui.checkbox("Only what is not yet checked", on_change=refresh)
    listing = Pane(Cures(), "card")
    await refresh()


def _show_provision(state: AppState, provision: Provision, *, is_open: bool) -> None:
    """Add a provision, folded. Its conditions are worded only once it is unfolded, since the law has hundreds."""

    def draw(details: ProvisionDetails) -> None:
        _show_outlines(details.conditions)
        text(f"Our reading: {details.reading}" if details.reading else "The text needed no choice of reading.")
        for figure in details.figures:
            text(figure, "soft small")

    async def unfold() -> None:
        await body.show(state.workers.in_thread(provision_details, provision), draw)

    with box("provision", "details").props("open" * is_open).on("toggle.once", unfold, []):
        with box("", "summary"):
            text(provision.cite, tag="strong")
            evidence, tone = (RECALLED, "cannot-tell") if provision.has_recalled else (provision.evidence, "allowed")
            text(f"{provision.kind.value} · {evidence}", f"badge {tone}", "span")
            text(provision.summary)
        body = Pane(Cures())


def _show_outlines(outlines: Sequence[Outline]) -> None:
    if outlines:
        with box("conditions", "ul"):
            for outline in outlines:
                _, words = next(outline.lines())
                with text(words, tag="li"):
                    _show_outlines(outline.parts)
