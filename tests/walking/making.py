"""Small halls and walks, made to order."""

import numpy as np
import pandas as pd
import shapely
from hypothesis import strategies as st

from ridelens.analytics.walking import hall, stages
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.analytics.walking.shapes import Outlines
from ridelens.data.demo import concourse
from ridelens.data.tracks.stored import Points
from tests.support import load, write

DOORS = {"West": (-1, -5, 1, 5), "East": (19, -5, 21, 5)}
STRAIGHT = [(0, 0), (20, 0)]


def along(corners, track="1", start=0.0, hz=5, speed=1.25):
    """Rows of a walk through these corners. A third number is the seconds stood there."""
    times, places = [start], [complex(*corners[0][:2])]
    for corner in corners[1:]:
        times.append(times[-1] + abs(complex(*corner[:2]) - places[-1]) / speed)
        places.append(complex(*corner[:2]))
        if corner[2:]:
            times.append(times[-1] + corner[2])
            places.append(places[-1])
    t = np.arange(start, times[-1] + 1e-6, 1 / hz).round(3)
    at = np.interp(t, times, places).round(4)
    return pd.DataFrame({"track": track, "t": t, "x": at.real, "y": at.imag})


def points_of(rows):
    rows = rows.assign(walk=pd.factorize(rows.track)[0]).sort_values(["walk", "t"], kind="stable")
    return Points(*(rows[c].to_numpy() for c in ("walk", "t", "x", "y")), rows.walk.max() + 1)


def boxes(edges):
    return Outlines({name: shapely.box(*own) for name, own in edges.items()})


def judge(zones=DOORS, walls=None, **settings):
    return Judge(hall.lay_out(boxes(zones), walls), WalkingSettings(**settings))


def all_points(dataset):
    tracks = stages.tracks(dataset)
    return tracks.points(range(len(tracks.walks)))


def verdicts(rows, by=None):
    by = by or judge()
    return pd.DataFrame(by.verdicts(by.paths(points_of(rows))))


def as_file(rows):
    return rows.rename(columns={"t": "time_s", "x": "x_m", "y": "y_m"})


def stored(workspace, *files, zones=DOORS, name=None):
    extra = [write(workspace, concourse.geojson(zones), "zones.geojson")] if zones else []
    return load(workspace, *map(as_file, files), *extra, name=name)


@st.composite
def wanderers(draw):
    """A few people who stroll, dither, stand, vanish and leap, between two wide doors."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    walks = []
    for track in range(draw(st.integers(1, 4))):
        count = draw(st.integers(1, 60))
        seconds = random.choice([0, 0.1, 0.4, 1, 7], count, p=[0.03, 0.2, 0.4, 0.32, 0.05])
        speed = np.repeat(random.choice([0.1, 0.4, 1.4, 1.4], count), 8)[:count]
        speed = np.where(random.random(count) < 0.02, 20, speed)
        heading = np.cumsum(random.normal(0, random.choice([0.2, 0.9]), count))
        at = np.cumsum(speed * seconds * np.exp(1j * heading))
        at[1:] += 500 * (random.random(count - 1) < 0.02)
        at -= at[0] * (abs(at[0]) > 10)
        t = (random.uniform(0, 60) + np.cumsum(seconds)).round(2)
        walks.append(pd.DataFrame({"track": str(track), "t": t, "x": at.real, "y": at.imag}))
    return pd.concat(walks, ignore_index=True)


HALVES = {"West": (-60, -60, 0, 60), "East": (0, -60, 15, 60)}
