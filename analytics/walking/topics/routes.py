"""Which route people walk abnormally, where, and when."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import (
    NEVER,
    WHOLE,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.walking import alerts, pmi, timing, wording
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.paths import HZ, lines_of, some
from ridelens.analytics.walking.pmi import ROUTE
from ridelens.analytics.walking.topics.walks import SQUARES, WalksPart
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError

ROUTES_RANKED = 8
USUAL_DRAWN, TRACKS_DRAWN = 60, 400
CUTS = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
OF_THE_FOCUS = Whole(lambda r: Cited("routes", [r.focus.name]))


class RoutesPart(WalksPart):
    @property
    def of_routes(self) -> list[Sentence]:
        """The finding, then the notes."""
        notes = wording.notes(self.dataset, self.walks, self.judge, self.corrections)
        if self.routed.empty:
            return [wording.no_route(len(self.walks)), *notes]
        is_chosen = self.settings.walk_route is not None
        return [wording.finding(self.routes, self.focus, is_chosen), *notes]

    @property
    def where_and_when(self) -> str:
        """Of the route in focus."""
        return wording.where_and_when(
            self._focus_walks, self.hotspot, self.hall, self._focus_windows
        )

    @drawn(NEVER)
    def shown(self) -> pd.DataFrame:
        """The walks that figures show: those of the chosen route, or of every route."""
        if (route := self.settings.walk_route) is None:
            return self.routed
        if route not in set(self.routes.route):
            raise InputError(
                f"No walk takes the route {route}. Try {words.listing(self.routes.route)}."
            )
        return self.routed[self.routed.route == route]

    @drawn(OF_THE_FOCUS)
    def focus(self) -> pd.Series:
        """The chosen route, or else the first in rank."""
        if self.shown.empty:
            raise CannotAnswer(wording.no_route(len(self.walks)))
        return self.routes[self.routes.route.isin(self.shown.route.unique())].iloc[0]

    @lazy
    def _focus_trouble(self) -> np.ndarray:
        return self.trouble_of(self._focus_walks)

    @property
    def hotspot(self) -> tuple[float, float] | None:
        """Where most walks of the route in focus that are astray make no headway."""
        spot = self.grid.hotspot(self._focus_trouble)
        return spot and spot[:2]

    @lazy
    def _use(self) -> np.ndarray:
        return self.use_of(self.shown, self.grid)

    @drawn(Whole(lambda r: len(r.shown)))
    def mean_speed(self) -> float:
        """Over all the time that the walks shown were seen, in m/s."""
        *_, timed, speeds, _ = self._use.sum(axis=1)
        return float(speeds / timed) if timed else np.nan

    @property
    def _focus_walks(self) -> pd.DataFrame:
        return self.routed[self.routed.route == self.focus.route]

    @property
    def _focus_windows(self) -> pd.DataFrame:
        windows, route = self.windows, self.focus
        return windows[
            (windows.origin == route.origin) & (windows.destination == route.destination)
        ]

    def _fewest_in_a_window(self) -> pd.DataFrame:
        """Running sums over a route's windows would give its small ones away."""
        return self.windows.rename(columns={"tracks": "people"})

    def _windows_in_timeline(self) -> pd.DataFrame:
        if self.shown.empty:
            return pd.DataFrame({"start": []})
        recording, seconds, _ = self.timeline_span
        own = self._focus_windows
        return own.loc[own.recording == recording, ["start"]] // seconds * seconds

    @table(Cells("routes", tuple(ROUTE), "tracks", "tracks", labels=("route", "is_one_place")))
    def routes(self) -> pd.DataFrame:
        """origin, destination, tracks, abnormal, pmi, low, high (its 95% interval), route; errands
        (abnormal walks that stop at a stopping place), astray (the other abnormal walks),
        astray_pmi, astray_low, astray_high; excess (how many more walks are astray than the share of
        all routes would give, at the low end of the interval), is_one_place (its zones are the same,
        or touch). The highest `excess` comes first; routes within one place come last."""
        rows = pmi.by_group(self.routed, [*ROUTE, "route"])
        rows.insert(7, "route", rows.pop("route"))
        pairs = zip(rows.origin, rows.destination, strict=True)
        within = np.array([pair in self.hall.one_place for pair in pairs], bool)
        between = rows if within.all() else rows[~within]
        usual = between.astray.sum() / max(between.tracks.sum(), 1)
        rows["excess"] = (rows.astray_low / 100 - usual).clip(0) * rows.tracks
        rows = rows.assign(is_one_place=within, likely=rows.astray - usual * rows.tracks)
        order = ["is_one_place", "excess", "likely", "tracks"]
        rows = rows.sort_values(order, ascending=[True, False, False, False])
        return rows.drop(columns="likely").reset_index(drop=True)

    @table(
        Cells(
            "windows",
            ("recording", *ROUTE, "start"),
            "tracks",
            "tracks",
            (Total(tuple(ROUTE), "routes"), Total(lambda r: r._windows_in_timeline(), "timeline")),
            labels=("time",),
            anonymous=True,
        ),
        Cells(
            "routes' running sums",
            ("recording", *ROUTE),
            "recent_tracks",
            lambda r: r._fewest_in_a_window(),
            (),
            columns=("recent_tracks", "recent_abnormal", "usual_tracks", "usual"),
        ),
    )
    def windows(self) -> pd.DataFrame:
        """recording, origin, destination, start (seconds), time, tracks, abnormal, pmi, low, high;
        recent_tracks, recent_abnormal (pooled up to this window), usual_tracks, usual (the PMI
        before that), alert. A window in which no walk of the route ended has no row."""
        series, seconds = ["recording", *ROUTE], self.settings.window_seconds
        walks = self.routed.assign(window=(self.routed.end // seconds).astype(np.int64))
        grouped = walks.groupby([*series, "window", "is_clock"]).abnormal
        counts = pmi.with_index(grouped.agg(tracks="size", abnormal="sum").reset_index())
        counts["series"] = counts.groupby(series).ngroup()
        rows = alerts.levels(counts, self.settings)
        rows.insert(3, "start", rows.window * seconds)
        rows.insert(4, "time", timing.stamps(rows.start, rows.is_clock))
        return rows.drop(columns=["window", "is_clock", "series"])

    @drawn(Follows("routes", tuple(ROUTE), ("route", "is_focus")))
    def ranked_routes(self) -> pd.DataFrame:
        """The first rows of `routes`, always with the one in focus."""
        routes = self.routes.assign(is_focus=self.routes.index == self.focus.name)
        others = ROUTES_RANKED if self.focus.name < ROUTES_RANKED else ROUTES_RANKED - 1
        return routes[routes.is_focus | (routes.index < others)]

    @drawn(WHOLE)
    def timeline_span(self) -> tuple[str, int, bool]:
        """The busiest recording of the route in focus, the seconds in a step of `timeline`, and
        whether the recording has clock times."""
        own, seconds = self._focus_windows, self.settings.window_seconds
        recording = own.groupby("recording").tracks.sum().idxmax()
        steps = (
            int(np.ptp(own.start[own.recording == recording]) / seconds) // timing.MOST_STEPS + 1
        )
        return (
            recording,
            seconds * steps,
            bool(self.routed.is_clock[self.routed.recording == recording].iloc[0]),
        )

    @drawn(OF_THE_FOCUS, Cells("windows", ("start",), "tracks", "tracks"))
    def timeline(self) -> pd.DataFrame:
        """start, tracks, abnormal, alert, pmi, low, high: the route in focus over time."""
        starts = self._windows_in_timeline()
        own = self.windows.loc[starts.index, ["tracks", "abnormal", "alert"]]
        return pmi.with_index(own.groupby(starts.start).sum().reset_index())

    @drawn(OF_THE_FOCUS, SQUARES)
    def focus_trouble(self) -> pd.DataFrame:
        """The squares where walks of the route in focus that are astray make no headway."""
        return self.grid.table(self._focus_trouble, self._focus_trouble)

    @drawn(SQUARES)
    def trouble(self) -> pd.DataFrame:
        """The same, of all walks shown."""
        walks = self.trouble_of(self.shown)
        return self.grid.table(walks, walks)

    @drawn(SQUARES)
    def presence(self) -> pd.DataFrame:
        """Person-minutes of the walks shown."""
        seconds, walks, *_ = self._use
        return self.grid.table(seconds / 60, walks)

    @drawn(SQUARES)
    def speeds(self) -> pd.DataFrame:
        """Mean metres a second of the walks shown, where they were seen for two seconds or more."""
        *_, timed, speeds, walks = self._use
        return self.grid.table(speeds / np.where(timed >= 2 * HZ, timed, np.nan), walks)

    @drawn(Cells("worst spots", (), "walks", "walks", ()), optional=True)
    def ring(self) -> pd.DataFrame:
        """x, y, walks: the `hotspot` if there is one, and the walks that make no headway there."""
        spot = self.grid.hotspot(self._focus_trouble)
        rows = [(*spot[:2], max(spot[2], 1))] if spot else []
        return pd.DataFrame(rows, columns=["x", "y", "walks"])

    @drawn(Cells("paths of single walks", (), "walks", "walks", ()), optional=True)
    def usual_paths(self) -> pd.DataFrame:
        """line, walks (1): some normal walks of the route in focus."""
        own = self._focus_walks
        walks = some(own[~own.abnormal], USUAL_DRAWN).index
        lines = lines_of(self.paths_of(walks), range(len(walks)))
        return pd.DataFrame({"line": pd.Series(lines, dtype=object), "walks": 1})

    @drawn(NEVER)
    def drawn_paths(self) -> dict[str, list[np.ndarray]]:
        """By route, the lines of some of the walks shown."""
        walks = some(self.shown, TRACKS_DRAWN)
        paths = self.paths_of(walks.index)
        return {
            route: lines_of(paths, own) for route, own in walks.groupby("route").indices.items()
        }

    @drawn(Cells("boxes", ("abnormal", "feature"), "walks", "walks", (Total(("feature",)),)))
    def feature_spread(self) -> pd.DataFrame:
        """abnormal, feature, walks, and the CUTS of the feature among those of the walks shown."""
        rows = [
            (abnormal, feature, len(walks), *walks[feature].quantile(list(CUTS.values())).round(3))
            for feature in FEATURES
            for abnormal, walks in self.shown.groupby("abnormal")
        ]
        return pd.DataFrame(rows, columns=["abnormal", "feature", "walks", *CUTS])
