"""The size of the Beijing study: 150 million rides, 12 million cards, 7,000 stops."""

import shutil

from benchmarks.bench import Bench
from benchmarks.large_city import write_city

BY_NAME_ONLY = True
"""It takes half an hour, so it runs only when named."""

RIDES, CARDS, FREE_GB = 150_000_000, 12_000_000, 50
STEPS = {
    "trips": "by_rides",
    "regularity": "summary",
    "areas": "totals",
    "patterns": "patterns",
    "segments": "segments",
}


def run(bench: Bench) -> None:
    bench.folder.mkdir(parents=True, exist_ok=True)
    if not bench.workspace.has("beijing"):
        if (free := shutil.disk_usage(bench.folder).free / 1e9) < FREE_GB:
            raise SystemExit(f"This needs {FREE_GB} GB of free disk, and there are {free:.0f}.")
        files = write_city(bench.folder / "beijing", CARDS, RIDES)
        try:
            took, memory = bench.command("load", "beijing", "auto", files)
        finally:
            shutil.rmtree(files)
        rides = bench.workspace.open("beijing").facts.rides
        bench.report(f"`load`, {rides:,} rides from one CSV file", f"{took:.0f} s, {memory:.1f} GB")
    for analysis, table in STEPS.items():
        took, memory = bench.command("run", "beijing", analysis, "--table", table)
        bench.report(f"`{analysis}`", f"{took:.0f} s, {memory:.1f} GB")
