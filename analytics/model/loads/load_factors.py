"""Riders against vehicles, by stretch and hour."""

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model import expansion
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.filters import HOURS
from ridelens.analytics.model.loads.carried import AT_STOPS, Carried, cell_of, coded
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import PLACES
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service import typed
from ridelens.analytics.model.service.supply import OFFERED, STRETCH
from ridelens.data import geo, words

CELL = [*STRETCH, "hour"]
OF_RIDERS = ["riders", *AT_STOPS]
LEAST_WITH_EXIT = 0.1
"""With exits for a smaller share of its boardings, a line's loads are not known."""


@cached
def exits_known(selection: Selection) -> pd.Series:
    """By line, and under '' for all lines together: the share of the boardings whose exit is known. It is
    1 where official totals make up for the rest."""
    facts = selection.source.dataset.facts
    if selection.source.kind != "rides" or facts.with_destination == facts.rides:
        return pd.Series({"": 1.0})
    mean = MeanDay.of(selection)
    sums = selection.rows.tallied(*PLACES).select(
        f"""coalesce(line, '') AS line, {mean.mean("n")} AS boardings,
            {mean.mean("n * (destination NOT NULL)::INTEGER")} AS ended"""
    ).set_index("line")  # fmt: skip
    if expansion.applies(dataset := selection.source.dataset):
        official = (
            expansion.weights(dataset).dropna(subset="official").line.astype("str").fillna("")
        )
        sums["ended"] = sums.ended.mask(sums.index.isin(official), sums.boardings)
    sums.loc[""] = sums.sum()
    return (sums.ended / sums.boardings).fillna(1)


def on_the_mean_day(carried: Carried, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """These sums over the days of the mean, for one day, and with the riders whose exit is not known."""
    known, every = exits_known(carried.selection), carried.stretches()
    share = every.groupby("stretch").line.first().map(known).astype(float).fillna(known[""])
    share = share.where(share >= LEAST_WITH_EXIT).to_numpy()[rows.stretch]
    return rows[columns].div(share * MeanDay.of(carried.selection).days, axis=0)


def riders_by_cell(carried: Carried) -> pd.DataFrame:
    """OF_RIDERS on the mean day, indexed by `cell_of`."""
    rows = carried.by_run()
    rows = on_the_mean_day(carried, rows.assign(riders=rows.in_mean), OF_RIDERS).set_axis(
        cell_of(rows)
    )
    return rows.groupby(level=0).sum(skipna=False) if rows.index.has_duplicates else rows


@cached
def by_stretch(carried: Carried) -> pd.DataFrame:
    """A row for each stretch and hour of the mean day that has riders or vehicles, in the lines' order, and
    indexed by `cell_of`: stretch, line, way, direction (the station that it heads for), origin, destination,
    hour, riders, ons, offs, headways, begun, vehicles, vehicle_hours, km, places, per_vehicle (riders),
    load_factor. It is `coded`."""
    dataset, every = carried.selection.source.dataset, carried.stretches()
    every = every.assign(direction=every.groupby(["line", "way"]).direction.transform("first"))
    every = every.drop_duplicates("stretch").sort_values(["line", "way"], kind="stable")
    ends = (stations(dataset).reindex(every[end]) for end in ("origin", "destination"))
    every["km"] = geo.distance_m(*(geo.on_sphere(own.lat, own.lon) for own in ends)) / 1000
    every["places"] = every.line.map(typed.places(dataset)).astype(float)

    riders, offered = riders_by_cell(carried), carried.offered()
    offered = offered[list(OFFERED)].set_axis(cell_of(offered))
    is_there = np.zeros((len(every), HOURS + 1), bool)
    is_there.flat[np.r_[riders.index, offered.index]] = True
    at, hour = np.nonzero(is_there[every.stretch])
    rows = coded(every)[
        ["stretch", "line", "way", "direction", "origin", "destination", "km", "places"]
    ].take(at)
    rows = rows.assign(hour=pd.arrays.IntegerArray(hour, hour == HOURS))
    rows.index = cell_of(rows)
    rows = pd.concat(
        [rows, riders.reindex(rows.index, fill_value=0), offered.reindex(rows.index)], axis=1
    )
    rows = rows.fillna({"vehicles": 0})
    rows["km"] = (rows.pop("vehicle_km") / rows.vehicles).fillna(rows.km)
    rows["per_vehicle"] = rows.riders / rows.vehicles.where(rows.vehicles > 0)
    return rows.assign(load_factor=rows.per_vehicle / rows.places)


def notes(selection: Selection) -> list[Sentence]:
    known = exits_known(selection)
    if known[""] == 1:
        return []
    text = (
        f"The exit is known for {words.percent(known[''])} of the boardings. The others are taken to travel "
        "as those of their line do, so that everyone is counted aboard."
    )
    if unknown := int((known.drop("") < LEAST_WITH_EXIT).sum()):
        text += (
            f" Left out: {words.count(unknown, 'line')} with exits for under {LEAST_WITH_EXIT:.0%}."
        )
    return [Sentence(text)]
