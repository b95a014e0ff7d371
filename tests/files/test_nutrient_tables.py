"""The tables behind the nutrient budget. Every expected figure is worked by hand."""

import math

import pytest
from files.helpers import refusal

from spreadable.actions import NameColumn, SetFact
from spreadable.errors import InputError
from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.files.records import modus
from spreadable.files.records.record_reader import read_table
from spreadable.logic.units import DATE, date_of

UNKNOWN = "unknown"
NPK = "n_lb_ac p2o5_lb_ac k2o_lb_ac"
DIARY = "data/manure_logs/sw1_field_activity.csv"
SAMPLE = 'Lab,S1,10/14/2024,"Ash, Inc",,07,12,7,Kewaunee,1,6.8,-99,0,110'


@pytest.fixture
def table(saved):
    def read(kind, *lines, columns=None, **settings):
        (records,) = read_table(kind, saved("\n".join(lines) + "\n"), columns=columns or {}, settings=settings)
        return records

    return read


def rows(records, names):
    def plain(fact, row):
        column = records.facts.given(fact)
        value = column.at(row)
        if not column.stated[row]:
            return None
        if isinstance(fact, NumberFact):
            return UNKNOWN if value.high == math.inf else str(date_of(value.low)) if fact.unit is DATE else value.low
        return " or ".join(fact.named(value)) if isinstance(fact, ChoiceFact) else value

    return [tuple(plain(EVERY_FACT[name], row) for name in names.split()) for row in range(records.facts.size)]


def test_settings_fill_only_a_logs_blanks_and_it_has_no_record_facts(table):
    log = table("log", "Field,Rate (gal/ac),N", "A,5000,24", ",6000,24", field="B")
    assert rows(log, "field n") == [("A", None), ("B", None)]


@pytest.mark.parametrize(
    ("kind", "lines", "cure"),
    [
        ("crops", ["Year,Crop", "2026,CS"], SetFact("field", "NAME")),
        ("soil-tests", ["Date,P", "2024-10-01,30"], SetFact("field", "NAME")),
        ("fertilizer", ["Field,Year,N", ",2026,30"], SetFact("field", "NAME")),
        ("sources", ["Species,N", "dairy,24"], SetFact("source", "NAME")),
        ("soil-tests", [SAMPLE], NameColumn("13", "p_ppm")),
    ],
)
def test_refusals_name_their_cure(table, kind, lines, cure):
    assert cure in refusal(table, kind, *lines).actions


def test_a_sources_form_comes_from_its_cell_its_unit_or_its_solids(table):
    sources = table(
        "sources",
        "Source,Species,Form,Solids %,Total N (lb/1000 gal),P2O5,Available N",
        "Pit,dairy cows,,30,24,9,7",
        "Pack,hogs,,30,,6,",
        "Pile,beef,solid,,13,8,",
    )
    assert rows(sources, "species form n p2o5") == [
        ("dairy", "liquid", 24, 9),
        ("swine", "solid", None, 6),
        ("beef", "solid", UNKNOWN, 8),
    ]
    assert [problem.row for problem in sources.problems] == [4]


@pytest.mark.parametrize(
    ("header", "fact"),
    [("P", "p2o5"), ("K (lb/ton)", "k2o"), ("N %", "n"), ("N (lb/ton dry)", "n"), ("Available N", "n")],
)
def test_only_total_oxide_as_received_is_taken_unasked(table, header, fact):
    lines = f"Source,Form,{header}", "Pack,solid,4"
    doubted = table("sources", *lines)
    assert rows(doubted, fact) == [(UNKNOWN,)]
    assert doubted.problems[0].actions == (NameColumn(header, fact),)
    assert rows(table("sources", *lines, columns={header: fact}), fact) == [(4,)]


def test_a_rows_basis_and_unit_count(table):
    lines = "A,solid,dry,40", "B,solid,as received,10 lb/ton", "C,solid,,2%", "D,liquid,,0.3"
    assert rows(table("sources", "Source,Form,Basis,N", *lines), "n") == [(UNKNOWN,), (10,), (UNKNOWN,), (UNKNOWN,)]


