"""A file with the name and period of a loaded one."""

import pytest

from ridelens.data import loading
from ridelens.data.errors import InputError, Question
from tests.support import load, rides_of, write


def rides(days, station="A"):
    rows = (f"c{day},2025-03-{day:02d} 08:00:30,{station},B" for day in days)
    return "\n".join(["card,start,origin,destination", *rows])


@pytest.fixture
def again(workspace):
    load(workspace, write(workspace, rides(range(10, 15)), "export.csv"), name="x")
    return lambda text, **said: load(
        workspace, write(workspace, text, "export.csv"), name="x", **said
    )


@pytest.mark.parametrize(
    ("days", "total"), [(range(10, 20), 10), (range(13, 20), 10), (range(20, 25), 10)]
)
def test_a_longer_or_a_later_export_is_loaded_unasked(again, days, total):
    assert again(rides(days)).facts.rides == total


def test_a_file_that_has_dropped_rows_is_asked_about_and_nothing_changes(workspace, again):
    with pytest.raises(Question) as asked:
        again(rides([10, 12, 14]))
    assert (asked.value.option, len(workspace.open("x").manifest.loads)) == ("replace", 1)


def test_times_that_were_shifted_past_midnight_are_no_later_export(again):
    with pytest.raises(Question, match="take that file's place"):
        again(rides(range(9, 14)).replace("08:00", "23:00"))


def test_rows_dropped_by_the_third_version_are_asked_about_too(again):
    again(rides(range(10, 16)))
    with pytest.raises(Question, match="take that file's place"):
        again(rides([10, 15]))


def test_a_replaced_file_comes_back_with_an_undo(workspace, again):
    assert rides_of(again(rides([10, 14], "C"), replace=True), "origin") == [("C",), ("C",)]
    assert loading.undo(workspace, "x").facts.rides == 5


def test_both_are_kept_if_the_user_says_so_and_that_is_not_remembered(again):
    assert again(rides(range(10, 15)).replace("\nc", "\nd"), replace=False).facts.rides == 10
    with pytest.raises(Question, match="take that file's place"):
        again(rides(range(10, 15)).replace("\nc", "\ne"))


def test_counts_that_were_mended_are_loaded_unasked(workspace):
    counts = "time,station,entries\n2025-03-10 07:00,A,{}\n2025-03-10 08:00,A,20"
    load(workspace, write(workspace, counts.format(999)), name="c")
    mended = load(workspace, write(workspace, counts.format(10)), name="c")
    assert (mended.facts.holdings[0].entries, len(mended.manifest.sources)) == (30, 1)


def test_an_official_total_below_the_rides_is_refused_in_a_load_and_as_a_rule(workspace, again):
    with pytest.raises(InputError, match="3, is below the 6"):
        again(rides([20]), official_total=3)
    with pytest.raises(InputError, match="3, is below the 5"):
        loading.change_rules(workspace, "x", lambda rules: rules.changed(official_total=3))
    assert workspace.open("x").rules.official_total == 0
