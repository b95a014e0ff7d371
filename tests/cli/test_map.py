"""Square fields of 40 acres on 4 ft of silt loam, where Table 1 allows 13,500 gal/ac.

A private well at the middle of the first closes a circle of 250 ft: 4.51 acres, and under 1% more for caution.
As a conduit to groundwater it also closes the inner 100 ft, 0.72 acres, which leaves a ring of 3.8.
NRCS 590 closes the innermost 50 ft, 0.18 acres.
"""

import csv
import gc
import io
import json
import weakref
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pypdfium2
import pytest
import shapely

from spreadable.api.farm import Farm
from spreadable.files.maps.layer_writer import write_features
from spreadable.planning import farm_maps
from spreadable.reports.document import Document, Medium
from spreadable.reports.drawing import Shape, Text, printable
from spreadable.reports.maps.basemap import sheets
from spreadable.reports.maps.labels import footprint
from spreadable.reports.maps.legend import bar_length
from spreadable.reports.maps.map_book_page import field_page
from spreadable.reports.maps.symbols import PROHIBITED, SPREADABLE
from spreadable.reports.sentences import rounded_down, spoken_rate

X, Y, SIDE = 707_000, 451_000, 402.336
AWKWARD = "=<b>Łąka & 田</b>"
INJECTED = ("--set", "form=liquid", "--set", "method=injected")
FACTS = {
    **{"cafo": "no", "silurian": "yes", "bedrock_ft": 4, "bedrock_source": "infield", "risk_rank": "low"},
    **{"texture": "silt loam", "water_table_in": 60, "no_till_years": 0, "upslope_of_well": "no"},
    "in_plan": "yes",
}


def square(east=0.0, side=SIDE):
    return shapely.box(X + east, Y, X + east + side, Y + side)


def make_farm(folder, fields, *, confirmed=True):
    farm = Farm.create(folder / "farm.gpkg", set=FACTS)
    well = shapely.Point(X + SIDE / 2, Y + SIDE / 2)
    write_features(folder / "fields.gpkg", "fields", np.array(list(fields.values())), {"field": list(fields)})
    write_features(folder / "wells.gpkg", "wells", np.array([well]), {"well_type": ["private"], "name": ["House"]})
    farm.import_("fields", folder / "fields.gpkg")
    farm.import_("wells", folder / "wells.gpkg")
    farm.draw("roads", shapely.LineString([(X - 999, Y - 12), (X + 999, Y - 12)]), name="Mill Road")
    farm.draw("sections", square(side=4 * SIDE), name="Section 7")
    if confirmed:
        farm.confirm("wells", "conduits", "channels", "depressions", "streams", "lakes", "wetlands")
    return farm.path


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    return make_farm(tmp_path_factory.mktemp("farm"), {"Home": square(), AWKWARD: square(SIDE)})


def pages_of(path):
    with pypdfium2.PdfDocument(path) as document:
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in document]


def test_the_well_closes_its_circle_and_frost_closes_the_rest(run, farm):
    jobs = json.loads(run("map", farm, *INJECTED, "--format", "json").out)["jobs"]
    thawed, frozen, _ = ({field["field"]: field for field in job["fields"]}["Home"] for job in jobs)
    assert 35.44 <= thawed["acres"]["allowed"] <= 35.49
    lost = [(each["citation"], round(each["acres"], 1)) for each in thawed["lost"]]
    assert lost == [("NR 151.075(13)(b)", 4.5), ("NR 151.075(13)(c)", 0.7), ("NRCS 590 setbacks", 0.2)]
    assert thawed["max_rate"] == {"value": 13_500, "unit": "gal/ac", "citation": "NR 151.075(11)(b)3"}
    assert (frozen["lost"][0]["citation"], frozen["acres"]["prohibited"]) == ("NR 151.075(7)", 40)


def test_the_text_merges_jobs_with_the_same_answer(run, farm):
    words = run("map", farm, "--set", "form=liquid").words
    assert "Liquid, injected or incorporated, thawed ground" in words
    assert words.count("Home 40.0 35.4 4.5 - 13,500 gal/ac") == 1
    assert "No spreading within 250 ft of a private or non-community well." in words


