from math import inf

import pytest
import shapely
from files.helpers import refusal
from files.maps.made_up import EAST, NORTH, layer, point, said, square, text, values, zipped

from spreadable.actions import SetFact
from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.features import well_type
from spreadable.files.maps.layer_reader import read_layer
from spreadable.land.site import Layer


@pytest.fixture
def read(tmp_path):
    def read(kind, shapes, options=None, **columns):
        return read_layer(kind, layer(tmp_path / "a.gpkg", shapes, **columns), **options or {})

    return read


def test_a_bow_tie_keeps_both_halves(read):
    bow_tie = shapely.Polygon([(EAST, NORTH), (EAST + 200, NORTH + 200), (EAST + 200, NORTH), (EAST, NORTH + 200)])
    fields = read(Layer.FIELDS, [bow_tie], field=["Home"])
    assert fields.features.shapes[0].area == 20_000
    assert 'repaired: "Home"' in said(fields)


@pytest.mark.parametrize(("shape", "sort"), [(square().boundary, "lines"), (point(), "points")])
def test_fields_must_be_polygons(read, shape, sort):
    with pytest.raises(InputError, match=f"holds {sort}.*must be polygons"):
        read(Layer.FIELDS, [shape], field=["Home"])


def test_one_field_outside_wisconsin_is_refused_by_name(read):
    with pytest.raises(InputError, match='outside Wisconsin: "Illinois"'):
        read(Layer.FIELDS, [square(), square(-100_000, -300_000)], field=["Home", "Illinois"])


def test_a_field_on_our_side_of_lake_michigan_is_kept_with_a_warning(read):
    fields = read(Layer.FIELDS, [square(), shapely.box(738_000, 435_000, 738_200, 435_200)], field=["Home", "Afloat"])
    assert (len(fields.features), 'Lake Michigan: "Afloat"' in said(fields)) == (2, True)


def test_pieces_with_one_name_become_one_field(read):
    columns = {"bedrock_ft": [3, 8], "texture": ["loam", "clay"], "slope_pct": [2, None], "acres": [79, 79]}
    fields = read(Layer.FIELDS, [square(), square(500)], field=["Home 1", "home1"], **columns)
    assert (fields.features.names, fields.features.shapes[0].area) == (["Home 1"], 320_000)
    assert (values(fields, soil.bedrock_ft), values(fields, soil.slope_pct)) == ([(3, 8)], [(0, inf)])
    assert values(fields, soil.texture) == [{"loam", "clay"}]
    assert len(fields.warnings) == 1


def test_overlaps_wrong_acres_and_missing_names_are_reported(read):
    fields = read(Layer.FIELDS, [square(), square(300)], name=["1", None], acres=[40, 50], AREA=[160_000] * 2)
    assert fields.features.names == ["1", "2"]
    assert '"1" with "2" (9.88 acres)' in said(fields)
    assert '10%: "2" (50 acres stated, 39.5 drawn).' in said(fields)
    assert (values(fields, soil.field_acres), fields.problems) == ([None, None], [])


def test_fsa_fields_are_named_by_tract_and_number(read):
    columns = {"TRACTNBR": [1234.0, 77.0, 77.0], "CLUNBR": ["0005", "5", "6"], "CLUCLSCD": [2, 2, 4]}
    fields = read(Layer.FIELDS, [square(), square(400), square(800)], **columns)
    assert fields.features.names == ["T1234-5", "T77-5"]
    assert 'cropland: "T77-6"' in said(fields)


def test_a_table_of_fields_needs_no_boundaries(tmp_path):
    path = text(tmp_path / "a.csv", "Field,Acres,Bedrock (ft),County\nHome,40,4,\nBack,12,,Door\nTotal,52,,")
    fields = read_layer(Layer.FIELDS, path, settings={"county": "kewaunee"})
    assert (list(fields.features.shapes), fields.placeless, fields.crs) == ([None, None], [], None)
    assert values(fields, soil.field_acres) == [(40, 40), (12, 12)]
    assert values(fields, soil.county) == ["Kewaunee", "Door"]


