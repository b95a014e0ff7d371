"""What counties and permits add to the state's rules."""

from spreadable.law.local import kewaunee
from spreadable.law.rule import Book


def book() -> Book:
    """Return the ordinances that are built in."""
    return Book("local", "local rules", tuple(kewaunee.provisions()))
