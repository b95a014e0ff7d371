"""Corn silage on loamy soil of high yield potential, where Table 6.1 recommends 190 lb N and its range ends at 210.

The pit tests 20-10-25 in 1,000 gal. Injected, it gives 50% of its N and 80% of the rest, and 10% of its N a year on.
"""

import csv
import io
import json
from html.parser import HTMLParser
from zipfile import ZipFile

import openpyxl
import pytest

from spreadable.api.farm import Farm
from spreadable.nutrients.pounds import Amount
from spreadable.reports.budget_figures import pounds

AWKWARD = "=<b>Łąka & 田</b>"
TABLES = {
    "fields": f"""field,soil_group,yield_potential,irrigated
        Home,loamy,high,no
        Sod,loamy,high,no
        Rested,loamy,medium,no
        Hay,loamy,high,no
        Bare,loamy,high,no
        {AWKWARD},loamy,high,no""",
    "sources": """source,date,species,form,solids_pct,n,p2o5,k2o
        Pit,2025-09-01,dairy,liquid,5,20,10,25
        Pack,,dairy,solid,30,,,""",
    "crops": f"""field,crop_year,crop,yield_goal,stand,regrowth_in
        Home,2025,corn silage,0,,
        Home,2026,corn silage,20,,
        Home,2027,corn silage,20,,
        Sod,2026,alfalfa,5,,10
        Sod,2027,corn silage,20,,
        Rested,2026,alfalfa,5,good,10
        Rested,2027,corn silage,20,,
        Hay,2027,alfalfa,5,,
        {AWKWARD},2026,alfalfa,5,good,10
        {AWKWARD},2027,corn silage,20,,""",
    "soil-tests": """field,date,p_ppm,k_ppm,om_pct
        Home,2025-10-01,120,300,3""",
    "fertilizer": """field,date,n_lb_ac,p2o5_lb_ac,k2o_lb_ac
        Home,2027-05-01,9,23,30""",
    "log": f"""field,date,source,rate_gal_ac,rate_ton_ac,method,incorporation_hours
        Home,2026-04-20,Pit,10000,,injected,
        Home,2027-04-20,Pit,12345,,injected,
        Sod,2027-04-20,Pack,,20,incorporated,24
        {AWKWARD},2027-04-20,Pit,10000,,injected,""",
}


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("farm")
    farm = Farm.create(folder / "farm.gpkg")
    for kind, table in TABLES.items():
        (folder / f"{kind}.csv").write_text("\n".join(map(str.strip, table.splitlines())), "utf-8")
        farm.import_(kind, folder / f"{kind}.csv")
    return farm.path


@pytest.fixture
def budget(run, farm):
    return lambda *options: run("budget", farm, "--year", 2027, *options)


@pytest.fixture
def fields(budget):
    return {each["field"]: each for each in json.loads(budget("--format", "json").out)["fields"]}


def test_the_figures_are_unrounded(fields):
    expected = {
        **{"n_recommended": 190, "n_limit": 210, "legume_n": 0, "earlier_manure_n": 20, "manure_n": 123.45},
        **{"fertilizer_n": 9, "n_remaining": 57.55, "p2o5_recommended": 0, "k2o_recommended": 0},
        **{"manure_p2o5": 98.76, "manure_k2o": 246.9, "fertilizer_p2o5": 23, "fertilizer_k2o": 30},
        **{"p2o5_removal": 20 * 3.6, "p2o5_balance": 80 + 98.76 + 23 - 2 * 72},
    }
    home = fields["Home"]
    assert {key: home[key] for key in expected} == pytest.approx(expected)
    assert (home["crop"], home["manure_values"], home["needs"]) == ("corn silage", ["analysis"], [])


def test_a_range_gives_its_protective_end(fields):
    """A poor stand leaves 130 and a good one 190. The book has 9 lb a ton, and 30% of 20 tons' is 54."""
    sod = fields["Sod"]
    assert (sod["legume_n"], sod["ranges"]["legume_n"]) == (190, [130, 190])
    assert (sod["n_remaining"], sod["ranges"]["n_remaining"]) == (-34, [-34, 26])
    assert (sod["manure_values"], sod["needs"][0]) == (["book"], "stand")


