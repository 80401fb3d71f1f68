"""All of a dataset's files of tracks as one set of walks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ridelens.data import sql
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks.pauses import FOLLOW_SECONDS, REUSE_SECONDS

NO_TRACKS = "This dataset has no walking tracks. Load a table with a track id, a time, x and y."


@dataclass(frozen=True, eq=False)
class Points:
    """Positions in metres and seconds, sorted by walk (numbered from 0) and then by time."""

    walk: np.ndarray
    t: np.ndarray
    x: np.ndarray
    y: np.ndarray
    walks: int

    def where(self, keep: np.ndarray) -> "Points":
        if keep.all():
            return self
        return Points(self.walk[keep], self.t[keep], self.x[keep], self.y[keep], self.walks)

    def of(self, walk: int) -> slice:
        return slice(*np.searchsorted(self.walk, [walk, walk + 1]))


@dataclass(frozen=True, eq=False)
class Tracks:
    points: Points
    walks: pd.DataFrame
    """track (unique: a second use of the id 7 is `7 (2)`), id, recording, is_clock."""
    rows_read: int
    unreadable: int
    loaded_twice: int


def read(dataset: Dataset) -> Tracks:
    sources = [source for source in dataset.manifest.sources if source.kind == "tracks"]
    if not sources:
        raise CannotAnswer(NO_TRACKS)
    files = dataset.parts("tracks", "points")
    with dataset.reading():
        return combine(files, [source.name for source in sources], sum(s.rows for s in sources))


def combine(files: list[Path], names: list[str], rows_read: int) -> Tracks:
    """A stretch is one id's rows in one file. Stretches are one walk only if their positions show
    it: they repeat each other, or one takes up where the other ends."""
    with sql.connect() as con:
        con.execute(f"""
            CREATE VIEW points AS SELECT *, file_index::INTEGER AS file FROM {sql.parquet(*files)};
            CREATE TABLE ids AS
            SELECT *, row_number() OVER (ORDER BY file, recording, track)::INTEGER - 1 AS number,
                   dense_rank() OVER (ORDER BY file, recording) - 1 AS part
            FROM (SELECT DISTINCT file, recording, track, is_clock FROM points)""")
        ids = con.sql("FROM ids ORDER BY number").df()
        rows = con.sql("""
            SELECT number, t, x, y FROM points p JOIN ids i
            ON p.file = i.file AND p.track = i.track AND p.recording IS NOT DISTINCT FROM i.recording
            ORDER BY number, t, row""").df()
    opens = (rows.number.diff() != 0) | (rows.t.diff() > REUSE_SECONDS)
    rows["stretch"] = opens.cumsum() - 1
    firsts, lasts = rows[opens], rows[opens.shift(-1, fill_value=True)]
    stretches = (
        ids.iloc[firsts.number]
        .reset_index(drop=True)
        .assign(points=np.bincount(rows.stretch), start=firsts.t.to_numpy(), end=lasts.t.to_numpy())
        .assign(first_x=firsts.x.to_numpy(), first_y=firsts.y.to_numpy())
        .assign(last_x=lasts.x.to_numpy(), last_y=lasts.y.to_numpy())
    )
    parts = stretches.groupby("part").agg(
        start=("start", "min"), end=("end", "max"), is_clock=("is_clock", "first"),
        file=("file", "first"), recording=("recording", "first"),
    )  # fmt: skip
    readable, links = len(rows), np.empty((0, 2), int)
    if len(parts) > 1:
        repeats, repeated = _repeats(rows, stretches)
        links = np.concatenate([repeats, _continuations(stretches, parts)])
        rows = rows[~repeated]

    stretches["group"] = _components(links, len(stretches))
    ordered = stretches.sort_values(["part", "start", "track"], kind="stable")
    numbers = pd.Series(pd.factorize(ordered.group)[0], ordered.index).sort_index().to_numpy()
    heads = ordered.drop_duplicates("group").reset_index(drop=True)
    use = heads.groupby("track").cumcount() + 1
    recordings = _recordings(parts, stretches.part.to_numpy()[links], names)
    walks = pd.DataFrame({
        "track": heads.track.where(use == 1, heads.track + " (" + use.astype(str) + ")"),
        "id": heads.track,
        "recording": recordings[heads.part],
        "is_clock": heads.is_clock,
    })  # fmt: skip
    walk = numbers[rows.stretch].astype(np.int32)
    order = np.lexsort((rows.t, walk)) if len(links) else np.argsort(walk, kind="stable")
    t, x, y = (rows[axis].to_numpy()[order] for axis in "txy")
    points = Points(walk[order], t, x, y, len(walks))
    return Tracks(points, walks, rows_read, rows_read - readable, readable - len(rows))


def _repeats(rows: pd.DataFrame, stretches: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of stretches that agree for most of the time that they share, and the repeated rows."""
    key = rows[["t", "x", "y"]].round(3).assign(id=pd.factorize(stretches.track)[0][rows.stretch])
    earlier = rows.stretch.groupby(pd.util.hash_pandas_object(key, index=False)).transform("min")
    pairs = pd.DataFrame({"a": earlier, "b": rows.stretch})
    shared = pairs[pairs.a != pairs.b].value_counts().reset_index()
    a, b = (stretches.iloc[shared[side]].reset_index(drop=True) for side in "ab")
    overlap = np.minimum(a.end, b.end) - np.maximum(a.start, b.start)
    expected = np.minimum(*((s.points * overlap / (s.end - s.start)).fillna(1) for s in (a, b)))
    links = shared[shared["count"] >= expected / 2][["a", "b"]].to_numpy(int)
    group = _components(links, len(stretches))
    return links, ((pairs.a != pairs.b) & (group[pairs.a] == group[pairs.b])).to_numpy()


def _continuations(stretches: pd.DataFrame, parts: pd.DataFrame) -> np.ndarray:
    """Pairs of stretches that the end of one file, and the start of the next, has cut apart."""
    ordered = stretches.sort_values(["track", "start"]).reset_index()
    a, b = ordered[:-1].reset_index(drop=True), ordered[1:].reset_index(drop=True)
    between = parts.start.to_numpy()[b.part] - parts.end.to_numpy()[a.part]
    gap, distance = b.start - a.end, np.hypot(b.first_x - a.last_x, b.first_y - a.last_y)
    near = (distance <= 2) | ((gap <= 5) & (distance <= 3 * gap))
    follows = (between >= 0) & (between <= FOLLOW_SECONDS) & (a.part != b.part)
    joined = (a.track == b.track) & follows & near & (gap <= REUSE_SECONDS)
    return np.column_stack([a["index"][joined], b["index"][joined]])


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


def labels(dataset: Dataset) -> dict[str, bool]:
    """Whether each labelled track is abnormal. A later file outranks an earlier one."""
    return dict(_rows(dataset, dataset.parts("labels", "labels"), "track, abnormal"))


def walls(dataset: Dataset) -> list[bytes]:
    return [geometry for (geometry,) in _rows(dataset, dataset.parts("walls", "walls"), "geometry")]


def zones(dataset: Dataset, without: tuple[str, ...] = ()) -> dict[str, bytes]:
    """Each zone's shape as WKB, leaving out the sources named. A later file outranks an earlier."""
    files = [path for path in dataset.parts("zones", "zones") if path.parent.name not in without]
    return dict(_rows(dataset, files, "name, geometry"))


def _rows(dataset: Dataset, files: list[Path], columns: str) -> list[Any]:
    if not files:
        return []
    with dataset.reading(), sql.connect() as con:
        return con.sql(f"SELECT {columns} FROM {sql.parquet(*files)}").fetchall()
