"""Finds the hazards that a log's remark tells of. A remark settles nothing: it leaves each of them in doubt."""

import re

from spreadable.facts import weather, work
from spreadable.facts.fact import ChoiceFact, NumberFact

HAZARDS: dict[ChoiceFact | NumberFact, str] = {
    weather.frozen: r"fro[sz]\w*|frzn|freez\w*|ic[ey]",
    weather.snow_in: r"snow\w*",
    weather.snowmelt_running: r"(?:snow ?)?melt(?:ing|water)?",
    weather.saturated: r"saturat\w+|standing water|water (?:was )?standing|water.?logged|flood\w*|soaked",
    weather.rain_24h_in: (
        r"(?:rain|precip|storms?|showers)(?: is| are| was| in| the)* "
        r"(?:forecast\w*|expected|coming|due|tonight|tomorrow|next)"
    ),
    work.ponding: r"pond(?:ed|ing)|puddl\w+|pool(?:ed|ing)",
    work.ran_off: r"r[au]n(?:ning)?[ -]?off|r[au]n(?:ning)? (?:in)?to (?:\w+ )?(?:creek|ditch|stream|river|pond|road)",
    work.tile_discharge: r"(?:in|into|from|out of|out|through) (?:the |a )?(?:drain )?tiles?|tile discharge",
}
_ANY = "|".join(HAZARDS.values())
HAZARD_WORDS = rf"(?i)\b(?:{_ANY})\b"
"""Finds the remarks that are worth giving to `hazards_in`. Both `re` and polars read this pattern."""
_NEXT = rf"(?: (?:on|the|an?y?|yet|first|it|was|is|ground|soil|visible|signs?|of))* (?:{_ANY})\b"
"""The hazard that a denial speaks of. It reaches a second only across "or"."""
_MACHINE = r"(?:hoses?|pumps?|valves?|lines?|pipes?|tank(?:er)?|pit|pile|spreader|tractor)"
_HARMLESS = re.compile(
    rf"(?:\b(?:no|not|never|without|before|ahead of|free of)|n't){_NEXT}(?:(?: ground| soil)? n?or{_NEXT})*"
    rf"|\b(?:{_ANY})(?: is| was| has| had)?[ -](?:free|gone|out|melted|forecast|expected|coming)\b"
    rf"|\b(?:{_ANY})(?:\W+(?:no|none|0)\s*(?:$|[,;.](?!\d))| (?:risk|advisory))"
    rf"|\b{_MACHINE} (?:was |were )?fro[sz]\w*\b(?! (?:ground|soil))|\bfrozen {_MACHINE}\b"
)
"""What is denied, past or still to come, or said of a machine."""


def hazards_in(remark: str) -> set[ChoiceFact | NumberFact]:
    """Return the facts that a remark puts in doubt."""
    told = _HARMLESS.sub(" ", " ".join(remark.lower().replace("\u2019", "'").split()))
    return {fact for fact, words in HAZARDS.items() if re.search(rf"\b(?:{words})\b", told)}
