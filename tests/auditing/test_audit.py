"""The audit and the records. The applications are made up, but for the diary in `shared`."""

import csv
import io
import json
import shutil

import openpyxl
import pypdfium2
import pytest

import spreadable


@pytest.fixture
def record(farm, job):
    return lambda **changes: farm.record(job | {"field": "Home"} | changes)


@pytest.fixture
def weather(farm, tmp_path):
    def weather(text):
        (tmp_path / "weather.csv").write_text(text)
        return farm.import_("weather", tmp_path / "weather.csv")

    return weather


def outcomes(result):
    return {(each["citation"], each["outcome"]) for each in result["findings"]}


def test_the_real_diary_with_the_real_weather_shows_each_applications_snow_and_rain(run, farm, audit, shared):
    farm.import_("log", shared / "data/manure_logs/sw1_field_activity.csv", set={"field": "Home"})
    file = shared / "data/weather_daily/green_bay_ghcn_2011_2017.csv"
    assert farm.import_("weather", file).problems == []
    days = list(csv.DictReader(io.StringIO(file.read_text())))
    results = audit()["results"]
    assert len(results) == 5
    for result in results:
        at = [day["date"] for day in days].index(result["date"])
        shown = {name: float(result["facts"][name]["value"].split()[0]) for name in ("snow_in", "rain_fell_in")}
        rain = sum(int(day["prcp"]) for day in days[at : at + 2]) / 254
        assert shown == pytest.approx({"snow_in": int(days[at]["snwd"]) / 25.4, "rain_fell_in": rain}, abs=0.02)
    words = run("audit", farm.path, "--details").words
    table = words.partition("Weather and paragraphs")[2]
    for result in results:
        snow, rain = (result["facts"][name]["value"] for name in ("snow_in", "rain_fell_in"))
        assert f"{result['date']} {result['field']} {snow} {rain}" in table


def test_observed_snow_prohibits_but_rain_that_fell_is_only_a_caution(record, weather, audit):
    weather("DATE,PRCP,SNOW,SNWD\n2026-10-14,0,0,0\n2026-10-15,300,0,0\n2026-12-01,0,0,76\n2026-12-09,NA,-9999,\n")
    record(rain_24h_in=None)
    record(date="2026-12-01", soil_condition=None, frozen="no")
    record(date="2026-12-09", soil_condition=None, frozen="no")
    wet, white, unobserved = audit()["results"]
    assert (wet["verdict"], wet["needs"]) == ("cannot-tell", ["rain_24h_in"])
    assert {("NR 151.075(8)", "caution"), ("NR 151.075(8)", "unknown")} < outcomes(wet)
    assert wet["facts"]["weather_after"]["value"] == "1.18 in of precipitation, no snow on the ground"
    assert (white["verdict"], white["facts"]["snow_in"]) == (
        "prohibited",
        {"value": "3 in", "origin": "the weather station"},
    )
    assert "snow_in" in unobserved["needs"]


def test_what_the_log_says_of_the_ground_wins_over_the_station(record, weather, audit):
    weather("DATE,SNWD\n2026-10-14,76\n")
    record()
    assert audit()["results"][0]["verdict"] == "partly-allowed"


def test_inches_under_ghcns_headers_are_refused_until_they_are_named(record, weather, audit):
    with pytest.raises(spreadable.InputError, match=r'Rename it "PRCP \(in\)"'):
        weather("DATE,PRCP\n2026-10-14,1.20\n")
    weather('DATE,PRCP (in),PRCP_ATTRIBUTES\n2026-10-14,1.20,",,7"\n2026-10-15,9,",X,7"\n')
    record()
    assert audit()["results"][0]["facts"]["rain_fell_in"]["value"].startswith("1.2 in or more")


@pytest.mark.parametrize("text", ["PRCP (in),TMAX,TMIN\n2026-12-01,0.10,17,6", "SNWD,TMAX,TMIN\n2026-12-01,3,18,5"])
def test_whole_degrees_fahrenheit_are_not_taken_for_tenths_of_celsius(weather, text):
    with pytest.raises(spreadable.InputError, match=r'"TMAX \(F\)".*"TMIN \(F\)"'):
        weather(f"DATE,{text}\n")


def test_a_flagged_trace_of_snow_is_not_bare_ground_and_a_presumed_zero_is_unknown(record, weather, audit):
    weather('DATE,SNOW,SNWD,SNWD_ATTRIBUTES\n2026-12-01,0,0,"T,,W"\n2026-12-09,0,0,"P,,W"\n2026-12-19,0,0,",,W"\n')
    for day in ("01", "09", "19"):
        record(date=f"2026-12-{day}", soil_condition=None, frozen="no")
    trace, presumed, bare = audit()["results"]
    assert [each["facts"]["snow_in"]["value"] for each in (trace, bare)] == ["under 0.01 in", "0 in"]
    assert ["snow_in" in each["needs"] for each in (trace, presumed, bare)] == [True, True, False]


