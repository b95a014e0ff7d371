import sqlite3
import subprocess
import sys
from contextlib import closing

import geopandas
import pytest
import shapely
from files.helpers import refusal
from files.maps.made_up import LATITUDE, LONGITUDE, geojson, layer, point, said, square, text, values, zipped
from pyproj import Transformer

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.features import well_type
from spreadable.files.maps import gdal_layers
from spreadable.files.maps.layer_reader import read_layer
from spreadable.files.maps.layer_writer import write_features
from spreadable.land.site import Layer

WELL = shapely.Point(Transformer.from_crs(4326, 3071).transform(LATITUDE, LONGITUDE))
RING = "-87.68,44.62,200 -87.67,44.62,200 -87.67, 44.63,200 -87.68,44.63,200"
POLYGON = (
    f"<Polygon><outerBoundaryIs><LinearRing><coordinates>{RING}</coordinates></LinearRing></outerBoundaryIs></Polygon>"
)
PIN = f"<Point><coordinates>{LONGITUDE},{LATITUDE},0</coordinates></Point>"


def kml(*parts):
    return (
        f'<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(parts)}</Document></kml>'
    )


def placemark(name, content):
    return f"<Placemark><name>{name}</name>{content}</Placemark>"


def folder(name, *parts):
    return f"<Folder><name>{name}</name>{''.join(parts)}</Folder>"


@pytest.mark.parametrize(
    ("name", "crs"), [("a.shp", 26916), ("a.gpkg", 3857), ("a.geojson", 4326), ("a.gdb", 2289), ("a.shp", 3070)]
)
def test_any_format_in_any_system_lands_in_the_same_place(tmp_path, name, crs):
    read = read_layer(Layer.FIELDS, layer(tmp_path / name, [square()], crs=crs, field=["Home"]))
    assert read.features.names == values(read, soil.field) == ["Home"]
    assert read.features.shapes[0].hausdorff_distance(square()) < 1.5
    assert not read.warnings


def test_a_zip_may_have_folders_litter_and_capitals(tmp_path):
    layer(tmp_path / "a.shp", [square()], field=["Home"])
    members = {f"farm/2026/A{part.suffix.upper()}": part.read_bytes() for part in tmp_path.iterdir()}
    path = zipped(tmp_path / "a.zip", {**members, "__MACOSX/farm/._A.SHP": "x", "farm/export.json": "{}"})
    assert read_layer(Layer.FIELDS, path).features.names == ["Home"]


@pytest.mark.parametrize(
    ("ending", "words"), [(".dbf", "lacks a.dbf"), (".shx", "lacks a.shx"), (".prj", "no coordinate system")]
)
def test_a_missing_part_of_a_shapefile_is_named(tmp_path, ending, words):
    path = layer(tmp_path / "a.shp", [square()], field=["Home"])
    path.with_suffix(ending).unlink()
    with pytest.raises(InputError, match=words):
        read_layer(Layer.FIELDS, path)
    if ending == ".prj":
        assert read_layer(Layer.FIELDS, path, crs="EPSG:3071").features.shapes[0].equals(square())


def test_zips_that_escape_or_swell_are_refused(tmp_path):
    with pytest.raises(InputError, match="points outside"):
        read_layer(Layer.FIELDS, zipped(tmp_path / "a.zip", {"../a.kml": kml()}))
    with pytest.raises(InputError, match="swell"):
        read_layer(Layer.FIELDS, zipped(tmp_path / "b.zip", {"a.kml": bytes(101_000_000)}))


