from typing import Self

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import (
    WHOLE,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.model.clusters import clustering, funfem, kinds, naming, stages
from ridelens.analytics.model.clusters.curves import by_day_type
from ridelens.analytics.model.clusters.stages import Clusters, ClusterSettings
from ridelens.analytics.model.counts.people import CountAnalysis, Passengers
from ridelens.analytics.model.counts.station_counts import COUNTS_FIRST, find_station, lines_at
from ridelens.analytics.model.names import Subjects
from ridelens.analytics.model.ridership import looked_up
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.profiles import wording
from ridelens.data import words
from ridelens.data.days import day_type
from ridelens.data.progress import Progress, silent

SWEEP = range(2, 11)
COMPONENTS = 2
MOST_ALIKE, EXAMPLES = 6, 3
CURVE = ("direction", "days")
OF_THE_CHOSEN = Whole(lambda r: Cited("stations", [r.chosen]))


class Profiles(CountAnalysis[ClusterSettings]):
    """Which stations behave alike: business districts, dormitories and the rest."""

    name = "profiles"
    title = "Station profiles"
    settings_class = ClusterSettings
    main_setting = "clusters"
    works_from = Wanted(("stations", "hours"), COUNTS_FIRST, day_types_apart=True)
    shortcut = "with rough clusters"

    def estimate(self) -> Self | None:
        return super().estimate() if self.settings.cluster_method == "funfem" else None

    @property
    def found(self) -> Clusters:
        return stages.clusters(self.period, self.settings, self.takes_shortcut)

    @property
    def finding(self) -> Sentence:
        if not kinds.can_tell(self.found.days):
            return Sentence(
                f"To tell what kind of place each of {words.count(len(self.stations), 'station')} "
                "serves takes both mornings and evenings, and these hours lack one."
            )
        is_most = self.found.days.left_out <= len(self.stations) / 10
        return Sentence(wording.of_network(self.stations.kind, is_most))

    @property
    def about_chosen(self) -> str:
        return wording.of_station(self.stations.iloc[self.chosen])

    @property
    def subjects(self) -> Subjects:
        return self.found.subjects(self.called)

    @property
    def notes(self) -> list[Sentence]:
        return [*map(Sentence, (*self.found.days.notes, *self.found.notes)), *super().notes]

    @property
    def picks(self) -> dict[str, Sentence]:
        return {"station": Sentence(self.stations.station_name[self.chosen])}

    @drawn(OF_THE_CHOSEN)
    def chosen(self) -> int:
        """The position of the station looked up; by default, of the busiest."""
        days = self.found.days
        if self.settings.station is None:
            return int(days.sizes.argmax())
        return find_station(days.stations, self.settings.station)

    def hours_at(self, points: np.ndarray) -> np.ndarray:
        """The hour that each point of a smooth curve lies in."""
        return self.found.days.hours[points.astype(int)]

    def _people_by_curve(self) -> pd.DataFrame:
        return Passengers(self.period).people_by("station", *CURVE)

    def _people_by_station(self) -> pd.DataFrame:
        """Behind its first curve, which gives its size; failing that, behind its busiest."""
        curves = self._people_by_curve().astype({"station": "str"})
        is_first = self._is_first_curve(curves)
        people = curves[is_first].set_index("station").people
        return people.combine_first(curves.groupby("station").people.max()).reset_index()

    def _people_by_cluster(self) -> pd.DataFrame:
        cluster = looked_up("station::TEXT", self.found.numbers)
        return (
            Passengers(self.period)
            .people_by(*CURVE, cluster=cluster)
            .dropna()
            .astype({"cluster": int})
        )

    def _people_at_examples(self) -> pd.DataFrame:
        examples = self._by_size().groupby("cluster").head(EXAMPLES)
        return examples.merge(self._people_by_station())

    def _people_at_extremes(self) -> pd.DataFrame:
        named = self.components.melt(
            [*CURVE, "component"], ["highest", "lowest"], value_name="station_name"
        )
        return named.merge(self.stations).merge(self._people_by_station())

    def _first_curves(self) -> pd.DataFrame:
        rows = self.mean_days
        return rows.loc[self._is_first_curve(rows), ["station"]]

    def _is_first_curve(self, rows: pd.DataFrame) -> pd.Series:
        direction, days = self.curve_names[0]
        return (rows.direction == direction) & (rows.days == days)

    def _by_size(self) -> pd.DataFrame:
        return self.stations.sort_values("per_day", ascending=False)

    @table(
        Cells(
            "stations",
            ("station",),
            "per_day",
            lambda r: r._people_by_station(),
            (Total(("cluster",)),),
            labels=("lat", "lon"),
        )
    )
    def stations(self) -> pd.DataFrame:
        """station, cluster (from 1), cluster_name, probability (of that cluster), station_name,
        lat, lon, per_day (entries on a working day), axis_1 and axis_2 (its place in the plane
        that best separates the clusters), kind (its own: `residential`, `business`, `leisure` or
        `mixed`), tide (how many times as strongly its mornings run out of it as into it),
        other_days (its riders on such a day, against a working day)."""
        found = self.found
        axes = funfem.axes(found.rows, np.eye(len(found.names))[found.labels].T)
        # Two clusters have one such axis; the second is then where stations differ most.
        rest = found.rows - found.rows.mean(0)
        rest = rest - rest @ axes @ axes.T
        axes = np.c_[axes, np.linalg.svd(rest, full_matrices=False)[2][:2].T][:, :2]
        plane = found.rows @ axes * np.where(found.rows.mean(0) @ axes < 0, -1, 1)
        places, own = found.days.stations, kinds.of_stations(found.days)
        return pd.DataFrame({
            "station": places.index,
            "cluster": found.labels + 1,
            "cluster_name": np.array(self.names)[found.labels],
            "probability": found.memberships.max(1).round(4),
            "station_name": places["name"].to_numpy(),
            "lat": places.lat.to_numpy(),
            "lon": places.lon.to_numpy(),
            "per_day": found.days.sizes.round(1),
            "axis_1": plane[:, 0],
            "axis_2": plane[:, 1],
            "kind": own.kind.to_numpy(),
            "tide": own.tide.round(3).to_numpy(),
            "other_days": own.other_days.round(3).to_numpy(),
        })  # fmt: skip

    @table(
        Cells(
            "clusters",
            ("cluster",),
            "per_day",
            lambda r: r._people_by_cluster().groupby("cluster", as_index=False).people.max(),
            (),
            labels=("stations",),
        ),
        Cells(
            "lists of examples",
            ("cluster",),
            "stations",
            lambda r: r._people_at_examples(),
            (),
            columns=("examples",),
        ),
    )
    def clusters(self) -> pd.DataFrame:
        """cluster, cluster_name, kind (that of most of its stations, or `Various kinds`), stations,
        per_day (at its mean station), examples."""
        groups = self._by_size().groupby(["cluster", "cluster_name"], as_index=False)
        found = groups.agg(
            stations=("station", "size"),
            per_day=("per_day", "mean"),
            examples=("station_name", lambda names: ", ".join(names[:EXAMPLES])),
        )
        found.insert(2, "kind", list(map(naming.kind_of, self.found.names)))
        return found.round(1)

    @table(
        Cells(
            "curves of clusters",
            ("cluster", *CURVE),
            "mean",
            lambda r: r._people_by_cluster(),
            (),
            labels=("hour",),
        )
    )
    def curves(self) -> pd.DataFrame:
        """cluster, cluster_name, direction, days (`working` or `other`; `all` if the source has no
        types of day), hour, mean, smoothed: the mean station's riders an hour or, by shape, its
        percent of a mean day."""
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
                for k, name in enumerate(self.names)
                for curve, (direction, kind) in enumerate(days.curves)
            ],
            ignore_index=True,
        )  # fmt: skip

    @table(Follows("stations", ("station",), ("cluster",)))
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

    @table(OF_THE_CHOSEN, Follows("stations", ("station",)))
    def alike(self) -> pd.DataFrame:
        """The stations most like the one looked up: station, station_name, cluster_name,
        difference (the distance between their smooth curves, as a share of that one's size)."""
        rows = self.found.smooth.rows
        apart = np.linalg.norm(rows - rows[self.chosen], axis=1) / np.linalg.norm(rows[self.chosen])
        others = self.stations.assign(difference=apart).drop(self.chosen)
        columns = ["station", "station_name", "cluster_name", "difference"]
        return others.nsmallest(MOST_ALIKE, "difference")[columns]

    @table(WHOLE)
    def lines(self) -> pd.DataFrame:
        """line, cluster, cluster_name, stations. An interchange counts on each of its lines."""
        lines = lines_at(self.selection.source).astype("str").merge(self.stations)
        return (
            lines.groupby(["line", "cluster", "cluster_name"]).size().reset_index(name="stations")
        )

    @lazy
    def principal(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        smooth = self.found.smooth
        return [
            smooth.components(curve, COMPONENTS) for curve in range(len(self.found.days.curves))
        ]

    @table(
        Cells(
            "pairs of extreme stations",
            (*CURVE, "component"),
            "share",
            lambda r: r._people_at_extremes(),
            (),
            columns=("highest", "lowest"),
        )
    )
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
        return stages.sweep(self.period, self.settings, SWEEP, progress)

    @table(WHOLE)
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

    @drawn(
        Cells(
            "curves of stations",
            ("station", *CURVE),
            "riders",
            lambda r: r._people_by_curve(),
            (Total(("cluster", *CURVE)), Total(lambda r: r._first_curves(), "stations")),
            labels=("cluster",),
        )
    )
    def mean_days(self) -> pd.DataFrame:
        """station, direction, days, cluster, riders (in the day), and a column for each hour, on the
        chosen scale. A station's curves lie together, in the order of `curve_names`."""
        found, days = self.found, self.found.days
        keys = [(station, *curve) for station in days.stations.index for curve in days.curves]
        rows = pd.DataFrame(keys, columns=["station", *CURVE]).assign(
            cluster=np.repeat(found.labels + 1, len(days.curves)), riders=days.values.sum(2).ravel()
        )
        values = days.scaled(self.settings.scale).reshape(len(rows), -1)
        return rows.join(pd.DataFrame(values, columns=days.hours))

    @drawn(OF_THE_CHOSEN, Follows("mean_days", ("station", *CURVE)))
    def smooth_days(self) -> pd.DataFrame:
        """Of the station looked up: station, direction, days, and a column for each point of `grid`."""
        station = self.stations.station[self.chosen]
        keys = pd.DataFrame(self.curve_names, columns=CURVE).assign(station=station)
        return keys.join(
            pd.DataFrame(self.found.smooth.at(self.grid)[self.chosen], columns=self.grid)
        )

    @drawn(WHOLE)
    def names(self) -> list[str]:
        """Of the clusters."""
        return list(self.subjects.shown.values())

    @drawn(WHOLE)
    def suggested_names(self) -> list[str]:
        """A cluster's colour follows from this."""
        return self.found.names

    @table(WHOLE)
    def make_up(self) -> pd.DataFrame:
        """cluster, cluster_name, kind, stations: how many of each cluster are of each kind."""
        groups = self.stations.groupby(["cluster", "cluster_name", "kind"])
        return groups.size().reset_index(name="stations")

    @drawn(WHOLE)
    def has_weekdays(self) -> bool:
        return "dates" in self.selection.source.has and len(set(self.period.counts().types)) > 1

    def _people_by_weekday(self) -> pd.DataFrame:
        station = self.stations.station[self.chosen]
        of_day = f"({day_type('day', self.dataset.holidays)})::TEXT"
        return Passengers(self.period, (station,)).people_by("direction", day_type=of_day)

    @table(
        OF_THE_CHOSEN,
        Cells(
            "days of the week",
            ("direction", "day_type"),
            "riders",
            lambda r: r._people_by_weekday(),
            (Total(("direction", "hour")),),
            labels=("hour",),
        ),
    )
    def weekdays(self) -> pd.DataFrame:
        """direction, day_type, hour, riders: the mean day of each type, at the station looked up.
        Empty if the source has no dates."""
        if "dates" not in self.selection.source.has:
            return pd.DataFrame(columns=["direction", "day_type", "hour", "riders"])
        return by_day_type(self.period.counts(), self.stations.station[self.chosen])

    @drawn(WHOLE)
    def curve_names(self) -> tuple[tuple[str, str], ...]:
        return self.found.days.curves

    @drawn(WHOLE)
    def hours(self) -> np.ndarray:
        return self.found.days.hours

    @drawn(WHOLE)
    def grid(self) -> np.ndarray:
        return self.found.smooth.grid

    @drawn(WHOLE)
    def peaks(self) -> list[int]:
        """The network's busiest hours of the morning and the evening, as positions in `hours`."""
        riders = self.found.days.values[:, 0].sum(0)
        spans = kinds.MORNING, kinds.EVENING
        return [int((riders * np.isin(self.hours, span)).argmax()) for span in spans]

    @drawn(WHOLE)
    def component_shapes(self) -> list[np.ndarray]:
        """For each curve, its principal components on `grid`."""
        return [shapes for shapes, _, _ in self.principal]

    @drawn(WHOLE)
    def covariances(self) -> list[np.ndarray]:
        """For each curve, between every other point of `grid`."""
        curves = self.found.smooth.at(self.grid[::2])
        return [np.cov(curves[:, at].T) for at in range(curves.shape[1])]
