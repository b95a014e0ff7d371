"""The budget as tables for the terminal."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from spreadable.actions import GiveOption, Save
from spreadable.logic.ranges import Range
from spreadable.nutrients.samples import rounded
from spreadable.phrases import PLAIN, Wording, labelled, plain
from spreadable.reports.budget.figures import K2O, NUTRIENTS, P2O5, Figure, N, pounds
from spreadable.reports.budget.summary import CAVEAT, KEY, UNITS, Account, Standing, Summary
from spreadable.reports.layout import columns, paragraph, table

SHOWN = 40


def lines(summary: Summary, wording: Wording = PLAIN, shown: int | None = SHOWN) -> Iterator[str]:
    """Tables of up to `shown` fields, or the arithmetic of the chosen ones."""
    yield from (plain(summary.title), summary.headline, UNITS)
    if summary.opened:
        for account in summary.worst_first:
            yield from _opened(account)
    else:
        yield from _tables(summary.worst_first, wording, shown)
    if summary.lacks:
        yield from ("", "What the budget lacks")
        yield from columns((lack.fact, f"{lack.question} For {lack.where}.") for lack in summary.lacks)
    for warning in summary.warnings:
        yield from ("", *paragraph(wording.said(labelled("Warning", warning))))
    yield from ("", CAVEAT)


def write_text(summary: Summary, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(summary, shown=None))


def _tables(accounts: Sequence[Account], wording: Wording, shown: int | None) -> Iterator[str]:
    yield from ("", "Nitrogen")
    yield from _nitrogen(accounts[:shown])
    yield from ("", "Phosphate and potash, highest soil test P first")
    yield from _minerals(sorted(accounts, key=lambda each: -(each.budget.soil_test.p_ppm or Range(0, 0)).high)[:shown])
    if shown and len(accounts) > shown:
        more = f"  Each table leaves out {len(accounts) - shown:,} more. A file lists every field."
        yield wording.hint(more, Save(".txt"), Save(".xlsx"))
    yield from (
        "",
        *paragraph(wording.hint(f"{KEY} Choose a field to see its arithmetic.", GiveOption("fields", "NAME"))),
    )


def _nitrogen(accounts: Sequence[Account]) -> Iterator[str]:
    rows = [["Field", "Crop", *(figure.heading for figure in N), "N standing", "Manure values"]]
    rows += [[each.name, each.crop, *_cells(each, N), _standing(each), each.basis] for each in accounts]
    return table(rows, figures=range(2, 2 + len(N)))


def _minerals(accounts: Sequence[Account]) -> Iterator[str]:
    headings = [figure.heading for figure in P2O5]
    rows = [["", "Soil P", "P2O5", *[""] * (len(P2O5) - 1), "Soil K", "K2O", *[""] * (len(K2O) - 1)]]
    rows += [["Field", "ppm", *headings, "ppm", *headings]]
    for each in accounts:
        test = each.budget.soil_test
        rows += [[each.name, rounded(test.p_ppm), *_cells(each, P2O5), rounded(test.k_ppm), *_cells(each, K2O)]]
    return table(rows, figures=range(1, len(rows[0])))


def _opened(account: Account) -> Iterator[str]:
    yield from ("", plain(f"{account.name} · {account.crop} · {_standing(account)}"))
    yield from columns([("Soil test", account.soil_test), ("Manure values", account.basis or "none")])
    for figures in NUTRIENTS.values():
        yield ""
        for figure in figures:
            yield from columns([(figure.label, pounds(account.amounts[figure]))])
            for step in account.steps(figure):
                yield from paragraph(step, indent=6)


def _cells(account: Account, figures: Sequence[Figure]) -> list[str]:
    return [pounds(account.amounts[figure]) for figure in figures]


def _standing(account: Account) -> str:
    return "OVER" if account.standing is Standing.OVER else account.standing.words
