"""Walking: features and rules, sliders, the live engine, and training."""

import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.bench import Bench, seconds
from ridelens.analytics.engine import cache
from ridelens.analytics.walking import stages, training
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.live import sources
from ridelens.analytics.walking.live.board import read_board
from ridelens.analytics.walking.live.engine import Engine
from ridelens.analytics.walking.model import ALWAYS_NORMAL, VOTE
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data.demo import concourse
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks.stored import Points

SETTINGS = WalkingSettings()


def run(bench: Bench) -> None:
    made = bench.loaded("concourse", lambda: concourse.write_files(_folder(bench))[0].parent)
    million(bench, made)
    if not (files := bench.real / "tracks" / "grand-central").exists():
        bench.report("Grand Central", "skipped: set RIDELENS_REAL_DATA")
        return
    dataset = bench.loaded("grand-central", lambda: files)
    sliders(bench, dataset)
    played, judge = sources.recording(stages.tracks(dataset)), stages.judge(dataset, SETTINGS)
    replay(bench, played, judge)
    whole_day(bench, played, judge)
    classifier(bench, dataset)


def _folder(bench: Bench) -> Path:
    bench.folder.mkdir(parents=True, exist_ok=True)
    return bench.folder / "concourse"


def million(bench: Bench, dataset: Dataset) -> None:
    for hz, minutes in ((5, 260), (2, 640)):
        rows = concourse.sample(concourse.make_walks(minutes=minutes), hz).head(1_000_000)
        t, x, y = (rows[axis].to_numpy() for axis in "txy")
        points = Points(rows.track.to_numpy() - 1, t, x, y, rows.track.max())
        took = seconds(partial(_judge, stages.judge(dataset, SETTINGS), points))
        sort = seconds(partial(np.lexsort, (t, y, x)))
        bench.report(
            f"Features and rules, {len(rows):,} points at {hz} Hz",
            f"{took:.2f} s, {took / sort:.1f} × sorting them",
        )


def _judge(judge: Judge, points: Points) -> None:
    judge.verdicts(judge.paths(points))


def sliders(bench: Bench, dataset: Dataset) -> None:
    def page(**changes: float) -> None:
        result = Walking(dataset, SETTINGS.changed(**changes))
        _ = result.finding, result.windows, result.hotspot

    cache.forget()
    cold = seconds(page)
    bench.report("Grand Central: stored tracks to PMI", f"{cold:.2f} s")
    moves = {"loop_m2": 4, "detour_ratio": 2, "stay_seconds": 15, "cell_m": 0.5, "bridge_m": 3}
    for name, value in moves.items():
        took = seconds(partial(page, **{name: value}))
        bench.report(
            f"Grand Central: moving {name}", f"{took:.2f} s, {took / cold:.2f} × the first"
        )


def replay(bench: Bench, played: sources.Recording, judge: Judge) -> None:
    def play(step: float, with_board: bool) -> None:
        source = sources.Replay(played, judge)
        for moment in np.arange(played.start, played.end + step, step):
            source.seek(moment)
            if with_board:
                read_board(source.engine)

    for step, with_board in ((1, False), (100, True)):
        took = seconds(partial(play, step, with_board))
        bench.report(
            f"Grand Central live, {step} s at a time{', with the board' * with_board}",
            f"{took:.1f} s, {(played.end - played.start) / took:,.0f} × real time",
        )


def whole_day(bench: Bench, played: sources.Recording, judge: Judge) -> None:
    """The recording over and over, with new ids each time."""
    engine, length, held = Engine(judge), played.end - played.start + 1, []
    track, points = map(np.concatenate, zip(*played.between(-np.inf, np.inf), strict=True))
    tracemalloc.start()
    for lap in range(round(86_400 / length)):
        for rows in np.array_split(np.arange(len(points)), 16):
            engine.add(track[rows] + f"/{lap}", points[rows] + [lap * length, 0, 0])
        held.append(tracemalloc.get_traced_memory()[0] / 1e6)
    tracemalloc.stop()
    hours = ", ".join(
        f"{held[at]:.1f} MB at {(at + 1) * length / 3600:.0f} h" for at in (5, 11, len(held) - 1)
    )
    bench.report(f"Live memory over a day, {engine.tally['walks']:,} walks", hours)


def classifier(bench: Bench, dataset: Dataset) -> None:
    began = time.perf_counter()
    model = training.train(Walking.of(dataset).routed, dataset=dataset.name, cell_m=SETTINGS.cell_m)
    bench.report("Grand Central: tuning and training", f"{time.perf_counter() - began:.0f} s")
    for name in (VOTE, ALWAYS_NORMAL):
        row = model.scores.set_index("model").loc[name]
        bench.report(name, f"{row.accuracy:.1%} {model.scored_against}, recall {row.recall:.1%}")
