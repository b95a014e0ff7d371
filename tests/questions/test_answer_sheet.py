"""The round trip: questions out, answers in."""

import datetime as dt
import json
import random

import openpyxl
import pytest

import spreadable

TABS = ("Farm", "Fields", "Crops", "Days", "Methods", "Applications")


def cells(path):
    """Every cell that asks or holds an answer, as (tab, subject, fact, cell), and the workbook."""
    book, found = openpyxl.load_workbook(path), []
    for sheet in (book[tab] for tab in TABS if tab in book):
        names = [cell.value for cell in sheet[2]]
        keys = sum(name[0].isupper() for name in names)
        for row in sheet.iter_rows(min_row=3):
            subject = tuple(cell.value for cell in row[:keys] if cell.value)
            found += [
                (sheet.title, subject, name, cell)
                for name, cell in zip(names[keys:], row[keys:], strict=True)
                if cell.value != "·"
            ]
    return found, book


def fill(path, answer):
    """Puts `answer(subject, fact)` in each cell for which it gives one, and counts them."""
    found, book = cells(path)
    given = [(cell, text) for _, subject, fact, cell in found if (text := answer(subject, fact)) is not None]
    for cell, text in given:
        cell.value = text
    book.save(path)
    return len(given)


def offered(path, tab, fact):
    book = openpyxl.load_workbook(path)
    column = next(cell.column_letter for cell in book[tab][2] if cell.value == fact)
    rule = next(each for each in book[tab].data_validations.dataValidation if f"{column}3" in each.sqref)
    return [cell.value for (cell,) in book["Lists"][rule.formula1.split("!")[1].replace("$", "")]]


@pytest.fixture
def five_columns(table):
    """A made-up log of 200 rows on 60 fields, and the truth that it leaves out."""
    chance = random.Random(7)
    truth = {
        ("(all)",): {
            **{"cafo": "yes", "swqma_option": "1", "immediate_hours": "4", "in_plan": "yes", "risk_rank": "low"},
            **{
                "depth_class": "5-20 ft",
                "texture": "silt loam",
                "water_table_in": "over 24 in",
                "setbacks_kept": "yes",
                "plan_followed": "yes",
            },
            **{"no_till_years": "under 3 years", "depression_ft": "over 100 ft", "drains_to_depression": "no"},
            **{"stream_ft": "none", "lake_ft": "none", "water_conduit_ft": "none", "a2809_gal_ac": "20000"},
            **{"crop_cover": "none", "incorporation_required": "no", "soil_condition": "dry", "rain_24h_in": "0 in"},
            **{"depth_in": "4 in or less", "pre_tillage_in": "6", "incorporation_hours": "over 0 to 1 h"},
            "planting_date": "2026-05-20",
            "county": "Brown",
        }
    }
    rows, sizes = [], {f"Field {number}": chance.randrange(12, 80) for number in range(60)}
    for field, acres in sizes.items():
        truth[field,] = {"field_acres": str(acres)}
        if chance.random() < 0.5:
            truth[field,]["depth_class"] = chance.choice(["0-2 ft", "3-5 ft", "3-5 ft", "over 20 ft", "not Silurian"])
        if chance.random() < 0.3:
            truth[field,]["texture"] = chance.choice(["loam", "clay loam", "sand"])
        if truth[field,].get("depth_class") == "not Silurian":
            truth[field,]["bedrock_ft"] = "over 20 ft"
    for field in [*sizes, *chance.choices(list(sizes), k=140)]:
        day = chance.choice([dt.date(2025, 10, 1), dt.date(2026, 4, 15), dt.date(2026, 10, 1)]) + dt.timedelta(
            chance.randrange(25)
        )
        gallons = sizes[field] * chance.choice([4_000, 6_000, 9_000, 15_557])
        method = chance.choice(["Injected", "Knifed", "Incorporated", "Surface"])
        rows.append({"Date": day, "Field": field, "Gallons": gallons, "Acres": sizes[field], "Method": method})
        if chance.random() < 0.05:
            truth[day.isoformat(),] = {"soil_condition": "saturated"}
    return table("log.csv", rows), truth


def test_one_sheet_of_under_250_cells_settles_a_five_column_log(run, tmp_path, five_columns):
    log, truth = five_columns
    first = run("check", log, "--questions", "sheet.xlsx")
    assert "200 applications: 200 cannot tell" in first.out
    assert len(first.out.splitlines()) < 200

    filled = fill(tmp_path / "sheet.xlsx", lambda subject, fact: truth.get(subject, {}).get(fact))
    second = run("check", log, "--answers", "sheet.xlsx", "--format", "json")
    assert filled < 250
    assert second.code == 0
    assert {result["verdict"] for result in json.loads(second.out)["results"]} == {"allowed", "prohibited"}


