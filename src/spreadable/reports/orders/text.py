"""What a job comes to on each field, for the terminal."""

from collections.abc import Iterator

from spreadable.judging.known import words
from spreadable.planning.job_sheets import Order, Orders
from spreadable.reports.layout import columns, paragraph
from spreadable.reports.orders import wording


def lines(orders: Orders) -> Iterator[str]:
    if orders.assumed:
        assumed = ", ".join(f"{fact.name} {words(fact, value)}" for fact, value in orders.assumed.items())
        yield from paragraph(f"Assumed, unless you --set otherwise: {assumed}.")
    yield from columns((order.field, _summary(order)) for order in orders.each)
    conditions: dict[str, list[str]] = {}
    for order in (open_ := [each for each in orders.each if each.rate]):
        for each in (wording.day(order), *wording.way(order), *wording.conditions(order)):
            conditions.setdefault(each.english, []).append(order.field)
    if conditions:
        yield "This holds only under these conditions:"
    for condition, fields in conditions.items():
        yield from paragraph(condition + f" ({', '.join(fields)})" * (len(fields) < len(open_)), indent=2)


def _summary(order: Order) -> str:
    needs = f" Some ground is closed until these are known: {', '.join(order.needs)}." * bool(order.needs)
    if not order.rate:
        cited = ", ".join(dict.fromkeys(rule.cite for rule in order.closed_by))
        return "Do not spread" + f": {cited}" * bool(cited) + f".{needs}"
    rates = " and ".join(wording.rate(order, rate) for rate in reversed(order.acres))
    return f"{rates}; {wording.amount(order).english}.{needs}"
