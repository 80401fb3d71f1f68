"""The shape of the source: no import cycles, one class to a name, one import name to a module."""

import ast
import importlib
import shutil
import subprocess
import sys
import zipfile
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import resolve_name

import networkx as nx
import pytest

from tests.support import ROOT

BESIDE = ("analytics", "data", "pages")
"""The folders that lie beside ridelens/ in a checkout, and inside it when installed."""


def files_in(*folders):
    """The Python files, each once: not through the links in ridelens/."""
    found = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return sorted({path.resolve().relative_to(ROOT.resolve()) for path in found})


def module_name(path):
    parts = [part for part in path.with_suffix("").parts if part != "__init__"]
    return ".".join(["ridelens", *parts] if parts[0] in BESIDE else parts)


@cache
def syntax(path):
    return ast.parse((ROOT / path).read_text("utf-8"))


def name_pattern(argument, package):
    """The module names that an argument of `import_module` can be, with * for what varies."""
    match argument:
        case ast.Constant(value=text):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(name_pattern(part, package) for part in parts)
        case ast.FormattedValue(value=ast.Name(id="__package__")):
            return package
    return "*"


def imported(tree, package, modules):
    """Those of the `modules` that any statement imports, wherever it stands."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                found |= {alias.name for alias in names}
            case ast.ImportFrom(module=module, names=names, level=level):
                origin = resolve_name("." * level + (module or ""), package)
                for alias in names:
                    inner = f"{origin}.{alias.name}"
                    found.add(inner if inner in modules else origin)
            case ast.Call(
                func=ast.Attribute(attr="import_module") | ast.Name(id="import_module"),
                args=[argument, *_],
            ):
                pattern = name_pattern(argument, package)
                # A name that is wholly computed could be anything, so it says nothing.
                if pattern != "*":
                    found |= {name for name in modules if fnmatchcase(name, pattern)}
    return found & set(modules)


@pytest.mark.parametrize(
    "code",
    [
        "import a.b.kind",
        "from a.b import kind",
        "from .b.kind import X",
        "def f():\n    from a.b.kind import X",
        "if TYPE_CHECKING:\n    from a.b.kind import X",
        "importlib.import_module(f'a.{name}.kind')",
        "import_module(f'{__package__}.{name}.kind')",
    ],
)
def test_every_way_to_import_is_counted(code):
    assert imported(ast.parse(code), "a", {"a", "a.b", "a.b.kind"}) == {"a.b.kind"}


def test_no_files_import_each_other_in_a_circle():
    files = {
        module_name(path): path for path in files_in("ridelens", *BESIDE, "benchmarks", "tests")
    }
    graph = nx.DiGraph()
    for name, path in files.items():
        package = module_name(path.with_name("__init__.py"))
        graph.add_edges_from((name, to) for to in imported(syntax(path), package, files) - {name})
    circles = [sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1]
    assert circles == []


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for path in files_in("ridelens", *BESIDE, "benchmarks"):
        for node in ast.walk(syntax(path)):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path.as_posix())
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("name", ["analytics.cache", "data.sql", "pages.start"])
def test_a_module_imported_by_its_folder_names_the_right_way(name):
    with pytest.raises(ImportError, match=f"Import ridelens.{name.split('.')[0]}, not"):
        importlib.import_module(name)


@pytest.mark.parametrize("name", ["ridelens", "tests", "benchmarks", "app", "run"])
def test_the_rest_of_the_checkout_is_not_inside_the_package(name):
    with pytest.raises(ModuleNotFoundError, match=f"No module named 'ridelens.{name}'"):
        importlib.import_module(f"ridelens.{name}")


@pytest.fixture
def unzipped(tmp_path):
    """The checkout as Windows or a zip gives it: each link is a text file that holds its target."""
    copy = tmp_path / "checkout"
    for folder in ("ridelens", *BESIDE, ".streamlit"):
        left_out = shutil.ignore_patterns("__pycache__", "secrets.toml", *BESIDE)
        shutil.copytree(ROOT / folder, copy / folder, ignore=left_out)
    for file in ("app.py", "pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, copy)
    for folder in BESIDE:
        (copy / "ridelens" / folder).write_text(f"../{folder}")
    return copy


def python(folder, *arguments):
    ran = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def test_a_checkout_without_links_can_be_imported(unzipped):
    code = "import ridelens.analytics, ridelens.pages, ridelens.data.words as w; print(w.__file__)"
    assert python(unzipped, "-c", code) == str(unzipped / "data" / "words.py")


def test_a_wheel_holds_each_module_once_with_or_without_links(unzipped, tmp_path):
    def packed(checkout, out):
        python(checkout, "-m", "hatchling", "build", "-t", "wheel", "-d", out)
        with zipfile.ZipFile(next(out.glob("*.whl"))) as wheel:
            return sorted(wheel.namelist())

    names = packed(ROOT, tmp_path / "with")
    assert names == packed(unzipped, tmp_path / "without")
    modules = [f"ridelens/{path.as_posix()}" for path in files_in(*BESIDE)]
    modules += [path.as_posix() for path in files_in("ridelens") if path.parts[0] == "ridelens"]
    assert [name for name in names if name.endswith(".py")] == sorted([*modules, "ridelens/app.py"])
