import subprocess
import sys

import pytest

from spreadable.errors import InputError
from spreadable.facts import records, soil, work
from spreadable.files.settings import read_changes, read_settings
from spreadable.logic.ranges import Range


def test_a_blank_is_left_out_of_settings_and_kept_in_changes():
    given = {"bedrock_ft": "48 in", "method": ""}
    assert read_settings(given) == {soil.bedrock_ft: Range.exactly(4)}
    assert read_changes(given) == {soil.bedrock_ft: Range.exactly(4), work.method: None}


def test_a_fact_of_another_table_is_known_only_where_it_is_allowed():
    assert read_settings({"swath_ft": 40}, also=[records.swath_ft]) == {records.swath_ft: Range.exactly(40)}
    with pytest.raises(InputError, match='no fact called "swath_ft"'):
        read_settings({"swath_ft": 40})


def test_an_unreadable_value_is_named():
    with pytest.raises(InputError, match=r"^bedrock_ft=soon: .*cannot be read"):
        read_settings({"bedrock_ft": "soon"})


def test_settings_load_no_polars():
    given = {"date": "2026-10-15", "rate_gal_ac": "9,000", "method": "injected"}
    code = f"import sys, spreadable.files.settings as it; it.read_settings({given}); assert 'polars' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
