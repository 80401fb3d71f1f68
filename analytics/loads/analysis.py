import numpy as np
import pandas as pd

from ridelens.analytics import expansion
from ridelens.analytics.analysis import (
    DESTINATIONS,
    NO_RIDES_LEFT,
    RIDES,
    Analysis,
    Need,
    lazy,
    stops,
    table,
)
from ridelens.analytics.cache import stage
from ridelens.analytics.filters import Filters
from ridelens.analytics.loads import routing
from ridelens.analytics.privacy import CARDS_BEHIND, LEAST_CARDS, Cells, by
from ridelens.analytics.rows import PLACES, Rows, days_with_rides, left_out
from ridelens.analytics.segments.membership import SegmentFilter
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset

POSITIONS = Need(
    lambda dataset: stops(dataset).position.notna().any(),
    "Line loads need the order of the stops. Load a GTFS feed, or a station list with a line and "
    "a position for each stop.",
)
STRETCH = ["line", "origin", "destination"]
HOURS = 36


class LoadSettings(SegmentFilter, Filters):
    load_line: str | None = setting(
        None, "Line", "The line whose profile is shown; by default the fullest."
    )


@stage
def stretches(dataset: Dataset) -> pd.DataFrame:
    """run, line, direction (the run's last station), position, origin, destination, by first call."""
    called = routing.calls(dataset)
    along = called.groupby("run").station
    rows = called.assign(direction=along.transform("last"), destination=along.shift(-1))
    rows = rows.rename(columns={"station": "origin"}).dropna(subset="destination")
    return rows[["run", "line", "direction", "position", "origin", "destination"]]


@stage
def count(rows: Rows) -> tuple[pd.DataFrame, pd.Series]:
    """Riders by stretch and hour, and by hour the rides that no line serves."""
    dataset = rows.dataset
    moves = dataset.select(
        f"""SELECT first, last, hour, sum(rides) AS rides, sum(expanded) AS expanded
            FROM (SELECT coalesce(line, '') AS on_line, origin, destination, hour, sum(n) AS rides,
                         sum(n * {expansion.weight(dataset)}) AS expanded
                  FROM {rows.tallied(*PLACES).sql} GROUP BY ALL) r
            LEFT JOIN legs l ON l.line = on_line AND l.origin = r.origin AND l.destination = r.destination
            GROUP BY ALL""",
        legs=routing.legs(dataset),
    )
    lost, moves = moves[moves["first"].isna()], moves.dropna(subset="first")
    aboard = np.zeros((len(routing.calls(dataset)), HOURS, 2))
    for end, sign in (("first", 1), ("last", -1)):
        np.add.at(
            aboard,
            (moves[end].to_numpy(int), moves.hour),
            sign * moves[["rides", "expanded"]].to_numpy(),
        )
    aboard = aboard.cumsum(axis=0)
    call, hour = np.nonzero(aboard[..., 0] > 0)
    loads = (
        stretches(dataset)
        .loc[call]
        .assign(
            hour=hour,
            riders=aboard[call, hour, 0].astype(int),
            expanded=aboard[call, hour, 1].round(6),
        )
    )
    return loads.reset_index(drop=True), lost.groupby("hour").rides.sum()


class OnStretches(Cells):
    """The cards behind a load are those of every ride that passes over its stretch."""

    def __init__(self, rows: Rows) -> None:
        super().__init__("riders", "rider", by(*STRETCH, "hour"), rows)

    def counted(self, rows: Rows) -> pd.DataFrame:
        return cards_aboard(rows)


@stage
def cards_aboard(rows: Rows) -> pd.DataFrame:
    """Counted only up to the few that privacy asks for, which keeps the rows few."""
    with rows.dataset.connect() as con:
        con.register("legs", routing.legs(rows.dataset))
        con.register("stretches", stretches(rows.dataset).reset_index(names="call"))
        return con.sql(f"""
            WITH riding AS (
                SELECT DISTINCT first, last, hour, card, CASE WHEN card IS NULL THEN n END AS n
                FROM (SELECT *, row_number() OVER () AS n FROM {rows.sql}) r JOIN legs l
                  ON l.line = coalesce(r.line, '') AND l.origin = r.origin AND l.destination = r.destination
            ), few AS (
                FROM riding QUALIFY row_number() OVER (PARTITION BY first, last, hour) <= {LEAST_CARDS})
            SELECT line, origin, destination, hour, {CARDS_BEHIND}
            FROM (SELECT unnest(range(first, last)) AS call, hour, card FROM few)
            JOIN stretches USING (call) GROUP BY ALL""").df()


