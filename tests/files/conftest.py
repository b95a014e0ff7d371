"""Every table in these tests is made up, but for the public diary that `shared` holds."""

import pytest

from spreadable.files.tables.log_reader import read_log


@pytest.fixture
def saved(tmp_path):
    def save(content, name="log.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def log(saved):
    """Reads a text file, given as its lines."""

    def read(*lines, **columns):
        (records,) = read_log(saved("\n".join(lines) + "\n"), columns)
        return records

    return read
