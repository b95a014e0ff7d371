"""Reads field diaries: which lines of free text tell of spreading manure, and what they say."""

import re
from collections.abc import Set
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import cast

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.facts import work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact
from spreadable.files import opening
from spreadable.files.cells.date_cells import date_order
from spreadable.files.cells.method_cells import AMOUNT, CLAUSE_BREAK, one_amount, read_work
from spreadable.files.cells.values import read_manure
from spreadable.files.cells.words import DITTO, Reading, Unreadable, tidy
from spreadable.files.cells.work_cells import CALLED_OFF, PASS_WORDS, POSSIBLY, SPREAD, passes_in_note, status_in_note
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import AMOUNTS, Role
from spreadable.files.tables.parsed import Feedback
from spreadable.files.tables.table_columns import distinct
from spreadable.files.tables.table_layout import HeadedTable, filled_cells
from spreadable.judging.known import Value
from spreadable.logic.columns import Choices, Numbers
from spreadable.logic.ranges import Range


class NoteKind(Enum):
    APPLICATION = auto()
    ONLY_MENTION = auto()
    """It speaks of manure, but none went on."""
    OTHER_WORK = auto()
    UNCLEAR = auto()


_MANURE_NOUN = r"(?:manure|slurry|litter|compost|digestate|bedded pack|pen pack|waste ?water|leachate)"
MANURE = rf"(?i)\b{_MANURE_NOUN}\b"
_KIND_OF_MANURE = rf"(?:[a-z-]+ ){{0,2}}{_MANURE_NOUN}\b(?:,? (?:liquid|solid)\b)?"
_APPLY = (
    r"(?:appl(?:y|ied|ying|ications?)|spread(?:ing)?|inject\w*|knifed|broadcast\w*|top.?dress\w*|drag.?lined|stacked)"
)
_PLANNED = r"(?<!as )\b(?:planned|scheduled|proposed)\b(?! rate)"
_NOT_DONE = (
    rf"\b(?:no|without) (?:(?!till)\w+ )?{_MANURE_NOUN}|\bgreen manure|(?:\bnot|n't|\bnever|\bunable to|\btoo \w+ to) "
    rf"(?:be |get )?(?:appl|spread|haul)|\b(?:cancel+ed|postponed|skipped)\b"
    rf"|\b(?:plan(?:s|ning|ned)? (?:to|on)|will|(?:going|needs?|intends?|scheduled) to|to be) (?:be )?(?:{_APPLY}|haul)"
    rf"|{_PLANNED} (?:\w+ ){{0,2}}{_MANURE_NOUN}|{_MANURE_NOUN} (?:\w+ ){{0,2}}{_PLANNED}"
)
_OTHER_MANURE_WORK = (
    r"\b(?:sampl\w+|test\w*|analy\w+|agitat\w+|calibrat\w+|repair\w*|sold|export\w*|transfer\w*|credits?|"
    r"away|off.?(?:site|farm)|to (?:the |a )?(?:neighbou?r|storage|pit|lagoon|digester)\w*)\b"
)
_SAYS_SPREAD = r"\b(?:applied|spread|injected|knifed|broadcast(?:ed)?|top.?dressed|drag.?lined|stacked)\b"
_OTHER_PRODUCT = (
    r"\b(?:fertili[sz]\w+|starter|urea|uan|ammoni\w+|anhydrous|potash|lime|gypsum|dap|ams|herbicide|fungicide|roundup|"
    r"glyphosate|spray\w*|instinct|seed|side.?dress\w*|yield\w*|harvested|planted|chopped|baled)\b"
    r"|\b(?:28|32) ?%(?! (?:solids|dm|dry))|(?<!on )\b\d\d?-\d\d?-\d\d?\b"
)
FIELDWORK = r"\b(?:plant|harvest|cut|mow|bal[ei]|chop|combin|cultivat|till|plow|chisel|dis[ck]|scout|seed)"
_SPREADING = (
    r"\b(?:spread(?!er)|inject(?!or)|drag.?lin)"
    r"|\b(?:pumped|hauled|emptied) (?:\w+ ){0,2}(?:lagoon|pit)\b(?! (?:in)?to (?:\w+ ){0,2}(?:lagoon|pit|storage))"
)

