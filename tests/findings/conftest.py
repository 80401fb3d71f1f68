import numpy as np
import pytest

from ridelens.data.demo.generate import make_demo
from tests.support import load

COLUMNS = 'card, start, "end", origin, destination, line, rider_type'


@pytest.fixture(scope="session")
def town(shelf):
    """A smaller demo city."""
    return make_demo(shelf, "findings", rides=60_000, seed=3)[0]


@pytest.fixture(scope="session")
def rides(town):
    return town.query(f"SELECT {COLUMNS} FROM rides ORDER BY ALL")


@pytest.fixture(scope="session")
def stops(town):
    return town.query("""
        SELECT station, name, lat, lon, line, position FROM stations JOIN stops USING (station)
        ORDER BY line, position""")


@pytest.fixture(scope="session")
def shuffled(shelf, rides, stops):
    """Each ride has the card, the fare type and the stations of a random other."""
    random, mixed = np.random.default_rng(0), rides.copy()
    for columns in (["card"], ["rider_type"], ["origin", "destination", "line"]):
        mixed[columns] = rides[columns].to_numpy()[random.permutation(len(rides))]
    return load(shelf, mixed, stops)
