"""A result: its verdict, the paragraphs and figures behind it, and the ways out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

from nicegui import ui

from spreadable.facts.glossary import EVERY_FACT
from spreadable.judging.outcomes import Finding, Outcome, Remedy, Result, Verdict
from spreadable.reports.digest import limit_lines, spoken, spoken_acres
from spreadable.web.parts.forms import label_of
from spreadable.web.parts.notices import box, text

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


def badge(verdict: Verdict) -> None:
    with box(f"badge {verdict}", "span"):
        ui.icon(ICONS[verdict])
        text(spoken(verdict), tag="span")


def show_result(result: Result, title: str = "", try_: Try | None = None) -> None:
    with box(f"result {result.verdict}", "section").props("aria-label=Verdict"):
        with box("heading").props("role=status"):
            badge(result.verdict)
            text(title, tag="strong")
        if result.acres and sum(map(bool, result.acres.values())) > 1:
            text(
                "Acres: "
                + ", ".join(
                    f"{spoken_acres(size)} {spoken(Verdict(name))}" for name, size in result.acres.items() if size
                )
            )
        for line in limit_lines(result):
            text(f"{line.lead}: {line.words}", "limit")
        worst = [each for each in result.findings if each.outcome is Outcome.BROKEN or each.suspect]
        if result.needs:
            text(f"Still to find out: {spoken_needs(result.needs)}.")
        _ways_out(result, try_)
        if worst:
            text("Why", tag="h3")
            _findings(sorted(worst, key=lambda each: (each.suspect, -(each.acres or 0))))
        for note in result.notes:
            text(note, "soft small")
        for outcome, heading in _FOLDED.items():
            if found := [each for each in result.findings if each.outcome is outcome and each not in worst]:
                with folded(f"{heading} ({len(found)})"):
                    _findings(found)
        with folded("The figures used"):
            for name, given in result.facts.items():
                text(
                    f"{label_of(EVERY_FACT[name])}: {given.value} ({given.origin.replace('--set', 'the form')})",
                    "small",
                )


def folded(summary: str) -> ui.element:
    with box("", "details") as details:
        text(summary, tag="summary")
    return details


def spoken_needs(needs: Sequence[str]) -> str:
    parts = [need.partition(" (row ") for need in needs[:_NEEDS_NAMED]]
    said = "; ".join(EVERY_FACT[name].label + f" (of {entry}" * bool(entry) for name, _, entry in parts)
    return said + f"; and {len(needs) - _NEEDS_NAMED} more" * (len(needs) > _NEEDS_NAMED)


def _findings(findings: Sequence[Finding]) -> None:
    for each in findings:
        with box("finding"):
            ui.link(each.citation, f"/rules?find={quote(each.rule)}", new_tab=True)
            text(each.message)


def _ways_out(result: Result, try_: Try | None) -> None:
    remedies = (*result.remedies, *result.partial_remedies)
    advice = [each for each in result.advice if each.removesuffix(".") not in [remedy.text for remedy in remedies]]
    if remedies or advice or result.other_fields:
        text("What helps", tag="h3")
    for remedy in remedies:
        _remedy(remedy, try_)
    for words in advice:
        text(words)
    for other in result.other_fields:
        text(
            f"{other.field}, {other.miles:g} mi away, has {spoken_acres(other.acres)} acres on which no rule is broken."
        )


def _remedy(remedy: Remedy, try_: Try | None) -> None:
    with box("remedy", "button" if try_ and remedy.set else "div") as control:
        text(remedy.text, tag="span")
        if remedy.needs:
            text(f"Still to find out: {spoken_needs(remedy.needs)}.", "soft small", "span")
    if try_ and remedy.set:
        control.on("click", partial(try_, remedy.set))
