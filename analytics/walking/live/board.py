"""What a control room sees at one moment."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.walking import pmi, timing
from ridelens.analytics.walking.alerts import LEAST_ABNORMAL, Standing
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.live.engine import Engine, Verdict
from ridelens.analytics.walking.live.log import AlertKind
from ridelens.analytics.walking.pmi import ROUTE
from ridelens.data import words

HISTORY_WINDOWS = 30
RAISED_PMI = 20
LEAST_CROWD = 3
"""Fewer people are no crowd, however small their zone."""


@dataclass(frozen=True, eq=False)
class Board:
    routes: pd.DataFrame
    """origin, destination, route, pmi, low, high, astray (the abnormal walks that are no errands), and
    the columns of `Standing`, over the recent windows. Alerts come first, then routes whose walks are
    surely astray at `RAISED_PMI` or more, then the busiest, so that calm rows keep their places."""
    tracks: np.ndarray
    abnormal: np.ndarray
    """Routes by the last `HISTORY_WINDOWS` windows."""
    zones: pd.DataFrame
    """zone, people, density, level, alert, over the length of a window. The fullest comes first."""
    trails: list[np.ndarray]
    judge: Judge
    now: float
    is_clock: bool
    tally: Counter[str]
    latest: Verdict | None

    @property
    def span(self) -> str:
        """The recent windows, in words."""
        seconds = self.judge.settings.recent_windows * self.judge.settings.window_seconds
        return f"the last {seconds // 60} min" if seconds % 60 == 0 else f"the last {seconds} s"

    @property
    def alerts(self) -> dict[tuple[AlertKind, str], str]:
        """A sentence for each, by its kind and its zone or route."""
        found: dict[tuple[AlertKind, str], str] = {}
        for zone in self.zones[self.zones.alert].itertuples():
            found["crowding", zone.zone] = (
                f"Crowding in {zone.zone}: level {zone.level}, {zone.density:.2f} people per m²."
            )
        for row in self.routes[self.routes.alert].itertuples():
            found["pmi", row.route] = (
                f"Alert on {row.route}: PMI {row.pmi:.0f} ({row.recent_abnormal} of "
                f"{row.recent_tracks} walks), usually {row.usual:.0f}."
            )
        return found

    @property
    def finding(self) -> str:
        if texts := list(self.alerts.values()):
            more = f" {words.count(len(texts) - 1, 'more alert')}." if texts[1:] else ""
            return texts[0] + more
        if not (walks := self.routes.recent_tracks.sum()):
            return f"No walk with a route has ended in {self.span}."
        lead = "No alert" if self.routes.usual.notna().any() else "Still learning what is usual"
        abnormal = self.routes.recent_abnormal.sum()
        return f"{lead}: {abnormal:,} of {words.count(walks, 'walk')} abnormal in {self.span}."

    @property
    def clock(self) -> str:
        return timing.clock(self.now, self.is_clock)


def read_board(engine: Engine, is_clock: bool = False) -> Board:
    settings, known = engine.settings, sorted(engine.routes)
    standing = pd.DataFrame(list(map(engine.standing, known)), columns=list(Standing._fields))
    routes = pd.DataFrame(known, columns=ROUTE).join(standing.astype(Standing.__annotations__))
    windows = max(HISTORY_WINDOWS, settings.recent_windows)
    history = np.array([engine.history(route, windows) for route in known]).reshape(-1, windows, 3)
    recent, astray = (
        routes.recent_tracks.to_numpy(),
        history[:, -settings.recent_windows :, 2].sum(1),
    )
    is_through = np.array([route not in engine.judge.hall.one_place for route in known], bool)
    routes = routes.assign(
        route=[pmi.route_name(*route) for route in known],
        **pmi.index(routes.recent_abnormal.to_numpy(), recent),
        astray=astray,
        is_high=(pmi.index(astray, recent)["low"] >= RAISED_PMI)
        & is_through
        & (astray >= LEAST_ABNORMAL),
        walks=recent + routes.usual_tracks,
    ).sort_values(["alert", "is_high", "walks"], ascending=False, kind="stable")
    routes = routes[routes.walks > 0]
    tracks, abnormal, _ = history[routes.index, -HISTORY_WINDOWS:].transpose(2, 0, 1)
    zones = engine.crowding().sort_values("density", ascending=False, ignore_index=True)
    zones["alert"] = (zones.level >= settings.crowded_from) & (zones.people >= LEAST_CROWD)
    return Board(
        routes.reset_index(drop=True), tracks, abnormal, zones, engine.trails(), engine.judge,
        engine.now, is_clock, engine.tally.copy(), engine.latest,
    )  # fmt: skip