def test_no_ground_is_spreadable_until_the_wells_are_confirmed(run, tmp_path):
    words = run("map", make_farm(tmp_path, {"Home": square()}, confirmed=False), *INJECTED).words
    assert "Home 40.0 - 4.5 35.5 -" in words
    assert "What the farm file lacks" in words


def test_the_book_has_a_key_an_overview_an_index_and_one_page_for_each_field(run, farm, tmp_path):
    assert run("map", farm, "-o", "map.pdf").code == 0
    key, overview, index, home, other, *notes = pages = pages_of(tmp_path / "map.pdf")
    assert all("as in force" in page and "not legal advice" in page for page in pages)
    assert not any("--" in page or "spreadable import" in page for page in pages)
    assert "A rule closes it to the job" in key
    for words in ("Home", "map 1", "Mill Road", "Section 7", "grid north", "Assumes"):
        assert words in overview
    assert "Home 1 40.0 35.4 4.5 - 13,500 gal/ac" in index
    for words in ("Map 1 of 2", "Up to 13,500 gal/ac", "House well", "250 ft from well", "Rock 4 ft down", "Mill Road"):
        assert words in home
    for words in ("4.5 ac Stay more than 250 ft from the House well.", "NR 151.075(13)(b)", "wells.gpkg", "Assumes"):
        assert words in home
    assert home.count("Because of frost or snow") == 8  # Four ways of spreading, in two frozen seasons.
    assert printable(AWKWARD) == "=<b>Łąka & [7530]</b>"
    assert printable(AWKWARD) in other
    assert not any("Map " in page for page in notes)


def test_a_job_whose_ground_differs_has_a_small_map_of_its_own(tmp_path):
    """With 4 ft of soil under the west half and 30 under the east, frost closes just the west."""
    farm = Farm(make_farm(tmp_path, {"Home": square(SIDE)}))
    halves = np.array([square(SIDE / 2), square(1.5 * SIDE)])
    write_features(tmp_path / "rock.gpkg", "rock", halves, {"bedrock_ft": ["3-5", ">20"]})
    farm.import_("bedrock", tmp_path / "rock.gpkg")
    found = farm.map(set={"form": "liquid", "method": "injected"}, rules="nr151")._content
    marks = field_page(found, 0, "").drawing.marks
    closed = [each.geometry for each in marks if isinstance(each, Shape) and each.style is PROHIBITED and each.geometry]
    assert len(closed) == 2
    for west_half in closed:
        (field,) = (
            each.geometry
            for each in marks
            if isinstance(each, Shape) and each.style is SPREADABLE and each.geometry.intersects(west_half)
        )
        assert west_half.area == pytest.approx(field.area / 2, rel=0.01)
        assert west_half.centroid.x < field.centroid.x


def test_the_page_loads_nothing_and_keeps_names_as_text(run, farm, tmp_path):
    run("map", farm, *INJECTED, "-o", "map.html")
    page, tags, texts = HTMLParser(), [], []
    page.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    page.handle_data = texts.append
    page.feed((tmp_path / "map.html").read_text("utf-8"))
    assert not {"script", "src", "href", "b"} & set(tags)
    assert (tags.count("svg"), tags.count("input")) == (4, 3)
    assert AWKWARD in texts
    assert any(text.startswith("Home: 3.8 acres prohibited.\nNR 151.075(13)(b)") for text in texts)


def test_no_name_becomes_a_formula(run, farm, tmp_path):
    rows = csv.DictReader(io.StringIO(run("map", farm, "--format", "csv", "-o", "map.xlsx").out))
    assert {row["field"] for row in rows} == {"Home", f"'{AWKWARD}"}
    cells = openpyxl.load_workbook(tmp_path / "map.xlsx")["Fields"]["D"]
    assert {cell.data_type for cell in cells if cell.value == AWKWARD} == {"s"}


def test_the_zones_of_three_seasons_tile_both_fields(run, farm, tmp_path):
    run("map", farm, *INJECTED, "-o", "zones.geojson")
    features = json.loads((tmp_path / "zones.geojson").read_text("utf-8"))["features"]
    assert sum(each["properties"]["acres"] for each in features) == pytest.approx(3 * 80, abs=0.1)


def test_the_farm_file_is_never_written_over(run, farm):
    before = farm.read_bytes()
    assert "is one of the files being read" in run("map", farm, "-o", farm).err
    assert farm.read_bytes() == before


