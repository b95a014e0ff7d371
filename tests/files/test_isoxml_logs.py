"""ISOXML time logs of made-up machines."""

import struct

import numpy as np
import pytest

from spreadable import InputError
from spreadable.files.machines.machine_track import TrackSettings, check_track
from spreadable.files.machines.track_reader import read_tracks

SETPOINT, VOLUME, MASS, WIDTH, GREATEST_WIDTH, RIGHT, STATE, SECTIONS = 1, 2, 7, 67, 70, 135, 141, 161
GALLONS_8000, TONS_20 = 748_316_500, 4_483_405  # 7.483165 L/m² in 0.01 mm³, and 4.483405 kg/m² in mg.
MACHINE, BOOM, TANK, SECTION = 1, 2, 3, 4


def device(*elements):
    """Each element is its number, its type, its parent's number and its properties."""
    xml = ""
    for number, type_, parent, stated in elements:
        refs = "".join(f'<DOR A="{number}0{ddi}"/>' for ddi in stated)
        xml += f'<DET A="DET-{number}" B="{number}" C="{type_}" E="{number}" F="{parent}">{refs}</DET>'
        xml += "".join(f'<DPT A="{number}0{ddi}" B="{ddi:04X}" C="{value}"/>' for ddi, value in stated.items())
    return f'<DVC A="DVC-{elements[0][0]}">{xml}</DVC>'


def boom(*, widths=True):
    sections = [(number, SECTION, 2, {WIDTH: 3_000} if widths else {}) for number in range(4, 8)]
    return device((1, MACHINE, 0, {}), (2, BOOM, 1, {}), (3, TANK, 1, {}), *sections)


TANKER, SPRAYER = device((1, MACHINE, 0, {WIDTH: 6_000})), device((9, MACHINE, 0, {WIDTH: 27_000}))
RATE = {(1, SETPOINT): GALLONS_8000}


@pytest.fixture
def log(tmp_path):
    def log(values, *, number=1, start=0, north=445_000_000, fix=4):
        """Write four records, a second and 2 m apart. `values` are by element and DDI."""
        listed = "".join(f'<DLV A="{ddi:04X}" B="" C="DET-{element}"/>' for element, ddi in values)
        position = '<PTN A="" B="" D=""/>' if north else ""
        (tmp_path / f"TLG{number:05}.XML").write_text(f'<TIM A="" D="4">{position}{listed}</TIM>')
        data = b""
        for at in range(4):
            data += struct.pack("<IH", 36_000_000 + round((start + at) * 1_000), 17_088)
            data += struct.pack("<iiB", north + round(180 * (start + at)), -876_000_000, fix) if north else b""
            data += bytes([len(values)])
            for index, each in enumerate(values.values()):
                data += struct.pack("<BI", index, np.broadcast_to(each, 4)[at])
        (tmp_path / f"TLG{number:05}.BIN").write_bytes(data)

    return log


@pytest.fixture
def read(tmp_path):
    def read(devices):
        (tmp_path / "TASKDATA.XML").write_text(f"<ISO11783_TaskData>{devices}</ISO11783_TaskData>")
        return [check_track(each, TrackSettings(), now=1.8e9) for each in read_tracks(tmp_path)]

    return read


WINGS = device((1, MACHINE, 0, {}), *((at, BOOM, 1, {WIDTH: 5_000, RIGHT: y}) for at, y in ((2, -2_500), (3, 2_500))))
TWO_BOOMS = device((1, MACHINE, 0, {}), (2, BOOM, 1, {WIDTH: 6_000}), (3, BOOM, 1, {WIDTH: 9_000}))


