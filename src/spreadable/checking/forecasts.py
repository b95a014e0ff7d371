"""The forecasts that a farm has kept, as facts of its applications."""

from spreadable.farm.contents import Contents
from spreadable.judging.known import Known


def with_forecasts(known: Known, farm: Contents) -> Known:
    return known
