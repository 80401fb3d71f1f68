"""A dashboard in a process of its own, for benchmarks and browser tests."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from ridelens import APP


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port: int) -> bool:
    try:
        urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health", timeout=5).close()
    except OSError:
        return False
    return True


@contextmanager
def serving(
    home: Path,
    command: Sequence[object] = (),
    cwd: Path = APP.parent,
    env: dict[str, str] | None = None,
    port: int = 0,
) -> Iterator[str]:
    """Yield the address of a dashboard on this workspace. `command` ends in its flag for the port."""
    port = port or free_port()
    command = command or [sys.executable, "-m", "ridelens", "serve", "--port"]
    env = {
        **os.environ,
        "RIDELENS_HOME": str(home),
        "STREAMLIT_SERVER_HEADLESS": "true",
        **(env or {}),
    }
    with subprocess.Popen([*map(str, command), str(port)], cwd=cwd, env=env) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, "the server stopped"
                if answers(port):
                    break
                time.sleep(0.15)
            yield f"http://localhost:{port}"
        finally:
            server.kill()


def server_process() -> psutil.Process:
    (server,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())
    return server


def peak() -> str:
    """The most memory that the dashboard has held, as Linux counts it."""
    status = Path(f"/proc/{server_process().pid}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e9:.2f} GB"
