"""Every figure for a day divides by the days that it is of."""

import pandas as pd
import pytest

from ridelens.analytics import catalog
from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.change.analysis import Change
from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.regularity.analysis import Regularity
from ridelens.analytics.segments.analysis import Segments
from ridelens.data.errors import CannotAnswer
from tests.sending import behind
from tests.support import load, metres, real

ON = {
    (): (behind.WORKING, 40),
    ("Monday",): (["Monday"], 8),
    ("weekend",): (["Saturday", "Sunday"], 16),
}


@pytest.mark.parametrize("asked", ON)
def test_flows_are_of_a_working_day_unless_other_days_are_chosen(town, asked):
    types, days = ON[asked]
    for result, rows in (
        (Overview.of(town, day_types=asked).od, behind.rides(town)),
        (
            Areas.of(town, day_types=asked, radius_m=0, use_districts=False).flows,
            behind.trips(town),
        ),
    ):
        expected = behind.paired(rows[rows.day_type.isin(types)]).groupby(behind.PAIR).size() / days
        found = result[result.as_shown > 0].set_index(behind.PAIR).as_shown
        assert found.to_dict() == pytest.approx(expected.to_dict(), abs=1e-5)


def test_loads_are_of_a_working_day_and_keep_their_totals(town):
    result, working = Loads.of(town), Loads.of(town, day_types=["working"])
    assert result.finding == working.finding and "riders a working day" in result.finding
    top, same = result.fullest.iloc[0], working.fullest.iloc[0]
    assert top.as_shown == pytest.approx(same.riders / 40)
    assert top.per_day == pytest.approx(top.riders / 56) and top.riders > same.riders


def test_when_each_kind_travels_is_for_one_of_the_days_chosen(town):
    trips = behind.trips(town)
    for asked in ((), ("Monday",)):
        types, days = ON[asked]
        found = Regularity.of(town, day_types=asked).hours.as_shown.sum()
        assert found == pytest.approx(trips.day_type.isin(types).sum() / days)


def test_times_a_week_hold_for_files_without_weekends_and_need_a_week(workspace, rides):
    working = rides[(rides.start - pd.Timedelta(hours=4)).dt.day_of_week < 5]
    top = Segments.of(load(workspace, working)).segments.iloc[0]
    assert f"ride {top.rides / top.cards / 8:.1f} times a week" in top.sentence
    short = Segments.of(load(workspace, rides[rides.start < "2025-09-06"])).segments
    assert not short.sentence.str.contains("a week").any()


@pytest.mark.parametrize("name", ["patterns", "areas", "loads", "change", "profiles", "forecast"])
def test_a_ride_in_the_small_hours_and_one_in_2099_change_no_finding(
    shelf, town, rides, stops, name
):
    if not shelf.has("plain"):
        strays = rides[:2].assign(
            start=pd.to_datetime(["2025-09-01 01:30:05", "2099-01-05 08:00:05"])
        )
        strays = strays.assign(
            end=strays.start + pd.Timedelta(minutes=9), destination=strays.origin
        )
        load(shelf, rides, stops, name="plain")
        load(shelf, pd.concat([rides, strays]), stops, name="strays")
    plain, strays = (catalog.find(name).of(shelf.open(each)) for each in ("plain", "strays"))
    assert strays.finding == plain.finding


def test_a_morning_is_no_day(workspace):
    shenzhen = load(workspace, real("taps/shenzhen"))
    assert "in part of the day" in Overview.of(shenzhen).finding
    assert " in all " in Areas.of(shenzhen).finding
    with pytest.raises(CannotAnswer, match="needs whole days"):
        _ = catalog.find("profiles").of(shenzhen).finding
    lacking = shenzhen.query("SELECT sum(boardings) AS n FROM stations WHERE lat IS NULL").n[0]
    assert f"{lacking / shenzhen.facts.rides:.0%} of boardings" in Overview.of(shenzhen).unplaced


def test_easter_is_no_growth(mibici):
    periods = {"before_from": "2016-03-14", "before_to": "2016-03-27", "after_to": "2016-04-10"}
    result = Change.of(mibici, **periods)
    assert result.total.change[0] < 0 and "leaving out 6 unusual days" in result.finding
    assert "21 Mar 2016 to 26 Mar 2016" in " ".join(result.notes)
    kept = result.with_settings(keep_unusual=True).total.iloc[0]
    assert kept.change / kept.before == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    "name", ["overview", "patterns", "regularity", "segments", "areas", "change"]
)
def test_a_page_that_takes_holidays_for_working_days_says_so(mibici, town, name):
    def says_so(dataset):
        return any("even a public holiday" in note for note in catalog.find(name).of(dataset).notes)

    assert says_so(mibici) and not says_so(town)


@pytest.mark.parametrize("area", [None, "S07"])
def test_distances_equal_their_definition(town, area):
    result = Areas.of(town, area=area, hours=[7, 8], use_districts=False)
    where = {row.station: (row.lat, row.lon) for row in town.query("FROM stations").itertuples()}
    trips = behind.paired(behind.trips(town)).query(
        "hour in (7, 8) and day_type in @behind.WORKING"
    )
    if area:
        trips = trips[trips.destination.isin(result.members.query("area == @result.area").station)]
    km = pd.Series([metres(where[a], where[b]) / 1000 for a, b in trips[behind.PAIR].to_numpy()])
    within = result.distances.set_index("km").share.cumsum()
    assert within.tolist() == pytest.approx([(km <= end).mean() for end in within.index])
    first = within[within >= 2 / 3].index[0]
    assert (
        result.reach.startswith(f"{within[first]:.0%} ") and f"within {first:g} km" in result.reach
    )


def test_regular_riders_by_travel_days_add_up(town):
    result = Regularity.of(town)
    own = behind.trips(town).query("day_type in @behind.WORKING").merge(result.cards)
    own = own[own.kind.isin(["both", "time"])]
    last = result.hours_by_days.query("days_from == days_from.max()")
    expected = own[own.travel_days >= last.days_from.iloc[0]].groupby("hour").size()
    assert last.set_index("hour").trips.to_dict() == expected.to_dict()
    assert result.hours_by_days.trips.sum() == len(own)
    keys = ["half", "side", "station"]
    sums = result.places_by_days.groupby(keys).cards.sum()
    assert len(sums) == 20 and (result.places.set_index(keys).cards[sums.index] == sums).all()
