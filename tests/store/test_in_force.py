"""Which of the files that were loaded count."""

import datetime as dt

from ridelens.data import loading
from ridelens.data.store import subjects
from tests.building.written import add
from tests.support import load, write

COUNTS = "station,time,count\nA,08:00,50\nA,09:00,60\nB,08:00,70"


def riders(dataset):
    return [(holding.entries, holding.exits) for holding in dataset.facts.holdings]


def day(number, entries=1):
    date = dt.date(2025, 3, number)
    return {"direction": "entries", "number": entries, "first_day": date, "last_day": date}


def test_the_same_bytes_count_twice_only_as_other_riders(workspace):
    def loaded(name, **answers):
        file = write(workspace, COUNTS, name)
        return riders(load(workspace, file, kind="counts", name="x", **answers))

    assert loaded("a.csv", date="2025-03-03", counted="entries") == [(180, 0)]
    assert loaded("b.csv", date="2025-03-03", counted="exits") == [(180, 180)]
    assert loaded("c.csv", date="2025-03-04", counted="entries") == [(360, 180)]
    assert loaded("copy of a.csv", date="2025-03-03", counted="entries") == [(360, 180)]
    assert loaded("c.csv", date="2025-03-05", counted="exits") == [(180, 360)]
    assert len(workspace.open("x").manifest.sources) == 3


def test_a_file_loaded_again_as_another_kind_takes_its_own_place(workspace):
    file = write(workspace, "origin,destination,start,riders\nA,B,2025-03-03 08:00,40")
    assert load(workspace, file, kind="rides", name="x").facts.rides == 40
    corrected = load(workspace, file, kind="flows", name="x", columns={"time": "start"})
    assert (corrected.facts.rides, riders(corrected)) == (0, [(40, 0)])


def test_a_replaced_file_comes_back_with_an_undo(workspace):
    (old,) = add(workspace, "x", "counts", [day(1), day(2)]).manifest.sources
    assert riders(add(workspace, "x", "counts", [day(2, 5)], replaces=old.id)) == [(5, 0)]
    assert riders(loading.undo(workspace, "x")) == [(2, 0)]


def test_undoing_the_middle_of_three_versions_does_not_bring_back_the_first(workspace):
    replaces = ""
    for number in (1, 2, 3):
        dataset = add(workspace, "x", "counts", [day(number, number)], replaces=replaces)
        replaces = dataset.manifest.sources[-1].id
    assert riders(loading.undo(workspace, "x", 2)) == [(3, 0)]
    assert riders(loading.undo(workspace, "x")) == [(1, 0)]


def test_a_namesake_has_the_name_and_some_of_the_days(workspace):
    files = [day(1), day(9)], [day(10), day(19)], [day(9), day(9)]
    first, second, third = (
        source.model_copy(update={"name": "March.csv"})
        for source in add(workspace, "x", "counts", *files).manifest.sources
    )
    assert subjects.namesake(third, [first, second]) == first
    assert subjects.namesake(second, [first]) is None
    assert subjects.namesake(first, [first]) is None
    assert subjects.namesake(third.model_copy(update={"name": "other.csv"}), [first]) is None
