"""The report of the week ahead: where and when to haul, and why the other fields are shut."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any

from msgspec.structs import asdict

from spreadable.actions import SetFact
from spreadable.evaluate.results import Result
from spreadable.facts.forecast import local
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import question_ahead, spoken_needs
from spreadable.facts.weather import rain_24h_in, runoff_forecast, soil_condition
from spreadable.judging.known import words
from spreadable.judging.outcomes import Verdict
from spreadable.law.causes import Cause
from spreadable.law.rule import Rule
from spreadable.phrases import counted, first_few, spoken_acres
from spreadable.planning.week import FieldWeek, Spell, Week
from spreadable.reports.document import (
    Blocks,
    Cell,
    Document,
    Heading,
    Item,
    Listing,
    Medium,
    Prose,
    RichCell,
    Table,
    detail,
    only,
)
from spreadable.reports.renderers.serialiser import CsvRows
from spreadable.reports.sentences import (
    assumed_notes,
    checked_against,
    citations,
    farm_keys,
    law_keys,
    letterhead,
    more_on_request,
    rounded_down,
    says,
    spoken_rate,
    stated_facts,
)

RUNOFF_RISK = "http://www.manureadvisorysystem.wi.gov/runoffrisk/index"
_KEY = (
    "A cell gives the day's best start hours, and the gallons (k, M) or tons (t) that the field can then take. Blue: "
    "go. Purple: go on part of the field, or with * only at a lower rate. Yellow, ?: a fact is missing. Red, no: "
    "prohibited all day."
)
_OF_THE_GROUND = {fact.name for fact in soil_condition.implies["dry"]}
_OF_THE_SKY = {rain_24h_in.name, runoff_forecast.name}
_CSV_COLUMNS = ("field", "start", "rain_24h_in", "verdict", "broken", "needs", "max_rate", "unit", "can_take")


def document(week: Week) -> Document:
    head = letterhead(week.evaluation.farm, week.evaluation.jobs.settings)
    return Document(f"{head.farm}: the week ahead", list(_blocks(week)), head)


def _blocks(week: Week) -> Blocks:
    evaluation = week.evaluation
    needs = Counter(need for field in week.fields for each in field.spells() for need in each.result.needs)
    best = [(field.name, spell) for field in week.fields if (spell := field.best_window)]
    best.sort(key=lambda each: (each[1].hours.start, -(each[1].result.capacity or 0)))
    planned = list(_planned_days(week))
    if planned:
        yield from map(Prose, planned)
    elif best:
        first = f"{best[0][0]}, from {_hour(week.calendar.times[best[0][1].hours.start])}"
        yield Prose(f"Haul first to {first}. {len(best):,} of {counted(len(week.fields), 'field')} can take manure.")
    else:
        is_lawful = any(field.best().result.is_open for field in week.fields)
        why = " Some hours are lawful, but heavy rain may follow within two days." * is_lawful
        yield Prose(f"Do not haul yet: no field has a window that is sure and safe this week.{why}")
    if _OF_THE_GROUND & needs.keys():
        unsaid = soil_condition not in evaluation.jobs.settings
        yield Prose(" ".join(_about_the_ground(week)), (SetFact(soil_condition.name, "dry"),) * unsaid)
    yield only(Medium.FILES, lambda: (Prose.of(each, "Warning") for each in week.warnings))
    yield _best_windows(week, best)
    yield detail(lambda: [_day_by_day(week)])
    yield more_on_request("every field, day by day")
    yield Listing("What closes whole fields", list(_closures(week)), shown=5)
    yield Listing("To find out", list(_questions(needs)), shown=3)
    yield Heading("What this rests on")
    if settings := evaluation.jobs.settings:
        job = stated_facts({fact.name: words(fact, value) for fact, value in settings.items()})
        yield Prose(f"The job: {job}.", soft=True)
    yield from assumed_notes(evaluation.assumed)
    if forecasts := [each.reply.forecast for each in week.outlooks if each.reply]:
        yield Prose(f"From {forecasts[0]}" + f", and {len(forecasts) - 1} more" * (len(forecasts) > 1) + ".", soft=True)
    yield Prose(f"{checked_against(evaluation.law)}. Times are local.", soft=True)
    yield Prose("Also see the state's Runoff Risk Advisory Forecast:", link=RUNOFF_RISK)


def _planned_days(week: Week) -> Iterator[str]:
    """Yield the kept plan's passes by the day that suits each best, and then those that must wait."""
    days, waiting = defaultdict[dt.date, list[str]](list), []
    for field in week.fields:
        if line := field.line:
            said = f"{field.name} ({spoken_rate(line.rate, f'{line.unit}/ac')} of {line.source}, {line.method})"
            if (spell := field.best_window) and spell.result.is_open:
                days[week.calendar.times[spell.hours.start].date()].append(said)
            else:
                waiting.append(field.name)
    for day, passes in sorted(days.items()):
        yield f"These planned passes can go on {day:%A} {day.day} {day:%b}: {'; '.join(passes)}."
    if waiting:
        yield f"These planned passes have no sure window this week: {', '.join(waiting)}."