def test_only_local_files_are_read(tmp_path):
    real = layer(tmp_path / "a.gpkg", [square()], field=["Home"])
    for path in (real.as_uri(), f"/vsizip/{tmp_path}/a.zip"):
        with pytest.raises(InputError, match="not a file on this computer"):
            read_layer(Layer.FIELDS, path)
    source = f"<SrcDataSource>{real}</SrcDataSource>"
    vrt = f"<OGRVRTDataSource><OGRVRTLayer name='a'>{source}</OGRVRTLayer></OGRVRTDataSource>"
    with pytest.raises(InputError, match="not in a format"):
        read_layer(Layer.FIELDS, text(tmp_path / "a.geojson", vrt))
    linked = geojson(tmp_path / "b.geojson", crs={"type": "link", "properties": {"href": "a.prj"}})
    with pytest.raises(InputError, match="is a link"):
        read_layer(Layer.FIELDS, linked)


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson", "a.shp"])
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = layer(tmp_path / name, [square()], field=["Home"])
    path.write_bytes(path.read_bytes()[:120])
    with pytest.raises(InputError, match=name):
        read_layer(Layer.FIELDS, path)


def test_a_misspelled_feature_is_not_passed_over(tmp_path):
    path = geojson(tmp_path / "a.geojson", ("Barn", {"type": "Point", "coordinates": [LONGITUDE, LATITUDE]}))
    with pytest.raises(InputError, match="Feature 1 lacks"):
        read_layer(Layer.WELLS, text(path, path.read_text().replace('"Feature"', '"feature"')))


def test_a_well_with_an_empty_geometry_is_named_beside_two_fields(tmp_path):
    marks = placemark("A", POLYGON), placemark("B", POLYGON), placemark("Old well", "<Point><coordinates/></Point>")
    read = read_layer(Layer.FIELDS, text(tmp_path / "a.kml", kml(*marks)))
    assert (read.features.names, read.placeless) == (["A", "B"], ["Old well"])
    assert 'no place, and are not on the map: "Old well"' in said(read)


def test_a_kmz_gives_each_kind_what_suits_it(tmp_path):
    data = '<ExtendedData><Data name="bedrock_ft"><value>4</value></Data></ExtendedData>'
    home = placemark("Home", f"{data}<MultiGeometry>{POLYGON}</MultiGeometry>")
    content = kml(folder("Ash farm", home, placemark("Barn", PIN)), folder("Wetlands", placemark("Marsh", POLYGON)))
    path = zipped(tmp_path / "a.kmz", {"doc.kml": content})
    fields, wells, wetlands = (read_layer(kind, path) for kind in (Layer.FIELDS, Layer.WELLS, Layer.WETLANDS))
    assert (fields.features.names, values(fields, soil.bedrock_ft)) == (["Home"], [(4, 4)])
    assert 'not polygons: "Barn"' in said(fields)
    assert (wells.features.names, wetlands.features.names) == (["Home", "Barn"], ["Marsh"])  # An import drops Home.
    assert wells.features.shapes[1].distance(WELL) < 0.01
    assert not wells.features.shapes[1].has_z


def test_layers_are_chosen_by_name_or_listed(tmp_path):
    path = tmp_path / "a.gpkg"
    for called in ("north", "south", "Private_Wells"):
        layer(path, [point()], called=called, name=[called])
    assert read_layer(Layer.WELLS, path).layers == ["Private_Wells"]
    assert read_layer(Layer.CONDUITS, path, layer="SOUTH").layers == ["south"]
    for name in (None, "west"):
        with pytest.raises(InputError, match='"north", "south" and "Private_Wells"'):
            read_layer(Layer.CONDUITS, path, layer=name)


@pytest.mark.parametrize(
    "content",
    [
        "name,latitude,longitude\nBarn,44.625,-87.6875",
        "Well;Long;Lat\nBarn;-87,6875;44,625",
        "Our wells\n\nName,Lat,Lon\nBarn,44°37'30\u2033N,87°41'15\u2033W",
        "name,lat,lon\nBarn,N 44 37.5,W 87 41.25",
        "name,lat,lon\nBarn,44.625,87.6875",
        "name,lat,lon\nBarn,4.4625E+01,(87.6875)",
        "name,lat,lon\nBarn,44.625,87.6875-",
        'name,coordinates\nBarn,"44.625, -87.6875"',
        "name,WKT\nBarn,SRID=4326;POINT (-87.6875 44.625)",
    ],
)
def test_coordinates_as_people_type_them(tmp_path, content):
    read = read_layer(Layer.WELLS, text(tmp_path / "a.csv", content))
    assert read.features.names == ["Barn"]
    assert read.features.shapes[0].distance(WELL) < 0.01


