import json

from spreadable.api.farm import Farm


def test_the_demos_jobs_have_three_faults_and_its_own_log_has_none(demo_folder):
    farm = Farm(demo_folder / "farm.gpkg")
    results = farm.check(demo_folder / "log.csv").results
    faults = {each.field: each.reasons[0].citations[0] for each in results if each.verdict == "prohibited"}
    assert faults == {"Quarry": "NR 151.075(10)(b)2", "Knoll": "NR 151.075(8)", "Middle 80": "NR 151.075(4)"}
    assert "cannot-tell" not in {each.verdict for each in results}
    assert {each.verdict for each in farm.audit().results} == {"allowed"}
    assert not farm.show().missing


def test_the_rough_dairy_has_something_to_find_in_each_field(run, rough_dairy):
    ran = run("check", rough_dairy / "log.csv", "--farm", rough_dairy / "farm.gpkg", "--format", "json")
    report = json.loads(ran.out)
    assert (ran.code, report["problems"]) == (0, [])

    results = {result["field"]: result for result in report["results"]}
    assert len(results) == 30
    verdicts = {"Across the Road": "allowed", "Church": "partly-allowed", "Back Forty": "cannot-tell"}
    assert {field: results[field]["verdict"] for field in verdicts} == verdicts
    for field, citation in {
        "Village": "NR 151.075(13)(a)",  # Within 1,000 ft of the village's well.
        "Stony": "NR 151.075(11)(b)3",  # 16,000 gal/ac on 3 to 5 ft.
        "Knoll": "NR 151.075(8)",  # 1.4 in of rain is forecast.
        "Ledge": "NR 151.075(9)",  # Under 2 ft of soil.
        "Middle 80": "NR 243.14(3)",  # 120 lb N on top of 190 from alfalfa, where the limit is 210.
        "South": "NR 243.14(5)(b)2",  # Soil test P is 215 ppm.
        "Long Hay": "NR 243.14(7)(c)",  # Liquid on the surface in February.
    }.items():
        assert citation in {each["citation"] for each in results[field]["findings"] if each["outcome"] == "broken"}


def test_the_rough_dairy_has_a_budget_of_every_standing(run, rough_dairy):
    budget = json.loads(run("budget", rough_dairy / "farm.gpkg", "--year", 2027, "--format", "json").out)
    fields = {each["field"]: each for each in budget["fields"]}
    standings = {"Middle 80": "over", "Landing": "cannot-tell", "Home": "within", "Long Hay": "no-limit"}
    assert {name: fields[name]["standing"] for name in standings} == standings
    assert fields["Middle 80"]["n_remaining"] == 210 - 190 - 12 * 20 * 0.5 - 9
    assert fields["Landing"]["needs"] == ["stand", "regrowth_in"]
    assert fields["Heifer Barn"]["manure_values"] == ["analysis", "book"]


def test_the_demo_runs_again_but_never_replaces_a_users_work(run, tmp_path):
    first, again = run("demo", "dairy"), run("demo", "dairy")
    assert (again.code, again.out) == (0, first.out)
    assert "GO, EXCEPT" in again.out
    assert "made up" in again.err
    assert len((again.out + again.err).splitlines()) <= 30

    farm = Farm(tmp_path / "dairy/farm.gpkg")
    farm.set({"cafo": "no"})
    before = {path: path.read_bytes() for path in farm.path.parent.iterdir()}
    assert run("demo", "dairy").code == 2
    assert {path: path.read_bytes() for path in farm.path.parent.iterdir()} == before
