"""Machines' tracks. All are made up, but for the terminal's export in `shared`."""

import datetime as dt
import json
import struct
import zipfile

import geopandas
import numpy as np
import pytest
import shapely
from farm.places import EAST, NORTH, dump
from pyproj import Transformer

from spreadable import InputError
from spreadable.files.machines.track_reader import read_tracks
from spreadable.land.grids import Edges, Grid, grown

FOOT = 0.3048
SWATH = 40 * FOOT
START = dt.datetime(2026, 10, 14, 15, tzinfo=dt.UTC)
TO_DEGREES = Transformer.from_crs(3071, 4326, always_xy=True)


def rows_of(first=1, last=4, step=SWATH):
    """Back and forth along the field's south side, a point every 2 m."""
    lines = [np.column_stack([np.arange(20, 381, 2), np.full(181, row * step)]) for row in range(first, last + 1)]
    return np.concatenate([line[:: -1 if row % 2 else 1] for row, line in enumerate(lines)])


def points(path, rate=10_000, start=START):
    longitudes, latitudes = TO_DEGREES.transform(*(path + np.array([EAST, NORTH])).T)
    return [
        {"latitude": y, "longitude": x, "time": (start + dt.timedelta(seconds=at)).isoformat(), "rate_gal_ac": each}
        for at, (x, y, each) in enumerate(zip(longitudes, latitudes, np.broadcast_to(rate, len(path)), strict=True))
    ]


@pytest.fixture
def track(farm, job, table):
    def track(rows, name="track.csv", **changes):
        facts = {name: value for name, value in job.items() if name not in ("date", "rate_gal_ac")}
        return farm.import_(
            "track", table(name, rows) if isinstance(rows, list) else rows, set=facts | {"swath_ft": 40} | changes
        )

    return track


def faults(found):
    return [(spot["fault"], spot["citations"]) for each in found["tracks"] for spot in each["spots"]]


def test_following_the_prescription_is_clean_and_30_ft_toward_the_well_is_not(
    run, farm, job, sets, track, audit, tmp_path
):
    run("report", farm.path, "prescription", *sets(job), "-o", "rx.shp")
    layer = geopandas.read_file(tmp_path / "rx.shp").to_crs(3071)
    path = rows_of(1, 15) + np.random.default_rng(1).normal(0, 0.3, (15 * 181, 2))
    booms = shapely.linestrings(
        np.stack([path + np.array([EAST, NORTH + side]) for side in (-SWATH / 2, SWATH / 2)], 1)
    )
    rates = 10_000 * shapely.covers(layer[layer.GAL_AC > 0].union_all(), booms)
    track(points(path, rates))
    clean = audit()
    assert (clean["results"][0]["verdict"], faults(clean), clean["by_paragraph"]) == ("allowed", [], [])

    track(points(path + np.array([0, 30 * FOOT]), rates))
    moved = audit()
    assert [each["verdict"] for each in moved["results"]] == ["prohibited"]
    assert faults(moved) == [("on prohibited ground", ["NR 151.075(13)(c)"])]
    assert (
        "The track of track.csv Home" in run("audit", farm.path, "-o", "a.html").out + (tmp_path / "a.html").read_text()
    )

    track(points(path + np.array([0, 30 * FOOT]), rates), gps_error_ft=35)
    assert audit()["results"][0]["verdict"] == "cannot-tell"


def test_a_pass_has_its_acres_and_its_local_day(track, audit):
    notes = track(points(rows_of(), start=START.replace(hour=2))).notes
    assert notes[1] == "  Home, 2026-10-13 21:00: 4.4 acres at 10000 gal/ac"  # 360 m by 49 m.
    assert audit()["results"][0]["date"] == "2026-10-13"


