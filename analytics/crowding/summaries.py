"""The tables of Crowding that no slider changes. It says what their columns are."""

from dataclasses import dataclass

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.loads.against_service import with_service
from ridelens.analytics.model.loads.carried import Carried, as_text, with_names
from ridelens.analytics.model.network import named, stations

WAY = ["line", "way", "direction"]
COLUMNS = [
    *WAY,
    "origin",
    "destination",
    "hour",
    "riders",
    "vehicles",
    "per_vehicle",
    "places",
    "load_factor",
]


@dataclass(frozen=True)
class Summary:
    carried: Carried
    chosen_lines: tuple[str, ...]

    @property
    def served(self) -> pd.DataFrame:
        return with_service(self.carried, self.chosen_lines)

    @property
    def measure(self) -> str:
        return "load_factor" if self.served.places.notna().any() else "per_vehicle"

    def stretches(self, which: pd.Index | None = None) -> pd.DataFrame:
        """All of them, or these rows."""
        rows = self.served[COLUMNS]
        return with_names(self.carried, rows if which is None else rows.loc[which])

    def _fullest_by(self, *keys: str) -> pd.DataFrame:
        """Of equally full stretches, the first along the line."""
        rows = self.served[[*keys, self.measure]].dropna(subset=self.measure)
        groups = rows[self.measure].round(9).groupby([rows[key] for key in keys], dropna=False)
        return self.stretches(pd.Index(groups.idxmax())).reset_index(drop=True)

    @cached
    def peaks(self) -> pd.DataFrame:
        return self._fullest_by("line", "way", "hour")

    @cached
    def fullest(self) -> pd.DataFrame:
        rows = self._fullest_by("origin", "destination")
        return rows.sort_values(self.measure, ascending=False, kind="stable", ignore_index=True)

    @cached
    def of_line(self, line: str) -> pd.DataFrame:
        return self.stretches(self.served.index[self.served.line == line])

    @cached
    def hours(self) -> pd.DataFrame:
        """line, way, hour, load_factor (the highest), trips, riders (who board), vehicle_hours. A trip runs
        through several hours, and counts in each by the share of its line's stops that it passes then."""
        ways, summed = ["line", "way"], ["vehicles", "ons", "vehicle_hours"]
        served = self.served[[*ways, "stretch", "hour", "load_factor", *summed]]
        served = served[served.vehicles > 0]
        by_stretch = served.groupby([*ways, "stretch"]).vehicles.sum().groupby(ways)
        by_hour = served.groupby([*ways, "hour"], dropna=False)
        rows = by_hour[["load_factor"]].max().join(by_hour[summed].sum(min_count=1))
        rows = rows.rename(columns={"vehicles": "passings", "ons": "riders"}).fillna({"riders": 0})
        rows = rows.reset_index().join(
            (by_stretch.max() / by_stretch.sum()).rename("trips"), on=ways
        )
        return as_text(rows.assign(trips=rows.trips * rows.passings))

    @cached
    def lines(self) -> pd.DataFrame:
        served = self.served
        by_line = served.assign(
            passenger_km=served.riders * served.km,
            place_km=served.vehicles * served.places * served.km,
        ).groupby("line")
        sums = by_line[["ons", "passenger_km", "vehicle_hours", "place_km"]].sum(min_count=1)
        rows = sums.rename(columns={"ons": "boardings"}).assign(
            boardings_per_vehicle_hour=sums.ons / sums.vehicle_hours.where(sums.vehicle_hours > 0),
            mean_load_factor=sums.passenger_km / sums.place_km,
            peak_load_factor=by_line.load_factor.max(),
        )
        order = by_line[self.measure].max().sort_values(ascending=False, kind="stable").index
        return as_text(rows.drop(columns="place_km").loc[order].reset_index())

    @cached
    def along(self) -> pd.DataFrame:
        rows = self.served.groupby([*WAY, "origin", "destination"], as_index=False, sort=False)
        rows = rows[["ons", "offs", "riders"]].sum()
        leaving = rows.assign(station=rows.origin, offs=0.0, load=rows.riders)
        arriving = rows.assign(station=rows.destination, ons=0.0, load=0.0)
        stops = pd.concat([leaving, arriving]).sort_index(kind="stable")
        stops = stops.groupby([*WAY, "station"], as_index=False, sort=False)[
            ["ons", "offs", "load"]
        ].sum()
        known = stations(self.carried.selection.source.dataset)
        return named(as_text(stops), known, "direction", "station")
