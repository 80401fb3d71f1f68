"""Loads as counters on vehicles give them. The counted trips themselves give the order of stops."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model import counters
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.loads.carried import Who, is_on_a_whole_day
from ridelens.analytics.model.ridership import DECIMALS, NO_TYPE, scan
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service.supply import STRETCH
from ridelens.analytics.model.service.timetable import HOUR
from ridelens.data.store.dataset import Dataset

WAY = ["line", "way"]
"""A line in one direction, as the operator numbers it."""
HOP = [*WAY, "origin", "position", "destination", "next_position"]
"""From a counted call to the vehicle's next. It passes several stretches if stops went unrecorded."""

SUMMED = ["riders", "vehicles", "ons", "offs", "seconds"]
HOPS = f"""
    SELECT day, day_type, hour, line, way, station AS origin, coalesce(position, call) AS position,
           next_station AS destination, next_position, sum(riders) AS riders, count(*) AS vehicles,
           count(*) FILTER (call > 1) AS arrived, coalesce(sum(entries), 0) AS ons,
           coalesce(sum(next_exits * CASE WHEN has_load THEN 1 ELSE scale END), 0) AS offs,
           coalesce(sum(seconds), 0)::DOUBLE AS seconds
    FROM ({counters.CALLS}) WHERE riders IS NOT NULL AND station IS DISTINCT FROM next_station
    GROUP BY ALL"""

Call = tuple[str, float]
"""A station and its position."""


@dataclass(frozen=True)
class CountedLines:
    hops: pd.DataFrame
    """day, day_type, hour, line, hop (its number), riders, vehicles, ons, offs, seconds."""
    passes: pd.DataFrame
    """hop, place (a row of `stretches` that it passes over), is_first, is_last, parts (how many)."""
    stretches: pd.DataFrame


@dataclass(frozen=True)
class OnBoard:
    """The riders that were counted aboard. They count in the hour in which the vehicle calls."""

    selection: Selection

    def stretches(self) -> pd.DataFrame:
        return counted_lines(self.selection.source.dataset).stretches

    @property
    def has_hours(self) -> bool:
        return "hours" in self.selection.source.has

    @cached
    def _summed(self) -> pd.DataFrame:
        """By stretch and hour, wherever a vehicle was counted."""
        dataset, mean = self.selection.source.dataset, MeanDay.of(self.selection).where
        lines = counted_lines(dataset)
        in_mean = {
            "in_mean": "riders",
            "ons": "ons * is_first::INTEGER",
            "offs": "offs * is_last::INTEGER",
            "vehicles": "vehicles::DOUBLE",
            "vehicle_hours": f"seconds / parts / {HOUR}",
        }
        sums = ", ".join(
            f"coalesce(sum({own}) FILTER ({mean}), 0) AS {name}" for name, own in in_mean.items()
        )
        found = dataset.select(
            f"""SELECT place, {"hour" if self.has_hours else "NULL::TINYINT"} AS hour,
                       round(sum(riders), {DECIMALS}) AS expanded,
                       coalesce(sum(riders) FILTER ({is_on_a_whole_day(self.selection)}), 0)
                           AS on_whole_days, {sums}
                FROM (SELECT * REPLACE (day::DATE AS day) FROM hops) JOIN passes USING (hop)
                WHERE {counters.within(self.selection)} GROUP BY ALL ORDER BY ALL""",
            hops=lines.hops,
            passes=lines.passes,
        )
        return found.join(lines.stretches, on="place").drop(columns="place")

    @cached
    def by_run(self) -> pd.DataFrame:
        loads, days = self._summed().query("expanded > 0"), MeanDay.of(self.selection).days
        is_whole = (loads.expanded % 1 == 0).all()
        return loads.assign(
            riders=loads.expanded.astype(int if is_whole else float),
            headways=(loads.ons * days / loads.vehicles).fillna(0),
            begun=loads.ons,
        ).reset_index(drop=True)

    @cached
    def offered(self) -> pd.DataFrame:
        """The counted vehicles alone."""
        counted = self._summed().query("vehicles > 0").astype({"hour": "Int64"})
        sums = counted.groupby(["stretch", "hour"], dropna=False)[
            ["vehicles", "vehicle_hours"]
        ].sum()
        return (
            (sums / MeanDay.of(self.selection).days).reset_index().assign(vehicle_km=float("nan"))
        )

    def by_fare_type(self) -> pd.DataFrame:
        rows = self.by_run()[["stretch", "line", "origin", "hour", "ons", "headways", "begun"]]
        return rows.assign(rider_type=NO_TYPE)

    def boarders(self) -> pd.DataFrame:
        return self.by_fare_type().rename(columns={"ons": "riders"}).assign(card=0)

    def people(self, who: Who, *by: str) -> pd.DataFrame:
        loads = self.by_run()
        if who != "aboard":
            loads = loads.assign(is_in_mean=True, riders=loads[who])
        elif "is_in_mean" in by:
            parts = {True: loads.in_mean, False: (loads.riders - loads.in_mean).round(DECIMALS)}
            loads = pd.concat(loads.assign(is_in_mean=part, riders=n) for part, n in parts.items())
        return loads.groupby(list(by), dropna=False).riders.sum().reset_index(name="people")


