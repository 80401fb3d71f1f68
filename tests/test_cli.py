import subprocess
import sys

import pytest

from ridelens.analytics import catalog
from tests.support import ROOT, cli, write

RIDES = """
    Kunde,Wann,Ende,Ab,Bis
    007,2025-03-10 08:00:00,2025-03-10 08:10:00,=1+1,B
    008,2025-03-10 09:00:00,2025-03-10 09:00:30,A,B
    """
ROLES = ["--column", "start=Wann", "--column", "origin=Ab", "--column", "destination=Bis"]


@pytest.fixture
def loaded(workspace):
    ran = cli("load", "x", "rides", write(workspace, RIDES), *ROLES)
    assert (ran.code, ran.out) == (0, "")
    return ran


def test_a_load_says_how_it_read_and_what_it_kept(loaded):
    assert "UTF-8 text" in loaded.err
    assert "card=Kunde" in loaded.err
    assert "Of 2 rows read, 1 was kept" in loaded.err
    assert "too short" in loaded.err
    assert cli("list").out == "x: 1 ride, 10 Mar 2025\n"


def test_a_table_is_csv_and_nothing_else(loaded):
    assert (
        cli("run", "x", "quality", "--table", "funnel").out
        == "step,rows\nread,2\ntoo short,1\nkept,1\n"
    )
    assert cli("run", "x", "overview", "--table", "od").table.origin[0] == "=1+1"


def test_files_for_spreadsheets_hold_no_formula(loaded, tmp_path):
    assert cli("run", "x", "overview", "--out", tmp_path / "out").code == 0
    assert {path.stem for path in (tmp_path / "out").iterdir()} == set(
        catalog.find("overview").tables()
    )
    assert "\n'=1+1,B," in (tmp_path / "out" / "od.csv").read_text()


def test_a_rule_holds_for_one_run_or_is_stored(loaded):
    def rides(*flags):
        return cli("run", "x", "overview", "--table", "totals", *flags).table.rides[0]

    assert (rides("--set", "min_seconds=0"), rides()) == ("2", "1")
    assert "min_seconds=0" in cli("rules", "x", "--set", "min_seconds=0").out
    assert rides() == "2"


def test_merge_undo_and_delete(loaded, workspace):
    cli("load", "x", "stations", write(workspace, "station\n=1+1\nB Station\n(b)"))
    assert cli("merge", "x", "--sure").code == 0
    assert cli("run", "x", "overview", "--table", "od").table.destination[0] == "(b)"
    assert "Load 2" in cli("list", "x").out
    assert cli("undo", "x").code == 0
    assert "Load 2" not in cli("list", "x").out
    assert cli("delete", "x", "--yes").code == 0
    assert workspace.names() == []


def test_the_demo_scales_and_its_files_load_to_the_same_rides(tmp_path):
    assert cli("demo", "small", "--rides", 3000, "--seed", 5, "--csv", tmp_path / "csv").code == 0
    assert cli("load", "copy", "auto", tmp_path / "csv").code == 0
    first, second = (
        cli("run", name, "overview", "--table", "od").out for name in ("small", "copy")
    )
    assert first == second
    assert "small: 3,000 rides" in cli("list").out
    assert "(made up)" in cli("list").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run nowhere overview", "There is no dataset called nowhere. There are: x."),
        ("run x nothing", "There is no analysis nothing"),
        ("run x overview --table nothing", "overview has no table nothing"),
        ("run x patterns --set threshold=2", "threshold cannot be 2"),
        ("run x patterns --set threshold=nan", "threshold cannot be nan"),
        ("run x patterns --set treshold=0.2", "There is no setting treshold"),
        ("run x patterns --set threshold", "has no equals sign"),
        ("run x overview --set from_date=2025-04-01 --set to_date=2025-03-01", "lies after"),
        ("rules x --set country=Narnia", "country code"),
        ("load x rides missing.csv", "There is no file or folder missing.csv"),
        ("load x bananas README.md", "There is no kind bananas"),
        ("serve --host 0.0.0.0", "sign-in"),
    ],
)
def test_bad_input_exits_2_with_its_cause(loaded, arguments, cause):
    ran = cli(*arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


def test_a_question_names_the_flag_that_answers_it(workspace):
    ran = cli("load", "x", "rides", write(workspace, "start,origin\n01/02/2025 08:00,A"))
    assert ran.code == 2
    assert "--set date_order=day_first  (1 Feb 2025)" in ran.err


def test_the_command_starts_without_heavy_libraries():
    script = (
        "import sys, ridelens.cli.main; print({'pandas', 'duckdb', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"