_GALLONS, _TONS, _PER = r" ?(?:gal(?:lon)?s?\b\.?)", r" ?(?:tons?|t)\b", r" ?(?:/|per |an ) ?"
_AREA = rf"{_PER}(?:acres?|ac|a|ha)\b"
_OF_MANURE = rf"(?<=[sln]) (?:of )?(?:\w+ ){{0,2}}{_MANURE_NOUN}(?= ?(?:/|per ))"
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


_LEAST_MANURE = {work.rate_gal_ac: 500, work.rate_ton_ac: 4, work.total_gal: 5_000, work.total_ton: 40, work.loads: 1}
"""Sprays, fertilizer and lime go on in lesser amounts than these."""
_NOT_MANURE = r"\b(?:yield|harvest|chop|bal[ei]|silage|hay|grain|straw|stone|rock|gravel|lime|gypsum|irrigat)"
_OTHER_LOADS = (
    r"\d|\b(?:corn|beans?|oats|wheat|feed|milk|wood|logs|brush|water|fuel|dirt|cattle|cows|calves|heifers|steers"
    r"|repair|fix|servic|greas|into)"
)
_CROP_GROUND = r"\b(?:on|onto|after|before|following) (?:\w+ ){0,2}?(?:harvest|chop|silage|hay|grain)\w*"
_SENT_AWAY = r"\b(?:sold|export\w*|transfer\w*|to (?:the |a )?(?:storage|pit|lagoon|digester))\b"
_ADVICE = r"\b(?:limit\w*|max\w*|most|never|not|must|should|may|allowed|means|example|e\.g|totals?|average)\b"


def _great_amounts(text: str) -> set[NumberFact]:
    """Return the facts for which `text` gives an amount large enough to be manure."""
    great = set()
    for fact, mentions in _figures(re.sub(_OF_MANURE, "", text)).items():
        for mention in mentions if fact in _LEAST_MANURE else ():
            with suppress(Unreadable):
                if cast(Range, one_amount(fact, {mention})[fact]).high >= _LEAST_MANURE[fact]:
                    great.add(fact)
    return great


def tells_of_a_pass(note: str) -> bool:
    """Return whether a remark outside any diary says that an amount of manure was spread."""
    text = tidy(note[: opening.CELL_CHARACTERS])
    acted = re.search(_SAYS_SPREAD, text) or re.search(r"\b(?:hauled|put|went|got)\b", text)
    return bool(acted and not re.search(_ADVICE, text) and status_of(text, set()))


def status_of(note: str, in_columns: Set[NumberFact]) -> int:
    """Return the value of `was_spread` for a row of a diary, or 0 if the row is no pass and has no amount of manure.

    `in_columns` holds the amounts in the row's other cells that are great enough to be manure.
    """
    text, kind = tidy(note[: opening.CELL_CHARACTERS]), classify(note)
    amounts = _great_amounts(text) | in_columns
    bare = re.sub(
        rf"{_MANURE_NOUN}|\b(?:liquid|solid|dairy|application|spreading|hauling|injected|surface)\b", " ", text
    )
    status = status_in_note(re.sub("|".join((*_FIGURES.values(), _LOADS.pattern)), " ", bare))
    if kind is NoteKind.APPLICATION:
        return status or SPREAD
    if not amounts:
        return POSSIBLY if kind is NoteKind.UNCLEAR and _may_be_hauling(text) else 0
    if status or re.search(_NOT_DONE, text):
        return status or POSSIBLY
    has_rate = bool(amounts & set(_RATES.values()))
    if kind is NoteKind.ONLY_MENTION:
        if re.search(_SENT_AWAY, text):
            return POSSIBLY if has_rate else CALLED_OFF
        return SPREAD if has_rate and "haul" in text else POSSIBLY
    if work.rate_gal_ac in amounts:
        return POSSIBLY if re.search(r"irrigat|\bwater", text) else SPREAD
    return 0 if re.search(_NOT_MANURE, re.sub(_CROP_GROUND, "", text)) and work.total_gal not in amounts else POSSIBLY


def _may_be_hauling(text: str) -> bool:
    """Return whether a note with no figure, such as "hauled all day" or "same", may tell of manure."""
    is_other = re.search(_NOT_MANURE, text) or re.search(_OTHER_LOADS, text)
    return bool(re.search(r"\bmanur", text) or (re.search(rf"{DITTO}|\b(?:haul|pump)", text) and not is_other))