def test_x_and_y_need_a_system(tmp_path):
    path = text(tmp_path / "a.csv", 'name,x,y\nBarn,"703,500",463800')
    assert refusal(read_layer, Layer.WELLS, path).actions == (GiveOption("crs"),)
    assert read_layer(Layer.WELLS, path, crs="3071").features.shapes[0] == point()


def test_a_mistyped_place_is_named_rather_than_taken_for_far_away(tmp_path):
    rows = "Barn,44.625,-87.6875\nLost,,\nZero,0,0\nSwapped,-87.6875,44.625\nSlip,4.4625,-87.6875\n,44 61 0,-87.6"
    read = read_layer(Layer.WELLS, text(tmp_path / "a.csv", f"name,lat,lon\n{rows}"), near=WELL.buffer(10))
    assert read.placeless == ["Lost", "Zero", "Swapped", "Slip", "row 7"]


@pytest.mark.parametrize(
    ("at", "cure"), [((44.6, -87.7), "swapped"), ((703_500, 463_800), "not degrees"), ((-93.6, 41.6), "right file")]
)
def test_a_layer_outside_wisconsin_is_refused_with_the_likely_cure(tmp_path, at, cure):
    with pytest.raises(InputError, match=f"outside Wisconsin.*{cure}"):
        read_layer(Layer.WELLS, geojson(tmp_path / "a.geojson", ("Barn", {"type": "Point", "coordinates": at})))


def test_a_well_just_over_the_border_counts(tmp_path):
    path = text(tmp_path / "a.csv", "name,lat,lon\nOurs,42.51,-89.5\nIllinois,42.48,-89.5")
    assert read_layer(Layer.WELLS, path).features.names == ["Ours", "Illinois"]


@pytest.mark.parametrize("few", [1, 100])
@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.geojson", "a.gdb"])
def test_only_what_is_near_is_read_and_that_whole(tmp_path, monkeypatch, name, few):
    monkeypatch.setattr(gdal_layers, "FEW_FEATURES", few)
    shapes = [square(side=5_000), square(-9_000), None, shapely.Polygon()]
    path = layer(tmp_path / name, shapes, crs=4326, name=["Near", "Far", "Lost", "Empty"])
    read = read_layer(Layer.LAKES, path, near=square())
    assert (read.features.names, read.placeless, read.clipped) == (["Near"], ["Lost", "Empty"], True)
    assert read.features.shapes[0].area == pytest.approx(25e6)
    assert read.extent.contains(point(-8_900, 100))
    assert not len(read_layer(Layer.LAKES, path, near=square(-5_000)).features)


def test_a_large_layer_needs_the_fields_first(tmp_path, monkeypatch):
    monkeypatch.setattr(gdal_layers, "MOST_FEATURES", 1)
    with pytest.raises(InputError, match="Import the fields first"):
        read_layer(Layer.WELLS, layer(tmp_path / "a.gpkg", [point(), point(5)]))


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".kml", ".zip", ".csv"])
def test_what_is_written_reads_back(tmp_path, ending):
    path = tmp_path / f"out{ending}"
    shapes = [square().difference(square(100, 100, 50)), square(500).union(square(1_000))]
    columns = {"field": ["Müller & <Sons>", "007"], "water_table_in": [30.5, None], "bedrock_ft": ["2-5", ">20"]}
    write_features(path, "fields", shapes, columns)
    read = read_layer(Layer.FIELDS, path)
    assert read.features.names == columns["field"]
    assert (shapely.hausdorff_distance(read.features.shapes, shapes) < 0.01).all()
    assert values(read, soil.water_table_in) == [(30.5, 30.5), None]
    assert values(read, soil.bedrock_ft) == [(2, 5), (20, float("inf"))]
    assert not read.warnings

    write_features(path, "wells", [point(), None], {"name": ["Barn", "Lost"], "well_type": ["private", None]})
    read = read_layer(Layer.WELLS, path)
    assert (values(read, well_type), read.placeless) == ([{"private"}], ["Lost"])

    write_features(path, "conduits", [point(), square()], {"name": ["Pin", "Sinkhole"]})
    assert read_layer(Layer.CONDUITS, path).features.names == ["Pin", "Sinkhole"]
    write_features(path, "conduits", [], {"name": []})
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["a.dxf", "missing/a.gpkg"])
def test_a_path_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match=r"a\.(dxf|gpkg)"):
        write_features(tmp_path / name, "wells", [point()], {})


