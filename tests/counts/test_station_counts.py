import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import counts_of, lines_at
from ridelens.analytics.model.counts.week import Week
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.data.errors import CannotAnswer
from tests.counts import cities
from tests.counts.made_up import network, on
from tests.support import load


def counts(dataset, **settings):
    return counts_of(Profiles.of(dataset, **settings).selection)


def test_overlapping_files_count_once_and_the_newest_holds(workspace):
    rows = network(each=1, days=6)
    later = rows[on(rows, 3, 4, 5)].assign(entries=lambda r: r.entries + 1, line="Red")
    load(workspace, rows[on(rows, 0, 1, 2, 3)], name="a")
    load(workspace, later, name="a")
    found = counts(load(workspace, later, name="a"))
    assert found.values.sum((1, 2, 3)).tolist() == [
        rows.entries.sum() + len(later),
        rows.exits.sum(),
    ]


def test_files_of_different_lines_add_up(workspace):
    rows = network(each=1, days=1)
    found = counts(load(workspace, rows.assign(line="Red"), rows.assign(line="Blue")))
    assert found.values[0].sum() == 2 * rows.entries.sum()


def test_counts_meet_the_list_by_id_name_or_code(workspace):
    stations = """
        station,name,lat,lon,line
        007,Quay,50.1,4.1,Red
        S2,Église,50.2,4.2,Red
        S3,Mill,50.3,4.3,Blue
        (0450) Old name,Park,50.4,4.4,Blue"""
    spelled = ["7", "eglise", "S2", "Mill (North)", "(0450) New name", "Nowhere"]
    rows = pd.DataFrame({"station": spelled, "time": "2025-03-03 08:00:00", "entries": 5})
    dataset = load(workspace, stations, rows)
    found = counts(dataset)
    assert found.stations.lat.fillna(0).to_dict() == {
        "7": 50.1, "S2": 50.2, "Mill (North)": 50.3, "(0450) New name": 50.4, "Nowhere": 0
    }  # fmt: skip
    assert found.stations["name"][["7", "S2"]].tolist() == ["Quay", "Église"]
    assert (
        dict(lines_at(Profiles.of(dataset).selection.source).to_numpy())["Mill (North)"] == "Blue"
    )


def test_the_line_tells_namesakes_apart(workspace):
    stations = "station,line,lat,lon\nMill,East,50.9,4.9\nMill,West,50.1,4.1"
    rows = "station,line,time,entries\nMill,West,2025-03-03 08:00,5"
    assert counts(load(workspace, stations, rows)).stations.lat.tolist() == [50.1]


def test_rides_enter_when_they_start_and_leave_when_they_end(workspace):
    rides = """
        start,end,origin,destination,rider_type
        2025-03-03 08:50:00,2025-03-03 09:10:00,A,B,Adult
        2025-03-04 00:30:00,2025-03-04 00:40:00,B,A,Child"""
    dataset = load(workspace, rides)
    found = counts(dataset)
    cells = [(d, s, found.hours[h]) for d, s, _, h in np.argwhere(found.values)]
    assert (cells, len(found.days)) == ([(0, 0, 8), (0, 1, 24), (1, 0, 24), (1, 1, 9)], 1)
    assert counts(dataset, rider_types=("Child",)).values.sum() == 2
    assert counts(dataset, hours=(8,)).values.sum() == 1
    with pytest.raises(CannotAnswer, match="no counts"):
        counts(dataset, counted_from="counts")


def test_closed_cut_and_missing_days_are_gaps_but_quiet_and_unserved_ones_are_not():
    types = np.arange(28) % 7
    values = np.full((1, 6, 28, 10), 100.0)
    values[0, 0, 3:20] = 0
    values[0, 1, 8, 5:] = 0
    values[0, 2, 9] = np.eye(10)[0]
    values[0, 3, types == 6] = 0
    values[0, 4] = np.outer(np.arange(28) % 3 == 0, np.eye(10)[0])
    values[0, 5, types == 1, 1:] = 0
    values[0, :, 24] = 0
    found = [
        np.flatnonzero(days).tolist() for days in gaps.find(values, types, Week().classes(types))[0]
    ]
    assert found == [[*range(3, 20), 24], [8, 24], [9, 24], [24], [24], [24]]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(
    arrays(float, (3, 5, 2), elements=st.sampled_from([np.nan, 0, 1, 2.5, 40])), st.integers(0, 2)
)
def test_mean_and_median_are_numpys(values, axis):
    np.testing.assert_allclose(gaps.median(values, axis), np.nanmedian(values, axis))
    np.testing.assert_allclose(gaps.mean(values, axis), np.nanmean(values, axis))


def test_seouls_workbooks_as_they_are(shelf):
    found = counts(cities.seoul(shelf))
    assert found.values.sum((1, 2, 3), dtype=float).tolist() == [593_034_734, 593_612_968]
    assert found.values.shape[1:3] == (242, 122)
    assert found.values[0, :, -1, found.hours.tolist().index(24)].sum() == 278_703
