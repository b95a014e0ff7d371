"""Doubt in the farm's tables reaches the verdict, and what the tables settle is not asked. All data is made up.

Corn on loam of high yield potential may have 210 lb of N. Half of an injected 24 lb is available: 17,500 gal.
"""

import json
from itertools import permutations

import pytest

import spreadable

FACTS = {
    **{"cafo": "yes", "swqma_option": 1, "county": "Dane", "bedrock_ft": 60, "in_plan": "yes", "setbacks_kept": "yes"},
    **{"slope_pct": 1, "drains_to_conduit": "no", "well_compensation_area": "no", "tiled": "no", "irrigated": "no"},
    **{"water_table_in": 60, "no_till_years": 0, "stream_ft": "none", "lake_ft": "none", "floodway": "no"},
    **dict.fromkeys(("water_conduit_ft", "wetland_ft", "private_well_ft", "community_well_ft", "conduit_ft"), "none"),
}
JOB = {
    **{"field": "N1", "date": "2026-10-14", "source": "Pit", "method": "injected", "depth_in": 4, "pre_tillage_in": 6},
    **{"soil_condition": "dry", "rain_24h_in": 0, "rate_gal_ac": 10_000},
}
HEADERS = {
    "fields": "field,field_acres,texture,yield_potential",
    "sources": "source,date,species,form,solids_pct,n,p2o5,k2o",
    "crops": "field,crop_year,crop,yield_goal,p_index,stand,regrowth_in,planting_date,harvest_date",
    "soil-tests": "field,date,p_ppm,k_ppm,om_pct",
    "fertilizer": "field,date,n_lb_ac,p2o5_lb_ac,k2o_lb_ac",
    "log": "field,date,source,method,rate_gal_ac,acres,was_spread",
    "weather": "DATE,PRCP,SNOW,SNWD,TMAX,TMIN",
}


def crop(year, name="corn grain", goal=180, index=2, planted="", harvested="", field="N1"):
    return f"{field},{year},{name},{goal},{index},,,{planted},{harvested}"


def sample(day, n=24, source="Pit"):
    return f"{source},{day},dairy,liquid,6,{n},8,18"


def soil(p, day="2025-10-01", field="N1"):
    return f"{field},{day},{p},120,3"


def hay(year, **more):
    return crop(year, "alfalfa", 5, **more)


CORN = {
    "fields": ["N1,40,loam,high"],
    "sources": [sample("2026-09-21")],
    "crops": [crop(2025), crop(2026), crop(2027)],
    "soil-tests": [soil(20)],
}


@pytest.fixture
def corn(tmp_path_factory):
    def build(facts=(), **tables):
        folder = tmp_path_factory.mktemp("corn")
        farm = spreadable.Farm.create(folder / "farm.gpkg", FACTS | dict(facts))
        for kind, rows in (CORN | {name.replace("_", "-"): each for name, each in tables.items()}).items():
            if rows:
                (folder / f"{kind}.csv").write_text("\n".join([HEADERS[kind], *rows]))
                farm.import_(kind, folder / f"{kind}.csv")
        return farm

    return build


def judged(farm, **changes):
    [result] = farm.check([JOB | changes]).to_dict()["results"]
    return result


def rates(farm, **changes):
    """Return the highest rate that is sure to be allowed, and the highest that is not sure to be prohibited."""
    result = judged(farm, **changes)
    return result["max_rate"]["value"], result["rate_cap"]["value"]


def about(*values):
    return pytest.approx(values, abs=1)


def test_a_farm_with_full_tables_gets_a_firm_answer(corn):
    assert judged(corn())["verdict"] == "allowed"
    assert rates(corn()) == (17_500, 17_500)


