"""A made-up station hall over one morning, with trains, a queue, and a route that goes wrong."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

START = np.datetime64("2025-09-01T07:30:00")
MINUTES = 45
HZ = 2
NOISE_M = 0.03

ZONES = {
    "Gates": (0, 8, 4, 18),
    "North exit": (17, 23, 25, 26),
    "East exit": (40, 14, 44, 21),
    "Buses": (31, 0, 39, 3),
    "Car park": (9, 0, 16, 3),
    "Centre": (14, 8, 30, 18),
}
HALL, KIOSK = (-0.5, -0.5, 44.5, 26.5), (30, 22, 38, 25)
PEOPLE_A_MINUTE = {
    ("Gates", "East exit"): 6,
    ("Gates", "North exit"): 6,
    ("Gates", "Buses"): 5,
    ("Gates", "Car park"): 2,
    ("East exit", "Gates"): 4,
    ("North exit", "Gates"): 4,
    ("Buses", "Gates"): 3,
    ("Buses", "North exit"): 2,
}
USUAL_SHARE = 0.06
SPELL_ROUTE, SPELL_MINUTES, SPELL_SHARE = ("Gates", "East exit"), (25, 35), 0.65
SIGN = 28 + 15j
"""Where people on that route hesitate during the spell. Places are x + yj, in metres."""
TRAINS = {8: 70, 21: 110, 38: 190}
"""The minute at which each train's riders begin to leave the gates, and how many they are."""
TRAIN_ROUTES = (("Gates", "North exit"), ("Gates", "Buses"), ("Gates", "Car park"))
MACHINES, BUYERS_A_MINUTE = 8 + 22j, 2
GATES = {"Gate line": ((4.5, 8), (4.5, 18)), "East doors": ((39.5, 14), (39.5, 21))}
ODD_WAYS = ("stay", "pacing", "lapping", "inefficiency")


@dataclass(frozen=True)
class DemoWalk:
    origin: str
    destination: str
    way: str
    """One of `ODD_WAYS`, `errand` or `normal`."""
    times: np.ndarray
    places: np.ndarray


def make_walks(seed: int = 0, minutes: int = MINUTES) -> list[DemoWalk]:
    random, walks = np.random.default_rng(seed), []
    for route, rate in PEOPLE_A_MINUTE.items():
        for start in random.uniform(0, minutes * 60, random.poisson(rate * minutes)).round(1):
            in_spell = route == SPELL_ROUTE and SPELL_MINUTES[0] <= start / 60 < SPELL_MINUTES[1]
            is_odd = random.random() < (SPELL_SHARE if in_spell else USUAL_SHARE)
            way = str(random.choice(ODD_WAYS)) if is_odd else "normal"
            walks.append(_walk(route, way, start, SIGN if in_spell and is_odd else None, random))
    return sorted(walks, key=lambda walk: walk.times[0])


def make_morning(seed: int = 0) -> list[DemoWalk]:
    """With trains, whose riders shuffle through the gates, and people who stop to buy a ticket."""
    random, walks = np.random.default_rng([seed, 1]), make_walks(seed)
    for minute, riders in TRAINS.items():
        for start in random.uniform(60 * minute - 5, 60 * minute + 50, riders).round(1):
            way = str(random.choice(ODD_WAYS)) if random.random() < USUAL_SHARE else "normal"
            walk = _walk(TRAIN_ROUTES[random.integers(3)], way, start, None, random)
            inside = complex(0.3, walk.places[0].imag)
            seconds = abs(walk.places[0] - inside) / 0.3 + riders / 60
            places = np.r_[inside, walk.places + 1.5 * (np.arange(len(walk.places)) == 0)]
            walks.append(replace(walk, times=np.r_[start, walk.times + seconds], places=places))
    for start in random.uniform(0, MINUTES * 60, BUYERS_A_MINUTE * MINUTES).round(1):
        walk = _walk(("North exit", "Gates"), "stay", start, MACHINES, random)
        times = walk.times + random.exponential(25) * (np.arange(len(walk.times)) > 1)
        walks.append(replace(walk, way="errand", times=times))
    return sorted(walks, key=lambda walk: walk.times[0])


