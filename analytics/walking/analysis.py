from dataclasses import replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, Need, drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    NEVER,
    WHOLE,
    Basis,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.walking import floor, pmi, stages, wording
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.hall import Hall
from ridelens.analytics.walking.judge import RULES, Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.paths import Paths, lines_of, some
from ridelens.analytics.walking.pmi import ROUTE
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.tracks import stored
from ridelens.data.tracks.documents import Correction, FloorPlan

SCORES = "model caught missed false_alarms passed accuracy precision recall f1 weight"
ROUTES_RANKED, MOST_BARS = 8, 150
USUAL_DRAWN, TRACKS_DRAWN = 60, 400
CUTS = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
OF_THE_FOCUS = Whole(lambda r: Cited("routes", [r.focus.name]))
SQUARES = Cells("squares of the floor", ("row", "column"), "walks", "walks", ())


class Walking(Analysis[WalkingSettings]):
    """Which routes through a hall people walk abnormally, where, and when."""

    name = "walking"
    title = "Walking"
    settings_class = WalkingSettings
    main_setting = "stay_seconds"
    needs = (Need(stages.has_tracks, stored.NO_TRACKS),)
    documents = stages.DOCUMENTS

    @property
    def finding(self) -> Sentence:
        if self.routed.empty:
            return wording.no_route(len(self.walks))
        return wording.finding(self.routed, self.focus, self.settings.walk_route is not None)

    @property
    def notes(self) -> list[Sentence]:
        return wording.notes(self.dataset, self.walks, self.judge)

    @property
    def where_and_when(self) -> str:
        """Of the route in focus."""
        return wording.where_and_when(
            self.focus.route, self.hotspot, self.hall, self._focus_windows
        )

    @property
    def rests_on(self) -> Basis:
        return len(self.routed) or len(self.walks)

    @property
    def people(self) -> str:
        return "walks"

    @property
    def scope(self) -> dict[str, Sentence]:
        route = self.settings.walk_route
        return {"walk_route": Sentence(f"Route: {route}")} if route else {}

    @property
    def stored(self) -> stored.Tracks:
        return stages.tracks(self.dataset)

    @property
    def judge(self) -> Judge:
        return replace(stages.judge(self.dataset, self.settings), keep=cached)

    @property
    def paths(self) -> Paths:
        return self.judge.paths(self.stored.points)

    @property
    def floor(self) -> floor.Floor:
        return cached(floor.lay_grid)(self.paths, self.hall.view)

    @drawn(WHOLE)
    def hall(self) -> Hall:
        return self.judge.hall

    @drawn(WHOLE)
    def floor_plan(self) -> FloorPlan | None:
        return stages.document(FloorPlan, self.dataset)

    @property
    def model(self) -> Model | None:
        """The dataset's trained model, whether or not it decides."""
        return stages.document(Model, self.dataset)

    @lazy
    def walks(self) -> pd.DataFrame:
        """Every track, by its number, with all that the judge found. `label` is what a model
        learns from; `abnormal` is the verdict, `decided_by` says whose, and `automatic` is what it
        would be without users."""
        rows = self.stored.walks.join(pd.DataFrame(self.judge.verdicts(self.paths)))
        loaded = rows.track.map(stages.labels(self.dataset)).astype("boolean")
        made = {walk: c.abnormal for walk, c in stages.corrections(self.dataset)}
        corrected = pd.Series(rows.index.map(made)).astype("boolean")
        own = corrected.fillna(loaded)
        automatic = "model" if self.judge.model else "rules"
        return rows.assign(
            route=rows.origin + pmi.route_name("", "") + rows.destination,
            automatic=rows.abnormal,
            abnormal=own.fillna(rows.abnormal).astype(bool),
            label=own.fillna(rows.by_rules).astype(bool),
            decided_by=np.select(
                [corrected.notna(), loaded.notna()], ["corrected", "loaded"], automatic
            ),
        )

    @lazy
    def routed(self) -> pd.DataFrame:
        return self.walks[self.walks.fragment == ""]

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

    def mask(self, walks: pd.DataFrame) -> np.ndarray:
        return self.walks.index.isin(walks.index)

    @drawn(OF_THE_FOCUS)
    def focus(self) -> pd.Series:
        """The chosen route, or else the one most surely confusing."""
        if self.shown.empty:
            raise CannotAnswer(self.finding)
        return self.routes[self.routes.route.isin(self.shown.route.unique())].iloc[0]

    @lazy
    def hotspot(self) -> tuple[float, float] | None:
        """Where most abnormal walks of the route in focus make no headway."""
        return self.floor.hotspot(self._abnormal(self._focus_walks))

    @drawn(Whole(lambda r: len(r.shown)))
    def mean_speed(self) -> float:
        """Over all the time that the walks shown were seen, in m/s."""
        paths = self.paths
        return float(pd.Series(paths.speed[self.mask(self.shown)[paths.walk]], dtype=float).mean())

    @property
    def _focus_walks(self) -> pd.DataFrame:
        return self.routed[self.routed.route == self.focus.route]

    @property
    def _focus_windows(self) -> pd.DataFrame:
        windows, route = self.windows, self.focus
        return windows[
            (windows.origin == route.origin) & (windows.destination == route.destination)
        ]

    def _abnormal(self, walks: pd.DataFrame) -> np.ndarray:
        return self.mask(walks[walks.abnormal])

    @property
    def fixed(self) -> dict[str, bool]:
        """The verdicts that users gave, by track."""
        own = self.walks[self.walks.decided_by.isin(["corrected", "loaded"])]
        return dict(zip(own.track, own.abnormal.tolist(), strict=True))

    def correction(self, walk: int, abnormal: bool) -> Correction:
        points = self.stored.points
        rows = points.of(walk)
        at = (rows.start + rows.stop) // 2
        return Correction(
            id=self.walks.id[walk],
            t=points.t[at],
            x=points.x[at],
            y=points.y[at],
            abnormal=abnormal,
        )

    def _fewest_in_a_window(self) -> pd.DataFrame:
        """Running sums over a route's windows would give its small ones away."""
        return self.windows.rename(columns={"tracks": "people"})

    def _windows_in_timeline(self) -> pd.DataFrame:
        if self.shown.empty:
            return pd.DataFrame({"start": []})
        recording, seconds, _ = self.timeline_span
        own = self._focus_windows
        return own.loc[own.recording == recording, ["start"]] // seconds * seconds

    @table(NEVER)
    def tracks(self) -> pd.DataFrame:
        """track, origin, destination, f1 to f7, abnormal (1 or 0), decided_by (`rules`, `model`,
        `loaded` or `corrected`), a 1 or 0 for each rule, recording, start and end (seconds; since
        1970 if the file has clock times), length_m, speed (mean, m/s). Only tracks with a route."""
        columns = ["track", *ROUTE, *FEATURES, "abnormal", "decided_by", *RULES]
        rows = self.routed[[*columns, "recording", "start", "end", "length_m", "speed"]]
        return rows.astype(dict.fromkeys(["abnormal", *RULES], int)).reset_index(drop=True)

    @table(Cells("routes", tuple(ROUTE), "tracks", "tracks", labels=("route",)))
    def routes(self) -> pd.DataFrame:
        """origin, destination, tracks, abnormal, pmi, low, high (its 95% interval), route. The
        highest `low` comes first; routes that end where they began come last."""
        counts = self.routed.groupby([*ROUTE, "route"]).abnormal.agg(tracks="size", abnormal="sum")
        rows = pmi.with_index(counts.reset_index()).eval("is_round = origin == destination")
        rows = rows.sort_values(["is_round", "low", "tracks"], ascending=[True, False, False])
        return rows[[*ROUTE, "tracks", "abnormal", "pmi", "low", "high", "route"]].reset_index(
            drop=True
        )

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
        series, settings = ["recording", *ROUTE], self.settings
        walks = self.routed.assign(window=pmi.window_of(self.routed.end.to_numpy(), settings))
        grouped = walks.groupby([*series, "window", "is_clock"]).abnormal
        counts = pmi.with_index(grouped.agg(tracks="size", abnormal="sum").reset_index())
        counts["series"] = counts.groupby(series).ngroup()
        rows = pmi.levels(counts, counts, settings)
        rows.insert(3, "start", rows.window * settings.window_seconds)
        moments = rows[["start", "is_clock"]].drop_duplicates().itertuples(index=False, name=None)
        spelled = {moment: wording.stamp(*moment) for moment in moments}
        rows.insert(4, "time", [spelled[m] for m in zip(rows.start, rows.is_clock, strict=True)])
        return rows.drop(columns=["window", "is_clock", "series"])

    @table(NEVER)
    def fragments(self) -> pd.DataFrame:
        """track, reason, recording, start, end, x0, y0, x1, y1: the tracks that have no route."""
        rows = self.walks[self.walks.fragment != ""].rename(columns={"fragment": "reason"})
        return rows[["track", "reason", "recording", "start", "end", "x0", "y0", "x1", "y1"]]

    @table(
        Cells(
            "checks",
            ("check",),
            "count",
            "count",
            (Total(lambda r: r.checks.loc[wording.TRACK_CHECKS, []]),),
            labels=("meaning",),
        )
    )
    def checks(self) -> pd.DataFrame:
        """check, count, meaning: what was read, and what was set aside or mended."""
        return wording.checks(self.stored, self.walks)

    @table(WHOLE)
    def scores(self) -> pd.DataFrame:
        """model, caught, missed, false_alarms, passed, accuracy, precision, recall, f1, weight, on
        the test part, with abnormal as the positive class. Empty until a model is trained."""
        return self.model.scores if self.model else pd.DataFrame(columns=SCORES.split())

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
        steps = int(np.ptp(own.start[own.recording == recording]) / seconds) // MOST_BARS + 1
        return (
            recording,
            seconds * steps,
            bool(self.routed.is_clock[self.routed.recording == recording].iloc[0]),
        )

    @drawn(WHOLE)
    def recordings(self) -> int:
        return self.routed.recording.nunique()

    @drawn(OF_THE_FOCUS, Cells("windows", ("start",), "tracks", "tracks"))
    def timeline(self) -> pd.DataFrame:
        """start, tracks, abnormal, alert, pmi, low, high: the route in focus over time."""
        starts = self._windows_in_timeline()
        own = self.windows.loc[starts.index, ["tracks", "abnormal", "alert"]]
        return pmi.with_index(own.groupby(starts.start).sum().reset_index())

    @drawn(WHOLE)
    def grid(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The middles of the floor's columns and rows, and the side of a square, in metres."""
        return self.floor.x, self.floor.y, self.floor.square_m

    @drawn(OF_THE_FOCUS, SQUARES)
    def focus_trouble(self) -> pd.DataFrame:
        """The `floor.squares` where abnormal walks of the route in focus make no headway."""
        walks = self.floor.trouble(self._abnormal(self._focus_walks))
        return floor.squares(walks, walks)

    @drawn(SQUARES)
    def trouble(self) -> pd.DataFrame:
        """The same, of all walks shown."""
        walks = self.floor.trouble(self._abnormal(self.shown))
        return floor.squares(walks, walks)

    @drawn(SQUARES)
    def presence(self) -> pd.DataFrame:
        """Person-minutes of the walks shown."""
        shown = self.mask(self.shown)
        return floor.squares(self.floor.presence(shown), self.floor.visitors(shown))

    @drawn(SQUARES)
    def speeds(self) -> pd.DataFrame:
        """Mean metres a second of the walks shown."""
        shown = self.mask(self.shown)
        return floor.squares(self.floor.speed(shown), self.floor.timed_visitors(shown))

    @drawn(Cells("worst spots", (), "walks", "walks", ()), optional=True)
    def ring(self) -> pd.DataFrame:
        """x, y, walks: the `hotspot` if there is one, and the walks that make no headway there."""
        rows = []
        if spot := self.hotspot:
            walks = self.floor.trouble(self._abnormal(self._focus_walks))
            rows.append(
                (*spot, max(walks[self.floor.y == spot[1], self.floor.x == spot[0]].sum(), 1))
            )
        return pd.DataFrame(rows, columns=["x", "y", "walks"])

    @drawn(Cells("paths of single walks", (), "walks", "walks", ()), optional=True)
    def usual_paths(self) -> pd.DataFrame:
        """line, walks (1): some normal walks of the route in focus."""
        own = self._focus_walks
        lines = lines_of(self.paths, some(own[~own.abnormal], USUAL_DRAWN).index)
        return pd.DataFrame({"line": pd.Series(lines, dtype=object), "walks": 1})

    @drawn(NEVER)
    def drawn_paths(self) -> dict[str, list[np.ndarray]]:
        """By route, the lines of some of the walks shown."""
        walks = some(self.shown, TRACKS_DRAWN)
        return {route: lines_of(self.paths, own.index) for route, own in walks.groupby("route")}

    @drawn(Cells("boxes", ("abnormal", "feature"), "walks", "walks", (Total(("feature",)),)))
    def feature_spread(self) -> pd.DataFrame:
        """abnormal, feature, walks, and the CUTS of the feature among those of the walks shown."""
        rows = [
            (abnormal, feature, len(walks), *walks[feature].quantile(list(CUTS.values())).round(3))
            for feature in FEATURES
            for abnormal, walks in self.shown.groupby("abnormal")
        ]
        return pd.DataFrame(rows, columns=["abnormal", "feature", "walks", *CUTS])
