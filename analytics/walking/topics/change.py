"""Whether PMI, walking time and density changed between two periods."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence
from ridelens.analytics.walking import density, periods, timing
from ridelens.analytics.walking.differences import (
    BLOCKS,
    LEAST_BLOCKS,
    BlockMean,
    block_mean,
    reach,
)
from ridelens.analytics.walking.periods import RecordedPeriod
from ridelens.analytics.walking.topics.crowding import CrowdingPart
from ridelens.analytics.walking.topics.walks import SQUARES
from ridelens.data import words
from ridelens.data.errors import InputError

TICK_SECONDS = 10
"""Periods are cut into blocks at this grain, whatever the length of a window."""
LEAST_WALKS = 20
"""In each period, for a route to be compared on its own."""
RISK = 0.05
"""Of any interval missing. Half goes to the three figures of the hall, half to all its parts."""
CHANGES_DRAWN = 5
HALL = "Whole hall"
MEASURES = {
    "pmi": ("PMI", "{:.1f}", ""),
    "seconds": ("walking time", "{:.1f}", " s"),
    "density": ("density", "{:.2g}", " people per m²"),
}
COLUMNS = ["measure", "where", "before", "after", "change", "low", "high", "is_real"]

Compared = tuple[str, str, list[BlockMean]]


class ChangePart(CrowdingPart):
    @property
    def of_change(self) -> list[Sentence]:
        """The finding, then the notes."""
        rows, (before, after) = self.changes, self.period_names
        notes = [Sentence(f"Before is {before}, and after is {after}.")]
        if rows.empty:
            least = timing.duration(LEAST_BLOCKS * TICK_SECONDS)
            return [Sentence(f"Each period needs at least {least} of tracks."), *notes]
        notes.append(
            Sentence(
                "The intervals hold all together with 95% confidence, and allow for crowds that come "
                "and go. They cannot tell a new sign from a busier day: compare like hours."
            )
        )
        real = rows[rows.is_real]
        if real.empty:
            text = f"No change can be told from chance: {_both(rows.iloc[0])}."
            return [Sentence(text, Cited("changes", [rows.index[0]])), *notes]
        ranked = real.loc[_sureness(real).sort_values(ascending=False).index]
        first = real[real["where"] == HALL].head(1)
        told = pd.concat([first, ranked.drop(first.index)]).head(2)
        more = len(real) - len(told)
        rest = f" {words.count(more, 'other figure')} changed too." if more else ""
        text = f"{words.capital('; '.join(_moved(row) for _, row in told.iterrows()))}.{rest}"
        return [Sentence(text, Cited("changes", list(told.index))), *notes]

    @lazy
    def periods(self) -> tuple[RecordedPeriod, RecordedPeriod]:
        """Before and after."""
        walks, asked = self.stored.walks, (self.settings.walk_before, self.settings.walk_after)
        before, after = (
            periods.read(text, walks) if text else usual
            for text, usual in zip(asked, periods.suggested(walks, self.spells), strict=True)
        )
        if before.overlaps(after):
            both = " and ".join(period.in_words(False) for period in (before, after))
            raise InputError(f"Before and after overlap: they are {both}.")
        return before, after

    @drawn(WHOLE)
    def period_names(self) -> tuple[str, ...]:
        return tuple(period.in_words(self.recordings > 1) for period in self.periods)

    @lazy
    def _ticks(self) -> list[pd.DataFrame]:
        """For each period: its watched windows of `TICK_SECONDS`, each with its block."""
        ticks, found = timing.watched_windows(self.spells, TICK_SECONDS), []
        for period in self.periods:
            own = ticks[period.holds(ticks.recording, ticks.start + TICK_SECONDS / 2)]
            block = np.arange(len(own)) * min(BLOCKS, len(own)) // max(len(own), 1)
            found.append(own.assign(block=block))
        return found

    def _ending_in(self, walks: pd.DataFrame) -> list[pd.DataFrame]:
        return [walks[period.holds(walks.recording, walks.end)] for period in self.periods]

    def _of_walks(self, measure: str, walks: pd.DataFrame) -> Iterator[Compared]:
        """`walks` has a `value`. The hall's walking time is for one mix of routes."""
        sides = []
        for own, ticks in zip(self._ending_in(walks), self._ticks, strict=True):
            tick = (ticks.start.searchsorted(own.end, "right") - 1).clip(0)
            sides.append(own[["route", "value"]].assign(block=ticks.block.to_numpy()[tick]))
        counts = (
            pd.concat([side.route.value_counts() for side in sides], axis=1).fillna(0).min(axis=1)
        )
        of_hall = sides
        if measure == "seconds":
            of_hall = [side[side.route.map(counts) > 0] for side in sides]
            pooled = pd.concat(of_hall)
            longer = pooled.groupby("route").value.mean() - pooled.value.mean()
            of_hall = [s.assign(value=s.value - longer[s.route].to_numpy()) for s in of_hall]
        if min(map(len, of_hall)) > 1:
            yield measure, HALL, list(map(_walks_mean, [measure] * 2, of_hall, self._ticks))
        by_route = [side.groupby("route") for side in sides]
        for route in sorted(counts.index[counts >= LEAST_WALKS]) if len(counts) > 1 else ():
            own = [grouped.get_group(route) for grouped in by_route]
            yield measure, route, list(map(_walks_mean, [measure] * 2, own, self._ticks))

    def _of_zones(self) -> Iterator[Compared]:
        rows = self.in_zones(TICK_SECONDS)
        rows["room"] = rows.watched * rows.area_m2
        keys = ["recording", "window"]
        sides = [rows.merge(ticks[[*keys, "block"]], on=keys) for ticks in self._ticks]
        for zone in (HALL, *sorted(self.hall.zones)) if len(self.hall.zones) > 1 else (HALL,):
            own = (side if zone == HALL else side[side.zone == zone] for side in sides)
            sums = [side.groupby("block")[["seconds", "room"]].sum() for side in own]
            if sum(each.seconds.sum() for each in sums):
                yield "density", zone, [block_mean(*each.to_numpy().T) for each in sums]

    def _people_compared(self) -> pd.DataFrame:
        """The walks behind each figure, in each period. For a zone, those that end in the period."""
        walks = self.walks.assign(side=-1)
        for side, own in enumerate(self._ending_in(walks)):
            walks.loc[own.index, "side"] = side
        seen = self.presence_in(density.in_zones, self.hall, 10**12, walks.side)
        seen = seen[seen.recording >= 0].assign(measure="density", people=seen.walks)
        parts = [seen.assign(where=np.array(list(self.hall.zones))[seen.zone], side=seen.recording)]
        routed = walks[(walks.fragment == "") & (walks.side >= 0)]
        for measure, own in (("pmi", routed), ("seconds", routed[routed.errand == ""])):
            counts = own.groupby(["route", "side"]).size().reset_index(name="people")
            parts.append(counts.assign(measure=measure, where=counts.route))
        rows = pd.concat(parts)
        halls = rows.groupby(["measure", "side"], as_index=False).people.max().assign(where=HALL)
        return pd.concat([rows, halls])[["measure", "where", "people"]]

    @table(Cells("comparisons", ("measure", "where"), "after", lambda r: r._people_compared(), ()))
    def changes(self) -> pd.DataFrame:
        """measure (`pmi`; `seconds`, the geometric mean time of a walk that is no errand; `density`, people
        per m²), where (the whole hall, a route or a zone), before, after, change, low, high (its
        interval; all hold together with 95% confidence), is_real (the interval leaves out 0)."""
        rows = []
        if min(map(len, self._ticks)) >= LEAST_BLOCKS:
            walks = self.routed
            direct = walks[walks.errand == ""]
            compared = [
                *self._of_walks("pmi", walks.assign(value=100.0 * walks.abnormal)),
                *self._of_walks(
                    "seconds", direct.assign(value=np.log((direct.end - direct.start).clip(1)))
                ),
                *self._of_zones(),
            ]
            parts = sum(where != HALL for _, where, _ in compared)
            for measure, where, (before, after) in compared:
                among = len(compared) - parts if where == HALL else parts
                half = reach(before, after, RISK / (1 + bool(parts)) / among)
                change = after.value - before.value
                ends = before.value + np.array([0, change, change - half, change + half])
                was, *others = np.exp(ends) if measure == "seconds" else ends
                figures = was, others[0], *(value - was for value in others)
                rows.append((measure, where, *figures, abs(change) > max(half, 1e-9)))
        found = pd.DataFrame(rows, columns=COLUMNS).astype({"is_real": bool})
        return found.sort_values(
            "where", key=lambda where: where != HALL, kind="stable", ignore_index=True
        )

    @drawn(Follows("changes", ("measure", "where")))
    def leading_changes(self) -> pd.DataFrame:
        """Of each measure: the hall, and the parts whose change is surest."""
        rows = self.changes
        sureness = _sureness(rows).where(rows["where"] != HALL, np.inf)
        ranked = rows.loc[sureness.sort_values(ascending=False, kind="stable").index]
        return ranked.groupby("measure").head(CHANGES_DRAWN)

    @drawn(SQUARES)
    def density_change(self) -> pd.DataFrame:
        """People per m² on each square of `wide_grid`, after less before."""
        grid, sides = self.wide_grid, []
        for walks, ticks in zip(self._ending_in(self.stored.walks), self._ticks, strict=True):
            seconds, people, *_ = self.use_of(walks, grid)
            sides.append((seconds / max(ticks.watched.sum(), 1) / grid.side_m**2, people))
        return grid.table(*_difference(sides))

    @drawn(SQUARES)
    def trouble_change(self) -> pd.DataFrame:
        """Walks in 100 that are astray and make no headway on each square, after less before."""
        counts = [(self.trouble_of(own), len(own)) for own in self._ending_in(self.routed)]
        return self.grid.table(*_difference([(100 * n / max(walks, 1), n) for n, walks in counts]))


