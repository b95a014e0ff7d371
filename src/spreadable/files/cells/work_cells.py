"""Reads what a cell says of the work itself: whether it was done, and how many times over."""

import re

from spreadable.facts.work import was_spread
from spreadable.files.cells.words import Unreadable, is_blank, key, tidy, yes_or_no
from spreadable.logic.ranges import Range

SPREAD, CALLED_OFF, POSSIBLY = was_spread.bits("yes"), was_spread.bits("no"), was_spread.bits("no", "yes")
"""The values of `was_spread`."""

_NEVER_BEGUN = (
    r"cancell?ed|cancell?ation|cancel|void(?:ed)?|called off|deleted|postponed|"
    r"(?:not|never|did not|didn t) (?:done|spread|appl(?:y|ied)|haul(?:ed)?|happen(?:ed)?)"
)
_STOPPED = r"abandoned|aborted|scrapped|skipped|rained out|rain ?out|no go"
"""In a column of statuses these mean that nothing went on. In a note they may mean that the work ended early."""
_REASON = r"(?: (?:due|to|for|by|because|of|too|the|rain|wet|weather|snow|frost|wind|breakdown|customer|farmer))*"
_TO_COME = r"planned|plan|scheduled|proposed|pending|tentative|draft|to ?do|not yet|on hold|rescheduled|ordered"
_UNSURE = r"open|approved|assigned|active|started|in progress|partial|partly done|incomplete|not complete[d]?|maybe"
_DONE = (
    r"done|complete[d]?|finished|applied|spread|hauled|actual|as applied|ok|closed|final|confirmed|verified|recorded|"
    r"invoiced|billed|unbilled|paid(?: in full)?|unpaid|100 %"
)
_ON_A_DAY = r"(?:(?: on)?(?: \d+){2,3})?"
_JOB = r"(?:(?:job|work|pass|application|was) )*"


def read_status(text: str) -> int:
    """Return the value of `was_spread` that a status means, or 0 for an empty cell. Raises `Unreadable`."""
    words = key(text)
    if "?" in text or re.fullmatch(rf"{_JOB}(?:{_TO_COME}|{_UNSURE}|tbd|unknown|unsure|none|0|yes or no)", words):
        return POSSIBLY
    if is_blank(text):
        return 0
    if yes_or_no(text) == "yes" or re.fullmatch(rf"{_JOB}(?:{_DONE})(?: (?:and )?(?:{_DONE}))*{_ON_A_DAY}", words):
        return SPREAD
    if yes_or_no(text) == "no" or re.fullmatch(rf"{_JOB}(?:{_NEVER_BEGUN}|{_STOPPED}){_REASON}", words):
        return CALLED_OFF
    raise Unreadable(
        f'"{text}" does not say whether it was spread, so it is possibly counted.', 'Write "done" or "cancelled".'
    )


STATUS_WORDS = rf"(?i)\b(?:{_NEVER_BEGUN}|{_STOPPED}|{_TO_COME}|didn.t)\b"
"""Finds the notes that are worth giving to `status_in_note`. Both `re` and polars read this pattern."""


def status_in_note(note: str) -> int:
    """Return the value of `was_spread` where a note, or a clause of it, is no more than a status. Otherwise 0."""
    clauses = [key(each) for each in re.split(r"[;,:.()]| - ", tidy(note))]
    statuses = [each for each in clauses if re.fullmatch(rf"{_JOB}(?:{_NEVER_BEGUN}){_REASON}", each)]
    if statuses and all(each in statuses or re.fullmatch(_REASON, f" {each}".rstrip()) for each in clauses):
        return CALLED_OFF
    doubt = rf"{_JOB}(?:{_NEVER_BEGUN}|{_STOPPED}|{_TO_COME}){_REASON}"
    return POSSIBLY if any(re.fullmatch(doubt, each) for each in clauses) else 0


_COUNTS = {"two": 2, "twice": 2, "double": 2, "three": 3, "four": 4}
_COUNT = r"(?:[2-9]|two|three|four)"
_TIMES = (
    rf"(?:\b{_COUNT}[ -]?(?:pass(?:es)?|times|applications)\b|\btwice\b|\bdouble pass\b"
    r"|(?:\b|\d ?)[x\u00d7] ?[2-9]\b|\u00d7 ?[2-9]\b|\b[2-9] ?(?:x\b|\u00d7))"
)
PASS_WORDS = rf"(?i){_TIMES}"
"""Finds the cells that may give a count of passes. Both `re` and polars read this pattern."""
_PASSES = (
    rf"(?P<split>\b(?:split )?(?:in|over|across|between) )?(?<![\d.,/-])\b(?P<count>{_COUNT})[ -]?"
    r"(?:pass(?:es)?|times|applications)\b(?: (?:of|at|@)(?= ?\d))?"
    r"|\b(?P<word>twice|double(?= pass))(?: pass)?\b"
    r"|(?<![a-z])[x\u00d7] ?(?P<after>[2-9])(?![\d.,]?\d)(?: pass(?:es)?)?"
    r"|(?<![\w.,])(?P<before>[2-9]) ?[x\u00d7](?![a-z])"
)
_ONLY_SPREADING = r"(?:(?:spread|applied|injected|knifed|surface|broadcast|went|over|made|each) ?)*"
_SPREADING = r"manure|spread|appl|inject|went|cover"
_OTHER_WORK = (
    r"\b(?:till|chisel|dis[ck]|plow|harrow|cultivat|agitat|sampl|rain|plug|stuck|moved|blew|broke|stopped|refuel|greas)"
    r"|^(?:tankers|trucks)\b"
)


def without_passes(text: str) -> tuple[str, int]:
    """Return the text without its count of passes, and how many times over its rate went on.

    That is 2 for "9000 x2" and "2 passes of 9000", but 1 for "9000 in 2 passes".
    """
    if not (match := re.search(_PASSES, text := tidy(text))):
        return text, 1
    count = match["count"] or match["word"] or match["after"] or match["before"]
    rest = f"{text[: match.start()]} {text[match.end() :]}".replace("( )", "").strip(" ,;-")
    return rest, 1 if match["split"] else _COUNTS.get(count) or int(count)


def passes_in_note(note: str) -> Range:
    """Return how many times over the rate went on. Among other words, a count may be of something else."""
    rest, count = without_passes(note)
    if re.fullmatch(_ONLY_SPREADING, rest):
        return Range.exactly(count)
    return Range(1, 1 if re.search(_OTHER_WORK, rest) and not re.search(_SPREADING, rest) else count)
