"""A job sheet: one page for a field, georeferenced so that a phone can show the driver's position on it."""

from collections.abc import Iterable, Iterator, Sequence

import shapely
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable import __version__
from spreadable.facts.work import source
from spreadable.land.site import Layer
from spreadable.phrases import DISCLAIMER
from spreadable.planning.job_sheets import JobSheet, JobSheets
from spreadable.reports import driver_words as wording
from spreadable.reports.document import Box, FullPage
from spreadable.reports.drawing import INK, PAPER, SOFT, Drawing, Mark, Pen, Photograph, Shape, Style, Text
from spreadable.reports.driver_words import Both
from spreadable.reports.maps import symbols
from spreadable.reports.maps.aerial_photo import IN_PART, photograph, shortfall
from spreadable.reports.maps.basemap import Basemap, Sheet
from spreadable.reports.maps.labels import LEADING, around, fitted, on_plates, wrapped
from spreadable.reports.maps.legend import in_rows, scale_and_north, swatch
from spreadable.reports.maps.symbols import RED
from spreadable.reports.sentences import STAR, checked_against, letterhead, starred

_PAGE_WIDTH, _PAGE_HEIGHT = 612.0, 792.0
_LEFT, _MIDDLE, _RIGHT = 21.0, 310.0, 591.0
"""The English begins at the left, and the Spanish in the middle."""
_WIDTH, _HALF = _RIGHT - _LEFT, _MIDDLE - _LEFT - 10
_BAND = _PAGE_HEIGHT - 64
"""The top of the band that bears the spill number."""
_KEY_HEIGHT = 42
_PICTURE_SIDE = 300.0
_MOST_KEEP_OUTS = 4
_NOTICE = Style("#fff3c4", Pen(INK, 1.2))
_CLOSED_EDGE = Style(pen=Pen(RED, 1.4))
_OPACITY = {symbols.SPREADABLE: 0.15, symbols.LOWER_RATE: 0.55, symbols.PROHIBITED: 0.8, symbols.OFF_THE_FIELD: 0.5}
"""How opaque each fill is over a photo."""


def job_sheet_page(sheets: JobSheets, sheet: JobSheet) -> FullPage:
    """Return the page. Its map has whatever room the words above and below it leave."""
    head, top = _head(sheets, sheet)
    instructions, height = _instructions(sheet)
    if not sheet.is_mapped:
        words = [*head, *(replace(each, y=each.y + top + 10) for each in instructions), *_foot(sheets, sheet)]
        return FullPage(sheet.field, Drawing(_PAGE_WIDTH, _PAGE_HEIGHT, words))
    bottom = _BAND - height - _KEY_HEIGHT
    base, picture = _map(sheets, sheet, (_LEFT, top, _RIGHT, bottom))
    marks = [
        *picture,
        *head,
        *_key(sheet, base, has_photo=isinstance(picture[0], Photograph)),
        *(replace(each, y=each.y + _BAND - height) for each in instructions),
        *_foot(sheets, sheet),
    ]
    return FullPage(sheet.field, Drawing(_PAGE_WIDTH, _PAGE_HEIGHT, marks), base.sheet.frame, base.sheet.bounds)


def field_picture(sheets: JobSheets, sheet: JobSheet) -> Drawing:
    """Return the sheet's map alone, square, with labels that can be read on a phone."""
    if not sheet.is_mapped:
        return Drawing(_PICTURE_SIDE, 0, [])
    return Drawing(_PICTURE_SIDE, _PICTURE_SIDE, _map(sheets, sheet, (0, 0, _PICTURE_SIDE, _PICTURE_SIDE))[1])


def _map(sheets: JobSheets, sheet: JobSheet, frame: Box) -> tuple[Basemap, list[Mark]]:
    farm = sheets.evaluation.farm
    field = farm.field_names.place(sheet.field)
    base = Basemap(farm, Sheet.of_field(farm, field, frame), set(Layer) - {Layer.SECTIONS})
    outline, furniture, lack = base.outlines[field], scale_and_north(base), shortfall(farm, field)
    photo = photograph(farm, base.sheet) if lack in ("", IN_PART) else None

    def filled(shape: BaseGeometry, style: Style) -> Shape:
        return Shape(shape, replace(style, opacity=_OPACITY[style]) if photo else style)

    marks: list[Mark] = [*filter(None, [photo]), filled(shapely.box(*frame) - outline.buffer(0), symbols.OFF_THE_FIELD)]
    marks += (Shape(each, symbols.HAIRLINE) for each in base.neighbours.values())
    drawn = {rate: base.sheet.project(shape) for rate, shape in sheet.ground.items()}
    for rate, shape in reversed(drawn.items()):
        marks += [filled(shape, _style(sheet, rate)), Shape(shape, symbols.RATE_EDGE if rate else _CLOSED_EDGE)]
    marks += [*[Shape(outline, Style(pen=Pen(PAPER, 3.5)))] * bool(photo), Shape(outline, symbols.THE_FIELD)]
    marks += base.features
    labels: list[Text] = []
    if lack:
        notice = fitted(Text(0, 0, f"The photo {lack} this field", 9, bold=True), frame[2] - frame[0] - 12)
        labels += base.room.write(notice, around((base.sheet.middle[0], frame[1] + 10), 100))
    labels += base.feature_names(9)
    for rate, shape in drawn.items():
        for part in (each for each in shapely.get_parts(shape.buffer(-1.5)) if each.area > 20):
            words = wording.rate(sheet, rate) if rate else "NO"
            size = 15 if part.area > 8_000 else 9
            labels += base.room.write_in(Text(0, 0, words, size, True, INK if rate else RED), part)
    return base, [*marks, *on_plates([*labels, *base.road_names(9), *base.neighbour_names(8)], marks), *furniture]


