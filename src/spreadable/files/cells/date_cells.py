"""Reads a date, a time of day or a range of dates from a cell, as local days."""

import datetime as dt
import re
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import NumberFact
from spreadable.facts.forecast import DAY, WISCONSIN
from spreadable.facts.work import date
from spreadable.files.cells.number_cells import OF_DATES, TextRange
from spreadable.files.cells.words import Reading, Unreadable, tidy
from spreadable.logic.columns import Floats
from spreadable.logic.ranges import Range
from spreadable.logic.units import date_of, day_number

if TYPE_CHECKING:
    import polars as pl

_EPOCH, _EPOCH_1904 = dt.date(1899, 12, 30), dt.date(1904, 1, 1)
_MONTHS = "january february march april may june july august september october november december"
_OFFSETS = {"z": "+00", "utc": "+00", "gmt": "+00", "cst": "-06", "cdt": "-05"}

_CLOCK = (
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?|(?= ?[ap]))(?: ?(?P<half>[ap])\.?m?\.?)?"
)
_STAMP = rf"(?P<day>.+?)(?:t|,? (?:at )?){_CLOCK} ?(?P<zone>z|utc|gmt|c[sd]t|[-+]\d\d(?::?\d\d)?)?"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_EITHER_FIRST = r"^\s*(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b"
_SHAPES = (
    r"(?P<year>\d{4})[-/. ](?P<month>\d\d?|[a-z]+)[-/. ](?P<day>\d\d?)",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<month>[a-z]+)\.?[-/ ]?(?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])'?(?P<year>\d{4}|\d\d)",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]+)\.?,?[-/ ]?'?(?P<year>\d{4}|\d\d)",
)
_TO = r" ?(?:-|to|thru|through|&|and) ?"
_SHORT_SPANS = {
    rf"([a-z]+\.? )(\d\d?){_TO}(\d\d?)(,? \d{{4}})": r"\1\2\4 to \1\3\4",
    rf"([a-z]+\.? \d\d?){_TO}([a-z]+\.? \d\d?)(,? \d{{4}})": r"\1\3 to \2\3",
    rf"(\d\d?){_TO}(\d\d?)( [a-z]+,? \d{{4}})": r"\1\3 to \2\3",
    rf"(\d\d?/\d\d?){_TO}(\d\d?/\d\d?)(/\d{{2,4}})": r"\1\3 to \2\3",
    rf"(\d\d?/)(\d\d?){_TO}(\d\d?)(/\d{{2,4}})": r"\1\2\4 to \1\3\4",
    rf"(\d\d?/\d\d?/\d{{2,4}}){_TO}(\d\d?/\d\d?/\d{{2,4}})": r"\1 to \2",
    r"(\d{4}-\d\d-\d\d)(?:-|/|\.\.)(\d{4}-\d\d-\d\d)": r"\1 to \2",
}
_SERIAL = r"(\d{5})(?:[.,](\d+))?"
_CURE = "Write the day, month and year, as 2026-10-14 or Oct 14, 2026."


class DateReader(Struct, frozen=True):
    fact: NumberFact
    day_first: bool | None = False
    """Whether 3/4/2026 has its day first. With None, such an ambiguous date is refused."""
    from_1904: bool = False
    """Whether a bare number counts the days from 1904."""

    def read(self, text: str) -> Reading:
        span = TextRange.of(_spelt_out(tidy(text)), OF_DATES)
        try:
            days = span.between(*(self._moment(end) if end else None for end in (span.low, span.high)))
        except Unreadable:
            raise
        except (ValueError, OverflowError):
            raise Unreadable(f'"{text}" is not a date.', _CURE) from None
        if days.low > days.high:
            raise Unreadable(f'The range "{text}" runs backward.', "Put the earlier date first.")
        if days.high < self.fact.plausible.low or days.low > self.fact.plausible.high:
            raise Unreadable(f'"{text}" is not plausible for {self.fact.label}.', _CURE)
        counted = re.fullmatch(_SERIAL, span.low)
        return Reading({self.fact: days}, "Bare numbers were read as Excel's count of days." if counted else "")

    def read_plain(self, cells: "pl.Series") -> dict[NumberFact, Floats]:
        """Return the days of a column's cells in the usual machine layouts. Cells left as NaN need `read`."""
        layouts = ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]
        layouts += ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f%#z"]
        if self.day_first is False:
            layouts += ["%m/%d/%Y", "%m/%d/%Y %H:%M", "%m/%d/%Y %H:%M:%S", "%m/%d/%Y %I:%M %p"]
        days = np.full(len(cells), np.nan)
        for layout in layouts:
            stamps = cells.head(100).str.to_datetime(layout, strict=False)
            if stamps.null_count() == len(stamps):
                continue
            stamps = cells.str.to_datetime(layout, strict=False, time_unit="us")
            if layout.endswith("z"):
                stamps = stamps.dt.convert_time_zone(WISCONSIN.key).dt.replace_time_zone(None)
            days = np.fmax(days, stamps.dt.epoch("s").to_numpy() / DAY)
            if stamps.null_count() == cells.null_count():
                break
        plausible = (days >= self.fact.plausible.low) & (days <= self.fact.plausible.high)
        return {self.fact: np.where(plausible, days, np.nan)}

    def _moment(self, text: str) -> float:
        if serial := re.fullmatch(_SERIAL, text):
            return day_number(_EPOCH_1904 if self.from_1904 else _EPOCH) + float(f"{serial[1]}.{serial[2] or 0}")
        stamp = re.fullmatch(_STAMP, text)
        if not stamp:
            return day_number(self._day(text))
        moment = dt.datetime.combine(self._day(stamp["day"]), _clock(stamp))
        if zone := stamp["zone"]:
            moment = dt.datetime.fromisoformat(moment.isoformat() + _OFFSETS.get(zone, zone))
            moment = moment.astimezone(WISCONSIN)
        return (day_number(moment.date()) * DAY + _seconds(moment.time())) / DAY

    def _day(self, text: str) -> dt.date:
        text = re.sub(_WEEKDAY, "", text)
        if numbered := re.fullmatch(_EITHER_FIRST, text):
            first, second = int(numbered[1]), int(numbered[2])
            if self.day_first is None and first != second and max(first, second) <= 12:
                raise Unreadable(f'"{text}" may have its day or its month first.', _CURE)
            day, month = (
                (first, second) if self.day_first or (self.day_first is None and first > 12) else (second, first)
            )
            return dt.date(_year(numbered[3]), month, day)
        for shape in _SHAPES:
            if match := re.fullmatch(shape, text):
                return dt.date(_year(match["year"]), _month(match["month"]), int(match["day"]))
        raise ValueError(text)


