"""NR 151.075: manure on thin soil over Silurian bedrock. Also NR 151.04, the P Index standard for every farm."""

from spreadable.law.nr151 import (
    definitions,
    general,
    phosphorus,
    setbacks,
    soil_2_to_3_ft,
    soil_3_to_5_ft,
    soil_5_to_20_ft,
)
from spreadable.law.rule import Book


def book() -> Book:
    stretches = (definitions, general, soil_2_to_3_ft, soil_3_to_5_ft, soil_5_to_20_ft, setbacks, phosphorus)
    return Book("nr151", "NR 151.075", tuple(each for stretch in stretches for each in stretch.provisions()))
