"""Check that the requirements resolve to wheels wherever run.py and the README say that they do."""

import itertools
import subprocess
import sys

import run

failed = []
for system, python in itertools.product(run.SYSTEMS.values(), run.PYTHONS):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "requirements.txt"]
    command += ["--only-binary", ":all:", "--python-platform", system, "--python-version", python]
    if subprocess.call(command, cwd=run.ROOT, stdout=subprocess.DEVNULL):
        failed.append(f"Python {python} on {system}")
if failed:
    sys.exit(f"No wheels for: {', '.join(failed)}.")
