import pandas as pd
import pytest

from ridelens.analytics.model import expansion
from ridelens.data import loading, official
from ridelens.data.errors import InputError
from tests.building.feeds import rides
from tests.support import load, records

RIDES = rides(*[("A", "B", "X")] * 3, ("A", "B", "Y"), ("A", None, "Y"))


def totals(**boardings):
    return pd.DataFrame({"line": list(boardings), "boardings": list(boardings.values())})


def test_totals_that_match_no_line_are_reported_and_change_nothing(workspace):
    dataset = load(workspace, RIDES, totals(Red=500, Blue=600))
    assert not expansion.applies(dataset)
    assert "Blue and Red match no line" in expansion.notes(dataset)[0]
    typed = loading.change_rules(
        workspace, dataset.name, lambda old: old.changed(official_total=40)
    )
    assert expansion.weights(typed).weight.tolist() == [10, 10]


def test_a_listed_line_without_rides_keeps_its_share_of_the_total(workspace):
    dataset = load(workspace, RIDES, "station,line\nA,Z", totals(Z=60), official_total=100)
    assert expansion.weights(dataset).official.tolist() == [30, 10, 60]


def test_rows_count_by_their_riders(workspace):
    dataset = load(workspace, RIDES.assign(riders=[1, 2, 7, 4, 6]), totals(X=50, Y=20))
    assert records(expansion.weights(dataset)) == [("X", 10, 10, 50, 5), ("Y", 10, 4, 20, 5)]


@pytest.mark.parametrize(
    ("files", "typed", "message"),
    [
        ([], 4, "total, 4, is below the 5 recorded rides"),
        ([totals(X=2)], 0, "line X, 2, is below its 3 recorded rides"),
        (["boardings\n4"], 0, "total, 4, is below the 5 recorded rides"),
        ([totals(X=30)], 31, "total, 31, is below the 32 of"),
    ],
)
def test_a_total_below_the_recorded_rides_is_refused(workspace, files, typed, message):
    with pytest.raises(InputError, match=message):
        load(workspace, RIDES, *files, official_total=typed)


def test_rides_that_overtake_a_total_load_and_are_not_expanded(workspace):
    before = load(workspace, RIDES, official_total=5)
    assert expansion.applies(before)
    after = load(
        workspace, RIDES.assign(start=RIDES.start + pd.Timedelta(days=1)), name=before.name
    )
    official.check(after, before)
    assert (expansion.applies(after), expansion.weights(after).empty) == (False, True)
    assert expansion.notes(after) == [
        "The official total, 5, is below the 10 recorded rides. So nothing is expanded."
    ]
