"""On how many days each trip recurs, by its time of day and by its pair of stations."""

import datetime as dt

import numpy as np
import pyarrow as pa

from ridelens.analytics.analysis import stations
from ridelens.analytics.regularity import mending
from ridelens.analytics.trips.chaining import Chainer, ends_of
from ridelens.analytics.trips.timeline import DAY, Ints, Timeline, day_number, day_types, texts
from ridelens.data.store.dataset import Dataset


def days_near(card: Ints, day: Ints, second: Ints, *, eps_seconds: int) -> Ints:
    """For each trip, the days on which its card starts a trip within eps of that time of day.

    The trips are sorted by card, day and time. A day's trips cover spans of the clock; once
    touching spans are joined, the days near a time are the spans begun less the spans ended.
    """
    time = card.astype(np.int64) * 4 * DAY + second
    apart = (np.diff(day) != 0) | (np.abs(np.diff(time)) > 2 * eps_seconds)
    begins = np.sort(time[np.r_[True, apart][: len(time)]] - eps_seconds)
    ends = np.sort(time[np.r_[apart, True][: len(time)]] + eps_seconds)
    return np.searchsorted(begins, time, "right") - np.searchsorted(ends, time, "left")


def days_alike(day: Ints, *columns: Ints) -> Ints:
    """For each trip, the days on which some trip has the same values in these columns."""
    kind = mending.number_alike(*columns)
    days = int(day.max(initial=0)) + 1
    seen = np.sort(kind * days + day)
    distinct = seen[np.r_[True, np.diff(seen) != 0][: len(seen)]]
    return np.bincount(distinct // days)[kind]


def measure(
    dataset: Dataset,
    shard: int,
    period: tuple[dt.date | None, dt.date | None],
    transfer_minutes: int,
    return_m: int,
    eps_minutes: int,
    frequent_rides: int,
    slip_stops: int,
) -> dict[str, pa.Table]:
    """`trips`, each with the working days on which its time and its mended pair recur, and with
    its card's best of each and travel days. `min_days` and `min_share` need nothing more."""
    rides, ids = Timeline.of(dataset, shard), stations(dataset).index
    if any(period):
        low, high = day_number(period[0] or dt.date.min), day_number(period[1] or dt.date.max)
        day = rides.service_seconds(dataset) // DAY
        rides = rides.take((low <= day) & (day <= high))
    first, last = ends_of(Chainer(dataset, rides, return_m).opens(transfer_minutes))
    origin, destination = mending.mend(
        rides, mending.positions(dataset), frequent_rides=frequent_rides, slip_stops=slip_stops
    )
    origin, destination, trips = origin[first], destination[last], rides.take(first)

    day, second = np.divmod(trips.service_seconds(dataset), DAY)
    counted = np.flatnonzero((day_types(dataset, day) < 5) & (trips.card >= 0))
    card, day = trips.card[counted], day[counted]
    near = days_near(card, day, second[counted], eps_seconds=60 * eps_minutes)
    alike = days_alike(day, card, origin[counted], destination[counted])
    alike[destination[counted] < 0] = 0

    def of_trip(values: Ints) -> Ints:
        spread = np.zeros(len(first), np.int16)
        spread[counted] = values
        return spread

    starts = np.flatnonzero(np.diff(card, prepend=-1))

    def of_card(reduce: np.ufunc, values: Ints) -> Ints:
        # The spare last place serves trips with no card, whose number is -1.
        by_card = np.zeros(int(trips.card.max(initial=0)) + 2, np.int16)
        by_card[card[starts]] = reduce.reduceat(values, starts)
        return by_card[trips.card]

    new_day = (np.diff(day, prepend=-1) != 0) | (np.diff(card, prepend=-1) != 0)
    table = pa.table({
        **trips.described(dataset, shard),
        "origin": texts(trips.origin, ids),
        "destination": texts(rides.destination[last], ids),
        "mended_origin": texts(origin, ids),
        "mended_destination": texts(destination, ids),
        "pair_days": of_trip(alike),
        "travel_days": of_card(np.add, new_day.astype(np.int16)),
        "time_days": of_card(np.maximum, near),
        "place_days": of_card(np.maximum, alike),
    })  # fmt: skip
    return {"trips": table}