def _best_windows(week: Week, best: Sequence[tuple[str, Spell]]) -> Table:
    def row(name: str, spell: Spell) -> list[Cell]:
        result, limit = spell.result, spell.result.max_rate
        when = " and ".join(_hour(week.calendar.times[hour]) for hour in (spell.hours[0], spell.hours[-1]))
        acres = spoken_acres(rounded_down(result.open_acres, 1)) if result.open_acres else "?"
        amount = f"{math.floor(result.capacity):,} {limit.unit.removesuffix('/ac')}" if result.capacity else ""
        return [name, when, spoken_rate(limit.value, limit.unit) + " *" * (not result.is_open), acres, amount]

    columns = ("Field", "Start between", "Highest rate", "Acres", "Can take")
    lower = "* is below the job's rate: turn it down." * any(not spell.result.is_open for _, spell in best)
    return Table(
        "The best window for each field", columns, list(starmap(row, best)), lower, shown=40, figures=columns[2:]
    )


def _day_by_day(week: Week) -> Table:
    days = week.calendar.days
    rows: list[list[Cell]] = [["Rain in 24 h, in", *(_most_rain(week, hours) for hours in days.values()), None]]
    for field in week.fields:
        best = [field.best(hours) for hours in days.values()]
        rows.append([field.name, *(_day_cell(week, each) for each in best), _why_not(best)])
    return Table("Day by day", ("Field", *(f"{day:%a} {day.day} {day:%b}" for day in days), "Why not"), rows, _KEY)


def _why_not(days: Sequence[Spell]) -> str:
    """Return what stands in the way on the days when a job may not go ahead as it is."""
    shut = [each.result for each in days if not each.result.is_open]
    causes = [each.main_cause for each in shut if each.verdict is Verdict.PROHIBITED and each.main_cause]
    unknown = spoken_needs((need for each in shut for need in each.needs[:1]), 2)
    return "; ".join([*dict.fromkeys(causes), *[f"not known: {unknown}"] * bool(unknown)])


def _most_rain(week: Week, hours: range) -> str:
    """Return the most that may fall in the 24 hours after one of these start hours, on any field."""
    highs = [each.rain.high[hour] for each in week.outlooks for hour in hours]
    known = [high for high in highs if math.isfinite(high)]
    return f"{math.ceil(round(max(known) * 100, 6)) / 100:.2f}" + " or ?" * (known != highs) if known else "?"


def _day_cell(week: Week, spell: Spell) -> RichCell:
    result = spell.result
    if not result.is_open and result.max_rate.value == 0:
        return RichCell("no" if result.verdict is Verdict.PROHIBITED else "?", result.verdict)
    start, end = (week.calendar.times[hour].hour for hour in (spell.hours.start, spell.hours.stop))
    hours = ("all" if start == end else f"{start}-{end or 24}") + "*" * (not result.is_open)
    return RichCell(
        f"{hours} {_short_amount(result)}".strip(), result.verdict if result.is_open else Verdict.PARTLY_ALLOWED
    )


def _closures(week: Week) -> Iterator[Item]:
    """Yield each cause that closes a field, with the fields, the hours and the paragraphs."""
    fields, hours, rules = defaultdict(list), defaultdict[str, set[int]](set), defaultdict(list)
    for field in week.fields:
        for spell in (each for each in field.spells() if each.result.verdict is Verdict.PROHIBITED):
            for sentence, rule in _closing_sentences(spell.result):
                fields[sentence].append(field.name)
                hours[sentence].update(spell.hours)
                rules[sentence].append(rule)
    for each in sorted(fields, key=lambda each: -len(set(fields[each])) * len(hours[each])):
        first, last = (week.calendar.times[end(hours[each])] for end in (min, max))
        when = "all week" if len(hours[each]) == len(week.calendar.starts) else f"{_hour(first)} to {_hour(last)}"
        yield Item("", f"{first_few(fields[each])}: {when}. {each} {citations(rules[each])}")


