"""The kinds of table that people keep, and how each reads its headers."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field

from spreadable.facts import soil, work
from spreadable.facts.fact import AnyFact

AMOUNTS = frozenset(
    {work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton, work.loads, work.load_gal, work.load_ton}
)


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    example: str
    """Headers to suggest when none is understood."""
    suits: Callable[[Set[AnyFact]], bool]
    """Whether a sheet with these facts is plainly of this kind. It picks among a workbook's sheets."""
    required: AnyFact | None = None
    meanings: Mapping[str, AnyFact | None] = field(default_factory=dict)
    """Headers that mean something else here than in the glossary. None is nothing."""
    may_be_diary: bool = False
    admits: Callable[[AnyFact], bool] = lambda _: True
    """Whether a header may mean this fact of the glossary."""


def _records_spreading(facts: Set[AnyFact]) -> bool:
    placed = work.date in facts or soil.field in facts
    return bool(facts & AMOUNTS) or (placed and bool(facts & {work.method, work.form, work.material}))


LOG = Kind("log", "Date, Field, Rate (gal/ac) and Method", _records_spreading, may_be_diary=True)
FIELDS = Kind(
    "fields table",
    "Field, Acres, County and Bedrock (ft)",
    lambda facts: soil.field in facts and not _records_spreading(facts),
    required=soil.field,
    meanings={
        **dict.fromkeys(("acres", "area", "size", "ac", "acreage", "total acres", "hectares"), soil.field_acres),
        "name": soil.field,
        "depth": soil.bedrock_ft,
        **dict.fromkeys(("id", "#", "date", "source", "type", "rate", "total", "amount"), None),
    },
)
