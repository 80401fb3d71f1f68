"""An answer belongs to the file that it was asked about, and is shown when it is reused."""

import shlex

import pytest

from ridelens.cli.flags import flag
from ridelens.data.errors import InputError, Question
from ridelens.data.intake.answers import names_table
from ridelens.data.loading import load_files
from tests.support import cli, load, rides_of, write

AMBIGUOUS = "start,origin\n01/02/2025 08:00,{}"


def fares(day):
    return "card,time,station,fare\n" + "".join(
        f"c{n},2025-03-{day} 08:0{n},A,0\nc{n},2025-03-{day} 08:3{n},B,2.5\n" for n in range(4)
    )


def suggested(ran, answer):
    """The flags of the line that offers this answer, as a shell splits them."""
    assert ran.code == 2, ran.err
    line = next(line for line in ran.err.splitlines() if line.startswith("  --") and answer in line)
    return shlex.split(line.partition("  (")[0])


def days(dataset):
    return rides_of(dataset, "origin, day::TEXT")


@pytest.mark.parametrize("name", ["a.csv", "R&D 100% $final!=2.csv", "-a [1].csv"])
def test_the_suggested_flag_answers_for_one_file_alone(workspace, name):
    files = write(workspace, AMBIGUOUS.format("A"), name), write(workspace, AMBIGUOUS.format("B"))
    asked = cli("load", "x", "auto", *files)
    assert "rides.csv asks the same" in asked.err
    first = suggested(asked, "day_first")
    second = suggested(cli("load", "x", "auto", *files, *first), "month_first")
    assert second == ["--set", "rides.csv:date_order=month_first"]
    assert cli("load", "x", "auto", *files, *first, *second).code == 0
    assert days(workspace.open("x")) == [("A", "2025-02-01"), ("B", "2025-01-02")]


def test_a_bare_answer_holds_for_all_but_the_files_that_have_their_own(workspace):
    files = [AMBIGUOUS.format(station) for station in "ABC"]
    dataset = load(
        workspace, *files, date_order="day_first", **{"file2.csv:date_order": "month_first"}
    )
    assert days(dataset) == [("A", "2025-02-01"), ("B", "2025-01-02"), ("C", "2025-02-01")]


def test_files_of_one_name_are_told_apart_by_their_folders(workspace, tmp_path):
    for folder in "AB":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "day.csv").write_text("start,origin\n08:00," + folder)
    dates = {"A/day.csv:date": "2025-03-03", "B\\day.csv:date": "2025-03-04"}
    dataset = load_files(workspace, "x", "auto", [tmp_path / "?" / "*.csv"], settings=dates)
    assert days(dataset) == [("A", "2025-03-03"), ("B", "2025-03-04")]


def test_a_role_can_be_given_for_one_file(workspace):
    files = [f"start,origin a,origin b\n2025-03-10 0{n}:00,A{n},B{n}" for n in (7, 8)]
    roles = {"file1.csv:origin": "origin a", "file2.csv:origin": "origin b"}
    assert rides_of(load(workspace, *files, columns=roles), "origin") == [("A7",), ("B8",)]


@pytest.mark.parametrize(
    ("columns", "settings", "cause"),
    [
        ({}, {"other.csv:date_order": "day_first"}, "No file of this load is called other.csv"),
        ({}, {"file1.csv:country": "MX"}, "holds for the whole dataset"),
        ({"file1.csv:origin": "from"}, {}, "file1.csv has no column from"),
        ({}, {"kind": "none"}, "nothing to load"),
    ],
)
def test_an_answer_that_fits_no_file_is_refused(workspace, columns, settings, cause):
    with pytest.raises(InputError, match=cause):
        load(workspace, "start,origin\n2025-03-10 08:00,A", columns=columns, **settings)


def test_a_name_stands_for_the_tables_in_its_workbook_or_zip():
    assert names_table("book.xlsx", "Book.xlsx, sheet May")
    assert names_table("all.zip", "all.zip/in.csv")
    assert not names_table("in.csv", "main.csv")
    assert not names_table("in.csv", "in.csv.gz")


@pytest.mark.parametrize("value", ["A,B", "a b", "R&D", "A=>B", "(x)", "it's", "a;b", "a|b", "a^b"])
def test_flags_are_in_double_quotes_where_any_shell_needs_them(value):
    assert flag("--set", "line", value) == f'--set "line={value}"'