def classify(note: str) -> NoteKind:
    """Return what a note tells of. In doubt it is an application, since a row wrongly dropped goes unseen."""
    text = tidy(note[: opening.CELL_CHARACTERS])
    has_rate = any(re.search(_FIGURES[rate], text) for rate in _RATES.values())
    if not re.search(MANURE, text):
        if re.search(_OTHER_PRODUCT, text) or re.search(_NOT_DONE, text):
            return NoteKind.OTHER_WORK
        is_spreading = re.search(_SAYS_SPREAD, text) or not re.search(FIELDWORK, text)
        if re.search(_SPREADING, text) or (has_rate and is_spreading):
            return NoteKind.APPLICATION
        return NoteKind.OTHER_WORK if re.search(FIELDWORK, text) else NoteKind.UNCLEAR
    done = [each for each in _clauses(text) if not re.search(_NOT_DONE, each) and not _is_other_product(each)]
    if any(re.search(_SAYS_SPREAD, each) for each in done):
        return NoteKind.APPLICATION
    if re.search(_NOT_DONE, text):
        return NoteKind.ONLY_MENTION
    if has_rate:
        return NoteKind.APPLICATION
    only_tilled = re.search(
        rf"\b(?:incorporated|(?:tilled|worked|dis[ck]ed|chiseled) in) (?:\w+ ){{0,2}}{_MANURE_NOUN}", text
    )
    return (
        NoteKind.ONLY_MENTION
        if re.search(_OTHER_MANURE_WORK, text) or (only_tilled and "appl" not in text)
        else NoteKind.APPLICATION
    )


def read_note(note: str) -> Reading:
    """Return the facts in the note of an application."""
    if len(note) > opening.CELL_CHARACTERS:
        return Reading(
            {}, trouble=Unreadable(f"The note is over {opening.CELL_CHARACTERS:,} characters.", "Shorten it.")
        )
    every = _clauses(tidy(note))
    clauses = [each for each in every if not re.search(_NOT_DONE, each) and not _is_other_product(each)]
    if not any(map(_great_amounts, clauses)):
        clauses = [each for each in every if each in clauses or _may_hold_manure(each)]
    start = next(
        (place for place, each in enumerate(clauses) if re.search(MANURE, each) or re.search(_SAYS_SPREAD, each)), 0
    )
    how = read_work(", ".join(clauses[start:]))  # Tillage told of before the manure did not incorporate it.
    values, trouble = dict(how.values), how.trouble
    values |= read_manure(" ".join(re.findall(_KIND_OF_MANURE, ", ".join(clauses))))
    text = re.sub(_OF_MANURE, "", ", ".join(clauses))
    for fact, found in _figures(text).items():
        try:
            values |= one_amount(fact, found)
            _check_total(fact, values, text)
        except Unreadable as error:
            values[fact], trouble = fact.anything, error
    if (counted := next((each for each in clauses if re.search(PASS_WORDS, each)), None)) is not None:
        passes = passes_in_note(
            re.sub("|".join((*_FIGURES.values(), _MANURE_NOUN, r"\b(?:of|at|liquid)\b")), " ", counted)
        )
        for rate in _RATES.values():
            if isinstance(once := values.get(rate), Range):
                values[rate] = Range(once.low * passes.low, once.high * passes.high)
    unnamed = not re.search(MANURE, note) and bool(values)
    return Reading(values, "A note of spreading that names no product was taken for manure." * unnamed, trouble)


def summary(reading: Reading) -> str:
    """Return a reading in words, such as "liquid, 14,000 gal/ac, incorporated, 8 in deep"."""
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
    return bool(re.search(_OTHER_PRODUCT, clause)) and not re.search(MANURE, clause)


def _may_hold_manure(clause: str) -> bool:
    amounts = _great_amounts(clause)
    return work.rate_gal_ac in amounts or bool(amounts and not re.search(_NOT_MANURE, re.sub(_CROP_GROUND, "", clause)))


def _figures(text: str) -> dict[NumberFact, set[str]]:
    """Return the mentions of each figure. Each is taken out once found, so that a load's size is not also a total."""
    figures = {work.loads: set(_LOADS.findall(text))}
    for fact, pattern in _FIGURES.items():
        figures[fact] = {match[match.lastindex or 0] for match in re.finditer(pattern, text)}
        text = re.sub(pattern, " ", text)
    return figures


