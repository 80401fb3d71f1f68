"""From the README's command in a fresh clone, with nothing downloaded yet, to the first picture."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks import driving
from benchmarks.bench import Bench
from benchmarks.serving import answers, free_port
from ridelens import APP

BY_NAME_ONLY = True


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch, driving.chromium() as browser:
        clone, port = Path(scratch, "clone"), free_port()
        subprocess.run(["git", "clone", "--quiet", APP.parent, clone], check=True)
        fresh = {
            name: f"{scratch}/{name}" for name in ("RIDELENS_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR")
        }
        env = {**os.environ, **fresh, "STREAMLIT_SERVER_HEADLESS": "true"}
        command = [sys.executable, "run.py", "serve", "--port", str(port)]
        began, address = time.perf_counter(), f"http://localhost:{port}"
        with psutil.Popen(command, cwd=clone, env=env, stdout=subprocess.DEVNULL) as started:
            try:
                while started.poll() is None and not answers(port):
                    time.sleep(0.2)
                served = time.perf_counter() - began
                (page := driving.new_page(browser)).goto(address)
                page.wait_for_selector(".map canvas, .js-plotly-plot")
                bench.report("The server answers", f"{served:.0f} s")
                bench.report("The first picture", f"{time.perf_counter() - began:.0f} s")
            finally:
                for process in [*started.children(recursive=True), started]:
                    process.kill()
        files = (path for path in clone.glob(".venv/lib/**/*") if path.is_file())
        bench.report("Installed", f"{sum(path.stat().st_size for path in files) / 1e9:.1f} GB")
