"""What every benchmark shares: made-up datasets of any size, a stopwatch, and a yardstick."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.large_city import write_city, write_feed
from ridelens.analytics.engine import cache
from ridelens.analytics.engine.analysis import Analysis, lazy
from ridelens.data import sql
from ridelens.data.demo.generate import write_files
from ridelens.data.loading import load_files
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


@dataclass
class Bench:
    folder: Path
    """Files and datasets are made here once, and found again by later runs."""
    rides: int
    real: Path
    """The real data sets, for the benchmarks that need them."""

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.folder / "home")

    @cached_property
    def files(self) -> Path:
        """The folder with the demo city's rides.csv and stations.csv."""
        folder = self.folder / f"demo-{self.rides}"
        if not folder.exists():
            print(f"Making up {self.rides:,} rides ...", file=sys.stderr)
            write_files(folder, self.rides)
        return folder

    @cached_property
    def demo(self) -> Dataset:
        return self.loaded(f"demo-{self.rides}", lambda: self.files)

    @cached_property
    def large_city(self) -> Dataset:
        """As many rides as the demo, by 71 cards for each 1,000 rides: 639,000 for 9 million."""
        name = f"large-{self.rides}"
        return self.loaded(
            name, lambda: write_city(self.folder / name, self.rides * 71 // 1000, self.rides)
        )

    @cached_property
    def large_city_with_service(self) -> Dataset:
        name, folder = f"served-{self.rides}", self.folder / self.large_city.name
        if not self.workspace.has(name):
            files = [folder / "rides.csv", write_feed(self.folder / name)]
            load_files(self.workspace, name, "auto", files, settings={"capacity": "12"})
        return self.workspace.open(name)

    def forget(self, dataset: Dataset) -> None:
        """Drop all that is cached, in memory and on disk."""
        cache.forget()
        shutil.rmtree(dataset.tables / "results", ignore_errors=True)

    def command(self, *arguments: object) -> tuple[float, float]:
        """The seconds and the peak gigabytes of a whole `ridelens` process."""
        took, usage = self.process(*arguments)
        return took, usage.ru_maxrss * 1024 / 1e9

    def process(self, *arguments: object) -> tuple[float, Any]:
        """The seconds of a whole `ridelens` process, and what `os.wait4` says that it used."""
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "ridelens", *map(str, arguments)],
            env={**os.environ, "RIDELENS_HOME": str(self.workspace.root)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        said = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(said.decode())
        return time.perf_counter() - began, usage

    def loaded(self, name: str, files: Callable[[], Path]) -> Dataset:
        if not self.workspace.has(name):
            load_files(self.workspace, name, "auto", [files()])
        return self.workspace.open(name)

    def copy(self) -> float:
        """The yardstick: the seconds of DuckDB's bare copy of the demo's rides from CSV to Parquet."""
        source, copy = sql.literal(self.files / "rides.csv"), self.folder / "copy.parquet"
        with sql.connect() as con:
            took = seconds(lambda: sql.write_parquet(con, f"FROM read_csv({source})", copy))
        copy.unlink()
        return took

    @cached_property
    def copy_seconds(self) -> float:
        took = median(self.copy() for _ in range(3))
        self.report(f"Bare CSV-to-Parquet copy of {self.rides:,} rides", f"{took:.2f} s")
        return took

    def report(self, what: str, figure: str) -> None:
        print(f"| {what} | {figure} |", flush=True)

    def report_time(self, what: str, took: float) -> None:
        self.report(what, f"{took:.2f} s, {took / self.copy_seconds:.2f} × copy")


def forget_results(analysis: type[Analysis], *steps: Callable[..., object]) -> None:
    """Drop an analysis's own results and those of these steps, and keep what they were made from."""
    members = (member for part in analysis.__mro__ for member in vars(part).values())
    own = (member.compute for member in members if isinstance(member, lazy))
    cache.forget(*own, *steps)
