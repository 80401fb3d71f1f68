"""The log of a sensor's alerts, and their way to the webhook."""

import html
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

import pandas as pd

from ridelens.analytics.walking import timing
from ridelens.analytics.walking.live.webhook import Delivery
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import kept
from ridelens.data.tracks.documents import Document, Part

FILE = "alerts.json"
RETRY_SECONDS = (5, 30, 120, 600)
FRESH_SECONDS = 600
"""An alert that is found in older rows is not posted."""
AlertKind = Literal["pmi", "crowding", "silence"]
COLUMNS = ["began", "ended", "kind", "where", "text", "webhook"]


class LoggedAlert(Part):
    kind: AlertKind
    where: str
    text: str
    recording: str
    is_clock: bool
    start: float
    last: float
    """When it began and when it last held, on the sensor's clock."""
    heard_at: float
    """When the last rows that showed it were written, on the server's clock."""
    is_over: bool = False
    told: int = 0
    """How many of its two messages, that it began and that it is over, are done with."""
    webhook: str = ""
    """What became of the latest."""


class StoredAlerts(Document):
    WHAT = "a log of alerts"

    alerts: tuple[LoggedAlert, ...] = ()
    checked_rows: int = 0
    """Rows that are read again after a crash raise no alert again."""


def stored_alerts(dataset: Dataset) -> StoredAlerts:
    path = kept.folder(dataset) / FILE
    with suppress(FileNotFoundError):
        return StoredAlerts.parse(path.read_bytes(), str(path))
    return StoredAlerts()


def as_table(alerts: tuple[LoggedAlert, ...]) -> pd.DataFrame:
    """Newest first."""
    rows = [
        (
            timing.stamp(each.start, each.is_clock),
            timing.stamp(each.last, each.is_clock) if each.is_over else "",
            *(each.kind, each.where, each.text, each.webhook),
        )
        for each in reversed(alerts)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


class AlertLog:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, stored = dataset, stored_alerts(dataset)
        self.alerts, self.checked_rows = list(stored.alerts), stored.checked_rows
        self.has_news = False
        self._sending: tuple[int, Delivery] | None = None
        self._failures, self._retry_at = 0, -math.inf

    def note(
        self, holding: Mapping[tuple[AlertKind, str], str], now: LoggedAlert, calm: float
    ) -> None:
        """`holding` has the text of each alert that holds, and `now` the times to give them. One is
        over once it has not held for `calm` seconds, so that a flicker is one alert."""
        new = dict(holding)
        for at, alert in enumerate(self.alerts):
            if alert.is_over:
                continue
            is_same_clock = alert.recording == now.recording
            if is_same_clock and (alert.kind, alert.where) in new:
                del new[alert.kind, alert.where]
                self._update(at, last=now.last, heard_at=now.heard_at)
            elif alert.kind == "silence" or not is_same_clock or now.last - alert.last >= calm:
                self._update(at, is_over=True)
                self.has_news = True
        for (kind, where), text in new.items():
            self.alerts.append(now.model_copy(update={"kind": kind, "where": where, "text": text}))
            self.has_news = True

    def deliver(self, address: str, wall_time: float) -> None:
        """Take the next step in posting, one message at a time and in order. An alert that was over
        before it could be told is only logged."""
        if self._sending and (failure := self._sending[1].failure) is not None:
            at, self._sending = self._sending[0], None
            self._failures = self._failures + 1 if failure else 0
            is_done = not 0 < self._failures <= len(RETRY_SECONDS)
            outcome = f"{'Failed' if is_done else 'Trying again'}: {failure}" if failure else "Sent"
            self._update(at, told=self.alerts[at].told + is_done, webhook=outcome)
            self._retry_at = wall_time + (0 if is_done else RETRY_SECONDS[self._failures - 1])
            self._failures *= not is_done
            self.has_news = True
        if self._sending or wall_time < self._retry_at:
            return
        for at, alert in enumerate(self.alerts):
            if alert.told > alert.is_over:
                continue
            is_fresh = wall_time - alert.heard_at < FRESH_SECONDS
            if alert.is_over and not (address and alert.webhook):
                self._update(at, told=2)
            elif address and (alert.webhook or alert.kind == "silence" or is_fresh):
                self._update(at, webhook=alert.webhook or "Sending")
                self._sending = at, Delivery(address, self._message(alert))
                return

    def expire(self, before: float) -> None:
        if not self._sending:
            count = len(self.alerts)
            self.alerts = [a for a in self.alerts if not a.is_over or a.heard_at >= before]
            self.has_news |= len(self.alerts) < count

    def save(self) -> None:
        stored = StoredAlerts(alerts=tuple(self.alerts), checked_rows=self.checked_rows)
        kept.write(self.dataset, FILE, stored.to_bytes())
        self.has_news = False

    def _update(self, at: int, **values: object) -> None:
        self.alerts[at] = self.alerts[at].model_copy(update=values)

    def _message(self, alert: LoggedAlert) -> dict[str, object]:
        text = f"{self.dataset.name}: {'This is over. ' * alert.told}{alert.text}"
        return {
            # Chat programs show `text`, and would obey tags in it.
            "text": html.escape(text, quote=False),
            "dataset": self.dataset.name,
            "kind": alert.kind,
            "where": alert.where,
            "state": "over" if alert.told else "began",
            "time": timing.stamp(alert.last if alert.told else alert.start, alert.is_clock),
        }
