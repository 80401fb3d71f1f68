"""Install ridelens into .venv, then start it. Needs nothing but Python.

python run.py            open the dashboard
python run.py test       run the tests
python run.py list       anything else goes to the `ridelens` command
"""

import hashlib
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = {
    ("Windows", "AMD64"): "x86_64-pc-windows-msvc",
    ("Darwin", "arm64"): "aarch64-apple-darwin",
    ("Linux", "x86_64"): "x86_64-manylinux_2_28",
}
"""Where every library comes ready-made, with uv's name for each. `.ci/wheels.py` checks that."""


def lacking_wheels(system: str, machine: str, python: str) -> str:
    """Why some libraries would have to be compiled here, if so."""
    if (system, machine) not in SYSTEMS:
        return (
            f"Some libraries that ridelens needs are not made for this computer ({system}, {machine}). "
            "They are for Windows and Linux on Intel or AMD processors, and for Macs with Apple silicon."
        )
    if python not in PYTHONS:
        return (
            f"Some libraries that ridelens needs are not made for Python {python} yet. Install Python "
            f"{PYTHONS[-1]}, delete the folder .venv, and run this command with that Python."
        )
    return ""


def install(extras: str) -> None:
    """Install the project, unless these very requirements are installed already."""
    wanted = (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}{extras}"
    if stamp.exists():
        return
    version = ".".join(platform.python_version_tuple()[:2])
    if lacking := lacking_wheels(platform.system(), platform.machine(), version):
        print(f"{lacking} Trying to compile them, which may well fail.", file=sys.stderr)
    print("Installing ridelens into .venv. This is needed only once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")

    def succeeds(*arguments: str) -> bool:
        return not subprocess.call([str(PYTHON), "-m", *arguments], cwd=ROOT, stdout=sys.stderr)

    project = "--editable", f".{extras}"
    # Tests start Python many times over, so compiling every library ahead pays for them.
    uv = "uv", "pip", "install", *["--compile-bytecode"] * bool(extras), *project
    # uv is several times as fast, but only pip knows a mirror or proxy that is set up for pip.
    is_done = succeeds("pip", "install", "--quiet", "uv") and succeeds(*uv)
    if not (is_done or succeeds("pip", "install", *project)):
        sys.exit(f"The installation failed. {lacking or 'The lines above say why.'}")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("ridelens needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        # Test processes would only trip over each other's threads. There are three, since one of them
        # mostly waits for a browser.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        return subprocess.call([str(PYTHON), "-m", "pytest", "-n", "3", *arguments[1:]], cwd=ROOT)
    install("")
    try:
        return subprocess.call([str(PYTHON), "-m", "ridelens", *(arguments or ["serve"])])
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