def test_another_farms_file_is_not_written_over_either(run, farm, tmp_path):
    other = Farm.create(tmp_path / "other.gpkg").path
    before = other.read_bytes()
    assert "may hold a farm" in run("map", farm, "-o", other).err
    assert other.read_bytes() == before


def test_fields_miles_apart_get_an_overview_and_a_sheet_each(run, tmp_path):
    run("map", make_farm(tmp_path, {"Home": square(), "Far": square(-8_000)}), *INJECTED, "-o", "map.pdf")
    pages = pages_of(tmp_path / "map.pdf")
    assert "Where the sheets lie" in pages[1]
    assert sum("Sheet 2 of 2" in page for page in pages) == 1


def test_neighbours_share_a_sheet():
    shapes = np.array([square(), square(20_000), square(SIDE), square(20_000 + SIDE)])
    assert [sheet.fields for sheet in sheets(shapes)] == [[0, 2], [1, 3]]


def drawings_of(document):
    for block in document.drawn(Medium.PDF):
        yield from drawings_of(block) if isinstance(block, Document) else [getattr(block, "drawing", None)]


@pytest.mark.parametrize("ending", ["json", "csv", "xlsx", "geojson"])
def test_a_standing_map_is_judged_once_and_keeps_only_its_first_job(tmp_path, monkeypatch, ending):
    pages, judge = [], farm_maps.evaluate

    def watched(*arguments):
        pages.append(weakref.ref((evaluation := judge(*arguments)).whole))
        return evaluation

    monkeypatch.setattr(farm_maps, "evaluate", watched)
    report = Farm(make_farm(tmp_path, {"Home": square()})).map()
    gc.disable()
    try:
        report.save(tmp_path / f"map.{ending}")
        list(report.totals())
        assert [each() is not None for each in pages] == [True] + [False] * 14  # Five ways, in three seasons.
    finally:
        gc.enable()


def test_no_label_covers_another_or_leaves_the_page_on_a_crowded_farm(tmp_path):
    strips = {f"Contour strip number {strip}": square(30 * strip, side=30) for strip in range(8)}
    farm = Farm(make_farm(tmp_path, strips | {"W" * 90: square(250), "Far": square(3_000)}))
    places = np.random.default_rng(1).uniform(0, 400, (15, 2)) + np.array([X, Y])
    wells = {"name": [f"Neighbour {number}" for number in range(15)], "well_type": ["private"] * 15}
    write_features(tmp_path / "more.gpkg", "wells", shapely.points(places), wells)
    farm.import_("wells", tmp_path / "more.gpkg")
    job = {"date": "2026-10-14", "method": "injected", "depth_in": 4, "pre_tillage_in": 6, "rate_gal_ac": 20_000}
    farm.record(job | {"field": "Far"})
    reports = farm.map(), farm.report("job-sheet", set=job), farm.audit()
    drawings = [each for report in reports for each in drawings_of(report._document) if each]
    assert len(drawings) > 2 * 10
    for drawing in drawings:
        texts = [each for each in drawing.marks if isinstance(each, Text) and each.words]
        boxes = np.array(list(map(footprint, texts)))
        pairs = shapely.STRtree(boxes).query(boxes, "intersects").T
        assert [(texts[one].words, texts[other].words) for one, other in pairs if one < other] == []
        assert shapely.box(0, 0, drawing.width + 0.1, drawing.height).covers(shapely.union_all(boxes))
    overview = " ".join(each.words for each in drawings[1].marks if isinstance(each, Text))
    assert all(name in overview for name in strips)


def test_limits_and_spreadable_acres_are_rounded_down():
    assert spoken_rate(6_750.9, "gal/ac") == "6,750 gal/ac"
    assert spoken_rate(14.99, "ton/ac") == "14.9 ton/ac"
    assert (rounded_down(35.49, 1), rounded_down(0.29, 2)) == (35.4, 0.29)


@pytest.mark.parametrize(
    ("feet", "bar"), [(499, (200, "200 ft")), (2_000, (2_000, "2,000 ft")), (12_000, (10_560, "2 mi"))]
)
def test_the_scale_bar_is_a_round_distance(feet, bar):
    assert bar_length(feet) == bar
