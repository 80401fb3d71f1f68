"""Mend taps made a stop early or late."""

import numpy as np
import pandas as pd

from ridelens.analytics.model import routing
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.timeline import Ints, Timeline
from ridelens.data.store.dataset import Dataset


def positions(dataset: Dataset) -> pd.DataFrame:
    """line, station (both as a Timeline numbers them), run, place (stops counted along the run),
    one_way, and lap: the stops of a ring, or else 0. A two-way pattern is there once."""
    called = routing.calls(dataset).query("not backwards")
    along = called.groupby("run")
    line = pd.Index(dataset.facts.lines, dtype="str").get_indexer(called.line)
    placed = called[["run", "one_way"]].assign(
        line=line,
        station=stations(dataset).index.get_indexer(called.station),
        place=along.position.rank(method="dense"),
        lap=(along.position.transform("nunique") - 1).where(called.ring, 0),
    )
    return placed[(line >= 0) | (called.line == "")]


def _on_runs(rides: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    """Each line, origin and destination, placed on the first run that goes from one to the other."""
    ends = places[["run", "station", "place"]].set_axis(["run", "destination", "last"], axis=1)
    found = rides[["line", "origin", "destination"]].drop_duplicates()
    found = found.merge(places.rename(columns={"station": "origin", "place": "first"})).merge(ends)
    found = found[~found.one_way | (found.lap > 0) | (found["first"] <= found["last"])]
    found = found.assign(length=(found["last"] - found["first"]).abs())
    found = found.sort_values(["run", "length"]).drop_duplicates(["line", "origin", "destination"])
    return found.drop(columns=["one_way", "length"])


def _stops_apart(pairs: pd.DataFrame, end: str) -> pd.Series:
    apart = (pairs[end] - pairs[f"{end}_f"]).abs()
    return np.minimum(apart, pairs.lap - apart).where(pairs.lap > 0, apart)


def number_alike(*columns: Ints) -> Ints:
    """A number for each distinct combination, counted in order of first appearance."""
    numbers = columns[0].astype(np.int64) + 1
    for column in columns[1:]:
        size = int(column.max(initial=0)) + 2
        if int(numbers.max(initial=0)) >= 2**62 // size:
            numbers = pd.factorize(numbers)[0]
        numbers = numbers * size + column + 1
    return pd.factorize(numbers)[0]


def mend(
    rides: Timeline, places: pd.DataFrame, *, frequent_rides: int, slip_stops: int
) -> tuple[Ints, Ints]:
    """Each ride's origin and destination, mended.

    Per card, a (line, boarding, alighting) seen more than `frequent_rides` times absorbs rarer ones
    on that run of the line whose two positions are each within `slip_stops`. The most frequent go
    first, and what has been absorbed absorbs nothing.
    """
    if places.empty or not slip_stops or not len(rides.card):
        return rides.origin, rides.destination
    habit = number_alike(rides.card, rides.line, rides.origin, rides.destination)
    example = np.zeros(habit.max() + 1, np.intp)
    example[habit] = np.arange(len(habit))
    one = rides.take(example)
    habits = pd.DataFrame({
        "habit": np.arange(len(example)), "card": one.card, "line": one.line,
        "origin": one.origin, "destination": one.destination, "times": np.bincount(habit),
    })  # fmt: skip
    habits = habits.merge(_on_runs(habits, places))

    pairs = habits.merge(
        habits[habits.times > frequent_rides], on=["card", "run"], suffixes=("", "_f")
    )
    pairs = pairs[
        (pairs.times < pairs.times_f)
        & (_stops_apart(pairs, "first") <= slip_stops)
        & (_stops_apart(pairs, "last") <= slip_stops)
    ].sort_values(["times_f", "origin_f", "destination_f"], ascending=[False, True, True])
    into = np.arange(len(example))
    while True:
        chosen = pairs[into[pairs.habit_f] == pairs.habit_f].drop_duplicates("habit")
        before, into = into, np.arange(len(example))
        into[chosen.habit] = chosen.habit_f
        if np.array_equal(before, into):
            return one.origin[into][habit], one.destination[into][habit]
