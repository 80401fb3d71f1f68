"""The analyses on a network with a real tariff's 60 fare types, against the demo city of its size."""

import os
import subprocess
import sys
from dataclasses import replace
from unittest import mock

from benchmarks.bench import Bench
from benchmarks.large_city import TARIFF, write_city
from ridelens.data.store.dataset import Dataset

RIDES = 2_000_000
COMMANDS = (
    "patterns --table patterns",
    "segments --table segments",
    "forecast",
    "forecast --table accuracy",
)


def _cpu_seconds(bench: Bench, dataset: Dataset, command: str, *more: object) -> float:
    bench.forget(dataset)
    _, usage = bench.process(command, dataset.name, *more)
    return usage.ru_utime + usage.ru_stime


def run(bench: Bench) -> None:
    demo, folder = replace(bench, rides=RIDES).demo, bench.folder / "tariff"
    grid = bench.loaded("tariff", lambda: write_city(folder, RIDES * 71 // 1000, RIDES, TARIFF))
    steps = {command: ("run", *command.split()) for command in COMMANDS}
    steps["report"] = ("report", "--out", str(bench.folder / "report.html"))
    for name, step in steps.items():
        usual, took = (_cpu_seconds(bench, dataset, *step) for dataset in (demo, grid))
        bench.report(f"`{name}`", f"{took:.0f} CPU s, {took / usual:.1f} × the demo city")

    profiles = ("run", "profiles", "--table", "stations")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            took = _cpu_seconds(bench, grid, *profiles)
            with mock.patch.dict(os.environ, OPENBLAS_NUM_THREADS="1"):
                single = _cpu_seconds(bench, grid, *profiles)
        finally:
            other.kill()
    figure = f"{took:.0f} CPU s, {took / single:.1f} × with one BLAS thread"
    bench.report("`profiles`, while another program holds a core", figure)