def _check_total(fact: NumberFact, values: dict[AnyFact, Value], text: str) -> None:
    """Raise `Unreadable` if a total such as "4,000 gal" may have been meant for each acre."""
    total, rate = values.get(fact), _RATES.get(fact)
    if not rate or not isinstance(total, Range) or rate in values or total.low > rate.plausible.high:
        return
    if not re.search(r"\btotal|\bin all\b|\bloads\b", text):
        raise Unreadable(
            f"{total.words(fact.unit)} may be for each acre or for the whole field.",
            f'Write "{rate.unit.symbol}" or "{fact.unit.symbol} total".',
        )


_WORK = AMOUNTS | {work.method}
_PROSE = (Role.ACTIVITY, Role.NOTE)


def diary_columns(table: HeadedTable) -> list[str]:
    """Return the columns of free text that tell of the work. An ordinary log has none, whatever its notes say."""
    prose = {name: heading for name, heading in table.headings.items() if heading.role in _PROSE}
    if chosen := [name for name, heading in prose.items() if heading.chosen]:
        return chosen
    ordinary = table.facts & {*_WORK, work.form, work.material, work.source}
    telling = [name for name, heading in prose.items() if heading.role is Role.ACTIVITY or not ordinary]
    signs = MANURE if ordinary else f"{MANURE}|{FIELDWORK}"
    return list(prose) if any(table.cells[name].str.contains(signs).any() for name in telling) else []


def _diary_text(table: HeadedTable, columns: list[str]) -> pl.Series:
    parts = [table.cells[name] for name in columns]
    return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series().alias(columns[0])


def only_applications(table: HeadedTable, columns: list[str], feedback: Feedback) -> tuple[HeadedTable, Choices]:
    """Return the rows of a diary that are passes or hold an amount of manure, and whether each was spread."""
    codes, notes = distinct(_diary_text(table, columns))
    kinds = np.array([classify(note).value for note in notes])[codes]
    status = np.array([status_of(note, set()) for note in notes], np.uint32)[codes]
    figures = [name for name, heading in table.headings.items() if _WORK & set(heading.facts)]
    has_figures = filled_cells(table.cells[figures]) > 0 if figures else np.zeros(len(codes), bool)
    is_bare = np.array([_may_be_hauling(tidy(note)) for note in notes])[codes] | (status == 0)
    status[is_bare & has_figures & (kinds == NoteKind.UNCLEAR.value)] = SPREAD
    mentions = kinds == NoteKind.ONLY_MENTION.value
    if (misfiled := (status == 0) & has_figures).any():
        reader = FactReader(table.keep(misfiled), Feedback(table.grid.file, None))
        reader.read_columns()
        amounts = {fact: cast(Numbers, reader.facts[fact]) for fact in _LEAST_MANURE if fact in reader.facts}
        settle = cache(status_of)
        for place, row in enumerate(np.flatnonzero(misfiled).tolist()):
            # An unreadable amount may be great, where the row speaks of manure.
            ends = {fact: (each.high if mentions[row] else each.low)[place] for fact, each in amounts.items()}
            great = frozenset(fact for fact, end in ends.items() if end >= _LEAST_MANURE[fact])
            status[row] = settle(notes[int(codes[row])], great)
    keep = status > 0
    mentions &= ~keep
    feedback.warn_of_rows(
        table.lines[mentions],
        "Left out, as manure is mentioned but none seems to have been spread",
        'Where it was spread, write "manure applied".',
    )
    feedback.warn_of_rows(table.lines[~keep & ~mentions], "Left out of the diary as other work")
    for name in table.columns_of(work.date):  # The other work's dates show the order too.
        if table.headings[name].day_first is None and date_order(table.cells[name], foreign=False)[0]:
            table = replace(table, headings=table.headings | {name: replace(table.headings[name], day_first=True)})
    return table.keep(keep), Choices(np.where(status == SPREAD, np.uint32(0), status)[keep])


def read_diary(fact_reader: FactReader, columns: list[str]) -> dict[int, str]:
    """Add the facts in a diary's notes to `fact_reader`, and return a summary of each row's note."""
    texts = _diary_text(fact_reader.table, columns)
    readings = {text: read_note(text) for text in texts.unique()}
    fact_reader.add(texts.name, fact_reader.read_each(texts, readings.__getitem__))
    fact_reader.understood |= dict.fromkeys(columns, fact_reader.understood[texts.name])
    summaries = {text: summary(reading) for text, reading in readings.items()}
    return {row: summaries[text] for row, text in enumerate(texts)}
