"""Lets a checkout be imported under the same names as the installed package.

Installed, analytics/, data/ and pages/ lie inside ridelens/. In a checkout they lie beside it, and
ridelens/ holds a symbolic link to each for mypy and editors. Python does not rely on those links,
because a zip or a Windows checkout turns them into text files.
"""

from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PACKAGES = ("ridelens.analytics", "ridelens.data", "ridelens.pages")


@dataclass(frozen=True)
class CheckoutFinder:
    """An entry for `sys.meta_path` that finds the PACKAGES, and nothing else, under `root`."""

    root: Path

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self.root)]) if name in PACKAGES else None
