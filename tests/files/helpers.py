import pytest

from spreadable.errors import InputError
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.glossary import FACTS

UNKNOWN = "unknown"


def told(records, name):
    """Each row's value of a fact in words, or None where it is blank."""
    fact = FACTS[name]
    column = records.facts.given(fact)

    def words(value):
        if isinstance(fact, NumberFact):
            return value.words(fact.unit)
        if isinstance(fact, ChoiceFact):
            return UNKNOWN if value == fact.anything else " or ".join(fact.named(value))
        return value

    return [words(column.at(row)) if column.stated[row] else None for row in range(records.facts.size)]


def places(records):
    return [(problem.row, problem.column) for problem in records.problems]


def warned(records, text):
    return any(text in str(warning) for warning in records.warnings)


def refusal(read, *arguments, **options):
    """The error that a reader raises."""
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return caught.value
