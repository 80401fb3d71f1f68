"""How many people pass each gate, each way."""

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence, Total
from ridelens.analytics.walking import batches, crossings, stages, timing
from ridelens.analytics.walking.shapes import Outlines
from ridelens.analytics.walking.topics.crowding import LABELS
from ridelens.analytics.walking.topics.walks import WalksPart
from ridelens.data import words

WAY = ["gate", "direction"]
WINDOW = ("recording", *WAY, "start")
NO_GATES = "There are no gates yet. Draw a line across a passage, or load GeoJSON lines with names."


class GatesPart(WalksPart):
    @property
    def of_gates(self) -> list[Sentence]:
        """The finding, then the notes."""
        rows = self.crossings
        if rows.empty:
            return [Sentence(NO_GATES)]
        if not rows.walks.any():
            return [
                Sentence("Nobody crosses a gate. Check that the gates lie on the tracks' plan.")
            ]
        own = rows[rows.gate == rows.gate.iloc[0]]
        (there, back), top = own.itertuples(), own.loc[own.peak_per_metre_minute.idxmax()]
        text = (
            f"{there.gate} is {'crossed' if len(rows) == 2 else 'the busiest gate, crossed'} by "
            f"{words.count(there.walks, 'walk')} going {there.direction} and {back.walks:,} going "
            f"{back.direction}, at a peak of {words.figure(top.peak_per_metre_minute)} per metre and "
            "minute one way."
        )
        return [
            Sentence(text, Cited("crossings", list(own.index)), Cited("gate_peaks", [top.name])),
            Sentence(
                "Directions are as on the plan. A walk counts once each way, and standing on the "
                "line is no crossing. Fragments count too."
            ),
        ]

    @drawn(WHOLE)
    def gates(self) -> Outlines:
        return stages.gates(self.dataset)

    @lazy
    def _ways(self) -> pd.DataFrame:
        ways = [
            (name, direction, gate.length)
            for name, gate in self.gates.own.items()
            for direction in crossings.ways(gate).values()
        ]
        return pd.DataFrame(ways, columns=[*WAY, "width_m"]).astype({"width_m": float})

    @lazy
    def _crossed(self) -> pd.DataFrame:
        if not self.gates.own:
            return pd.DataFrame(columns=[*WAY, "recording", "window"]).astype({"window": int})
        each = self.batches("Counting at the gates")
        found = [batches.renumbered(batch, batch.run(crossings.find, self.gates)) for batch in each]
        rows = pd.DataFrame(batches.joined(found))
        return rows.assign(
            recording=self.stored.walks.recording.to_numpy()[rows.walk],
            window=timing.window_at(rows.time.to_numpy(float), self.settings.window_seconds),
        )

    def _fewest_at_the_peak(self) -> pd.DataFrame:
        return self.gate_peaks.rename(columns={"walks": "people"})

    @table(
        Cells("ways through gates", tuple(WAY), "walks", "walks", (), labels=("width_m",)),
        Cells(
            "peaks",
            tuple(WAY),
            "peak_per_metre_minute",
            lambda r: r._fewest_at_the_peak(),
            (),
            columns=("peak_per_metre_minute", "peak_time"),
        ),
    )
    def crossings(self) -> pd.DataFrame:
        """gate, direction (up, down, left or right on the plan), walks (that cross it that way),
        width_m, per_metre_minute (over all the time watched), peak_per_metre_minute and peak_time (of
        the busiest window). The busiest gate comes first."""
        walks = self._crossed.groupby(WAY).size().rename("walks")
        rows = self._ways.join(walks, WAY).fillna({"walks": 0}).astype({"walks": int})
        minutes = max((self.spells.end - self.spells.start).sum(), timing.LEAST_SECONDS) / 60
        rows["per_metre_minute"] = rows.walks / rows.width_m / minutes
        rows["both"] = rows.groupby("gate").walks.transform("sum")
        rows = rows.sort_values(["both", "gate", "walks"], ascending=[False, True, False])
        peaks = timing.peaks(self.flow, WAY, "per_metre_minute", self.settings.window_seconds)
        peaks = peaks.set_index(WAY)[["per_metre_minute", "time"]].add_prefix("peak_")
        rows = rows[[*WAY, "walks", "width_m", "per_metre_minute"]].join(peaks, WAY)
        return rows.fillna({"peak_per_metre_minute": 0}).reset_index(drop=True)

    @drawn(Cells("peaks", tuple(WAY), "walks", "walks", ()))
    def gate_peaks(self) -> pd.DataFrame:
        """The walks in the busiest window, for each row of `crossings`."""
        peaks = timing.peaks(self.flow, WAY, "per_metre_minute", self.settings.window_seconds)
        return self.crossings[WAY].join(peaks.set_index(WAY).walks, WAY)

    @table(
        Cells(
            "gates' windows",
            WINDOW,
            "walks",
            "walks",
            (Total(tuple(WAY), "crossings.walks", may_fall_short=True),),
            labels=LABELS,
        )
    )
    def flow(self) -> pd.DataFrame:
        """gate, direction, start (seconds), walks, per_metre_minute, recording, time, is_clock,
        watched (the window's seconds that lie in the recording)."""
        keys = [*WAY, "recording", "window"]
        windows = timing.watched_windows(self.spells, self.settings.window_seconds)
        rows = self._ways.merge(windows, "cross")
        rows = rows.join(self._crossed.groupby(keys).size().rename("walks"), keys)
        rows = rows.fillna({"walks": 0}).astype({"walks": int})
        rows["per_metre_minute"] = rows.walks / rows.width_m / (rows.watched / 60)
        rows["time"] = timing.stamps(rows.start, rows.is_clock)
        columns = "start walks per_metre_minute recording time is_clock watched"
        return rows[[*WAY, *columns.split()]]

    @drawn(Follows("flow", WINDOW, LABELS))
    def flow_timeline(self) -> pd.DataFrame:
        return timing.thinned(self.flow, WAY, "per_metre_minute", self.settings.window_seconds)
