"""A line of free text from a field diary: whether it tells of spreading manure, and what it says."""

import re
from enum import Enum, auto

from spreadable.facts import work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact
from spreadable.files.cells.phrases import AMOUNT, CLAUSE_BREAK, one_amount, read_manure, read_work
from spreadable.files.cells.reading import Reading, Unreadable, Value
from spreadable.files.cells.words import tidy
from spreadable.files.sheets import limits
from spreadable.logic.ranges import Range


class Entry(Enum):
    APPLICATION = auto()
    ONLY_MENTION = auto()
    """It speaks of manure, but none went on."""
    OTHER_WORK = auto()
    UNCLEAR = auto()


_STUFF = r"(?:manure|slurry|litter|compost|digestate|bedded pack|pen pack|waste ?water|leachate)"
MANURE = rf"(?i)\b{_STUFF}\b"
_NAMED_STUFF = re.compile(rf"(?:[a-z-]+ ){{0,2}}{_STUFF}\b(?:,? (?:liquid|solid)\b)?")
_APPLY = (
    r"(?:appl(?:y|ied|ying|ications?)|spread(?:ing)?|inject\w*|knifed|broadcast\w*|top.?dress\w*|drag.?lined|stacked)"
)
_PLANNED = r"(?<!as )\b(?:planned|scheduled|proposed)\b(?! rate)"
_NOT_DONE = re.compile(
    rf"\b(?:no|without) (?:(?!till)\w+ )?{_STUFF}|\bgreen manure|(?:\bnot|n't|\bnever|\bunable to|\btoo \w+ to) "
    rf"(?:be |get )?(?:appl|spread|haul)|\b(?:cancel+ed|postponed|skipped)\b"
    rf"|\b(?:plan(?:s|ning|ned)? (?:to|on)|will|(?:going|needs?|intends?|scheduled) to|to be) (?:be )?(?:{_APPLY}|haul)"
    rf"|{_PLANNED} (?:\w+ ){{0,2}}{_STUFF}|{_STUFF} (?:\w+ ){{0,2}}{_PLANNED}"
)
_ELSEWHERE = re.compile(
    r"\b(?:sampl\w+|test\w*|analy\w+|agitat\w+|calibrat\w+|repair\w*|sold|export\w*|transfer\w*|credits?|"
    r"away|off.?(?:site|farm)|to (?:the |a )?(?:neighbou?r|storage|pit|lagoon|digester)\w*)\b"
)
_DONE = re.compile(r"\b(?:applied|spread|injected|knifed|broadcast(?:ed)?|top.?dressed|drag.?lined|stacked)\b")
_PRODUCT = re.compile(
    r"\b(?:fertili[sz]\w+|starter|urea|uan|ammoni\w+|anhydrous|potash|lime|gypsum|dap|ams|herbicide|fungicide|roundup|"
    r"glyphosate|spray\w*|instinct|seed|side.?dress\w*|yield\w*|harvested|planted|chopped|baled)\b"
    r"|\b(?:28|32) ?%(?! (?:solids|dm|dry))|(?<!on )\b\d\d?-\d\d?-\d\d?\b"
)
FIELDWORK = r"\b(?:plant|harvest|cut|mow|bal[ei]|chop|combin|cultivat|till|plow|chisel|dis[ck]|scout|seed)"
_SPREADING = re.compile(r"\b(?:spread(?!er)|inject(?!or)|drag.?lin)")

_GALLONS, _TONS, _PER = r" ?(?:gal(?:lon)?s?\b\.?)", r" ?(?:tons?|t)\b", r" ?(?:/|per |an ) ?"
_AREA = rf"{_PER}(?:acres?|ac|a|ha)\b"
_OF_MANURE = re.compile(rf"(?<=[sln]) (?:of )?(?:\w+ ){{0,2}}{_STUFF}(?= ?(?:/|per ))")
_A_LOAD = r"({0})(?: ?(?:/|per|a) ?load| each| tank| spreader)|loads (?:of|at|@|x) ?({0})"
_FIGURES = {
    work.rate_gal_ac: rf"({AMOUNT}(?:(?:{_GALLONS}| ?l| ?m3){_AREA}| ?gpa\b))",
    work.rate_ton_ac: rf"({AMOUNT}(?:(?:{_TONS}| ?tonnes){_AREA}| ?tpa\b))",
    work.load_gal: _A_LOAD.format(AMOUNT + _GALLONS),
    work.load_ton: _A_LOAD.format(AMOUNT + _TONS),
    work.total_gal: rf"({AMOUNT}{_GALLONS})(?!{_PER})",
    work.total_ton: rf"({AMOUNT}{_TONS})(?!{_PER})",
    work.acres: rf"\b(?:on|over|covered|covering|across) ({AMOUNT} ?(?:acres?|ac)\b)",
    work.solids_pct: rf"({AMOUNT} ?%) (?:solids|dm|dry matter)",
}
_LOADS = re.compile(rf"({AMOUNT}) loads?\b(?!{_PER})")
_RATES = {work.total_gal: work.rate_gal_ac, work.total_ton: work.rate_ton_ac}


