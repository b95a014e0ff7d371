"""Whatever a reader is given, it reads it or raises `InputError`. It never crashes, hangs or exhausts the memory.

The readers run in a process apart. `--thorough` tries 50 times as many inputs.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import pytest
from fuzz.hunting import hunt
from fuzz.readers import TRIES


@pytest.fixture(scope="module")
def apart():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("reader", TRIES, ids=lambda reader: reader.__name__)
def test_a_mangled_input_is_read_or_refused(reader, apart, tmp_path, thorough):
    tries = TRIES[reader] * (50 if thorough else 1)
    hunted = apart.submit(hunt, reader, tries, tmp_path)
    try:
        accepted, faults = hunted.result()
    except BrokenProcessPool:
        pytest.fail(f"The reader hung or died on {tmp_path / 'last'}")
    assert not faults, "\n".join(f"{place}: {message}" for place, message in faults.items())
    assert accepted > tries / 50
