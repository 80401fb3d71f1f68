import pytest

from ridelens.data.errors import InputError
from tests.support import load

DAYS = "station,2025-03-10,2025-03-11\n"
LONG = "date,station,entries\n2025-03-10,Quay,10\n2025-03-10,Mill,20\n"
RIDES = "card,start,origin,destination\na,2025-03-10 08:01,Quay,Mill\n"
MONTHS = "station,Jan,Feb,Mar\n"


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (f"Entries\n{DAYS}Quay,10,11\n\nExits\n{DAYS}Mill,13,14", "row 5"),
        (f"2023\n{MONTHS}Quay,10,11,12\n\n2024\n{MONTHS}Quay,13,14,15", "row 5"),
        (f"{DAYS}Quay,10,11\nMill,5,6\n\nstation,2025-04-10,2025-04-11\nPark,13,14", "row 5"),
        (f"{LONG}\ndate,station,exits\n2025-03-11,Quay,13", "row 5"),
        (f"{RIDES}\ncard,start,destination,origin\na,2025-03-11 08:01,Quay,Mill", "row 4"),
        (f"{DAYS[:-1]},,station,2025-03-12\nQuay,10,11,,Park,13\nMill,20,21,,Zoo,23", "column 5"),
        ("card,start,origin,,card,start,origin\na,2025-03-10 08:01,A,,b,2025-03-11 08:01,B", "column 5"),
        ("station,lat,lon,,station,lat,lon\nQuay,48.1,11.5,,Mill,48.2,11.6", "column 5"),
    ],
)  # fmt: skip
def test_a_second_table_is_refused(workspace, text, where):
    with pytest.raises(InputError, match=f"has a second table from {where} on"):
        load(workspace, text)


def test_several_readings_in_a_row_are_refused(workspace):
    text = """
        station,date,time,entries,date,time,entries
        Quay,2025-03-10,04:00,1000,2025-03-10,08:00,1200
        Quay,2025-03-10,12:00,1500,2025-03-10,16:00,1900"""
    with pytest.raises(InputError, match="several columns called time"):
        load(workspace, text)


@pytest.mark.parametrize(
    "text",
    [
        f"{LONG}date,station,entries\n2025-03-11,Quay,13",
        f"Entries\n{LONG}\nEntries\ndate,station,entries\n2025-03-11,Quay,13",
        f"Red line\n{LONG}\nBlue line\nDate,Station,Entries\n2025-03-10,Park,13",
    ],
)
def test_a_header_that_only_comes_again_is_passed_over(workspace, text):
    assert load(workspace, text).facts.holdings[0].entries == 43