def test_a_column_is_suggested_without_what_shells_expand(workspace):
    path = write(workspace, "start,origin $a,origin $b!\n2025-03-10 08:00,A,B")
    answer = suggested(cli("load", "x", "rides", path), "=origin b")
    assert answer == ["--column", "origin=origin b"]
    assert cli("load", "x", "rides", path, *answer).code == 0
    assert rides_of(workspace.open("x"), "origin") == [("B",)]


def test_a_remembered_answer_is_shown_and_can_be_changed(workspace):
    march = write(workspace, fares(10), "march.csv")
    assert cli("load", "x", "taps", march, "--set", "zero_fare=nothing").code == 0
    april = write(workspace, fares(11), "april.csv")
    ran = cli("load", "x", "auto", april, "--dry-run")
    assert "remembered from march.csv. A fare of zero marks: nothing." in ran.err
    again = shlex.split(ran.err.partition("load again with ")[2].splitlines()[0])
    answer = suggested(cli("load", "x", "auto", april, *again), "zero_fare=entry")
    assert "A fare of zero marks" not in cli("load", "x", "auto", april, *answer).err
    assert workspace.open("x").facts.with_destination == 4


def test_answers_on_which_earlier_files_differ_are_asked_again(workspace):
    answers = {"file1.csv:zero_fare": "nothing", "file2.csv:zero_fare": "entry"}
    load(workspace, fares(10), fares(11), name="x", **answers)
    with pytest.raises(Question, match="zero"):
        load(workspace, write(workspace, fares(12), "next.csv"), name="x")


def test_an_order_of_dates_is_shown_only_where_it_was_needed(workspace):
    load(workspace, "start,origin\n13/01/2025 08:00,A", name="x")
    needed = load(workspace, write(workspace, AMBIGUOUS.format("B"), "b.csv"), name="x")
    assert "Order of day and month: day first" in needed.manifest.sources[-1].notes[-1]
    plain = load(workspace, write(workspace, "start,origin\n14/03/2025 08:00,C", "c.csv"), name="x")
    assert "Order of day" not in "".join(plain.manifest.sources[-1].notes)


def test_roles_without_a_header_are_reused_only_for_values_that_look_the_same(workspace):
    def bare(day, row):
        return "".join(row.format(f"2025-03-{day} 08:0{n}", *"ABCAB"[n : n + 2]) for n in range(4))

    roles = {"start": "column 1", "origin": "column 3", "destination": "column 2"}
    load(workspace, bare(10, "{0},{1},{2}\n"), kind="rides", name="x", columns=roles)
    same = load(workspace, write(workspace, bare(11, "{0},{1},{2}\n"), "same.csv"), name="x")
    assert same.manifest.sources[-1].columns.items() >= roles.items()
    other = write(workspace, bare(12, "{0},{1},adult\n"), "other.csv")
    assert "remembered" not in (ran := cli("load", "x", "auto", other)).err
    assert ran.code == 2 or workspace.open("x").manifest.sources[-1].columns["origin"] != "column 3"


def test_every_lacking_role_is_named_at_once(workspace):
    ran = cli("load", "x", "taps", write(workspace, "p,q,r\n1,x,y\n2,x,y"))
    assert "--column card=NAME --column time=NAME --column station=NAME" in ran.err


def test_roles_that_may_swap_their_columns_are_answered_together(workspace):
    path = write(workspace, "2025-03-17,7,A,B,40\n2025-03-17,7,B,A,25\n2025-03-17,8,A,B,30")
    answer = suggested(cli("load", "x", "flows", path), "origin=column 4")
    assert cli("load", "x", "flows", path, *answer).code == 0
    flows = workspace.open("x").query("SELECT sum(riders) AS n FROM counted WHERE origin = 'B'")
    assert flows.n[0] == 70


def test_a_period_is_not_carried_over_to_the_next_file(workspace):
    load(workspace, "station,entries\nA,100\nB,50", kind="counts", name="x", period="2025-03")
    april = write(workspace, "station,entries\nA,110\nB,60", "next.csv")
    assert "Mar 2025" not in cli("load", "x", "auto", april, "--dry-run").err.partition("x: ")[0]
