import json

import openpyxl
import pytest

import spreadable
from spreadable.reports.blank_log import COLUMNS


def test_version(run):
    assert run("--version").out == f"spreadable {spreadable.__version__}\n"


@pytest.mark.parametrize(
    ("citation", "rule"),
    [
        ("NR 151.075(11)(b)3", "liquid-rate-3-to-5-ft"),
        ("nr151.075(11)(b)3.c.", "liquid-rate-3-to-5-ft"),
        ("(13)(b)", "silurian-private-well"),
        ("Table 3", "swqma-option-2"),
        ("winter-on-thin-soil", "winter-on-thin-soil"),
    ],
)
def test_a_provision_is_found_as_people_cite_it(run, citation, rule):
    assert rule in [each["rule"] for each in json.loads(run("rules", citation, "--format", "json").out)["provisions"]]


def test_a_subdivision_is_not_taken_for_a_longer_number(run):
    found = json.loads(run("rules", "NR 243.14(2)(b)1", "--format", "json").out)["provisions"]
    assert {each["citation"] for each in found} == {"NR 243.14(2)(b)1"}
    assert run("rules", "NR 151.075(99)").code == 2


def test_a_provision_shows_its_figures_in_each_edition(run):
    assert "6 in the deepest placement of liquid; NR 151.075(12)(a)2; recalled" in run("rules", "(12)(a)2").words
    assert (
        "8 in the deepest placement of liquid; NR 151.075(12)(a)2; checked"
        in run("rules", "(12)(a)2", "--edition", "proposal-2017").words
    )


@pytest.mark.parametrize(
    ("rule", "edition", "said"),
    [
        ("too-little-soil", "in-force", "Applies if NR 151.075 applies (see silurian-scope) Requires that the soil"),
        (
            "winter-on-thin-soil",
            "in-force",
            "all of these hold: - the ground was not frozen - no snow lay on the ground",
        ),
        ("liquid-rate-3-to-5-ft", "in-force", "- the soil over bedrock is over 3 ft but 5 ft or less - the manure is"),
        ("liquid-rate-3-to-5-ft", "in-force", "to under 500,000 fecal coliform, under NR 151.075(11)(b)3.c"),
        (
            "liquid-pre-tillage-2-to-3-ft",
            "in-force",
            "pre-tilled (see pre-tillage) Unless at least one of these holds:",
        ),
        ("liquid-pre-tillage-2-to-3-ft", "proposal-2017", "(see pre-tillage) Unless the field has a growing crop or"),
        ("liquid-manure", "proposal-2017", "if the solids content is stated, then the solids content is under 12%"),
        ("rain-on-thin-soil", "proposal-2017", "(see silurian-scope) - the soil over bedrock is under 5 ft Requires"),
    ],
)
def test_a_rules_page_shows_the_condition_that_runs(run, rule, edition, said):
    assert said in run("rules", rule, "--edition", edition).words


def test_the_checklist_has_each_recalled_figure_once_in_the_order_of_the_code(run, tmp_path):
    words = run("rules", "--unchecked", "-o", "sheet.xlsx", "--format", "text").words
    assert "NR 243.14(4) Table 3 [ ] 5,000 gal/ac: unincorporated liquid on fine soil [ ] 7,500 gal/ac" in words
    assert words.index("NR 243.14(2)(b)8") < words.index("NR 243.14(2)(b)10") < words.index("NR 243.141")

    rows = list(openpyxl.load_workbook(tmp_path / "sheet.xlsx")["Checklist"].values)
    listed = sorted((citation, ours) for _, citation, kind, ours, *_ in rows if kind == "figure")
    provisions = json.loads(run("rules", "--format", "json").out)["provisions"]
    figures = [figure for each in provisions for figure in each["figures"] if figure["evidence"] == "recalled"]
    assert listed == sorted({(each["citation"], f"{each['figure']}: {each['about']}") for each in figures})


def test_unchecked_leaves_out_what_was_read_in_the_text(run):
    found = {each["rule"] for each in json.loads(run("rules", "--unchecked", "--format", "json").out)["provisions"]}
    assert ("swqma-option-2" in found, "silurian-water-table" in found) == (True, False)


def test_the_template_reads_back_and_is_never_overwritten(run, tmp_path):
    run("template", "log.xlsx")
    book = openpyxl.load_workbook(tmp_path / "log.xlsx")
    assert len(book["Log"].data_validations.dataValidation) >= 4
    book["Log"].append(["2026-10-14", "Home", 40])
    book.save(tmp_path / "log.xlsx")
    report = spreadable.check(tmp_path / "log.xlsx")
    assert ([result.field for result in report.results], report.to_dict()["tables"][0]["ignored"]) == (["Home"], [])
    assert run("template", "log.xlsx").code == 2


def test_each_of_the_templates_headers_is_read_as_its_own_fact(run, tmp_path):
    run("template", "log.csv")
    with (tmp_path / "log.csv").open("a") as file:
        file.write("2026-10-14,Home,40,Pit,liquid,9000,,360000,,incorporated,2,4,6,none,dry,0,0.1,no\n")
    (table,) = spreadable.check(tmp_path / "log.csv").to_dict()["tables"]
    assert table["understood"] == {header: [fact.name] for header, fact in COLUMNS.items()}
    assert not any("_" in header for header in COLUMNS)
