"""Row order, units and coordinate system change nothing. The logs and the ground are made up, from fixed seeds."""

import datetime as dt
import json
from decimal import Decimal
from random import Random

import pyproj
import pytest
import shapely
from farm.places import line, point, square
from judging.logs import LAWFUL, apart, random_log, random_pass

import spreadable

LENGTHS = {"ft": Decimal("0.3048"), "in": Decimal("0.0254"), "m": Decimal(1), "cm": Decimal("0.01")}
ON_A_LIMIT = {
    "bedrock_ft": (2, 3, 5, 20),
    "water_table_in": (24, 36),
    "depth_in": (4, 6, 8),
    "private_well_ft": (100, 250),
    "conduit_ft": (100, 300),
    "stream_ft": (25, 100, 300),
    "snow_in": (0, 1, 4),
}


def answers(log, **options):
    report = spreadable.check(log, **options)
    assert report.problems == []
    assert len(set(report.verdicts)) > 1
    return {
        each.id: (each.verdict, each.max_rate, sorted(each.needs), [(f.rule, f.outcome) for f in each.findings])
        for each in report.results
    }


@pytest.mark.parametrize("seed", range(2))
def test_row_order(seed):
    """Each pass has a time of its own, since passes at one time are taken in the file's order."""
    random = Random(seed)
    log = [row | {"id": f"Pass {number}"} for number, row in enumerate(random_log(random, 120))]
    for minute, row in enumerate(log):
        row["date"] = dt.datetime.fromisoformat(row["date"] or "2026-10-01") + dt.timedelta(minutes=minute + 1)
        row["field"] = row["field"] or "A"
    assert answers(random.sample(log, len(log))) == answers(log)


@pytest.mark.parametrize("place", ["cell", "header"])
def test_units(place):
    """Every length is exactly on a limit, where a rounding error would show."""
    random = Random(place)
    log = apart(
        random_pass(random) | {name: random.choice(ON_A_LIMIT[name]) for name in random.sample(sorted(ON_A_LIMIT), 3)}
        for _ in range(150)
    )
    log = [row | {"acres": random.choice([7, 12.3, 38.2])} for row in log]
    units = {name: random.choice(["m", "cm"]) for name in ON_A_LIMIT} | {"bedrock_ft": "in"}

    def converted(row):
        for name, value in row.items():
            if name in units:
                stem, _, own = name.rpartition("_")
                amount = Decimal(str(value)) * LENGTHS[own] / LENGTHS[units[name]]
                yield (
                    (name, f"{amount:f} {units[name]}")
                    if place == "cell"
                    else (f"{stem} ({units[name]})", f"{amount:f}")
                )
            elif name == "rate_gal_ac":
                yield "total_gal", value and f"{Decimal(str(row['acres'])) * value:,f} gal"
            else:
                yield name, value

    assert answers([dict(converted(row)) for row in log]) == answers(log)


def mapped(folder, crs, seed):
    random, folder = Random(seed), folder / str(crs)
    folder.mkdir()
    farm = spreadable.Farm.create(folder / "farm.gpkg")
    onto = pyproj.Transformer.from_crs(3071, crs, always_xy=True).transform

    def somewhere():
        return random.uniform(0, 1_600), random.uniform(0, 400)

    layers = {
        "fields": [(square(410 * number), {"field": f"Field {number}"}) for number in range(4)],
        "wells": [(point(*somewhere()), {"well_type": "private"}) for _ in range(2)],
        "streams": [(line(somewhere(), somewhere()), {})],
        "bedrock": [
            (square(-100, -800, 2_000), {"bedrock_ft": 4}),
            (point(*somewhere()).buffer(90), {"bedrock_ft": 1}),
        ],
    }
    for kind, features in layers.items():
        moved = ((shapely.transform(shape, onto, interleaved=False), facts) for shape, facts in features)
        listed = [
            {"type": "Feature", "geometry": shape.__geo_interface__, "properties": facts} for shape, facts in moved
        ]
        system = {"type": "name", "properties": {"name": f"EPSG:{crs}"}}
        (file := folder / f"{kind}.geojson").write_text(
            json.dumps({"type": "FeatureCollection", "crs": system, "features": listed})
        )
        farm.import_(kind, file)
    farm.confirm("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")
    job = {name: value for name, value in LAWFUL.items() if not name.endswith("_ft") and "upslope" not in name}
    return spreadable.check(apart([job | {"cafo": "yes"}] * 4), farm=farm.path, rules="nr151,nr243").results


@pytest.mark.parametrize(("seed", "crs"), list(enumerate([4326, 26916, 2288, 3857])))
def test_coordinate_system(tmp_path, seed, crs):
    """Degrees, UTM, state plane in survey feet, and Web Mercator, each against the state's own system."""
    expected, found = mapped(tmp_path, 3071, seed), mapped(tmp_path, crs, seed)
    assert "partly-allowed" in [each.verdict for each in expected]
    for ours, theirs in zip(expected, found, strict=True):
        assert (theirs.verdict, theirs.max_rate, theirs.needs) == (ours.verdict, ours.max_rate, ours.needs)
        assert theirs.acres == pytest.approx(ours.acres, abs=0.02)
