"""Counts of a made-up network whose stations are of known kinds."""

import numpy as np
import pandas as pd

HOURS = np.arange(5, 24)
FIRST_DAY = pd.Timestamp("2025-03-03")
KINDS = {
    "home": ((7.5, 1), (18, 1), 0.5),
    "office": ((17.5, 1), (8.5, 1), 0.15),
    "park": ((16, 3), (12, 3), 1.8),
}
"""The middle and width of the peaks of entries and of exits, and other days against working days."""


def network(each=4, days=35, seed=0, riders=300):
    """station, time, entries, exits. A station's id starts with its kind."""
    random, parts = np.random.default_rng(seed), []
    dates = pd.date_range(FIRST_DAY, periods=days)
    times = (dates.to_numpy()[:, None] + HOURS.astype("timedelta64[h]")).ravel()
    for kind, (*peaks, weekend) in KINDS.items():
        for number in range(each):
            size = riders * random.uniform(0.85, 1.15) * np.where(dates.day_of_week > 4, weekend, 1)
            curves = [
                0.1 + np.exp(-(((HOURS - at) / width) ** 2) / 2) / width for at, width in peaks
            ]
            entries, exits = (random.poisson(np.outer(size, curve)).ravel() for curve in curves)
            columns = {"time": times, "entries": entries, "exits": exits}
            parts.append(pd.DataFrame({"station": f"{kind}{number}", **columns}))
    return pd.concat(parts, ignore_index=True)


def day(number):
    return FIRST_DAY + pd.Timedelta(days=number)


def on(rows, *numbers):
    return rows.time.dt.normalize().isin([day(number) for number in numbers])