def test_a_setting_fills_only_blank_well_types(read):
    columns = {"well_type": ["Municipal", None, "geothermal"], "name": ["A", "B", "C"], "DEPTH": [200] * 3}
    wells = read(Layer.WELLS, [point()] * 3, {"settings": {"well_type": "private"}}, **columns)
    assert values(wells, well_type) == [{"community"}, {"private"}, None]
    assert wells.ignored == ["DEPTH"]
    assert ['In "C"' in str(each) for each in wells.problems] == [True]


def test_columns_that_only_look_alike_are_ignored(read):
    lakes = read(Layer.LAKES, [square()], DEPTH=[30], type=["seepage"], slope=[2])
    assert (lakes.ignored, dict(lakes.features.facts.columns)) == (["DEPTH", "type", "slope"], {})
    with pytest.raises(InputError, match="not a fact about lakes"):
        read(Layer.LAKES, [square()], {"settings": {"texture": "loam"}})


def test_datcp_layers_are_read_together_with_the_depth_in_their_names(tmp_path):
    path = tmp_path / "NM_590.gdb"
    for called in ("SILURIAN_0_2", "SILURIAN_2_5", "NM_590_SHALLOW_SILURIAN", "NM_590_DEPTH_BEDROCK_LT5FT", "WATER"):
        layer(path, [square()], called=called)
    archive = zipped(tmp_path / "a.zip", {f"{path.name}/{each.name}": each.read_bytes() for each in path.iterdir()})
    for bedrock in (read_layer(Layer.BEDROCK, path), read_layer(Layer.BEDROCK, archive)):
        assert values(bedrock, soil.bedrock_ft) == [(0, 2), (2, 5)]
        assert values(bedrock, soil.silurian) == [{"yes"}, {"yes"}]
    assert read_layer(Layer.LAKES, path).layers == ["WATER"]
    error = refusal(read_layer, Layer.BEDROCK, path, layer="NM_590_SHALLOW_SILURIAN")
    assert "no depth to bedrock" in str(error)
    assert error.actions == (SetFact("bedrock_ft", "2-5"),)


def test_a_depth_class_gives_depth_and_rock(read):
    bedrock = read(
        Layer.BEDROCK, [square()] * 3, depth_class=["2-5", "not Silurian", "0-2"], bedrock_ft=[None, None, 9]
    )
    assert values(bedrock, soil.bedrock_ft) == [(2, 5), None, (0, 9)]
    assert values(bedrock, soil.silurian) == [{"yes"}, {"no"}, {"yes"}]


def test_probes_in_inches(tmp_path):
    rows = "44.625,-87.6875,18\n44.626,-87.6875,>48"
    probes = read_layer(Layer.BEDROCK, text(tmp_path / "a.csv", f"lat,lon,depth_in\n{rows}"))
    assert values(probes, soil.bedrock_ft) == [(1.5, 1.5), (4, inf)]
    bare = text(tmp_path / "b.csv", f"lat,lon,Depth\n{rows}")
    with pytest.raises(InputError, match="have no unit"):
        read_layer(Layer.BEDROCK, bare)
    told = read_layer(Layer.BEDROCK, bare, columns={"Depth": "bedrock (in)"})
    assert values(told, soil.bedrock_ft) == [(1.5, 1.5), (4, inf)]


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp"])
@pytest.mark.filterwarnings("ignore:Column names longer", "ignore:Normalized/laundered")
def test_ssurgo_is_in_centimetres_and_its_water_table_is_the_highest(tmp_path, name):
    columns = {
        "muname": ["Namur silt loam, 1 to 6 percent slopes", "Boyer loamy fine sand, 6 to 12 percent slopes", "Pits"],
        "slopegraddcp": [None, 9, None],
        "wtdepannmin": ["61", "0", "NULL"],
        "brockdepmin": [30.48, None, None],
    }
    soils = read_layer(Layer.SOILS, layer(tmp_path / name, [square()] * 3, **columns))
    assert values(soils, soil.texture) == [{"silt loam"}, {"loamy sand"}, None]
    assert values(soils, soil.slope_pct) == [(1, 6), (9, 9), None]
    assert values(soils, soil.water_table_in) == [(24.016, inf), (0, inf) if name == "a.gpkg" else None, None]
    assert values(soils, soil.bedrock_ft) == [(1, 1), (5, inf), None]
    assert not soils.problems
