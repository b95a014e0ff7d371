"""Each reader of our own, with made-up inputs that it reads. What it reads is then used, so that late faults show."""

import json
import re
import shutil
from importlib.resources import files
from pathlib import Path

import numpy as np
import shapely
from auditing.test_tracks import points, rows_of, time_log
from cli.test_week import forecast
from farm.places import square

import spreadable
from spreadable.facts.glossary import FACTS
from spreadable.files.cells.values import read_value
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.files.local_rules import read_local
from spreadable.files.maps.layer_writer import write_features
from spreadable.files.tables.diaries import classify, read_note, summary
from spreadable.files.tables.headers import LOG, Headers


def _text(data):
    return data.decode(errors="replace")


def _demo(name, lines=5):
    return b"".join(files("spreadable.demo_dairy").joinpath(name).read_bytes().splitlines(keepends=True)[:lines])


def cells(_folder):
    good = {
        "rate_gal_ac": "13,500 gal|14000-15000|about 12k|93.5 m3/ha",
        "bedrock_ft": "2-5|>20|4' 6\"|2 1/2 ft|less than 60 cm",
        "date": "Oct 14, 2026|10/14/26 2:30 pm|2026-10-14T10:00-05:00|46309|10/14/2026 - 10/16/2026",
        "incorporation_hours": "same day|2 days|never",
        "solids_pct": "6,1 %",
        "private_well_ft": "none|1/4 mile",
        "crop_year": "2027",
        "texture": "SiL|fine sandy loam or loam",
        "method": "Knifed|surface, then chiseled",
        "swqma_option": "1 5|options 1 and 2",
        "county": "Kewaunee Co.",
        "cafo": "Y",
    }
    for name, texts in good.items():
        yield (lambda data, fact=FACTS[name]: read_value(fact, _text(data))), texts.encode().split(b"|")


def headers(_folder):
    good = b"Rate (gal/ac)|Depth to bedrock, ft|Gallons x 1000|Tons per A|Date Applied|% solids|Well dist. [m]"
    yield (lambda data: Headers(LOG, {}).read(_text(data))), good.split(b"|")


def notes(_folder):
    good = [
        b"12,000 gal of liquid manure per acre knifed 5-6 in deep",
        b'Manure 9000 gal/ac injected 6", starter fertilizer 5 gal/ac',
        b"Spread pen pack 20 tons per acre on 3 in of snow; chiseled after 2 days",
        b"Hauled 14 loads of 6,000 gal, 420,000 gal total on 30 acres, not incorporated within 24 h, 1 in rain after",
    ]
    yield (lambda data: (classify(_text(data)), summary(read_note(_text(data))))), good


def logs(folder):
    def read(data):
        (file := folder / "log.csv").write_bytes(b"".join(data.splitlines(keepends=True)[:100]))
        json.dumps(spreadable.check(file, rules="nr151").to_dict(), allow_nan=False)

    good = [
        b"Log\nDate,Field,Gallons,Acres,Method,Bedrock (ft)\n10/5/26,N1,400000,40,Knifed,2-5\n10/6/2026,,9000,1\n",
        b"date;field;rate (t/ac);loads;load_ton\n14.10.2026;Home;12,5;3;8\n;Total;12,5\n",
        b"Date\tField\tActivity\n2026-10-14\tHome\tInjected 9,000 gal/ac of manure\n2026-10-15\tHome\tPlanted rye\n",
    ]
    yield read, good


def forecasts(_folder):
    def read(data):
        found = ForecastReply(data, "forecast.json").forecast
        return str(found), found.rain_24h_in(found.issued + 3_600 * np.arange(24.0)), found.first_frost()

    reply = json.loads(forecast([0, 2.5, None, 0, 30], temperature=[4, -1], snowfallAmount=[0]))
    reply["properties"] |= {"gridId": "GRB", "gridX": 78, "gridY": 31}
    yield read, [json.dumps(reply | {"geometry": shapely.box(-88, 44, -87, 45).__geo_interface__}).encode()]


def local_rules(folder):
    def read(data):
        (file := folder / "local.toml").write_bytes(data)
        return [entry.rule().lawful for entry in read_local(file)]

    page = (Path(__file__).parents[2] / "docs/reference/local-rules.md").read_bytes()
    yield read, re.search(rb"```toml \S+\s+(.*?)```", page, re.DOTALL)[1].replace(b"\r", b"").split(b"\n\n")


def _importer(folder):
    """Each import goes into a fresh copy of a farm of one field."""
    write_features(folder / "fields.geojson", "fields", [square(0)], {"field": ["Ledge"]})
    spreadable.Farm.create(folder / "blank.gpkg").import_("fields", folder / "fields.geojson")

    def importer(kind, file, **facts):
        def read(data):
            file.write_bytes(data)
            spreadable.Farm(shutil.copy(folder / "blank.gpkg", folder / "farm.gpkg")).import_(kind, file, set=facts)

        return read

    return importer


def tracks(folder):
    importer, rows = _importer(folder), points(rows_of(1, 1)[:5])
    lines = [",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]
    yield importer("track", folder / "track.csv", swath_ft=40), ["\n".join([*lines, ""]).encode()]

    marks = "".join(
        '<trkpt lat="{latitude}" lon="{longitude}"><time>{time}</time></trkpt>'.format(**row) for row in rows
    )
    gpx = f"<gpx><trk><trkseg>{marks}</trkseg></trk></gpx>"
    yield importer("track", folder / "track.gpx", swath_ft=40), [gpx.encode()]

    for name in ("TLG00001.XML", "TLG00001.BIN"):
        (folder / name).mkdir()
        file = time_log(folder / name) / name
        yield importer("track", file), [file.read_bytes()]


def tables(folder):
    importer = _importer(folder)
    good = {kind: _demo(f"{kind}.csv", 3) for kind in ("sources", "crops", "soil-tests", "fertilizer", "log")} | {
        "weather": b"DATE,PRCP,SNWD,TMAX,TMIN\n2026-10-14,25,0,120,-10\n",
        "storage": b"Source,From,To,Gallons removed\nMain pit,2026-10-01,2026-11-15,2500000\n",
        "wells": b"name,lat,lon,well_type\nHouse,44 29 30 N,87 40 15 W,private\nBarn,44.492,-87.671,private\n",
    }
    for kind, data in good.items():
        yield importer(kind, folder / f"{kind}.csv"), [data]


def layers(folder):
    importer = _importer(folder)
    for file in (folder / "ponds.geojson", folder / "ponds.kml"):
        write_features(file, "ponds", [square(500, side=50)], {"name": ["Mill pond"]})
        yield importer("lakes", file), [file.read_bytes()]


TRIES = {
    **{cells: 2_000, headers: 1_000, notes: 600, forecasts: 1_000, local_rules: 600},
    **{logs: 40, tracks: 60, tables: 80, layers: 60},
}
"""In a quick run."""
