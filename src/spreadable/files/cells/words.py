"""What every reader of cells shares: comparing words whatever their case and punctuation, and a cell's outcome."""

import datetime as dt
import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from msgspec import Struct

from spreadable.actions import Action
from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact
from spreadable.judging.known import Value

LONGEST_HEADER = 120
"""The most characters in a header. Anything longer is prose, and would be slow to match."""
BLANK = (
    r"(?i)^[\s\u200b\ufeff]*(?:[-\u2010-\u2015?._]*|n\.?/?a\.?|<na>|nan|nat|null|\\N|nd|tbd|unk|unknown|unsure|missing"
    r"|\(?blank\)?|no data|not (?:known|sure|recorded|available|applicable)|(?:don['\u2019]?t|do not) know)\s*$"
)
"""A cell that says nothing. "None" says something. Both `re` and polars read this pattern."""

DITTO = (
    r"""(?i)^\s*(?:["'`\u2018\u2019\u201c\u201d\u2033\u3003^ ]+|ditto|same(?: field| farm| as \w+)?|(?:as |see )above"""
    r"|cont(?:'?d|inued)?|#(?:ref|n/a|value|name)[!?]?)\.?\s*$"
)
"""A cell that points to the one above it, or a formula that failed to."""

WHOLE_FIELD = (
    r"(?i)^\s*(?:(?:the )?(?:all|whole|entire|full|complete)(?: (?:of )?(?:the )?(?:field|it|acres))?"
    r"|both|none|100 ?%)\s*$"
)
"""Matches a `part` that means the whole field. Read as a part's name, it would seem to overlap no other part."""

YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "x", "yep", "\u2713", "\u2714"), "yes"),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "none", "nope", "none seen", "none observed"), "no"),
}
_BLANK = re.compile(BLANK)
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[<>%+#\u2713\u2714]")
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u02d7\u2796", "-"),
        **dict.fromkeys("\u2018\u2019\u2032", "'"),
        **dict.fromkeys("\u201c\u201d\u2033", '"'),
        **dict.fromkeys("\u200b\ufeff\u00ad", ""),
        **{"\u2264": "<=", "\u2265": ">=", "\u00bc": " 1/4", "\u00bd": " 1/2", "\u00be": " 3/4"},
    }
)


def is_blank(text: str | None) -> bool:
    return text is None or bool(_BLANK.match(text))


def as_text(value: object) -> str | None:
    """Return a Python value as a person would have typed it."""
    match value:
        case None | str():
            return value
        case bool() | np.bool_():
            return "yes" if value else "no"
        case float() | np.floating():
            return None if np.isnan(value) else str(value).removesuffix(".0")
        case dt.timedelta():
            return f"{value / dt.timedelta(hours=1)} h"
        case Collection() if not isinstance(value, bytes | Mapping):
            return ", ".join(filter(None, map(as_text, value)))
        case _:
            return str(value)


def tidy(text: str) -> str:
    """Return the text in lower case, with single spaces and plain dashes and quotes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_PLAIN))
    return " ".join(text.casefold().split())


def key(text: str) -> str:
    """Return only the words, in lower case: "No-Till " and "no till" have one key."""
    return " ".join(_WORD.findall(tidy(text)))


def squeezed(text: str) -> str:
    """Return the key without its spaces, so that "FieldName" matches "field_name"."""
    return key(text).replace(" ", "")


def suggestion(text: str, names: Iterable[str], likeness: float = 0.6) -> str:
    """Return 'Did you mean "x"?' for the nearest of `names`, or "" if none is near."""
    by_key = {key(name): name for name in names}
    nearest = difflib.get_close_matches(key(text), by_key, n=1, cutoff=likeness)
    return f'Did you mean "{by_key[nearest[0]]}"?' if nearest else ""


def listed(items: Iterable[object], last: str = "and", most: int = 12) -> str:
    """Return the items in words: "a, b and c", or "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


class Unreadable(InputError):  # noqa: N818
    """A value that is not understood, could mean two things, or cannot be true."""

    def __init__(self, message: str, cure: str = "", *actions: Action) -> None:
        super().__init__(f"{message} {cure}".strip(), *actions)
        self.message = message
        self.cure = cure


class Reading(Struct, frozen=True):
    """The facts that one cell states."""

    values: Mapping[AnyFact, Value]
    remark: str = ""
    """A choice made in reading it, which the user should be told of."""
    trouble: Unreadable | None = None
    """Why some of the values are their fact's `anything`."""


def yes_or_no(text: str) -> str | None:
    return YES_NO.get(key(text))
