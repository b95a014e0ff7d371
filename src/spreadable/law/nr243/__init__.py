"""NR 243.14 and its neighbours: land application by farms that hold a WPDES permit."""

from spreadable.law.nr243 import definitions, general, phosphorus, stacks, swqma, wastewater, winter
from spreadable.law.rule import Book


def book() -> Book:
    stretches = (definitions, general, swqma, phosphorus, winter, wastewater, stacks)
    return Book("nr243", "NR 243.14", tuple(each for stretch in stretches for each in stretch.provisions()))
