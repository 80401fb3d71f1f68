"""The times and distances of rides that have both their ends."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached, lasting
from ridelens.analytics.model import routing
from ridelens.analytics.model.joining import among
from ridelens.analytics.model.loads.assignment import CHANGE_SECONDS
from ridelens.analytics.model.loads.carried import POSITIONS
from ridelens.analytics.model.loads.moves import SAME_RIDE
from ridelens.analytics.model.network import named, stations
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, PAIRS, PLACES, Rows
from ridelens.analytics.model.service import shapes, supply
from ridelens.analytics.model.service.timetable import has_service, timetable
from ridelens.data import geo
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

TIMED = "seconds > 0 AND origin <> destination AND NOT inferred"
MEASURES = {
    "median_minutes": ("minutes", 0.5),
    "p90_minutes": ("minutes", 0.9),
    "speed_kmh": ("speed", 0.5),
    "scheduled_minutes": ("scheduled", 0.5),
}
FEWEST_PAIRS, MOST_BANDS = 8, 12
"""What is usual for a distance is the median of a band of at least so many pairs."""


@cached
def has_end_times(dataset: Dataset) -> bool:
    return not dataset.whole.select(f"FROM rides WHERE {TIMED} LIMIT 1").empty


@dataclass(frozen=True)
class Timed:
    rows: Rows

    def ways(self) -> pd.DataFrame:
        return _ways(self.rows.dataset.whole)

    @cached
    def by(self, *keys: str) -> pd.DataFrame:
        rows, by = self.rows, "".join(f"{key}, " for key in keys)
        rides = f"""
            SELECT {"".join(f"r.{key}, " for key in keys)} {rows.riders} AS n, km, scheduled,
                   seconds / 60 AS minutes, km * 3600 / seconds AS speed
            FROM {rows.sql()} r JOIN ways l ON {SAME_RIDE}"""
        if not rows.dataset.facts.weighted:
            quantiles = [f"quantile_cont({value}, {share})" for value, share in MEASURES.values()]
        else:
            rides, quantiles = _weighted(rides, keys)
        found = rows.read(
            f"""SELECT {by} {rows.summed()} AS rides, sum(n * km) / sum(n) FILTER (km NOT NULL) AS km,
                       {", ".join(f"{own} AS {name}" for name, own in zip(MEASURES, quantiles, strict=True))}
                FROM ({rides}) GROUP BY ALL HAVING rides > 0 ORDER BY ALL""",
            ways=self.ways(),
        )
        if found.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        found = found.astype(dict.fromkeys(["km", *MEASURES], float))
        return found[
            [
                *keys,
                "rides",
                "median_minutes",
                "p90_minutes",
                "km",
                "speed_kmh",
                "scheduled_minutes",
            ]
        ]

    @cached
    def pairs(self) -> pd.DataFrame:
        rows = self.by(*PAIRS).sort_values(
            "rides", ascending=False, kind="stable", ignore_index=True
        )
        rows = rows.assign(
            usual_minutes=usual(rows.km, rows.median_minutes, rows.rides),
            usual_buffer=usual(rows.km, rows.p90_minutes - rows.median_minutes, rows.rides),
        )
        return named(rows, stations(self.rows.dataset), *PAIRS)


def _weighted(rides: str, keys: tuple[str, ...]) -> tuple[str, list[str]]:
    """Quantiles as if each row stood there once for each of its riders."""
    own, ranks, quantiles = f"PARTITION BY {', '.join(keys)}" if keys else "", {}, []
    for value, share in MEASURES.values():
        n = f"sum(n) FILTER ({value} NOT NULL)"
        ranks[
            value
        ] = f"""{n} OVER ({own} ORDER BY {value} ROWS UNBOUNDED PRECEDING) AS {value}_rank,
                           greatest({n} OVER ({own}) - 1, 0) AS {value}_last"""
        at = f"{share} * {value}_last"
        low, high = (
            f"min({value}) FILTER ({value}_rank > {side}({at}))" for side in ("floor", "ceil")
        )
        quantiles.append(
            f"{low} + (coalesce({high}, max({value})) - {low}) * (any_value({at}) % 1)"
        )
    return f"SELECT *, {', '.join(ranks.values())} FROM ({rides})", quantiles


def usual(km: pd.Series, minutes: pd.Series, rides: pd.Series) -> pd.Series:
    """The minutes that are usual for each pair's distance. Pairs are put in bands of distance, and a line
    joins the bands' medians. A pair weighs as the root of its rides, so that no one pair sets the norm."""
    known = km.dropna().sort_values(kind="stable").index
    if (bands := min(len(known) // FEWEST_PAIRS, MOST_BANDS)) < 2:
        return pd.Series(np.nan, km.index)
    weights = np.sqrt(rides)

    def median(values: pd.Series, band: np.ndarray) -> float:
        return float(np.quantile(values[band], 0.5, weights=weights[band], method="inverted_cdf"))

    points = [
        (median(km, band), median(minutes, band))
        for band in np.array_split(known.to_numpy(), bands)
    ]
    x, y = pd.DataFrame(points).groupby(0)[1].median().reset_index().to_numpy().T
    slope = max((y[-1] - y[0]) / (x[-1] - x[0]), 0) if len(x) > 1 else 0
    return (np.interp(km, x, y) + slope * (km - km.clip(x[0], x[-1]))).clip(lower=0)


@lasting
def _ways(dataset: Dataset) -> pd.DataFrame:
    """line, origin, destination, km, scheduled (minutes), is_routed."""
    rides = Rows(dataset).tallied(*PLACES).select("coalesce(line, '') AS line, origin, destination")
    where = (stations(dataset).reindex(rides[end]) for end in PAIRS)
    straight = geo.distance_m(*(geo.on_sphere(own.lat, own.lon) for own in where)) / 1000
    rides = rides.assign(straight=straight)
    along = _along_the_lines(dataset) if POSITIONS.is_met(dataset) else None
    if along is None:
        return rides.assign(km=straight, scheduled=np.nan, is_routed=False)
    rides = rides.join(along, on=routing.RIDE)
    is_routed = rides.km.notna() & rides.straight.notna()
    return rides.assign(km=rides.km.where(is_routed, rides.straight), is_routed=is_routed)


def _along_the_lines(dataset: Dataset) -> pd.DataFrame:
    called, legs = routing.calls(dataset), routing.legs(dataset)
    metres, leaves = called.metres.to_numpy(copy=True), np.full(len(called), np.nan)
    arrives = leaves
    if has_service(dataset):
        table, call = timetable(dataset), supply.network_calls(dataset)
        shaped = (call >= 0) & table.calls.pattern.isin(
            list(shapes.laid(dataset).shapes)
        ).to_numpy()
        metres[call[shaped]] = shapes.laid(dataset).metres[shaped]
        is_timed = among(called.line, table.trips.line[table.trips.seconds > 0])
        leaves, arrives = (
            supply.offsets(dataset, time).where(is_timed).to_numpy()
            for time in ("departure", "arrival")
        )
    first, last = legs["first"].to_numpy(), legs["last"].to_numpy()
    changes = CHANGE_SECONDS * (legs.duplicated(routing.RIDE) & ~legs.stays)
    own = legs.assign(
        km=(metres[last] - metres[first]) / 1000,
        scheduled=(arrives[last] - leaves[first] + changes) / 60,
    )
    return own.groupby(routing.RIDE)[["km", "scheduled"]].sum(skipna=False)
