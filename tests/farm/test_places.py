"""Finding a town, coordinates or a section. The towns' figures are the Census Gazetteer's."""

import json

import pytest
from farm.places import EAST, NORTH
from loopback import Reply
from public_services import MILE, SECTIONS, stand_in
from pyproj import Transformer

import spreadable
from spreadable.errors import InputError
from spreadable.files.cells.place_cells import read_section


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("Lincoln, Kewaunee", "Town of Lincoln, Kewaunee County"),
        ("town of lincon kewanee co. WI", "Town of Lincoln, Kewaunee County"),
        ("Luxembourg", "Village of Luxemburg, Kewaunee County"),
        ("Luxemburg Township, Wisconsin 54217", "Town of Luxemburg, Kewaunee County"),
        ("saint nazianz", "Village of St. Nazianz, Manitowoc County"),
        ("fondulac", "City of Fond du Lac, Fond du Lac County"),
        ("Wisconsin Rapids, WI", "City of Wisconsin Rapids, Wood County"),
        ("Green Lake", "City of Green Lake, Green Lake County"),
        ("Door County", "Door County"),
    ],
)
def test_a_town_is_found_however_it_is_written(text, best):
    assert str(spreadable.place(text).places[0]) == best


def test_the_command_lists_every_town_of_one_name_with_no_network(server, run):
    found = json.loads(run("place", "Lincoln", "--format", "json").out)["places"]
    assert len({each["county"] for each in found}) == 12
    assert {"name", "county", "latitude", "longitude"} <= set(found[0])
    assert "44.55500, -87.61800" in run("place", "-87.618", "44.555").out
    assert not server.asked()


@pytest.mark.parametrize(
    "text",
    [
        "44.555, -87.618",
        "44.555 87.618",
        "(-87.618,44.555)",
        "44,555 -87,618",
        "44.555° N, 87.618° W",
        "Lat: 44.555 Lon: \u221287.618",
        "N 44 33.3 W 87 37.08",
        "87°37'4.8\"W 44°33'18\"N",
        "44d 33m 18s N 87d 37m 4.8s W",
        "https://www.google.com/maps/@44.555,-87.618,15z",
        "https://www.google.com/maps/place/Farm/@44.6,-87.7,15z/data=!3m1!4b1!8m2!3d44.555!4d-87.618!16s",
        "https://www.google.com/maps/place/44%C2%B033'18.0%22N+87%C2%B037'04.8%22W/",
        "https://maps.google.com/?q=44.555%2C-87.618",
    ],
)
def test_coordinates_are_read_as_people_paste_them(text):
    (found,) = spreadable.place(text).places
    assert (found.latitude, found.longitude, found.county) == (44.555, -87.618, "Kewaunee")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("41.88, -87.63", "outside Wisconsin"),
        ("46.5, -87.4", "outside Wisconsin"),
        ("44.555 N 87.618 E", "outside Wisconsin"),
        ("44 75 N 87 37 W", "not a latitude and a longitude"),
        ("https://maps.app.goo.gl/abc123", "holds no coordinates"),
        ("Qqqzzz", "No place in Wisconsin"),
        ("T24N R24E S40", "sections to 36"),
        (" ", "Give a town"),
    ],
)
def test_what_is_no_place_in_wisconsin_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        spreadable.place(text)


@pytest.mark.parametrize(
    "text",
    [
        "T24N R24E S12",
        "t24nr24es12",
        "Sec. 12, T. 24 N., R. 24 E.",
        "Section 12 Township 24 North Range 24 East",
        "12-24N-24E",
        "NE 1/4 of the SW 1/4, S12 T24N-R24E",
        "S12 T24 R24E",
    ],
)
def test_a_section_is_read_in_its_usual_spellings(text):
    assert read_section(text) == (24, 24, "E", 12)


def test_a_section_is_asked_of_the_service(server):
    stand_in(server)
    (found,) = spreadable.place("T24N R24 S12").places
    middle = Transformer.from_crs(3071, 4326).transform(EAST + MILE / 2, NORTH + MILE / 2)
    assert (found.name, (found.latitude, found.longitude)) == ("T24N R24E S12", pytest.approx(middle, abs=1e-5))
    with pytest.raises(InputError, match="has no T24N R24W S12"):
        spreadable.place("T24N R24W S12")
    server.on(SECTIONS, Reply(status=503))
    with pytest.raises(InputError, match="needs the state's service, online"):
        spreadable.place("T24N R24E S12")
