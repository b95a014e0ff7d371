"""Reads the method, depth and delay from a phrase such as "broadcast, disked in 4 in"."""

import math
import re
from contextlib import suppress
from typing import cast

from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.facts.work import depth_in, incorporation_hours, method
from spreadable.files.cells.number_cells import AmountReader
from spreadable.files.cells.words import (
    Reading,
    Unreadable,
    tidy,
)
from spreadable.judging.known import Value
from spreadable.logic.ranges import Range

_DIGITS = r"(?:\d+ \d/\d|\d/\d|\d+(?:[.,]\d+)*k?|\.\d+)"
AMOUNT = (
    r"(?:(?:[<>]=?|within|under|less than|more than|up to|at least) ?)?"
    rf"(?<![\w.,/]){_DIGITS}(?:(?: ?- ?| to ){_DIGITS})?\+?"
)
"""A number or a range within a sentence, without its unit."""
CLAUSE_BREAK = re.compile(r"[;()]|,(?!\d)|(?<!\d),|\.(?: |$)|\b(?:and|then|plus|but)\b| \+ ")

_TILLAGE = r"(?<!no.)\b(?:till(?:ed|age)|chisel\w*|dis[ck](?:ed|ing)?|plow\w*|ripp\w+|cultivat\w+|harrow\w*)\b"
_METHOD_WORDS = {
    "injected": r"\b(?:inject\w*|knif\w+|knives)",
    "incorporated": r"\b(?:incorp\w*|(?:tilled|worked|dis[ck]ed|chiseled|plowed) (?:in|under)\b)",
    "surface": r"\b(?:surface|broadcast\w*|top.?dress\w*|splash|dribble|slinger|pivot|irrigat\w+)",
    "stacked": r"\b(?:stack\w*|stockpil\w+|piled)",
    "grazed": r"\bgraz\w+",
}
_LEFT_LYING = {"stacked", "grazed"}
_NOT_THE_WORK = (
    r"\b(?:from|off|out of) (?:[\w-]+ ){0,2}?(?:stack|stockpil)\w*"
    r"|\b(?:on|onto|over|after|before) (?:[\w-]+ ){0,2}?graz\w+"
    r"|\b(?:incorp\w*|worked in) (?:by|with|via) (?:the )?(?:rain|snow|irrigat)\w*"
)
"""Phrases that name no method: where the manure came from, what it went on, and what the weather did."""
_SPREAD = re.compile(r"\b(?:spread(?:ing)?|appl(?:y|ied|ying))\b")
_NEGATION = r"(?:\b(?:no|not|never|without|w/o|cannot|unable to)\b|n't)(?:[ -](?!no.?till)\w+){0,2}?[ -]|\b(?:un|non-?)"
_WORKING_IN = r"(?:inject|knif|incorp|till|work|dis[ck]|chisel|plow)\w*"
_DENIED = (
    rf"(?:{_NEGATION}){_WORKING_IN}(?: n?or \w+)?"
    rf"|{_WORKING_IN}(?:[:?]| -| was)? (?:(?:no|n|none)(?=$|[,;.])|not (?:done|possible))"
)
_SAYS_EARLIER = (
    r"\b(?:pre.?till\w*|previous\w*|prior|before|after(?! \d|$| appl| spread)"
    r"|ahead|already|ground|earlier|last|first)\b"
    r"|\b(?:on|onto|over) (?:[a-z]+[ -]){0,2}?(?:tilled|chisel+ed|dis[ck]ed|plowed|ripped|cultivated|harrowed)\b"
    r"(?! (?:in|under)\b)"
)
_DOUBT = r"\?|\b(?:or|fail\w*|will|to be|plan(?:s|ned)? to|should|maybe|if|part(?:ly|ially)?|half|some|rest)\b"
_NOT_TILLAGE = r"\b(?:rain\w*|snow\w*|frost|spac\w+|centers|rows?|tall|high|wide|hose|sweeps? of|plant\w*)\b"
_DEPTH = rf"{AMOUNT}[ -]?(?:\"|''|(?:inch(?:es)?|in(?! (?:the|a|an|[\d.]+)\b)|cm)\b)"
_DELAY = rf"{AMOUNT} ?(?:h|hrs?|hours?|days?|min|minutes|weeks?)\b"
_NOT_A_DELAY = r"\b(?:before|prior|earlier|ago|took|for)\b"
_DELAY_WORDS = [word for word, hours in incorporation_hours.words.items() if math.isfinite(hours.high)]
_BELOW_GROUND = {"incorporated", "injected"}
_EQUIPMENT = r"\b(?:drag ?(?:line|hose)|hose|tank(?:er)?|spread(?:er)?|truck|toolbar|aerway)\b"


