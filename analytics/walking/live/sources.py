"""The two things that feed the engine: a replay of stored tracks, and a sensor."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.walking import pmi
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.live.engine import Engine
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.tracks.pauses import REUSE_SECONDS
from ridelens.data.tracks.stored import Tracks

ROWS_AT_ONCE = 200_000
LEAP_SECONDS = 30
"""Rows may be this far out of order. Beyond it, the clock has leapt or the row is wrong."""
CONFIRMING_ROWS = 5
"""A leap is believed once this many rows keep to the new time."""


@dataclass(frozen=True)
class Recording:
    """One recording's points in the order of time, as its sensor gave them."""

    name: str
    track: np.ndarray
    rows: np.ndarray
    """t, x, y."""
    is_clock: bool

    @property
    def start(self) -> float:
        return float(self.rows[0, 0])

    @property
    def end(self) -> float:
        return float(self.rows[-1, 0])


@cached
def recording(tracks: Tracks, name: str | None = None) -> Recording:
    """The one of this name, or the first."""
    points, walks = tracks.points, tracks.walks
    name = name or walks.recording.iloc[0]
    if not (own := (walks.recording == name).to_numpy()).any():
        known = words.listing(walks.recording.unique())
        raise InputError(f"There is no recording {name}. There are: {known}.")
    at = np.flatnonzero(own[points.walk])
    at = at[np.argsort(points.t[at], kind="stable")]
    rows = np.column_stack([points.t[at], points.x[at], points.y[at]])
    track = walks.track.to_numpy(object)[points.walk[at]]
    return Recording(name, track, rows, bool(walks.is_clock[own].iloc[0]))


class Replay:
    def __init__(self, played: Recording, judge: Judge, fixed: Mapping[str, bool]) -> None:
        self.played, self.is_clock = played, played.is_clock
        self.engine = Engine(judge, fixed)
        self._times = np.ascontiguousarray(played.rows[:, 0])
        self._fed = 0

    @property
    def is_over(self) -> bool:
        return self._fed == len(self._times)

    @property
    def silent_seconds(self) -> float:
        """A hole in the recording is a sensor that was quiet."""
        return self.engine.now - float(self._times[self._fed - 1]) if self._fed else 0

    def seek(self, time: float) -> None:
        """Play on to this time. To go back, or far ahead, start afresh from early enough."""
        engine, settings = self.engine, self.engine.settings
        time = min(max(time, self.played.start), self.played.end)
        windows = settings.recent_windows + pmi.usual_windows(settings) + 1
        matters_from = time - windows * settings.window_seconds - REUSE_SECONDS
        if not matters_from <= engine.now <= time:
            self.engine = engine = Engine(engine.judge, engine.fixed)
            self._fed = int(np.searchsorted(self._times, matters_from))
        until = int(np.searchsorted(self._times, time, "right"))
        for start in range(self._fed, until, ROWS_AT_ONCE):
            rows = slice(start, min(start + ROWS_AT_ONCE, until))
            engine.add(self.played.track[rows], self.played.rows[rows])
        self._fed = until
        engine.advance(time)
        if self.is_over:
            engine.end_walks()


class Sensor(Protocol):
    is_clock: bool
    written_at: float
    """When its latest rows were written, on this computer's clock."""

    def read(self) -> pd.DataFrame:
        """The rows that are new since the last call: track, t, x, y."""


class Following:
    def __init__(self, sensor: Sensor, judge: Judge) -> None:
        self.sensor, self.engine = sensor, Engine(judge)
        self.silent_seconds = math.inf
        self.restarts = self.strays = 0
        self._doubted: list[pd.DataFrame] = []

    @property
    def is_clock(self) -> bool:
        return self.sensor.is_clock

    def poll(self, wall_time: float) -> None:
        rows = self.sensor.read()
        leaps = (rows.t.diff().abs() > LEAP_SECONDS).cumsum()
        for _, run in rows.groupby(leaps):
            self._take(run)
        if math.isfinite(self.engine.now):
            self.silent_seconds = max(wall_time - self.sensor.written_at, 0)
            # When the hall empties, no later row comes to say that the last walks have ended.
            gap = self.engine.settings.gap_seconds
            if rows.empty and self.silent_seconds > gap:
                self.engine.end_walks()

    def _take(self, run: pd.DataFrame) -> None:
        """One wrong timestamp must neither end every walk nor wipe the history."""
        engine, first = self.engine, float(run.t.iloc[0])
        if self._doubted and abs(first - self._doubted[-1].t.iloc[-1]) > LEAP_SECONDS:
            self.strays += sum(map(len, self._doubted))
            self._doubted = []
        if self._doubted or abs(first - engine.now) > LEAP_SECONDS:
            self._doubted.append(run)
            if len(run := pd.concat(self._doubted)) < CONFIRMING_ROWS:
                return
            self._doubted = []
            if run.t.iloc[0] < engine.now:
                self.restarts += 1
                engine.restart(float(run.t.iloc[0]))
        engine.add(run.track.to_numpy(object), run[["t", "x", "y"]].to_numpy(float))
