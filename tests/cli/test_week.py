"""The week ahead. The farm is made up, and so is every forecast that does not come from `shared`."""

import datetime as dt
import json

import pytest
from farm.places import dump

import spreadable

NOW = "2026-06-01T06:00Z"


def forecast(rain, now=NOW, **layers):
    """Blocks of six hours from `now`, in mm or degrees C."""

    def layer(values, unit):
        start = dt.datetime.fromisoformat(now)
        times = (f"{(start + dt.timedelta(hours=6 * block)).isoformat()}/PT6H" for block in range(len(values)))
        return {
            "uom": f"wmoUnit:{unit}",
            "values": [{"validTime": t, "value": v} for t, v in zip(times, values, strict=True)],
        }

    others = {name: layer(values, "degC" if name == "temperature" else "mm") for name, values in layers.items()}
    return json.dumps({"properties": {"updateTime": now, "quantitativePrecipitation": layer(rain, "mm"), **others}})


@pytest.fixture
def farm(tmp_path, table):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", {"cafo": "no"})
    fields = [{"field": "Thin", "bedrock_ft": 4}, {"field": "=Deep <b>", "bedrock_ft": 40}]
    farm.import_("fields", table("fields.csv", [each | {"field_acres": 40} for each in fields]))
    return farm


@pytest.fixture
def job(harmless):
    return {name: value for name, value in harmless.items() if name not in ("date", "bedrock_ft", "rain_24h_in")}


@pytest.fixture
def week(run, farm, job, tmp_path):
    def week(reply, *arguments, now=NOW, **changes):
        if isinstance(reply, str):
            (tmp_path / "saved.json").write_text(reply)
            reply = tmp_path / "saved.json"
        settings = [f"--set={name}={value}" for name, value in (job | changes).items() if value is not None]
        done = run("week", farm.path, "--forecast", reply, "--now", now, *settings, *(arguments or ["--format=json"]))
        return done if arguments else [each["windows"] for each in json.loads(done.out)["fields"]]

    return week


def test_the_recorded_storm_closes_the_thin_field_and_not_the_deep_one(week, shared):
    thin, deep = week(shared / "data/nws/gridpoints_rain_redated.json", now="2025-05-01T18:00Z")
    hour = [each["start"] for each in thin].index("2025-05-07T09:00:00-05:00")
    assert thin[hour]["rain_24h_in"] == pytest.approx(1.15)
    assert (thin[hour]["verdict"], thin[hour]["broken"]) == ("prohibited", ["NR 151.075(8)"])
    assert (thin[0]["verdict"], deep[hour]["verdict"]) == ("allowed", "allowed")


def test_hours_past_the_recorded_amounts_are_unknown(week, shared):
    thin, _ = week(shared / "data/nws/gridpoints_GRB_78_31_trimmed.json", now="2026-10-16T20:00Z")
    known = [each["rain_24h_in"] is not None for each in thin]
    assert known == [True] * 53 + [False] * 115  # 83 hours from 13:00, less the 7 gone and the 24 ahead, and one.
    assert {each["verdict"] for each in thin[53:]} == {"cannot-tell"}


def test_a_block_that_straddles_the_window_is_a_range(week):
    thin, _ = week(forecast([0, 0, 0, 0, 30.48, 0, 0, 0, 0, 0]))
    seen = [(each["least_rain_24h_in"], each["rain_24h_in"], each["verdict"]) for each in thin]
    assert seen[0] == (0, 0, "allowed")
    assert seen[1] == seen[5] == seen[25] == (0, 1.2, "cannot-tell")
    assert seen[6] == seen[24] == (1.2, 1.2, "prohibited")
    assert (seen[30], thin[30]["needs"]) == ((0, 0, "cannot-tell"), ["saturated"])  # After an inch of rain.


def test_exactly_an_inch_is_allowed(week):
    assert week(forecast([25.400001, 0, 0, 0]))[0][0]["verdict"] == "allowed"


@pytest.mark.parametrize(("rain", "now"), [([0, None, 0, 0], NOW), ([], NOW), ([0] * 28, "2026-06-03T06:00Z")])
def test_a_null_an_empty_layer_and_a_stale_reply_are_never_dry(week, rain, now):
    first = week(forecast(rain), now=now)[0][0]
    assert (first["rain_24h_in"], first["verdict"], first["needs"]) == (None, "cannot-tell", ["rain_24h_in"])


