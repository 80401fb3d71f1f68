"""Areas and line loads from origin-destination tables, and the analyses that need cards."""

import pandas as pd
import pytest

from ridelens import Areas, Loads, Regularity, Segments, Trips
from ridelens.data.errors import CannotAnswer
from ridelens.figures import loads as figures
from tests.building.written import add
from tests.support import load, real, records

STOPS = "station,line,position\nA,X,1\nB,X,2\nC,X,3"
A_TO_C = {"origin": "A", "destination": "C"}


def with_flows(workspace, *rows):
    load(workspace, STOPS, name="city")
    return add(workspace, "city", "flows", list(rows))


def test_typical_days_are_never_added_and_get_no_hour(workspace):
    means = {"working": 100.5, "Saturday": 40, "Sunday": 20}
    dataset = with_flows(
        workspace,
        *(A_TO_C | {"day_type": day, "riders": n, "is_mean": True} for day, n in means.items()),
    )
    for days, riders in (((), 100.5), (("Sunday",), 20), (("weekend",), 30)):
        loads = Loads.of(dataset, day_types=days).loads
        assert records(loads[["origin", "hour", "riders", "per_day"]]) == [
            (stop, None, riders, riders) for stop in "AB"
        ]
        assert Areas.of(dataset, day_types=days).flows.trips.tolist() == [riders]
    assert Loads.of(dataset, day_types=["Sunday"]).finding.endswith("A to B: 20 riders a Sunday.")
    areas = Areas.of(dataset, day_types=["Sunday"])
    assert areas.finding.startswith("Of 20 rides a Sunday") and areas.hours_with_trips == []
    assert "cannot be joined into trips" in areas.notes[-1]
    with pytest.raises(CannotAnswer, match="no hours"):
        Loads.of(dataset, hours=[8]).loads  # noqa: B018


def test_a_total_gives_a_day_only_if_it_says_its_period(workspace):
    march = {"first_day": "2025-03-01", "last_day": "2025-03-31"}
    dated = Loads.of(with_flows(workspace, A_TO_C | march | {"riders": 620}))
    assert records(dated.fullest[["riders", "per_day"]]) == [(620, 20)] * 2
    workspace.delete("city")
    undated = Loads.of(with_flows(workspace, A_TO_C | {"riders": 620}))
    assert records(undated.fullest[["riders", "per_day"]]) == [(620, None)] * 2
    assert undated.finding.endswith("620 riders in all.")


def test_hourly_flows_give_the_loads_and_areas_of_their_rides(workspace):
    cells = [
        ("03 08", "A", "C", 3),
        ("03 17", "C", "B", 2),
        ("04 08", "A", "B", 1),
        ("04 17", "C", "A", 4),
    ]
    table = pd.DataFrame(cells, columns=["time", "origin", "destination", "riders"])
    table = table.assign(time="2025-03-" + table.time + ":00:00", minutes=60)
    rides = table.loc[table.index.repeat(table.riders), ["time", "origin", "destination"]]
    twins = (
        with_flows(workspace, *table.to_dict("records")),
        load(workspace, rides, STOPS, kind="auto"),
    )
    for hours in ((), (17,)):
        for analysis, name in ((Loads, "loads"), (Loads, "fullest"), (Areas, "flows")):
            of_table, of_rides = (analysis.of(each, hours=hours) for each in twins)
            assert records(of_table[name]) == records(of_rides[name])
            assert of_table.finding == of_rides.finding


def test_lines_that_share_a_stretch_are_shown_together_if_the_table_names_none(workspace):
    load(workspace, "station,line,position\nB,Y,1\nC,Y,2\nD,Y,3", name="city")
    at_eight = {"time": "2025-03-03 08:00", "minutes": 60}
    dataset = with_flows(
        workspace,
        A_TO_C | at_eight | {"riders": 30},
        {"origin": "B", "destination": "D", "riders": 20} | at_eight,
    )
    result = Loads.of(dataset)
    assert (
        "B to C: 50 riders on 3 Mar 2025 on its 2 lines together, 50 of them boarding"
        in result.finding
    )
    assert list(figures.profile.draw(result).data[0].y) == [30, 50]
    assert figures.by_hour.draw(result).data[0].z.ravel().tolist() == [30, 50]
    assert result.fullest.riders.tolist() == [30, 30, 20, 20]


def test_a_table_is_neither_added_to_the_rides_nor_expanded(workspace):
    rides = "start,origin,destination\n2025-03-03 08:01,A,C"
    load(workspace, rides, name="city", official_total=10)
    dataset = with_flows(workspace, A_TO_C | {"riders": 7})
    for source, expected in ((None, (1, 10)), ("flows", (7, 7))):
        loads, areas = (each.of(dataset, counted_from=source) for each in (Loads, Areas))
        assert records(loads.fullest[["riders", "expanded"]]) == [expected] * 2
        assert records(areas.flows[["trips", "expanded"]]) == [expected]


@pytest.mark.parametrize("analysis", [Trips, Regularity, Segments, Areas, Loads])
def test_counts_are_told_what_they_lack_and_what_to_load(workspace, analysis):
    dataset = load(workspace, "station,time,entries\nA,2025-03-03 08:00,500")
    with pytest.raises(
        CannotAnswer, match=r"^The hourly counts have no (card ids|pairs).* Load rides"
    ):
        analysis.of(dataset)


def test_barts_loads_across_the_bay(workspace):
    files = (real(f"network/bart/{name}") for name in ("od_weekday_201810.csv", "bart_gtfs.zip"))
    dataset = load(workspace, *files)
    loads = Loads.of(dataset).loads
    riders = loads.groupby(["origin", "destination"]).riders.sum()
    assert riders["WOAK", "EMBR"] == pytest.approx(118_369.6, abs=0.05)
    assert riders["EMBR", "WOAK"] == pytest.approx(117_914.6, abs=0.05)
    assert loads.hour.isna().all()
    assert Loads.of(dataset).finding.endswith(
        "118,370 riders a working day on its 4 lines together."
    )
    flows = Areas.of(dataset, radius_m=0).flows
    assert flows.trips.sum() == pytest.approx(426_828.8 - 1_785.5, abs=0.1)
    assert records(flows[["origin", "destination", "trips"]].round(1))[0] == (
        "BALB",
        "MONT",
        2_731.8,
    )
