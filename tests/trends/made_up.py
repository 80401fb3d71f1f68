"""Years of daily totals whose growth, season and holidays are known."""

import numpy as np
import pandas as pd

from ridelens.data.loading import load_files
from tests.support import real

WEEK = np.array([1, 1.03, 1.03, 1.03, 1.1, 0.55, 0.35])
STATIONS = [f"S{number}" for number in range(24)]


def expected(dates, growth=0.0, season=0.0):
    """For a station of size 1. Christmas is a fifth of a day."""
    years = (dates - dates[0]).days.to_numpy() / 365.25
    swing = 1 + season * np.sin(2 * np.pi * dates.day_of_year.to_numpy() / 365.25)
    christmas = np.where(dates.strftime("%m-%d") == "12-25", 0.2 / WEEK[dates.day_of_week], 1)
    return WEEK[dates.day_of_week] * (1 + growth) ** years * swing * christmas


def totals(
    first="2021-01-04", last="2024-12-31", seed=0, scale=lambda rows: 1, weather=0.01, **course
):
    """date, station, entries. `scale` takes the rows, and gives a factor for each."""
    random, dates = np.random.default_rng(seed), pd.date_range(first, last)
    spells = pd.Series(random.normal(0, 2 * weather, len(dates))).ewm(alpha=0.4).mean().to_numpy()
    mean = np.outer(
        expected(dates, **course) * np.exp(spells), 800 + 100 * np.arange(len(STATIONS))
    )
    rows = pd.MultiIndex.from_product([dates, STATIONS], names=["date", "station"]).to_frame(
        index=False
    )
    return rows.assign(entries=random.poisson(mean.ravel() * scale(rows)))


def chicago(shelf):
    if not shelf.has("chicago-us"):
        load_files(shelf, "chicago-us", "auto", [real("network/chicago")], None, {"country": "US"})
    return shelf.open("chicago-us")
