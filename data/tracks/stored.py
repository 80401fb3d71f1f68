"""A dataset's walks, and the small files that go with them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from ridelens.data import sql
from ridelens.data.store.dataset import Dataset

NO_TRACKS = "This dataset has no walking tracks. Load a table with a track id, a time, x and y."
SPREAD_POINTS = 1_000_000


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


@dataclass(frozen=True)
class Tracks:
    """What `joining.joined_walks` wrote. The points stay on disk until they are asked for."""

    file: str
    walks: pd.DataFrame = field(compare=False)
    """track (unique: a second use of the id 7 is `7 (2)`), id, recording, file, is_clock, written,
    points, first_point (its row on disk), start, end, and x0, y0, x1, y1 at those times."""
    unreadable: int
    loaded_twice: int

    @property
    def rows_read(self) -> int:
        return int(self.walks.points.sum()) + self.loaded_twice + self.unreadable

    def points(self, walks: np.ndarray | list[int] | range) -> Points:
        """Of these walks, which are given in rising order and are numbered anew from 0."""
        own = self.walks.iloc[walks]
        firsts, counts = own.first_point.to_numpy(), own.points.to_numpy()
        with pq.ParquetFile(self.file) as file:
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            edges = np.cumsum([0, *sizes])
            rows = np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(
                counts.sum()
            )
            cuts = np.searchsorted(rows, edges)
            t, x, y = found = np.empty((3, len(rows)))
            for group in np.flatnonzero(np.diff(cuts)):
                part = slice(cuts[group], cuts[group + 1])
                for axis, read in zip(found, file.read_row_group(group, list("txy")), strict=True):
                    axis[part] = read.to_numpy()[rows[part] - edges[group]]
        return Points(np.repeat(np.arange(len(own), dtype=np.int32), counts), t, x, y, len(own))

    def spread(self) -> np.ndarray:
        """Rows of x, y: all points, or of very many every so many."""
        every = self.walks.points.sum() // SPREAD_POINTS + 1
        with pq.ParquetFile(self.file) as file:
            parts = file.iter_batches(columns=["x", "y"])
            return np.concatenate([np.column_stack(part.columns)[::every].copy() for part in parts])


def read(dataset: Dataset, folder: str) -> Tracks:
    """From the folder that holds the tables of `joining.joined_walks`."""
    points = Path(folder, "points.parquet")
    with dataset.reading(), sql.connect() as con:
        walks = pq.ParquetFile(Path(folder, "walks.parquet")).read().to_pandas()
        ends = con.sql(f"""
            SELECT count(*) AS points, min(file_row_number) AS first_point,
                   min(t) AS start, max(t) AS "end",
                   arg_min(x, file_row_number) AS x0, arg_min(y, file_row_number) AS y0,
                   arg_max(x, file_row_number) AS x1, arg_max(y, file_row_number) AS y1
            FROM {sql.parquet(points, options="file_row_number = true")}
            GROUP BY walk ORDER BY walk""").df()
        files = dataset.parts("tracks", "points")
        loaded = sum(pq.read_metadata(file).num_rows for file in files)
    written = sum(source.rows for source in dataset.manifest.sources if source.kind == "tracks")
    twice = int(walks.pop("readable").sum() - ends.points.sum())
    return Tracks(str(points), walks.join(ends), written - loaded, twice)


def labels(dataset: Dataset) -> dict[str, bool]:
    """Whether each labelled track is abnormal. A later file outranks an earlier one."""
    return dict(_rows(dataset, dataset.parts("labels", "labels"), "track, abnormal"))


def walls(dataset: Dataset) -> list[bytes]:
    return [geometry for (geometry,) in _rows(dataset, dataset.parts("walls", "walls"), "geometry")]


def shapes(dataset: Dataset, kind: str, without: tuple[str, ...] = ()) -> dict[str, bytes]:
    """The loaded `zones` or `gates` as WKB, leaving out the sources named. A later file outranks an
    earlier."""
    files = [path for path in dataset.parts(kind, kind) if path.parent.name not in without]
    return dict(_rows(dataset, files, "name, geometry"))


def _rows(dataset: Dataset, files: list[Path], columns: str) -> list[Any]:
    if not files:
        return []
    with dataset.reading(), sql.connect() as con:
        return con.sql(f"SELECT {columns} FROM {sql.parquet(*files)}").fetchall()
