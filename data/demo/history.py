"""Three years of daily totals for the made-up city. On the days of its rides they are those rides."""

import datetime as dt

import numpy as np
import pandas as pd

from ridelens.data.demo.city import city
from ridelens.data.store.events import Event

FIRST_DAY = dt.date(2022, 11, 1)
GROWTH = {"Red": 0.03, "Blue": 0.08, "Green": 0.04, "Amber": -0.03}
"""By the year."""
SEASON = (0.95, 0.99, 1, 0.98, 0.98, 0.95, 0.84, 0.8, 1, 1, 1.01, 0.92)
SCHOOL_HOLIDAYS = 0.35
"""What is left of pupils' rides in July and August."""
QUIET_DAYS = {"12-24": 0.6, "12-25": 0.25, "12-26": 0.4, "12-31": 0.7, "01-01": 0.35}
HOLIDAYS = [f"{year}-{day}" for year in range(2022, 2027) for day in ("01-01", "12-25", "12-26")]
WEATHER, WEATHER_LASTS = 0.015, 0.6
CLOSED, NEXT_DOOR, MOVE_NEXT_DOOR = "Millbrook", "Orchard Lane", 0.5
STRIKE = Event(name="Drivers’ strike", first=dt.date(2024, 3, 12), last=dt.date(2024, 3, 14))
FARE_RISE = Event(name="Fare rise", kind="lasting", first=dt.date(2025, 1, 6))
IN_THE_STRIKE, AFTER_THE_RISE = 0.3, 0.96


def station_id(name: str) -> str:
    return city().stations.set_index("name").station[name]


def events() -> list[Event]:
    works = {
        "first": dt.date(2024, 9, 9),
        "last": dt.date(2024, 11, 3),
        "stations": (station_id(CLOSED),),
    }
    return [STRIKE, Event.checked(name=f"Works at {CLOSED}", kind="closure", **works), FARE_RISE]


def daily_totals(boarded: pd.Series, random: np.random.Generator) -> pd.DataFrame:
    """date, station, line, rider_type, entries. `boarded` is the rides, by the first four of those."""
    known = boarded.unstack("date", fill_value=0)
    dates = pd.date_range(FIRST_DAY, known.columns[0], inclusive="left")
    week = (
        known.T.groupby(known.columns.day_of_week).mean().T.reindex(columns=range(7), fill_value=0)
    )
    series = known.index.to_frame()

    def during(event: Event) -> np.ndarray:
        return (dates.date >= event.first) & (dates.date <= (event.last or dt.date.max))

    weather = pd.Series(random.normal(0, WEATHER, len(dates))).ewm(alpha=1 - WEATHER_LASTS).mean()
    middles = pd.date_range("2022-10-01", "2025-12-01", freq="MS") + pd.Timedelta(days=14)
    day = np.interp(
        dates.to_julian_date(), middles.to_julian_date(), np.array(SEASON)[middles.month - 1]
    )
    day *= (
        np.exp(2 * weather.to_numpy())
        * dates.strftime("%m-%d").map(QUIET_DAYS).fillna(1).to_numpy()
    )
    day *= np.where(during(STRIKE), IN_THE_STRIKE, 1) / np.where(
        during(FARE_RISE), 1, AFTER_THE_RISE
    )
    years = (dates - known.columns[0]).days.to_numpy() / 365
    mean = (
        week.to_numpy()[:, dates.day_of_week]
        * day
        * (1 + series.line.map(GROWTH).to_numpy()[:, None]) ** years
    )
    mean[np.outer(series.rider_type == "Pupils", dates.month.isin([7, 8]))] *= SCHOOL_HOLIDAYS

    works = during(events()[1])
    closed, next_door = (
        np.outer(series.station == station_id(name), works) for name in (CLOSED, NEXT_DOOR)
    )
    if mean[next_door].any():
        mean[next_door] *= 1 + MOVE_NEXT_DOOR * mean[closed].sum() / mean[next_door].sum()
    mean[closed] = 0
    earlier = pd.DataFrame(random.poisson(mean), known.index, dates.rename("date"))
    rows = pd.concat([earlier, known], axis=1).T.stack(known.index.names).rename("entries")
    return rows[rows > 0].astype(int).reset_index()
