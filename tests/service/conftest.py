import pytest

from tests.support import load, real


@pytest.fixture(scope="session")
def bart(shelf):
    files = ("bart_gtfs.zip", "od_weekday_201810.csv")
    return load(shelf, *(real(f"network/bart/{name}") for name in files))


@pytest.fixture(scope="session")
def bart_with_hours(shelf):
    files = ("bart_gtfs.zip", "od_weekday_201810.csv", "station_hours_weekday_201810.csv")
    return load(shelf, *(real(f"network/bart/{name}") for name in files), capacity=1000)