def test_the_sheet_holds_only_cells_that_can_decide(run, table, tmp_path, harmless):
    del harmless["rain_24h_in"], harmless["risk_rank"]
    log = [harmless | {"field": "Thin"}, harmless | {"field": "Deep", "bedrock_ft": 12, "date": "2026-10-15"}]
    run("check", table("log.csv", log), "--questions", "sheet.xlsx")
    assert {(tab, subject, fact) for tab, subject, fact, _ in cells(tmp_path / "sheet.xlsx")[0]} == {
        ("Fields", ("(all)",), "risk_rank"),
        ("Fields", ("Thin",), "risk_rank"),
        ("Days", ("(all)",), "rain_24h_in"),
        ("Days", ("2026-10-14",), "rain_24h_in"),
    }


def test_drop_downs_offer_the_laws_own_ranges(run, table, tmp_path, harmless):
    del harmless["setbacks_kept"]
    run("check", table("log.csv", [harmless | {"field": "A"}]), "--questions", "sheet.xlsx")
    assert offered(tmp_path / "sheet.xlsx", "Fields", "private_well_ft") == [
        *("50 ft or less", "over 50 to 100 ft", "over 100 to 250 ft", "over 250 to 300 ft", "over 300 ft", "don't know")
    ]
    assert next(fact for _, _, fact, _ in cells(tmp_path / "sheet.xlsx")[0]) == "setbacks_kept"


def test_a_new_sheet_keeps_a_partly_filled_ones_answers(run, table, tmp_path, harmless):
    del harmless["in_plan"], harmless["risk_rank"]
    harmless["n_restricted_soil"] = "no"
    log, sheet = table("log.csv", [harmless | {"field": name} for name in "ABC"]), tmp_path / "sheet.xlsx"
    answers = {(("(all)",), "in_plan"): "yes", (("B",), "in_plan"): "no", (("C",), "in_plan"): "don't know"}
    run("check", log, "--questions", sheet)
    fill(sheet, lambda *cell: answers.get(cell))

    assert run("check", log, "--questions", sheet).code == 2
    run("check", log, "--answers", sheet, "--questions", sheet)
    now = {(subject, fact): cell.value for _, subject, fact, cell in cells(sheet)[0]}
    assert now == answers | {((name,), "risk_rank"): None for name in ("(all)", "A", "C")}
    assert [result.needs for result in spreadable.check(log, answers=sheet).results] == [
        ("risk_rank",),
        (),
        ("in_plan", "risk_rank"),
    ]


def test_an_answer_never_overrules_the_log(run, table, tmp_path, harmless):
    log = table("log.csv", [harmless | {"field": "A", "bedrock_ft": ""}, harmless | {"field": "B", "bedrock_ft": 1}])
    run("check", log, "--questions", "sheet.xlsx")
    fill(tmp_path / "sheet.xlsx", lambda subject, fact: "30" if (subject, fact) == (("(all)",), "bedrock_ft") else None)
    assert spreadable.check(log, answers=tmp_path / "sheet.xlsx").verdicts == ["allowed", "prohibited"]


def test_a_fields_answer_narrows_its_mapped_class(run, table, tmp_path, harmless):
    log = table("log.csv", [harmless | {"field": name, "bedrock_ft": "2-5"} for name in "AB"])
    run("check", log, "--questions", "sheet.xlsx")
    fill(tmp_path / "sheet.xlsx", lambda subject, _: {("A",): "4", ("B",): "30"}[subject])
    assert spreadable.check(log, answers=tmp_path / "sheet.xlsx").verdicts == ["allowed", "cannot-tell"]


@pytest.mark.parametrize(("frozen", "verdict"), [("no", "allowed"), ("yes", "prohibited")])
def test_a_remark_of_frost_is_asked_for_its_own_day_whatever_is_answered_for_all(
    run, table, tmp_path, harmless, frozen, verdict
):
    """NR 151.075(7) closes 4 ft of soil while it is frozen."""
    del harmless["soil_condition"]
    late = harmless | {"field": "B", "date": "2026-12-10", "remarks": "ground froze"}
    log, sheet = table("log.csv", [harmless | {"field": "A"}, late]), tmp_path / "sheet.xlsx"
    run("check", log, "--questions", sheet)
    fill(sheet, lambda subject, fact: "dry" if (subject, fact) == (("(all)",), "soil_condition") else None)
    assert spreadable.check(log, answers=sheet).verdicts == ["allowed", "cannot-tell"]
    fill(sheet, lambda subject, fact: frozen if (subject, fact) == (("2026-12-10",), "frozen") else None)
    assert spreadable.check(log, answers=sheet).verdicts == ["allowed", verdict]