def test_a_plan_with_a_column_for_each_year(table):
    plan = table(
        "crops",
        "Field,2025,2026,2026 yield goal",
        "A,corn sil.,rye forage / CS,3 / 20 t",
        "B,alfalfa (seeding),corn,180 bu",
        "C,soybeans,winter wheat,4 tons",
        "D,oats,alfafa,",
    )
    assert rows(plan, "field crop_year crop yield_goal") == [
        ("A", 2025, "corn silage", None),
        ("A", 2026, "rye silage", 3),
        ("A", 2026, "corn silage", 20),
        ("B", 2025, "alfalfa seeding", None),
        ("B", 2026, "corn grain", 180),
        ("C", 2025, "soybean", None),
        ("C", 2026, "wheat", UNKNOWN),
        ("D", 2025, "oat", None),
        ("D", 2026, None, None),
    ]
    assert [problem.row for problem in plan.problems] == [4, 5]
    assert plan.problems[1].cure == 'Did you mean "alfalfa"?'
    assert any("read as corn grain" in warning.message for warning in plan.warnings)


def test_a_row_for_each_crop(table):
    crops = table(
        "crops",
        "field,crop_year,crop,yield_goal,actual_yield,harvest_date,stand,regrowth_in,p_index",
        "A,2025,alfalfa,5,4.5,9/1/2025,good,10,2",
        "A,2026,corn silage,180,,,,,",
    )
    assert rows(crops, "yield_goal actual_yield harvest_date stand regrowth_in p_index") == [
        (5, 4.5, "2025-09-01", "good", 10, 2),
        (UNKNOWN, None, None, None, None, None),
    ]


@pytest.mark.parametrize(
    ("product", "rate", "pounds"),
    [
        ("9-23-30 at 100 lb", "", (9, 23, 30)),
        ("9N-23P-30K", "200 lb", (18, 46, 60)),
        ("urea", "200 lb/ac", (92, 0, 0)),
        ("28% UAN", "10 gal/ac", (29.68, 0, 0)),
        ("10-34-0", "5 gal", (5.8, 19.72, 0)),
        ("40 units N", "", (40, 0, 0)),
        ("DAP", "9 lb N/ac", (9, 23, 0)),
        ("100 lb urea + 50 lb potash", "", (46, 0, 30)),
        ("urea", "1 200 lb", (552, 0, 0)),
        ("urea", "1e+02 lb", (46, 0, 0)),
        ("urea", "1.200 lb", (UNKNOWN, 0, 0)),
        ("urea", "200", (UNKNOWN, 0, 0)),
        ("urea", "900 lb total", (UNKNOWN, 0, 0)),
        ("30-0-0", "10 gal", (UNKNOWN, 0, 0)),
        ("32% UAN", "10 gal", (35.392, 0, 0)),
        ("ESN", "100 lb", (44, 0, 0)),
        ("Ag lime", "2 ton/ac", (0, 0, 0)),
        ("lime and starter", "200 lb", (UNKNOWN,) * 3),
        ("20 lb P", "", (UNKNOWN,) * 3),
        ("starter", "100 lb", (UNKNOWN,) * 3),
    ],
)
def test_a_product_and_its_rate(table, product, rate, pounds):
    dressing = table("fertilizer", "Field,Year,Product,Rate", f"A,2026,{product},{rate}")
    assert rows(dressing, NPK) == [pounds]
    assert bool(dressing.problems) == (UNKNOWN in pounds)


@pytest.mark.parametrize(
    ("header", "cells", "pounds"),
    [
        ("n_lb_ac,p2o5_lb_ac,k2o_lb_ac", "30,,10", (30, None, 10)),
        ("N,P,K", "30,10,", (30, UNKNOWN, None)),
        ("Product,Rate (lb/ac)", "urea,100", (46, 0, 0)),
        ("Product,Rate,Units", "MAP,100,lb/ac", (11, 52, 0)),
        ("Rate,N", "200,46", (UNKNOWN,) * 3),
        ("Product,N", "9-23-30,9", (9, UNKNOWN, UNKNOWN)),
    ],
)
def test_columns_of_fertilizer(table, header, cells, pounds):
    assert rows(table("fertilizer", f"Field,Year,{header}", f"A,2026,{cells}"), NPK) == [pounds]