def classify(note: str) -> Entry:
    """When in doubt whether manure went on, it did: a row wrongly kept is seen, and one wrongly dropped is not."""
    text = tidy(note[: limits.CELL_CHARACTERS])
    has_rate = any(re.search(_FIGURES[rate], text) for rate in _RATES.values())
    if not re.search(MANURE, text):
        if _PRODUCT.search(text) or _NOT_DONE.search(text):
            return Entry.OTHER_WORK
        if _SPREADING.search(text) or (has_rate and (_DONE.search(text) or not re.search(FIELDWORK, text))):
            return Entry.APPLICATION
        return Entry.OTHER_WORK if re.search(FIELDWORK, text) else Entry.UNCLEAR
    done = [each for each in _clauses(text) if not _NOT_DONE.search(each) and not _is_other_product(each)]
    if any(_DONE.search(each) for each in done):
        return Entry.APPLICATION
    if _NOT_DONE.search(text):
        return Entry.ONLY_MENTION
    if has_rate:
        return Entry.APPLICATION
    only_tilled = re.search(
        rf"\b(?:incorporated|(?:tilled|worked|dis[ck]ed|chiseled) in) (?:\w+ ){{0,2}}{_STUFF}", text
    )
    return Entry.ONLY_MENTION if _ELSEWHERE.search(text) or (only_tilled and "appl" not in text) else Entry.APPLICATION


def read_note(note: str) -> Reading:
    """The facts in the note of an application."""
    if len(note) > limits.CELL_CHARACTERS:
        return Reading(
            {}, trouble=Unreadable(f"The note is over {limits.CELL_CHARACTERS:,} characters.", "Shorten it.")
        )
    clauses = [each for each in _clauses(tidy(note)) if not _NOT_DONE.search(each) and not _is_other_product(each)]
    start = next((place for place, each in enumerate(clauses) if re.search(MANURE, each) or _DONE.search(each)), 0)
    how = read_work(", ".join(clauses[start:]))  # Tillage told of before the manure did not incorporate it.
    values, trouble = dict(how.values), how.trouble
    values |= read_manure(" ".join(_NAMED_STUFF.findall(", ".join(clauses))))
    text = _OF_MANURE.sub("", ", ".join(clauses))
    for fact, found in _figures(text).items():
        try:
            values |= one_amount(fact, found)
            _check_total(fact, values, text)
        except Unreadable as error:
            values[fact], trouble = fact.anything, error
    unnamed = not re.search(MANURE, note) and bool(values)
    return Reading(values, "A note of spreading that names no product was taken for manure." * unnamed, trouble)


def summary(reading: Reading) -> str:
    """What was read, for example "liquid, 14,000 gal/ac, incorporated, 8 in deep"."""
    order: tuple[ChoiceFact | NumberFact, ...]
    order = (work.material, work.form, *_FIGURES, work.loads, work.method, work.depth_in, work.incorporation_hours)
    values = {fact: reading.values[fact] for fact in order if fact in reading.values}
    if values.get(work.material) == work.material.bits("manure"):
        del values[work.material]
    return ", ".join(_told(fact, value) for fact, value in values.items()) or "manure, but no rate or method"


def _told(fact: ChoiceFact | NumberFact, value: Value) -> str:
    if isinstance(fact, ChoiceFact):
        assert isinstance(value, int)
        return " or ".join(fact.named(value))
    assert isinstance(value, Range)
    if value == fact.anything:
        return f"{fact.label} unclear"
    shapes = {
        **dict.fromkeys((work.total_gal, work.total_ton), "{} in all"),
        **dict.fromkeys((work.load_gal, work.load_ton), "{} a load"),
        work.loads: "{} loads",
        work.solids_pct: "{} solids",
        work.depth_in: "{} deep",
        work.incorporation_hours: "delay {}",
    }
    return shapes.get(fact, "{}").format(value.words(fact.unit))


def _clauses(text: str) -> list[str]:
    return [each.strip() for each in CLAUSE_BREAK.split(text) if each.strip()]


def _is_other_product(clause: str) -> bool:
    return bool(_PRODUCT.search(clause)) and not re.search(MANURE, clause)


def _figures(text: str) -> dict[NumberFact, set[str]]:
    """The mentions of each fact. Each is taken out once found, so that a load's size is not also a total."""
    figures = {work.loads: set(_LOADS.findall(text))}
    for fact, pattern in _FIGURES.items():
        figures[fact] = {match[match.lastindex or 0] for match in re.finditer(pattern, text)}
        text = re.sub(pattern, " ", text)
    return figures


def _check_total(fact: NumberFact, values: dict[AnyFact, Value], text: str) -> None:
    """People write "4,000 gal" for a rate, too."""
    total, rate = values.get(fact), _RATES.get(fact)
    if not rate or not isinstance(total, Range) or rate in values or total.low > rate.plausible.high:
        return
    if not re.search(r"\btotal|\bin all\b|\bloads\b", text):
        raise Unreadable(
            f"{total.words(fact.unit)} may be for each acre or for the whole field.",
            f'Write "{rate.unit.symbol}" or "{fact.unit.symbol} total".',
        )
