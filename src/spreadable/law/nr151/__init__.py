"""NR 151.075: manure on thin soil over Silurian bedrock."""

from spreadable.law.nr151 import bands, definitions, general, setbacks
from spreadable.law.rule import Book, Edition


def book(edition: Edition) -> Book:
    terms = definitions.Terms(edition)
    stretches = (definitions, general, bands, setbacks)
    return Book("nr151", "NR 151.075", tuple(each for stretch in stretches for each in stretch.provisions(terms)))
