"""However the dashboard is started, it is private, and a link to any page works at once."""

import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks.serving import serving
from tests.support import ROOT


def listening_on(address):
    port = urlsplit(address).port
    sockets = (s for child in psutil.Process().children(True) for s in child.net_connections())
    return {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == port}


def check_first_visit(tab, address):
    tab.open(f"{address}/overview").sees("Made-up data").sees("400,000 rides")
    assert (
        tab.page.get_by_test_id("stTopNavLink").filter(visible=True).first.inner_text().strip()
        == "Start"
    )
    assert listening_on(address) == {"127.0.0.1"}
    assert not tab.outside


def test_plain_streamlit_run_from_another_folder_on_a_first_start(tab, workspace, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port"]
    with serving(workspace.root, command, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}) as address:
        check_first_visit(tab, address)


@pytest.fixture
def installed(tmp_path):
    """A Python that has ridelens from a wheel, with this one's libraries but not its checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "venv"})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"ridelens"}
        wheel.extractall(paths["purelib"])
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "python")


def test_a_wheel_serves_outside_the_checkout(tab, workspace, installed, tmp_path):
    command = [installed, "-m", "ridelens", "serve", "--port"]
    with serving(workspace.root, command, cwd=tmp_path, env={"PYTHONPATH": ""}) as address:
        check_first_visit(tab, address)
        tab.go_to("Start").sees("travel patterns cover")
