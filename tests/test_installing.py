import ast
import re
import sys
from importlib.metadata import packages_distributions

import pytest

import run
from tests.support import ROOT


@pytest.mark.parametrize(
    ("computer", "says"),
    [
        (("Darwin", "x86_64", "3.13"), "Macs with Apple silicon"),
        (("Windows", "AMD64", "3.15"), "Install Python 3.14"),
        (("Linux", "x86_64", "3.11"), "^$"),
    ],
)
def test_a_computer_without_wheels_is_told_why(computer, says):
    assert re.search(says, run.lacking_wheels(*computer))


def test_the_readme_names_the_pythons_that_are_checked():
    assert f"{run.PYTHONS[0]} to {run.PYTHONS[-1]}" in (ROOT / "README.md").read_text("utf-8")


def test_every_library_that_is_imported_is_declared():
    lines = (ROOT / "requirements.txt").read_text().lower()
    declared = {*re.findall(r"(?m)^[a-z][\w-]*", lines), "pyspark", "py4j", "ridelens"}
    imported = set()
    for folder in ("ridelens", "analytics", "data", "pages"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.split(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module:
                    imported.add(node.module.split(".")[0])
    homes = packages_distributions()
    assert [
        name
        for name in sorted(imported - sys.stdlib_module_names)
        if declared.isdisjoint(home.lower().replace("_", "-") for home in homes.get(name, [name]))
    ] == []