@pytest.mark.parametrize(
    ("tests", "verdict"),
    [
        ([soil(">200")], "prohibited"),
        ([soil("210-250")], "prohibited"),
        ([soil(300), soil(280), soil(45)], "prohibited"),
        ([soil(">300"), soil(280), soil(45)], "prohibited"),
        ([soil("25O")], "cannot-tell"),
        ([soil(""), soil(20)], "cannot-tell"),
        ([soil(20), soil(250, day="last fall")], "cannot-tell"),
        ([soil(20), soil(250, field="")], "cannot-tell"),
        ([soil(20), soil(250, day="2019-10-01", field="")], "allowed"),
        ([soil("15-25"), soil("<30")], "allowed"),
    ],
)
def test_soil_test_p_is_a_range_whatever_the_farm_vouches_for(corn, tests, verdict):
    farm = corn({"a2809_gal_ac": 15_000, "plan_followed": "yes"}, soil_tests=tests)
    assert judged(farm)["verdict"] == verdict


def test_a_figure_for_the_whole_farm_yields_to_the_fields_own_soil_test(corn):
    assert judged(corn({"p_ppm": 20}, soil_tests=[soil(250)]))["verdict"] == "prohibited"


@pytest.mark.parametrize(
    ("index", "verdict"), [(">12", "prohibited"), ("10-14", "cannot-tell"), ("l3", "cannot-tell"), ("1-3", "allowed")]
)
def test_the_p_index_is_a_range(corn, index, verdict):
    farm = corn({"plan_followed": "yes"}, crops=[crop(2025), crop(2026), crop(2027, index=index)])
    assert judged(farm)["verdict"] == verdict


def test_a_year_with_no_p_index_is_not_left_out_of_the_mean(corn):
    crops = [crop(2025), crop(2026, index=""), crop(2027)]
    assert judged(corn(crops=crops))["verdict"] == "cannot-tell"
    assert judged(corn({"plan_followed": "yes"}, crops=crops))["verdict"] == "allowed"


def test_a_goal_in_one_of_the_publications_bands_asks_nothing(corn):
    farm = corn(crops=[crop(year, goal="171-190") for year in (2025, 2026, 2027)])
    [field] = farm.budget(2027).to_dict()["fields"]
    assert (field["p2o5_recommended"], field["needs"]) == (70, [])


def test_a_goal_across_two_bands_spans_them(corn):
    [field] = corn(crops=[crop(2025), crop(2026), crop(2027, goal="160-180")]).budget(2027).to_dict()["fields"]
    assert (field["ranges"]["p2o5_recommended"], field["needs"]) == ([60, 70], ["yield_goal"])


def test_a_crop_not_listed_two_years_back_may_have_been_alfalfa(corn):
    farm = corn(crops=[crop(2026), crop(2027)])
    assert rates(farm) == about((210 - 50) / 0.012, 17_500)
    assert judged(farm, rate_gal_ac=13_000)["verdict"] == "allowed"
    result = judged(farm, rate_gal_ac=17_000)
    assert (result["verdict"], result["needs"]) == ("cannot-tell", ["crop_before_last"])
    assert "2025" in result["facts"]["crop_before_last"]["value"]


def test_last_years_unlisted_crop_sets_the_rate_and_the_credit_together(corn):
    """The worst is alfalfa, 210 - 190. Soybean's lower limit of 160 comes with no credit."""
    assert rates(corn({"plan_followed": "yes"}, crops=[crop(2025), crop(2027)])) == about(20 / 0.012, 17_500)


def test_sand_takes_no_second_year_credit_so_the_year_is_not_asked(corn):
    farm = corn({"n_restricted_soil": "no"}, fields=["N1,40,sand,"], crops=[crop(2026), crop(2027)])
    assert rates(farm) == (12_500, 12_500)


@pytest.mark.parametrize("stray", [hay("2O26"), hay(2026, field=""), hay("2025-2026")])
def test_a_crop_with_no_clear_year_or_field_may_be_any(corn, stray):
    result = judged(corn(crops=[*CORN["crops"], stray]))
    assert result["verdict"] == "cannot-tell"
    assert "field_and_year" in result["needs"]


@pytest.mark.parametrize("spoilt", [crop(2027, "cron"), crop("2O27")])
def test_the_farms_word_does_not_settle_a_crop_that_could_not_be_read(corn, spoilt):
    result = judged(corn({"plan_followed": "yes"}, crops=[crop(2025), crop(2026), spoilt]), rate_gal_ac=20_000)
    assert result["verdict"] == "cannot-tell"
    assert "crop" in result["needs"]