@pytest.mark.parametrize(
    ("devices", "values", "metres"),
    [
        (boom(), RATE, 12),
        (boom(), {(3, VOLUME): GALLONS_8000}, 12),
        (boom(widths=False), RATE | {(each, WIDTH): 3_000 for each in range(4, 8)}, 12),
        (TANKER + SPRAYER, RATE, 6),
        (TANKER + SPRAYER, RATE | {(9, WIDTH): 27_000}, 6),
        (device((1, MACHINE, 0, {GREATEST_WIDTH: 9_000})), RATE, 9),
        (device((1, MACHINE, 0, {GREATEST_WIDTH: 9_000})), RATE | {(1, WIDTH): 7_000}, 7),
        (WINGS, RATE, 10),
        (TWO_BOOMS, {(2, VOLUME): GALLONS_8000, (3, VOLUME): 0}, 6),
    ],
)
def test_the_width_is_that_of_the_part_that_spread(log, read, devices, values, metres):
    log(values)
    assert read(devices)[0].widths.tolist() == [metres] * 4


def test_the_width_of_a_machine_that_stayed_in_the_shed_is_not_borrowed(log, read):
    log(RATE)
    with pytest.raises(InputError, match="how wide"):
        read(device((1, MACHINE, 0, {})) + SPRAYER)


ALL_ON, ALL_OFF, ONE_ON = 0xFFFFFF55, 0xFFFFFF00, 0xFFFFFF40


@pytest.mark.parametrize(
    ("states", "on", "said"),
    [
        ({(2, SECTIONS): [ALL_ON, ALL_OFF, ALL_OFF, ALL_ON]}, [1, 0, 0, 1], ""),
        ({(2, SECTIONS): [ALL_ON, ONE_ON, ALL_OFF, ALL_OFF], (3, STATE): 1}, [1, 1, 0, 0], "only some sections"),
        ({(2, SECTIONS): ALL_ON, (1, STATE): [1, 0, 1, 0]}, [1, 0, 1, 0], ""),
        ({(4, STATE): [0, 0, 1, 1], (5, STATE): 3}, [0, 0, 1, 1], ""),
        ({(1, STATE): [0, 1, 2, 3]}, [0, 1, 1, 1], "an error"),
        ({(1, STATE): [0, 0, 1, 1], (9, STATE): [1, 1, 0, 0]}, [0, 0, 1, 1], ""),
    ],
)
def test_nothing_is_spread_where_the_machine_or_all_its_sections_are_off(log, read, states, on, said):
    log(RATE | states)
    (track,) = read(boom() + SPRAYER)
    assert track.rates == pytest.approx(np.multiply(on, 8_000))
    assert [said in each.message for each in track.warnings] == [True] * bool(said)


@pytest.mark.parametrize(
    ("values", "rate", "unit"),
    [
        ({(1, VOLUME): 0, (1, MASS): TONS_20}, 20, "ton/ac"),
        (RATE | {(1, MASS): TONS_20}, 20, "ton/ac"),
        (RATE | {(1, VOLUME): 0}, 0, "gal/ac"),
    ],
)
def test_the_rate_is_what_was_measured(log, read, values, rate, unit):
    log(values)
    (track,) = read(TANKER)
    assert (track.rates, track.unit) == (pytest.approx([rate] * 4), unit)


def test_a_pass_split_over_three_logs_is_one_track(log, read):
    log(RATE | {(4, WIDTH): 3_000, (5, WIDTH): 3_000})
    log({(6, WIDTH): 3_000, (7, WIDTH): 3_000}, number=2, start=0.5)
    log({(1, STATE): [1, 1, 0, 0]}, number=3, north=None)
    (track,) = read(boom(widths=False))
    assert track.widths[1:].tolist() == [12] * 7
    assert track.rates == pytest.approx([8_000] * 4 + [0] * 4)


@pytest.mark.parametrize("other", [{"start": 60}, {"north": 445_010_000}])
def test_logs_of_another_time_or_place_stay_apart(log, read, other):
    log(RATE)
    log(RATE, number=2, **other)
    assert len(read(TANKER)) == 2


@pytest.mark.parametrize("lack", [{"north": None}, {"fix": 0}])
def test_a_log_with_no_position_says_so_and_holds_up_no_other(log, read, lack):
    log(RATE, **lack)
    with pytest.raises(InputError, match=r"TLG00001\.BIN.*logs no positions"):
        read(TANKER)
    log(RATE, number=2, start=60)
    (track,) = read(TANKER)
    assert [(each.file, "logs no positions" in each.message) for each in track.warnings] == [("TLG00001.BIN", True)]
