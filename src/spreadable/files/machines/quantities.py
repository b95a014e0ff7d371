"""The entries of the ISOBUS data dictionary (DDIs) that we use."""

from dataclasses import dataclass

from spreadable.land.site import ACRE

LARGEST = 2**31 - 1
WORKING_WIDTH_MM = 67
WORK_STATE = 141


@dataclass(frozen=True)
class Rate:
    setpoint: int
    actual: int
    steps: float
    """In one of our units."""


RATES = {
    "gal/ac": Rate(1, 2, 3_785_411.784 * 100 / ACRE),  # A step is 0.01 mm³/m².
    "ton/ac": Rate(6, 7, 907_184_740 / ACRE),  # A step is 1 mg/m².
}
