"""Install ridelens into .venv, then start it. Needs nothing but Python.

python run.py            open the dashboard
python run.py test       run the tests
python run.py list       anything else goes to the `ridelens` command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless these very requirements are installed already."""
    wanted = (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}{extras}"
    if stamp.exists():
        return
    print("Installing ridelens into .venv. The first time takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; the lines above say why.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("ridelens needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        # Two test processes would only trip over each other's threads.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        return subprocess.call([str(PYTHON), "-m", "pytest", "-n", "2", *arguments[1:]], cwd=ROOT)
    install("")
    try:
        return subprocess.call([str(PYTHON), "-m", "ridelens", *(arguments or ["serve"])])
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
