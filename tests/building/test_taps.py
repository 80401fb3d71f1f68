import itertools

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.analytics.quality.analysis import Quality
from ridelens.data.building import build
from ridelens.data.errors import Question
from tests.support import load, records, rides_of

EVENING = pd.Timestamp("2025-03-10 22:00:01")


def slow_pairs(taps, max_minutes):
    rides = []
    for card, own in itertools.groupby(sorted(taps), lambda tap: tap[0]):
        for tap, following in itertools.pairwise([*own, None]):
            if tap[2] == "Entry":
                ends = following and following[2] == "Exit" and following[1] - tap[1] <= max_minutes
                rides.append((card, tap[1], tap[3], following[3] if ends else None))
    return rides


tap = st.tuples(
    st.sampled_from("xyz"),
    st.integers(0, 30).map(lambda n: 10 * n),
    st.sampled_from(["Entry", "Exit"]),
    st.sampled_from("ABC"),
)


@settings(max_examples=20)
@given(
    st.lists(tap, min_size=4, max_size=30, unique_by=lambda t: t[:2]),
    st.sampled_from([10, 60, 240]),
)
def test_taps_pair_across_loads_shards_and_midnight_as_defined(
    workspace, monkeypatch, taps, max_minutes
):
    monkeypatch.setattr(build, "SHARD_ROWS", 12)
    table = pd.DataFrame(taps, columns=["card", "time", "direction", "station"])
    table["time"] = EVENING + pd.to_timedelta(table.time, "min")
    name = load(workspace, table[::2], kind="taps").name
    dataset = load(workspace, table[1::2], kind="taps", name=name, max_minutes=max_minutes)

    expected = slow_pairs(taps, max_minutes)
    assert (
        rides_of(
            dataset, f"card, date_diff('minute', TIMESTAMP '{EVENING}', start), origin, destination"
        )
        == expected
    )
    used = sum(1 + (destination is not None) for *_, destination in expected)
    funnel = dict(records(Quality.of(dataset).funnel))
    assert (funnel["read"], funnel["kept"], funnel.get("exit without an entry", 0)) == (
        len(taps),
        used,
        len(taps) - used,
    )


def test_tides_fare_transactions(workspace):
    dataset = load(
        workspace,
        """
        transaction_id,service_date,event_timestamp,amount,fare_action,trip_id_performed,trip_stop_sequence,vehicle_id,fare_id,stop_id,num_riders,fare_media_id,rider_category,fare_product,fare_capped,token_id,balance
        t1,2025-03-10,2025-03-10T07:58:00-07:00,20,Add,,,,,A,,Smart card or ticket,Adult,Purse,false,k1,25
        t2,2025-03-10,2025-03-10T08:00:00-07:00,2,Enter,r1,1,v1,f,A,2,Smart card or ticket,Adult,Purse,false,k1,23
        t3,2025-03-10,2025-03-10T08:10:00-07:00,0,Transfer exit,r1,4,v1,f,B,2,Smart card or ticket,Adult,Purse,false,k1,23
        t4,2025-03-10,2025-03-10T08:15:00-07:00,0,Transfer entrance,r2,2,v2,f,B,1,Smart card or ticket,Adult,Purse,false,k1,23
        t5,2025-03-10,2025-03-11T00:30:00-07:00,2,Enter,r3,1,v1,f,C,1,Cash or coins,Youth,Single,false,,
        t6,2025-03-10,2025-03-10T08:35:00-07:00,0,Exit,r2,9,v2,f,C,1,Smart card or ticket,Adult,Purse,false,k1,23
        """,
    )
    assert rides_of(dataset, "card, hour, origin, destination, rider_type, riders") == [
        ("k1", 8, "A", "B", "Adult", 2),
        ("k1", 8, "B", "C", "Adult", 1),
        (None, 24, "C", None, "Youth", 1),
    ]
    assert dataset.facts.set_aside == {"not a ride": 1}


def test_unknown_direction_codes_are_asked_about(workspace):
    taps = "card,time,station,trx type\n1,2025-03-10 08:00:01,A,21\n1,2025-03-10 08:20:01,B,22"
    with pytest.raises(Question) as raised:
        load(workspace, taps)
    assert raised.value.values == ["21", "22"]
    assert rides_of(
        load(workspace, taps, entry_values=21, exit_values=22), "origin, destination"
    ) == [("A", "B")]


def test_a_faulty_pair_sets_both_of_its_rows_aside(workspace):
    dataset = load(
        workspace,
        "card,time,station,direction\n1,2025-03-10 08:00:01,A,in\n1,2025-03-10 08:00:31,A,out",
    )
    assert records(Quality.of(dataset).set_aside[["row", "reason"]]) == [
        (2, "too short"),
        (3, "too short"),
    ]


def test_taps_pair_by_true_time_when_the_clocks_go_back(workspace):
    taps = "card,time,station,direction\n1,2025-10-26T02:50:00+02:00,A,in\n1,2025-10-26T02:10:00+01:00,B,out"
    assert rides_of(load(workspace, taps), "origin, destination, seconds") == [("A", "B", 1200)]


def test_coordinates_go_to_the_nearest_listed_stop_or_gather_round_the_busiest(workspace):
    points = [(48.1400, 11.56), (48.1404, 11.56), (48.1404, 11.56), (48.1501, 11.56), (0, 0)]
    taps = pd.DataFrame(points, columns=["lat", "lon"]).assign(card=list("abcde"), time=EVENING)
    dataset = load(workspace, taps, "station,lat,lon\nNorth,48.15,11.56")
    assert rides_of(dataset, "origin") == [("48.1404N 11.5600E",)] * 3 + [("North",)]
    assert dataset.facts.set_aside == {"no origin": 1}