@pytest.mark.parametrize(
    ("layer", "values", "need"),
    [("temperature", [9] * 8 + [-3], "frozen"), ("snowfallAmount", [0] * 8 + [20], "snow_in")],
)
def test_frost_or_snow_to_come_leaves_the_ground_unknown_from_then_on(week, layer, values, need):
    thin, _ = week(forecast([0] * 32, **{layer: values}))
    assert [each["verdict"] for each in thin] == ["allowed"] * 48 + ["cannot-tell"] * 120
    assert need in thin[-1]["needs"]


def test_todays_frost_is_settled_by_a_look_at_the_ground(week):
    reply = forecast([0] * 32, temperature=[-2, 9])
    assert week(reply, soil_condition=None)[0][8]["verdict"] == "cannot-tell"
    assert week(reply)[0][8]["verdict"] == "allowed"


def test_the_highest_rate_counts_what_the_field_has_had(week, farm, job, table):
    farm.import_(
        "log", table("log.csv", [job | {"field": "Thin", "date": "2026-05-28", "rate_gal_ac": 9_000, "acres": 40}])
    )
    thin, _ = week(forecast([0] * 32), planting_date="2026-05-01")
    assert (thin[0]["verdict"], thin[0]["max_rate"]["value"], thin[0]["can_take"]) == ("prohibited", 4_500, 180_000)
    assert (thin[-1]["verdict"], thin[-1]["max_rate"]["value"]) == ("allowed", 13_500)


def test_a_later_check_uses_the_kept_forecast(week, farm, job):
    week(forecast([0, 0, 0, 0, 30.48, 0, 0, 0, 0, 0]))
    kept = dump(farm.path)
    week(forecast([0, 0, 0, 0, 30.48, 0, 0, 0, 0, 0]))
    assert dump(farm.path) == kept

    def verdict(date):
        return spreadable.check(farm=farm.path, set=job | {"field": "Thin", "date": date}).verdicts[0]

    times = ("2026-06-01 01:00", "2026-06-01 12:00", "2026-06-02 08:00", "2026-05-31 12:00")
    assert list(map(verdict, times)) == ["allowed", "prohibited", "allowed", "cannot-tell"]


def test_the_grid_and_the_page_show_the_windows_and_keep_names_as_text(week, tmp_path):
    reply = forecast([0] * 8 + [30.48] + [0] * 23)
    done = week(reply, "--format=text", "--details", "-o", "week.html")
    # The storm starts on Wednesday at 01:00. Only Monday's first hour has two dry days ahead, and Tuesday's first two
    # have one. After it the ground may be saturated.
    assert "Thin 1-2 540k 0-2 540k ? ? ? ? ? ? not known: " in done.words
    page = (tmp_path / "week.html").read_text()
    assert "=Deep &lt;b&gt;" in page
    assert "manureadvisorysystem.wi.gov" in page
    assert "\n'=Deep <b>," in week(reply, "--format=csv").out


def test_each_field_gets_the_forecast_of_its_own_place(run, server, farm, tmp_path):
    boundary = "POLYGON((705000 450000,705400 450000,705400 450400,705000 450000))"
    (tmp_path / "map.csv").write_text(f'field,wkt\nThin,"{boundary}"\n')
    farm.import_("fields", tmp_path / "map.csv", crs="EPSG:3071")
    server.on("/points/44.5.*,-87.6", {"properties": {"forecastGridData": f"{server.url}/gridpoints/GRB/1,1"}})
    server.on("/gridpoints/", forecast([5.08, 0, 0, 0]).encode())
    thin, deep = json.loads(run("week", farm.path, "--now", NOW, "--format=json").out)["fields"]
    assert (thin["windows"][0]["rain_24h_in"], deep["windows"][0]["rain_24h_in"]) == (0.2, None)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("", "it is empty"),
        (forecast([0, 0])[:-9], "cut short"),
        ('{"properties": {"periods": []}}', "forecast in words"),
        (forecast([-1]), "cannot be a measurement"),
        (forecast([1]).replace(":mm", ":in"), "not wmoUnit:mm"),
    ],
)
def test_an_unfit_reply_is_refused_and_not_kept(week, farm, reply, said):
    before, done = dump(farm.path), week(reply, "--format=text")
    assert (done.code, dump(farm.path)) == (2, before)
    assert said in done.words
