"""A blank log."""

from typing import BinaryIO

from spreadable.facts import crop, soil, weather, work
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact
from spreadable.logic.units import DATE
from spreadable.reports.excel import HEADER, workbook

ROWS = 2_000
COLUMNS: tuple[AnyFact, ...] = (
    *(work.date, soil.field, work.acres, work.source, work.form),
    *(work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton),
    *(work.method, work.incorporation_hours, work.depth_in, work.pre_tillage_in),
    *(crop.crop_cover, weather.soil_condition, weather.snow_in, weather.rain_24h_in, weather.runoff_forecast),
)


def write_template(out: BinaryIO) -> None:
    with workbook(out) as book:
        sheet = book.sheet("Log")
        for column, fact in enumerate(COLUMNS):
            dated = isinstance(fact, NumberFact) and fact.unit is DATE
            cell_format = "yyyy-mm-dd" if dated else "General" if isinstance(fact, NumberFact) else "@"
            sheet.set_column(column, column, max(len(fact.name), 11) + 3, book.style(num_format=cell_format))
            sheet.write_string(0, column, fact.name, book.style(**HEADER))
            sheet.write_comment(0, column, fact.question)
            if isinstance(fact, ChoiceFact):
                book.drop_down(sheet, column, 1, ROWS, fact.options)
        sheet.freeze_panes(1, 2)


def write_headers(out: BinaryIO) -> None:
    out.write(f"{','.join(fact.name for fact in COLUMNS)}\n".encode())
