"""Service days and their types."""

import datetime as dt
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridelens.data import sql
from ridelens.data.rules import Rules

DayType = Literal[
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "Holiday"
]
DAY_TYPES: tuple[str, ...] = get_args(DayType)
WORKING_DAYS = DAY_TYPES[:5]
HOLIDAY = DAY_TYPES[7]


def service_day(time: str, day_start: int) -> str:
    """SQL for the service day of a timestamp."""
    return f"CAST({time} - INTERVAL {day_start} HOUR AS DATE)"


def service_hour(time: str, day_start: int) -> str:
    """SQL for the hour of the service day, from `day_start` to `day_start` + 23."""
    return f"CAST((hour({time}) + {24 - day_start}) % 24 + {day_start} AS TINYINT)"


def day_type(day: str, holidays: list[dt.date]) -> str:
    """SQL for a day's type, as an enum that sorts from Monday to Holiday."""
    names = ", ".join(f"'{name}'" for name in DAY_TYPES)
    types = f"CAST([{names}] AS ENUM({names})[])"
    return f"({types})[CASE WHEN {sql.one_of(day, holidays)} THEN 8 ELSE isodow({day}) END]"


def day_types(days: ArrayLike, holidays: list[dt.date]) -> NDArray[np.int8]:
    """`day_type` of each of these dates, as its position in DAY_TYPES."""
    with sql.reader({}) as con:
        con.register("asked", {"day": np.asarray(days, "datetime64[D]").astype("datetime64[s]")})
        found = con.sql(f"SELECT enum_code({day_type('day::DATE', holidays)}) AS type FROM asked")
        return np.asarray(found.fetchnumpy()["type"], np.int8)


def holidays_between(rules: Rules, first: dt.date, last: dt.date) -> list[dt.date]:
    dates = set(rules.holidays)
    if rules.country:
        import holidays

        country, _, region = rules.country.partition("-")
        years = range(first.year, last.year + 1)
        dates.update(holidays.country_holidays(country, subdiv=region or None, years=years))
    return sorted(date for date in dates if first <= date <= last)
