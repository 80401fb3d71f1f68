"""One dataset's sensor, followed: its rows judged and stored, and its alerts logged."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ridelens.analytics.walking import alerts, stages, timing
from ridelens.analytics.walking.live.board import Board, read_board
from ridelens.analytics.walking.live.log import AlertLog, LoggedAlert
from ridelens.analytics.walking.live.sources import Following
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, RidelensError, StoreError
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import kept
from ridelens.data.tracks.documents import Document
from ridelens.data.tracks.following import Bookmark, Tail
from ridelens.data.tracks.pauses import REUSE_SECONDS
from ridelens.data.tracks.sensor import SensorSetup

FILE = "position.json"
SAVE_SECONDS = (10, 300)
"""Rows are stored after the first of these, then at growing intervals up to the second."""
SAVE_ROWS = 500_000
SILENCE_SECONDS = 600
BEHIND_BYTES = 1_000_000


class SensorPosition(Document):
    """Where following stood when rows were last stored."""

    WHAT = "a sensor's position"

    source: str = ""
    """The path and the answers that it was read with."""
    bookmark: Bookmark = Bookmark()
    first_row: int = 0
    """Of this source."""
    rows: int = 0
    recording: str = ""
    is_clock: bool = False
    heard_at: float = 0


@dataclass(frozen=True, eq=False)
class SensorView:
    """All that browsers get of a sensor. Without a board, `problem` says why."""

    board: Board | None = None
    problem: RidelensError | None = None
    is_behind: bool = False
    heard_at: float = 0
    """When its latest sound rows were written, on the server's clock."""
    faults: str = ""
    alerts: tuple[LoggedAlert, ...] = ()


def stored_position(dataset: Dataset) -> SensorPosition:
    path = kept.folder(dataset) / FILE
    with suppress(FileNotFoundError):
        return SensorPosition.parse(path.read_bytes(), str(path))
    return SensorPosition(rows=max((p.first_row + p.rows for p in kept.parts(dataset)), default=0))


