"""The two things that feed the engine: a replay of stored tracks, and a sensor."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.walking import alerts
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.live.engine import Engine
from ridelens.analytics.walking.shapes import Outlines
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.tracks.pauses import REUSE_SECONDS
from ridelens.data.tracks.stored import Tracks

ROWS_AT_ONCE = 500_000
LEAP_SECONDS = 30
"""Rows may be this far out of order. Beyond it, the clock has leapt or the row is wrong."""
CONFIRMING_ROWS = 5
"""A leap is believed once this many rows keep to the new time."""


@dataclass(frozen=True)
class Recording:
    tracks: Tracks
    name: str
    is_clock: bool
    start: float
    end: float
    edges: tuple[float, ...]
    """They cut it into reels that are small enough to hold."""

    def between(self, after: float, until: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Ids, and rows of t, x, y, in the order of time, as its sensor gave them."""
        for first, last in itertools.pairwise(self.edges):
            if after < last and first < until:
                track, rows = _reel(self.tracks, self.name, first, last)
                part = slice(*np.searchsorted(rows[:, 0], [after, until], "right"))
                if part.start < part.stop:
                    yield track[part], rows[part]


@cached
def _reel(tracks: Tracks, name: str, after: float, until: float) -> tuple[np.ndarray, np.ndarray]:
    walks = tracks.walks
    own = walks[(walks.recording == name) & (walks.end > after) & (walks.start <= until)]
    points = tracks.points(own.index.to_numpy())
    at = np.flatnonzero((points.t > after) & (points.t <= until))
    at = at[np.argsort(points.t[at], kind="stable")]
    rows = np.array([points.t[at], points.x[at], points.y[at]]).T
    return own.track.to_numpy(object)[points.walk[at]], rows


@cached
def recording(tracks: Tracks, name: str | None = None) -> Recording:
    """The one of this name, or the first."""
    name = name or tracks.walks.recording.iloc[0]
    if (own := tracks.walks[tracks.walks.recording == name].sort_values("start")).empty:
        known = words.listing(tracks.walks.recording.unique())
        raise InputError(f"There is no recording {name}. There are: {known}.")
    cuts = own.start.groupby(own.points.cumsum() // ROWS_AT_ONCE).first().tolist()[1:]
    ends = float(own.start.min()), float(own.end.max())
    return Recording(tracks, name, bool(own.is_clock.iloc[0]), *ends, (-math.inf, *cuts, math.inf))


class Replay:
    def __init__(
        self,
        played: Recording,
        judge: Judge,
        places: Outlines | None = None,
        fixed: Mapping[str, bool] | None = None,
        alerted: Iterable[float] = (),
    ) -> None:
        """`alerted` are the starts of the recording's windows that have an alert."""
        self.played, self.is_clock = played, played.is_clock
        self.engine = Engine(judge, places, fixed)
        self._alerted = np.unique(list(alerted))
        self._fed = self._heard = -math.inf

    @property
    def is_over(self) -> bool:
        return self._fed >= self.played.end

    @property
    def silent_seconds(self) -> float:
        """A hole in the recording is a sensor that was quiet."""
        return self.engine.now - self._heard

    def seek(self, time: float) -> None:
        """Play on to this time. To go back, or far ahead, start afresh from early enough."""
        engine, time = self.engine, min(max(time, self.played.start), self.played.end)
        if not (matters_from := self._matters_from(time)) <= engine.now <= time:
            self.engine = engine = Engine(engine.judge, engine.places, engine.fixed)
            self._fed = self._heard = matters_from
        for track, rows in self.played.between(self._fed, time):
            engine.add(track, rows)
            self._heard = float(rows[-1, 0])
        self._fed = time
        engine.advance(time)
        if self.is_over:
            engine.end_walks()

    def _matters_from(self, time: float) -> float:
        """A usual level reaches further back by the windows of an alert."""
        settings = self.engine.settings
        first = time - (alerts.looks_back(settings) + 1) * settings.window_seconds
        for start in self._alerted[self._alerted <= time][::-1].tolist():
            first -= settings.window_seconds * (start >= first)
        return first - REUSE_SECONDS


class Sensor(Protocol):
    is_clock: bool
    written_at: float
    """When its latest rows were written, on this computer's clock."""

    def read(self) -> pd.DataFrame:
        """The rows that are new since the last call: track, t, x, y."""


class Following:
    def __init__(self, sensor: Sensor, judge: Judge, places: Outlines | None = None) -> None:
        self.sensor, self.engine = sensor, Engine(judge, places)
        self.heard_at = 0.0
        """When the latest rows that were believed were written."""
        self.restarts = self.strays = 0
        self._doubted: list[pd.DataFrame] = []

    def steps(self, wall_time: float) -> Iterator[pd.DataFrame]:
        """Give the engine the sensor's new rows, a window at a time, and yield each lot after that."""
        rows, engine = self.sensor.read(), self.engine
        for _, run in rows.groupby((rows.t.diff().abs() > LEAP_SECONDS).cumsum()):
            run = self._believed(run)
            for _, lot in run.groupby(run.t.cummax() // engine.settings.window_seconds):
                engine.add(lot.track.to_numpy(object), lot[["t", "x", "y"]].to_numpy(float))
                self.heard_at = self.sensor.written_at
                yield lot
        # When the hall empties, no later row comes to say that the last walks have ended.
        if rows.empty and wall_time - self.heard_at > engine.settings.gap_seconds:
            engine.end_walks()

    def _believed(self, run: pd.DataFrame) -> pd.DataFrame:
        """One wrong timestamp must neither end every walk nor wipe the history."""
        engine, first = self.engine, float(run.t.iloc[0])
        if self._doubted and abs(first - self._doubted[-1].t.iloc[-1]) > LEAP_SECONDS:
            self.strays += sum(map(len, self._doubted))
            self._doubted = []
        if self._doubted or abs(first - engine.now) > LEAP_SECONDS:
            self._doubted.append(run)
            if len(run := pd.concat(self._doubted, ignore_index=True)) < CONFIRMING_ROWS:
                return run[:0]
            self._doubted = []
            if run.t.iloc[0] < engine.now:
                self.restarts += 1
                engine.restart(float(run.t.iloc[0]))
        return run
