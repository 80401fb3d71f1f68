"""From a dataset's files of tracks to walks, in memory that does not grow with the points.

A *stretch* is one id's rows in one file. Stretches are one walk only if their positions show it: they
repeat each other, or one takes up where the other ends.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa

from ridelens.data import progress, sql
from ridelens.data.store import results
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import kept
from ridelens.data.tracks.pauses import FOLLOW_SECONDS, REUSE_SECONDS

SORTED_AT_ONCE = 5_000_000
POINTS = pa.schema([("walk", pa.int32()), *((axis, pa.float64()) for axis in "txy")])
SAME_POINT = "round(t, 3), round(x, 3), round(y, 3)"
IN_HOURS = f"""points JOIN hours USING (file, track)
    WHERE points.recording IS NOT DISTINCT FROM hours.recording
      AND floor(t / {REUSE_SECONDS}) = hour"""


def joined_walks(dataset: Dataset, from_sensor: tuple[str, ...]) -> results.Tables:
    """Of the loaded tracks, and these parts of what a sensor saw.

    - walks: track, id, recording, file, is_clock, readable (its rows, repeated ones too), and
      written (where its recording stands in the files)
    - points: walk (a row of `walks`), t, x, y, in that order
    """
    names = [s.name for s in dataset.manifest.sources if s.kind == "tracks"] + [kept.FILE]
    with _points(dataset, from_sensor) as con:
        hours = _hours(con)
        stretches = hours.groupby("stretch").agg(
            **{name: (name, "first") for name in ("file", "recording", "track", "is_clock")},
            **{name: (name, "first") for name in ("part", "start", "first_x", "first_y")},
            **{name: (name, "last") for name in ("end", "last_x", "last_y")},
            points=("points", "sum"),
            first_row=("first_row", "min"),
        )
        repeats = _repeats(con, hours, stretches)
    parts = stretches.groupby("part").agg(
        start=("start", "min"), end=("end", "max"), is_clock=("is_clock", "first"),
        file=("file", "first"), recording=("recording", "first"), first_row=("first_row", "min"),
    )  # fmt: skip
    links = np.concatenate([repeats, _continuations(stretches, parts)])
    stretches["group"] = _components(links, len(stretches))
    ordered = stretches.sort_values(["part", "start", "track"], kind="stable")
    numbers = pd.Series(pd.factorize(ordered.group)[0], ordered.index).sort_index().to_numpy()
    heads = ordered.drop_duplicates("group").reset_index(drop=True)
    use = heads.groupby("track").cumcount() + 1
    walks = pd.DataFrame({
        "track": heads.track.where(use == 1, heads.track + " (" + use.astype(str) + ")"),
        "id": heads.track,
        "recording": _recordings(parts, stretches.part.to_numpy()[links], names)[heads.part],
        "file": np.array(names, object)[heads.file],
        "is_clock": heads.is_clock,
        "readable": np.bincount(numbers, stretches.points).astype(int),
        "written": parts.groupby(["file", "first_row"]).ngroup().to_numpy()[heads.part],
    })  # fmt: skip
    hours["walk"] = numbers[hours.stretch].astype(np.int32)
    hours["repeats"] = hours.walk.isin(numbers[repeats.ravel()])
    hours["turn"] = (walks.readable.cumsum() // SORTED_AT_ONCE).to_numpy()[hours.walk]
    points = pa.RecordBatchReader.from_batches(POINTS, _in_order(dataset, from_sensor, hours))
    return {"walks": walks, "points": points}


@contextmanager
def _points(dataset: Dataset, from_sensor: tuple[str, ...]) -> Iterator[sql.Connection]:
    """With the view `points`. All that a sensor saw is one file, which follows the loaded ones."""
    loaded, columns = dataset.parts("tracks", "points"), "row, recording, track, t, x, y, is_clock"
    selects = [f"SELECT {columns}, file_index::INTEGER AS file FROM {sql.parquet(*loaded)}"]
    seen = sql.parquet(*(kept.folder(dataset) / name for name in from_sensor))
    selects.append(f"SELECT {columns}, {len(loaded)} AS file FROM {seen}")
    held = [select for select, files in zip(selects, (loaded, from_sensor), strict=True) if files]
    with dataset.reading(), sql.connect() as con:
        yield con.execute(f"CREATE VIEW points AS {' UNION ALL '.join(held)}")


def _hours(con: sql.Connection) -> pd.DataFrame:
    """Each id's rows in each hour, which cannot hold a pause long enough to end a stretch."""
    progress.report(0, "Finding the walks")
    hours = con.sql(f"""
        SELECT *, dense_rank() OVER (ORDER BY file, recording) - 1 AS part FROM (
            SELECT file, recording, track, is_clock, floor(t / {REUSE_SECONDS}) AS hour,
                   count(*) AS points, min(row) AS first_row, min(t) AS start, max(t) AS "end",
                   arg_min(x, t) AS first_x, arg_min(y, t) AS first_y,
                   arg_max(x, t) AS last_x, arg_max(y, t) AS last_y
            FROM points GROUP BY ALL)
        ORDER BY part, track, hour""").df()
    before = hours.shift()
    is_other = (hours.part != before.part) | (hours.track != before.track)
    opens = is_other | (hours.start - before.end > REUSE_SECONDS)
    return hours.astype({"recording": "str"}).assign(stretch=opens.cumsum() - 1)