def names_equipment(text: str) -> bool:
    """Return whether `text` names a machine, such as a drag line, that does not settle the method."""
    return bool(re.search(_EQUIPMENT, tidy(text)))


def read_work(text: str) -> Reading:
    """Return the method that a phrase names, with the depth and the delay if it gives them."""
    text = tidy(text)
    denied = " ".join(re.findall(_DENIED, text))
    clauses = CLAUSE_BREAK.split(re.sub(_NOT_THE_WORK, " ", re.sub(_DENIED, " ", text)))
    ways = _methods(clauses, denied, doubtful=bool(re.search(_DOUBT, text)))
    if not ways:
        return Reading({})
    values: dict[AnyFact, Value] = {method: method.bits(*ways)}
    if not ways <= _BELOW_GROUND:
        return Reading(values)
    about_work = [each for each in clauses if not re.search(_NOT_TILLAGE, each) and not _is_earlier_tillage(each)]
    depths = {found for clause in about_work for found in re.findall(_DEPTH, clause)}
    delays = {
        found for clause in about_work for found in re.findall(_DELAY, clause) if not re.search(_NOT_A_DELAY, clause)
    }
    delays |= {word for word in _DELAY_WORDS if re.search(rf"\b{word}\b", " ".join(about_work))}
    trouble = None
    for fact, found in ((depth_in, depths), (incorporation_hours, delays if ways == {"incorporated"} else set())):
        try:
            values |= one_amount(fact, found)
        except Unreadable as error:
            values[fact], trouble = fact.anything, error
    return Reading(values, trouble=trouble)


def incorporation_delay(text: str) -> Range | None:
    """Return the hours in a cell that is only a delay, such as "same day" or "48 h"."""
    text = tidy(text)
    with suppress(Unreadable):
        if text in _DELAY_WORDS or re.fullmatch(_DELAY, text):
            return cast(Range, one_amount(incorporation_hours, {text})[incorporation_hours])
    return None


def one_amount(fact: NumberFact, found: set[str]) -> dict[AnyFact, Value]:
    """Return the value of `fact` from its mentions in a phrase. Raises `Unreadable` if they disagree."""
    values = {AmountReader([fact]).read(text).values[fact] for text in found}
    if len(values) > 1:
        figures = " and ".join(sorted(found))
        raise Unreadable(f"There are several figures for {fact.label}: {figures}.", "Give each pass a row of its own.")
    return {fact: values.pop()} if values else {}


def _is_earlier_tillage(clause: str) -> bool:
    """Return whether a clause tells of tillage before the manure went on, which does not incorporate it."""
    if "pretill" in clause.replace("-", "").replace(" ", ""):
        return True
    return bool(re.search(_SAYS_EARLIER, clause)) and not any(
        re.search(_METHOD_WORDS[way], clause) for way in _BELOW_GROUND
    )


def _methods(clauses: list[str], denied: str, *, doubtful: bool) -> set[str]:
    """Return the methods that `clauses` leave possible. `denied` holds the phrases that say what was not done."""
    ways = {way for way, pattern in _METHOD_WORDS.items() if any(re.search(pattern, clause) for clause in clauses)}
    tillage = [clause for clause in clauses if re.search(_TILLAGE, clause)]
    if "injected" not in ways and not all(map(_is_earlier_tillage, tillage)):
        ways.add("incorporated")
    if ways and ways <= _LEFT_LYING and any(map(_SPREAD.search, clauses)):
        return ways | _BELOW_GROUND | {"surface"}  # "Spread stockpile" must not escape the rules for spreading.
    if doubtful:
        return ways | {"surface"} if len(ways) == 1 else ways
    if "incorporated" in ways:
        return (ways | {"surface"}) if re.search("incorp", denied) else ways - {"surface"}
    if ways == {"surface"} and tillage and not denied:
        return {"surface", "incorporated"}
    if ways or not denied:
        return ways
    return {"surface"} if re.search("incorp|work|dis[ck]|chisel|plow", denied) else set()
