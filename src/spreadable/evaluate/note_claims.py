"""Finds what a note says of the rock, of how near the manure came to a well or water, and of the method."""

import re
from collections.abc import Iterator

from spreadable.facts import soil, surroundings, work
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.logic.ranges import Range

STEMS = (
    "rock ledge outcrop limestone dolomite thin shallow well sink swallet crevice fractures karst quarry creek stream "
    "river lake pond ditch waterway inlet wetland marsh swamp setback top surface broadcast splash inj kni toolbar "
    "incorp work till disk disc chisel plow deep"
)
"""Every note that makes a claim holds one of these."""

_CLAUSE_END = r"[;()]|[,.](?!\d)|\b(?:but|then|and(?= (?:\w+ed|spread|went|ran|hit|got)\b| \d))\b"
_NOT = (
    r"(?:\b(?:no(?!.?till| prob| issue| trouble)|not|never|without|forgot|missed|ignored|unable)"
    r"|n't|\b(?:did|could|was|ca)nt)\b"
)

_NEAR = (
    r"(?:up to|next to|close to|edge of|near|beside|along(?:side)?|around|against|by|through|thru|across|into|over"
    r"|(?:ft|feet|') (?:\w+ )?(?:from|of|to|off)|(?:setback|buffer)s? (?:at|from|on))(?: \w+){0,2}? "
)
_FEATURES = {
    soil.bedrock_ft: (
        r"(?<!\ba )(?<!big )rock(?! (?:river|pick\w*|stuck|in (?:the )?(?:pump|hose|tank)))|rocky knoll"
        r"|rocks (?:showing|exposed|sticking)|(?<!\bag )(?<!applied )(?<!spread )(?:limestone|dolomite)(?! lime)"
        r"|bedrock|ledge(?:s|y|rock)?|outcrop\w*|(?:thin|shallow) (?:soil|ground|spots?(?! in (?:the )?stand))"
        r"|soil (?:is |was )?(?:\w+ )?(?:thin|shallow)"
    ),
    surroundings.private_well_ft: (
        r"(?:(?:the|an?|old|new|house|barn|farm|private|abandoned|unmarked|open|to|near|around|by|beside|from|of) |'s )"
        r"wells?(?![ -](?:known|\w+ed\b))|^wells?(?= (?:in|at|on|is|near|\d+)\b)|well ?(?:head|casing|cap)"
    ),
    surroundings.community_well_ft: r"(?:city|village|town|municipal|community|public) wells?",
    surroundings.conduit_ft: r"sink ?holes?|swallets?|crevices?|fractures|karst|(?<!across from the )quarry",
    surroundings.stream_ft: rf"{_NEAR}(?:creek|stream|river)",
    surroundings.lake_ft: rf"{_NEAR}(?:lake|(?<!manure )pond)",
    surroundings.water_conduit_ft: rf"{_NEAR}(?:ditch|waterway|inlet)s?",
    surroundings.wetland_ft: rf"{_NEAR}(?:wetland|marsh|swamp)s?",
}
_REST_OF_A_NAME = (
    r" (?:road|rd|lane|ln|field|farm|place|pit|pile|ledge farm|dairy|valley|shore|michigan|co|county|[248]0$)\b"
)
_FEET = r"(?<![\d,.])(\d[\d,]{0,6}(?:\.\d+)?)\+? ?(?:ft\b|feet|foot|')(?! (?:of (?:hose|line|pipe)|along|long|wide))"
_KEPT_OFF = (
    r"\b(?:(?:stay\w*|kept|keep) (?:back|off|out|clear)|(?:go|went|drove) around|away|avoid\w*|skip\w*"
    r"|setbacks?|buffer\w*|flag\w*|marked|pick\w*)\b"
)
_NOT_KEPT_OFF = rf"{_NOT}(?:(?: \w+){{0,2}} {_KEPT_OFF}(?! (?:need|req))|(?: stay| keep| quite| even)? \d)"
_OF_EQUIPMENT = r"^(?:(?:ran |laid )?hose|parked|(?:got |hauled )?water from)\b|\bwell (?:pump|water)\b"
_MANURE_GOT_OUT = r"\b(?:spread|appl|inject|leak|spill|br[eo]|blew|burst|drain)"
_REASSURING = r"\bdeep to (?:bed)?rock|\bbedrock (?:depth )?(?:maps?|rules|verified|checked|ok)\b"
_LOOKED_IN_VAIN = r"\b(?:check|look)ed for [\w ]{1,40}\W+(?:none|nothing)\b"
_SETBACKS_BROKEN = (
    rf"{_NOT}(?: keep| the| any)* setbacks?\b(?! (?:issue|prob|need|req|viol|concern))"
    rf"|setbacks? (?:were |was )?{_NOT}(?! (?:needed|required))"
)

