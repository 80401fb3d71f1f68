"""The stations, and the order in which lines call at them."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.data import runs
from ridelens.data.store.dataset import Dataset


@cached
def stations(dataset: Dataset) -> pd.DataFrame:
    """The dataset's stations, indexed by id."""
    return dataset.select("FROM stations").set_index("station")


@cached
def stops(dataset: Dataset) -> pd.DataFrame:
    """line, stop_pattern (one of the sequences of stops that the line runs), position, station,
    one_way (whether the pattern is run only in this order)."""
    return dataset.select("SELECT * RENAME (course AS stop_pattern) FROM stops")


@cached
def neighbours(dataset: Dataset) -> pd.DataFrame:
    """station, other, metres: the stops that are one place for changing."""
    return runs.neighbours(stations(dataset))


def named(rows: pd.DataFrame, places: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The rows, with a name column beside each of these columns of ids of the `places`."""
    return rows.assign(**{f"{column}_name": rows[column].map(places["name"]) for column in columns})


def traffic(flows: pd.DataFrame, amount: str) -> pd.Series:
    """By place: what leaves it and what arrives there, together."""
    ends = pd.concat([flows.groupby(side)[amount].sum() for side in ("origin", "destination")])
    return ends.groupby(level=0).sum()
