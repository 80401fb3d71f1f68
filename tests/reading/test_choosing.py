"""A reading is taken only if it accounts for the table."""

import pandas as pd
import pytest

from ridelens.data.errors import Question
from tests.support import cli, load, records, rides_of, write


def source(workspace, content, **settings):
    return load(workspace, content, **settings).manifest.sources[0]


HOURLY = pd.DataFrame(
    [
        (f"2025-03-17 0{hour}:00", name, 200 + hour)
        for hour in (7, 8, 9)
        for name in ("Quay", "Mill")
    ],
    columns=["time", "station", "zzz"],
)
KINDS = {
    "numbers beside a row for each station and hour": (HOURLY, "counts"),
    "the same with no header": (HOURLY.to_csv(index=False, header=False), "counts"),
    "dated rows of few stations": (
        "station_id,station_name,date,rides\n1,Quay,2025-03-13,5\n1,Quay,2025-03-14,6",
        "counts",
    ),
    "stations with the day they opened and their docks": (
        "id,name,latitude,longitude,dpcapacity,online_date\n"
        + "".join(f"{n},Dock {n},41.8{n},-87.6{n},2{n},6/1{n}/2013 10:4{n}\n" for n in range(3, 9)),
        "stations",
    ),
    "stations with their riders": (
        "stop_id,stop_name,lat,lon,boardings\n1,Quay,41.81,-87.61,50\n2,Mill,41.82,-87.62,70",
        "counts",
    ),
    "boardings by line": ("line,boardings\nRed,500\nBlue,700", "totals"),
    "boardings by line and year": ("line,year,boardings\nRed,2024,500\nBlue,2024,700", "counts"),
    "pairs with no time": ("origin,destination,riders\nA,B,5.5\nB,A,7", "flows"),
    "cards that are small numbers": (
        "card,start,origin,destination\n1,2025-03-17 08:00,A,B\n2,2025-03-17 09:00,B,A",
        "rides",
    ),
    "round times, and a number that is no count": (
        "start,end,origin,destination,zzz\n2025-03-17 08:00,2025-03-17 08:20,A,B,35",
        "rides",
    ),
    "round times beside numbers for users and trips": (
        "user,trip,start,origin,destination\n7,31,2025-03-17 08:00,A,B\n9,44,2025-03-17 09:00,B,A",
        "rides",
    ),
    "parties": (
        "start,origin,destination,passengers\n2025-03-17 08:01:07,A,B,2\n2025-03-17 08:03:41,B,A,1",
        "rides",
    ),
    "ons and offs between two streets": (
        "stop_id,on_street,cross_street,boardings,alightings\n1,Oak,Elm,5,1\n2,Elm,Oak,7,2",
        "counts",
    ),
}


@pytest.mark.parametrize("case", KINDS)
def test_the_kind_follows_from_names_and_values(workspace, case):
    content, kind = KINDS[case]
    assert source(workspace, content).kind == kind


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "date,from,to,departure time,load\n2025-03-17,A,B,08:01:07,40\n2025-03-17,B,C,08:03:09,45",
            "the load of vehicles",
        ),
        ("date,zzz\n2025-03-17,5\n2025-03-18,7", "no column is named as riders"),
    ],
)
def test_what_no_reading_accounts_for_is_asked_about(workspace, text, cause):
    with pytest.raises(Question, match=cause) as raised:
        load(workspace, text)
    assert raised.value.option == "kind"


def test_a_price_is_no_weight(workspace):
    text = "card_no,deal_date,station,deal_value\nk,2025-03-17 08:01:07,A,400"
    assert load(workspace, text).facts.rides == 1


def test_large_numbers_beside_a_cards_rides_are_asked_about(workspace):
    text = "card,start,origin,destination,trips\nk,2025-03-17 08:01:07,A,B,40"
    with pytest.raises(Question, match=r"(?i)riders in the row"):
        load(workspace, text)
    assert (
        "--column riders=  (None of them)" in cli("load", "a", "auto", write(workspace, text)).err
    )
    rides = [load(workspace, text, columns={"riders": name}).facts.rides for name in ("trips", "")]
    assert rides == [40, 1]


@pytest.mark.parametrize(
    "header",
    [
        "start_date,end_date,from_station,to_station",
        "Czas najmu,Czas zwrotu,Stacja najmu,Stacja zwrotu",
    ],
)
def test_a_second_time_is_the_end(workspace, header):
    rows = "\n2025-03-17 08:01,2025-03-17 08:21,A,B\n2025-03-17 09:02,2025-03-17 09:17,B,A"
    assert rides_of(load(workspace, header + rows), "origin, seconds") == [("A", 1200), ("B", 900)]


def test_midnight_in_place_of_an_exit_is_no_end(workspace):
    text = """
        date,origin,destination,start_time,end_time
        2025-03-17,A,No exit,11:40,00:00
        2025-03-17,B,A,23:41,00:00"""
    assert rides_of(load(workspace, text), "origin, destination, seconds") == [
        ("A", None, None),
        ("B", "A", 1140),
    ]


def test_a_number_along_the_line_is_neither_a_name_nor_an_id(workspace):
    text = "node_id,stop_order,stop_y,stop_x,line\n501,1,52.52,13.405,L\n502,2,52.53,13.415,L"
    assert records(load(workspace, text).query("SELECT station, name, lat FROM stations")) == [
        ("501", "501", 52.52),
        ("502", "502", 52.53),
    ]


def test_the_account_gives_the_total_the_period_and_the_busiest_hour(workspace):
    found = source(workspace, HOURLY.assign(note="x"))
    assert found.account == (
        "1,248 entries at 2 stations, by hour, 17 Mar 2025. The busiest hour starts at 09:00."
    )
    assert found.unused == ("note",)
