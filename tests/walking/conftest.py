import pytest

from ridelens.analytics.walking import training
from ridelens.analytics.walking.analysis import Walking
from ridelens.data.loading import load_files
from tests.support import real


@pytest.fixture(scope="session")
def grand_central(shelf):
    return Walking.of(load_files(shelf, "grand-central", "auto", [real("tracks/grand-central")]))


@pytest.fixture(scope="session")
def model(demo):
    return training.train(Walking.of(demo).routed, dataset="demo", cell_m=0.4, trials=3)