def test_what_is_unknown_is_null_and_never_zero(fields):
    bare = fields["Bare"]
    assert {bare[key] for key in ("crop", "n_recommended", "n_limit", "n_remaining", "p2o5_recommended")} == {None}
    assert (bare["manure_n"], bare["needs"][0]) == (0, "crop")


def test_only_applied_n_puts_a_field_over_and_never_a_legume(fields):
    assert fields["Rested"]["n_remaining"] == 160 - 190
    assert not fields["Hay"]["n_limit_binds"]
    standings = {AWKWARD: "over", "Sod": "cannot-tell", "Rested": "none-applied", "Hay": "no-limit"}
    standings |= {"Home": "within", "Bare": "cannot-tell"}
    assert {name: fields[name]["standing"] for name in standings} == standings


def test_the_table_is_worst_first_and_asks_each_question_once(budget):
    words = budget("--details").words
    assert f"{AWKWARD} corn silage 190 210 190 0 100 0 -80 OVER analysis Bare" in words
    assert "Sod corn silage 190 210 130 to 190 0 54 0 -34 to 26 cannot tell book" in words
    assert words.count("What is the Bray 1 soil test P?") == 1


def test_the_short_text_leads_with_what_to_do_and_names_no_fact(budget):
    words = budget().words
    assert f"budget for 2027 Put no more N on {AWKWARD}." in words
    assert f"{AWKWARD} corn silage OVER 210 290 -80" in words
    assert "_" not in words


def test_a_field_opens_to_its_arithmetic(budget):
    words = budget("--field", "home", "--set", "n_price_ratio=0.10").words
    shown = ("N recommended 165", "Table 6.1", "Pit by the sample of 1 Sep 2025", "= 57.55")
    assert all(each in words for each in shown)
    assert "Sod" not in words


def test_a_misspelt_field_is_refused(budget):
    ran = budget("--field", "Hom")
    assert (ran.code, 'The nearest is "Home".' in ran.err) == (2, True)


def test_the_page_loads_nothing_and_keeps_names_as_text(budget, tmp_path):
    budget("-o", "budget.html")
    page, tags, texts = HTMLParser(), [], []
    page.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    page.handle_data = texts.append
    page.feed((tmp_path / "budget.html").read_text("utf-8"))
    assert not {"script", "src", "href"} & set(tags)
    assert {AWKWARD, "N from manure: 123", "Possibly more: 60", "N limit: 210"} <= set(texts)


def test_no_name_becomes_a_formula(budget, tmp_path):
    rows = {row["field"]: row for row in csv.DictReader(io.StringIO(budget("--format", "csv", "-o", "b.xlsx").out))}
    assert (rows[f"'{AWKWARD}"]["n_remaining"], rows["Bare"]["n_limit"]) == ("-80.0", "")
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx")["Budget"]
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["J2"].value) == (AWKWARD, "s", -80)
    assert (sheet["F4"].value, sheet["F4"].number_format) == (190, '#,##0" or less"')
    with ZipFile(tmp_path / "b.xlsx") as parts:
        assert "xl/charts/chart1.xml" in parts.namelist()


def test_the_farm_file_is_never_written_over(budget, farm):
    before = farm.read_bytes()
    assert "is one of the files being read" in budget("-o", farm).err
    assert farm.read_bytes() == before


@pytest.mark.parametrize(
    ("amount", "words"),
    [
        (Amount(1234.4, 1234.4), "1,234"),
        (Amount(-0.3, -0.3), "-0.3"),
        (Amount.unknown("crop"), "unknown"),
        (Amount.unknown("crop") + Amount(50, 50), "50 or more"),
        (Amount.unknown("crop") - Amount(50, 50), "unknown"),
    ],
)
def test_pounds_are_whole_unless_that_would_hide_them(amount, words):
    assert pounds(amount) == words