def test_a_stray_crop_of_a_distant_year_changes_nothing(corn):
    assert rates(corn(crops=[*CORN["crops"], hay(2020, field="")])) == (17_500, 17_500)


@pytest.mark.parametrize(
    ("row", "pounds"),
    [
        ("N1,2027-05-01,30-60,0,0", (60, 30)),
        ("N-1,2027-05-01,60,0,0", (60, 60)),
        ("N1,May Day,60,0,0", (60, 0)),
        (",2027-05-01,60,0,0", (60, 0)),
        ("N1,2027-05-01,6O,0,0", (210, 0)),
        ("N1,2027-05-01,,23,30", (210, 0)),
    ],
)
def test_doubtful_fertilizer_counts_from_its_least_to_its_most(corn, row, pounds):
    farm = corn(fertilizer=[row, "N1,2025-05-01,9,23,30"])
    assert rates(farm) == about(*((210 - each) / 0.012 for each in pounds))


@pytest.mark.parametrize("order", list(permutations((36, 30, 15)))[::2])
def test_samples_of_one_day_are_averaged_in_any_order(corn, order):
    assert rates(corn(sources=[sample("2026-09-21", n) for n in order]))[0] == pytest.approx(210 / 0.0135, abs=1)


@pytest.mark.parametrize(
    ("samples", "n", "origin"),
    [
        ({"2026-10-16": 42}, 42, "the sample of 16 Oct 2026"),
        ({"2026-09-21": 20, "2026-09-23": 40, "2026-03-01": 10}, 30, "the samples of 21 and 23 Sep 2026"),
        ({"2026-09-14": 20, "2026-11-13": 40, "2026-11-14": 10}, 30, "the samples of 14 Sep 2026 and 13 Nov 2026"),
        ({"2026-09-13": 20, "2026-03-01": 40, "2026-11-14": 10}, 20, "the sample of 13 Sep 2026"),
        ({"2026-12-01": 20, "2027-03-01": 40}, 20, "the sample of 1 Dec 2026"),
        ({"2026-09-21": 20, "fall": 40}, 40, "the samples of 21 Sep 2026 and no clear date"),
        ({"2026-09-21": "20-30"}, 30, "the sample of 21 Sep 2026"),
    ],
)
def test_a_result_names_the_samples_that_speak_for_its_pass(corn, samples, n, origin):
    result = judged(corn(sources=[sample(*each) for each in samples.items()]))
    assert result["max_rate"]["value"] == pytest.approx(420_000 / n, abs=1)
    assert result["facts"]["manure_analysis"]["origin"] == origin


def test_book_values_serve_only_a_source_with_no_sample(corn):
    assert "manure_analysis" in judged(corn(sources=[sample("2026-09-21", n="")]))["needs"]
    unsampled = corn({"cafo": "no"}, sources=["Pit,,dairy,liquid,6,,,"])
    assert judged(unsampled)["facts"]["manure_analysis"]["origin"] == "book values"
    assert rates(unsampled) == (17_500, 17_500)


def test_a_pass_with_no_source_may_be_from_the_richest(corn):
    farm = corn(sources=[sample("2026-09-21"), sample("2026-09-21", 60, "Barn")])
    assert rates(farm, source="") == (7_000, 17_500)
    assert judged(farm, source="")["needs"] == ["source"]


def test_an_old_sample_leaves_a_cafos_past_pass_open_and_not_its_next(corn):
    farm = corn(sources=[sample("2012-09-21")], crops=[crop(year) for year in (*range(2023, 2026), *range(2088, 2092))])
    past = judged(farm, date="2024-10-14")
    assert [each["citation"] for each in past["findings"] if each["outcome"] == "unknown"] == ["NR 243.14(2)(f)"]
    assert judged(farm, date="2090-10-14")["verdict"] == "allowed"


def test_a_pass_that_may_not_have_been_spread_is_credited_from_nothing(corn):
    """Last year's 10,000 gal leave a tenth of 240 lb."""
    farm = corn(log=["N1,2026-04-20,Pit,injected,10000,,maybe"])
    assert rates(farm) == (15_500, 17_500)
    assert judged(farm, rate_gal_ac=17_000)["needs"] == ["was_spread"]
    [field] = farm.budget(2027).to_dict()["fields"]
    assert (field["ranges"]["earlier_manure_n"], field["needs"]) == ([0, 24], ["was_spread"])


