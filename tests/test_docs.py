import re
import shutil
import subprocess
import sys

import pandas as pd

import ridelens
from ridelens.cli.reference import reference
from tests.support import ROOT, load, records, write

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_the_reference_is_what_the_declarations_say():
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == reference()


def test_links_lead_somewhere():
    links = [
        (page, to)
        for page in PAGES
        for to in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert [to for page, to in links if not (page.parent / to).exists()] == []


def test_the_python_example_runs(workspace, monkeypatch, capsys):
    path = write(workspace, "start,origin,destination\n2025-03-03 08:01,A,B", "exports/rides.csv")
    monkeypatch.chdir(path.parent.parent)
    exec(
        re.search(
            r"```python\n(.*?)```", (ROOT / "docs" / "command-line.md").read_text("utf-8"), re.S
        )[1]
    )
    assert "travel pattern" in capsys.readouterr().out


def test_the_analysis_in_the_architecture_runs_is_sent_and_has_a_page(workspace, tmp_path):
    copy = tmp_path / "checkout"
    for folder in ("ridelens", "analytics", "data", "pages", ".streamlit"):
        left_out = shutil.ignore_patterns("__pycache__", "analytics", "data", "pages")
        shutil.copytree(ROOT / folder, copy / folder, ignore=left_out)
    manual = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", manual, re.S))
    files["analytics/durations/__init__.py"] = ""
    files["app.py"] = (ROOT / "app.py").read_text().replace("pages/start.py", "pages/durations.py")
    for name, code in files.items():
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text(code, "utf-8")
    minutes = [3] * 9 + [7] * 6 + [12] * 5 + [40]
    rides = [f"2025-03-03 08:01,2025-03-03 08:{1 + n:02d},A" for n in minutes]
    load(workspace, "\n".join(["start,end,origin", *rides]), name="city")
    script = """
import ridelens
from streamlit.testing.v1 import AppTest
ridelens.write_report(ridelens.Workspace.default().open("city"), "city.xlsx")
print([each.proto.body for each in AppTest.from_file(ridelens.APP, default_timeout=90).run().get("html")])
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=copy, capture_output=True, text=True)
    assert "43% of rides take 0 to 5 minutes." in ran.stdout, ran.stderr
    assert "Rides by their length" in ran.stdout and "Something went wrong" not in ran.stdout
    sent = pd.read_excel(copy / "city.xlsx", "durations bands")
    assert records(sent) == [(0, 9), (5, 6), (10, "withheld"), (40, "withheld")]


def test_the_released_python_names_still_work():
    from ridelens.analytics.patterns.analysis import Patterns
    from ridelens.data.errors import RidelensError
    from ridelens.data.loading import load_files
    from ridelens.data.store.workspace import Workspace

    for released in (Patterns, RidelensError, load_files, Workspace):
        assert getattr(ridelens, released.__name__) is released
