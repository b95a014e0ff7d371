"""Refuses a map of bedrock whose depths are missing, or could be in either of two units."""

import re

import shapely

from spreadable.facts.soil import bedrock_ft, silurian
from spreadable.files.maps.drawn import Drawn
from spreadable.files.maps.request import Request, quoted
from spreadable.files.maps.shapes import POINTS
from spreadable.files.tables.headers import header_key
from spreadable.land.site import Shapes
from spreadable.logic.terms import Rows

_PROBE_FT = 5
"""A hand probe is no longer, so a greater figure with no unit may well be inches."""
_UNIT = re.compile(r"""(?i)(?:ft|feet|inch(?:es)?|cm|met(?:er|re)s?|(?<![a-z])(?:in|m)|(?-i:In))(?![a-z])|['"]""")
_NO_UNIT = r"""^[^a-zA-Z'"]+$"""


def require(request: Request, drawn: Drawn, rows: Rows) -> None:
    not_silurian = rows.given(silurian).bits == silurian.bits("no")
    if rows.size and not (rows.stated(bedrock_ft) | not_silurian).any():
        headers = quoted(drawn.records.cells.columns, 20) or "none"
        raise request.refusal(
            f'The layer "{drawn.name}" gives no depth to bedrock. Its columns are {headers}.',
            'Name the column, as in --column "THICK=bedrock_ft", or give one depth for all: --set bedrock_ft=2-5.',
        )


def check_unit(request: Request, drawn: Drawn, shapes: Shapes) -> None:
    """Inches read as feet would turn thin soil into deep."""
    records, told = drawn.records, set(map(header_key, request.columns))
    long_probes = (shapely.get_dimensions(shapes) == POINTS) & (records.facts.given(bedrock_ft).low.round() > _PROBE_FT)
    for header, facts in records.understood.items():
        if bedrock_ft.name not in facts or header_key(header) in told or _UNIT.search(header):
            continue
        bare = records.cells[header].str.contains(_NO_UNIT).fill_null(False).to_numpy()
        cure = f'Say which, with --column "{header}=bedrock_ft" or --column "{header}=bedrock (in)".'
        if (bare & long_probes).any():
            raise request.refusal(f'The depths under "{header}" have no unit, and may be feet or inches.', cure)
        if bare.any():
            request.warn(f'The depths under "{header}" have no unit, and were read as feet rather than inches.', cure)
