"""Matches headers and set names to facts, for every kind of table. A header that is not surely a fact is ignored."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import Enum
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.facts import soil, work
from spreadable.facts.fact import AnyFact, ChoiceFact, Level, NumberFact, TextFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.files.cells.number_cells import facts_in, unit_named
from spreadable.files.cells.values import spelled
from spreadable.files.cells.words import LONGEST_HEADER, key, listed, squeezed, suggestion, tidy
from spreadable.logic.units import Unit

AMOUNTS = frozenset(
    {work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton, work.loads, work.load_gal, work.load_ton}
)


class HeaderPattern(Struct, frozen=True):
    """The headers that mean one fact. Where two columns give one thing, the earlier pattern wins."""

    fact: AnyFact
    pattern: str
    """What the header's words must match in full. By `key`, "P2O5 (lb/ac)" is "p 2 o 5 lb ac"."""


HeaderWords = Callable[[str], Iterable[tuple[str, Unit | None]]]
"""Gives the ways to read a header, the best first: the words to match, and any unit that was taken off them."""


def all_words(header: str) -> list[tuple[str, None]]:
    return [(key(header), None)]


def stand_in(name: str, aliases: str = "", label: str = "") -> TextFact:
    """Return a fact for a column that only helps to work out others, such as a unit. An earlier alias is preferred."""
    label = label or f"the {name.replace('_', ' ')}"
    others = tuple(filter(None, aliases.split(", ")))
    return TextFact(name=name, label=label, level=Level.RECORD, question="", aliases=others)


class TableSchema(Struct, frozen=True, eq=False):
    """One kind of table, and how its headers are read."""

    name: str
    example: str
    """Headers to suggest when none is understood."""
    suits: Callable[[Set[AnyFact]], bool]
    """Whether a sheet with these facts is plainly of this kind. It picks among a workbook's sheets."""
    required: AnyFact | None = None
    meanings: Mapping[str, AnyFact | None] = {}
    """Headers that mean something else here than in the glossary. One that maps to None means no fact."""
    is_log: bool = False
    reads_hidden: bool = False
    """Whether hidden sheets are read. True for tables of events, where a hidden row cannot be out of date."""
    admits: Callable[[AnyFact], bool] = lambda _: True
    """Whether a header may mean this fact of the glossary."""
    patterns: Sequence[HeaderPattern] = ()
    """If there are any, headers are matched by these instead of the glossary."""
    words: HeaderWords = all_words
    chosen_by_pattern: bool = False
    """Whether the user may name a column by anything that a pattern matches, and not only by a fact's name."""


def _records_spreading(facts: Set[AnyFact]) -> bool:
    placed = work.date in facts or soil.field in facts
    return bool(facts & AMOUNTS) or (placed and bool(facts & {work.method, work.form, work.material}))


LOG = TableSchema("log", "Date, Field, Rate (gal/ac) and Method", _records_spreading, is_log=True, reads_hidden=True)
FIELDS = TableSchema(
    "fields table",
    "Field, Acres, County and Bedrock (ft)",
    lambda facts: soil.field in facts and not _records_spreading(facts),
    required=soil.field,
    meanings={
        **dict.fromkeys(("acres", "area", "size", "ac", "acreage", "total acres", "hectares"), soil.field_acres),
        "name": soil.field,
        "depth": soil.bedrock_ft,
        **dict.fromkeys(("id", "#", "date", "source", "type", "rate", "total", "amount"), None),
        **dict.fromkeys(("job", "driver", *work.driver.aliases), None),
    },
)


