"""What a form starts with, and what it makes of a typed value or a dropped file."""

from collections.abc import Mapping
from pathlib import Path

from spreadable.evaluate.assumptions import GOOD_DAY, USUAL_WAYS
from spreadable.facts.fact import AnyFact
from spreadable.facts.forecast import today
from spreadable.facts.soil import bedrock_source, risk_rank
from spreadable.facts.whole_farm import swqma_option, wastewater_winter_rule
from spreadable.farm.kinds import TableKind
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import Unreadable
from spreadable.judging.timeline import crop_year_of
from spreadable.law.nr243 import swqma
from spreadable.planning.year.plan_terms import PlanFigures
from spreadable.store import import_preview
from spreadable.store.fact_text import spell
from spreadable.store.import_preview import Preview, preview
from spreadable.store.import_request import ImportRequest

_METHOD = "incorporated"
_OPTION_WORDS: dict[AnyFact, dict[str, str]] = {
    swqma_option: {number: f"{number}: {words}" for number, (_, _, words, _) in swqma.OPTIONS.items()},
    wastewater_winter_rule: {"nr243": "NR 243, as for manure", "nr214": "NR 214", "none": "it names none"},
    bedrock_source: {"map": "a map", "infield": "checks in the field", "none": "neither"},
    risk_rank: {"none": "not ranked"},
}


def unreadable(fact: AnyFact, typed: str | None) -> str | None:
    """Return why `typed` is no value of `fact`, or None if it is one. It is read as a spreadsheet's cell is."""
    try:
        read_value(fact, typed)
    except Unreadable as error:
        return str(error)
    return None


def option_words(fact: AnyFact) -> Mapping[str, str]:
    """Return words for those options of a fact that do not explain themselves."""
    return _OPTION_WORDS.get(fact, {})


def starting_job(sources: Mapping[str, str]) -> dict[str, str]:
    """Return a light pass of liquid manure, today and in good weather. `sources` gives the form of each source."""
    source = next((name for name, form in sources.items() if form != "solid"), "")
    return {
        **({"source": source} if source else {"form": "liquid"}),
        "rate_gal_ac": f"{PlanFigures().least_gal_ac:g}",
        "method": _METHOD,
        "date": today().isoformat(),
        **{fact.name: spell(fact, value) for fact, value in {**USUAL_WAYS[_METHOD], **GOOD_DAY}.items()},
    }


def present_crop_year() -> int:
    """Return the year of the crop that manure spread today would feed."""
    return crop_year_of(today())


def likely_kind(file: Path) -> str | None:
    """Return the kind, as `Farm.import_` takes it, that a file's name suggests."""
    kind = import_preview.likely_kind(file.name)
    return kind and kind.value


def preview_log(file: Path, facts: Mapping[str, object], columns: Mapping[str, str]) -> Preview:
    """Say what a check with no farm would make of a log, or why it would refuse it."""
    return preview(ImportRequest(None, TableKind.LOG, file, facts, columns))
