"""Drawing, answering and undoing, on a made-up farm."""

import pytest
import shapely
from farm.places import point, square

import spreadable
from spreadable import InputError
from spreadable.land.site import Layer
from spreadable.reports.inventory_report import as_json
from spreadable.store import editing
from spreadable.store.editing import Sketch
from spreadable.store.loading import load

ENTRY = {"field": "Home", "date": "2026-10-14", "rate_gal_ac": 9_000}


@pytest.fixture
def farm(tmp_path, table):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg")
    farm.import_(
        "fields", table("fields.csv", [{"field": "Home", "wkt": square(0).wkt, "in_plan": "yes"}]), crs="EPSG:3071"
    )
    farm.confirm("wells")
    return farm


def state(farm):
    contents = load(farm.path)
    return as_json(contents) | {"changes": None}, [dict(each.facts, id="") for each in contents.history.standing]


def test_a_drawn_well_keeps_the_confirmation_and_a_moved_one_does_not(farm):
    farm.draw("wells", point(200, 200), name="Barn", facts={"well_type": "private"})
    assert load(farm.path).snapshot.site.complete[Layer.WELLS].all()
    farm.redraw("wells", point(0, 0), name="Barn", id=1)
    assert not load(farm.path).snapshot.site.complete[Layer.WELLS].any()
    farm.erase("wells", id=1)
    with pytest.raises(InputError, match="in the meantime"):
        farm.erase("wells", id=1)


def test_a_redrawn_field_keeps_its_facts_and_has_only_its_last_boundary(farm):
    for side in (300, 100):
        editing.redraw(farm.path, Sketch(Layer.FIELDS, square(0, side=side), "home"))
    (field,) = as_json(load(farm.path))["fields"]
    assert (field["field"], field["acres"], field["facts"]) == (
        "Home",
        pytest.approx(2.471, abs=0.001),
        {"in_plan": "yes"},
    )


@pytest.mark.parametrize(
    ("sketch", "said"),
    [
        (Sketch(Layer.FIELDS, square(900), "HOME"), "already has"),
        (Sketch(Layer.FIELDS, square(900), " "), "needs a name"),
        (Sketch(Layer.FIELDS, point(0), "Dot"), "polygons"),
        (Sketch(Layer.WELLS, shapely.Point(0, 0)), "outside Wisconsin"),
        (Sketch(Layer.BEDROCK, point(0), facts={"bedrock_ft": "deep"}), "deep"),
    ],
)
def test_a_bad_sketch_is_refused(farm, sketch, said):
    with pytest.raises(InputError, match=said):
        editing.draw(farm.path, sketch)


def test_an_answer_never_overrides_the_map(farm, table, harmless):
    west = {"wkt": square(-200).wkt, "bedrock_ft": 1}
    farm.import_("bedrock", table("rock.csv", [west]), crs="EPSG:3071")
    farm.answer(["HOME"], {"bedrock_ft": 30})
    job = {name: value for name, value in harmless.items() if name != "bedrock_ft"}
    acres = spreadable.check([job | {"field": "Home"}], farm=farm.path).results[0].acres
    assert acres == pytest.approx({"allowed": 19.77, "prohibited": 19.77, "cannot-tell": 0}, abs=0.01)


def test_an_answer_yields_to_a_later_soil_test(farm, table):
    farm.answer(["Home"], {"p_ppm": 20})
    farm.import_("soil-tests", table("tests.csv", [{"field": "Home", "date": "2026-04-01", "p_ppm": 150}]))
    assert spreadable.check([ENTRY], farm=farm.path).results[0].facts["p_ppm"].value == "150 ppm"


CHANGES = {
    "draw": lambda farm, _: farm.draw("wells", point(200, 200), name="Barn", facts={"well_type": "private"}),
    "erase": lambda farm, _: farm.erase("fields", name="Home"),
    "answer": lambda farm, _: farm.answer(["Home"], {"texture": "loam"}),
    "set": lambda farm, _: farm.set({"cafo": "yes"}),
    "confirm": lambda farm, _: farm.confirm("wells", "lakes"),
    "record": lambda farm, _: farm.record(ENTRY),
    "correct": lambda farm, _: farm.record({"rate_gal_ac": 500}, correct="entry 1", reason="A slip"),
    "withdraw": lambda farm, _: farm.remove("log", all=True),
    "import a log": lambda farm, table: farm.import_("log", table("log.csv", [ENTRY | {"date": "2026-05-01"}])),
    "import again": lambda farm, table: farm.import_(
        "fields", table("fields.csv", [{"field": "Other", "tiled": "yes"}])
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_change_can_be_undone(farm, table, change):
    farm.record(ENTRY)
    before = state(farm)
    CHANGES[change](farm, table)
    assert state(farm) != before
    spreadable.Farm(farm.path).undo()
    assert state(farm) == before


@pytest.mark.parametrize(
    "job",
    [
        {"source": "Main pit", "method": "injected", "depth_in": 4, "pre_tillage_in": 6, "rate_gal_ac": 3_000},
        {"form": "solid", "method": "surface", "rate_ton_ac": 10, "soil_condition": "frozen"},
        {"source": "Main pit", "method": "surface", "rate_gal_ac": 2_000, "swqma_option": 2, "buffer_ft": 47},
    ],
)
def test_a_map_cut_once_for_every_job_agrees_with_check(demo_folder, job):
    farm = spreadable.Farm(demo_folder / "farm.gpkg")
    job = {"date": "2026-12-01", "soil_condition": "dry", "rain_24h_in": 0} | job
    mapped = list(farm.job_map(set=job).results)
    checked = spreadable.check([job | {"field": each.field} for each in mapped], farm=farm).results
    assert [each.verdict for each in mapped] == [each.verdict for each in checked]
    assert [each.acres["allowed"] for each in mapped] == pytest.approx(
        [each.acres["allowed"] for each in checked], abs=0.05
    )
