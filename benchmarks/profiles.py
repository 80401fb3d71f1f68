"""Station profiles on Seoul's real counts: agreement with the paper, and the time that they take."""

from functools import partial

import pandas as pd

from benchmarks.bench import Bench, seconds
from benchmarks.forecast import SEOUL
from ridelens.analytics.engine import cache
from ridelens.analytics.model.clusters import clustering, stages
from ridelens.analytics.profiles.analysis import Profiles


def agreement(stations: pd.DataFrame, paper: pd.DataFrame) -> float:
    from sklearn.metrics import adjusted_rand_score

    both = paper.merge(stations, on="station")
    return float(adjusted_rand_score(both.cluster_x, both.cluster_y))


def run(bench: Bench) -> None:
    if not (bench.real / "counts").exists():
        bench.report("Station profiles", "skipped: set RIDELENS_REAL_DATA")
        return
    seoul = SEOUL.load(bench.workspace, bench.real)
    paper = pd.read_csv(bench.real / "counts/seoul/paper-clusters.csv")
    for method, label in stages.METHODS.items():
        index = agreement(Profiles.of(seoul, cluster_method=method).stations, paper)
        bench.report(f"{label}: adjusted Rand index with the paper's clusters", f"{index:.2f}")

    rows, usual = Profiles.of(seoul).found.rows, stages.ClusterSettings()
    took = {
        method: seconds(
            partial(clustering.best_fit, rows, 6, method, usual.funfem_model, usual.starts)
        )
        for method in stages.METHODS
    }
    for method, label in stages.METHODS.items():
        ratio = took[method] / took["kmeans"]
        bench.report(f"{label}, all starts", f"{took[method]:.2f} s, {ratio:.1f} × k-means")
    cache.forget()
    cold = seconds(lambda: Profiles(seoul, usual).stations)
    bench.report("Stored counts to named clusters", f"{cold:.2f} s")
    bench.report("2 to 10 clusters", f"{seconds(lambda: Profiles(seoul, usual).sweep):.2f} s")
