"""NR 151.075: manure on thin soil over Silurian bedrock. Also NR 151.04, the P Index standard for every farm."""

from spreadable.law.nr151 import bands, definitions, general, phosphorus, setbacks
from spreadable.law.rule import Book, Edition


def book(edition: Edition) -> Book:
    terms = definitions.terms_of(edition)
    stretches = (definitions, general, bands, setbacks, phosphorus)
    return Book("nr151", "NR 151.075", tuple(each for stretch in stretches for each in stretch.provisions(terms)))
