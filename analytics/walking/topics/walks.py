"""What every question about a hall starts from: its tracks, its plan, and each walk's verdict."""

import datetime as dt
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import NEVER, WHOLE, Cells, Total
from ridelens.analytics.walking import batches, floor, pmi, stages, stops, timing, wording
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.hall import Hall
from ridelens.analytics.walking.judge import RULES, Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.paths import Paths
from ridelens.analytics.walking.pmi import ROUTE
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.analytics.walking.shapes import Outlines
from ridelens.data.tracks import kept
from ridelens.data.tracks.documents import Correction, FloorPlan
from ridelens.data.tracks.stored import Tracks

SCORES = "model caught missed false_alarms passed accuracy precision recall f1 weight"
SQUARES = Cells("squares of the floor", ("row", "column"), "walks", "walks", ())


@cached
def _spells(tracks: Tracks) -> pd.DataFrame:
    return timing.watched(tracks.walks)


class WalksPart(Analysis[WalkingSettings]):
    @cached_property
    def sensor_parts(self) -> list[kept.KeptPart]:
        return stages.sensor_parts(self.dataset, self.settings.sensor_days)

    @property
    def sensor_days(self) -> list[dt.date]:
        return sorted({part.day for part in self.sensor_parts})

    @property
    def from_sensor(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.sensor_parts)

    @property
    def stored(self) -> Tracks:
        return stages.tracks(self.dataset, self.from_sensor)

    @property
    def judge(self) -> Judge:
        return stages.judge(self.dataset, self.settings, self.from_sensor)

    @property
    def spells(self) -> pd.DataFrame:
        """As `timing.watched` gives them."""
        return _spells(self.stored)

    def batches(self, doing: str) -> Iterator[batches.WalkBatch]:
        return batches.batches(self.stored, self.judge.cleaning, doing)

    def paths_of(self, walks: pd.Index) -> Paths:
        """Of a few walks, which it numbers from 0."""
        return self.judge.paths(self.stored.points(np.sort(walks)))

    @drawn(WHOLE)
    def hall(self) -> Hall:
        return self.judge.hall

    @drawn(WHOLE)
    def places(self) -> Outlines:
        return stages.places(self.dataset, self.judge, self.stored)

    @drawn(WHOLE)
    def floor_plan(self) -> FloorPlan | None:
        return stages.document(FloorPlan, self.dataset)

    @drawn(WHOLE)
    def grid(self) -> floor.Squares:
        return floor.Squares.over(self.hall.view)

    @drawn(WHOLE)
    def recordings(self) -> int:
        return self.spells.recording.nunique()

    @property
    def model(self) -> Model | None:
        """The dataset's trained model, whether or not it decides."""
        return stages.document(Model, self.dataset)

    @property
    def corrections(self) -> list[tuple[int | None, Correction]]:
        return stages.corrections(self.dataset, self.stored)

    @lazy
    def walks(self) -> pd.DataFrame:
        """Every track, by its number, with all that the judge found. `label` is what a model
        learns from; `abnormal` is the verdict, `decided_by` says whose, and `automatic` is what it
        would be without users. `errand` is the place where it stopped, if any; `astray` is abnormal
        and no errand."""
        verdicts = []
        for batch in self.batches("Following every walk"):
            verdicts.append(self.judge.verdicts(batch))
            # These are wanted next, and a large dataset's paths are at hand only now.
            _ = batch.run(stops.find), batch.run(floor.astray, self.grid)
        rows = self.stored.walks[["track", "id", "recording", "is_clock"]]
        rows = rows.join(pd.DataFrame(batches.joined(verdicts)))
        loaded = rows.track.map(stages.labels(self.dataset)).astype("boolean")
        made = {walk: correction.abnormal for walk, correction in self.corrections}
        corrected = pd.Series(rows.index.map(made)).astype("boolean")
        own = corrected.fillna(loaded)
        abnormal = own.fillna(rows.abnormal).astype(bool)
        stopped = stages.all_stops(self.stored, self.judge.cleaning)
        errand = stops.errands(stopped, self.places, len(rows))
        return rows.assign(
            route=rows.origin + pmi.route_name("", "") + rows.destination,
            automatic=rows.abnormal,
            abnormal=abnormal,
            errand=errand,
            astray=abnormal & (errand == ""),
            label=own.fillna(rows.by_rules).astype(bool),
            decided_by=np.select(
                [corrected.notna(), loaded.notna()],
                ["corrected", "loaded"],
                "model" if self.judge.model else "rules",
            ),
        )

    @lazy
    def routed(self) -> pd.DataFrame:
        return self.walks[self.walks.fragment == ""]

    def mask(self, walks: pd.DataFrame) -> np.ndarray:
        return self.stored.walks.index.isin(walks.index)

    def trouble_of(self, walks: pd.DataFrame) -> np.ndarray:
        """On each square, how many of these walks are astray and make no headway there."""
        chosen, counts = self.mask(walks[walks.astray]), np.zeros(self.grid.count, int)
        for batch in self.batches("Finding where people stray"):
            lost = batch.run(floor.astray, self.grid)
            counts += np.bincount(
                lost["square"][chosen[batch.rows][lost["walk"]]], None, len(counts)
            )
        return counts

    def use_of(self, walks: pd.DataFrame, grid: floor.Squares) -> np.ndarray:
        """As `floor.use` gives it."""
        chosen, each = self.mask(walks), self.batches("Mapping the floor")
        return np.sum([batch.run(floor.use, grid, chosen[batch.rows]) for batch in each], axis=0)

    @property
    def fixed(self) -> dict[str, bool]:
        """The verdicts that users gave, by track."""
        own = self.walks[self.walks.decided_by.isin(["corrected", "loaded"])]
        return dict(zip(own.track, own.abnormal.tolist(), strict=True))

    def correction(self, walk: int, abnormal: bool) -> Correction:
        points = self.stored.points([walk])
        t, x, y = (axis[len(axis) // 2] for axis in (points.t, points.x, points.y))
        return Correction(id=self.walks.id[walk], t=t, x=x, y=y, abnormal=abnormal)

    @table(NEVER)
    def tracks(self) -> pd.DataFrame:
        """track, origin, destination, f1 to f7, abnormal (1 or 0), decided_by (`rules`, `model`,
        `loaded` or `corrected`), a 1 or 0 for each rule, recording, start and end (seconds; since
        1970 if the file has clock times), length_m, speed (mean, m/s), errand (the stopping place,
        if it stopped at one). Only tracks with a route."""
        columns = ["track", *ROUTE, *FEATURES, "abnormal", "decided_by", *RULES]
        rows = self.routed[[*columns, "recording", "start", "end", "length_m", "speed", "errand"]]
        return rows.astype(dict.fromkeys(["abnormal", *RULES], int)).reset_index(drop=True)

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
