"""The storage table: what left each pit or pack for the fields, by the meter or by its levels."""

from spreadable.facts import records, work
from spreadable.files.records.sheet import Entry, Sheet
from spreadable.files.records.vocabulary import Term

_REMOVED = r"(?:removed|pumped|hauled|withdrawn|emptied|out)"

TERMS = (
    Term(work.source, r"(?:manure )?source|pit|storage|lagoon"),
    Term(work.date, r"(?:start |first )?(?:date|day)|from|start"),
    Term(records.end_date, r"(?:end|last) (?:date|day)|to|until|end"),
    Term(records.removed_gal, rf"(?:{_REMOVED} )?gal(?:lon)?s?(?: {_REMOVED})?"),
    Term(records.removed_ton, rf"(?:{_REMOVED} )?tons?(?: {_REMOVED})?"),
)


def entries(sheet: Sheet) -> list[Entry]:
    sheet.gather()
    return [Entry(row, {}) for row in sheet.rows]