def _sureness(rows: pd.DataFrame) -> pd.Series:
    return (rows.change.abs() / (rows.high - rows.low).clip(1e-9)).astype(float)


def _walks_mean(measure: str, walks: pd.DataFrame, ticks: pd.DataFrame) -> BlockMean:
    blocks = ticks.block.max() + 1
    # A PMI of 0 is not known exactly, so it gets a walk of each kind (Agresti and Caffo).
    values = np.r_[walks.value, 0, 100] if measure == "pmi" else walks.value.to_numpy()
    sums, counts = (np.bincount(walks.block, w, blocks) for w in (walks.value, None))
    return block_mean(sums, counts, float(values.var(ddof=1)))


def _difference(sides: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Of values with the walks behind them. It rests on the fewer, where both sides have some."""
    (before, one), (after, other) = sides
    return after - before, np.where(one * other > 0, np.minimum(one, other), one + other)


def _figures(row: pd.Series) -> tuple[str, str, str]:
    name, form, unit = MEASURES[row.measure]
    where = {"density": f" in {row['where']}"}.get(row.measure, f" on {row['where']}")
    before, after = (form.format(value) for value in (row.before, row.after))
    return name + where * (row["where"] != HALL), before, after + unit


def _moved(row: pd.Series) -> str:
    what, before, after = _figures(row)
    return f"{what} {'rose' if row.change > 0 else 'fell'} from {before} to {after}"


def _both(row: pd.Series) -> str:
    what, before, after = _figures(row)
    return f"{what} was {before} before and {after} after"