def test_reading_a_spreadsheet_loads_no_gis():
    heavy = {"shapely", "pyproj", "pyogrio"}
    code = f"import sys, spreadable.files.tables.log_reader; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("encoding", "code"), [("utf-8", None), ("utf-8", "65001"), ("cp1252", "ANSI 1252")])
def test_a_shapefile_need_not_name_its_encoding(tmp_path, encoding, code):
    name = "M\u00fcller\u2019s"
    frame = geopandas.GeoDataFrame({"field": [name], "bedrock_ft": ["2\u20135"]}, geometry=[square()], crs=3071)
    frame.to_file(path := tmp_path / "a.shp", encoding=encoding)
    text(tmp_path / "a.cpg", code) if code else (tmp_path / "a.cpg").unlink()
    read = read_layer(Layer.FIELDS, path)
    assert (read.features.names, values(read, soil.bedrock_ft)) == ([name], [(2, 5)])


@pytest.mark.parametrize(
    ("slopes", "columns", "first"),
    [
        ([0, 3], {}, None),
        (["0", "3"], {}, (0, 0)),
        ([0, None], {}, (0, 0)),
        ([0, 3], {"slope_pct": "slope_pct"}, (0, 0)),
    ],
)
def test_a_shapefiles_number_0_may_be_a_blank(tmp_path, slopes, columns, first):
    frame = geopandas.GeoDataFrame(
        {"field": ["A", "B"], "slope_pct": slopes}, geometry=[square(), square(400)], crs=3071
    )
    frame.to_file(path := tmp_path / "a.shp")
    read = read_layer(Layer.FIELDS, path, columns=columns)
    assert values(read, soil.slope_pct)[0] == first
    assert any("left blank" in each.message for each in read.warnings) == (first is None)


@pytest.mark.parametrize("count", [0, 1, 9])
def test_a_geopackages_stale_count_drops_no_well(tmp_path, count):
    path = layer(tmp_path / "a.gpkg", [point(), point(90)], name=["A", "B"])
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE gpkg_ogr_contents SET feature_count = ?", [count])
    assert read_layer(Layer.WELLS, path).features.names == ["A", "B"]


def test_no_well_is_lost_to_a_short_table_a_missing_part_or_a_deep_zip(tmp_path):
    layer(tmp_path / "one.shp", [point()], name=["A"])
    parts = {part.name: part.read_bytes() for part in tmp_path.iterdir()}
    with pytest.raises(InputError, match=r"lacks two\.shp"):
        read_layer(Layer.WELLS, zipped(tmp_path / "a.zip", {**parts, "two.shx": parts["one.shx"]}))
    inner = zipped(tmp_path / "b.zip", {"c.zip": zipped(tmp_path / "c.zip", parts).read_bytes()})
    with pytest.raises(InputError, match="too deep"):
        read_layer(Layer.WELLS, zipped(tmp_path / "a.zip", {**parts, "b.zip": inner.read_bytes()}))
    path = layer(tmp_path / "two.shp", [point(), point(90)], name=["A", "B"])
    path.with_suffix(".dbf").write_bytes(parts["one.dbf"])
    with pytest.raises(InputError, match=r"has 2 shapes, but two\.dbf has 1 row"):
        read_layer(Layer.WELLS, path)
