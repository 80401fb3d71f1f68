"""On how many days each trip recurs, by its time of day and by its pair of stations."""

import datetime as dt

import numpy as np
import pyarrow as pa

from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model.habits import mending
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.timeline import DAY, Ints, Timeline, day_number, is_working, texts
from ridelens.analytics.model.trips import Chainer, ends_of
from ridelens.data.store.dataset import Dataset

MOST_EPS_MINUTES = 120
CARD_SECONDS = 4 * DAY


def clocks(card: Ints, day: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """From trips sorted by card, day and time: their times of day in order, each card's on a stretch
    of its own; and the earlier and the later time of each two that follow each other in a day."""
    time = card.astype(np.int64) * CARD_SECONDS + second
    gap = np.diff(time)
    follows = np.flatnonzero((np.diff(day) == 0) & (gap >= 0) & (gap <= 2 * MOST_EPS_MINUTES * 60))
    return np.sort(time), time[follows], time[follows + 1]


def days_near(times: Ints, earlier: Ints, later: Ints, *, eps_seconds: int) -> Ints:
    """For each of the `clocks`' times, the days on which its card starts a trip within eps of it:
    the trips that near, less those whose day's trip before is that near too."""

    def begun(places: Ints) -> Ints:
        return np.bincount(places, minlength=len(times) + 1)[:-1]

    past = np.searchsorted(times, times + eps_seconds, "right")
    close = later - earlier <= 2 * eps_seconds
    both_from = np.searchsorted(times, later[close] - eps_seconds, "left")
    both_past = np.searchsorted(times, earlier[close] + eps_seconds, "right")
    return past - np.cumsum(begun(past) + begun(both_from) - begun(both_past))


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
    frequent_rides: int,
    slip_stops: int,
) -> dict[str, pa.Table]:
    """All of regularity but eps: the cards' working-day `trips`, each with the days on which its
    mended pair recurs; the `cards`; and their `clocks`, as `times` and `gaps`."""
    rides, ids = Timeline.of(dataset, shard), stations(dataset).index
    if any(period):
        low, high = day_number(period[0] or dt.date.min), day_number(period[1] or dt.date.max)
        day = rides.service_seconds(dataset) // DAY
        rides = rides.take((low <= day) & (day <= high))
    first, last = ends_of(Chainer(dataset, rides, return_m).opens(transfer_minutes))
    origin, destination = mending.mend(
        rides, mending.positions(dataset), frequent_rides=frequent_rides, slip_stops=slip_stops
    )
    day, second = np.divmod(rides.service_seconds(dataset)[first], DAY)
    carded = rides.card[first] >= 0
    counted = np.flatnonzero(is_working(dataset, day) & carded)
    cards = np.flatnonzero(np.bincount(rides.card[first[carded]]))
    first, last, day = first[counted], last[counted], day[counted]
    origin, destination, trips = origin[first], destination[last], rides.take(first)

    alike = days_alike(day, trips.card, origin, destination).astype(np.int16)
    alike[destination < 0] = 0
    new_day = (np.diff(day, prepend=-1) != 0) | (np.diff(trips.card, prepend=-1) != 0)
    times, earlier, later = clocks(trips.card, day, second[counted])
    return {
        "trips": pa.table({
            **trips.described(dataset, shard),
            "origin": texts(trips.origin, ids),
            "destination": texts(rides.destination[last], ids),
            "mended_origin": texts(origin, ids),
            "mended_destination": texts(destination, ids),
            "pair_days": alike,
        }),
        "cards": pa.table({
            "card": cards * len(dataset.shards) + shard,
            "travel_days": _by_card(np.add, new_day.astype(np.int16), trips.card, cards),
            "place_days": _by_card(np.maximum, alike, trips.card, cards),
        }),
        "times": pa.table({"time": times}),
        "gaps": pa.table({"earlier": earlier, "later": later}),
    }  # fmt: skip


def time_habits(
    dataset: Dataset, shard: int, measured: ShardedJob, eps_minutes: int
) -> dict[str, pa.Table]:
    """The `cards` that `measure` left, with the days of each one's firmest time."""
    cards, times = measured.read("cards", shard), measured.arrays("times", shard)["time"]
    near = days_near(times, **measured.arrays("gaps", shard), eps_seconds=60 * eps_minutes)
    own = cards["card"].to_numpy() // len(dataset.shards)
    days = _by_card(np.maximum, near, times // CARD_SECONDS, own)
    return {"cards": cards.append_column("time_days", pa.array(days))}


def _by_card(reduce: np.ufunc, values: Ints, card: Ints, cards: Ints) -> Ints:
    """For each of the `cards`, its values reduced, or 0. Both `card` and `cards` are sorted."""
    starts = np.searchsorted(card, cards)
    held = np.diff(starts, append=len(card)) > 0
    found = np.zeros(len(cards), np.int16)
    found[held] = reduce.reduceat(values, starts[held])
    return found
