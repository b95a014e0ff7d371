"""What the farm plans with: its seasons, its equipment and its prices. The defaults are ours, and are not law."""

import datetime as dt
import re
from collections.abc import Collection, Mapping
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import fields, replace

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.evaluate.jobs import Jobs
from spreadable.facts import crop, soil, work
from spreadable.facts.forecast import today
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import Unreadable
from spreadable.files.settings import read_settings
from spreadable.files.tables.headers import find_fact
from spreadable.judging.known import Settings
from spreadable.judging.timeline import AFTER_HARVEST
from spreadable.law.books import Law
from spreadable.phrases import some

METHODS = ("injected", "incorporated", "surface")
SEASONS = {"fall": "10-01..11-15", "spring": "04-15..05-15", "summer": "06-15..07-31"}
DAY = dt.timedelta(days=1)
_FIRST_FALL_MONTH = 8
_MID_FALL = (10, 23)
"""The month and day in the middle of the usual fall window."""
_SPAN = re.compile(r"(\d\d?)[-/](\d\d?) ?(?:\.\.|to) ?(\d\d?)[-/](\d\d?)")


def require_crop_year(year: int) -> None:
    if year not in crop.crop_year.plausible:
        raise InputError(f"{year} is not a crop year. Give the year of the harvest, such as {today().year}.")


def first_day(year: int) -> dt.date:
    """Return the day on which a crop year starts."""
    return dt.date(year - 1, *divmod(AFTER_HARVEST, 100))


def last_day(year: int) -> dt.date:
    return first_day(year + 1) - DAY


def days_from(first: dt.date, last: dt.date) -> list[dt.date]:
    """Return the days from `first` to `last`, with both."""
    return [first + number * DAY for number in range((last - first).days + 1)]


class Window(Struct, frozen=True):
    name: str
    first: dt.date
    last: dt.date

    @property
    def middle(self) -> dt.date:
        return self.first + (self.last - self.first) / 2


class Spreader(Struct, frozen=True):
    """The rates that a spreader can be set to, and the size of its load, in gallons or in tons."""

    unit: str
    least: float
    most: float
    step: float
    load: float
    most_on_hay: float
    day: float
    """What its crew hauls in a day."""


class PlanFigures(Struct, frozen=True):
    """The numbers that a plan is made with. Each can be set by its name."""

    least_gal_ac: float = 3_000
    most_gal_ac: float = 20_000
    step_gal_ac: float = 500
    load_gal: float = 7_000
    least_ton_ac: float = 5
    most_ton_ac: float = 40
    step_ton_ac: float = 1
    load_ton: float = 15
    hay_gal_ac: float = 5_000
    hay_ton_ac: float = 10
    day_gal: float = 500_000
    day_ton: float = 500
    cost_per_mile: float = 4
    cost_per_acre: float = 10
    road_factor: float = 1.3
    unmapped_miles: float = 2
    n_price: float = 0.6
    p2o5_price: float = 0.65
    k2o_price: float = 0.4


_MAY_BE_ZERO = re.compile(r"hay_.*|cost_.*|unmapped_miles|.*_price")
_MOST_RATES = 200
_LOCAL_RULES = "local_rules"
_OWN = (*SEASONS, "windows", "methods", "method", "book_values")
_CHOSEN = (work.date, soil.field, work.source, work.acres, work.rate_gal_ac, work.rate_ton_ac)


