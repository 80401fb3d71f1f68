"""Check that the requirements resolve to wheels wherever run.py and the README say that they do."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import run


def fails(target: tuple[str, str]) -> bool:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "requirements.txt"]
    command += ["--only-binary", ":all:", "--python-platform", target[0]]
    command += ["--python-version", target[1]]
    return bool(subprocess.call(command, cwd=run.ROOT, stdout=subprocess.DEVNULL))


targets = list(itertools.product(run.SYSTEMS.values(), run.PYTHONS))
with ThreadPoolExecutor(4) as pool:
    failed = list(itertools.compress(targets, pool.map(fails, targets)))
if failed:
    sys.exit(
        "No wheels for: " + ", ".join(f"Python {python} on {system}" for system, python in failed)
    )