class Role(Enum):
    """What a column that is no fact may be for. The values are its headers."""

    ACTIVITY = "activity, activities, field activity, activity group, activity type, field operation, work, work done"
    NOTE = "note, notes, comment, comments, remarks, description, details, operation, event, task, entry, diary"
    TIME = "time, start time, time of day, time applied, time started, application time"
    START = "start, started, from, begin, began, date started, begin date, from date, date from, first day, start day"
    END = (
        "end date, end, ended, to, until, through, thru, finish, finish date, stop, stop date, last day, end day, "
        "date ended, date finished, date completed, completion date, completed date, to date, date to, end time"
    )
    STATUS = "status, job status, work status, application status, order status, done, completed, complete, finished"
    CANCELLED = "cancelled, canceled, void, voided, called off, abandoned"
    PASSES = (
        "passes, number of passes, # of passes, # passes, no of passes, no passes, pass count, times applied, times"
    )
    UNITS = "unit, units, uom, rate unit, rate units, amount unit, amount units, unit of measure, total units"
    INCORPORATED = "incorporated, incorporation, incorp, worked in, tilled in, manure incorporated"
    INJECTED = "injected, manure injected"
    NOTHING = ""


class ColumnMeaning(Struct, frozen=True):
    facts: tuple[AnyFact, ...] = ()
    """Each cell states one of these. There are several where the unit decides, as under "Rate"."""
    unit: Unit | None = None
    role: Role | None = None
    day_first: bool | None = None
    chosen: bool = False
    """Whether the user said what the column is."""
    loose: bool = False
    """Whether such a header often heads something else, so that the cells must bear it out."""
    is_estimate: bool = False
    """Whether the header says "estimated", so that any other column of the same fact is preferred."""
    rank: int = 0
    """The index of the pattern that matched. A lower one is preferred."""

    @property
    def numbers(self) -> list[NumberFact]:
        return [fact for fact in self.facts if isinstance(fact, NumberFact)]


_ROLES = {squeezed(header): role for role in Role for header in role.value.split(", ") if header}
_ONLY_IN_LOGS = (Role.START, Role.END, Role.STATUS, Role.CANCELLED, Role.PASSES, Role.INJECTED)
_LOOSE = {
    *("soil", "soiltype", "type", "product", "forecast", "cover", "conditions", "well", "runoff", "application"),
    *("ground", "area", "residue", "buffer"),
}
"""Headers that often head something other than their fact."""
_ESTIMATED = {"est", "estimated"}
_AS_DONE = {
    *("actual", "as", "applied", "spread", "hauled", "pumped", "done", "treated", "covered", "manure", "liquid", "of"),
    *("metered", "net", "calculated", *_ESTIMATED),
}
"""Words that can be dropped from the header of an amount or an area without changing its meaning."""
_MEAN_RATE = re.compile(r"(?:avg|average) (?=rate|gpa|(?:gal\w*|tons?) (?:per )?a)|(?<=rate) (?:per )?ac(?:re)?$")
"""Words that can be dropped from a rate's header. "Average gallons" is not one, as it may be a load's size."""
_PRICE = re.compile(r"(?i)\$|rate ?(?:/|per) ?(?:gal|ton|load)\w*$")
_SHORTENED = {"cond": "condition", "dist": "distance", "inj": "injection", "appl": "application"}
_SHORTENED |= {"applic": "application", "precip": "rain", "hr": "hour"}
_FELL_OR_FORECAST = {"rain24h", "rain24hin"}
_SELDOM_MANURE = {"t", "tn", "l", "lb", "lbs", "pounds", "kg", "ga"}
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_HARMLESS_ASIDE = re.compile(
    r"y(?:es)? (?:or )?no?|optional|required|if (?:any|known)|name|id|number|#|name or \w+|local|"
)
_DATE_LAYOUT = re.compile(r"(?:(?:d+|m+|y+) ?){3}")
_UNIT_IN_NAME = re.compile(r"_(?:ft|in|pct|gal_ac|ton_ac)$")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")


def find_fact(name: str) -> AnyFact:
    """Return the fact of an application that a name or an alias means, or raise `InputError`."""
    facts = _glossary(LOG).get(squeezed(name), ())
    if len(facts) > 1:
        raise InputError(f'"{name}" may be {listed((fact.name for fact in facts), "or")}. Name one of them.')
    if not facts:
        raise _no_such_fact(name)
    return facts[0]


