"""What counties and permits add to the state's rules."""

from spreadable.law.local import kewaunee
from spreadable.law.rule import Book, Edition


def book(_: Edition) -> Book:
    """The ordinances that are built in. They are the same in every edition of the state's rules."""
    return Book("local", "local rules", tuple(kewaunee.provisions()))
