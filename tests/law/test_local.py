"""The book `local`: Kewaunee County's ordinance, and rules from a file."""

import re
import tomllib
from pathlib import Path

import pytest

import spreadable
from spreadable.errors import InputError
from spreadable.files.local_rules import read_local
from spreadable.law import books

HERE = Path(__file__).parent
BASE = tomllib.loads((HERE / "base.toml").read_text(encoding="utf-8"))["base"]
EXAMPLE = re.findall(
    r"```toml \S+\n(.*?)```", (HERE.parents[1] / "docs/reference/local-rules.md").read_text("utf-8"), re.S
)[0]
MARCH = BASE | {"county": "Kewaunee", "date": "2026-03-20"}


def broken(result):
    return [finding.citation for finding in result.findings if finding.outcome == "broken"]


@pytest.fixture
def write(tmp_path):
    def write(text):
        path = tmp_path / "rules.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def judge(write):
    def judge(text, *changes):
        log = [BASE | {"county": "Door"} | each for each in changes]
        return spreadable.check(log, rules="local", local=write(text)).results[-1]

    return judge


@pytest.mark.parametrize("value", ["[" * 5_000, "9" * 5_000], ids=["brackets", "digits"])
def test_a_freakish_value_is_refused(write, value):
    with pytest.raises(InputError, match="far too long, or brackets nested"):
        read_local(write(entry("setback", f"within = {value}")))


def entry(kind, *lines):
    return "\n".join((f"[[{kind}]]", 'name = "ours"', 'citation = "Permit 1"', *lines))


def test_the_county_bans_in_march_what_the_state_allows():
    assert spreadable.check([MARCH], rules="nr151,nr243").results[0].verdict == "allowed"
    [result] = spreadable.check([MARCH], rules="nr151,nr243,local").results
    assert (result.verdict, broken(result), result.max_rate.value) == ("prohibited", ["Kewaunee County ch. 30"], 0)


@pytest.mark.parametrize(
    ("change", "citations"),
    [
        ({"private_well_ft": 400}, ["Permit 1.6.2"]),
        ({"community_well_ft": 400}, ["Permit 1.6.2"]),
        ({"private_well_ft": 401}, []),
        ({"date": "2026-11-30"}, []),
        ({"date": "2026-12-01"}, ["Example County 12.04"]),
        ({"date": "2027-03-31"}, ["Example County 12.04"]),
        ({"date": "2027-04-01"}, []),
        ({"date": "2026-03-31"}, []),
        ({"date": "2026-12-01", "county": "Brown"}, []),
        ({"date": "2026-12-01", "rate_gal_ac": "", "rate_ton_ac": 10}, []),
        ({"rate_gal_ac": 6000}, []),
        ({"rate_gal_ac": 6001}, ["Permit 1.6.5"]),
        ({"rate_gal_ac": 6001, "bedrock_ft": 21}, []),
    ],
)
def test_the_documented_example(judge, change, citations):
    result = judge(EXAMPLE, change)
    assert (result.verdict, broken(result)) == ("prohibited" if citations else "allowed", citations)


@pytest.mark.parametrize(
    ("per", "earlier", "room"),
    [
        ("pass", "2027-02-10", 6000),
        ("day", "2027-02-10", 2000),
        ("day", "2027-02-09", 6000),
        ("week", "2027-02-04", 2000),
        ("week", "2027-02-03", 6000),
        ("winter", "2026-12-10", 2000),
        ("winter", "2026-02-10", 6000),
        ("crop year", "2027-01-10", 2000),
        ("crop year", "2026-02-10", 6000),
    ],
)
def test_a_cap_counts_the_earlier_passes_of_its_period(judge, per, earlier, room):
    cap = entry("rate_cap", 'limit = "6000 gal/ac"', f'per = "{per}"', 'ground = "frozen"')
    first = {"date": earlier, "frozen": True, "rate_gal_ac": 4000}
    result = judge(cap, first, first | {"frozen": False}, {"date": "2027-02-10", "frozen": True})
    assert (result.max_rate.value, result.max_rate.citation) == (room, "Permit 1")


def test_a_cap_in_tons_binds_only_solid(judge):
    cap = entry("rate_cap", 'limit = "12.5 ton/ac"', 'per = "pass"')
    assert judge(cap, {}).verdict == "allowed"
    assert judge(cap, {"rate_gal_ac": "", "rate_ton_ac": 13}).max_rate.value == 12.5


def test_none_is_beyond_the_longest_setback_and_a_blank_is_not(judge):
    setback = entry("setback", 'features = "lake"', 'within = "2,000 ft"')
    assert judge(setback, {}).verdict == "allowed"
    assert list(judge(setback, {"lake_ft": ""}).needs) == ["lake_ft"]


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ('"400 ft"', "400 ft", 5, "not TOML"),
        ("[[closed]]", "[[close]]", 7, "closed"),
        ("[[closed]]", "[closed]", 7, "double brackets"),
        ("\nwithin", "\nwithn", 5, "within"),
        ('"400 ft"', "400", 5, '"20 ft"'),
        ('"400 ft"', '"120 m"', 5, "not an amount in ft"),
        ('"400 ft"', '"-400 ft"', 5, "not an amount in ft"),
        ('"400 ft"', '"2,001 ft"', 5, "2,000 ft or less"),
        ('"community well"]', '\n"comunity well",\n]', 4, "community well"),
        ('"community well"]\nwithin = "400 ft"', '\n"lake",\n]\nwithin = true', 7, "not an amount"),
        ('citation = "Example County 12.04"\n', "", 7, "has no citation"),
        ("31 March", "31 April", 10, "1 December to 31 March"),
        ('"Door"', '"Dorr"', 11, "Door"),
        ('"Door"', "[]", 11, "empty"),
        ("2026-07-01", "2026-07-01T08:00:00", 13, "starts: "),
        ('form = "liquid"', "silurian = false", 12, "Write true"),
        ('form = "liquid"', "silurian = 1", 12, "Write true"),
        ("2026-07-01", '"July"', 13, "without quotes"),
        ("permit-thin-soil", "permit-wells", 16, "rules.toml, line 2"),
        ("gal/ac", "gal", 18, "gal/ac or ton/ac"),
        ('"week"', '"month"', 19, "crop year"),
        ('"week"', '"winter"', 19, "Add dates or ground"),
        ('"week"', '"week"\nform = "solid"', 20, "is for liquid"),
        ('"week"', '"week"\nmethod = "stacked"', 20, "has no rate"),
        (EXAMPLE, "# Nothing yet", 1, "holds no rule"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_by_its_line(write, right, wrong, line, words):
    with pytest.raises(InputError, match=rf"rules\.toml, line {line}: .*{re.escape(words)}"):
        read_local(write(EXAMPLE.replace(right, wrong)))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        read_local(tmp_path / "absent.toml")


def test_a_built_in_rules_name_is_refused(write):
    rules = read_local(write(EXAMPLE.replace("permit-wells", "kewaunee-winter-spreading")))
    with pytest.raises(InputError, match=r"line 2: .*built-in"):
        books.load(local=[rules])


def test_a_file_is_never_silently_ignored(write):
    with pytest.raises(InputError, match="switched off"):
        books.load("nr151", local=[read_local(write(EXAMPLE))])


def test_a_file_read_twice_is_compiled_once(write):
    path = write(EXAMPLE)
    assert books.load("local", local=[read_local(path)]) is books.load("local", local=[read_local(path)])
