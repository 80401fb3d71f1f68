"""PMI by time of day, and against other stations."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import table
from ridelens.analytics.engine.sending import Cells, Cited, Sentence
from ridelens.analytics.walking import pmi, stages
from ridelens.analytics.walking.topics.crowding import CrowdingPart
from ridelens.data import words
from ridelens.data.errors import StoreError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

DAY_PARTS = {"Morning": range(5, 10), "Midday": range(10, 16), "Evening": range(16, 21)}
NIGHT = "Night"
OWN_TO_A_HALL = ("sensor_days", "walk_route", "central_zone", "through_centre", "halls")


def halls_beside(dataset: Dataset) -> list[Dataset]:
    """The other datasets that have tracks."""
    workspace, found = Workspace.holding(dataset), []
    for name in workspace.names():
        with suppress(StoreError):
            if name != dataset.name and stages.has_tracks(other := workspace.open(name)):
                found.append(other)
    return found


def _day_part(seconds: pd.Series) -> pd.Categorical:
    of_hour = [next((n for n, own in DAY_PARTS.items() if h in own), NIGHT) for h in range(24)]
    hours = (seconds // 3600 % 24).to_numpy(int)
    return pd.Categorical(np.array(of_hour)[hours], [*DAY_PARTS, NIGHT])


class StationsPart(CrowdingPart):
    @property
    def of_stations(self) -> list[Sentence]:
        """The finding, then the notes."""
        note = Sentence(
            "The rules judge every station, with the same thresholds. Sensors and zones differ from "
            "hall to hall, and can move a PMI by more than its interval."
        )
        stations, parts = self.stations, self.day_parts
        if len(stations) > 1:
            return [_highest(stations, "stations", "at", stations.station), note]
        if len(parts) > 1:
            return [_highest(parts, "day_parts", "in the", parts.part.str.lower())]
        seen = f"All walks are in the {parts.part.iloc[0].lower()}" if len(parts) else ""
        return [
            Sentence(
                f"{seen or 'The tracks have no time of day'}, and no other station is ranked. Load "
                "each station's tracks as a dataset of its own."
            )
        ]

    @cached_property
    def other_halls(self) -> list["StationsPart"]:
        """Unless they are named, made-up ones are not ranked with real ones."""
        settings, own = self.settings, self.dataset
        datasets = [
            Workspace.holding(own).open(name) for name in settings.halls if name != own.name
        ]
        if not settings.halls and settings.walk_topic == "stations":
            datasets = [d for d in halls_beside(own) if d.manifest.made_up == own.manifest.made_up]
        plain = {name: settings.specs()[name].default for name in (*OWN_TO_A_HALL, "walk_topic")}
        return [self.of(dataset, settings, **plain, decided_by="rules") for dataset in datasets]

    @table(Cells("stations", ("station",), "tracks", "tracks", ()))
    def stations(self) -> pd.DataFrame:
        """station (a dataset), tracks, abnormal, pmi, low, high, errands, astray, astray_pmi,
        astray_low, astray_high, as in `routes`, and all judged by the rules. The highest `pmi` comes
        first."""
        own = self.with_settings(decided_by="rules") if self.judge.model else self
        walks = [
            hall.routed[["abnormal", "astray"]].assign(station=hall.dataset.name)
            for hall in (own, *self.other_halls)
        ]
        rows = pmi.by_group(pd.concat(walks), ["station"])
        return rows.sort_values("pmi", ascending=False, kind="stable", ignore_index=True)

    @table(Cells("parts of the day", ("part",), "tracks", "tracks"))
    def day_parts(self) -> pd.DataFrame:
        """part (Morning from 05:00, Midday from 10:00, Evening from 16:00, Night from 21:00), the
        columns of `stations`, seconds (the geometric mean time of a walk that is no errand) and density
        (people per m² of all zones). Only tracks with clock times."""
        walks = self.routed[self.routed.is_clock]
        walks = walks.assign(part=_day_part(walks.end), seconds=(walks.end - walks.start).clip(1))
        rows = pmi.by_group(walks, ["part"]).astype({"part": str})
        seconds = (
            walks[walks.errand == ""]
            .groupby("part")
            .seconds.agg(lambda own: np.exp(np.log(own).mean()))
        )
        if rows.empty:
            return rows.assign(seconds=np.nan, density=np.nan)
        zones = self.in_zones(3600).query("is_clock").eval("room = watched * area_m2")
        sums = zones.groupby(_day_part(zones.start))[["seconds", "room"]].sum()
        return rows.assign(
            seconds=rows.part.map(seconds), density=rows.part.map(sums.seconds / sums.room)
        )


def _highest(rows: pd.DataFrame, table: str, at: str, names: pd.Series) -> Sentence:
    first, second = rows.pmi.nlargest(2).index
    last = rows.pmi.idxmin()
    high, low = (f"{words.figure(rows.pmi[row])} {at} {names[row]}" for row in (first, last))
    text = f"PMI is highest {at} {names[first]}: {words.figure(rows.pmi[first])}, against {low}."
    if rows.low[first] <= rows.high[second]:
        text = f"PMI runs from {low} to {high}, but the intervals of the highest two overlap."
    worst = rows.astray_pmi.idxmax()
    if rows.errands.any():
        rest = f"{words.figure(rows.astray_pmi[worst])} {at} {names[worst]}"
        text += f" Errands aside, the highest is {rest}."
    return Sentence(text, Cited(table, [first, second, last, worst]))
