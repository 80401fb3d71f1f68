"""What a control room sees at one moment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.walking import pmi
from ridelens.analytics.walking.live.engine import Engine
from ridelens.analytics.walking.pmi import ROUTE
from ridelens.data import words

HISTORY_WINDOWS = 30
RAISED_PMI = 20


@dataclass(frozen=True)
class Board:
    routes: pd.DataFrame
    """origin, destination, route, pmi, low, high, and the columns of `pmi.levels`, over the recent
    windows. Alerts come first, then routes that are surely at `RAISED_PMI` or more, then the
    busiest, so that calm rows keep their places."""
    tracks: np.ndarray
    abnormal: np.ndarray
    """Routes by the last `HISTORY_WINDOWS` windows."""
    span: str
    """The recent windows, in words."""

    @property
    def finding(self) -> str:
        alerts, routes = self.routes[self.routes.alert], self.routes
        if len(alerts):
            first = alerts.iloc[0]
            more = f" {words.count(len(alerts) - 1, 'more alert')}." if len(alerts) > 1 else ""
            return (
                f"Alert on {first.route}: PMI {first.pmi:.0f} ({first.recent_abnormal} of "
                f"{first.recent_tracks} walks), usually {first.usual:.0f}.{more}"
            )
        if not (walks := routes.recent_tracks.sum()):
            return f"No walk with a route has ended in {self.span}."
        lead = "No alert" if routes.usual.notna().any() else "Still learning what is usual"
        abnormal = routes.recent_abnormal.sum()
        return f"{lead}: {abnormal:,} of {words.count(walks, 'walk')} abnormal in {self.span}."


def read_board(engine: Engine) -> Board:
    counts, settings, now = engine.counts(), engine.settings, engine.window
    grouped = counts.groupby(ROUTE)
    counts["series"] = grouped.ngroup()
    routes = grouped.tracks.sum().reset_index()
    routes = pmi.levels(counts, routes.assign(series=routes.index, window=now), settings)
    routes = routes.assign(
        route=list(map(pmi.route_name, routes.origin, routes.destination)),
        **pmi.index(routes.recent_abnormal.to_numpy(), routes.recent_tracks.to_numpy()),
    )
    routes["is_high"] = (routes.low >= RAISED_PMI) & (routes.origin != routes.destination)
    routes = routes.sort_values(["alert", "is_high", "tracks"], ascending=False, kind="stable")

    shown = counts[counts.window.between(now - HISTORY_WINDOWS + 1, now)]
    history = np.zeros((2, len(routes), HISTORY_WINDOWS), int)
    history[:, shown.series, shown.window - now - 1] = shown[["tracks", "abnormal"]].to_numpy().T
    tracks, abnormal = history[:, routes.series]
    seconds = settings.recent_windows * settings.window_seconds
    span = f"the last {seconds // 60} min" if seconds % 60 == 0 else f"the last {seconds} s"
    return Board(routes.reset_index(drop=True), tracks, abnormal, span)