def _repeats(con: sql.Connection, hours: pd.DataFrame, stretches: pd.DataFrame) -> np.ndarray:
    """Pairs of stretches that agree for most of the time that they share."""
    ordered = stretches.sort_values(["track", "start"])
    latest = ordered.groupby("track").end.cummax().groupby(ordered.track).shift()
    at_one_time = (~(ordered.start <= latest + 0.001)).cumsum()
    doubtful = at_one_time.index[at_one_time.duplicated(keep=False)]
    if doubtful.empty:
        return np.empty((0, 2), int)
    con.register("hours", hours[hours.stretch.isin(doubtful)])
    shared = con.sql(f"""
        SELECT a, b, count(*) AS points FROM (
            SELECT min(stretch) OVER (PARTITION BY track, {SAME_POINT}) AS a, stretch AS b
            FROM {IN_HOURS})
        WHERE a <> b GROUP BY ALL""").df()
    a, b = (stretches.iloc[shared[side]].reset_index(drop=True) for side in "ab")
    overlap = np.minimum(a.end, b.end) - np.maximum(a.start, b.start)
    expected = np.minimum(*((s.points * overlap / (s.end - s.start)).fillna(1) for s in (a, b)))
    return shared[shared.points >= expected / 2][["a", "b"]].to_numpy(int)


def _in_order(
    dataset: Dataset, from_sensor: tuple[str, ...], hours: pd.DataFrame
) -> Iterator[pa.RecordBatch]:
    with _points(dataset, from_sensor) as con:
        for turn, own in hours.groupby("turn"):
            progress.report(turn / (hours.turn.max() + 1), "Sorting the points")
            con.register("hours", own)
            once = f"""QUALIFY NOT repeats
                OR stretch = min(stretch) OVER (PARTITION BY walk, {SAME_POINT})"""
            yield from con.sql(
                f"""SELECT walk, t, x, y FROM {IN_HOURS} AND t BETWEEN ? AND ?
                    {once if own.repeats.any() else ""} ORDER BY walk, t, stretch, row""",
                params=[own.start.min(), own.end.max()],
            ).to_arrow_reader(sql.ROW_GROUP)


def _continuations(stretches: pd.DataFrame, parts: pd.DataFrame) -> np.ndarray:
    """Pairs of stretches that the end of one file, and the start of the next, has cut apart."""
    ordered = stretches.sort_values(["track", "start"]).reset_index()
    a, b = ordered[:-1].reset_index(drop=True), ordered[1:].reset_index(drop=True)
    between = parts.start.to_numpy()[b.part] - parts.end.to_numpy()[a.part]
    gap, distance = b.start - a.end, np.hypot(b.first_x - a.last_x, b.first_y - a.last_y)
    near = (distance <= 2) | ((gap <= 5) & (distance <= 3 * gap))
    follows = (between >= 0) & (between <= FOLLOW_SECONDS) & (a.part != b.part)
    joined = (a.track == b.track) & follows & near & (gap <= REUSE_SECONDS)
    return np.column_stack([a.stretch[joined], b.stretch[joined]])


def _recordings(parts: pd.DataFrame, links: np.ndarray, files: list[str]) -> np.ndarray:
    """For each part, the name of its recording: the parts that share a time axis."""
    clocked = np.flatnonzero(parts.is_clock)
    between = parts.start.to_numpy() - parts.end.to_numpy()[:, None]
    following = np.argwhere((between >= 0) & (between <= FOLLOW_SECONDS))
    links = np.concatenate([links, following, np.column_stack([clocked[:-1], clocked[1:]])])
    group = _components(links, len(parts))
    names: dict[int, str] = {}
    for number, file, recording in zip(group, parts.file, parts.recording, strict=True):
        if number not in names:
            name = files[file] if pd.isna(recording) else recording
            names[number] = f"{name} ({number + 1})" if name in names.values() else name
    return np.array([names[number] for number in group], object)


def _components(links: np.ndarray, nodes: int) -> np.ndarray:
    from scipy import sparse

    graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), (nodes, nodes))
    return sparse.csgraph.connected_components(graph, directed=False)[1]
