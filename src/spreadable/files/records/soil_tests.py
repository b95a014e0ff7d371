"""The soil tests table: a row for each sample, by the methods on which A2809 rests."""

import re
from functools import partial

from spreadable.facts import fertility, records, work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import key
from spreadable.files.records.sheet import Entry, Sheet
from spreadable.files.records.vocabulary import FIELD, K, P, Term, part

_DEPTH, _METHOD = part("depth"), part("method")
_NO_LEVEL = r"(?!.*(?:%|\b(?:pct|percent|sat|saturation|rec|rating|level|category|ratio|index|2 o|bs)\b))"

TERMS = (
    *FIELD,
    Term(work.date, r"(?:soil )?(?:sampl(?:e|ed|ing)|smpl) ?date|date ?sampl(?:ed)?|sampled"),
    Term(work.date, r"(?:soil )?(?:test )?date|date tested"),
    Term(work.date, r"(?:report|received|analysis|lab) date|date ?(?:sub|submitted|received|reported)"),
    Term(
        records.om_pct,
        r"(?!.* (?:kg|ppm))(?:% )?(?:s?om|o m|organic matter)(?: %| pct| percent| loi| s som .*| l modv .*)*",
    ),
    Term(records.ph, r"(?:soil |water |1 1 )*p ?h(?: water| 1 1| s ph 1 1\b.*)*"),
    Term(_METHOD, r"(?:p |test |extraction )?(?:method|extractant|extraction|units?)"),
    Term(records.k_ppm, rf"{_NO_LEVEL}(?:.* )?(?:{K}|stk)(?: .*)?"),
    Term(fertility.p_ppm, rf"{_NO_LEVEL}(?:.* )?(?:{P}|stp|bray|olsen)(?: .*)?"),
    Term(_DEPTH, r"(?:sample )?depth(?: range)?(?: in)?"),
)

_BRAY_1 = r"\bs [pk] b 1 1 10[. \d]*|\bl modv 2 soil (?:p 004|k 007)\b|\bbray(?: [pk])?(?: 1| i)?\b|\bp 1\b"
"""By its Modus method codes, or by name."""
_HARMLESS = rf"\b(?:{P}|{K}|st[pk]|soil|test|avg|average|in|ppm|mg kg)\b"


def entries(sheet: Sheet) -> list[Entry]:
    for fact in (fertility.p_ppm, records.k_ppm):
        filled = [name for name in sheet.columns(fact) if not sheet.is_empty(name)]
        sheet.question(fact, partial(_doubt, fact, len(filled) > 1))
        for name in set(filled) & set(sheet.columns(fact)):
            if not sheet.is_chosen(name) and not _says_bray_1(fact, name):
                cure = f'If it is by another method, add --column "{name}=ignore".'
                sheet.account.warn("No method is named, so this was read as Bray 1, in ppm.", cure, column=name)
    if not sheet.table.columns_of(fertility.p_ppm):
        sheet.account.warn("No column gives soil test P.", 'If one does, name it, as in --column "Result=p_ppm".')
    sheet.gather(but=[_DEPTH, _METHOD])
    return [_sample(sheet, row) for row in _topsoil(sheet)]


def _sample(sheet: Sheet, row: int) -> Entry:
    """A column of methods or units speaks for the P and K beside it."""
    entry = Entry(row, {})
    for name in sheet.columns(_METHOD):
        if _says_more(method := sheet.text(row, name)):
            cure = f'Ask the laboratory for that test. If this is not about P, add --column "{name}=ignore".'
            sheet.complain(row, name, Unreadable(f'"{method}" is not Bray 1 in ppm.', cure))
            entry.values |= unknown([fertility.p_ppm, records.k_ppm])
    return entry


def _says_more(text: str) -> bool:
    """Whether it says anything but P or K, Bray 1 and ppm."""
    return bool(re.sub(_HARMLESS, "", re.sub(_BRAY_1, "", key(text))).strip())


def _says_bray_1(fact: NumberFact, header: str) -> bool:
    return header == fact.name or bool(re.search(_BRAY_1, key(header)))


def _doubt(fact: NumberFact, has_rival: bool, header: str) -> Unreadable | None:
    cure = f'If it is Bray 1 in ppm, add --column "{header}={fact.name}". If not, ask the laboratory for that test.'
    if _says_more(header):
        return Unreadable(f"This is not known to be {fact.label} by Bray 1, in ppm.", cure)
    if has_rival and not _says_bray_1(fact, header):
        return Unreadable(f"Several columns give {fact.label}, and this one names no method.", cure)
    return None


def _topsoil(sheet: Sheet) -> list[int]:
    """Where some samples start at the surface, those that start below it are left out."""
    columns = sheet.columns(_DEPTH)
    spans = (re.match(r"([\d.]*\d) *(?:-|to) *\d", sheet.text(row, *columns)) for row in sheet.rows)
    at_surface = [not span[1].strip("0.") if span else None for span in spans]
    deep = {row for row in sheet.rows if at_surface[row] is False} if any(at_surface) else set()
    sheet.account.warn_of_rows(sheet.table.lines[sorted(deep)], "Left out as a sample of the subsoil")
    return [row for row in sheet.rows if row not in deep]