def test_breaches_are_listed_by_paragraph_and_field_under_the_law_of_their_date(record, audit):
    record(id="before", date="2017-10-14", rate_gal_ac=16_000)
    record(id="after", rate_gal_ac=16_000)
    found = audit("--rules=nr151", "--compare=proposal-2017")
    assert [(each["citation"], each["ids"]) for each in found["by_paragraph"]] == [("NR 151.075(11)(b)3", ["after"])]
    assert found["by_field"][0]["verdicts"] == {"allowed": 1, "prohibited": 1}
    (difference,) = found["differences"]
    assert (difference["id"], difference["verdict"], difference["compared_verdict"]) == (
        "before",
        "allowed",
        "prohibited",
    )
    assert any(why.startswith("Only proposal-2017: NR 151.075(11)(b)3 is broken") for why in difference["why"])
    assert [each["id"] for each in audit("--year=2027")["results"]] == ["after"]


def test_a_setback_is_not_held_against_an_application_that_may_have_kept_it(record, audit):
    record(depth_in=8, pre_tillage_in=10)
    assert [each["citation"] for each in audit()["by_paragraph"]] == ["NR 151.075(11)(b)2"]


def test_a_permitted_farm_is_told_which_records_it_lacks(farm, record, audit):
    record(acres=30, total_gal=300_000, weather="clear")
    assert audit()["missing_records"] == []
    farm.set({"cafo": "yes"})
    lacking = [each["citation"].removeprefix("NR 243.19(2)(b)") for each in audit()["missing_records"]]
    assert lacking == ["2.d", "3", "3", "5"]


def test_gallons_that_left_the_pit_and_are_not_in_the_log_are_reported(run, farm, record, table, audit):
    record(source="Pit", acres=30)
    record(source="Pit", date="2026-11-01", loads=50, load_gal=6_000)
    record(source="Pit", date="2026-12-01", acres=30)
    farm.import_(
        "storage",
        table(
            "meter.csv", [{"Source": "pit", "From": "2026-10-01", "To": "2026-11-15", "Gallons pumped": "2,500,000"}]
        ),
    )
    levels = [
        {"source": "Lagoon", "date": day, "stored_gal": level}
        for day, level in (("2026-10-01", 900_000), ("2026-11-15", 100_000))
    ]
    farm.import_("sources", table("sources.csv", levels))
    assert [(each["source"], each["gap"], each["disagrees"]) for each in audit()["storage"]] == [
        ("Pit", 1_900_000, True),
        ("Lagoon", 800_000, True),
    ]
    assert "The log is 1,900,000 gal short" in run("audit", farm.path).words


def test_the_same_inputs_give_the_same_result_and_other_inputs_another_digest(run, farm, record, audit, tmp_path):
    record()
    first = audit()
    assert (first["version"], first["edition"]) == (spreadable.__version__, "in-force")
    (tmp_path / "elsewhere").mkdir()
    farm.import_("fields", tmp_path / "fields.geojson")
    assert json.loads(run("audit", shutil.copy(farm.path, tmp_path / "elsewhere"), "--format=json").out) == first
    digests = {first["digest"], audit("--set=cafo=yes")["digest"], audit("--rules=nr151")["digest"]}
    record()
    assert len(digests | {audit()["digest"]}) == 4


def test_an_empty_log_is_no_error(run, farm, tmp_path):
    for command in (["audit"], ["audit", "-o", "a.html"], ["report", "daily-log"], ["report", "annual"], ["history"]):
        assert run(command[0], farm.path, *command[1:]).code == 0


def test_names_stay_text_in_the_page_and_the_workbook(run, farm, record, tmp_path):
    record(id="=1+1", field="<script>x</script>")
    for file in ("a.html", "a.xlsx"):
        run("audit", farm.path, "-o", file)
    assert "<script>" not in (tmp_path / "a.html").read_text()
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx")["Applications"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_the_daily_log_holds_every_item_and_the_annual_report_its_arithmetic(
    run, farm, record, table, weather, tmp_path
):
    source = {"source": "Pit", "species": "dairy", "form": "liquid", "n": 24, "p2o5": 10, "k2o": 20}
    farm.import_("sources", table("sources.csv", [source]))
    weather("DATE,PRCP\n2026-10-13,51\n2026-10-14,0\n2026-10-15,254\n")
    record(source="Pit", acres=40, loads=50, load_gal=8_000, ran_off="no", emergency_approved="no")
    for kind in ("daily-log", "annual"):
        for ending in ("xlsx", "pdf"):
            assert run("report", farm.path, kind, "-o", f"{kind}.{ending}").code == 0
        with pypdfium2.PdfDocument(tmp_path / f"{kind}.pdf") as document:
            assert "This is not DNR's form" in document[0].get_textpage().get_text_range()

    _, row = openpyxl.load_workbook(tmp_path / "daily-log.xlsx")["Daily log"].values
    assert row[:17] == (
        *("2026-10-14", "Home", 40, "Pit", "liquid manure", "8,000 gal", 50, "400,000 gal", "10,000 gal/ac", "dry"),
        *("no precipitation", "injected", "no", "no", "0.2 in of precipitation", "1 in of precipitation", "entry 1"),
    )
    book = openpyxl.load_workbook(tmp_path / "annual.xlsx")
    applied = dict(zip(*book["Applied"].values, strict=True))
    assert (applied["Total N"], applied["Total P2O5"]) == (10 * 24 * 0.5, 10 * 10 * 0.8)  # A2809, Table 9.1.
    assert "10 thousand gal x 12 lb available = 120" in book["Arithmetic"]["D2"].value
