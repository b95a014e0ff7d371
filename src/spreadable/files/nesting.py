"""Finds shapes that are nested absurdly deep. GEOS reads them by recursion, and would crash."""

import re
import struct
from itertools import accumulate

DEEPEST = 24
TOO_DEEP = f"A shape is nested more than {DEEPEST} deep, which no real one is."

_HEADER_BYTES, _ENVELOPE_BYTES = 8, (0, 32, 48, 48, 64, 0, 0, 0)
_POINT, _LINE, _POLYGON, _ARC = 1, 2, 3, 8
_HAS_Z, _HAS_M, _HAS_SRID = 1 << 31, 1 << 30, 1 << 29


def wkt_is_too_deep(text: str) -> bool:
    if text.count("(") <= DEEPEST:
        return False
    return max(accumulate(1 if each == "(" else -1 for each in re.findall(r"[()]", text))) > DEEPEST


def wkb_in(blob: object) -> bytes:
    """Return the well-known binary in a GeoPackage's cell. It is empty if the cell holds no shape."""
    if not isinstance(blob, bytes) or len(blob) < _HEADER_BYTES or not blob.startswith(b"GP"):
        return b""
    return blob[_HEADER_BYTES + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]


def wkb_is_too_deep(wkb: bytes) -> bool:
    """Walk the headers of well-known binary, in its ISO or its extended form. One that is cut off is not too deep."""
    if wkb.startswith((b"\1\1\0\0\0", b"\1\2\0\0\0", b"\1\3\0\0\0")):
        return False
    at, parts_left = 0, [1]
    try:
        while 0 < len(parts_left) <= DEEPEST:
            if not parts_left[-1]:
                parts_left.pop()
                continue
            parts_left[-1] -= 1
            whole = struct.Struct("<I" if wkb[at] else ">I")
            (code,) = whole.unpack_from(wkb, at + 1)
            at += 9 if code & _HAS_SRID else 5
            axes, kind = divmod(code & 0xFFFF, 1_000)
            point = 8 * (2 + bool(axes in (1, 3) or code & _HAS_Z) + bool(axes in (2, 3) or code & _HAS_M))
            if kind == _POINT:
                at += point
                continue
            (count,) = whole.unpack_from(wkb, at)
            at += 4
            if kind in (_LINE, _ARC):
                at += count * point
            elif kind == _POLYGON:
                for _ in range(count):
                    at += 4 + whole.unpack_from(wkb, at)[0] * point
            else:
                parts_left.append(count)
    except (IndexError, struct.error):
        return False
    return bool(parts_left)
