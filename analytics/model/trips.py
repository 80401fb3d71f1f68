"""Trips: which rides open one, and which continue one."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ridelens.analytics.engine.jobs import DailyJob
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.needs import MINUTES
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.timeline import DAY, Timeline, texts
from ridelens.data import geo
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset

CURVE_MINUTES = (0, 2, 5, 10, 15, 20, 25, 30, 40, 50, 60, 75, 90, 120, 150, 180)


class TripSettings(Filters):
    transfer_minutes: int = setting(
        60,
        "Longest transfer",
        "A ride continues a trip if it starts less than this after the last one ended.",
        unit="minutes",
        low=0,
        high=180,
        step=5,
    )
    return_m: int = setting(
        150,
        "Back at the start within",
        "A ride that ends this near to where the trip began is the way back, and so a new trip.",
        unit="m",
        low=0,
        high=1000,
        step=50,
    )


def chained(dataset: Dataset, settings: TripSettings) -> DailyJob:
    MINUTES.check(dataset)
    rule = settings.transfer_minutes, settings.return_m
    return DailyJob("Joining rides into trips", chain, dataset, rule)


def trip_rows(dataset: Dataset, settings: TripSettings, table: str = "trips") -> Rows:
    """The `trips` or the `transfers` within the filters."""
    job = chained(dataset, settings)
    return Rows(dataset, settings.where(dataset), job, table, weighted=dataset.facts.weighted)


class Chainer:
    """Per card and service day, a ride joins the open trip if it starts less than
    `transfer_minutes` after the previous ride ended, and does not end at the trip's origin or
    within `return_m` of it."""

    def __init__(self, dataset: Dataset, rides: Timeline, return_m: int) -> None:
        self.rides, self.return_m = rides, return_m
        known = stations(dataset)
        # The spare last row is the place of an unknown destination, whose number is -1.
        self.places = geo.on_sphere(np.r_[known.lat, np.nan], np.r_[known.lon, np.nan])
        day = rides.service_seconds(dataset) // DAY
        follows = (np.diff(rides.card) == 0) & (np.diff(day) == 0) & (rides.card[1:] >= 0)
        self.wait = np.full(len(day), np.inf, np.float32)
        self.wait[1:] = np.where(follows, rides.start[1:] - rides.end[:-1], np.inf)

    def opens(self, transfer_minutes: int) -> NDArray[np.bool_]:
        """All runs of close rides advance together, a ride at a time."""
        close = np.r_[self.wait < 60 * transfer_minutes, False]
        opens = ~close[:-1]
        ride = np.flatnonzero(opens & close[1:]) + 1
        home = self.rides.origin[ride - 1]
        while len(ride):
            returns = self._near(self.rides.destination[ride], home)
            opens[ride[returns]] = True
            home = np.where(returns, self.rides.origin[ride], home)
            going_on = close[ride + 1]
            ride, home = ride[going_on] + 1, home[going_on]
        return opens

    def _near(self, a: NDArray, b: NDArray) -> NDArray[np.bool_]:
        near = a == b
        if self.return_m:
            # One coordinate rules out most pairs at a fraction of the cost.
            height = self.places[:, 2]
            maybe = np.flatnonzero(np.abs(height[a] - height[b]) <= self.return_m)
            near[maybe] |= (
                geo.distance_m(self.places[a[maybe]], self.places[b[maybe]]) <= self.return_m
            )
        return near


def ends_of(opens: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the last ride of each trip."""
    first = np.flatnonzero(opens)
    return first, np.r_[first[1:], len(opens)][: len(first)] - 1


def chain(
    dataset: Dataset, shard: int, transfer_minutes: int, return_m: int
) -> dict[str, pa.Table]:
    """`trips`, and `transfers`. Both carry the day, hour, fare type, line and origin of the trip's first
    ride, which is what the filters select on, and its weight."""
    rides, ids = Timeline.of(dataset, shard), stations(dataset).index
    chainer = Chainer(dataset, rides, return_m)
    opens = chainer.opens(transfer_minutes)
    first, last = ends_of(opens)
    trips = pa.table({
        **rides.take(first).described(dataset, shard),
        "start": rides.start[first],
        "end": pa.array(rides.end[last], mask=rides.end[last] == rides.start[last]),
        "origin": texts(rides.origin[first], ids),
        "destination": texts(rides.destination[last], ids),
        "rides": (last - first + 1).astype(np.int32),
    })  # fmt: skip
    onward = np.flatnonzero(~opens)
    timed = rides.end[onward - 1] != rides.start[onward - 1]
    opening = first[np.cumsum(opens)[onward] - 1]
    transfers = pa.table({
        **rides.take(opening).described(dataset, shard),
        "origin": texts(rides.origin[opening], ids),
        "station": texts(rides.origin[onward], ids),
        "from_line": texts(rides.line[onward - 1], dataset.facts.lines),
        "to_line": texts(rides.line[onward], dataset.facts.lines),
        "wait": pa.array(chainer.wait[onward].clip(0).astype(np.int32), mask=~timed),
    })  # fmt: skip
    return {"trips": trips, "transfers": transfers}


def count_trips(
    dataset: Dataset, shard: int, return_m: int, by_origin: bool
) -> dict[str, pa.Table]:
    """By day, hour, fare type, line and perhaps origin: the trips that open under each of
    CURVE_MINUTES."""
    rides = Timeline.of(dataset, shard)
    chainer, columns = Chainer(dataset, rides, return_m), rides.described(dataset, shard)
    del columns["card"]
    if by_origin:
        columns["origin"] = texts(rides.origin, stations(dataset).index)
    opened: dict[str, NDArray] = {f"at_{gap}": chainer.opens(gap) for gap in CURVE_MINUTES}
    if rides.riders is not None:
        del columns["riders"]
        opened = {name: opens * rides.riders for name, opens in opened.items()}
    sums = (
        pa.table(columns | opened).group_by(list(columns)).aggregate([(n, "sum") for n in opened])
    )
    return {"curve": sums}