def _closing_sentences(result: Result) -> Iterator[tuple[str, Rule]]:
    """Yield (sentence, rule) for the rules that close a whole field, or else a part. N limits share one sentence."""
    causes = {rule: {each.cause for each in rule.says} for rule in result.closing or result.broken}
    is_over = result.main_cause is Cause.YEARS_N or {Cause.YEARS_N} in causes.values()
    for rule, own in causes.items():
        is_of_n = is_over and Cause.YEARS_N in own
        yield "It is more N than the crop may still take." if is_of_n else says(rule), rule


def _questions(needs: Counter[str]) -> Iterator[Item]:
    if _OF_THE_SKY & needs.keys():
        yield Item("", "Look again nearer the day: the forecast gives amounts of rain for only about three days.")
    for need, _ in needs.most_common():
        if need not in _OF_THE_GROUND | _OF_THE_SKY:
            yield Item("", _question(need), (SetFact(need),) if need in EVERY_FACT else ())


def _question(need: str) -> str:
    """Return the question for one of a result's needs, which may be of an earlier entry: "acres (row 7)"."""
    name, _, entry = need.partition(" ")
    return f"{EVERY_FACT[name].question} {entry}" if entry else question_ahead(EVERY_FACT[name])


def _about_the_ground(week: Week) -> Iterator[str]:
    state = "may change" if soil_condition in week.evaluation.jobs.settings else "is unknown"
    yield f"Look at the ground on the day, and say what you see: its state {state}."
    onsets = {"Frost": min(each.frost for each in week.outlooks), "Snow": min(each.snow for each in week.outlooks)}
    for what, onset in onsets.items():
        if onset <= week.calendar.starts[-1]:
            yield f"{what} is forecast from {_hour(local(max(onset, week.calendar.now)))}."
    if soaked := [int(each.soaked.argmax()) for each in week.outlooks if each.soaked.any()]:
        yield f"An inch of rain may have fallen by {_hour(week.calendar.times[min(soaked)])}."


def _hour(time: dt.datetime) -> str:
    return f"{time:%a} {time.day} {time:%H:%M}"


def _short_amount(result: Result) -> str:
    """Return what a field can take in a few letters, rounded down."""
    if not (amount := result.capacity):
        return ""
    if result.max_rate.unit == "ton/ac":
        return f"{math.floor(amount)}t"
    return f"{rounded_down(amount / 1e6, 2):.2f}M" if amount >= 1e6 else f"{math.floor(amount / 1e3) or '<1'}k"


def as_json(week: Week) -> dict[str, Any]:
    starts = [time.isoformat() for time in week.calendar.times]
    return {
        **farm_keys(letterhead(week.evaluation.farm, week.evaluation.jobs.settings)),
        **law_keys(week.evaluation.law),
        "assumed": week.evaluation.assumed.to_dict(),
        "warnings": [each.to_dict() for each in week.warnings],
        "runoff_risk": RUNOFF_RISK,
        "fields": (
            {
                "field": field.name,
                "line": field.line and field.line.id,
                "forecast": field.outlook.reply and str(field.outlook.reply.forecast),
                "windows": list(_windows(field, starts)),
            }
            for field in week.fields
        ),
    }


def _windows(field: FieldWeek, starts: list[str]) -> Iterator[dict[str, Any]]:
    rain, distinct = field.outlook.rain, {id(each): each for each in field.results}
    keys = {key: _keys(each) for key, each in distinct.items()}
    for start, low, high, result in zip(starts, rain.low.tolist(), rain.high.tolist(), field.results, strict=False):
        most = high if math.isfinite(high) else None
        yield {"start": start, "rain_24h_in": most, "least_rain_24h_in": low, **keys[id(result)]}


def _keys(result: Result) -> dict[str, Any]:
    return {
        "verdict": result.verdict,
        "broken": list(dict.fromkeys(rule.cite for rule in result.broken)),
        "needs": result.needs,
        "max_rate": asdict(result.max_rate),
        "can_take": result.capacity and math.floor(result.capacity),
    } | ({"acres": result.acres} if result.acres else {})


def as_csv(week: Week) -> CsvRows:
    rows = (
        each | {"field": field["field"], "max_rate": each["max_rate"]["value"], "unit": each["max_rate"]["unit"]}
        for field in as_json(week)["fields"]
        for each in field["windows"]
    )
    return CsvRows.of(_CSV_COLUMNS, rows)
