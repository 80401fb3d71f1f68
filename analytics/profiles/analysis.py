import numpy as np
import pandas as pd

from ridelens.analytics.analysis import lazy, table
from ridelens.analytics.profiles import clustering, funfem, naming, stages
from ridelens.analytics.profiles.stages import Clusters, ClusterSettings
from ridelens.analytics.station_counts import RIDES_OR_COUNTS, OnCounts, counts_of, find_station
from ridelens.data import words
from ridelens.data.progress import Progress, silent

SWEEP = range(2, 11)
COMPONENTS = 2
MOST_ALIKE = 6


class Profiles(OnCounts[ClusterSettings]):
    """Which stations behave alike: business districts, dormitories and the rest."""

    name = "profiles"
    title = "Station profiles"
    settings_class = ClusterSettings
    needs = (RIDES_OR_COUNTS,)

    @lazy
    def _period(self) -> stages.Period:
        return stages.period_of(self.dataset, self.settings)

    @lazy
    def found(self) -> Clusters:
        return stages.clusters(self._period, self.settings)

    @property
    def finding(self) -> str:
        counts = self.clusters.groupby("kind", sort=False).stations.sum()
        phrases = {
            naming.RESIDENTIAL: "residential areas",
            naming.BUSINESS: "business districts",
            naming.MIXED: "a mix of uses",
            naming.LEISURE: "leisure and shopping",
        }
        parts = [f"{count:,} like {phrases[kind]}" for kind, count in counts.items()]
        parts[0] = parts[0].replace(" like", " behave like")
        return f"Of {words.count(counts.sum(), 'station')}, {words.listing(parts)}."

    @property
    def notes(self) -> list[str]:
        counts = counts_of(self.dataset, self.settings)
        days = self.found.days
        return [f"Mean days of {days.period}.", *self.found.notes, *days.notes, *counts.notes]

    @lazy
    def chosen(self) -> int:
        """The position of the station looked up; by default, of the busiest."""
        days = self.found.days
        if self.settings.station is None:
            return int(days.sizes.argmax())
        return find_station(days.stations, self.settings.station)

    def hours_at(self, points: np.ndarray) -> np.ndarray:
        """The hour that each point of a smooth curve lies in."""
        return self.found.days.hours[points.astype(int)]

    @table
    def stations(self) -> pd.DataFrame:
        """station, cluster (from 1), cluster_name, probability (of that cluster), station_name,
        lat, lon, per_day (entries on a working day), axis_1 and axis_2 (its place in the plane
        that best separates the clusters)."""
        found = self.found
        axes = funfem.axes(found.rows, np.eye(len(found.names))[found.labels].T)
        # Two clusters have one such axis; the second is then where stations differ most.
        rest = found.rows - found.rows.mean(0)
        rest = rest - rest @ axes @ axes.T
        axes = np.c_[axes, np.linalg.svd(rest, full_matrices=False)[2][:2].T][:, :2]
        plane = found.rows @ axes * np.where(found.rows.mean(0) @ axes < 0, -1, 1)
        places = found.days.stations
        return pd.DataFrame({
            "station": places.index,
            "cluster": found.labels + 1,
            "cluster_name": np.array(found.names)[found.labels],
            "probability": found.memberships.max(1).round(4),
            "station_name": places["name"].to_numpy(),
            "lat": places.lat.to_numpy(),
            "lon": places.lon.to_numpy(),
            "per_day": found.days.sizes.round(1),
            "axis_1": plane[:, 0],
            "axis_2": plane[:, 1],
        })  # fmt: skip

    @table
    def clusters(self) -> pd.DataFrame:
        """cluster, cluster_name, kind, stations, per_day (at its mean station), examples."""
        groups = self.stations.sort_values("per_day", ascending=False).groupby(
            ["cluster", "cluster_name"], as_index=False
        )
        found = groups.agg(
            stations=("station", "size"),
            per_day=("per_day", "mean"),
            examples=("station_name", lambda names: ", ".join(names[:3])),
        )
        found.insert(2, "kind", found.cluster_name.map(naming.kind_of))
        return found.round(1)

    @table
    def curves(self) -> pd.DataFrame:
        """cluster, cluster_name, direction, days (`working` or `other`), hour, mean, smoothed: the
        mean station's riders an hour or, by shape, its percent of a mean day."""
        found, days = self.found, self.found.days
        raw = days.scaled(self.settings.scale)
        smooth = found.smooth.at(np.arange(len(days.hours)) + 0.5)
        return pd.concat(
            [
                pd.DataFrame({
                    "cluster": k + 1, "cluster_name": name, "direction": direction, "days": kind,
                    "hour": days.hours, "mean": raw[found.labels == k, curve].mean(0),
                    "smoothed": smooth[found.labels == k, curve].mean(0),
                })
                for k, name in enumerate(found.names)
                for curve, (direction, kind) in enumerate(days.curves)
            ],
            ignore_index=True,
        )  # fmt: skip

    @table
    def memberships(self) -> pd.DataFrame:
        """station, cluster, probability."""
        found = self.found
        index = pd.MultiIndex.from_product(
            [found.days.stations.index, range(1, len(found.names) + 1)],
            names=["station", "cluster"],
        )
        return pd.DataFrame(
            {"probability": found.memberships.ravel().round(6)}, index
        ).reset_index()

    @table
    def alike(self) -> pd.DataFrame:
        """The stations most like the one looked up: station, station_name, cluster_name,
        difference (the distance between their smooth curves, as a share of that one's size)."""
        rows = self.found.smooth.rows
        apart = np.linalg.norm(rows - rows[self.chosen], axis=1) / np.linalg.norm(rows[self.chosen])
        others = self.stations.assign(difference=apart).drop(self.chosen)
        columns = ["station", "station_name", "cluster_name", "difference"]
        return others.nsmallest(MOST_ALIKE, "difference")[columns]

    @table
    def lines(self) -> pd.DataFrame:
        """line, cluster, cluster_name, stations. An interchange counts on each of its lines."""
        lines = counts_of(self.dataset, self.settings).lines.astype("str").merge(self.stations)
        return (
            lines.groupby(["line", "cluster", "cluster_name"]).size().reset_index(name="stations")
        )

    @lazy
    def principal(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        smooth = self.found.smooth
        return [
            smooth.components(curve, COMPONENTS) for curve in range(len(self.found.days.curves))
        ]

    @table
    def components(self) -> pd.DataFrame:
        """direction, days, component, share (of the variance between stations), meaning, highest
        and lowest (the stations with the extreme scores)."""
        names, hours = self.found.days.stations["name"], self.hours_at(self.found.smooth.grid)
        rows = [
            (*curve, at + 1, shares[at], naming.meaning(shapes[at], hours),
             names.iloc[scores[:, at].argmax()], names.iloc[scores[:, at].argmin()])
            for curve, (shapes, shares, scores) in zip(self.found.days.curves, self.principal, strict=True)
            for at in range(COMPONENTS)
        ]  # fmt: skip
        columns = ["direction", "days", "component", "share", "meaning", "highest", "lowest"]
        return pd.DataFrame(rows, columns=columns)

    def try_numbers(self, progress: Progress = silent) -> pd.DataFrame:
        return stages.sweep(self._period, self.settings, SWEEP, progress)

    @table
    def sweep(self) -> pd.DataFrame:
        """clusters, bic (larger is better), silhouette, suggested. A number at which every start
        lost a cluster has no row."""
        tried = self.try_numbers()
        best = (
            clustering.suggest(tried.bic.to_numpy(), tried.silhouette.to_numpy())
            if len(tried)
            else 0
        )
        return tried.assign(suggested=tried.index == best)
