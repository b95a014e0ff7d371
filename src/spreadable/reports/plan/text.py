"""A plan for the terminal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from spreadable.phrases import PLAIN, Wording
from spreadable.planning.year.plan import Plan
from spreadable.reports.documents import Table, text
from spreadable.reports.plan.summary import document


def lines(plan: Plan, wording: Wording = PLAIN) -> Iterator[str]:
    """The lines' conditions are long and much alike, so a number stands for each."""
    whole = document(plan)
    passes, *rest = whole.tables
    numbers = {words: number for number, words in enumerate(dict.fromkeys(row[-1] for row in passes.rows), 1)}
    brief = replace(passes, rows=[[*row[:-1], numbers[row[-1]]] for row in passes.rows])
    key = Table(
        "What the passes assume", {"No.": 0, "Conditions": 0}, [[number, words] for words, number in numbers.items()]
    )
    return text.lines(replace(whole, tables=[brief, key, *rest]), wording)


def write_text(plan: Plan, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(plan))