class Headers:
    """Matches the headers of one kind of table to facts. `columns` holds the user's choices, by header."""

    def __init__(self, kind: TableSchema, columns: Mapping[str, str]) -> None:
        self.kind = kind
        self._chosen = {header_key(theirs): self._choice(theirs, ours) for theirs, ours in columns.items()}

    def read(self, header: str | None) -> ColumnMeaning | None:
        """Return what a header means, or None if that is not sure."""
        if not header or len(header) > LONGEST_HEADER:
            return None
        if self._chosen and (chosen := self._chosen.get(header_key(header))):
            return chosen
        if _PRICE.search(header):
            return None
        return self._by_pattern(header) if self.kind.patterns else _by_glossary(header, self.kind)

    def fact(self, name: str) -> AnyFact:
        """Return the fact of that name among those of the patterns, or raise `InputError`."""
        facts = {each.fact.name: each.fact for each in self.kind.patterns}
        for fact in facts.values():
            if squeezed(name) == squeezed(fact.name):
                return fact
        cure = suggestion(name, facts) or f"Name {listed(facts, 'or')}."
        raise InputError(f'A {self.kind.name} has no fact called "{name}". {cure}')

    def _by_pattern(self, header: str) -> ColumnMeaning | None:
        for words, unit in self.kind.words(_without_repeated_unit(header)):
            for rank, each in enumerate(self.kind.patterns):
                if re.fullmatch(each.pattern, words):
                    return ColumnMeaning((each.fact,), unit, rank=rank)
        return None

    def _choice(self, theirs: str, ours: str) -> ColumnMeaning:
        if squeezed(ours) == "ignore":
            return ColumnMeaning(role=Role.NOTHING, chosen=True)
        if self.kind.patterns:
            matched = self._by_pattern(ours) if self.kind.chosen_by_pattern else None
            return replace(matched or ColumnMeaning((self.fact(ours),)), chosen=True, rank=-1)
        meaning = _by_glossary(ours, self.kind) or _by_glossary(ours, LOG)
        if not meaning:
            raise _no_such_fact(ours, "note", "ignore")
        words = _words(theirs)
        units = (unit_named(" ".join(words[start:])) for start in range(len(words)))
        unit = next((each for each in units if each and facts_in(each, meaning.numbers)), None)
        return replace(meaning, unit=meaning.unit or unit, chosen=True, loose=False)


def _without_repeated_unit(header: str) -> str:
    """Return "collected_pct" for "collected_pct (%)", and any other header as it is."""
    name, _, aside = header.partition("(")
    fact = EVERY_FACT.get(name.strip().lower())
    repeats = isinstance(fact, NumberFact) and unit_named(aside.strip(") ")) == fact.unit
    return name if repeats and "_" in name else header


def header_key(header: str) -> str:
    """Return the form in which a file's header is compared with one that the user names."""
    return squeezed(header) or header.strip()


def _no_such_fact(name: str, *others: str) -> InputError:
    aliases = [alias for fact in FACTS.values() for alias in fact.aliases]
    cure = suggestion(name, [*FACTS, *others]) or suggestion(name, aliases) or "See the page of facts for their names."
    return InputError(f'There is no fact called "{name}". {cure}')


@cache
def _glossary(kind: TableSchema) -> dict[str, tuple[AnyFact, ...]]:
    meanings: dict[str, tuple[AnyFact, ...]] = {}
    for fact in filter(kind.admits, FACTS.values()):
        for alias in set(map(squeezed, (_UNIT_IN_NAME.sub("", fact.name), *fact.aliases))):
            meanings[alias] = (*meanings.get(alias, ()), fact)
    meanings |= {squeezed(name): (fact,) for name, fact in FACTS.items() if kind.admits(fact)}
    return meanings | {squeezed(name): (fact,) if fact else () for name, fact in kind.meanings.items()}


