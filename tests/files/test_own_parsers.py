"""Ordinary files that the usual library call misreads, which is why the readers have their own code for them."""

import csv
import datetime as dt
import zipfile

import pytest
from dateutil import parser
from files.helpers import places, told

from spreadable.files.maps.datasets import unpacked
from spreadable.files.tables.log_reader import read_log


def test_the_sniffer_takes_decimal_commas_for_the_separator(saved):
    text = "Field;Bedrock, ft\nNorth;2,5\nSouth;4,5\n"
    assert csv.Sniffer().sniff(text, ",;\t|").delimiter == ","
    assert told(read_log(saved(text))[0], "bedrock_ft") == ["2.5 ft", "4.5 ft"]


def test_the_sniffer_fails_on_a_title_above_the_header(saved):
    text = "Hauling log\n\nField;Acres\nNorth;40\n"
    with pytest.raises(csv.Error):
        csv.Sniffer().sniff(text, ",;\t|")
    assert told(read_log(saved(text))[0], "field") == ["North"]


def test_dateutil_makes_up_a_missing_year(saved):
    assert parser.parse("10/14", default=dt.datetime(2031, 1, 1)) == dt.datetime(2031, 10, 14)
    assert places(read_log(saved("Field,Date\nNorth,10/14\n"))[0]) == [(2, "Date")]


def test_extractall_keeps_the_litter_of_a_mac(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("wells.SHP", "")
        archive.writestr("__MACOSX/._wells.SHP", "")
        archive.extractall(tmp_path / "theirs")
    assert len(list((tmp_path / "theirs").rglob("*.SHP"))) == 2
    assert [each.name for each in unpacked(path, tmp_path / "ours").rglob("*")] == ["wells.shp"]
