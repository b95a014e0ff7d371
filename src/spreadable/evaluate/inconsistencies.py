"""Records that can be read, but do not add up."""

from collections.abc import Iterator

from spreadable.errors import Problem
from spreadable.evaluate.jobs import Jobs
from spreadable.facts.soil import WELL_OVER, silurian
from spreadable.facts.work import form, material, method, solids_pct
from spreadable.judging.amounts import too_many_acres
from spreadable.judging.completion import UNSPREAD_LIQUID
from spreadable.judging.judgement import Judgement
from spreadable.judging.overlap import SLACK
from spreadable.judging.runs import Runs
from spreadable.law.common import A2809_LIQUID, CAFO_SOLID
from spreadable.law.presumptions import outside_the_counties
from spreadable.logic.columns import Mask
from spreadable.logic.terms import Rows


def inconsistencies(jobs: Jobs, judgement: Judgement) -> Iterator[Problem]:
    def warn(rows: Mask, message: str, cure: str) -> Iterator[Problem]:
        return jobs.problems(judgement.runs.any(rows), message, cure)

    rows = Rows(judgement.size, judgement.known.rows.columns)
    yield from warn(
        judgement.clashing_rates,
        "The rate, and the total or loads over the acres, disagree. The range between them is judged.",
        "Correct whichever is wrong.",
    )
    yield from warn(
        too_many_acres(rows, SLACK),
        "More acres are logged than the field has, so either other ground was spread or the rate was higher.",
        "Check the acres of both.",
    )
    yield from warn(
        judgement.known.came_from(method, UNSPREAD_LIQUID),
        "Liquid cannot be stacked or grazed, so it may have been spread in any way.",
        "Correct the method, or the form.",
    )
    solids, forms = rows.given(solids_pct), rows.given(form).bits
    is_manure = rows[material].may_be(material.bits("manure"))
    for stated, tested, analysis in (
        ("solid", "liquid", solids.high <= A2809_LIQUID.value),
        ("liquid", "solid", solids.low >= CAFO_SOLID.value),
    ):
        message = (
            f"The manure is marked {stated}, but its solids content makes it {tested}. The rules for {tested} run."
        )
        yield from warn(is_manure & (forms == form.bits(stated)) & analysis, message, "Check the analysis.")
    batch = judgement.law.batch(rows)
    yield from warn(
        batch.mask(batch.surely(outside_the_counties)) & (rows.given(silurian).bits == silurian.bits("yes")),
        "The bedrock is given as Silurian in a county that the law does not list. NR 151.075 is applied.",
        "Check the county.",
    )


def impossible_acres(jobs: Jobs, rows: Rows, runs: Runs) -> Iterator[Problem]:
    """Yield a problem for each job whose acres are well over its field's."""
    message = "These acres are far more than the field has, so they count as unknown."
    return jobs.problems(runs.any(too_many_acres(rows, WELL_OVER)), message, "Correct them, or the field's.")