@pytest.mark.parametrize(
    ("stamp", "more", "changes", "day"),
    [
        ("03/10/2026 {}", {}, {}, None),
        ("03.10.2026 {}", {}, {}, None),
        ("03/10/2026 {}", {}, {"date": "2026-10-03"}, "2026-10-03"),
        ("03/10/2026 {}", {"gps_time": "2026-10-03T15:00:00Z"}, {}, "2026-10-03"),
        ("10/03/2026 {} PM", {}, {}, "2026-10-03"),
        ("10/14/2026 {}", {}, {}, "2026-10-14"),
        ("14/10/2026 {}", {}, {}, "2026-10-14"),
    ],
)
def test_a_date_that_may_have_its_day_first_is_settled_or_refused(track, stamp, more, changes, day):
    rows = [row | more | {"time": stamp.format(f"03{row['time'][13:19]}")} for row in points(rows_of(1, 1))]
    if day:
        assert day in track(rows, **changes).notes[1]
    else:
        with pytest.raises(InputError, match=r"track.csv.*row 2.*day or its month first"):
            track(rows)


@pytest.mark.parametrize(
    ("cells", "refusal", "columns"),
    [
        ({"rate_gal_ac": 10_000, "swath": 12}, "ft or m", {"swath": "swath (m)"}),
        ({"rate": 10_000, "swath": 24}, "ft or m", {"swath": "swath (ft)"}),
        ({"rate": 16}, "ton/ac, gal/ac or m3/ha", {"rate": "rate (ton/ac)"}),
        ({"rate": 1_200}, "ton/ac, gal/ac or m3/ha", {"rate": "rate (gal/ac)"}),
        ({"Target rate (gal/ac)": 10_000}, None, {}),
        ({"rate_gal_ac": 10_000, "swath": 24}, None, {}),
        ({"rate": 10_000, "Target rate": 9_000, "swath": 40}, None, {}),
    ],
)
def test_a_unit_that_may_mean_more_is_refused_until_it_is_named(table, cells, refusal, columns):
    places = ({name: each for name, each in row.items() if name != "rate_gal_ac"} for row in points(rows_of(1, 1)))
    file = table("track.csv", [row | cells for row in places])
    if refusal:
        with pytest.raises(InputError, match=refusal):
            read_tracks(file)
    assert read_tracks(file, None, columns)[0].rates[0] == pytest.approx(next(iter(cells.values())))


def test_a_strip_driven_twice_is_over_the_limit_and_a_seam_is_not(track, audit):
    track(points(rows_of(step=SWATH - 1.5)))
    assert faults(audit()) == []
    track(points(np.concatenate([rows_of(1, 6), rows_of(3, 3)])))
    found = audit()
    assert faults(found) == [("over a limit", ["NR 151.075(11)(b)3"])]
    assert found["tracks"][0]["spots"][0]["acres"] == pytest.approx(360 * SWATH / 4_046.856, rel=0.1)


@pytest.mark.parametrize(
    ("rows", "days", "verdict"), [((5, 8), 2, "allowed"), ((4, 7), 2, "prohibited"), ((4, 7), 7, "allowed")]
)
def test_passes_add_up_by_place_within_the_week(track, audit, rows, days, verdict):
    track(points(rows_of(1, 4)))
    track(points(rows_of(*rows), start=START + dt.timedelta(days)), "later.csv")
    assert [each["verdict"] for each in audit()["results"]] == ["allowed", verdict]


@pytest.mark.parametrize(("rows", "verdict"), [((5, 8), "allowed"), ((4, 7), "prohibited")])
def test_tracks_add_up_through_a_merge_and_an_old_one_lies_on_the_old_field(track, farm, audit, rows, verdict):
    farm.draw("fields", shapely.box(EAST, NORTH - 200, EAST + 400, NORTH), name="South")
    farm.confirm("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")
    farm.merge_fields(["Home", "South"], "Big", from_="2026-10-15")
    track(points(rows_of(1, 4)))
    track(points(rows_of(*rows), start=START + dt.timedelta(2)), "later.csv")
    assert [(each["field"], each["verdict"]) for each in audit()["results"]] == [("Home", "allowed"), ("Big", verdict)]