class Loads(Analysis[LoadSettings]):
    """Riders on each stretch between neighbouring stops, by direction and hour."""

    name = "loads"
    title = "Line loads"
    settings_class = LoadSettings
    needs = (RIDES, DESTINATIONS, POSITIONS)
    derived = ("fullest",)

    @property
    def finding(self) -> str:
        top = self.fullest[self.fullest.line == self.line].iloc[0]
        own = self.loads.merge(top[STRETCH].to_frame().T.astype("str"))
        peak = own.loc[own.expanded.idxmax()]
        of_line = f" of line {top.line}" if top.line else ""
        return (
            f"The fullest stretch{of_line} runs from {top.origin_name} to {top.destination_name}: "
            f"{words.count(round(top.per_day), 'rider')} a day, {peak.expanded / self.days:,.0f} of them "
            f"boarding in the hour from {words.clock(peak.hour)}."
        )

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Means over {words.count(self.days, 'day')}; a rider counts in the hour of boarding."
        ]
        lost = self._counted[1]
        if rides := lost[self._in_hours(lost.index.to_series())].sum():
            notes.append(f"No listed line serves {words.count(rides, 'ride')}, which are left out.")
        return notes + left_out(self.rows.only(self.settings.where()), "ride")

    @lazy
    def rows(self) -> Rows:
        """Within every filter but the hours, which are applied in memory."""
        return self.settings.of_segment(
            Rows(self.dataset, self.settings.filters.changed(hours=()).where())
        )

    @lazy
    def _counted(self) -> tuple[pd.DataFrame, pd.Series]:
        return count(self.rows.only("origin <> destination"))

    def _in_hours(self, hours: pd.Series) -> pd.Series:
        return (hours % 24).isin(self.settings.hours or range(24))

    @lazy
    def days(self) -> int:
        """Those with any ride, of whatever fare type or line."""
        calendar = self.settings.filters.changed(hours=(), rider_types=(), lines=())
        return len(days_with_rides(self.dataset, calendar.where()))

    @property
    def line(self) -> str:
        lines, asked = self.fullest.line, self.settings.load_line
        return asked if asked is not None and (lines == asked).any() else lines.iloc[0]

    @lazy
    def by_run(self) -> pd.DataFrame:
        loads = self._counted[0]
        loads = loads[self._in_hours(loads.hour)]
        if loads.empty:
            unserved = "No listed line serves these rides' stations. Check their spellings on the Data page."
            raise CannotAnswer(
                unserved if len(self._counted[1]) and self._counted[0].empty else NO_RIDES_LEFT
            )
        return loads

    def cells(self) -> dict[str, Cells]:
        return {
            "loads": OnStretches(
                self.rows.only(f"origin <> destination AND {self.settings.where()}")
            )
        }

    @table
    def loads(self) -> pd.DataFrame:
        """line, direction (the station that it heads for), position, origin, destination, hour (of
        boarding), riders (over all days), expanded, and the stations' names."""
        # Courses of a line that share a stretch add up on it.
        rows = self.by_run
        heading = rows.groupby(STRETCH)[["run", "direction", "position"]].transform("first")
        rows = rows.assign(**heading).groupby(
            ["run", "line", "direction", "position", "origin", "destination", "hour"], sort=False
        )
        loads = rows[["riders", "expanded"]].sum().reset_index().drop(columns="run")
        return self.named(loads, "direction", "origin", "destination")

    @table
    def fullest(self) -> pd.DataFrame:
        """line, origin, destination, riders, per_day (expanded), and names. Fullest first."""
        sums = self.loads.groupby(STRETCH, as_index=False)[["riders", "expanded"]].sum()
        sums = sums.assign(per_day=sums.pop("expanded") / self.days)
        ranked = sums.sort_values("per_day", ascending=False, kind="stable").reset_index(drop=True)
        return self.named(ranked, "origin", "destination")

    def directions(self) -> list[pd.DataFrame]:
        """The chosen line's two busiest runs, each as its stretches in order."""
        own = self.by_run[self.by_run.line == self.line]
        every = stretches(self.dataset)
        runs = sorted(own.groupby("run").riders.sum().nlargest(2).index)
        return [
            self.named(every[every.run == run], "direction", "origin", "destination")
            for run in runs
        ]
