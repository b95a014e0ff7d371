"""Records that can be read, but do not add up."""

from collections.abc import Iterator

from spreadable.checking.log import Log
from spreadable.errors import Problem
from spreadable.facts.soil import field_acres, silurian
from spreadable.facts.work import acres, form, solids_pct
from spreadable.judging.judgement import Judgement
from spreadable.judging.overlap import SLACK
from spreadable.law.common import CAFO_SOLID
from spreadable.law.nr151.definitions import A2809_LIQUID
from spreadable.law.presumptions import outside_the_counties
from spreadable.logic.terms import Rows


def oddities(log: Log, judgement: Judgement) -> Iterator[Problem]:
    rows = Rows(judgement.size, judgement.known.rows.columns)
    yield from log.warnings(
        judgement.clashing_rates,
        "The rate, and the total or loads over the acres, disagree. The range between them is judged.",
        "Correct whichever is wrong.",
    )
    yield from log.warnings(
        rows.given(acres).low > rows.given(field_acres).high * SLACK,
        "More acres are logged than the field has, so either other ground was spread or the rate was higher.",
        "Check acres and field_acres.",
    )
    solids, forms = rows.given(solids_pct), rows.given(form).bits
    for stated, tested, analysis in (
        ("solid", "liquid", solids.high <= A2809_LIQUID.value),
        ("liquid", "solid", solids.low >= CAFO_SOLID.value),
    ):
        message = (
            f"The manure is marked {stated}, but its solids content makes it {tested}. The rules for {tested} run."
        )
        yield from log.warnings((forms == form.bits(stated)) & analysis, message, "Check the analysis.")
    yield from log.warnings(
        rows[outside_the_counties].may_be(outside_the_counties.bits("yes"))
        & (rows.given(silurian).bits == silurian.bits("yes")),
        "The bedrock is given as Silurian in a county that the law does not list. NR 151.075 is applied.",
        "Check the county.",
    )
