"""Hours for an origin-destination table that has none, from station counts by hour."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.ridership import PLACES
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.sources import sources_of
from ridelens.data.days import WORKING

ROUNDS = 30
LEAST_COUNTED = 0.5
"""The share of the table's riders whose origin must be among the counted stations."""


@cached
def counts_for(selection: Selection) -> Selection | None:
    """The station counts by hour that go with a table without hours: of the same types of day, and of its
    period if they cover any of that."""
    source = selection.source
    if source.kind != "flows" or "hours" in source.has:
        return None
    table = Selection(
        source,
        Filters(**selection.filters.model_dump(include={"day_types", "from_date", "to_date"})),
    )
    days = (MeanDay.of(table).selection or table).filters.day_types
    days = days or (
        () if "dates" in source.has else tuple(table.periods.day_type.dropna().unique())
    )
    for counts in sources_of(source.dataset):
        if counts.kind != "counts" or not {"entries", "stations", "hours"} <= set(counts.has):
            continue
        is_untyped = "dates" not in counts.has and counts.periods().day_type.isna().all()
        alike = Selection(
            counts, Filters(day_types=() if is_untyped and days == (WORKING,) else days)
        )
        within = alike.changed(
            from_date=table.filters.from_date or source.first_day,
            to_date=table.filters.to_date or source.last_day,
        )
        for own in (within, alike):
            if not own.obstacle and len(entries := _by_hour(own, exits=False)):
                riders = _pairs(table).groupby("origin").riders.sum()
                if (
                    riders[riders.index.isin(entries.index)].sum()
                    >= LEAST_COUNTED * riders.sum()
                    > 0
                ):
                    return own
    return None


def _pairs(selection: Selection) -> pd.DataFrame:
    rows = selection.rows.only("origin NOT NULL AND destination NOT NULL").tallied(*PLACES)
    in_mean = f"coalesce(sum(n) FILTER ({MeanDay.of(selection).where}), 0)"
    return rows.select(f"origin, destination, ({in_mean} + 1e-9 * sum(n))::DOUBLE AS riders")


def _by_hour(counts: Selection, exits: bool) -> pd.DataFrame:
    """Stations by hours."""
    rows, station = (counts.exits, "destination") if exits else (counts.rows, "origin")
    found = (
        rows.tallied(*PLACES)
        .select(f"{station} AS station, hour, sum(n)::DOUBLE AS riders")
        .dropna()
    )
    return found[found.riders > 0].pivot_table("riders", "station", "hour", fill_value=0)


@cached
def shares(selection: Selection) -> pd.DataFrame:
    """origin, destination, hour, share: when each pair's riders travel. Where exits are counted too,
    that is the hour of the middle of the ride, and otherwise that of boarding."""
    counts = counts_for(selection)
    assert counts is not None
    pairs = _pairs(selection.changed(stations=(), lines=(), rider_types=()))
    pairs, entries = pairs[pairs.riders > 0], _by_hour(counts, exits=False)
    (origin, origins), (destination, destinations) = (
        pd.factorize(pairs[end]) for end in ("origin", "destination")
    )
    exits = _by_hour(counts, exits=True).reindex(columns=entries.columns, fill_value=0)
    fitted = fit(
        pairs.riders.to_numpy(),
        entries.sum().to_numpy(),
        (destination, exits.reindex(destinations).to_numpy(float)),
        (origin, entries.reindex(origins).to_numpy(float)),
    )
    pair, hour = np.nonzero(fitted > 1e-9)
    share = fitted[pair, hour] / np.bincount(pair, fitted[pair, hour])[pair]
    return (
        pairs[["origin", "destination"]]
        .take(pair)
        .assign(hour=entries.columns[hour].to_numpy(int), share=share)
    )


def fit(
    riders: NDArray[np.float64],
    usual: NDArray[np.float64],
    *ends: tuple[NDArray[np.intp], NDArray[np.float64]],
) -> NDArray[np.float64]:
    """By pair and hour, the share of the pair's riders: by iterative proportional fitting, from the network's
    `usual` day. Each of the `ends` is every pair's station, and the stations' counts by hour. Only the
    shape of a station's day is fitted, since counts and table seldom have the same total."""
    from scipy import sparse

    fitted = riders[:, None] * usual / usual.sum()
    for _ in range(ROUNDS):
        for station, counted in ends:
            now = (
                sparse.csr_array((np.ones(len(station)), (station, np.arange(len(station)))))
                @ fitted
            )
            with np.errstate(invalid="ignore", divide="ignore"):
                wanted = (
                    counted / counted.sum(axis=1, keepdims=True) * now.sum(axis=1, keepdims=True)
                )
                # No hour is ruled out, so that a pair whose two stations share none still has some.
                fitted *= np.nan_to_num((wanted / now).clip(1e-3, 1e3), nan=1)[station]
        fitted *= (riders / fitted.sum(axis=1))[:, None]
    return fitted / riders[:, None]
