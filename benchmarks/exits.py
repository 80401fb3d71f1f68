"""How good inferred exits are: hide the known ones, infer them, and compare."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import Bench
from ridelens.analytics.model.network import stations
from ridelens.data import geo, sql
from ridelens.data.demo.generate import make_demo
from ridelens.data.loading import load_files
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace


@dataclass(frozen=True)
class Score:
    inferred: float
    """Of all rides. The others are shares of the inferred."""
    exact: float
    within_500_m: float


def hide_and_infer(workspace: Workspace, known: Dataset, folder: Path) -> Score:
    files = [folder / "boardings.parquet", folder / "stops.parquet"]
    with known.connect() as con:
        sql.write_parquet(con, "SELECT card, start, origin, line FROM rides", files[0])
        listed = "SELECT station, lat, lon, line FROM stations LEFT JOIN stops USING (station)"
        sql.write_parquet(con, listed, files[1])
    hidden = load_files(workspace, "hidden exits", "auto", files)
    query = "SELECT card, start, origin, destination FROM rides"
    rides = hidden.query(query).dropna().merge(known.query(query), on=["card", "start", "origin"])
    workspace.delete(hidden.name)
    guess, truth = (stations(known).loc[rides[f"destination_{side}"]] for side in "xy")
    away = geo.distance_m(geo.on_sphere(guess.lat, guess.lon), geo.on_sphere(truth.lat, truth.lon))
    exact = (rides.destination_x == rides.destination_y).mean()
    return Score(hidden.facts.inferred / hidden.facts.rides, exact, (away <= 500).mean())


def run(bench: Bench) -> None:
    sets = {"Demo city": make_demo(bench.workspace)[0]}
    if (taps := bench.real / "taps").exists():
        sets["MiBici"] = bench.loaded("mibici", lambda: taps / "mibici")
        facts = bench.loaded("sube", lambda: taps / "sube").facts
        missing = facts.rides - facts.with_destination + facts.inferred
        bench.report(
            "SUBE", f"{facts.inferred:,} of {missing:,} inferred ({facts.inferred / missing:.1%})"
        )
    for name, dataset in sets.items():
        score = hide_and_infer(bench.workspace, dataset, bench.folder)
        bench.report(
            f"{name}, exits hidden",
            f"{score.inferred:.1%} inferred; of those, {score.exact:.1%} exact and "
            f"{score.within_500_m:.1%} within 500 m",
        )
