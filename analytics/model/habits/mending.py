"""Mend taps made a stop early or late."""

import numpy as np
import pandas as pd

from ridelens.analytics.model.network import stations, stops
from ridelens.analytics.model.timeline import Ints, Timeline
from ridelens.data.store.dataset import Dataset

PATTERNS_APART = 100_000


def positions(dataset: Dataset) -> pd.DataFrame:
    """line, station (both as a Timeline numbers them), place: stops counted along the line. A
    stop on several stop patterns of a line has its place on the first."""
    calls = stops(dataset).dropna(subset="position").sort_values(["stop_pattern", "position"])
    pattern = calls.groupby(["line", "stop_pattern"], dropna=False)
    line = pd.Index(dataset.facts.lines, dtype="str").get_indexer(calls.line)
    placed = pd.DataFrame({
        "line": line,
        "station": stations(dataset).index.get_indexer(calls.station),
        "place": pattern.ngroup() * PATTERNS_APART + pattern.position.rank(method="dense"),
    })  # fmt: skip
    return placed[(line >= 0) | calls.line.isna()].drop_duplicates(["line", "station"])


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
    on that line whose two positions are each within `slip_stops`. The most frequent go first, and
    what has been absorbed absorbs nothing.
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
    for end in ("origin", "destination"):
        habits = habits.merge(places.rename(columns={"station": end, "place": f"{end}_place"}))

    pairs = habits.merge(
        habits[habits.times > frequent_rides], on=["card", "line"], suffixes=("", "_f")
    )
    pairs = pairs[
        (pairs.times < pairs.times_f)
        & ((pairs.origin_place - pairs.origin_place_f).abs() <= slip_stops)
        & ((pairs.destination_place - pairs.destination_place_f).abs() <= slip_stops)
    ].sort_values(["times_f", "origin_f", "destination_f"], ascending=[False, True, True])
    into = np.arange(len(example))
    while True:
        chosen = pairs[into[pairs.habit_f] == pairs.habit_f].drop_duplicates("habit")
        before, into = into, np.arange(len(example))
        into[chosen.habit] = chosen.habit_f
        if np.array_equal(before, into):
            return one.origin[into][habit], one.destination[into][habit]
