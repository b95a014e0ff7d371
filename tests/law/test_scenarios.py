import pytest
from law.cases import SCENARIOS, read_scenario
from law.expectations import faults
from law.runner import answers

from spreadable.law.books import load
from spreadable.law.rule import Edition


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: f"{scenario.file}: {scenario.name}")
def test_scenario(scenario):
    wrong = [
        f"{case.label}: {'; '.join(found)}"
        for case in scenario.cases
        if (found := list(faults(case.expect, answers(scenario.file, case.edition)[case])))
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"gven": {}, "expect": {}}, "Unknown keys: gven"),
        ({"expect": {"verdit": "allowed"}}, "Unknown keys: verdit"),
        ({"given": {"snow_in": [0, 1], "snow": 1}, "expect": {}}, "Unknown keys: snow"),
        ({"earlier": [{"rate": 1}], "expect": {}}, "Unknown keys: rate"),
        ({"given": {"snow_in": [0, 1]}, "expect": {"verdict": ["allowed"]}}, "differ in length"),
    ],
)
def test_a_slip_in_a_scenario_is_refused(entry, complaint):
    with pytest.raises(ValueError, match=complaint):
        list(read_scenario({"name": "A slip", **entry}, {}, {}))


def test_a_scenario_names_only_provisions_that_exist():
    expected = [case.expect for scenario in SCENARIOS for case in scenario.cases]
    named = {name for expect in expected for name in (*expect.get("rule", ()), *expect.get("duties", ()))}
    assert named - {each.name for edition in Edition for each in load(edition=edition).provisions} == set()
