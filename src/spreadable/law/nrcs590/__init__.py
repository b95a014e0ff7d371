"""Wisconsin's NRCS Standard 590 of December 2015. What is only recalled of it never bans, and never allows."""

from spreadable.law.nrcs590 import definitions, incorporation, rates, setbacks, winter
from spreadable.law.rule import Book


def book() -> Book:
    stretches = (definitions, setbacks, incorporation, winter, rates)
    provisions = tuple(each for stretch in stretches for each in stretch.provisions())
    return Book("nrcs590", "NRCS 590", provisions, incorporation.PRESUMPTIONS)
