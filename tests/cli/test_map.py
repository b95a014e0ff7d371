"""Square fields of 40 acres on 4 ft of silt loam, where Table 1 allows 13,500 gal/ac.

A private well at the middle of the first closes a circle of 250 ft: 4.51 acres, and under 1% more for caution.
As a conduit to groundwater it also closes the inner 100 ft, 0.72 acres, which leaves a ring of 3.8.
NRCS 590 closes the innermost 50 ft, 0.18 acres.
"""

import csv
import io
import json
from html.parser import HTMLParser
from itertools import combinations

import numpy as np
import openpyxl
import pypdfium2
import pytest
import shapely

from spreadable.api.farm import Farm
from spreadable.files.maps.layer_writer import write_features
from spreadable.land.site import Features, Site
from spreadable.logic.terms import Rows
from spreadable.reports.drawing import Text, printable, width_of
from spreadable.reports.maps.basemap import Basemap, Sheet, bar_length, sheets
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
    write_features(folder / "wells.gpkg", "wells", np.array([well]), {"well_type": ["private"]})
    farm.import_("fields", folder / "fields.gpkg")
    farm.import_("wells", folder / "wells.gpkg")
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


def test_every_page_of_the_pdf_can_stand_alone(run, farm, tmp_path):
    assert run("map", farm, *INJECTED, "-o", "map.pdf").code == 0
    _, thawed, table, *_, notes = pages = pages_of(tmp_path / "map.pdf")
    assert all("as in force" in page and "not legal advice" in page for page in pages)
    assert all("Liquid, injected, thawed ground Assumes" in page for page in (thawed, table))
    assert all(words in thawed for words in ("Home", "13,500", "Prohibited", "NR 151.075(13)(b)", "grid north"))
    assert printable(AWKWARD) == "=<b>Łąka & [7530]</b>"
    assert printable(AWKWARD) in table
    assert "wells.gpkg" in notes


def test_the_page_loads_nothing_and_keeps_names_as_text(run, farm, tmp_path):
    run("map", farm, *INJECTED, "-o", "map.html")
    page, tags, texts = HTMLParser(), [], []
    page.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    page.handle_data = texts.append
    page.feed((tmp_path / "map.html").read_text("utf-8"))
    assert not {"script", "src", "href", "b"} & set(tags)
    assert tags.count("svg") == tags.count("input") == 3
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
    assert "Overview of the sheets" in pages[1]
    assert sum("Sheet 2 of 2" in page for page in pages) == 3


def test_neighbours_share_a_sheet():
    shapes = np.array([square(), square(20_000), square(SIDE), square(20_000 + SIDE)])
    assert [sheet.fields for sheet in sheets(shapes)] == [[0, 2], [1, 3]]


def test_the_names_of_narrow_strips_do_not_collide():
    shapes = np.array([square(30 * strip, side=30) for strip in range(20)] + [square(3_000)])
    site = Site(Features(shapes, [f"Contour strip {number}" for number in range(21)], Rows(21, {})))
    names = [mark for mark in Basemap(site, Sheet.around(shapes, range(21))).names if isinstance(mark, Text)]
    halves = [width_of(name.words, name.size, bold=True) / 2 for name in names]
    boxes = [shapely.box(n.x - half, n.y - 6, n.x + half, n.y) for n, half in zip(names, halves, strict=True)]
    assert len(boxes) == 21
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_limits_and_spreadable_acres_are_rounded_down():
    assert spoken_rate(6_750.9, "gal/ac") == "6,750 gal/ac"
    assert spoken_rate(14.99, "ton/ac") == "14.9 ton/ac"
    assert (rounded_down(35.49, 1), rounded_down(0.29, 2)) == (35.4, 0.29)


@pytest.mark.parametrize(
    ("feet", "bar"), [(499, (200, "200 ft")), (2_000, (2_000, "2,000 ft")), (12_000, (10_560, "2 mi"))]
)
def test_the_scale_bar_is_a_round_distance(feet, bar):
    assert bar_length(feet) == bar
