"""A blank log to fill in."""

from typing import BinaryIO

from spreadable.facts import crop, soil, weather, work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact
from spreadable.files.safe_writing import write_rows
from spreadable.logic.units import DATE
from spreadable.reports.renderers.workbook_renderer import HEADER, set_to_print, workbook

ROWS = 2_000
COLUMNS: dict[str, AnyFact] = {
    "Date": work.date,
    "Field": soil.field,
    "Acres": work.acres,
    "Manure source": work.source,
    "Liquid or solid": work.form,
    "Rate (gal/ac)": work.rate_gal_ac,
    "Rate (ton/ac)": work.rate_ton_ac,
    "Total gallons": work.total_gal,
    "Total tons": work.total_ton,
    "Method": work.method,
    "Hours to incorporation": work.incorporation_hours,
    "Depth (in)": work.depth_in,
    "Pre-tillage (in)": work.pre_tillage_in,
    "Crop cover": crop.crop_cover,
    "Soil condition": weather.soil_condition,
    "Snow (in)": weather.snow_in,
    "Rain forecast, 24 h (in)": weather.rain_24h_in,
    "Runoff forecast": weather.runoff_forecast,
}
"""By their headers."""


def write_template(out: BinaryIO) -> None:
    with workbook(out) as book:
        sheet = book.sheet("Log")
        for column, (header, fact) in enumerate(COLUMNS.items()):
            dated = isinstance(fact, NumberFact) and fact.unit is DATE
            cell_format = "yyyy-mm-dd" if dated else "General" if isinstance(fact, NumberFact) else "@"
            sheet.set_column(column, column, max(len(header), 11) + 3, book.style(num_format=cell_format))
            sheet.write_string(0, column, header, book.style(**HEADER))
            sheet.write_comment(0, column, fact.question)
            if isinstance(fact, ChoiceFact):
                book.drop_down(sheet, column, 1, ROWS, fact.options)
        sheet.freeze_panes(1, 2)
        set_to_print(sheet, 16 * len(COLUMNS), 2)


def write_headers(out: BinaryIO) -> None:
    write_rows(out, list(COLUMNS), [])