def _style(sheet: JobSheet, rate: float) -> Style:
    return symbols.PROHIBITED if not rate else symbols.SPREADABLE if rate == max(sheet.acres) else symbols.LOWER_RATE


def _side_by_side(lines: Iterable[Both], top: float, like: Text, indent: float = 0) -> tuple[list[Text], float]:
    """Return `lines` in two columns, one for each language, styled as `like`; and the y at which they end."""
    marks: list[Text] = []
    for line in lines:
        both = [
            each
            for x, words in zip((_LEFT, _MIDDLE), line, strict=True)
            for each in wrapped(replace(like, x=x + indent, y=top + like.size, words=words), _HALF - indent, 2)
        ]
        marks += both
        top = max(each.y for each in both) + (LEADING - 1) * like.size + 0.5
    return marks, top


def _head(sheets: JobSheets, sheet: JobSheet) -> tuple[list[Mark], float]:
    """Return all that stands above the map, and where it ends."""
    head = letterhead(sheets.evaluation.farm, sheets.evaluation.jobs.settings)
    about = filter(None, (str(head)[:120], sheet.result.row.text(source)[:40], str(wording.day(sheet))))
    answer = wording.rate(sheet, sheet.rate) if sheet.rate else str(wording.NO_GO)
    marks: list[Mark] = [
        fitted(Text(_LEFT, 44, sheet.field[:80], 26, bold=True), _HALF),
        fitted(Text(_RIGHT, 44, answer, 30, True, INK if sheet.rate else RED, "end"), _HALF),
        fitted(Text(_LEFT, 59, " · ".join(about), 9, colour=SOFT), _WIDTH),
    ]
    top = 64.0
    if notices := [*wording.emergency(sheet), *wording.differences(sheet)]:
        lines, bottom = _side_by_side(notices, top + 4, Text(0, 0, "", 9.5, bold=True), indent=5)
        marks += [Shape(shapely.box(_LEFT, top + 1, _RIGHT, bottom + 4), _NOTICE), *lines]
        top = bottom + 7
    job = [*wording.way(sheet), wording.amount(sheet)] if sheet.rate else []
    lines, bottom = _side_by_side(job, top, Text(0, 0, "", 13, bold=True))
    return [*marks, *lines], bottom + 5


def _key(sheet: JobSheet, base: Basemap, *, has_photo: bool) -> list[Mark]:
    entries = [
        swatch(symbols.SPREADABLE, str(wording.GO_WITHIN if has_photo else wording.GO)),
        *[swatch(symbols.LOWER_RATE, str(wording.LESS))] * (len(sheet.acres) > 1),
        swatch(symbols.PROHIBITED, ""),
        swatch(symbols.OFF_THE_FIELD, str(wording.NO_GO)),
        *((each.samples, f"{each.name.split(' or ')[0]} / {wording.FEATURES[each.name]}") for each in base.shown),
    ]
    return in_rows(entries, _LEFT, base.sheet.frame[3] + 10, _RIGHT)


def _instructions(sheet: JobSheet) -> tuple[list[Text], float]:
    """Return the lists that go under the map, laid out from y = 0, and their height."""
    keep_out = list(wording.keep_out(sheet))
    if sheet.is_mapped and len(keep_out) > _MOST_KEEP_OUTS:
        keep_out[_MOST_KEEP_OUTS - 1 :] = [wording.AS_MARKED]
    lists: dict[Both, Sequence[Both]] = {wording.KEEP_OUT: keep_out}
    if sheet.rate:
        lists |= {wording.ONLY_IF: list(wording.conditions(sheet)), wording.STOP_IF: wording.STOPS}
    marks, top = list[Text](), 0.0
    for heading, said in lists.items():
        if said:
            marks += _side_by_side([heading], top, Text(0, 0, "", 9, True, RED))[0]
            lines, bottom = _side_by_side(said, top, Text(0, 0, "", 9), indent=48)
            marks, top = marks + lines, bottom + 4
    return marks, top


def _foot(sheets: JobSheets, sheet: JobSheet) -> Iterator[Mark]:
    yield Shape(shapely.box(_LEFT, _BAND, _RIGHT, _BAND + 18), Style(RED))
    for x, words in zip((_LEFT + 4, _MIDDLE), wording.SPILL, strict=True):
        yield fitted(Text(x, _BAND + 12.5, words, 11, bold=True, colour=PAPER), _HALF)
    cited = ", ".join(dict.fromkeys(map(starred, sheet.closed_by)))
    credit = sheets.evaluation.farm.backdrop.photo().credit
    small_print = (
        cited and f"Closed by {cited}.",
        STAR * (any(rule.has_recalled for rule in sheet.closed_by) or sheet.is_emergency),
        credit and f"Photo: {credit}.",
        f"{checked_against(sheets.evaluation.law)}. {DISCLAIMER} Spreadable {__version__}.",
    )
    yield from wrapped(Text(_LEFT, _BAND + 27, " ".join(filter(None, small_print)), 6.5, colour=SOFT), _WIDTH, 3)
