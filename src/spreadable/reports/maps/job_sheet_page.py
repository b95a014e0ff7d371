"""A job sheet: one page for a field, placed on the earth so that a phone can show the driver on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import shapely
from shapely import affinity

from spreadable import __version__
from spreadable.facts.work import source
from spreadable.law.causes import Cause
from spreadable.phrases import DISCLAIMER
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports import driver_words as wording
from spreadable.reports.answer_cards import spoken_needs
from spreadable.reports.document import FullPage
from spreadable.reports.drawing import FINEST, INK, PAPER, SOFT, Drawing, Mark, Shape, Style, Text, width_of
from spreadable.reports.driver_words import Both
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import HEIGHT, WIDTH, Basemap, Sheet, inside, north_arrow, scale_bar
from spreadable.reports.sentences import STAR, checked_against, letterhead, starred

_PAGE_WIDTH, _PAGE_HEIGHT = 612.0, 792.0
_LEFT, _TOP = (_PAGE_WIDTH - WIDTH) / 2, 114.0
"""Of the map."""
_MIDDLE, _RIGHT, _BELOW = _PAGE_WIDTH / 2, _LEFT + WIDTH, _TOP + HEIGHT
_RED = "#8c1d0f"


def job_sheet_page(orders: JobSheets, order: JobSheet) -> FullPage:
    farm = orders.evaluation.farm
    sheet = Sheet.around(farm.site.fields.shapes, [farm.field_names.place(order.field)], closest=1_200)
    base = Basemap(farm.site, sheet, named=False)
    marks = [
        *map(_moved, _map(order, base)),
        *_head(orders, order),
        *_key(base),
        *_instructions(order),
        *_foot(orders, order),
    ]
    return FullPage(
        order.field, Drawing(_PAGE_WIDTH, _PAGE_HEIGHT, marks), (_LEFT, _TOP, _RIGHT, _BELOW), sheet.ground.bounds
    )


def _moved(mark: Mark) -> Mark:
    """Return a mark of the map in its place on the page."""
    if isinstance(mark, Text):
        return replace(mark, x=mark.x + _LEFT, y=mark.y + _TOP)
    return replace(mark, geometry=affinity.translate(mark.geometry, _LEFT, _TOP))


def _map(order: JobSheet, base: Basemap) -> Iterator[Mark]:
    yield Shape(shapely.box(0, 0, WIDTH, HEIGHT), symbols.OFF_THE_FIELD)
    yield from (Shape(each.geometry, symbols.HAIRLINE) for each in base.neighbours)
    drawn = {rate: base.sheet.project(shape).simplify(FINEST) for rate, shape in order.ground.items()}
    for rate, shape in reversed(drawn.items()):
        yield Shape(
            shape, symbols.PROHIBITED if not rate else symbols.SPREADABLE if rate >= order.rate else symbols.LOWER_RATE
        )
        yield Shape(shape, symbols.RATE_EDGE if rate else symbols.CLOSED_EDGE)
    yield from (Shape(outline, symbols.BOUNDARY) for outline in base.outlines.values())
    yield from base.features
    for rate, shape in drawn.items():
        words = wording.rate(order, rate) if rate else "NO"
        for part in shapely.get_parts(shape.buffer(-2)):
            size = 15 if part.area > 8_000 else 9
            if part.area > 20 and (at := base.room.take(inside(part), width_of(words, size, bold=True), size)):
                yield Text(at[0], at[1] + size / 3, words, size, True, INK if rate else _RED, "middle", halo=True)
    yield from scale_bar(base.sheet, 12, HEIGHT - 8)
    yield from north_arrow(WIDTH - 10, 34)
    yield Shape(shapely.box(0, 0, WIDTH, HEIGHT), symbols.BOUNDARY)


def _fitted(
    x: float,
    y: float,
    words: str,
    size: float,
    room: float,
    *,
    bold: bool = False,
    colour: str = INK,
    anchor: Literal["start", "middle", "end"] = "start",
) -> Text:
    """Smaller, if it would not fit."""
    return Text(x, y, words, min(size, size * room / max(width_of(words, size, bold=bold), 1)), bold, colour, anchor)


def _head(orders: JobSheets, order: JobSheet) -> Iterator[Mark]:
    half = WIDTH / 2 - 8
    yield _fitted(_LEFT, 44, order.field[:80], 26, half, bold=True)
    about = " · ".join(
        filter(
            None,
            (
                str(letterhead(orders.evaluation.farm, orders.evaluation.jobs.settings))[:120],
                order.result.row.text(source)[:40],
                str(wording.day(order)),
            ),
        )
    )
    yield _fitted(_LEFT, 58, about, 9, WIDTH, colour=SOFT)
    if not order.rate:
        yield _fitted(_LEFT, 96, str(wording.NO_GO), 30, WIDTH, bold=True, colour=_RED)
        return
    yield _fitted(_RIGHT, 44, wording.rate(order, order.rate), 30, half, bold=True, anchor="end")
    lines = [*wording.way(order), wording.amount(order)]
    if min(order.acres) < order.rate:
        lines.append(Both("Less where the map says so", "Menos donde lo indica el mapa"))
    yield from _side_by_side(lines, 76, 13, 15, bold=True)


def _side_by_side(lines: Sequence[Both], top: float, size: float, step: float, *, bold: bool = False) -> Iterator[Mark]:
    for place, line in enumerate(lines):
        for x, words in zip((_LEFT, _MIDDLE + 4), line, strict=True):
            yield _fitted(x, top + place * step, words, size, WIDTH / 2 - 8, bold=bold)


def _key(base: Basemap) -> Iterator[Mark]:
    swatches = {symbols.SPREADABLE: wording.GO, symbols.PROHIBITED: wording.NO_GO, symbols.OFF_THE_FIELD: wording.NO_GO}
    entries: list[tuple[Shape, Both | str]] = [
        (Shape(symbols.SWATCH, style), words) for style, words in swatches.items()
    ]
    entries[1] = (entries[1][0], "")
    for each in reversed(base.shown):
        sample = Shape(each.sample, each.style) if each.sample else each.at((0, 0))
        entries.append((sample, Both(each.name.split(" or ")[0], wording.FEATURES[each.name])))
    x, y = _LEFT + 8, _BELOW + 9
    for sample, words in entries:
        width = 20 + width_of(str(words), 7) + 6 * bool(words)
        if x + width > _RIGHT + 8:
            x, y = _LEFT + 8, y + 9
        yield Shape(affinity.translate(sample.geometry, x, y), sample.style)
        yield Text(x + 11, y + 2.4, str(words))
        x += width


def _instructions(order: JobSheet) -> Iterator[Mark]:
    lists = {wording.ONLY_IF: list(wording.conditions(order)), wording.STOP_IF: wording.STOPS} if order.rate else {}
    top = _BELOW + 32
    step = min(11, (_PAGE_HEIGHT - 58 - top) / max(sum(map(len, lists.values())), 1))
    for heading, lines in lists.items():
        for x, words, said in zip((_LEFT, _MIDDLE + 4), heading, zip(*lines, strict=True), strict=False):
            yield Text(x, top, words, 9.5, bold=True, colour=_RED)
            yield from (
                _fitted(x + 46, top + step * place, each, 9.5, WIDTH / 2 - 52) for place, each in enumerate(said)
            )
        top += step * len(lines) + 3
    band = _PAGE_HEIGHT - 56
    yield Shape(shapely.box(_LEFT, band, _RIGHT, band + 18), Style(_RED))
    for x, words in zip((_LEFT + 4, _MIDDLE + 4), wording.SPILL, strict=True):
        yield _fitted(x, band + 12.5, words, 11, WIDTH / 2 - 10, bold=True, colour=PAPER)


def _foot(orders: JobSheets, order: JobSheet) -> Iterator[Mark]:
    cited = ", ".join(dict.fromkeys(map(starred, order.closed_by)))
    reasons = (
        *(each.text for each in order.result.reasons[:2] if each.cause is not Cause.UNKNOWN),
        cited and f"Closed by {cited}.",
        STAR * any(rule.has_recalled for rule in order.closed_by),
        order.result.needs and f"Closed until these are known: {spoken_needs(order.result.needs)}.",
    )
    about = f"{checked_against(orders.evaluation.law)}. {DISCLAIMER} Spreadable {__version__}."
    for y, words in ((-30, " ".join(str(each) for each in reasons if each)), (-22, about)):
        yield _fitted(_LEFT, _PAGE_HEIGHT + y, words, 6.5, WIDTH, colour=SOFT)
