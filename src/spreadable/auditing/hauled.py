"""How much each application took in all."""

import numpy as np

from spreadable.facts.soil import field_acres
from spreadable.facts.work import acres, loads
from spreadable.judging.amounts import Measure
from spreadable.judging.judgement import Judgement
from spreadable.logic.columns import Numbers


def hauled(judgement: Judgement, measure: Measure) -> Numbers:
    """The total, or else the loads, or else the rate on the acres. With no acres, that is on all the open ground, and
    at most on the whole field."""
    first = judgement.runs.first
    rows = judgement.known.rows.take(first)
    whole = Numbers(np.nan_to_num(judgement.room.low[first]), rows[field_acres].high)
    total = rows[measure.rate] * rows.given(acres).where(rows.stated(acres), whole)
    for stated in (rows.given(loads) * rows.given(measure.load), rows.given(measure.total)):
        total = stated.where(stated.low > 0, total)
    return total
