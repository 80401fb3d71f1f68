import os

import pytest
from hypothesis import HealthCheck, Phase, settings

from ridelens.data.demo.generate import make_demo
from ridelens.data.loading import load_files
from ridelens.data.store.workspace import Workspace
from tests.support import real

settings.register_profile(
    "ridelens",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    max_examples=int(os.environ.get("EXAMPLES", 24)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("ridelens")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """An empty workspace, which is also the default one: no test can touch a user's own."""
    monkeypatch.setenv("RIDELENS_HOME", str(tmp_path / "home"))
    return Workspace.default()


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """The workspace of the datasets that many tests read, and none changes."""
    return Workspace(tmp_path_factory.mktemp("shelf"))


@pytest.fixture(scope="session")
def demo_and_truth(shelf):
    return make_demo(shelf)


@pytest.fixture(scope="session")
def demo(demo_and_truth):
    return demo_and_truth[0]


@pytest.fixture(scope="session")
def mibici(shelf):
    return load_files(shelf, "mibici", "auto", [real("taps/mibici")])


@pytest.fixture(scope="session")
def citibike(shelf):
    return load_files(shelf, "citibike", "auto", [real("taps/citibike-jc")])
