"""Whole processes on the command line, and how they grow with ten times the rides."""

import shutil
from dataclasses import replace
from statistics import median

from benchmarks.bench import Bench

ROUNDS = 5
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
    """A machine's pace drifts, so each round has its own copy."""
    tenth = measure(replace(bench, rides=bench.rides // 10))
    rounds = [(bench.copy(), measure(bench)) for _ in range(ROUNDS)]
    bench.report("Copy", f"{median(copy for copy, _ in rounds):.2f} s")
    for step in tenth:
        took, ratios = median(t[step] for _, t in rounds), [t[step] / copy for copy, t in rounds]
        bench.report(
            f"`{step}`",
            f"{took:.1f} s, {median(ratios):.2f} × copy ({min(ratios):.2f} to {max(ratios):.2f}); "
            f"{took / tenth[step]:.1f} × a tenth of the rides",
        )
