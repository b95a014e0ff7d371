import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of legal texts and real public data, which is not part of a clone."""
    if not SHARED.is_dir():
        why = f"needs the legal texts and public data in {SHARED}, which are not distributed"
        (pytest.fail if os.environ.get("SPREADABLE_REQUIRE_SHARED") else pytest.skip)(why)
    return SHARED
