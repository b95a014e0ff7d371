"""Reads the scenario files.

The expected answers are model-labelled, from the law's text and arithmetic. They are not agency rulings.

A scenario starts from `base.toml`, then its file's `base`, then the changes named under `with`, then `given`. `""` is
a blank. `earlier` and `later` are the log's lines above and below; each is the judged pass but for what it states.
A list in place of a value makes several cases, read in step: `[below, on, above]`. Both editions are judged unless
`edition` names one. A file's `rules` names its books, if they are not `RULES`.

A file with `tables` is judged on a farm, where each case has a field and a source of its own. `tables.KIND.ROW` is a
row to import, under a name by which a scenario's own `tables` can change its cells.

Under `expect`:

- A citation maps to `broken`, `jointly`, `unknown`, `met` or `absent`, the worst among its rules, with `caution` or
  `duty` after it or in its place. Every breach and every caution must be named.
- `verdict` follows from those outcomes if it is left out.
- `rule` maps a provision's name to its outcome, or `absent`, where several share a citation.
- `duties` lists the name of every duty. `silent` lists how citations begin under which nothing at all is found.
- `evidence` and `says` map a citation to its finding's evidence, and to words in its message.
- `needs` lists facts in any order. `notes` and `warnings` list a few words of each; no other warning may appear.
- `max_rate` and `rate_cap` are a figure, or "none" where no rule caps the rate.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spreadable.facts.glossary import FACTS
from spreadable.law.rule import Edition

RULES = "nr151,nr243"
STATE_RULES = "nr151,nr243,nrcs590"
CITATIONS = ("NR ", "NRCS ", "Kewaunee ")
HERE = Path(__file__).parent
SCENARIO_KEYS = {"name", "edition", "with", "given", "earlier", "later", "tables", "expect"}
LISTS = {"needs", "notes", "warnings", "duties", "silent"}
EXPECT_KEYS = {"verdict", "evidence", "says", "rule", "max_rate", "rate_cap", *LISTS}


@dataclass(frozen=True, eq=False)
class Case:
    label: str
    edition: str
    log: list[dict[str, Any]]
    judged: int
    expect: dict[str, Any]
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    file: str
    name: str
    cases: list[Case]
    rules: str


def read_scenario(
    entry: dict[str, Any], base: dict[str, Any], shared: dict[str, Any], tables: dict[str, Any] | None = None
) -> Iterator[Case]:
    _refuse_unknown(entry.keys() - SCENARIO_KEYS)
    _refuse_unknown({key for key in entry["expect"].keys() - EXPECT_KEYS if not key.startswith(CITATIONS)})
    for name in entry.get("with", ()):
        base = base | shared[name]
    varied = {key: value for key, value in entry.items() if key not in ("name", "with")}
    counts = set(_counts(varied))
    if len(counts) > 1:
        raise ValueError(f"The lists in {entry['name']!r} differ in length.")
    for place in range(max(counts, default=1)):
        case = _pick(varied, place)
        judged = base | case.get("given", {})
        earlier, later = ([judged | row for row in case.get(key, ())] for key in ("earlier", "later"))
        _refuse_unknown({fact for row in (*earlier, judged, *later) for fact in row} - FACTS.keys())
        for edition in [case["edition"]] if "edition" in case else Edition:
            label, log = f"case {place + 1}, {edition}", [*earlier, judged, *later]
            yield Case(label, edition, log, len(earlier), case["expect"], _rows(tables or {}, case.get("tables", {})))


def _rows(tables: dict[str, Any], changes: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    _refuse_unknown(changes.keys() - tables.keys())
    _refuse_unknown({name for kind, rows in changes.items() for name in rows.keys() - tables[kind].keys()})
    return {
        kind: [row | changes.get(kind, {}).get(name, {}) for name, row in rows.items()] for kind, rows in tables.items()
    }


def _refuse_unknown(keys: set[str]) -> None:
    if keys:
        raise ValueError(f"Unknown keys: {', '.join(sorted(keys))}.")


def _varies(key: str, value: Any) -> bool:
    if not isinstance(value, list) or key in ("earlier", "later"):
        return False
    return key not in LISTS or any(isinstance(each, list) for each in value)


def _counts(value: Any, key: str = "") -> Iterator[int]:
    if _varies(key, value):
        yield len(value)
    elif isinstance(value, dict):
        yield from (count for name, each in value.items() for count in _counts(each, name))
    elif isinstance(value, list):
        yield from (count for each in value for count in _counts(each))


def _pick(value: Any, place: int, key: str = "") -> Any:
    if _varies(key, value):
        return value[place]
    if isinstance(value, dict):
        return {name: _pick(each, place, name) for name, each in value.items()}
    return [_pick(each, place) for each in value] if isinstance(value, list) else value


def _read_all() -> Iterator[Scenario]:
    common = tomllib.loads((HERE / "base.toml").read_text(encoding="utf-8"))
    for path in sorted((HERE / "scenarios").rglob("*.toml")):
        file = tomllib.loads(path.read_text(encoding="utf-8"))
        _refuse_unknown(file.keys() - {"base", "rules", "tables", "scenario"})
        name = path.relative_to(HERE / "scenarios").with_suffix("").as_posix()
        for entry in file["scenario"]:
            cases = read_scenario(entry, common["base"] | file.get("base", {}), common["with"], file.get("tables"))
            yield Scenario(name, entry["name"], list(cases), file.get("rules", RULES))


SCENARIOS = list(_read_all())
