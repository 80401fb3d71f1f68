"""python -m benchmarks [NAME...]: every module here that has a `run(bench)`, or those named."""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from benchmarks.bench import Bench

HERE = Path(__file__).parent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*")
parser.add_argument("--rides", type=int, default=9_000_000)
parser.add_argument("--keep", type=Path, help="make the data in this folder, and keep it there")
arguments = parser.parse_args()
real = Path(os.environ.get("RIDELENS_REAL_DATA", HERE.parent.parent / "shared" / "data"))
found = [module.name for module in pkgutil.iter_modules([str(HERE)]) if module.name[0] != "_"]

with tempfile.TemporaryDirectory() as temporary:
    bench = Bench((arguments.keep or Path(temporary)).resolve(), arguments.rides, real)
    for name in arguments.names or found:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "run") and (arguments.names or not hasattr(module, "BY_NAME_ONLY")):
            print(f"\n| {name} | |\n|---|---|")
            module.run(bench)