class Watch:
    """It takes up where the last one stopped. Rows that were not yet stored then are read again."""

    def __init__(self, dataset: Dataset, setup: SensorSetup, wall_time: float) -> None:
        self.dataset, self.setup = dataset, setup
        self.settings = settings = WalkingSettings.from_query(setup.settings)
        judge = stages.judge(dataset, settings)
        if not judge.hall.zones:
            raise CannotAnswer(
                "Following a sensor needs the hall's zones. Load them, or some tracks."
            )
        loaded = stages.tracks(dataset) if stages.has_loaded_tracks(dataset) else None
        kept.folder(dataset).mkdir(mode=0o700, exist_ok=True)

        source, position = (
            repr((setup.path, setup.columns, setup.answers)),
            stored_position(dataset),
        )
        kept.remove(dataset, [p for p in kept.parts(dataset) if p.first_row >= position.rows])
        if position.source != source:
            position = SensorPosition(source=source, first_row=position.rows, rows=position.rows)
        self.position, self.rows, self.recording = position, position.rows, position.recording
        self._history = alerts.looks_back(settings) * settings.window_seconds + REUSE_SECONDS
        answers = {"timezone": dataset.rules.timezone} | setup.answers
        self.tail = Tail(Path(setup.path), self._history, setup.columns, answers, position.bookmark)
        self.tail.is_clock = position.is_clock
        self.following = Following(self.tail, judge, stages.places(dataset, judge, loaded))
        self.following.heard_at = position.heard_at
        self.log = AlertLog(dataset)
        self._pending: list[pd.DataFrame] = []
        self._began = self._saved_at = wall_time
        self._board: Board | None = None
        self._restarts, self._store_fault, self._is_silent = 0, "", False
        self._longest_silence = max(SILENCE_SECONDS, settings.stale_seconds)
        self._recall(wall_time)

    def tick(self, wall_time: float) -> SensorView:
        """Read what is new, and act on it."""
        following, engine, problem = self.following, self.following.engine, None
        walks, rows = engine.tally.total(), self.rows
        try:
            for lot in following.steps(wall_time):
                self._keep(lot)
                self._look(is_silent=False)
        except RidelensError as error:
            problem = error
        if rows == self.rows and math.isfinite(engine.now):
            is_silent = wall_time - following.heard_at > self._longest_silence
            if not self._board or engine.tally.total() != walks or is_silent != self._is_silent:
                self._look(is_silent)
        is_behind = self.tail.bytes_behind > BEHIND_BYTES and not problem
        if not is_behind:
            self.log.deliver(self.setup.webhook, wall_time)
        self._save_if_due(wall_time)
        return SensorView(
            None if problem else self._board,
            problem or self._waiting(),
            is_behind,
            following.heard_at,
            self._faults(),
            tuple(self.log.alerts),
        )

    def save(self) -> None:
        """The rows, and then the position that lies after them."""
        if self._pending:
            kept.add(self.dataset, pd.concat(self._pending, ignore_index=True))
            self._pending = []
        now = {"bookmark": self.tail.bookmark, "rows": self.rows, "recording": self.recording}
        now |= {"is_clock": self.tail.is_clock, "heard_at": self.following.heard_at}
        self.position = self.position.model_copy(update=now)
        kept.write(self.dataset, FILE, self.position.to_bytes())
        self.log.save()

    def _recall(self, wall_time: float) -> None:
        """Give the engine the stored rows that its usual levels rest on, which lie further back by
        the length of an alert."""
        recent = (a for a in self.log.alerts if not a.is_over or a.heard_at > wall_time - 86_400)
        wanted = self._history + max(
            (a.last - a.start for a in recent if a.kind == "pmi"), default=0
        )
        first_row, parts = max(self.setup.learn_from_row, self.position.first_row), []
        for part in reversed(kept.parts(self.dataset)):
            if wanted < 0 or part.first_row + part.rows <= first_row:
                break
            times = kept.read(self.dataset, part).groupby("recording").t
            wanted -= (times.max() - times.min()).sum()
            parts.append(part)
        engine, recording = self.following.engine, None
        for part in reversed(parts):
            rows = kept.read(self.dataset, part)
            for name, own in rows[rows.row >= first_row].groupby("recording", sort=False):
                if recording not in (None, name):
                    engine.restart(float(own.t.iloc[0]))
                recording = name
                engine.add(own.track.to_numpy(object), own[["t", "x", "y"]].to_numpy(float))

    def _keep(self, rows: pd.DataFrame) -> None:
        written = pd.Timestamp.fromtimestamp(
            self.tail.written_at, self.dataset.rules.timezone or None
        )
        written = written.tz_localize(None)
        if not self.recording or self._restarts != self.following.restarts:
            name = f"Sensor from {words.date(written)} {written:%H:%M}"
            is_taken = self.recording.startswith(name)
            self.recording = f"{name} (row {self.rows + 1:,})" if is_taken else name
            self._restarts = self.following.restarts
        seconds = (
            rows.t.to_numpy() if self.tail.is_clock else np.full(len(rows), written.timestamp())
        )
        day = (np.maximum.accumulate(seconds) - 3600 * self.dataset.rules.day_start) // 86_400
        rows = rows.assign(row=self.rows + np.arange(len(rows)), recording=self.recording)
        self._pending.append(rows.assign(day=day.astype(int), is_clock=self.tail.is_clock))
        self.rows += len(rows)

    def _look(self, is_silent: bool) -> None:
        """A board that nobody watches must say when it is blind, so a long silence is an alert."""
        self._board = board = read_board(self.following.engine, self.tail.is_clock)
        self._is_silent, holding = is_silent, board.alerts
        if is_silent:
            silence = timing.duration(self._longest_silence)
            holding["silence", ""] = f"The sensor has been silent for over {silence}."
        if self.rows >= self.log.checked_rows:
            now = LoggedAlert(
                kind="silence", where="", text="", recording=self.recording, is_clock=board.is_clock,
                start=board.now, last=board.now, heard_at=self.following.heard_at,
            )  # fmt: skip
            self.log.checked_rows = self.rows
            self.log.note(holding, now, self.settings.window_seconds)

    def _save_if_due(self, wall_time: float) -> None:
        """A full disk does not stop the board, until the rows that wait would fill the memory."""
        waiting = self.rows - self.position.rows
        interval = np.clip(self._saved_at - self._began, *SAVE_SECONDS)
        try:
            if wall_time - self._saved_at >= interval or waiting >= SAVE_ROWS:
                self._saved_at = wall_time
                self.log.expire(wall_time - self.setup.keep_days * 86_400)
                self.save()
                self._store_fault = ""
            elif self.log.has_news:
                self.log.save()
        except StoreError as error:
            self._store_fault = f"Its rows are not being stored. {error}"
            if waiting >= SAVE_ROWS:
                raise

    def _waiting(self) -> CannotAnswer | None:
        if self._board:
            return None
        cause = "holds no whole rows of tracks" if self.tail.path.exists() else "does not exist"
        return CannotAnswer(f"{self.tail.path} {cause} yet.")

    def _faults(self) -> str:
        counts = {
            "unreadable line": self.tail.unreadable,
            "wrong timestamp": self.following.strays,
            "restart": self.following.restarts,
        }
        found = words.listing(words.count(n, fault) for fault, n in counts.items() if n)
        return " ".join(filter(None, [found and f"From the sensor: {found}.", self._store_fault]))
