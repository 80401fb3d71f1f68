import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.patterns import narrowing, usage
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.workspace import Workspace
from tests.patterns.test_analysis import made_rides
from tests.support import load

DATES = st.dates(dt.date(2025, 3, 1), dt.date(2025, 3, 18))


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    rides = made_rides(2, 400)
    rides.loc[::7, "rider_type"] = None
    rides["riders"] = np.resize([1, 2.5, 0, 0.1], len(rides))
    return Patterns.of(load(Workspace(tmp_path_factory.mktemp("home")), rides)).selection


@settings(max_examples=30)
@given(
    st.lists(DATES, min_size=2, max_size=2).map(sorted) | st.just([None, None]),
    st.lists(DATES.map(str), max_size=2),
    st.lists(st.sampled_from(["working", "weekend", "Monday"]), max_size=2),
    st.lists(st.sampled_from([0, 3, 4, 8, 9]), max_size=3),
    st.lists(st.sampled_from(["Adult", "Child"]), max_size=2),
)
def test_what_is_cut_out_is_what_the_rides_give(everything, period, without, days, hours, types):
    filters = dict(zip(narrowing.CUT_BY, [*period, without, days, hours, types], strict=True))
    selection = everything.changed(**filters)
    cut = narrowing.narrowed(usage.count(everything), selection)
    if cut is None:
        with pytest.raises(CannotAnswer):
            usage.count(selection)
        return
    read = usage.count(selection)
    pd.testing.assert_frame_equal(cut.groups, read.groups)
    pd.testing.assert_frame_equal(cut.pairs, read.pairs)
    assert cut.rides.toarray().tolist() == read.rides.toarray().tolist()
    assert cut.daily.day_types.tolist() == read.daily.day_types.tolist()
    assert cut.daily.rides.toarray() == pytest.approx(read.daily.rides.toarray())


def test_a_filter_on_hours_reads_no_rides_again(everything, monkeypatch):
    whole = narrowing.usage_of(everything).groups
    monkeypatch.delattr(usage, "count")
    groups = narrowing.usage_of(everything.changed(hours=[8])).groups
    assert groups.rides.tolist() == whole.rides[whole.hour == 8].tolist()
