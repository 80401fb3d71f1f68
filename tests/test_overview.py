import pandas as pd
import pytest

from ridelens.analytics.overview.analysis import Overview
from ridelens.data.errors import CannotAnswer, InputError
from tests.support import load, records

RIDES = """
    card,start,origin,destination,line,rider_type
    1,2025-12-24 08:10,A,B,X,Adult
    1,2025-12-25 00:30,B,A,X,Adult
    2,2025-12-25 08:20,A,B,Y,Child
    3,2025-12-27 09:00,A,A,Y,Child
    3,2025-12-27 17:00,C,,Y,
    """


def test_a_ride_after_midnight_belongs_to_the_day_before(workspace):
    result = Overview.of(load(workspace, RIDES))
    assert records(result.totals[["rides", "cards", "stations", "days", "unpaired"]]) == [
        (5, 3, 3, 3, 2)
    ]
    assert records(result.hours) == [(8, 2), (9, 1), (17, 1), (24, 1)]
    assert records(result.days[["day_type", "rides"]]) == [
        ("Wednesday", 2),
        ("Thursday", 1),
        ("Saturday", 2),
    ]
    assert records(result.od[["origin", "destination", "rides"]]) == [("A", "B", 2), ("B", "A", 1)]
    assert records(result.rider_types[["rider_type", "rides"]]) == [
        ("Adult", 2),
        ("Child", 2),
        ("Not given", 1),
    ]


def test_holidays_come_from_the_country_and_from_the_user(workspace):
    days = Overview.of(load(workspace, RIDES, country="mx", holidays="2025-12-27")).days
    assert days.day_type.tolist() == ["Wednesday", "Holiday", "Holiday"]


@pytest.mark.parametrize(
    ("filters", "rides"),
    [
        ({"from_date": "2025-12-25"}, 3),
        ({"to_date": "2025-12-24"}, 2),
        ({"day_types": "working"}, 3),
        ({"day_types": "saturday,Thursday"}, 3),
        ({"hours": "8-9"}, 3),
        ({"hours": "17-0"}, 2),
        ({"hours": "24"}, 1),
        ({"rider_types": "Child", "lines": "Y"}, 2),
    ],
)
def test_filters(workspace, filters, rides):
    settings = Overview.settings_class().with_text(filters)
    assert Overview.of(load(workspace, RIDES), settings).totals.rides[0] == rides
    assert Overview.settings_class().changed(**filters) == settings


def test_filters_that_leave_nothing_or_name_nothing_say_so(workspace):
    dataset = load(workspace, RIDES)
    with pytest.raises(CannotAnswer, match="No rides are left"):
        Overview.of(dataset, hours=[3])["totals"]
    with pytest.raises(InputError, match="Chlid is not among"):
        Overview.of(dataset, rider_types=["Adult", "Chlid"])


def test_rides_with_a_known_end_expand_to_the_official_boardings_of_their_line(workspace):
    result = Overview.of(load(workspace, RIDES, "Line;Boardings\nX;1.000\ny;30\nTotal;1.030"))
    assert records(result.weights) == [("X", 2, 2, 1000, 500), ("Y", 3, 2, 30, 15)]
    assert records(result.od[["rides", "expanded"]]) == [(2, 515), (1, 500)]
    assert "5 recorded rides make 0.5% of 1,030" in result.against_official


def test_one_total_covers_the_lines_that_have_none(workspace):
    assert Overview.of(load(workspace, RIDES, official_total=40)).weights.weight.tolist() == [
        10,
        10,
    ]
    mixed = load(
        workspace, RIDES, pd.DataFrame({"line": ["X"], "boardings": [10]}), official_total=40
    )
    assert Overview.of(mixed).weights.weight.tolist() == [5, 15]
    assert not Overview.of(load(workspace, RIDES)).is_expanded


def test_a_users_query_sees_every_view_however_it_names_them(workspace):
    dataset = load(workspace, "start,origin\n2025-03-10 08:00,A\n2025-03-10 09:00,B")
    assert len(dataset.query('FROM "rides", stations')) == 4
    assert "day_type" in set(dataset.query("DESCRIBE rides").column_name)
