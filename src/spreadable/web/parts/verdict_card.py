"""Shows a result: its verdict, the paragraphs and figures behind it, and the ways out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

from nicegui import ui

from spreadable.api.job_views import rate_limits
from spreadable.evaluate.result_parts import Remedy
from spreadable.evaluate.results import Result
from spreadable.facts.asking import spoken_need
from spreadable.judging.outcomes import Finding, Outcome, Verdict
from spreadable.law.rule import NOT_YET_CHECKED
from spreadable.phrases import spoken, spoken_acres
from spreadable.web.parts.forms import label_of
from spreadable.web.parts.widgets import box, folded, text

Try = Callable[[Mapping[str, Any]], Any]
ICONS = {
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
_NEEDS_NAMED = 5


def show_result(result: Result, assumes: str, title: str = "", try_: Try | None = None) -> None:
    """Add the card for `result`, which holds under `assumes`. With `try_`, a click on a remedy gives it the facts."""
    with box(f"result {result.verdict}", "section").props("aria-label=Verdict"):
        with box("heading").props("role=status"):
            with box(f"badge {result.verdict}", "span"):
                ui.icon(ICONS[result.verdict])
                text(spoken(result.verdict), tag="span")
            text(title, tag="strong")
        text(result.headline, "limit")
        acres = [f"{spoken_acres(size)} {spoken(verdict)}" for verdict, size in (result.acres or {}).items() if size]
        if len(acres) > 1:
            text(f"Acres: {', '.join(acres)}")
        for line in rate_limits(result):
            text(line, "limit")
        worst = [each for each in result.findings if each.outcome is Outcome.BROKEN or each.suspect]
        if result.needs:
            text(f"Still to find out: {spoken_needs(result.needs)}.")
        _show_ways_out(result, try_)
        _show_reasons(result)
        if worst:
            with folded(f"Rules broken or in doubt ({len(worst)})"):
                _show_findings(sorted(worst, key=lambda each: (each.suspect, -(each.acres or 0))))
        for note in result.notes:
            text(note, "soft small")
        text(assumes, "assumes")
        for outcome, heading in _FOLDED.items():
            if found := [each for each in result.findings if each.outcome is outcome and each not in worst]:
                with folded(f"{heading} ({len(found)})"):
                    _show_findings(found)
        with folded("The figures used"):
            for name, given in result.facts.items():
                text(f"{label_of(name)}: {given.value} ({given.origin})", "small")


def spoken_needs(needs: Sequence[str]) -> str:
    """Return the first few of `Result.needs` in words."""
    said = "; ".join(map(spoken_need, needs[:_NEEDS_NAMED]))
    return said + f"; and {len(needs) - _NEEDS_NAMED} more" * (len(needs) > _NEEDS_NAMED)


def _show_reasons(result: Result) -> None:
    rules = {each.citation: each.rule for each in result.findings if each.outcome in (Outcome.BROKEN, Outcome.UNKNOWN)}
    if result.reasons:
        text("Why", tag="h3")
    for reason in result.reasons:
        with box("finding"):
            text(reason.text)
            for citation, marked in zip(reason.citations, reason.marked_citations, strict=True):
                ui.link(marked, f"/rules?find={quote(rules.get(citation, citation))}", new_tab=True).classes("mr-2")
    if any(each.unchecked for each in result.reasons):
        text(f"* {NOT_YET_CHECKED.capitalize()}.", "soft small")


def _show_findings(findings: Sequence[Finding]) -> None:
    for each in findings:
        with box("finding"):
            ui.link(each.citation, f"/rules?find={quote(each.rule)}", new_tab=True)
            text(each.message)


def _show_ways_out(result: Result, try_: Try | None) -> None:
    remedies = (*result.remedies, *result.partial_remedies)
    advice = [each for each in result.advice if each.removesuffix(".") not in [remedy.text for remedy in remedies]]
    if remedies or advice or result.other_fields:
        text("What helps", tag="h3")
    for remedy in remedies[:1]:
        _show_remedy(remedy, try_)
    for words in advice:
        text(words)
    for other in result.other_fields:
        text(
            f"{other.field}, {other.miles:g} mi away, has {spoken_acres(other.acres)} acres on which no rule is broken."
        )


def _show_remedy(remedy: Remedy, try_: Try | None) -> None:
    with box("remedy", "button" if try_ and remedy.set else "div") as control:
        text(remedy.text, tag="span")
        if remedy.needs:
            text(f"Still to find out: {spoken_needs(remedy.needs)}.", "soft small", "span")
    if try_ and remedy.set:
        control.on("click", partial(try_, remedy.set))