@cached
def counted_lines(dataset: Dataset) -> CountedLines:
    hops = _with_last_calls(scan(dataset, HOPS))
    alike = hops.groupby(HOP)
    distinct = alike[["riders", "vehicles"]].sum().reset_index()
    passes = pd.DataFrame(_passes(distinct), columns=["hop", "origin", "position", "destination"])
    passes = passes.join(distinct[[*WAY, "riders", "vehicles"]], on="hop")
    stretches = _runs(passes)
    first = stretches.drop_duplicates([*WAY, "origin", "destination"]).reset_index(names="place")
    passes = passes.merge(first, on=[*WAY, "origin", "destination"])[["hop", "place"]]
    return CountedLines(
        hops[["day", "day_type", "hour", "line", *SUMMED]].assign(hop=alike.ngroup()),
        passes.assign(
            is_first=~passes.hop.duplicated(),
            is_last=~passes.hop.duplicated(keep="last"),
            parts=passes.groupby("hop").hop.transform("size"),
        ),
        stretches.assign(stretch=stretches.groupby(STRETCH, sort=False).ngroup()),
    )


def _with_last_calls(hops: pd.DataFrame) -> pd.DataFrame:
    """A trip whose record breaks off is taken to go on as most do that come to that stop. Where
    most end, riders who seem to stay aboard are the counter's drift."""
    stop = [*WAY, "origin"]
    onward = hops.groupby([*stop, "destination"], dropna=False)[["arrived", "vehicles"]].sum()
    ranked = onward.sort_values(["arrived", "vehicles"], ascending=False, kind="stable")
    usual = ranked.reset_index().drop_duplicates(stop).set_index(stop).destination.rename("usual")
    return hops.assign(
        destination=hops.destination.fillna(hops.join(usual, on=stop).usual),
        next_position=hops.next_position.fillna(hops.position),
    ).dropna(subset="destination")


def _passes(hops: pd.DataFrame) -> Iterator[tuple[int, str, float, str]]:
    """hop, origin, position, destination: each hop's stretches. A hop that jumps positions passes
    the stops at which other trips were counted in between, if they meet it again at its end."""
    for _, own in hops.groupby(WAY):
        starts = list(zip(own.origin, own.position, strict=True))
        ends = list(zip(own.destination, own.next_position, strict=True))
        nearest: dict[Call, Call] = {}
        for start, end, _ in sorted(
            zip(starts, ends, own.vehicles, strict=True), key=lambda hop: (hop[1][1], -hop[2])
        ):
            if end[1] > start[1]:
                nearest.setdefault(start, end)
        for hop, start, end in zip(own.index, starts, ends, strict=True):
            calls = [start]
            while calls[-1] in nearest and calls[-1][1] < end[1]:
                calls.append(nearest[calls[-1]])
            for (origin, position), (destination, _) in pairwise(
                calls if calls[-1] == end else [start, end]
            ):
                yield hop, origin, position, destination


def _runs(passes: pd.DataFrame) -> pd.DataFrame:
    """run, line, way, direction, position, origin, destination. Each run is the way that most
    vehicles take to and from the fullest stretch that no earlier run holds."""
    rows: list[tuple] = []
    sums = passes.groupby([*WAY, "origin", "destination"], as_index=False).agg(
        riders=("riders", "sum"), vehicles=("vehicles", "sum"), position=("position", "min")
    )
    for (line, way), own in sums.groupby(WAY):
        usual = own.sort_values("vehicles", ascending=False, kind="stable")
        fullest = own.sort_values("riders", ascending=False, kind="stable")
        after = usual.groupby("origin").destination.agg(list).to_dict()
        before = usual.groupby("destination").origin.agg(list).to_dict()
        starts = own.groupby("origin").position.min().to_dict()
        held: set[tuple[str, str]] = set()
        for stretch in zip(fullest.origin, fullest.destination, strict=True):
            if stretch not in held:
                calls, run = (
                    _extended(stretch, after, before, starts),
                    rows[-1][0] + 1 if rows else 0,
                )
                held.update(pairwise(calls))
                rows += [
                    (run, line, way, calls[-1], at, *ends)
                    for at, ends in enumerate(pairwise(calls), 1)
                ]
    columns = ["run", *WAY, "direction", "position", "origin", "destination"]
    return pd.DataFrame(rows, columns=columns)


def _extended(
    stretch: tuple[str, str],
    after: dict[str, list[str]],
    before: dict[str, list[str]],
    positions: dict[str, float],
) -> list[str]:
    """The stations before and after a stretch, each the first of its neighbours that is new.
    A ring starts and ends at the station with the lowest position."""
    calls = list(stretch)
    while ahead := [station for station in after.get(calls[-1], []) if station not in calls]:
        calls.append(ahead[0])
    while behind := [station for station in before.get(calls[0], []) if station not in calls]:
        calls.insert(0, behind[0])
    if len(calls) > 2 and calls[0] in after.get(calls[-1], []):
        at = calls.index(min(calls, key=positions.__getitem__))
        return [*calls[at:], *calls[: at + 1]]
    return calls
