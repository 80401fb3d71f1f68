"""The stations, and the order in which lines call at them."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model.names import distinct
from ridelens.data import geo, runs
from ridelens.data.reading import towns
from ridelens.data.store.dataset import Dataset

COORDINATES = r"\d+\.\d{4}[NS] \d+\.\d{4}[EW]"
ROUTES = """
    SELECT line FROM daily WHERE line = origin EXCEPT
    SELECT unnest([line, origin]) FROM daily WHERE line IS DISTINCT FROM origin"""
LEAST_DEGREES = 0.004
"""The least that a map shows, each way."""


def stations(dataset: Dataset) -> pd.DataFrame:
    """The dataset's stations, indexed by id. One that has only coordinates is `nameless`, and is
    called by its nearest town. One that `is_route` only names the line that was boarded."""
    return _stations(dataset.whole)


@lasting
def _stations(dataset: Dataset) -> pd.DataFrame:
    known = dataset.select("FROM stations").set_index("station")
    known["nameless"] = known["name"].astype("str").str.fullmatch(COORDINATES) & known.lat.notna()
    if len(own := known[known.nameless].sort_values("boardings", ascending=False, kind="stable")):
        found = towns.bearings(own.lat, own.lon).dropna()
        known.loc[found.index, "name"] = pd.Series(distinct(found.to_dict()), dtype="str")
    is_route = known.index.isin(dataset.facts.lines) & ~known.listed & (known.alightings == 0)
    if is_route.any():
        is_route &= known.index.isin(dataset.select(ROUTES).line)
    return known.assign(
        is_route=is_route, name=known["name"].mask(is_route, "Aboard " + known["name"])
    )


@lasting
def stops(dataset: Dataset) -> pd.DataFrame:
    """line, stop_pattern (one of the sequences of stops that the line runs), position, station,
    one_way (whether the pattern is run only in this order)."""
    return dataset.select("SELECT * RENAME (course AS stop_pattern) FROM stops")


@lasting
def neighbours(dataset: Dataset) -> pd.DataFrame:
    """station, other, metres: the stops that are one place for changing."""
    return runs.neighbours(stations(dataset))


def without_routes(rows: pd.DataFrame, dataset: Dataset, column: str = "station") -> pd.DataFrame:
    """Those of the rows whose station is a true one."""
    known = stations(dataset)
    return rows[~rows[column].isin(known.index[known.is_route])]


def named(rows: pd.DataFrame, places: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The rows, with a name column beside each of these columns of ids of the `places`."""

    def names(ids: pd.Series) -> pd.Series:
        """Millions of rows have few stations, so each is looked up once."""
        number, every = pd.factorize(ids, use_na_sentinel=False)
        return pd.Series(every).map(places["name"]).take(number).set_axis(ids.index)

    return rows.assign(**{f"{column}_name": names(rows[column]) for column in columns})


def traffic(flows: pd.DataFrame, amount: str) -> pd.Series:
    """By place: what leaves it and what arrives there, together."""
    ends = pd.concat([flows.groupby(side)[amount].sum() for side in ("origin", "destination")])
    return ends.groupby(level=0).sum()


def extent(places: pd.DataFrame, weights: pd.Series | None = None) -> geo.Box | None:
    """What a map of these places shows. Outliers with little of the weight are let go, if that makes
    the rest much larger."""
    is_located = places.lat.notna().to_numpy()
    if not is_located.any():
        return None
    xy = places[["lon", "lat"]].to_numpy(float)[is_located]
    weight = np.ones(len(xy)) if weights is None else weights.to_numpy(float)[is_located] + 1e-9
    middle = np.quantile(xy, 0.5, axis=0, weights=weight, method="inverted_cdf")
    away = np.abs(xy - middle).max(axis=1)
    core = xy[away <= np.quantile(away, 0.95, weights=weight, method="inverted_cdf")]
    if len(core) > 2 and np.ptp(core, axis=0).max() < 0.7 * np.ptp(xy, axis=0).max():
        xy = core
    short = (LEAST_DEGREES - np.ptp(xy, axis=0)).clip(0) / 2
    return geo.Box(*(xy.min(axis=0) - short).tolist(), *(xy.max(axis=0) + short).tolist())
