import pytest

from spreadable.planning.year import plan


@pytest.fixture(autouse=True)
def _one_day(monkeypatch):
    """All that reads a plan does so on the day that it was made."""
    for module in ("planning.plan_progress", "planning.job_sheets", "auditing.checked_log"):
        monkeypatch.setattr(f"spreadable.{module}.today", plan.today)
