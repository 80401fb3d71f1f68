"""How crowded each zone is, and when."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence
from ridelens.analytics.walking import density, floor, timing
from ridelens.analytics.walking.topics.walks import SQUARES, WalksPart
from ridelens.data import words

WINDOW = ("recording", "zone", "start")
LABELS = ("time", "watched", "is_clock", "step", "step_start")
SQUARE_M = 2
"""On less than 4 m², one person alone would be a crowd."""
DENSITY_BAND = 0.1


class CrowdingPart(WalksPart):
    @property
    def of_crowding(self) -> list[Sentence]:
        """The finding, then the notes."""
        if self.zones.empty or not self.zones.density.any():
            return [Sentence("Nobody was seen in a zone for long enough to give a density.")]
        top, limit = self.zones.iloc[0], self.settings.crowded_from
        peak = (
            f"level {top.level}, {top.density:.2f} people per m², "
            f"{timing.spoken(top.start, top.is_clock)}"
        )
        text = f"No zone is crowded as a whole. {top.zone} is fullest, with {peak}."
        if top.level >= limit:
            spell = timing.duration(top.crowded_seconds)
            text = f"{top.zone} is most crowded: {peak}. It is at {limit} or worse for {spell}."
        return [
            Sentence(text, Cited("zones", [top.name])),
            *self._tightest_spot(),
            Sentence(
                f"Density is the people in a zone per m² of its floor, averaged over "
                f"{timing.duration(self.settings.window_seconds)}. At level {top.level}, "
                f"{density.FEELS[top.level]}. The levels are Fruin's, for walkways."
            ),
            Sentence(f"All {words.count(len(self.stored.walks), 'track')} count, fragments too."),
        ]

    def _tightest_spot(self) -> list[Sentence]:
        if self.densest.empty:
            return []
        grid, at = self.wide_grid, self.densest.value.idxmax()
        row, column, crowd = (self.densest[name][at] for name in ("row", "column", "value"))
        text = (
            f"A zone's mean hides its tight corners. The fullest {grid.side_m:g} m square, at x "
            f"{grid.x[column]:.0f} m, y {grid.y[row]:.0f} m, reaches level {density.level(crowd)}, with "
            f"{crowd:.2f} people per m²."
        )
        return [Sentence(text, Cited("densest", [at]))]

    def presence_in(
        self, step: Callable[..., pd.DataFrame], where: Any, seconds: int, sets: pd.Series
    ) -> pd.DataFrame:
        """What a step of `density` finds. `sets` has each walk's recording, or what stands for it."""
        codes, names = pd.factorize(sets)
        each = self.batches("Counting people")
        rows = pd.concat([batch.run(step, where, seconds, codes[batch.rows]) for batch in each])
        rows = rows.groupby(list(rows.columns[:3]), as_index=False).sum()
        return rows.assign(recording=names[rows.recording])

    def in_zones(self, seconds: int) -> pd.DataFrame:
        """A row for every zone and every window that was watched."""
        zones = pd.DataFrame({"zone": range(len(self.hall.zones)), "name": list(self.hall.zones)})
        zones["area_m2"] = zones.name.map(self.hall.floor_m2)
        sums = self.presence_in(density.in_zones, self.hall, seconds, self.stored.walks.recording)
        rows = zones.sort_values("name").merge(
            timing.watched_windows(self.spells, seconds), "cross"
        )
        rows = rows.merge(sums, "left", ["zone", "recording", "window"])
        return rows.fillna(dict.fromkeys(density.SUMS, 0)).assign(zone=rows.name)

    @table(Cells("zones' windows", WINDOW, "walks", "walks", (), labels=LABELS))
    def density(self) -> pd.DataFrame:
        """zone, start (seconds), density (people per m², the mean over the window), level (Fruin's,
        A to F), people (the mean number), speed (mean, m/s), walks (different ones), recording, time,
        is_clock, watched (the window's seconds that lie in the recording). A window in which the
        sensor was off has no row."""
        rows = self.in_zones(self.settings.window_seconds)
        people = rows.seconds / rows.watched
        rows = rows.assign(
            density=people / rows.area_m2,
            level=density.level(np.asarray(people / rows.area_m2, float)),
            people=people,
            speed=rows.speeds / rows.timed.where(rows.timed > 0),
            walks=rows.walks.astype(int),
            time=timing.stamps(rows.start, rows.is_clock),
        )
        columns = "zone start density level people speed walks recording time is_clock watched"
        return rows[columns.split()]

    @table(WHOLE)
    def levels(self) -> pd.DataFrame:
        """zone, level, minutes, share (of the time watched): how long each zone is at each level."""
        seconds = self.density.groupby(["zone", "level"]).watched.sum()
        every = pd.MultiIndex.from_product(
            [self.zones.zone, density.LEVELS], names=["zone", "level"]
        )
        rows = (seconds.reindex(every, fill_value=0) / 60).reset_index(name="minutes")
        return rows.assign(share=rows.minutes / rows.groupby("zone").minutes.transform("sum"))

    @table(Cells("zones", ("zone",), "walks", "walks", (), labels=("area_m2",)))
    def zones(self) -> pd.DataFrame:
        """zone, area_m2 (without obstacles), mean_density, crowded_seconds (at `crowded_from` or
        worse); and of its fullest window: density, level, people, walks, recording, start, time,
        is_clock. The fullest comes first."""
        rows = self.density
        top = timing.peaks(rows, ["zone"], "density", self.settings.window_seconds)
        sums = rows.assign(
            weighted=rows.density * rows.watched,
            crowded=rows.watched.where(rows.level >= self.settings.crowded_from, 0),
        ).groupby("zone")[["weighted", "crowded", "watched"]].sum()  # fmt: skip
        top = top.assign(
            area_m2=top.zone.map(self.hall.floor_m2),
            mean_density=top.zone.map(sums.weighted / sums.watched),
            crowded_seconds=top.zone.map(sums.crowded),
        )
        columns = "zone area_m2 mean_density crowded_seconds density level people walks recording"
        return top[[*columns.split(), "start", "time", "is_clock"]].reset_index(drop=True)

    @table(Cells("bands of density", ("density",), "walks", "walks", ()))
    def speed_by_density(self) -> pd.DataFrame:
        """density (the middle of a band, people per m²), speed (mean, m/s), windows (of any zone),
        walks (the most in one of them)."""
        rows = self.density.dropna(subset="speed")
        band = DENSITY_BAND * (
            2 if rows.density.max() > 2 else 1 if rows.density.max() > 1 else 0.5
        )
        weight = rows.people * rows.watched
        rows = rows.assign(weight=weight, metres=weight * rows.speed)
        grouped = rows.groupby(((rows.density // band + 0.5) * band).round(3))
        speed = grouped.metres.sum() / grouped.weight.sum()
        found = {"speed": speed, "windows": grouped.size(), "walks": grouped.walks.max()}
        return pd.DataFrame(found).reset_index()

    @drawn(Follows("density", WINDOW, LABELS))
    def density_timeline(self) -> pd.DataFrame:
        return timing.thinned(self.density, ["zone"], "density", self.settings.window_seconds)

    @drawn(WHOLE)
    def wide_grid(self) -> floor.Squares:
        return floor.Squares.over(self.hall.view, SQUARE_M)

    @lazy
    def _fullest_squares(self) -> pd.DataFrame:
        seconds, grid = self.settings.window_seconds, self.wide_grid
        rows = self.presence_in(density.on_squares, grid, seconds, self.stored.walks.recording)
        rows = rows.merge(timing.watched_windows(self.spells, seconds), on=["recording", "window"])
        rows["density"] = rows.seconds / rows.watched / grid.side_m**2
        top = timing.peaks(rows, ["square"], "density", seconds)
        return top.set_index("square").reindex(range(grid.count))

    @drawn(SQUARES)
    def densest(self) -> pd.DataFrame:
        """The density on each square of `wide_grid`, in that square's fullest window."""
        top = self._fullest_squares
        return self.wide_grid.table(top.density.to_numpy(float), top.walks.to_numpy(float))
