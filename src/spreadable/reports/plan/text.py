"""A plan for the terminal."""

from dataclasses import replace
from typing import BinaryIO

from spreadable.planning.year.plan import Plan
from spreadable.reports.documents import Table, text
from spreadable.reports.plan.summary import document


def write_text(plan: Plan, out: BinaryIO) -> None:
    """The lines' conditions are long and much alike, so a number stands for each."""
    whole = document(plan)
    passes, *rest = whole.tables
    numbers = {words: number for number, words in enumerate(dict.fromkeys(row[-1] for row in passes.rows), 1)}
    brief = replace(passes, rows=[[*row[:-1], numbers[row[-1]]] for row in passes.rows])
    key = Table(
        "What the passes assume", {"No.": 0, "Conditions": 0}, [[number, words] for words, number in numbers.items()]
    )
    text.write_text(replace(whole, tables=[brief, key, *rest]), out)