def _walk(
    route: tuple[str, str],
    way: str,
    start: float,
    spot: complex | None,
    random: np.random.Generator,
) -> DemoWalk:
    def near(place: complex, metres: float) -> complex:
        return place + complex(*random.normal(0, metres, 2))

    first, last = (
        complex(random.uniform(left + 1, right - 1), random.uniform(bottom + 1, top - 1))
        for left, bottom, right, top in map(ZONES.__getitem__, route)
    )
    middle = first + (last - first) * random.uniform(0.35, 0.65)
    spot = near(spot or middle + 0.2 * (22 + 13j - middle), 0.8)
    turn = np.exp(1j * random.uniform(0, 2 * np.pi))
    ring = np.exp(1j * np.linspace(0, 2.6 * np.pi, 14))
    aside = turn * random.uniform(1.8, 3)
    far = [complex(spot.real + 3, 5 if spot.imag > 12 else 20), complex(max(spot.real - 12, 5), 13)]
    detour = {
        "normal": [spot],
        "stay": [spot, near(spot, 0.1)],
        "pacing": [near(spot + aside * side, 0.15) for side in (1, -1, 1, -1, 1)],
        "lapping": list(spot + aside * ring),
        "inefficiency": [spot, *(near(place, 0.7) for place in far)],
    }[way]
    places = np.array([first, *detour, last])
    seconds = np.abs(np.diff(places)) / np.clip(random.normal(1.3, 0.18), 0.8, 1.9)
    if way == "stay":
        seconds[1] = random.uniform(13, 40)
    return DemoWalk(*route, way, start + np.append(0, np.cumsum(seconds)), places)


def sample(walks: list[DemoWalk], hz: float = HZ, seed: int = 0) -> pd.DataFrame:
    """track, t, x, y, as a sensor of this rate would see the walks. Walk n has the id n + 1."""
    random = np.random.default_rng(seed)
    times = [walk.times[0] + np.arange(int(np.ptp(walk.times) * hz) + 1) / hz for walk in walks]
    places = np.concatenate(
        [np.interp(t, walk.times, walk.places) for t, walk in zip(times, walks, strict=True)]
    )
    return pd.DataFrame({
        "track": np.repeat(np.arange(len(walks)) + 1, list(map(len, times))),
        "t": np.concatenate(times).round(3),
        "x": (places.real + random.normal(0, NOISE_M, len(places))).round(3),
        "y": (places.imag + random.normal(0, NOISE_M, len(places))).round(3),
    })  # fmt: skip


def _soil(rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """A sensor's faults: ghosts in mid-hall, rows twice, leaps, and points far outside."""
    inner = rows[(rows.track.shift(3) == rows.track) & (rows.track.shift(-3) == rows.track)]
    twice, leaps, outside = np.split(random.choice(inner.index, 60, replace=False), [30, 50])
    ghosts = rows[rows.track.isin(random.choice(rows.track.unique(), 25)) & rows.x.between(18, 24)]
    rows = rows.copy()
    rows.loc[leaps, "y"] += np.where(rows.y[leaps] > 13, -8, 8)
    rows.loc[outside, "x"] += 500
    faults = [rows.loc[twice], ghosts.assign(track=ghosts.track + 90_000, y=ghosts.y.clip(6, 20))]
    return pd.concat([rows, *faults]).sort_values("t", kind="stable")


def write_files(folder: Path, seed: int = 0) -> list[Path]:
    """Write tracks.csv, and the zones, walls and gates as GeoJSON."""
    folder.mkdir(exist_ok=True)
    paths = [
        folder / name for name in ("tracks.csv", "zones.geojson", "walls.geojson", "gates.geojson")
    ]
    rows = _soil(sample(make_morning(seed), seed=seed), np.random.default_rng(seed))
    time = START + (rows.t * 1000).round().to_numpy().astype("timedelta64[ms]")
    pyarrow.csv.write_csv(
        pa.table(
            {"track": rows.track, "time": time, "x_m": rows.x.round(3), "y_m": rows.y.round(3)}
        ),
        paths[0],
        pyarrow.csv.WriteOptions(quoting_header="none"),
    )
    paths[1].write_text(geojson(ZONES), encoding="utf-8")
    paths[2].write_text(geojson({"Hall": HALL, "Kiosk": KIOSK}), encoding="utf-8")
    paths[3].write_text(geojson(GATES), encoding="utf-8")
    return paths


def geojson(shapes: dict) -> str:
    """Each is the four edges of a box, or the two ends of a line."""
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": _geometry(shape)}
        for name, shape in shapes.items()
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def _geometry(shape: tuple) -> dict:
    if len(shape) == 2:
        return {"type": "LineString", "coordinates": shape}
    a, b, c, d = shape
    return {"type": "Polygon", "coordinates": [[[a, b], [c, b], [c, d], [a, d], [a, b]]]}