def test_manure_outside_the_field_is_found_and_never_allowed(track, audit):
    track(points(rows_of(-1, 4)))
    found = audit()
    assert (faults(found), found["results"][0]["verdict"]) == ([("outside the field", [])], "cannot-tell")
    assert found["tracks"][0]["spots"][0]["acres"] == pytest.approx(360 * 1.5 * SWATH / 4_046.856, rel=0.05)


def test_a_track_and_its_entry_are_one_application_unless_the_log_has_much_more(track, farm, job, audit):
    track(points(rows_of()))
    farm.record(job | {"id": "A", "field": "Home", "acres": 4.4})
    assert [(each["id"], each["verdict"]) for each in audit()["results"]] == [("A", "allowed")]
    farm.record({"acres": 30}, correct="A", reason="The GPS failed")
    found = audit()
    assert found["results"][0]["verdict"] == "partly-allowed"
    assert "shows less manure than the log" in found["warnings"][0]["message"]


def next_days_cap(farm, job):
    return farm.check(set=job | {"field": "Home", "date": "2026-10-15"}).results[0].max_rate.value


@pytest.mark.parametrize(
    "entry",
    [{"rate_gal_ac": "", "rate_ton_ac": 0.1, "form": "solid", "method": "incorporated"}, {"was_spread": "cancelled"}],
    ids=["solid", "called off"],
)
def test_an_entry_of_other_work_that_day_does_not_hide_a_track(track, farm, job, audit, entry):
    """The track's 10,000 gal/ac leave 3,500 of the week's 13,500."""
    farm.set({"a2809_ton_ac": 40})
    track(points(rows_of()))
    farm.record(job | {"field": "Home", "id": "A", "acres": 4.4} | entry)
    assert 3_400 <= next_days_cap(farm, job) <= 3_500
    assert [each["ids"] for each in audit()["tracks"]] == [["track.csv Home 2026-10-14"]]


@pytest.mark.parametrize(("source", "passes"), [("Lagoon", 2), ("main pit", 1), ("Pit", 1), ("", 1)])
def test_an_entry_from_another_source_is_another_pass(track, farm, job, audit, source, passes):
    track(points(rows_of()), source="Main pit")
    farm.record(job | {"field": "Home", "acres": 4.4, "source": source})
    assert len(audit()["results"]) == passes


@pytest.mark.parametrize(
    ("logged", "left"),
    [
        ({"rate_gal_ac": 4_000, "acres": 4.4}, 3_500),
        ({"rate_gal_ac": 4_000}, 3_500),
        ({"rate_gal_ac": "", "total_gal": 17_600, "acres": 4.4}, 3_500),
        ({"rate_gal_ac": "", "loads": 4, "load_gal": 4_400, "acres": 4.4}, 3_500),
        ({"rate_gal_ac": 5_000, "acres": 8.7}, 3_500),
        ({"rate_gal_ac": 9_500, "acres": 4.4}, 4_000),
    ],
)
def test_what_a_track_shows_well_beyond_its_entry_counts_later(track, farm, job, audit, logged, left):
    track(points(rows_of()))
    farm.record(job | {"field": "Home"} | logged)
    assert next_days_cap(farm, job) == left
    assert ("a higher rate than the log" in str(audit()["warnings"])) == (left == 3_500)


def test_two_tracks_over_the_whole_field_are_not_one_entrys_rate(track, farm, job):
    for hours in (0, 4):
        track(points(rows_of(1, 30), 5_000, START + dt.timedelta(hours=hours)), f"{hours}.csv")
    farm.record(job | {"field": "Home", "rate_gal_ac": 5_000})
    assert next_days_cap(farm, job) == 3_500


