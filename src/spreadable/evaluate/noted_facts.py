"""What a row's note tells of the ground or the method. A note settles nothing: it puts what is stated in doubt."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from spreadable.evaluate.layering import either
from spreadable.facts import soil, surroundings, work
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.judging.known import Known, column_of
from spreadable.logic.columns import Mask, Numbers
from spreadable.logic.ranges import Range

_STEMS = (
    "rock ledge outcrop limestone dolomite thin shallow well sink swallet crevice fractur karst quarry creek stream "
    "river lake pond ditch waterway inlet wetland marsh swamp setback top surface broadcast splash inj kni toolbar "
    "incorp work till disk disc chisel plow deep"
)
"""Every note that a pattern below can match holds one of these."""
_NEAR = (
    r"(?:up to|next to|close to|edge of|near|beside|along(?:side)?|around|against|by|through|thru|across|into|over"
    r"|(?:ft|feet|') (?:\w+ )?(?:from|of|to|off)|setbacks? (?:at|from|on))(?: \w+){0,2}? "
)
_A_WELL = (
    r"(?:(?:the|an?|old|new|house|barn|farm|private|abandoned|open|to|near|around|by|beside|from|of) |'s )"
    r"wells?(?![ -](?:drained|known|worked|\w+ed\b))|^wells?(?= (?:in|at|on|is|near|\d+)\b)|well ?(?:head|casing|cap)"
)
_FEATURES = {
    soil.bedrock_ft: (
        r"(?<!\ba )(?:bed)?rock(?! (?:co|county|river|pile|pick\w*))|rocks (?:showing|exposed|sticking)|ledge\w*"
        r"|outcrop\w*|limestone|dolomite|(?:thin|shallow) (?:soil|ground|spots?)"
        r"|soil (?:is |was )?(?:\w+ )?(?:thin|shallow)"
    ),
    surroundings.private_well_ft: _A_WELL,
    surroundings.community_well_ft: r"(?:city|village|town|municipal|community|public) wells?",
    surroundings.conduit_ft: r"sink ?holes?|swallets?|crevices?|fractured?s?|karst|quarry",
    surroundings.stream_ft: rf"{_NEAR}(?:creek|stream|river)",
    surroundings.lake_ft: rf"{_NEAR}(?:lake|(?<!manure )pond)",
    surroundings.water_conduit_ft: rf"{_NEAR}(?:ditch|waterway|inlet)s?",
    surroundings.wetland_ft: rf"{_NEAR}(?:wetland|marsh|swamp)s?",
}
_A_PLACE = r"(?! (?:road|rd|lane|ln|field|farm|place|pit)\b)"
_NOT = (
    r"(?:\b(?:no(?!.?till| prob| issue| trouble)|not|never|without|forgot|missed|ignored|unable)"
    r"|n't|\b(?:did|could|was|ca)nt)\b"
)
_KEPT_OFF = (
    r"\b(?:(?:stay\w*|kept|keep) (?:back|off|out|clear)|away|avoid\w*|skip\w*|setbacks?|buffer\w*|flag\w*|pick\w*)\b"
)
_BELOW = r"(?:inject|knif|incorp|work|till|dis[ck]|chisel|plow)\w*"
_METHODS = {
    rf"\b(?:left|leave|lay\w*|sat|sitting|spread|went|put|ran)(?: \w+){{0,2}} on (?:top|(?:the )?surface)\b(?! of)"
    rf"|{_NOT}(?: (?:to|be|get|got|it|yet|able|time))* (?:inject|knif|incorp|{_BELOW}(?: it)? in\b)"
    r"|^on top$|\bunincorp|\btop.?dress"
    r"|\b(?:knives|injectors?|toolbar) (?:\w+ )?(?:up|out|off|broke\w*|plugged|raised|lifted)\b": ("surface",),
    r"\b(?:broadcast|splash|surface(?! water| inlet))": ("surface", "incorporated"),
    r"\b(?:injected|knifed)\b": ("injected",),
    rf"\b(?:incorporated|(?!work|inject|knif){_BELOW} in|worked in)\b": ("incorporated",),
}
"""The first that matches says what the method may have been."""
_INCHES = r"(\d\d?(?:\.\d+)?) ?(?:in\b|inch\w*|\")"


def with_notes(known: Known) -> tuple[Known, Mask]:
    """Return `known` widened to hold what each row's note tells as well, and the rows in which that is a change.

    A distance or depth in the row's own cells stands, and so does its method unless the manure may have lain on top.
    """
    changed, notes = np.zeros(known.rows.size, np.bool_), known.rows.given(work.notes)
    every = "\n".join(notes.labels).lower()
    if not (stems := "|".join(each for each in _STEMS.split() if each in every)):
        return known, changed
    worth_reading = re.compile(stems).search
    told = {code: dict(_told(text)) for code, each in enumerate(notes.labels) if worth_reading(text := each.lower())}
    places = np.zeros(len(notes.labels), np.int64)
    places[list(told)] = np.arange(1, len(told) + 1)
    for fact in dict.fromkeys(fact for each in told.values() for fact in each):
        noted: Any = column_of(fact, [None, *(each.get(fact) for each in told.values())]).take(places[notes.codes])
        given: Any = known.rows.columns.get(fact) or fact.blanks(known.rows.size)
        is_weaker = ~known.came_from(fact, "the log", "the farm's log")
        if fact is work.depth_in:
            doubted, blank = (noted.high < given.low) | (noted.low > given.high), given
        elif isinstance(fact, NumberFact):
            doubted, blank = ~(given.low <= noted.low), Numbers(noted.low, noted.low + math.inf)
        else:
            on_top = noted.may_be(fact.bits("surface")) if fact is work.method else noted.stated
            doubted = (given.bits & noted.bits == 0) & (on_top | (given.stated & is_weaker))
            blank = column_of(fact, [fact.bits(*fact.blank or fact.options)]).take(places[notes.codes] * 0)
        doubted &= noted.stated & (isinstance(fact, ChoiceFact) | is_weaker)
        widened: Any = either(given, noted)
        known = known.replaced(fact, widened.where(given.stated, blank), "the row's note", doubted)
        changed |= doubted & given.stated
    return known, changed


def _told(note: str) -> Iterator[tuple[NumberFact | ChoiceFact, Range | int]]:
    note = " ".join(note.replace("\u2019", "'").split())
    clauses = [
        each.strip()
        for each in re.split(r"[;()]|[,.](?!\d)|\b(?:but|then|and(?= (?:\w+ed|spread|went|ran|hit|got)\b))\b", note)
    ]
    for fact, pattern in _FEATURES.items():
        if feet := [each for clause in clauses for each in _feet(pattern, clause)]:
            yield fact, Range.exactly(min(feet))
    if re.search(
        rf"{_NOT}(?: keep| the| any)* setbacks?\b(?! (?:issue|prob|need|req))|setbacks? (?:were |was )?{_NOT}", note
    ):
        yield surroundings.setbacks_kept, surroundings.setbacks_kept.bits("no")
    note = re.sub(r"\b(?:nothing|none|no manure)(?: \w+){0,2} on (?:the )?\w+", "", note)
    if re.search(rf"{_NOT} (?:pre.?till|tilled (?:first|before))", note):
        yield work.pre_tillage_in, Range.exactly(0)
    if methods := next((each for pattern, each in _METHODS.items() if re.search(pattern, note)), None):
        yield work.method, work.method.bits(*methods)
    if depth := re.search(rf"(?:inject|kni[fv]|incorp)[a-z ]{{0,16}}{_INCHES}|^{_INCHES} deep$", note):
        yield work.depth_in, Range.exactly(float(depth[1] or depth[2]))


def _feet(feature: str, clause: str) -> Iterator[float]:
    """Yield how near a clause says that a feature may have been, unless it denies it or says that it was kept off."""
    if found := re.search(rf"\b(?:{feature})\b{_A_PLACE}", clause):
        if figure := re.search(r"(?<![\d,])(\d[\d,]*(?:\.\d+)?) ?(?:ft\b|feet|foot|')", clause):
            yield 0 if re.search("<|within|under|less|inside", clause) else float(figure[1].replace(",", ""))
        elif bool(re.search(rf"{_NOT}(?: \w+){{0,3}}(?: from| to)? ?$", clause[: found.start()])) == bool(
            re.search(_KEPT_OFF, clause)
        ):
            yield 0