def _words(header: str) -> list[str]:
    header = header.strip("\"' ") if header.lstrip().startswith(("'", '"')) else header
    marks = re.sub(r"""(?<=[ (])["'](?=\))|(?<!s)["']$""", lambda mark: " in" if mark[0] == '"' else " ft", header)
    return key(_CAMEL_CASE_BREAK.sub(" ", marks)).split()


@lru_cache(maxsize=4096)
def _by_glossary(header: str, kind: TableSchema) -> ColumnMeaning | None:
    name = "_".join(tidy(header).split())
    if name in FACTS and name not in kind.meanings and name != work.notes.name and kind.admits(FACTS[name]):
        return ColumnMeaning((FACTS[name],))
    if heading := _named(_words(header), kind) or _reworded(_words(header), kind):
        return heading
    asides = _ASIDE.findall(tidy(header))
    heading = _named(_words(_ASIDE.sub(" ", header)), kind) if asides else None
    for aside in asides:
        heading = heading and _qualified(heading, aside)
    return heading


def _named(words: list[str], kind: TableSchema) -> ColumnMeaning | None:
    """Return the meaning of a name with a unit after or before it, a name alone, or an amount's unit alone."""
    whole = "".join(words)
    if whole in _FELL_OR_FORECAST:
        return None
    for cut in reversed(range(1, len(words))):
        if heading := _measured(words[:cut], words[cut:], kind) or _measured(words[cut:], words[:cut], kind):
            return heading
    if whole in _ROLES and (kind.is_log or _ROLES[whole] not in _ONLY_IN_LOGS):
        return ColumnMeaning(role=_ROLES[whole])
    if facts := _glossary(kind).get(whole):
        return ColumnMeaning(facts, loose=whole in _LOOSE)
    if words[-2:] in (["y", "n"], ["yes", "no"]):
        return _named(words[:-2], kind)
    return _measured(["amount"], words, kind) if whole not in _SELDOM_MANURE else None


def _reworded(words: list[str], kind: TableSchema) -> ColumnMeaning | None:
    """Return the meaning of a header with its short words spelt out, or of a log's "Actual GPA" as "GPA"."""
    if (full := [_SHORTENED.get(each, each) for each in words]) != words:
        return _named(full, kind)
    bare = [each for each in _MEAN_RATE.sub("", " ".join(words)).split() if each not in _AS_DONE]
    heading = _named(bare, kind) if kind.is_log and bare and bare != words else None
    if not (heading and heading.facts and set(heading.facts) <= {*AMOUNTS, work.acres}):
        return None
    return replace(heading, is_estimate=not _ESTIMATED.isdisjoint(words))


def _measured(name: list[str], unit_words: list[str], kind: TableSchema) -> ColumnMeaning | None:
    heading = ColumnMeaning(_glossary(kind).get("".join(name), ()))
    if not heading.numbers:
        return None
    unit = unit_named(" ".join(unit_words)) or (unit_words[:1] == ["in"] and unit_named(" ".join(unit_words[1:])))
    return replace(heading, unit=unit) if unit and facts_in(unit, heading.numbers) else None


def _qualified(heading: ColumnMeaning, aside: str) -> ColumnMeaning | None:
    """Apply a header's words in brackets to its meaning. Return None if they contradict it: "Rate (lb N/ac)"."""
    if (unit := unit_named(aside)) and facts_in(unit, heading.numbers):
        return replace(heading, unit=unit)
    if _DATE_LAYOUT.fullmatch(key(aside)):
        return replace(heading, day_first=aside.startswith("d"))
    units = [unit_named(each) for each in re.split(r" or |, ", aside)]
    lists_units = len(heading.numbers) > 1 and all(unit and facts_in(unit, heading.numbers) for unit in units)
    lists_options = any(isinstance(fact, ChoiceFact) and spelled(fact, aside) for fact in heading.facts)
    return heading if lists_units or lists_options or _HARMLESS_ASIDE.fullmatch(key(aside)) else None
