"""Several files in one load: what is read, what is left out, and what is said about it."""

import pytest

from ridelens.data import countries
from ridelens.data.errors import BadSetting, Question
from ridelens.data.intake.answers import Answers
from ridelens.data.intake.opening import Stager
from ridelens.data.intake.planning import Planner
from ridelens.data.intake.readings import TableReader
from ridelens.data.rules import Rules
from tests.support import cli, load, write

RIDES = "start,origin,destination,weather\n2025-03-{:02d} 08:00,A,B,fine\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    (tmp_path / "exports" / "rides.csv").write_text(RIDES.format(10))
    return tmp_path / "exports"


def test_a_dry_run_says_the_same_and_stores_nothing(workspace, folder):
    dry = cli("load", "x", "auto", folder, "--dry-run")
    assert (dry.code, workspace.names()) == (0, [])
    assert "Column not used: weather." in dry.err
    assert dry.err.partition("This was a dry run")[0] in cli("load", "x", "auto", folder).err


def test_many_like_files_are_told_of_in_a_few_lines(workspace, folder):
    for day in range(11, 23):
        (folder / f"day {day}.csv").write_text(RIDES.format(day))
    told = [line for line in cli("load", "x", "auto", folder).err.splitlines() if line[0] == " "]
    assert "11 more: 13 rows of rides" in told[0]
    assert len(told) < 9
    assert workspace.open("x").facts.rides == 13


@pytest.mark.parametrize("kind", ["auto", "rides"])
def test_what_else_lies_in_a_folder_is_left_out_and_named(workspace, folder, kind):
    (folder / "README.md").write_text("Our exports")
    (folder / "notes.txt").write_text("Exported on Monday\nAsk the depot about gaps\nThank you")
    (folder / "empty.csv").write_text("start,origin\n")
    (folder / "older").mkdir()
    ran = cli("load", "x", kind, folder, "--column", "origin=origin")
    assert (ran.code, workspace.open("x").facts.rides) == (0, 1)
    (line,) = (line for line in ran.err.splitlines() if "Left out" in line)
    assert all(name in line for name in ("README.md", "notes.txt", "empty.csv", "folder older"))


def test_a_table_that_may_hold_riders_is_asked_about(workspace, folder):
    (folder / "extra.csv").write_text("qq,ww,ee\nA,120,80\nB,90,70")
    with pytest.raises(Question) as asked:
        load(workspace, folder)
    assert asked.value.about == "extra.csv"
    dataset = load(workspace, folder, **{"extra.csv:kind": "none"})
    assert "extra.csv" in dataset.manifest.sources[0].notes[-1]


def test_only_the_files_whose_plan_changed_are_read_again(workspace, folder):
    (folder / "next.csv").write_text(RIDES.format(11))
    with workspace.scratch() as scratch:
        tables = Stager(scratch).open([folder], lambda name: None).tables
        planner, reader = Planner((), Rules()), TableReader(scratch)

        def read(answers):
            (drafts,) = planner.plan(tables, lambda name: answers.get(name, Answers()))
            return [ready.folder for ready in reader.read(drafts)]

        before = read({})
        after = read({"rides.csv": Answers(options={"line": "7"})})
        assert (after[0] == before[0], after[1] == before[1]) == (True, False)
        assert not before[1].exists()


@pytest.mark.parametrize(("chosen", "kind"), [(False, "rides"), (True, "stations")])
def test_an_earlier_kind_outlives_a_better_reading_only_if_it_was_chosen(
    workspace, folder, chosen, kind
):
    (earlier,) = load(
        workspace, folder, kind="stations", columns={"station": "origin"}
    ).manifest.loads
    source = earlier.sources[0].model_copy(update={"kind_chosen": chosen, "read_in_format": 1})
    with workspace.scratch() as scratch:
        tables = Stager(scratch).open([folder], lambda name: None).tables
        planner = Planner([earlier.model_copy(update={"sources": (source,)})], Rules())
        assert planner.plan(tables, lambda name: Answers())[0][0].plan.kind == kind


def test_names_that_are_not_utf_8_are_shown_as_they_were_read(workspace):
    stops = write(workspace, "station,name\n1,Łódź Fabryczna".encode("cp1250"))
    ran = cli("load", "x", "stations", stops, "--set", "encoding=cp1250")
    assert "Central European: Łódź Fabryczna" in ran.err


def test_a_country_is_advised_until_one_is_set(folder):
    assert 'ridelens rules "my city" --set country=' in cli("load", "my city", "auto", folder).err
    assert "No country" not in cli("load", "y", "auto", folder, "--set", "country=IL").err


def test_a_country_has_one_zone_if_its_clocks_agree():
    zones = [countries.only_zone(code) for code in ("DE", "KR", "US", "ES", "")]
    assert zones == ["Europe/Berlin", "Asia/Seoul", "", "", ""]
    assert countries.regions("US")["US-NJ"] == "New Jersey"


def test_a_refused_rule_is_named_for_flags_and_by_its_label():
    with pytest.raises(BadSetting, match=r"^holidays cannot be") as refused:
        Rules().with_text({"holidays": "2025-12-24, Christmas"})
    assert refused.value.labelled == (
        "“More holidays” cannot include Christmas: it must be a date, written like 2025-12-24."
    )
