"""Shows a result: its verdict, the paragraphs and figures behind it, and the ways out."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from nicegui import ui

from spreadable.api.screens.job_views import rate_limits, result_title
from spreadable.evaluate.result_parts import Remedy
from spreadable.evaluate.results import Result
from spreadable.facts.question_wording import spoken_need, spoken_needs
from spreadable.judging.outcomes import Finding, Outcome, Verdict
from spreadable.law.rule import NOT_YET_CHECKED
from spreadable.phrases import spoken, spoken_acres
from spreadable.web.parts.forms import label_of
from spreadable.web.parts.widgets import box, folded, text

Try = Callable[[Mapping[str, Any]], Any]
_ICONS = {
    Verdict.ALLOWED: "check_circle",
    Verdict.PARTLY_ALLOWED: "contrast",
    Verdict.CANNOT_TELL: "help",
    Verdict.PROHIBITED: "block",
}
_FOLDED = {
    Outcome.UNKNOWN: "Rules still open",
    Outcome.CAUTION: "Cautions",
    Outcome.MET: "Rules met",
    Outcome.DUTY: "Duties that remain",
}
_CITATIONS_SHOWN = 2
_RATE = re.compile(r"\d[\d,.]* (?:gal|ton)/ac")


def show_result(
    result: Result, assumes: str, title: str = "", try_: Try | None = None, uses: Callable[[], object] | None = None
) -> None:
    """Add the card for `result`, which holds under `assumes`. With `try_`, a click on a remedy gives it the facts.

    `uses` adds the page's own buttons, between the answer and its reasons.
    """
    with box(f"result {result.verdict}", "section").props("aria-label=Verdict"):
        with box("heading").props("role=status"):
            with box(f"badge {result.verdict}", "span"):
                ui.icon(_ICONS[result.verdict])
                text(spoken(result.verdict), tag="span")
            text(title, tag="strong")
        text(result_title(result), "for-job")
        _show_lines(result)
        _show_ways_out(result, try_)
        if uses:
            uses()
        with box("more small"):
            _show_the_rest(result, assumes)


def _show_lines(result: Result) -> None:
    """Add the answer, each cause once with its first paragraphs, and any limit on the rate that they do not give."""
    lines, starred = result.worded.lines, False
    rules = {each.citation: each.rule for each in result.findings if each.outcome in (Outcome.BROKEN, Outcome.UNKNOWN)}
    for place, (words, reason) in enumerate(lines):
        with box("finding" if place else "finding first"):
            text(words)
            cited = zip(reason.citations, reason.marked_citations, strict=True) if reason else ()
            for citation, marked in islice(cited, _CITATIONS_SHOWN):
                ui.link(marked, f"/rules?find={quote(rules.get(citation, citation))}", new_tab=True)
                starred |= marked != citation
    remedies = (*result.remedies, *result.partial_remedies)
    told = _RATE.findall(" ".join([*(each.text for each in lines), *(each.text for each in remedies[:1])]))
    for limit in rate_limits(result):
        if set(told).isdisjoint(_RATE.findall(limit)):
            text(limit, "small")
    if starred:
        text(f"* {NOT_YET_CHECKED.capitalize()}.", "soft small")


def _show_the_rest(result: Result, assumes: str) -> None:
    if result.needs:
        with folded(f"Still to find out ({len(result.needs)})"):
            text(f"{'; '.join(map(spoken_need, result.needs))}.")
    worst = [each for each in result.findings if each.outcome is Outcome.BROKEN or each.suspect]
    _fold_findings("Rules broken or in doubt", sorted(worst, key=lambda each: (each.suspect, -(each.acres or 0))))
    for outcome, heading in _FOLDED.items():
        _fold_findings(heading, [each for each in result.findings if each.outcome is outcome and each not in worst])
    with folded("The figures used"):
        for note in result.notes:
            text(note, "soft")
        for name, given in result.facts.items():
            text(f"{label_of(name)}: {given.value} ({given.origin})")
    text(assumes, "assumes")


def _fold_findings(heading: str, findings: Sequence[Finding]) -> None:
    """Add some findings under a fold. There may be a hundred, so they are drawn only when it is opened."""

    def fill() -> None:
        with listed.clear():
            for each in findings:
                with box("finding"):
                    ui.link(each.citation, f"/rules?find={quote(each.rule)}", new_tab=True)
                    text(each.message)

    if findings:
        with folded(f"{heading} ({len(findings)})").on("toggle", fill, args=[]):
            listed = box("pane")


def _show_ways_out(result: Result, try_: Try | None) -> None:
    remedies = (*result.remedies, *result.partial_remedies)
    advice = [each for each in result.advice if each.removesuffix(".") not in [remedy.text for remedy in remedies]]
    is_zoned = result.acres or any(each.setback for each in result.reasons)  # Then the lines say where to keep off.
    for remedy in [each for each in remedies if each.set or not is_zoned][:1]:
        _show_remedy(remedy, try_)
    for words in advice:
        text(words, "small")
    if others := [
        f"{each.field} ({spoken_acres(each.acres)} acres, {each.miles:g} mi)" for each in result.other_fields
    ]:
        text(f"No rule is broken on {', '.join(others)}.", "small")


def _show_remedy(remedy: Remedy, try_: Try | None) -> None:
    with box("remedy", "button" if try_ and remedy.set else "div") as control:
        text(remedy.text, tag="span")
        if remedy.needs:
            text(f"Still to find out: {spoken_needs(remedy.needs)}.", "soft small", "span")
    if try_ and remedy.set:
        control.on("click", partial(try_, remedy.set))