def _spelt_out(text: str) -> str:
    """Return a span such as "oct 14-16, 2026" with both of its dates in full. Other text is unchanged."""
    return next(
        (match.expand(whole) for shape, whole in _SHORT_SPANS.items() if (match := re.fullmatch(shape, text))), text
    )


def with_iso_dates(cells: "pl.Series", day_first: bool | None) -> "pl.Series":
    """Return `cells` with each leading 3/4/2026 as 2026-03-04. Raises `Unreadable` if one may be either day."""
    days, reader, spelt = cells.str.extract(_EITHER_FIRST, 0), DateReader(date, day_first), {}
    for text in days.drop_nulls().unique(maintain_order=True):
        spelt[text] = str(date_of(int(cast(Range, reader.read(text).values[date]).low)))
    return (days.replace(spelt) + cells.str.replace(_EITHER_FIRST, "")).fill_null(cells).alias(cells.name)


def date_order(cells: "pl.Series", *, foreign: bool, of_passes: bool = False) -> tuple[bool | None, str]:
    """Return whether a column's dates have the day first (None if in doubt), and what to tell the user.

    `foreign` says that the table has other habits of a place where the day comes first. Dates `of_passes` that
    all lie in one month only if the day is first, as 03/10 and 04/10 do, are in doubt too.
    """
    if not (in_doubt := cells.str.contains(_EITHER_FIRST)).any():
        return None if foreign else False, ""
    texts = cells.filter(in_doubt).str.extract(_EITHER_FIRST, 0).unique()
    first, second = (texts.str.extract(_EITHER_FIRST, place).cast(int, strict=False) for place in (1, 2))
    day_first = (first.is_between(13, 31) & (second <= 12)).sum()
    month_first = (second.is_between(13, 31) & (first <= 12)).sum()
    if day_first >= 2 and not month_first:
        return True, "Dates were read with the day first, as several of them must be."
    if day_first or month_first:
        return (None if day_first else False), ""
    if foreign or (of_passes and _may_be_days_of_a_month(texts)) or texts.str.contains(".", literal=True).any():
        return None, ""
    return False, "Dates were read with the month first, though none proves it." if (first != second).any() else ""


def _may_be_days_of_a_month(dates: "pl.Series") -> bool:
    """Return whether dates differ only in their first figure, padded as it is where the day comes first."""
    rests = dates.str.replace(r"^\s*\d+\W+0?", "").unique()
    is_first_of_month = rests.str.contains(r"^1\D").any()
    return len(dates) > len(rests) == 1 and not is_first_of_month and dates.str.contains(r"^\s*0").any()


def time_of_day(text: str) -> float | None:
    """Return the fraction of a day for a time such as "14:30" or "2 pm", or None."""
    match = re.fullmatch(_CLOCK, tidy(text))
    try:
        return _seconds(_clock(match)) / DAY if match else None
    except ValueError:
        return None


def _clock(match: re.Match[str]) -> dt.time:
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"] == "p")
    return dt.time(hour, int(match["minute"] or 0), int((match["second"] or "0")[:2]))


def _seconds(time: dt.time) -> int:
    return time.hour * 3_600 + time.minute * 60 + time.second


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 70 else 1900)


def _month(name: str) -> int:
    if name.isdigit():
        return int(name)
    for number, month in enumerate(_MONTHS.split(), 1):
        if len(name) >= 3 and month.startswith(name):
            return number
    raise ValueError(name)