@pytest.mark.parametrize(
    ("header", "cells", "p_ppm"),
    [
        ("P (ppm)", "30", 30),
        ("Bray-1 P,Olsen P", "30,12", 30),
        ("P,Olsen P", "30,12", UNKNOWN),
        ("P2", "30", UNKNOWN),
        ("Bray 2", "30", UNKNOWN),
        ("Mehlich-3 P", "30", UNKNOWN),
        ("P (lb/ac)", "30", UNKNOWN),
        ("P,Method", "30,Olsen", UNKNOWN),
    ],
)
def test_only_bray_1_is_soil_test_p(table, header, cells, p_ppm):
    tests = table("soil-tests", f"Field,Date,{header}", f"A,2024-10-01,{cells}")
    assert rows(tests, "p_ppm") == [(p_ppm,)]
    assert bool(tests.problems) == (p_ppm == UNKNOWN)


def test_snapplus_by_position(table):
    header = "LabID,b,c,d,e,f,g,h,i,j,pH,OM,P,K"
    headed = table("soil-tests", "// From the lab", header, SAMPLE)
    bare = table("soil-tests", "// From the lab", SAMPLE, columns={"12": "om_pct", "13": "p_ppm", "14": "k_ppm"})
    for tests, line in ((headed, 3), (bare, 2)):
        assert rows(tests, "field date om_pct p_ppm k_ppm") == [("07", "2024-10-14", None, 0, 110)]
        assert list(tests.lines) == [line]


def test_xml_may_have_no_dtd_and_no_great_size(table, monkeypatch):
    with pytest.raises(InputError, match="DTD"):
        table("soil-tests", '<!DOCTYPE a [<!ENTITY b "c">]><ModusResult>&b;</ModusResult>')
    monkeypatch.setattr(modus, "MOST_BYTES", 5)
    with pytest.raises(InputError, match="over the limit"):
        table("soil-tests", "<ModusResult/>")


def test_real_laboratory_files(shared):
    labs = shared / "data/soil_lab"
    (west,) = read_table("soil-tests", labs / "al_west.csv", settings={"field": "A"})
    assert rows(west, "date p_ppm k_ppm om_pct ph") == [("2020-01-09", 1.6, 123.9, 0.9, 8.3)]
    (lakes,) = read_table("soil-tests", labs / "modus_result_al_great_lakes.xml")
    assert rows(lakes, "field p_ppm k_ppm om_pct ph")[0] == ("FIELD NAME", 90, UNKNOWN, 2.8, 7)
    (nitrogen,) = read_table("soil-tests", labs / "soiltest_farm_consultants.csv")
    assert rows(nitrogen, "field p_ppm")[0] == ("Circle01", None)


def test_the_real_diary(shared):
    (fertilizer,) = read_table("fertilizer", shared / DIARY, settings={"field": "SW1"})
    starter, ammonia = (9, 23, 30), round(7 * 5.15 * 0.82, 3)
    assert rows(fertilizer, NPK) == [starter, (12, 16.8, 31.2), starter, (40, 0, 0), starter, (ammonia, 0, 0)]
    assert not fertilizer.problems
    (crops,) = read_table("crops", shared / DIARY, settings={"field": "SW1"})
    assert rows(crops, "crop_year crop harvest_date") == [
        (2011, "corn grain", None),
        (2012, "corn silage", "2012-10-15"),
        (2013, "corn silage", "2013-10-01"),
        (2014, "corn silage", "2014-09-24"),
        (2015, "corn silage", "2015-10-04"),
        (2016, "alfalfa seeding", None),
        (2017, "alfalfa", None),
    ]
