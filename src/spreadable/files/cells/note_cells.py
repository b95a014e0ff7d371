"""Finds the hazards that a log's remark tells of. A remark settles nothing: it leaves each of them in doubt."""

import re

from spreadable.facts import weather, work
from spreadable.facts.fact import ChoiceFact, NumberFact

HAZARDS: dict[ChoiceFact | NumberFact, str] = {
    weather.frozen: (
        r"fro[sz]\w*|frzn|freez\w*|ic[ey]|thawing|thawed on top|(?:part\w+|half) thawed|ground (?:was )?(?:hard|stiff)"
    ),
    weather.snow_in: r"snow\w*|flurr\w+|sleet\w*|slush\w*|drifts|blizzard",
    weather.snowmelt_running: r"(?:snow ?)?melt(?:ing|water)?",
    weather.saturated: (
        r"saturat\w+|standing water|water (?:was )?standing|water.?logged|"
        r"flood(?:s|ed|ing|water)?|soaked|muddy|soupy|sloppy|too wet"
    ),
    weather.rain_24h_in: (
        r"(?:rain|precip|storms?|showers)(?: is| are| was| in| the)* "
        r"(?:forecast\w*|expected|coming|due|tonight|tomorrow|next)"
        r"|raining|heavy rain|downpour|(?:beat|ahead of) the (?:rain|storm)"
    ),
    work.ponding: r"pond(?:ed|ing)|puddl\w+|pool(?:ed|ing)",
    work.ran_off: r"r[au]n(?:ning)?[ -]?off|r[au]n(?:ning)? (?:in)?to (?:\w+ )?(?:creek|ditch|stream|river|pond|road)",
    work.tile_discharge: (
        r"(?:in|into|from|out of|out|through) (?:the |a )?(?:drain )?tiles?|tiles? (?:\w+ ){0,2}(?:discharge|brown)"
    ),
}
_ANY = "|".join(HAZARDS.values())
HAZARD_WORDS = rf"(?i)\b(?:{_ANY})\b"
"""Finds the remarks that are worth giving to `hazards_in`. Both `re` and polars read this pattern."""
_FILLER = r"on|the|an?y?|yet|first|it|was|is|ground|soil|visible|signs?|of"
_NEXT = rf"(?: (?:{_FILLER}))* (?:{_ANY})\b"
"""Matches the hazard that follows a negation, as in "no visible runoff"."""
_DENIAL = r"\b(?:no|not|never|without|free of|(?:before|ahead of|beat)(?! (?:the |a )?(?:heavy|downpour)))|n't"
_MANURE_MOVING = "|".join(HAZARDS[fact] for fact in (work.ponding, work.ran_off, work.tile_discharge))
_MACHINE = r"(?:hoses?|pumps?|valves?|lines?|pipes?|tank(?:er)?|pit|pile|spreader|tractor)"
_CLAUSE_END = r"\s*(?:$|[,;.](?!\d))"
_HARMLESS_PHRASES = {
    "denied": rf"(?:{_DENIAL}){_NEXT}(?:(?:,{_NEXT}){{0,4}}(?: ground| soil)?,? n?or{_NEXT}|/(?:{_ANY})\b)*",
    "no runoff": rf"\b(?:none|nothing|zero|prevent|avoid|no (?:issue|problem)s? with) (?:{_MANURE_MOVING})\b",
    "past or to come": (
        rf"\b(?:{_ANY})(?<!rain|torm|pour)(?: is| was| has| had)?"
        r"[ -](?:free|gone|out|melted|forecast|expected|coming(?! out))\b"
    ),
    "answered no": rf"\b(?:{_ANY})(?:\W+(?:no|none|0){_CLAUSE_END}| (?:risk|advisory))",
    "only looked for": rf"\b(?:check|watch|monitor)ed for{_NEXT}(?:\W+(?:none|ok|good))?\W*$",
    "fallen rain": r"\bafter (?:\w+ )?(?:heavy rain|downpour)|(?:heavy rain|downpour) (?:yesterday|last|on|\d+ days)\b",
    "rain that ended": r"\b(?:stopped|quit|done) raining\b",
    "of a machine": rf"\b{_MACHINE} (?:was |were )?fro[sz]\w*\b(?! (?:ground|soil))|\bfrozen {_MACHINE}\b",
    "a place's name": r"\b(?:frost|snow|flood|mudd)y? (?:roads?|rd|lane|ln|driveway|creek|farms?|place|family|bros)\b",
    "another sense": r"\b(?:soaked (?:right )?in|above freezing|(?:stayed|kept) (?:away|back) from (?:the )?tile)",
}
_HARMLESS = "|".join(_HARMLESS_PHRASES.values())
"""Phrases that name a hazard without reporting one. Left uncompiled, since compiling is slow and seldom needed."""


def states_of(hazard: ChoiceFact | NumberFact) -> int:
    """Return the bits of the `soil_condition` options that imply this hazard and nothing else, or 0."""
    ground = weather.soil_condition
    return sum(ground.bits(state) for state, implied in ground.implies.items() if set(implied) == {hazard})


def hazards_in(remark: str) -> set[ChoiceFact | NumberFact]:
    """Return the facts that a remark puts in doubt."""
    told = re.sub(_HARMLESS, " ", " ".join(remark.lower().replace("\u2019", "'").split()))
    return {fact for fact, words in HAZARDS.items() if re.search(rf"\b(?:{words})\b", told)}
