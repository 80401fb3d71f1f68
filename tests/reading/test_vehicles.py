"""Counters on vehicles, and the tables of TIDES and GTFS-ride."""

import pytest

from ridelens.data.errors import InputError
from tests.support import load, records, rides_of

CALLS = [("t1", "A", 7, 6, 0), ("t1", "B", 7, 0, 6)]
VISITS = {
    "plain": """
        service_date,trip_id,stop_id,actual_time,boardings,alightings,bike_boardings
        2025-03-17,t1,A,2025-03-17 07:10:03,6,0,1
        2025-03-17,t1,B,2025-03-17 07:12:40,0,6,0""",
    "doors": """
        date,trip,stop,departure_time,boarding_1,alighting_1,boarding_2,alighting_2
        2025-03-17,t1,A,07:10:03,4,0,2,0
        2025-03-17,t1,B,07:12:40,0,1,0,5""",
    "the trip's sums on every row": """
        date,tripId,stopCode,stopTimeReal,passengerCountTripUp,passengerCountStopUp,passengerCountStopDown
        2025-03-17,t1,A,2025-03-17 07:10:03,6,6,0
        2025-03-17,t1,B,2025-03-17 07:12:40,6,0,6""",
    "TIDES stop_visits, with no departure from the last stop": """
        service_date,trip_id_performed,trip_stop_sequence,stop_id,actual_arrival_time,actual_departure_time,boarding_1,alighting_1,boarding_2
        2025-03-17,t1,1,A,NA,2025-03-17T07:10:03,4,0,2
        2025-03-17,t1,2,B,2025-03-17T07:12:40,NA,0,6,NA""",
    "TIDES passenger_events": """
        passenger_event_id,service_date,event_timestamp,trip_id_performed,trip_stop_sequence,event_type,stop_id,event_count
        1,2025-03-17,2025-03-17T07:10:01,t1,1,Door opened,A,1
        2,2025-03-17,2025-03-17T07:10:02,t1,1,Passenger boarded,A,5
        3,2025-03-17,2025-03-17T07:10:03,t1,1,Passenger boarded,A,
        4,2025-03-17,2025-03-17T07:12:40,t1,2,Passenger alighted,B,6""",
    "GTFS-ride board_alight": """
        trip_id,stop_id,stop_sequence,record_use,boardings,alightings,bike_boardings,service_date,service_departure_time
        t1,A,1,0,6,0,1,20250317,7:10:03
        t1,B,2,0,0,6,0,20250317,7:12:40""",
}


@pytest.mark.parametrize("form", VISITS)
def test_every_layout_gives_the_same_calls(workspace, form):
    calls = load(workspace, VISITS[form]).query(
        "SELECT trip, station, hour, entries, exits FROM visits"
    )
    assert sorted(records(calls)) == CALLS


def test_a_count_that_is_no_number_is_named(workspace):
    with pytest.raises(InputError, match="row 3: “-6” in alightings"):
        load(workspace, VISITS["plain"].replace("0,6,0", "0,-6,0"))


def transactions(*rows):
    header = "transaction_id,event_timestamp,fare_action,stop_id,token_id,amount,trip_id_performed"
    lines = [f"{n},2025-03-17T08:0{n}:00,{row}" for n, row in enumerate(rows)]
    return "\n".join([f"{header},trip_stop_sequence", *lines])


def test_sales_are_no_travel_and_na_is_missing(workspace):
    text = transactions("Purchase,A,k,9,,", "Add,A,k,9,,", "Enter,A,NA,2.5,,", "Enter,NA,k,2,NA,NA")
    assert rides_of(load(workspace, text), "card, origin, fare") == [(None, "A", 2.5)]


def test_a_void_takes_back_the_entry(workspace):
    text = transactions("Enter,A,k,2,,", "Void,A,k,-2,,", "Enter,B,k,2,,")
    assert rides_of(load(workspace, text), "origin") == [("B",)]


def test_a_number_along_a_trip_is_no_station_of_other_trips(workspace):
    text = transactions("Enter,,k,2,t1,1", "Enter,,m,2,t2,1")
    assert rides_of(load(workspace, text), "origin") == [("Trip t1, stop 1",), ("Trip t2, stop 1",)]


def test_a_vehicles_whole_run_is_split_into_its_trips(workspace):
    rows = [
        f"2025-03-17,65,{at},S{at},2025-03-17 0{hour}:0{at}:07,1"
        for hour in (7, 8)
        for at in range(1, 6)
    ]
    dataset = load(workspace, "\n".join(["date,run,sequence,stop_id,time,ons", *rows]))
    trips = dataset.query("SELECT trip, min(hour), count(*) FROM visits GROUP BY 1 ORDER BY 1")
    assert records(trips) == [("65", 7, 5), ("65/2", 8, 5)]