@pytest.mark.parametrize("amounts", [{"acres": 8.7}, {}, {"rate_gal_ac": "", "total_gal": 87_000, "acres": 8.7}])
@pytest.mark.parametrize("days", [1, -1])
def test_an_entry_for_a_job_of_two_days_counts_once_beside_its_tracks(track, farm, job, audit, amounts, days):
    track(points(rows_of(1, 4)))
    track(points(rows_of(5, 8), start=START + dt.timedelta(days)), "other.csv")
    farm.record(job | {"field": "Home"} | amounts)
    found = audit()
    assert [each["verdict"] for each in found["results"]] == ["allowed"] * 2
    assert "The track of" not in str(found["warnings"])
    assert next_days_cap(farm, job) == pytest.approx(3_500, abs=50)


def test_gpx_takes_its_rate_from_the_log(track, farm, job, audit, tmp_path):
    marks = "".join(
        '<trkpt lat="{latitude}" lon="{longitude}"><time>{time}</time></trkpt>'.format(**each)
        for each in points(rows_of())
    )
    (file := tmp_path / "a.gpx").write_text(
        f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{marks}</trkseg></trk></gpx>'
    )
    track(file)
    assert "rate_gal_ac" in audit()["results"][0]["needs"]
    farm.record(job | {"field": "Home", "rate_gal_ac": 14_000})
    assert faults(audit()) == [("over a limit", ["NR 151.075(11)(b)3"])]


@pytest.mark.parametrize("as_polygons", [False, True])
def test_a_zipped_shapefile_is_read_in_the_units_of_its_metadata(track, tmp_path, as_polygons):
    path = rows_of(1, 1) + np.array([EAST, NORTH])
    shapes = shapely.box(*(path - (1, 5)).T, *(path + np.array([1, 5])).T) if as_polygons else shapely.points(path)
    columns = {"IsoTime": "2026-10-15T03:00:00Z", "AppliedRat": 93_539.6, "SWATHWIDTH": 10}
    (folder := tmp_path / "doc").mkdir()
    geopandas.GeoDataFrame(columns, index=range(181), geometry=shapes, crs=3071).to_crs(4326).to_file(folder / "a.shp")
    units = [{"Name": "AppliedRate", "Unit": "l1ha-1"}, {"Name": "SWATHWIDTH", "Unit": "m"}]
    (folder / "a-Deere-Metadata.json").write_text(json.dumps({"DataAttributes": units}))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"doc/{file.name}")
    assert track(tmp_path / "a.zip").notes[1] == "  Home, 2026-10-14 22:00: 0.9 acres at 10000 gal/ac"


def time_log(folder, clock_ahead_h=0):
    header = '<TIM A="" D="4"><PTN A="" B="" D="" H="" I=""/><DLV A="0002" B=""/><DLV A="0043" B=""/></TIM>'
    records = []
    for at, each in enumerate(points(rows_of(1, 1))):
        gps = round((START - dt.datetime(1980, 1, 1, tzinfo=dt.UTC)).total_seconds() + at) * 1_000
        clock = gps + (clock_ahead_h - 5) * 3_600_000
        place = round(each["latitude"] * 1e7), round(each["longitude"] * 1e7)
        records.append(
            struct.pack("<IHiiBIH", *divmod(clock, 86_400_000)[::-1], *place, 4, *divmod(gps, 86_400_000)[::-1])
        )
        records.append(b"\0" if at else struct.pack("<BBiBi", 2, 0, 935_395_600, 1, 10_000))
    (folder := folder / "TASKDATA").mkdir()
    (folder / "TLG00001.XML").write_text(header)
    (folder / "TLG00001.BIN").write_bytes(b"".join(records))
    return folder


def test_a_clock_19_hours_out_gives_a_warning_and_gps_time_is_used(track, tmp_path):
    receipt = track(time_log(tmp_path, 19))
    assert receipt.notes[1] == "  Home, 2026-10-14 10:00: 0.9 acres at 10000 gal/ac"
    assert "19 hours from GPS time" in receipt.warnings[0].message