class PlanTerms(Struct, frozen=True):
    """The terms of one crop year."""

    year: int
    windows: tuple[Window, ...]
    methods: tuple[str, ...]
    figures: PlanFigures
    book_values: bool
    facts: Mapping[str, object]
    """The settings that describe a pass or its day. Every line holds them."""
    standing: Mapping[str, object]
    """The settings that describe the farm, a field or a crop. No line holds them, or they would outrank the map."""
    seasons: Mapping[str, str]
    """Each window's dates by its name, as text with no year, such as "10-01..11-15"."""
    local_rules: str
    """The citations of the user's own rules under which the plan was made."""
    renewed: Collection[str] = ()
    """The names of the settings that outrank the farm's own facts. Under the rest, a line must hold either way."""

    @classmethod
    def of(cls, year: int, settings: Mapping[str, object]) -> Self:
        require_crop_year(year)
        rest = dict(settings)
        local_rules = str(rest.pop(_LOCAL_RULES, ""))
        figures = PlanFigures(
            **{each.name: _figure(each.name, rest.pop(each.name)) for each in fields(PlanFigures) if each.name in rest}
        )
        stated = read_settings({name: value for name, value in rest.items() if name not in _OWN})
        if fixed := [each for each in _CHOSEN if each in stated]:
            message = f"The plan chooses the {fixed[0].name}, so it cannot be set. It can be pinned for one field."
            raise InputError(message, GiveOption("pins", "FIELD=..."))
        spans = {name: str(rest.pop(name)) for name in SEASONS if name in rest}
        chosen = _some("windows", rest.pop("windows", ",".join({"fall", "spring", *spans})), tuple(SEASONS))
        seasons = {name: spans.get(name, SEASONS[name]) for name in chosen}
        methods = _some("methods", rest.pop("methods", None) or _method(rest.pop("method", None)), METHODS)
        book_values = str(rest.pop("book_values", "")).lower() in ("yes", "y", "true")
        standing = {
            name: rest.pop(name) for name in list(rest) if name not in _OWN and find_fact(name).level.is_standing
        }
        terms = cls(year, _windows(seasons, year), methods, figures, book_values, rest, standing, seasons, local_rules)
        for spreader in map(terms.spreader, ("gal", "ton")):
            if not 0 <= (spreader.most - spreader.least) / spreader.step <= _MOST_RATES:
                names = [f"{end}_{spreader.unit}_ac" for end in ("least", "most", "step")]
                raise InputError("From {} up to {} must be at most 200 times {}. Correct one.".format(*names))
        return terms

    def in_year(self, year: int) -> Self:
        return replace(self, year=year, windows=_windows(self.seasons, year))

    @property
    def settings(self) -> Settings:
        """The `standing` terms, which fill blanks as the settings of a check do."""
        return read_settings(self.standing)

    def govern(self, law: Law, jobs: Jobs) -> Jobs:
        """Return `jobs` with the `settings` under their own. It is an error if `law` lacks the plan's local rules."""
        _require_local_rules(self.local_rules, law)
        old = read_settings({name: each for name, each in self.standing.items() if name not in self.renewed})
        return replace(
            jobs, settings={**self.settings, **jobs.settings}, old_settings=old.keys() - jobs.settings.keys()
        )

    @property
    def fall_hauling(self) -> dt.date:
        """The day assumed for a stock with no date: the middle of the first window, or mid-fall if that is earlier."""
        return min(self.windows[0].middle, dt.date(self.year - 1, *_MID_FALL))

    @property
    def last_hauling(self) -> dt.date:
        """The day by which manure must be there to be placed in this year."""
        return self.windows[-1].middle

    def spreader(self, unit: str) -> Spreader:
        names = (f"least_{unit}_ac", f"most_{unit}_ac", f"step_{unit}_ac", f"load_{unit}", f"hay_{unit}_ac")
        return Spreader(unit, *(getattr(self.figures, name) for name in (*names, f"day_{unit}")))

    @property
    def prices(self) -> tuple[float, float, float]:
        """Dollars for a pound of N, of P2O5 and of K2O."""
        return self.figures.n_price, self.figures.p2o5_price, self.figures.k2o_price


def with_local_rules(terms: Mapping[str, str], law: Law) -> dict[str, str]:
    """Return `terms`, naming the user's own rules in `law`. It is an error if `law` lacks any that they named."""
    _require_local_rules(terms.get(_LOCAL_RULES, ""), law)
    return {**terms, _LOCAL_RULES: "; ".join(law.added)} if law.added else dict(terms)


def _require_local_rules(named: str, law: Law) -> None:
    if lacking := [each for each in named.split("; ") if each not in ("", *"; ".join(law.added).split("; "))]:
        message = f"The plan was made under local rules that are not given now: {some(lacking)}."
        cure = "Start again with their file. If they no longer hold, take them out of the plan's terms and plan again."
        raise InputError(f"{message} {cure}", GiveOption("local", "FILE.toml"))


def _figure(name: str, given: Any) -> float:
    text = str(given).strip().removeprefix("$")
    is_number = re.fullmatch(r"\d{1,9}(\.\d+)?|\.\d+|\d{1,3}(,\d{3}){1,2}", text)
    may_be_zero = _MAY_BE_ZERO.fullmatch(name)
    if not is_number or not (float(text.replace(",", "")) or may_be_zero):
        raise InputError(f"{name}={given}: Give a plain number, {'of 0 or more' if may_be_zero else 'over 0'}.")
    return float(text.replace(",", ""))


def _some(name: str, given: object, options: tuple[str, ...]) -> tuple[str, ...]:
    chosen = set(re.findall(r"\w+", str(given).lower()))
    if not chosen or not chosen <= set(options):
        raise InputError(f"{name}={given}: Name some of {', '.join(options)}, with commas.")
    return tuple(each for each in options if each in chosen)


def _method(given: object) -> str:
    try:
        bits = read_value(work.method, given)
    except Unreadable as error:
        raise InputError(f"method={given}: {error}") from None
    return ",".join(work.method.named(bits) if isinstance(bits, int) else METHODS)


def _windows(seasons: Mapping[str, str], year: int) -> tuple[Window, ...]:
    return tuple(sorted((_window(*each, year) for each in seasons.items()), key=lambda each: each.first))


def _window(name: str, span: str, year: int) -> Window:
    """Return the window that `span` gives for a crop year. From August on, a day is in the year before."""
    try:
        numbers = list(map(int, found.groups())) if (found := _SPAN.fullmatch(span.strip())) else [0] * 4
        first, last = (
            dt.date(year - (month >= _FIRST_FALL_MONTH), month, day) for month, day in (numbers[:2], numbers[2:])
        )
    except ValueError:
        raise InputError(f"{name}={span}: Give its first and last month and day, as in {SEASONS[name]}.") from None
    if last < first:
        raise InputError(f"{name}={span}: It must lie between 1 August and the next 31 July.")
    return Window(name, first, last)
