"""Loads as counters on vehicles give them. The counted trips themselves give the order of stops."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.loads import is_on_a_whole_day
from ridelens.analytics.model.ridership import DECIMALS, scan
from ridelens.analytics.model.selection import Selection
from ridelens.data import sql
from ridelens.data.store.dataset import Dataset

WAY = ["line", "way"]
"""A line in one direction, as the operator numbers it."""
HOP = [*WAY, "origin", "position", "destination", "next_position"]
"""From a counted call to the vehicle's next. It passes several stretches if stops went unrecorded."""

HOPS = """
    WITH summed AS (
        SELECT *, sum(coalesce(entries, 0) - coalesce(exits, 0)) OVER so_far AS net,
               row_number() OVER so_far AS call, count(exits) OVER trip > 0 AS has_exits
        FROM visits WHERE station IS NOT NULL
        WINDOW trip AS (PARTITION BY day, line, direction, trip),
               so_far AS (trip ORDER BY position, time, scheduled, station ROWS UNBOUNDED PRECEDING)
    ), leaving AS (
        SELECT day, day_type::TEXT AS day_type, hour, coalesce(line, '') AS line,
               coalesce(direction, '') AS way, call, station AS origin,
               coalesce(position, call) AS at_position, lead(station) OVER so_far AS destination,
               lead(coalesce(position, call)) OVER so_far AS next_position,
               CASE WHEN load IS NOT NULL THEN greatest(load, 0)
                    WHEN has_exits THEN net - least(min(net) OVER so_far, 0) END AS riders
        FROM summed
        WINDOW so_far AS (PARTITION BY day, line, direction, trip
                          ORDER BY call ROWS UNBOUNDED PRECEDING))
    SELECT day, day_type, hour, line, way, origin, at_position AS position, destination,
           next_position, sum(riders) AS riders, count(*) AS vehicles,
           count(*) FILTER (call > 1) AS arrived
    FROM leaving WHERE riders IS NOT NULL AND origin IS DISTINCT FROM destination GROUP BY ALL"""
"""The load on leaving each stop. Where none was counted, it is the running sum of ons and offs less
the lowest that this has sunk below 0, which is that sum floored at 0 at every stop."""

Call = tuple[str, float]
"""A station and its position."""


@dataclass(frozen=True)
class CountedLines:
    hops: pd.DataFrame
    """day, day_type, hour, line, hop (its number), riders."""
    passes: pd.DataFrame
    """hop, stretch: the rows of `stretches` that each hop passes over."""
    stretches: pd.DataFrame


@dataclass(frozen=True)
class OnBoard:
    """The riders that were counted aboard. They count in the hour in which the vehicle calls."""

    selection: Selection

    def stretches(self) -> pd.DataFrame:
        return counted_lines(self.selection.source.dataset).stretches

    @cached
    def by_run(self) -> pd.DataFrame:
        source = self.selection.source
        lines, own = counted_lines(source.dataset), "day IS NULL"
        if "dates" in source.has:
            own = sql.one_of("day", source.whole_days().union(source.part_days()).date)
        loads = source.dataset.select(
            f"""SELECT stretch, {"hour" if "hours" in source.has else "NULL::TINYINT"} AS hour,
                       round(sum(riders), {DECIMALS}) AS expanded,
                       coalesce(sum(riders) FILTER ({is_on_a_whole_day(self.selection)}), 0)
                           AS on_whole_days,
                       coalesce(sum(riders) FILTER ({MeanDay.of(self.selection).where}), 0) AS in_mean
                FROM (SELECT * REPLACE (day::DATE AS day) FROM hops) JOIN passes USING (hop)
                WHERE {own} AND {self.selection.rows.where}
                GROUP BY ALL HAVING expanded > 0 ORDER BY ALL""",
            hops=lines.hops,
            passes=lines.passes,
        )
        is_whole = (loads.expanded % 1 == 0).all()
        loads["riders"] = loads.expanded.astype(int if is_whole else float)
        return loads.join(lines.stretches, on="stretch").drop(columns="stretch")

    def people_aboard(self, *by: str) -> pd.DataFrame:
        loads = self.by_run()
        if "is_in_mean" in by:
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
    first = stretches.drop_duplicates([*WAY, "origin", "destination"]).reset_index(names="stretch")
    return CountedLines(
        hops[["day", "day_type", "hour", "line", "riders"]].assign(hop=alike.ngroup()),
        passes.merge(first, on=[*WAY, "origin", "destination"])[["hop", "stretch"]],
        stretches.drop(columns="way"),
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