def test_the_rules_and_the_printed_budget_credit_the_same_manure(corn):
    """A tenth of 240 lb on a quarter of the field, and perhaps of 120 lb on all of it."""
    farm = corn(log=["N1,2026-04-20,Pit,injected,10000,10,", ",2026-04-22,Pit,injected,5000,,"])
    [field] = farm.budget(2027).to_dict()["fields"]
    assert field["ranges"]["n_remaining"] == [192, 204]
    assert "the sample of 21 Sep 2026" in field["arithmetic"]["earlier_manure_n"][0]
    assert rates(farm) == (16_000, 17_000)


def test_a_row_that_names_two_fields_is_in_the_budget_of_each(corn):
    farm = corn(fields=["N1,40,loam,high", "N2,40,loam,high"], log=['"N1, N2",2026-10-14,Pit,injected,10000,,'])
    found = farm.budget(2027).to_dict()["fields"]
    assert [(each["field"], each["manure_n"]) for each in found] == [("N1", 120), ("N2", 120)]


def test_a_harvest_date_that_is_a_range_leaves_the_crop_year_open(corn):
    farm = corn(crops=[crop(2025), crop(2026, harvested="late fall"), crop(2027)])
    assert judged(farm)["facts"]["crop_year"]["value"] == "2026 to 2027"
    assert judged(farm, date="2026-04-14")["facts"]["crop_year"]["value"] == "2026"


@pytest.mark.parametrize(
    ("crops", "day", "is_covered"),
    [
        ([hay(2026)], "2026-06-15", True),
        ([hay(2025), hay(2026), hay(2027)], "2026-03-15", True),
        ([hay(2025), hay(2026), hay(2027)], "2026-10-15", True),
        ([hay(2026, harvested="2026-08-20"), crop(2027)], "2026-08-01", True),
        ([hay(2026, harvested="2026-08-20"), crop(2027)], "2026-08-21", False),
        ([hay(2025), hay(2026), crop(2027)], "2026-10-15", False),
        ([hay(2025), hay(2026), crop(2026)], "2026-06-15", False),
        ([crop(2025), hay(2026)], "2026-04-15", False),
        ([hay(2026, planted="2026-08-01")], "2026-06-15", False),
        ([crop(2026, "alfalfa seeding", 2)], "2026-06-15", False),
        ([crop(2026, planted="2026-05-01", harvested="2026-10-01")], "2026-06-15", False),
        ([hay(2026), crop("2O26")], "2026-06-15", False),
    ],
)
def test_cover_is_taken_from_the_crops_table_only_where_it_is_sure(corn, crops, day, is_covered):
    cover = judged(corn(crops=crops), date=day)["facts"].get("crop_cover")
    assert cover == ({"value": "perennial", "origin": "the crops table"} if is_covered else None)


@pytest.mark.parametrize(
    ("observed", "snow"),
    [
        ("200,,0,-20,-50", "unknown"),
        (",,0,,", "unknown"),
        ("200,,,-20,-50", "unknown"),
        ("T,,0,-20,-50", "unknown"),
        ("0,0,T,-20,-50", "under 0.01 in"),
        ("200,0,0,20,-10", "0 in"),
        ("0,,0,-20,-50", "0 in"),
        ("200,,0,150,80", "0 in"),
    ],
)
def test_a_stations_blank_snowfall_is_none_only_on_a_dry_or_warm_day(corn, observed, snow):
    farm = corn({"snow_in": 0}, weather=[f"2026-12-10,{observed}"])
    assert judged(farm, date="2026-12-10", soil_condition="")["facts"]["snow_in"]["value"] == snow


SOUND = {
    **{"muname": "Madeup silt loam, 0 to 2 percent slopes", "drclassdcd": "Well drained", "aws0150wta": 25},
    **{"brockdepmin": 150, "wtdepannmin": 150, "hydgrpdcd": "B", "taxtempregime": "mesic", "taxorder": "Alfisols"},
}
SAND = SOUND | {"muname": "Madeup loamy sand", "hydgrpdcd": "A"}


