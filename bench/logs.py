"""Made-up spreading logs of any length. The values are random, and describe no real farm."""

import datetime as dt
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

FIRST_DAY = dt.date(2019, 1, 1)
DAYS = 8 * 365
METHODS = ("surface", "incorporated", "injected")
NO_YES = ("no", "yes")
MOSTLY_NO = ("no",) * 19 + ("yes",)
MOSTLY_YES = ("yes",) * 9 + ("no",)

NUMBERS = {
    "bedrock_ft": (1, 30),
    "slope_pct": (0, 12),
    "water_table_in": (20, 120),
    "no_till_years": (0, 6),
    "community_well_ft": (900, 9_000),
    "private_well_ft": (200, 3_000),
    "conduit_ft": (80, 3_000),
    "channel_ft": (80, 3_000),
    "depression_ft": (80, 3_000),
    "stream_ft": (20, 3_000),
    "lake_ft": (500, 9_000),
    "water_conduit_ft": (20, 3_000),
    "wetland_ft": (20, 3_000),
    "a2809_gal_ac": (15_000, 60_000),
    "a2809_ton_ac": (15, 60),
    "solids_pct": (2, 13),
    "depth_in": (1, 7),
    "pre_tillage_in": (4, 12),
    "incorporation_hours": (0, 30),
    "residue_pct": (0, 90),
}
CHOICES = {
    "cafo": NO_YES,
    "in_plan": MOSTLY_YES,
    "silurian": MOSTLY_YES,
    "bedrock_source": ("map", "infield"),
    "risk_rank": ("low", "medium", "high"),
    "texture": ("sand", "sandy loam", "loam", "silt loam", "clay loam", "silty clay"),
    "swqma_option": ("1", "2", "5", "1 5"),
    "crop_cover": ("none", "perennial", "established"),
    "upslope_of_well": NO_YES,
    "upslope_of_conduit": NO_YES,
    "drains_to_depression": MOSTLY_NO,
    "incorporation_required": MOSTLY_NO,
    "frozen": MOSTLY_NO,
    "saturated": MOSTLY_NO,
    "snow_in": ("0",) * 17 + ("0.5", "2", "6"),
    "rain_24h_in": ("0",) * 6 + ("0.1", "0.4", "0.8", "1.5"),
    "runoff_forecast": MOSTLY_NO,
}


def narrow(rows: int) -> pl.DataFrame:
    """What a farm really writes down. A million rows fall on 20,000 fields, six times a year on each."""
    random = np.random.default_rng(1)
    acres = random.integers(50, 800, rows) / 10
    return pl.DataFrame(
        {
            "date": np.datetime64(FIRST_DAY) + np.sort(random.integers(0, DAYS, rows)),
            "field": "Made-up " + pl.Series(random.integers(0, max(rows // 50, 60), rows)).cast(pl.String),
            "gallons": (acres * random.integers(3_000, 16_000, rows)).astype(int),
            "acres": acres,
            "method": _picks(random, METHODS, rows),
        }
    )


def wide(rows: int) -> pl.DataFrame:
    """Some forty facts, drawn afresh for every row and 10 to 20% blank, so that hardly two rows are alike."""
    random = np.random.default_rng(2)
    facts = {
        **{name: pl.Series(random.uniform(*span, rows).round(int(span[1] < 100))) for name, span in NUMBERS.items()},
        **{name: _picks(random, options, rows) for name, options in CHOICES.items()},
    }
    return narrow(rows).with_columns(
        pl.when(pl.Series(random.random(rows) > random.uniform(0.1, 0.2))).then(values).alias(name)
        for name, values in facts.items()
    )


def _picks(random: np.random.Generator, options: Sequence[str], rows: int) -> pl.Series:
    return pl.Series(options).gather(random.integers(0, len(options), rows))


SHAPES: dict[str, Callable[[int], pl.DataFrame]] = {"narrow": narrow, "wide": wide}
