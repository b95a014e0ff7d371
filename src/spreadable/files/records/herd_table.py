"""Reads the herd table: each group of animals, and the source that its manure goes to."""

from spreadable.facts import crop, records, work
from spreadable.files.records.record_sheet import CROP_YEAR, RecordRow, RecordSheet
from spreadable.files.tables.headers import HeaderPattern

PATTERNS = (
    HeaderPattern(records.group, r"(?:animal |herd )?group(?: name)?"),
    HeaderPattern(records.group, r"name|pen|barn"),
    HeaderPattern(records.animal, r"animals?(?: type)?|(?:livestock )?type|livestock|class|species"),
    HeaderPattern(records.weight_lb, r"(?:average |avg |body )?(?:weight|wt)(?: lbs?| pounds)?"),
    HeaderPattern(records.head, r"head(?: ?count)?|count|(?:number|no|#)(?: of)?(?: head| animals)?"),
    HeaderPattern(work.source, r"(?:manure )?(?:source|storage)|pit|goes to"),
    HeaderPattern(records.collected_pct, r"(?:% |percent )?collected(?: %| pct| percent)?"),
    HeaderPattern(crop.crop_year, rf"(?:from )?(?:{CROP_YEAR})"),
)


def entries(sheet: RecordSheet) -> list[RecordRow]:
    sheet.read_plain_columns()
    return [RecordRow(row, {}) for row in sheet.rows]
