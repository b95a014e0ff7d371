import pytest
from files.helpers import UNKNOWN, places, told, warned

from spreadable.files.tables.diaries import NoteKind, classify, read_note, summary
from spreadable.files.tables.log_reader import read_log


def test_a_real_diary_gives_its_five_applications(shared):
    (records,) = read_log(shared / "data/manure_logs/sw1_field_activity.csv")
    assert told(records, "date") == ["1 Oct 2011", "20 Oct 2012", "15 Oct 2013", "12 Nov 2014", "9 Oct 2015"]
    assert list(records.notes.values()) == [
        "liquid, 14,000 to 15,000 gal/ac, incorporated",
        "liquid, 14,000 gal/ac, incorporated",
        "liquid, 14,000 gal/ac, incorporated, 8 in deep",
        "liquid, 15,000 gal/ac, incorporated, 8 in deep",
        "liquid, 4,000 gal/ac, incorporated",
    ]
    assert told(records, "depth_in") == [None, None, "8 in", "8 in", None]
    assert told(records, "incorporation_hours") == [None] * 5
    assert (records.ignored, records.problems) == (["wateryear", "current_crop", "last_year_crop"], [])


@pytest.mark.parametrize(
    ("note", "read"),
    [
        ("12,000 gal of liquid manure per acre knifed 5-6 in deep", "liquid, 12,000 gal/ac, injected, 5 to 6 in deep"),
        ('Manure 9000 gal/ac injected 6", starter fertilizer 5 gal/ac', "9,000 gal/ac, injected, 6 in deep"),
        ("Manure sampled and applied as planned, 9000 gpa", "9,000 gal/ac"),
        ("Manure 9000 gal/ac, not incorporated", "9,000 gal/ac, surface"),
        ("Manure 9000 gal/ac, incorporation: none", "9,000 gal/ac, surface"),
        ("Manure 9000 gal/ac, not injected", "9,000 gal/ac"),
        ("Manure 9000 gal/ac, tillage not done", "9,000 gal/ac"),
        ("Manure 9000 gal/ac, will incorporate", "9,000 gal/ac, surface or incorporated"),
        ("Manure incorporated within 24 h, 1 in rain after", "incorporated, delay 24 h or less"),
        ("Manure injected on field 6 in the morning", "injected"),
        ("Liquid manure on no-till ground", "liquid"),
        ("Chiseled 8 in then spread manure 20 tons/ac", "20 ton/ac"),
        ("Spread manure 20 t/a on chiseled ground", "20 ton/ac"),
        ("Spread manure 20 t/a, chiseled after 2 days", "20 ton/ac, incorporated, delay 48 h"),
        ("Spread pen pack 20 tons per acre on 3 in of snow", "solid, 20 ton/ac"),
        ("Manure applied, planted corn 2 in deep with disk opener", "manure, but no rate or method"),
        ("Manure applied, 9,000 gal/ac on 10-14-25, corn harvested 22 tons/ac", "9,000 gal/ac"),
        ("Hauled manure, 12 loads of 5,000 gal", "5,000 gal a load, 12 loads"),
        ("Manure 480,000 gal on 40 acres", "480,000 gal in all, 40 acres"),
        ("Manure 4,000 gal", "the total unclear"),
    ],
)
def test_a_note_gives_what_it_says_and_no_more(note, read):
    assert classify(note) is NoteKind.APPLICATION
    assert summary(read_note(note)) == read


@pytest.mark.parametrize(
    "note",
    [
        "No manure applied",
        "Manure not applied, too wet",
        "Manure sampled",
        "Plan to spread manure 10,000 gal/ac",
        "Manure application planned for Oct 20 at 12,000 gal/ac",
        "Hauled manure to neighbor, 20 loads",
        "Green manure plowed down",
        "Incorporated manure with chisel",
        "Added 7 gal/acre of anhydrous ammonia",
        "Applied 2 tons/ac lime",
    ],
)
def test_these_are_not_applications(note):
    assert classify(note) is not NoteKind.APPLICATION


def test_two_rates_in_a_note_are_a_problem_and_rows_left_out_are_named(log):
    records = log("Date,Notes", "2026-10-01,Manure sampled", "2026-10-14,Manure 8000 gal/ac north; 12000 gal/ac south")
    assert (told(records, "rate_gal_ac"), places(records)) == ([UNKNOWN], [(3, "Notes")])
    assert warned(records, "row 2: Left out")


def test_an_ordinary_logs_notes_are_only_kept(log):
    records = log("Field,Gallons,Notes", "A,9000,manure injected", "B,8000,windy")
    assert (records.facts.size, records.ignored, records.notes) == (2, [], {})
    assert records.understood["Notes"] == ["notes"]


def test_a_diary_may_keep_its_figures_in_columns(log):
    records = log("Date,Activity,Rate (gal/ac)", "2026-10-14,Manure,9000", "2026-10-15,UAN,30", "2026-10-16,,8000")
    assert told(records, "rate_gal_ac") == ["9,000 gal/ac", "8,000 gal/ac"]


def test_the_user_may_name_the_diarys_column(log):
    records = log("Date,What", "2026-10-14,Manure 9000 gal/ac", "2026-10-15,Planted", what="note")
    assert records.notes == {0: "9,000 gal/ac"}


def test_a_diary_with_no_manure_has_no_applications(log):
    assert log("Date,Activity", "2026-10-14,No manure applied", "2026-10-15,Planted").facts.size == 0
    assert log("Date,Activity", "2026-10-14,Chisel plowed", "2026-10-15,Planted").facts.size == 0
