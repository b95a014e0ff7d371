"""What the nutrient budget tells the rules, and the totals of N and P2O5 that they compare with it.

Every amount is available, not total, and in lb/ac. Without a farm's nutrient tables there is no budget.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.facts.fact import Fact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.work import rate_gal_ac, rate_ton_ac
from spreadable.logic.columns import Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Blame, ChoiceInput, Number, NumberInput, Rows, Term, TextInput, term_class
from spreadable.logic.units import COUNT, LB_PER_ACRE, YEARS, Unit


@term_class
class Budgeted(NumberInput):
    """A figure from the budget. Where it is uncertain, the user is asked for the facts that the budget lacks."""

    lacks: TextInput
    """The names of the facts that the budget lacks, separated by spaces."""

    def blame(self, rows: Rows, among: Mask) -> Blame:
        lacks = rows[self.lacks]
        for code in np.unique(lacks.codes[among]).tolist():
            for name in lacks.labels[code].split():
                fact: Fact[Any] = EVERY_FACT[name]
                yield fact, among & (lacks.codes == code)


def _budgeted(label: str, unit: Unit = LB_PER_ACRE) -> Budgeted:
    return Budgeted(label=label, unit=unit, lacks=TextInput(label=f"what {label} lacks"))


def _flag(label: str, no: str, yes: str) -> ChoiceInput:
    return ChoiceInput(label=label, phrases=(no, yes), blank=("no",))


budgeted = _flag("a budget", "there is no nutrient budget", "there is a nutrient budget")
on_book_values = _flag("book values", "the manure was analysed", "the manure's nutrients are book values")
on_a_legume = _flag("a legume", "the crop is not a legume", "the crop is a legume")
by_the_ton = _flag("content by the ton", "its content is by the gallon", "its content is by the ton")
soil_test_age = NumberInput(label="the soil test's age", unit=YEARS, blank=Range.exactly(0))
"""0 where there is no dated test."""
manure_sample_age = NumberInput(label="the time to the manure's nearest sample", unit=YEARS, blank=Range.exactly(0))
"""Endless where the source has no sample."""
is_past = _flag("a past pass", "the pass is yet to be made", "the pass has been made")
crops_listed = _flag("listed crops", "no crop is listed for the field", "some crop is listed for the field")
rate_is_proposed = _flag("a proposed rate", "the rate is the farm's own", "the rate is one that we propose")


@term_class
class Dose(Number):
    """How much of a nutrient one application supplies."""

    content: Budgeted
    """The nutrient in a ton of the manure, or in 1,000 gal."""

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return self.content, rate_gal_ac, rate_ton_ac

    def evaluate(self, rows: Rows) -> Numbers:
        content, gallons, tons = rows[self.content], rows[rate_gal_ac], rows[rate_ton_ac]
        if content.swamps(gallons) and content.swamps(tons):
            return content
        return content * tons.where(_in_tons(rows), gallons.scaled(0.001, 0.001))

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield from self.content.blame(rows, among & rows[self.content].uncertain)
        for rate, used in ((rate_ton_ac, _in_tons(rows)), (rate_gal_ac, ~_in_tons(rows))):
            yield rate, among & used & rows[rate].uncertain


def _in_tons(rows: Rows) -> Mask:
    return rows[by_the_ton].may_be(by_the_ton.bits("yes"))


n_dose = Dose(label="the N in this pass", unit=LB_PER_ACRE, content=_budgeted("the manure's available N", COUNT))
p2o5_dose = Dose(
    label="the P2O5 in this pass", unit=LB_PER_ACRE, content=_budgeted("the manure's available P2O5", COUNT)
)

n_room = _budgeted("the N that the budget leaves for manure")
"""The limit, less legume credits, earlier years' manure and all of the crop year's fertilizer."""
n_advised = _budgeted("the N that the recommended rate leaves for manure")
"""Like `n_room`, but from the recommended rate. For a legume, it is from a cap that is only recalled."""
p2o5_room = _budgeted("the P2O5 that the crop needs beyond its fertilizer")
p2o5_removal = _budgeted("the P2O5 that the crop removes")


@dataclass(frozen=True)
class YearSpan:
    """Some crop years that include the application's."""

    name: str
    elsewhere: Budgeted
    """The P2O5 applied in these years, apart from the manure of the application's own crop year."""
    removal: Budgeted


@dataclass(frozen=True)
class PhosphorusBalance:
    """The years over which P2O5 is balanced against removal. The plan's start is unknown, so there are two spans."""

    years: int
    latest: YearSpan
    earliest: YearSpan
    """It differs from `latest` where the crops are known further ahead, or the log goes further back."""
    leaves_out_manure: ChoiceInput
    """Whether the earliest span holds manure that the latest does not."""


def _balance(years: int, name: str) -> PhosphorusBalance:
    latest, earliest = (
        YearSpan(span, _budgeted(f"the other P2O5 of {span}"), _budgeted(f"the P2O5 removed in {span}"))
        for span in (name, f"{name} from the earliest start")
    )
    before = f"manure went on in the years before {name}"
    return PhosphorusBalance(years, latest, earliest, _flag(f"manure before {name}", f"no {before}", before))


rotation, four_years = _balance(8, "the rotation"), _balance(4, "the four years")
