"""Loads and vehicles as METHODS reads, a ride and a trip at a time."""

from collections import Counter
from itertools import pairwise

from tests.support import metres

DAY_START = 4


def hour(second):
    return (second // 3600 - DAY_START) % 24 + DAY_START


def length(path, where):
    return sum(metres(where[a], where[b]) for a, b in pairwise(path))


def ways(stops, origin, destination):
    """The places in a pattern of each way between the two. A ring goes on into its next lap."""
    places = list(range(len(stops)))
    if stops[0] == stops[-1] and len(stops) > 3:
        places = places[:-1] * 2
    for first, at in enumerate(places[: len(stops)]):
        for last in range(first + 1, min(first + len(stops), len(places))):
            if (stops[at], stops[places[last]]) == (origin, destination):
                yield places[first : last + 1]


def vehicles(trips):
    return Counter(
        (trip.line, *stretch, hour(trip.second(at)))
        for trip in trips
        for at, stretch in enumerate(pairwise(trip.stops))
    )


def loads(trips, rides, where):
    """For rides that one vehicle serves, and timetables in which every pattern leaves every stop in every hour of
    the rides. `rides` are (second, origin, destination, line or None)."""
    found, patterns = Counter(), {(t.line, t.stops): t for t in trips}
    for second, origin, destination, line in rides:
        options = [
            (trip, way, length([trip.stops[at] for at in way], where))
            for trip in patterns.values()
            if line in (None, trip.line)
            for way in ways(trip.stops, origin, destination)
        ]
        shortest = min(own for *_, own in options)
        options = [(trip, way) for trip, way, own in options if own <= 1.25 * shortest]
        leaving = [
            sum(
                (t.line, t.stops) == (trip.line, trip.stops)
                and hour(t.second(way[0])) == hour(second)
                for t in trips
            )
            for trip, way in options
        ]
        for (trip, way), departures in zip(options, leaving, strict=True):
            for passed, (a, b) in enumerate(pairwise(way)):
                when = hour(second + round(60 * passed * trip.minutes))
                found[trip.line, trip.stops[a], trip.stops[b], when] += departures / sum(leaving)
    return found