def on_soils(farm, *soils):
    """Return the farm with a boundary for N1, in strips of the given soils: each a width and its columns."""

    def strip(west, east, properties):
        ring = [
            [-89.4 + x / 20_000, y] for x, y in ((west, 43), (east, 43), (east, 43.004), (west, 43.004), (west, 43))
        ]
        return {"type": "Feature", "properties": properties, "geometry": {"type": "Polygon", "coordinates": [ring]}}

    edges = [sum(width for width, _ in soils[:count]) for count in range(len(soils) + 1)]
    strips = [strip(west, east, each) for west, east, (_, each) in zip(edges, edges[1:], soils, strict=False) if each]
    for kind, features in (("fields", [strip(0, 100, {"field": "N1"})]), ("soils", strips)):
        (path := farm.path.with_name(f"{kind}.geojson")).write_text(
            json.dumps({"type": "FeatureCollection", "features": features})
        )
        farm.import_(kind, path)
    return farm


@pytest.mark.parametrize(
    ("soils", "limit"),
    [
        ([(100, SOUND)], [210, 210]),
        ([(100, SOUND | {"taxtempregime": "frigid"})], [160, 210]),
        ([(100, SOUND | {"drclassdcd": "Poorly drained"})], [160, 160]),
        ([(100, SOUND | {"aws0150wta": 14})], [160, 160]),
        ([(100, SOUND | {"brockdepmin": 70})], [160, 160]),
        ([(100, SOUND | {"taxorder": "Histosols", "taxtempregime": "frigid"})], [160, 160]),
        ([(30, SAND), (70, SOUND)], [210, 210]),
        ([(70, SAND), (30, SOUND)], [150, 150]),
        ([(30, SAND), (40, SOUND), (30, None)], [150, 210]),
    ],
)
def test_the_predominant_soil_of_the_survey_sets_the_n_limit(corn, soils, limit):
    [field] = on_soils(corn(fields=[]), *soils).budget(2027).to_dict()["fields"]
    assert field["ranges"].get("n_limit", [field["n_limit"]] * 2) == limit


@pytest.mark.parametrize(
    ("columns", "restricted"),
    [
        (SOUND, "no"),
        (SAND, "yes"),
        (SAND | {"hydgrpdcd": "B"}, "no"),
        (SOUND | {"hydgrpdcd": "A/D"}, "no or yes"),
        (SOUND | {"brockdepmin": 48}, "yes"),
        (SOUND | {"wtdepannmin": 15}, "yes"),
    ],
)
def test_the_survey_gives_the_leaching_class(corn, columns, restricted):
    farm = on_soils(corn(fields=[]), (100, columns))
    assert judged(farm)["facts"]["n_restricted_soil"]["value"] == restricted


@pytest.mark.parametrize(
    ("headers", "sure", "at_most"), [("Starter N,Sidedress N", 7_500, 7_500), ("N,Sidedress N", 7_500, 10_000)]
)
def test_each_dressing_in_a_column_of_its_own_counts(corn, tmp_path, headers, sure, at_most):
    """210 lb less 30 and 90 leave room for 7,500 gal. If the 30 is part of the 90, there is room for 10,000."""
    (tmp_path / "n.csv").write_text(f"Field,Date,{headers}\nN1,2027-05-01,30,90")
    (farm := corn()).import_("fertilizer", tmp_path / "n.csv")
    assert rates(farm) == (sure, at_most)


@pytest.mark.parametrize("name", ["Hay", "Pasture", "Fallow"])
def test_a_loosely_named_crop_is_no_problem_and_may_leave_a_legumes_credit(corn, tmp_path, name):
    farm = corn()
    (tmp_path / "more.csv").write_text(f"field,crop_year,crop,p_index\nN1,2025,{name},2")
    assert not farm.import_("crops", tmp_path / "more.csv").problems
    assert judged(farm)["max_rate"]["value"] == pytest.approx((210 - 50) / 12 * 1_000, abs=1)