_TILLED = r"(?:worked|tilled|dis[ck]ed|chisel+ed|plowed)"
_WHEN_OR_WHERE = r" (?:the (?!same|next)|shop|pit|spring|fall)"
_METHODS = {
    r"\b(?:left|leave|lay\w*|sat|sitting|spread|went|put|ran)(?: \w+){0,3}(?<!cap)"
    r" on (?:top|(?:the )?surface)\b(?! of)|(?:^|\b(?:loads?|rest|headlands?|ends|some|manure) )on top\b(?! of)"
    rf"|{_NOT}(?: (?:to|be|get|got|it|yet|able|time)){{0,4}} "
    r"(?:inject|knif|incorp|(?:work|till|dis[ck]|chisel|plow)\w*(?: it)? in\b)|\bunincorp|\btop.?dress"
    r"|\b(?:knives|injectors?|toolbar) (?:\w+ )?(?:up|out|off|broke\w*|plugged|raised|lifted)\b"
    r"(?! down|.{0,12}\b(?:fixed|repair))": ("surface",),
    r"\bbroadcast(?!\w* (?:rye|seed|cover|urea|potash|fert|lime))|(?<!no )\bsplash"
    r"|(?<!\bno )(?<!dry )(?<!road )(?<!little on )\bsurface\b(?! (?:water|inlet|dry|was|is|cond|pond|runoff))": (
        "surface",
        "incorporated",
    ),
    r"\b(?:injected|knifed)\b": ("injected",),
    rf"(?<!\bbe )\b(?:incorporated|{_TILLED}(?: it)? in\b(?!{_WHEN_OR_WHERE}))": ("incorporated",),
}
"""Patterns, each with the methods that it suggests. The first to match wins."""
_NONE_ON_TOP = r"\b(?:nothing|none|no manure)(?: \w+){0,2} on (?:the )?\w+"
_INCHES = r"(\d\d?(?:\.\d+)?) ?(?:in\b|inch(?:es)?\b|\")(?! (?:the|total|all|spac|cent|rows?|apart))"


def claims_in(note: str) -> Iterator[tuple[NumberFact | ChoiceFact, Range | int]]:
    """Yield each fact that a note in lower case speaks of, with its value. A distance is the least that it may be."""
    note = " ".join(note.replace("\u2019", "'").split())
    clauses = map(str.strip, re.split(_CLAUSE_END, re.sub(_LOOKED_IN_VAIN, "", note)))
    harmless = _REASSURING if re.search(_MANURE_GOT_OUT, note) else f"{_REASSURING}|{_OF_EQUIPMENT}"
    of_spreading = [each for each in clauses if not re.search(harmless, each)]
    for fact, feature in _FEATURES.items():
        if feet := [each for clause in of_spreading for each in _feet_from(feature, clause)]:
            yield fact, Range.exactly(min(feet))
    if re.search(_SETBACKS_BROKEN, note):
        yield surroundings.setbacks_kept, surroundings.setbacks_kept.bits("no")
    yield from _claims_of_method(re.sub(_NONE_ON_TOP, "", note))


def _feet_from(feature: str, clause: str) -> list[float]:
    """Return the distances in feet that a clause gives to a feature, or [0] if it may have been any distance.

    The list is empty if the clause does not name the feature, denies it, or says only that it was avoided.
    """
    found = re.search(rf"\b(?:{feature})\b(?!{_REST_OF_A_NAME})", clause)
    if not found:
        return []
    if re.search(_NOT_KEPT_OFF, clause):
        return [0]
    feet, kept_off = [float(each.replace(",", "")) for each in re.findall(_FEET, clause)], re.search(_KEPT_OFF, clause)
    if (kept_off and not feet) or re.search(rf"{_NOT}(?: \w+){{0,3}} ?$", clause[: found.start()]):
        return []
    if not feet or re.search("<|within|under|less|inside", clause):
        return [0]
    is_margin = kept_off or re.search(r"\b(?:stay\w*|kept|left|over|than|least|beyond)\b|[+>]", clause)
    return [Range.over(each).low if is_margin else each for each in feet]


def _claims_of_method(note: str) -> Iterator[tuple[NumberFact | ChoiceFact, Range | int]]:
    if re.search(rf"{_NOT} (?:pre.?till|tilled (?:first|before))", note):
        yield work.pre_tillage_in, Range.exactly(0)
    if methods := next((each for pattern, each in _METHODS.items() if re.search(pattern, note)), None):
        yield work.method, work.method.bits(*methods)
    if methods == ("surface",):
        yield work.incorporation_hours, work.incorporation_hours.words["never"]
    if depth := re.search(rf"(?:inject|kni[fv]|incorp)[a-z ]{{0,16}}{_INCHES}|^{_INCHES} deep$", note):
        yield work.depth_in, Range.exactly(float(depth[1] or depth[2]))
