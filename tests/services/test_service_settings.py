"""The file that corrects a service's address or columns."""

import pytest

from spreadable.errors import InputError
from spreadable.services.service_settings import VARIABLE, read_settings

WELLS = '[[wells]]\naddress = "https://example.org/wells/"\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(text):
        (tmp_path / "own.toml").write_text(text)
        return read_settings(tmp_path / "own.toml")

    monkeypatch.delenv(VARIABLE, raising=False)
    return read


def test_a_setting_changes_alone_but_sources_replace_all_of_their_kind(read):
    settings = read(f'[http]\ntimeout_s = 5\n{WELLS}well_type = "USE"')
    assert (settings.http.timeout_s, settings.http.retry_waits_s) == (5, [1, 5])
    [wells] = settings.layers["wells"]
    assert (wells.address, wells.columns) == ("https://example.org/wells", {"well_type": "USE"})
    assert len(settings.layers["streams"]) == 3


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[rivers]", 'There is no service "rivers". The headings are: http, forecast,'),
        ("http = 5", "Put the settings of http under the heading [http]."),
        ('[wells]\naddress = "https://example.org"', "Give each source of wells the heading [[wells]]"),
        ('[[wells]]\nname = "ID"', "Give each source of wells the heading [[wells]] and an address."),
        ("wells = []", "Give each source of wells"),
        (f'{WELLS}owner = "NAME"', 'wells has no setting "owner". It has: address, name, well_type, well_status,'),
        ('[soils]\nname = "a, b"', "soils.name must be the name of one column, in quotes."),
        ('[forecast]\naddress = "https://example.org?f=json"', "forecast.address must be an address in quotes"),
        ('[elevation]\naddresses = ["example.org"]', "elevation.addresses must be a list, as in"),
        ('[http]\ntimeout_s = "60"', "http.timeout_s must be a number of seconds, over 0."),
        ("[http]\nlargest_mb = inf", "http.largest_mb must be a number of megabytes, over 0."),
        ("[http]\nretry_waits_s = [1, -5]", "http.retry_waits_s must be a list of seconds"),
        ("[http", "is not TOML in UTF-8"),
    ],
)
def test_a_bad_setting_is_named_with_its_file_and_its_cure(read, text, said):
    with pytest.raises(InputError, match=r"own\.toml") as refused:
        read(text)
    assert said in str(refused.value)
