"""Reads ISOXML's numbers, and lists the ISOBUS data codes (DDIs) of rates."""

from xml.etree.ElementTree import Element

from msgspec import Struct

from spreadable.errors import InputError
from spreadable.land.site import ACRE

LARGEST = 2**31 - 1
EXPORT_AGAIN = "Export the task from the terminal again."


class RateCodes(Struct, frozen=True):
    setpoint: int
    actual: int
    steps: float
    """The number of ISOBUS increments in 1 gal/ac or 1 ton/ac."""


RATES = {
    "gal/ac": RateCodes(1, 2, 3_785_411.784 * 100 / ACRE),  # A step is 0.01 mm³/m².
    "ton/ac": RateCodes(6, 7, 907_184_740 / ACRE),  # A step is 1 mg/m².
}


def whole_number(element: Element, attribute: str, base: int = 10) -> int:
    try:
        return int(element.get(attribute) or "0", base)
    except ValueError:
        raise InputError(
            f"The task data has a {element.tag} whose {attribute} is not a number. {EXPORT_AGAIN}"
        ) from None
