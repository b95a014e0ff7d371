"""The budget feeds the rules. All figures are by hand, from A2809's tables. The farm is made up."""

import pytest

import spreadable

CORN = [{"field": "Home", "crop_year": year, "crop": "corn grain", "yield_goal": 180} for year in (2025, 2026, 2027)]
PIT = {"source": "Pit", "species": "dairy", "form": "liquid", "solids_pct": 6, "n": 24, "p2o5": 8, "k2o": 21}
PIT |= {"date": "2026-09-01"}
"""Injected, 1,000 gal gives 24 x 50% = 12 lb N. Corn after corn on this soil may have 210."""


@pytest.fixture
def farm(tmp_path, table):
    def make(**tables):
        farm = spreadable.Farm.create(tmp_path / "farm.gpkg")
        usual = {
            "fields": [{"field": "Home", "field_acres": 40, "soil_group": "loamy", "yield_potential": "high"}],
            "crops": CORN,
            "sources": [PIT],
            "soil_tests": [{"field": "Home", "date": "2025-10-01", "p_ppm": 25, "k_ppm": 120, "om_pct": 3}],
        }
        for kind, rows in (usual | tables).items():
            if rows:
                farm.import_(kind.replace("_", "-"), table(f"{kind}.csv", rows))
        return farm.path

    return make


@pytest.fixture
def job(harmless):
    del harmless["a2809_gal_ac"]
    return harmless | {"field": "Home", "source": "Pit", "cafo": "yes", "swqma_option": 1, "bedrock_ft": 30}


def check(path, job, log=None, **changes):
    return spreadable.check(log, farm=path, set=job | changes, rules="nr151,nr243").results


def manure(day, rate, **more):
    return {"field": "Home", "date": day, "source": "Pit", "rate_gal_ac": rate, "method": "injected", **more}


def test_the_limit_is_the_top_of_the_range(farm, job):
    path = farm()
    (on,), (over,) = check(path, job, rate_gal_ac=17_500), check(path, job, rate_gal_ac=17_501)
    assert (on.verdict, over.verdict) == ("allowed", "prohibited")
    assert (over.max_rate.value, over.max_rate.citation) == (17_500, "NR 243.14(3)")


def test_an_undated_sample_cannot_show_that_a_past_pass_had_a_recent_one(farm, job):
    (result,) = check(farm(sources=[PIT | {"date": ""}]), job)
    assert (result.verdict, result.needs) == ("cannot-tell", ("manure_analysis",))


def test_fertilizer_that_is_only_planned_counts(farm, job):
    path = farm(fertilizer=[{"field": "Home", "date": "2027-05-05", "n_lb_ac": 30}])
    assert check(path, job)[0].max_rate.value == (210 - 30) / 12 * 1_000


def test_last_years_manure_and_this_years_both_count(farm, job):
    """10,000 gal last year leaves 24 lb. 5,000 gal this year gave 60."""
    path = farm(log=[manure("2025-10-10", 10_000), manure("2026-09-20", 5_000)])
    results = check(path, job)
    assert [each.max_rate.value for each in results] == [(210 - 24 - 60) / 12 * 1_000]


def test_a_log_that_was_also_imported_counts_once(farm, job, tmp_path):
    path = farm(log=[manure("2026-10-14", 17_500)])
    assert [each.verdict for each in check(path, job, tmp_path / "log.csv")] == ["allowed"]
    assert [each.verdict for each in check(path, job, rate_gal_ac=1_000)] == ["prohibited"]


def test_a_good_alfalfa_stand_leaves_little_room(farm, job):
    alfalfa = {"field": "Home", "crop_year": 2026, "crop": "alfalfa", "stand": "good", "regrowth_in": 10}
    (result,) = check(farm(crops=[alfalfa, CORN[2]]), job)
    assert (result.verdict, result.max_rate.value) == ("prohibited", pytest.approx((210 - 190) / 12 * 1_000, abs=0.01))


def test_a_typed_rate_wins_over_the_budget(farm, job):
    assert check(farm(), job, a2809_gal_ac=20_000)[0].max_rate.value == 20_000


def test_passes_side_by_side_do_not_add_up(farm, job):
    log = [{"acres": 20, "rate_gal_ac": 17_000}] * 2
    assert [each.verdict for each in check(farm(), job, log)] == ["allowed", "allowed"]


