"""Made-up applications to judge against the real law."""

import datetime as dt

import spreadable
from spreadable.evaluate.evaluation import evaluate
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.job_logs import read_job_logs
from spreadable.law import books

BOOKS = "nr151,nr243"
FAR = 5_000
LAWFUL = {
    "cafo": "no",
    "swqma_option": "1",
    "immediate_hours": 4,
    "field": "Home",
    "in_plan": "yes",
    "silurian": "yes",
    "bedrock_ft": 4,
    "bedrock_source": "infield",
    "risk_rank": "low",
    "texture": "silt loam",
    "slope_pct": 2,
    "water_table_in": 80,
    "no_till_years": 0,
    "tiled": "no",
    "floodway": "no",
    "community_well_ft": FAR,
    "private_well_ft": FAR,
    "conduit_ft": FAR,
    "upslope_of_well": "no",
    "upslope_of_conduit": "no",
    "channel_ft": FAR,
    "depression_ft": FAR,
    "drains_to_depression": "no",
    "stream_ft": FAR,
    "lake_ft": FAR,
    "water_conduit_ft": FAR,
    "wetland_ft": FAR,
    "drainageway_ft": FAR,
    "dwelling_ft": FAR,
    "a2809_gal_ac": 40_000,
    "a2809_ton_ac": 40,
    "p_ppm": 20,
    "p_index": 2,
    "rotation_p_index": 2,
    "four_year_p_index": 2,
    "crop_cover": "none",
    "residue_pct": 40,
    "fall_tillage": "chisel",
    "incorporation_required": "no",
    "planting_date": "2026-05-01",
    "date": "2026-10-14",
    "form": "liquid",
    "rate_gal_ac": 6_000,
    "method": "injected",
    "depth_in": 4,
    "pre_tillage_in": 8,
    "before_rain": "yes",
    "frozen": "no",
    "snow_in": 0,
    "saturated": "no",
    "snowmelt_running": "no",
    "rain_24h_in": 0,
    "runoff_forecast": "no",
}
"""Liquid, injected into 4 ft of silt loam over Silurian rock, where Table 1 allows 13,500 gal/ac in a week."""
SOLID = {"form": "solid", "rate_gal_ac": None, "rate_ton_ac": 10, "method": "incorporated", "incorporation_hours": 1}
SURFACE = {"method": "surface", "depth_in": None, "crop_cover": "perennial"}
EMERGENCY = SURFACE | {"cafo": "yes", "silurian": "no", "emergency_approved": "yes", "date": "2027-02-10"}

VARIATIONS = (
    {"cafo": "yes"},
    {"cafo": "yes", "stream_ft": 200},
    {"cafo": "yes", "stream_ft": 200, "swqma_option": "2", "no_till_years": 5} | SURFACE,
    {"cafo": "yes", "stream_ft": 60, "swqma_option": "3 5", "buffer_ft": 40},
    {"cafo": "yes", "frozen": "yes", "bedrock_ft": 30} | SOLID | SURFACE | {"incorporation_hours": None},
    {"cafo": "yes", "method": "incorporated", "incorporation_hours": 3, "date": "2027-03-01", "bedrock_ft": 10},
    {"bedrock_ft": 2.5},
    {"bedrock_ft": 10, "rate_gal_ac": 21_000},
    {"rate_gal_ac": 15_000},
    {"texture": "sand"},
    {"date": "2027-05-01", "planting_date": "2027-05-08"},
    {"depression_ft": 80, "rain_24h_in": 0.5},
    {"private_well_ft": 280, "conduit_ft": 200},
    SOLID,
    SURFACE,
    EMERGENCY,
)


def numbered(rows):
    """Rows are numbered from 1. A fact that is None in every row is no column of the log."""
    return [
        {"id": number} | {name: value for name, value in row.items() if value is not None}
        for number, row in enumerate(rows, 1)
    ]


def check(rows, **options):
    return spreadable.check(numbered(rows), rules=BOOKS, **options)


def evaluated(rows):
    return evaluate(books.load(BOOKS), FarmSnapshot(), read_job_logs(numbered(rows)).jobs)


def apart(rows):
    """The rows on fields of their own, so that no total joins them."""
    return [row | {"field": f"Field {number}"} for number, row in enumerate(rows)]


def judged(*changes):
    """The result for the last of some passes, each given by how it differs from `LAWFUL`."""
    return check([LAWFUL | change for change in changes]).results[-1]


def random_pass(random):
    """Every fact is known, and it is lawful or nearly so."""
    first, second = random.sample(VARIATIONS, 2)
    row = LAWFUL | first | random.choice([{}, second])
    solid, surface = row["form"] == "solid", row["method"] == "surface"
    return row | {
        "solids_pct": 25 if solid else 5,
        "rate_gal_ac": None if solid else row["rate_gal_ac"],
        "incorporation_hours": None if surface else row.get("incorporation_hours") or 1,
        "depth_in": 4,
    }


def random_log(random, size):
    """Passes that crowd a few fields, with some facts left blank."""
    log = []
    for _ in range(size):
        row = random_pass(random) | {
            "field": random.choice("ABCDEFGH"),
            "date": (dt.date(2026, 6, 1) + dt.timedelta(random.randrange(900))).isoformat(),
            "acres": random.choice([None, 15, 30]),
            "field_acres": 40,
        }
        log.append(row | dict.fromkeys(random.sample(sorted(row), random.randint(0, 3))))
    return log
