"""The way from counts to named clusters. Each step is cached on what it reads."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.clusters import clustering, curves, naming
from ridelens.analytics.model.clusters.curves import MeanDays, Smooth
from ridelens.analytics.model.clusters.funfem import Fit
from ridelens.analytics.model.counts.station_counts import Period, places_of
from ridelens.analytics.model.counts.typical import typical_days
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.names import Names, Subjects
from ridelens.data import interest
from ridelens.data.progress import Progress
from ridelens.data.settings import setting

METHODS = {"funfem": "funFEM", "funhddc": "funHDDC", "kmeans": "k-means"}
FunfemModel = Literal[
    "DkBk", "DkB", "DBk", "DB", "AkjBk", "AkjB", "AkBk", "AkB", "AjBk", "AjB", "ABk", "AB"
]


class ClusterSettings(Filters):
    clusters: int = setting(6, "Clusters", "How many kinds to tell apart (K).", low=2, high=12)
    scale: Literal["size", "shape"] = setting(
        "size",
        "Compare stations by",
        "Size keeps large and small stations apart. Shape looks only at when their riders come.",
    )
    cluster_method: Literal["funfem", "funhddc", "kmeans"] = setting(
        "funfem", "Clustering method", "funFEM is the paper's; the others are for comparison."
    )
    basis: int = setting(
        11,
        "Detail of the curves",
        "More functions follow the peaks more closely. A Fourier basis has an odd number.",
        unit="functions",
        low=4,
        high=23,
    )
    basis_family: Literal["fourier", "splines"] = setting(
        "fourier", "Smooth with", "Fourier waves join the day's end to its start; B-splines do not."
    )
    funfem_model: FunfemModel = setting(
        "AkjBk",
        "funFEM's model",
        "Spread within the subspace (D full, A diagonal) and outside it (B); k: each cluster's own.",
    )
    starts: int = setting(
        60,
        "Starts",
        "Of this many seeded attempts, the best that recurs is kept.",
        low=5,
        high=200,
        step=5,
    )
    station: str | None = setting(None, "Station", "The station to look at, by id or name.")


@dataclass(frozen=True)
class Clusters:
    days: MeanDays
    smooth: Smooth
    rows: np.ndarray
    """What was clustered."""
    memberships: np.ndarray
    names: list[str]
    """As suggested. `subjects` has those that users gave."""
    notes: list[str]

    def subjects(self, called: Names) -> Subjects:
        return called.of_groups("cluster", dict(enumerate(self.names, 1)), lambda: self.numbers)

    @property
    def labels(self) -> np.ndarray:
        return self.memberships.argmax(1)

    @property
    def numbers(self) -> pd.Series:
        """Each station's cluster, counted from 1."""
        return pd.Series(self.labels + 1, self.days.stations.index)


@cached
def mean_days(period: Period) -> MeanDays:
    source = period.selection.source
    may_lack_a_side = source.kind == "counts"
    if "dates" in source.has:
        return curves.mean_days(period.counts(), may_lack_a_side)
    return curves.given_mean_days(
        typical_days(period.selection), places_of(source), may_lack_a_side
    )


@cached
def smoothed(period: Period, scale: str, family: str, functions: int) -> Smooth:
    return curves.smooth(mean_days(period).scaled(scale), family, functions)


@cached
def fitted(
    period: Period, settings: ClusterSettings, widest: int = 0, is_quick: bool = False
) -> tuple[np.ndarray, Fit | None]:
    """The rows clustered, and their fit. Fits with the same `widest` have comparable BICs."""
    rows = smoothed(period, settings.scale, settings.basis_family, settings.basis).rows
    count = min(settings.clusters, clustering.most_clusters(rows))
    if settings.cluster_method != "kmeans":
        rows = clustering.narrowed(rows, max(count, widest))
    if is_quick and count > 1:
        return rows, clustering.quick_fit(rows, count, settings.funfem_model)
    if len(rows) > clustering.MOST_TRIED and settings.cluster_method == "funfem":
        interest.current().begin_pass()
    method = settings.cluster_method, settings.funfem_model, settings.starts
    return rows, clustering.best_fit(rows, count, *method)


def own_settings(settings: ClusterSettings) -> ClusterSettings:
    """Only those that change how given curves are clustered."""
    names = ClusterSettings.model_fields.keys() - {*Filters.model_fields, "station"}
    return ClusterSettings(**{name: getattr(settings, name) for name in names})


def clusters(period: Period, settings: ClusterSettings, is_quick: bool = False) -> Clusters:
    return _named(period, own_settings(settings), is_quick)


@cached
def _named(period: Period, settings: ClusterSettings, is_quick: bool) -> Clusters:
    """A cluster that is much the same as one found at the default settings keeps that one's name."""
    days, (rows, fit), notes = mean_days(period), fitted(period, settings, 0, is_quick), []
    if fit is None:
        method = METHODS[settings.cluster_method]
        notes.append(f"{method} lost a cluster from every start, so these come from k-means.")
        rows, fit = fitted(period, settings.changed(cluster_method="kmeans"))
    assert fit is not None
    if (count := fit.memberships.shape[1]) < settings.clusters:
        notes.append(f"These stations are too few, or too alike, for more clusters than {count}.")
    inherited = {}
    if settings != (usual := ClusterSettings(scale=settings.scale)):
        anchor = _named(period, usual, is_quick)
        inherited = naming.inherit(fit.labels, anchor.labels, anchor.names)
    names = naming.names(days, fit.labels, settings.scale == "size", inherited)
    sizes = np.bincount(fit.labels, days.sizes) / np.bincount(fit.labels)
    order = np.lexsort(
        (-sizes, np.array([naming.ORDER.index(naming.kind_of(name)) for name in names]))
    )
    smooth = smoothed(period, settings.scale, settings.basis_family, settings.basis)
    return Clusters(days, smooth, rows, fit.memberships[:, order], [names[k] for k in order], notes)


def sweep(
    period: Period, settings: ClusterSettings, numbers: range, progress: Progress
) -> pd.DataFrame:
    rows = smoothed(period, settings.scale, settings.basis_family, settings.basis).rows
    # With under three stations to a cluster, the likelihood only rewards pairs of twins.
    most = min(clustering.most_clusters(rows), max(len(rows) // 3, 2))
    tried = [count for count in numbers if count <= most]
    scores = []
    for at, count in enumerate(tried):
        progress(at / len(tried), f"Trying {count} clusters")
        scores.append(_scored(period, own_settings(settings).changed(clusters=count), tried[-1]))
    return pd.DataFrame(filter(None, scores), columns=["clusters", "bic", "silhouette"])


@cached
def _scored(
    period: Period, settings: ClusterSettings, widest: int
) -> tuple[int, float, float] | None:
    from sklearn.metrics import silhouette_score

    rows, fit = fitted(period, settings, widest)
    if fit is None:
        return None
    sample = clustering.MOST_TRIED if len(rows) > 2 * clustering.MOST_TRIED else None
    separation = silhouette_score(
        rows, fit.labels, sample_size=sample, random_state=clustering.SEED
    )
    return settings.clusters, fit.bic, float(separation)