@pytest.mark.parametrize(
    ("lacking", "needs"),
    [
        ({"crops": []}, {"crop", "a2809_gal_ac"}),
        ({"crops": CORN[2:]}, {"previous_crop"}),
        ({"sources": []}, {"species"}),
    ],
)
def test_what_the_budget_lacks_is_needed(farm, job, lacking, needs):
    (result,) = check(farm(**lacking), job)
    assert result.verdict == "cannot-tell"
    assert needs <= set(result.needs)


def test_nothing_is_asked_that_cannot_matter(farm, job):
    """At medium yield potential the limit is 160 lb, which 13,000 gal is within and 14,000 is not."""
    path = farm(fields=[{"field": "Home", "texture": "silt loam"}])
    assert [check(path, job, rate_gal_ac=rate)[0].needs for rate in (13_000, 14_000)] == [(), ("yield_potential",)]


def test_the_harvest_starts_the_next_crop_year(farm, job):
    crops = [*CORN[:1], CORN[1] | {"harvest_date": "2026-10-20"}, CORN[2]]
    results = check(farm(crops=crops), job, [{"date": "2026-10-14"}, {"date": "2026-10-21"}])
    assert [each.facts["crop_year"].value for each in results] == ["2026", "2027"]


def test_a_sources_analysis_decides_its_form(farm, job):
    path = farm(sources=[PIT | {"form": "solid", "solids_pct": 8, "n": 8}])
    report = spreadable.check([{"rate_ton_ac": 20}], farm=path, set=job, rules="nr243")
    assert "The rules for liquid run" in str(report.warnings)


def test_two_crops_and_two_passes_in_one_year(farm):
    """Rye silage takes 60 lb N, and corn after a small grain 140. The passes give 60 and 120."""
    crops = [
        *CORN[:2],
        CORN[2] | {"crop": "rye silage", "yield_goal": 3},
        CORN[2] | {"crop": "corn silage", "yield_goal": 22},
    ]
    path = farm(crops=crops, log=[manure("2026-09-20", 5_000), manure("2027-05-25", 10_000)])
    (budget,) = spreadable.Farm(path).budget(2027).fields
    assert (budget.n_recommended.low, budget.manure_n.low) == (60 + 140, 60 + 120)


def test_the_real_diary_gives_a_budget_for_each_corn_year(farm, shared):
    """Slurry at 24 lb N is 40% available when tilled in within 3 days, and 10% in the next year."""
    crops = [
        {"field": "Home", "crop_year": year, "crop": "corn silage", "yield_goal": 22} for year in range(2010, 2016)
    ]
    path = farm(crops=crops, sources=[{name: PIT[name] for name in ("source", "species", "form", "solids_pct")}])
    diary = shared / "data/manure_logs/sw1_field_activity.csv"
    spreadable.Farm(path).import_("log", diary, set={"field": "Home", "incorporation_hours": 24})

    def n(year):
        (budget,) = spreadable.Farm(path).budget(year).fields
        return [(each.low, each.high) for each in (budget.manure_n, budget.earlier_manure_n, budget.n_remaining)]

    assert n(2012) == [(134.4, 144), (0, 0), (66, 75.6)]
    assert n(2013) == [(134.4, 134.4), (33.6, 36), (39.6, 42)]
    assert n(2014) == [(134.4, 134.4), (33.6, 33.6), (42, 42)]
    assert n(2015) == [(144, 144), (33.6, 33.6), (32.4, 32.4)]


def test_a_logged_pass_with_no_field_asks_for_the_field(farm):
    (home,) = spreadable.Farm(farm(log=[manure("2027-04-20", 10_000, field="")])).budget(2027).fields
    assert (home.manure_n.low, home.manure_n.high, set(home.manure_n.lacks)) == (0, 120, {"field"})


def test_a_farm_with_no_nutrient_tables_is_asked_only_for_the_plans_rate(farm, job):
    (result,) = check(farm(crops=[], sources=[], soil_tests=[]), job)
    assert result.needs == ("a2809_gal_ac",)


def test_a_legume_after_wheat_does_not_lift_the_years_limit(farm, job):
    """Wheat after corn may have 85 lb, and soybean is given its cap of 155."""
    crops = [*CORN[:2], CORN[2] | {"crop": "wheat", "yield_goal": 80}, CORN[2] | {"crop": "soybean", "yield_goal": 40}]
    assert check(farm(crops=crops), job)[0].max_rate.value == (85 + 155) / 12 * 1_000
