"""The daily log and the annual report of a made-up farm, with one field of 80 acres in corn silage.

The pit tests 22 lb N in 1,000 gal, of which half is available when injected. So 18,000 gal/ac gives 198 lb N.
On 20 acres that is a mean of 49.5 over the field. Table 6.1's range for this soil ends at 160.
"""

import io

import pypdfium2
import pytest

from spreadable import Farm

TABLES = {
    "fields": "field,field_acres,soil_group,yield_potential,irrigated,slope_pct\nŁąka,80,loamy,medium,no,4",
    "sources": "source,date,species,form,solids_pct,n,p2o5,k2o\nPit,2026-09-01,dairy,liquid,5,22,10,25",
    "crops": "field,crop_year,crop,yield_goal,actual_yield\nŁąka,2026,corn silage,20,19\nŁąka,2027,corn silage,20,21",
    "soil-tests": "field,date,p_ppm,k_ppm,om_pct\nŁąka,2026-10-01,35,120,3",
    "log": "field,date,source,loads,load_gal,acres,method,driver,notes\n"
    "Łąka,2027-04-20,Pit,45,8000,20,injected,Driver 1,gate stuck",
}
HEAD = {"farm": "Made-up Dairy", "permit": "WI-0000000-01", "planner": "Made-up Agronomy"}


def make_farm(folder, tables, facts):
    farm = Farm.create(folder / "farm.gpkg", {"cafo": "yes", **facts})
    for kind, text in tables.items():
        (folder / f"{kind}.csv").write_text(text, "utf-8")
        farm.import_(kind, folder / f"{kind}.csv")
    return farm


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    return make_farm(tmp_path_factory.mktemp("farm"), TABLES, HEAD)


@pytest.fixture(scope="module")
def daily(farm):
    return farm.report("daily-log", year=2027).to_dict()["tables"]


@pytest.fixture(scope="module")
def annual(farm):
    return farm.report("annual", year=2027).to_dict()["tables"]


def test_the_daily_log_works_out_the_total_and_the_rate_and_keeps_the_driver_and_the_notes(daily):
    (row,) = daily["Daily log"]
    assert [row[key] for key in ("Total", "Rate")] == ["360,000 gal", "18,000 gal/ac"]
    assert [row[key] for key in ("Driver", "Notes")] == ["Driver 1", "gate stuck"]
    assert "NR 243.14(3)" in row["Breach"]


def test_the_daily_log_says_what_was_not_recorded(daily):
    lacking = [
        "the soil's condition",
        *(f"the weather {each}" for each in ("during spreading", "of the 24 hours before", "of the 24 hours after")),
    ]
    assert [each["Requires"] for each in daily["Not recorded"]] == lacking
    assert daily["Daily log"][0]["Not recorded"] == "; ".join(lacking)


def test_another_year_has_no_entries(farm):
    assert farm.report("daily-log", year=2025).to_frame().is_empty()


def test_a_bad_date_is_called_unreadable_and_a_missing_permit_number_is_asked_for(tmp_path):
    log = "field,date,rate_gal_ac\nHome,2026-10-14,9000\nHome,14/45/2026,9000"
    found = make_farm(tmp_path, {"log": log}, {}).report("daily-log").to_dict()
    assert [each["Date (a)"] for each in found["tables"]["Daily log"]] == ["2026-10-14", "unreadable"]
    assert "State the farm's permit number before you hand this in." in found["notes"]


def test_the_annual_report_has_acres_gallons_soil_p_yield_and_the_analysis(annual):
    (field,), (analysis,) = annual["Fields and crops"], annual["Laboratory results"]
    assert [field[key] for key in ("Acres", "Slope, %", "Soil P, ppm", "Yield goal", "Yield")] == [80, 4, 35, 20, 21]
    assert annual["Volumes"] == [{"Source": "Pit", "Applications": 1, "Spread": "360,000 gal"}]
    assert (analysis["Sampled"], analysis["Total N"]) == ("2026-09-01", "22")


def test_too_much_n_on_part_of_a_field_is_not_hidden_by_the_mean(annual):
    (field,), (source,) = annual["Applied"], annual["From each source"]
    assert [field[key] for key in ("Manure N", "Most manure N on any part", "N limit")] == [49.5, 198, 160]
    assert field["Breach"].startswith("Over the N limit on part of the field")
    assert [source[key] for key in ("% of the field", "N", "P2O5")] == [25, 198, 18 * 10 * 0.8]


@pytest.mark.parametrize("make", [lambda farm: farm.report("annual"), lambda farm: farm.budget(2027), Farm.audit])
def test_a_paper_carries_the_farms_name_permit_and_planner_and_prints_its_fields_name(farm, make):
    report = make(farm)
    report.write(pdf := io.BytesIO(), ".pdf")
    with pypdfium2.PdfDocument(pdf.getvalue()) as pages:
        first = pages[0].get_textpage().get_text_range()
    assert all(each in first for each in (*HEAD.values(), "Łąka"))
    assert HEAD.items() <= report.to_dict().items()


def test_a_field_that_states_no_slope_has_the_span_of_its_mapped_soils(tmp_path):
    def strip(west, east):
        return f'"POLYGON(({west} 450000,{east} 450000,{east} 450400,{west} 450400,{west} 450000))"'

    soils = [f"{slope},{strip(705_000 + 200 * at, 705_200 + 200 * at)}" for at, slope in enumerate((2, 8, 20))]
    layers = {"fields": ["field,wkt", f"Home,{strip(705_000, 705_300)}"], "soils": ["slope_pct,wkt", *soils]}
    farm = Farm.create(tmp_path / "farm.gpkg")
    for kind, lines in layers.items():
        (tmp_path / f"{kind}.csv").write_text("\n".join(lines))
        farm.import_(kind, tmp_path / f"{kind}.csv", crs="EPSG:3071")
    (field,) = farm.report("annual", year=2027).to_dict()["tables"]["Fields and crops"]
    assert field["Slope, %"] == "2 to 8"
