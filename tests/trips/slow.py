"""Trips, regularity and areas, written as their definitions read, and rides to try them on."""

import itertools
from collections import Counter, namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd

from tests.support import metres

Ride = namedtuple("Ride", "card start end origin destination line")
FOUR_HOURS = pd.Timedelta(hours=4)
STOPS = pd.DataFrame({
    "station": list("ABCDEF"),
    "lat": [48.1, 48.101, 48.11, 48.12, 48.121, 48.14],
    "lon": 11.5,
    "line": "X",
    "position": [10, 20, 30, 40, 50, 60],
})  # fmt: skip
WHERE = {stop.station: (stop.lat, stop.lon) for stop in STOPS.itertuples()}


def made_rides(seed, cards=6, days=10):
    """Times on a coarse grid, round midnight and the start of the service day, so that waits and
    distances in time often fall exactly on a limit. Each card has a favourite ride."""
    random, rides = np.random.default_rng(seed), []
    for card in range(cards):
        favourite = random.choice(list("ABCDEF"), 2, replace=False).tolist()
        base = random.choice([3 * 60, 8 * 60, 23 * 60])
        for day in range(days):
            for minute in sorted(
                random.choice(16, random.integers(0, 5), replace=False) * 10 + base
            ):
                start = pd.Timestamp("2025-03-03") + pd.Timedelta(days=day, minutes=int(minute))
                pair = (
                    favourite
                    if random.random() < 0.5
                    else random.choice(list("ABCDEF"), 2).tolist()
                )
                end = start + pd.Timedelta(minutes=10)
                destination = None if random.random() < 0.05 else pair[1]
                rides.append(
                    Ride(f"c{card}", start, end, pair[0], destination, "XXXY"[random.integers(4)])
                )
    return rides


def day_of(ride):
    return (ride.start - FOUR_HOURS).normalize()


def trips(rides, transfer_minutes=60, return_m=150):
    """Each trip as its list of rides."""
    found = []
    for _, own in itertools.groupby(
        sorted(rides, key=lambda r: r[:2]), lambda r: (r.card, day_of(r))
    ):
        trip = []
        for ride in own:
            soon = trip and ride.start - trip[-1].end < pd.Timedelta(minutes=transfer_minutes)
            back = (
                soon
                and ride.destination
                and metres(WHERE[ride.destination], WHERE[trip[0].origin]) <= return_m
            )
            if not soon or back:
                found.append(trip := [])
            trip.append(ride)
    return found


def mended(rides, frequent_rides, slip_stops):
    """For each (card, line, origin, destination), the pair that it counts as."""
    times = Counter((r.card, r.line, r.origin, r.destination) for r in rides)
    into = {}
    placed = [key for key in times if key[1] == "X" and key[3]]
    for usual in sorted(placed, key=lambda key: (-times[key], key)):
        if times[usual] > frequent_rides and usual not in into:
            for other in placed:
                near = all(
                    abs(ord(a) - ord(b)) <= slip_stops
                    for a, b in zip(usual[2:], other[2:], strict=True)
                )
                if other[:2] == usual[:2] and near and times[other] < times[usual]:
                    into.setdefault(other, usual)
    return {key: into.get(key, key)[2:] for key in times}


def kinds(rides, eps_minutes, min_days, min_share, frequent_rides, slip_stops):
    pair_of, found = mended(rides, frequent_rides, slip_stops), {}
    working = [trip for trip in trips(rides) if day_of(trip[0]).weekday() < 5]
    for card, own in itertools.groupby(working, lambda trip: trip[0].card):
        seen = []
        for first, last in ((trip[0], trip[-1]) for trip in own):
            pair = (
                pair_of[(card, first.line, *first[3:5])][0],
                pair_of[(card, last.line, *last[3:5])][1],
            )
            seen.append((day_of(first), first.start - day_of(first), pair))
        travel_days, eps = len({day for day, *_ in seen}), pd.Timedelta(minutes=eps_minutes)
        by_time = [
            {day for day, other, _ in seen if abs(other - time) <= eps} for _, time, _ in seen
        ]
        by_place = [
            {day for day, _, other in seen if other == pair} for *_, pair in seen if pair[1]
        ]
        time, place = (
            any(
                len(days) >= min_days
                and Fraction(len(days), travel_days) > Fraction(str(min_share))
                for days in sets
            )
            for sets in (by_time, by_place)
        )
        found[card] = ["neither", "place", "time", "both"][2 * time + place]
    return found


def areas(where, importance, radius_m):
    core_of = {}
    for core in sorted(where, key=importance):
        if core not in core_of:
            core_of[core] = core
            for other in where:
                if metres(where[core], where[other]) < radius_m:
                    core_of.setdefault(other, core)
    return core_of
