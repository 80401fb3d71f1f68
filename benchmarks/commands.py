"""Whole processes on the command line, and how they grow with ten times the rides."""

import shutil
from dataclasses import replace

from benchmarks.bench import Bench

ANALYSES = {"patterns": "patterns", "regularity": "summary", "segments": "segments"}


def measure(bench: Bench) -> dict[str, float]:
    name = "commands"
    if bench.workspace.has(name):
        bench.workspace.delete(name)
    took = {"load": bench.command("load", name, "auto", bench.files)[0]}
    for analysis, table in ANALYSES.items():
        shutil.rmtree(bench.workspace.open(name).tables / "results", ignore_errors=True)
        took[analysis] = bench.command("run", name, analysis, "--table", table)[0]
    bench.workspace.delete(name)
    return took


def run(bench: Bench) -> None:
    tenth = measure(replace(bench, rides=bench.rides // 10))
    for step, took in measure(bench).items():
        ratios = f"{took / bench.copy_seconds:.1f} × copy; {took / tenth[step]:.1f} × a tenth of the rides"
        bench.report(f"`{step}`", f"{took:.1f} s, {ratios}")