def test_the_real_terminals_export_yields_its_points(farm, shared):
    (found,) = read_tracks(file := shared / "data/isoxml/topcon_export.zip")
    assert found.points == pytest.approx(np.tile([9.58, 45.53], (len(found.points), 1)), abs=0.01)
    assert (np.diff(found.clock) > 0).all()
    assert 0 < found.clock[-1] - found.clock[0] < 45  # Its task lasted from 14:54:04 to 14:54:44.
    with pytest.raises(InputError, match=f"holds {len(found.points)} points, and none is in Wisconsin"):
        farm.import_("track", file)


def spoiled(row, **cells):
    rows = points(rows_of())
    rows[row] |= cells
    return rows


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (spoiled(50, latitude=0, longitude=0), "row 52: This point has no position"),
        (spoiled(50, latitude=44.6), "row 52: This point lies far off"),
        (spoiled(0, latitude=44.6), "row 2: This point lies far off"),
        (spoiled(50, time="1980-01-06T00:00:00Z"), "row 52: This point has no time"),
        (spoiled(50, time="2007-02-28T15:00:00Z"), "row 52: This point has no time"),
    ],
)
def test_a_wild_point_or_clock_is_refused_until_the_user_says_to_skip_it(track, farm, audit, rows, said):
    track(points(rows_of()))
    before = dump(farm.path)
    with pytest.raises(InputError, match=said):
        track(rows)
    assert dump(farm.path) == before
    assert "Left out: 1 of the points" in track(rows, skip_wild_points="yes").warnings[0].message
    assert audit()["results"][0]["verdict"] == "allowed"


def zipped(path, name, data):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return path


def test_a_damaged_file_stores_nothing(track, farm, table, tmp_path):
    def cut(path, by):
        path.write_bytes(path.read_bytes()[:-by])
        return path

    geopandas.GeoSeries(shapely.points(rows_of() + np.array([EAST, NORTH])), crs=3071).to_file(tmp_path / "b.shp")
    (tmp_path / "c.gpx").write_text('<gpx><trk><trkseg><trkpt lat="44.5" lon="-87.6">')
    files = {
        cut(table("a.csv", points(rows_of())), 40): "cut off in row 725",
        cut(tmp_path / "b.shp", 500): "cut off",
        tmp_path / "c.gpx": "cut off",
        cut(time_log(tmp_path) / "TLG00001.BIN", 3): "cut off",
        table("d.csv", spoiled(3, rate_gal_ac="lots")): "row 5.*not a number",
        table("e.csv", spoiled(3, rate_gal_ac=-5)): "row 5: The rate",
        zipped(tmp_path / "f.zip", "../track.csv", "x"): "points outside",
        zipped(tmp_path / "g.zip", "track.csv", bytes(150_000_000)): "would swell",
    }
    before = dump(farm.path)
    for file, said in files.items():
        with pytest.raises(InputError, match=said):
            track(file)
    assert dump(farm.path) == before
    assert not (tmp_path.parent / "track.csv").exists()


def test_the_grid_agrees_with_shapely():
    random = np.random.default_rng(2)
    shapes = np.array(
        [shapely.MultiPoint(random.uniform(-10, 70, (6, 2))).buffer(9).boundary.buffer(3) for _ in range(9)]
    )
    x, y = np.meshgrid(np.arange(50) + 0.5, 59.5 - np.arange(60))
    expected = sum(value * shapely.contains_xy(shape, x, y) for value, shape in enumerate(shapes))
    assert (Grid(0, 60, 60, 50).painted(Edges.of_shapes(shapes), np.arange(9.0)) == expected).all()
    assert (grown((x == 3.5) & (y == 20.5), 7.3) == (np.hypot(x - 3.5, y - 20.5) <= 7.3)).all()
