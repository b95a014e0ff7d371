"""A wrong version of the law must fail a scenario, fail to build, or be shown to be equivalent.

A quick run tries a seeded sample. `--thorough` tries them all, and `--junit-xml` records the fate of each.
"""

import tomllib
from pathlib import Path
from random import Random

import pytest
from law.mutation.building import mutated_law
from law.mutation.hunt import catcher, changes
from law.mutation.mutants import mutants

MUTANTS = {mutant.name: mutant for mutant in mutants()}
ARGUED = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8"))["equivalent"]
EQUIVALENT = {name for group in ARGUED for name in group["mutants"]}
SAMPLE = 12


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        sample = Random(0).sample(sorted(MUTANTS.keys() - EQUIVALENT), SAMPLE)
        metafunc.parametrize("name", list(MUTANTS) if metafunc.config.getoption("thorough") else sample)


def fate(mutant):
    try:
        versions = mutated_law(mutant)
    except (IndexError, TypeError, ValueError):
        return "does not build"
    found = [(version, changed) for version in versions if (changed := list(changes(version)))]
    if not found:
        return "proven equivalent"
    return "caught" if any(catcher(*each) for each in found) else "survives"


def test_no_mutant_survives_unexplained(name, request):
    found = fate(MUTANTS[name])
    request.node.user_properties.append(("fate", found))
    assert (found == "survives") == (name in EQUIVALENT)


def test_each_explanation_is_of_a_mutant():
    assert EQUIVALENT - MUTANTS.keys() == set()


@pytest.mark.parametrize(
    ("mutant", "expected"),
    [
        ("nr151/bands.py, TABLE_1: 20000 to 20001", "caught"),
        ("nr151/general.py, too-little-soil: bedrock_ft >= LEAST_SOIL to bedrock_ft > LEAST_SOIL", "caught"),
        ("nr151/soil_5_to_20_ft.py, in_band: without bedrock_ft <= DEEPEST", "proven equivalent"),
    ],
)
def test_a_known_mutant_meets_its_fate(mutant, expected):
    assert fate(MUTANTS[mutant]) == expected
