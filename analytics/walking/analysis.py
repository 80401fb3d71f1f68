from dataclasses import replace

import numpy as np
import pandas as pd

from ridelens.analytics.analysis import Analysis, Need, lazy, table
from ridelens.analytics.cache import stage
from ridelens.analytics.privacy import Cells
from ridelens.analytics.walking import floor, pmi, stages, wording
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.judge import RULES, Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.paths import Paths
from ridelens.analytics.walking.pmi import ROUTE
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.tracks import stored
from ridelens.data.tracks.documents import Correction, FloorPlan

SCORES = "model caught missed false_alarms passed accuracy precision recall f1 weight"


class Walking(Analysis[WalkingSettings]):
    """Which routes through a hall people walk abnormally, where, and when."""

    name = "walking"
    title = "Walking"
    settings_class = WalkingSettings
    needs = (Need(stages.has_tracks, stored.NO_TRACKS),)
    private = ("tracks", "fragments")

    @property
    def finding(self) -> str:
        return wording.finding(self)

    @property
    def notes(self) -> list[str]:
        return wording.notes(self)

    @lazy
    def stored(self) -> stored.Tracks:
        return stages.tracks(self.dataset)

    @lazy
    def judge(self) -> Judge:
        return replace(stages.judge(self.dataset, self.settings), keep=stage)

    @lazy
    def paths(self) -> Paths:
        return self.judge.paths(self.stored.points)

    @property
    def floor(self) -> floor.Floor:
        return stage(floor.lay_grid)(self.paths, self.judge.hall.view)

    @property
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

    @lazy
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

    @lazy
    def focus(self) -> pd.Series:
        """The chosen route, or else the one most surely confusing."""
        if self.shown.empty:
            raise CannotAnswer(self.finding)
        routes = self.routes[self.routes.route.isin(self.shown.route.unique())]
        if routes.empty:
            raise CannotAnswer("This route has fewer than 5 walks, so it is withheld.")
        return routes.iloc[0]

    @lazy
    def hotspot(self) -> tuple[float, float] | None:
        """Where most abnormal walks of the route in focus make no headway."""
        lost = self.routed[self.routed.abnormal & (self.routed.route == self.focus.route)]
        return self.floor.hotspot(self.mask(lost))

    @property
    def mean_speed(self) -> float:
        """Over all the time that the walks shown were seen, in m/s."""
        speeds = self.paths.speed[self.mask(self.shown)[self.paths.walk]]
        return float(pd.Series(speeds, dtype=float).mean())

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

    def cells(self) -> dict[str, Cells]:
        return dict.fromkeys(("routes", "windows"), Cells("tracks", "walk", "tracks"))

    @table
    def tracks(self) -> pd.DataFrame:
        """track, origin, destination, f1 to f7, abnormal (1 or 0), decided_by (`rules`, `model`,
        `loaded` or `corrected`), a 1 or 0 for each rule, recording, start and end (seconds; since
        1970 if the file has clock times), length_m, speed (mean, m/s). Only tracks with a route."""
        columns = ["track", *ROUTE, *FEATURES, "abnormal", "decided_by", *RULES]
        rows = self.routed[[*columns, "recording", "start", "end", "length_m", "speed"]]
        return rows.astype(dict.fromkeys(["abnormal", *RULES], int)).reset_index(drop=True)

    @table
    def routes(self) -> pd.DataFrame:
        """origin, destination, tracks, abnormal, pmi, low, high (its 95% interval), route. The
        highest `low` comes first; routes that end where they began come last."""
        counts = self.routed.groupby([*ROUTE, "route"]).abnormal.agg(tracks="size", abnormal="sum")
        rows = pmi.with_index(counts.reset_index()).eval("is_round = origin == destination")
        rows = rows.sort_values(["is_round", "low", "tracks"], ascending=[True, False, False])
        return rows[[*ROUTE, "tracks", "abnormal", "pmi", "low", "high", "route"]].reset_index(
            drop=True
        )

    @table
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

    @table
    def fragments(self) -> pd.DataFrame:
        """track, reason, recording, start, end, x0, y0, x1, y1: the tracks that have no route."""
        rows = self.walks[self.walks.fragment != ""].rename(columns={"fragment": "reason"})
        return rows[["track", "reason", "recording", "start", "end", "x0", "y0", "x1", "y1"]]

    @table
    def checks(self) -> pd.DataFrame:
        """check, count, meaning: what was read, and what was set aside or mended."""
        return wording.checks(self)

    @table
    def scores(self) -> pd.DataFrame:
        """model, caught, missed, false_alarms, passed, accuracy, precision, recall, f1, weight, on
        the test part, with abnormal as the positive class. Empty until a model is trained."""
        return self.model.scores if self.model else pd.DataFrame(columns=SCORES.split())
