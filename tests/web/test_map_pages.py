"""The map, its guided start and a field's page. Every farm is made up."""

import math

import pytest
from farm.places import point, square

import spreadable
from spreadable.api.next_steps import Stage, short_questions
from spreadable.store.completeness import CONFIRMABLE

FIELD_ACRES = 400**2 / 4_046.856
SETBACK_ACRES = math.pi * 250**2 / 43_560
JOB = {"date": "2026-10-14", "form": "liquid", "rate_gal_ac": "3000", "method": "injected", "depth_in": "4"}
JOB |= {"pre_tillage_in": "6", "soil_condition": "dry", "rain_24h_in": "0"}


def test_the_steps_lead_from_an_empty_farm_to_a_job_sheet(tmp_path):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", {"cafo": "no"})
    assert str(farm.next_steps().next) == "Find the farm"

    farm.draw("fields", square(0), name="Home")
    assert str(farm.next_steps(set=JOB).next) == f"Gather the public layers: {FIELD_ACRES:.1f} acres wait on it"

    farm.draw("wells", point(200, 200), facts={"well_type": "private"})
    assert farm.next_steps(set=JOB).next_from(Stage.CONFIRM).stage is Stage.CONFIRM
    farm.confirm(*CONFIRMABLE)
    assert farm.next_steps(set=JOB).next_from(Stage.CONFIRM).stage is Stage.QUESTIONS
    asked = {each.question.fact.name: each for each in short_questions(farm.job_map(set=JOB))}
    assert {"silurian", "bedrock_ft"} <= {each.fact.name for each in asked["depth_class"].instead_of}
    assert asked.keys().isdisjoint({"silurian", "bedrock_ft", "a2809_gal_ac", "setbacks_kept"})

    answers = {"depth_class": "5-20 ft", "plan_followed": "yes", "in_plan": "yes", "water_table_in": 60}
    farm.answer("Home", answers | {"upslope_of_well": "no"})
    assert farm.next_steps(set=JOB).next.stage is Stage.MANURE
    farm.set_row("sources", {"source": "Pit", "species": "dairy", "form": "liquid"})
    last = farm.next_steps(set=JOB).next
    assert (last.stage, last.acres) == (Stage.JOB_SHEET, pytest.approx(FIELD_ACRES - SETBACK_ACRES, abs=0.1))