def test_a_delay_answered_for_all_leaves_surface_passes_on_the_surface(run, table, tmp_path, harmless):
    log = table("log.csv", [harmless | {"field": method, "method": method} for method in ("incorporated", "surface")])
    run("check", log, "--questions", "sheet.xlsx")
    fill(
        tmp_path / "sheet.xlsx",
        lambda subject, fact: "0" if fact == "incorporation_hours" and subject == ("(all)",) else None,
    )
    assert spreadable.check(log, answers=tmp_path / "sheet.xlsx").verdicts == ["allowed", "prohibited"]


def test_an_unreadable_answer_is_named_and_does_not_take_the_answer_for_all(run, table, tmp_path, harmless):
    del harmless["in_plan"]
    log = table("log.csv", [harmless | {"field": "A", "n_restricted_soil": "no"}])
    run("check", log, "--questions", "sheet.xlsx")
    fill(tmp_path / "sheet.xlsx", lambda subject, _: "yes" if subject == ("(all)",) else "perhaps")
    report = spreadable.check(log, answers=tmp_path / "sheet.xlsx")
    assert report.verdicts == ["cannot-tell"]
    assert [(each.sheet, each.row, each.column) for each in report.problems] == [("Fields", 4, "in_plan")]


def test_answers_stay_with_their_farm(run, table, tmp_path, harmless):
    del harmless["in_plan"]
    logs = [table(name, [harmless | {"field": "Home", "rate_gal_ac": 5_000}]) for name in ("hill.csv", "vale.csv")]
    run("check", *logs, "--questions", "both.xlsx")
    fill(tmp_path / "both.xlsx", lambda subject, _: "yes" if subject == ("vale", "Home") else None)
    assert spreadable.check(logs, answers=tmp_path / "both.xlsx").verdicts == ["cannot-tell", "allowed"]

    run("check", logs[0], "--questions", "one.xlsx")
    fill(tmp_path / "one.xlsx", lambda subject, _: "yes" if subject == ("(all)",) else None)
    with pytest.raises(spreadable.InputError, match="written for one farm"):
        spreadable.check(logs, answers=tmp_path / "one.xlsx")


@pytest.fixture
def two_depths(run, table, tmp_path, harmless):
    """Checks a pass on each of two fields, with a sheet that gives them 1 and 30 ft of soil under some names."""

    def check(logged, renamed=None, **more):
        log = table("log.csv", [harmless | {"field": name, "bedrock_ft": ""} for name in logged])
        spreadable.check(log, **more).save_questions(sheet := tmp_path / "sheet.xlsx")
        depths = dict(zip(logged, ("1", "30"), strict=True))
        fill(sheet, lambda subject, fact: depths.get(subject[0]) if fact == "bedrock_ft" else None)
        book = openpyxl.load_workbook(sheet)
        for (cell,) in book["Fields"].iter_rows(max_col=1):
            cell.value = (renamed or {}).get(cell.value, cell.value)
        book.save(sheet)
        return spreadable.check(log, answers=sheet, **more)

    return check


def test_two_listed_fields_that_are_spelt_alike_keep_their_own_answers(two_depths, table):
    fields = table("fields.csv", [{"field": "N-1", "field_acres": 40}, {"field": "N1", "field_acres": 22}])
    assert two_depths(["N-1", "N1"], fields=fields).verdicts == ["prohibited", "allowed"]


def test_an_answer_finds_its_field_in_any_spelling(two_depths):
    assert two_depths(["N1", "N2"], {"N1": "n-01", "N2": "N 2"}).verdicts == ["prohibited", "allowed"]


@pytest.mark.parametrize("again", ["N1", "n-1"])
def test_two_answers_that_differ_settle_nothing(two_depths, again):
    report = two_depths(["N1", "N2"], {"N2": again})
    assert report.verdicts == ["cannot-tell", "cannot-tell"]
    assert "differently" in str([*report.problems, *report.warnings][-1])


def test_a_log_is_not_an_answer_sheet(table, harmless):
    log = table("log.csv", [harmless])
    with pytest.raises(spreadable.InputError, match="not an answer sheet"):
        spreadable.check(log, answers=log)
