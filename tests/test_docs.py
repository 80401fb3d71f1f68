import re

from ridelens.cli.reference import reference
from tests.support import ROOT, write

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
