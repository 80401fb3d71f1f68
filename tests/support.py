"""Ways to get data into a test."""

import io
import math
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from unittest import mock

import pandas as pd
import pytest

from ridelens.cli.main import main
from ridelens.data import sql
from ridelens.data.loading import load_files
from ridelens.data.reading.files import stage_files
from ridelens.data.store.workspace import new_id

ROOT = Path(__file__).parent.parent
REAL = Path(os.environ.get("RIDELENS_REAL_DATA", ROOT.parent / "shared" / "data"))


def unavailable(what):
    """A visible skip on a developer's machine, and a failure in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def real(name):
    if not (REAL / name).exists():
        unavailable(f"needs the real data set {name}; set RIDELENS_REAL_DATA")
    return REAL / name


def write(workspace, content, name="rides.csv"):
    """A file beside the workspace, from text, bytes or a DataFrame."""
    path = workspace.root.parent / new_id() / name
    path.parent.mkdir(parents=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False).encode()
    path.write_bytes(
        content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
    )
    return path


def load(workspace, *contents, kind="auto", name=None, columns=None, **settings):
    """Load paths, or the contents of CSV files, into a new dataset or the one named."""
    paths = [
        content if isinstance(content, Path) else write(workspace, content, f"file{number}.csv")
        for number, content in enumerate(contents, 1)
    ]
    if name and workspace.has(name) and not any(isinstance(own, Path) for own in contents):
        # The names that were made up above recur in every load, and mean nothing.
        settings = {"replace": False} | settings
    texts = {key: str(value) for key, value in settings.items()}
    return load_files(workspace, name or new_id(), kind, paths, columns, texts)


def staged(workspace, path):
    """The header and the rows of the one table in a file or folder, before any reader sees them."""
    with workspace.scratch() as scratch, sql.connect() as con:
        (table,) = stage_files([path], scratch)
        cells = ", ".join(map(table.cell, table.header))
        return table.header, con.sql(f"SELECT {cells} FROM {table.source} ORDER BY row").fetchall()


def records(table):
    """Rows as tuples, with None for what is missing."""
    return [tuple(None if pd.isna(v) else v for v in row) for row in table.itertuples(index=False)]


def rides_of(dataset, columns='card, start::TEXT, "end"::TEXT, origin, destination'):
    return records(dataset.query(f"SELECT {columns} FROM rides ORDER BY ALL"))


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype=str, keep_default_na=False)


def cli(*arguments):
    """Run the command line in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
    argv = ["ridelens", *map(str, arguments)]
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.object(sys, "argv", argv),
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return Ran(
        stopped.value.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()
    )


def metres(a, b):
    """The haversine distance between two (lat, lon)."""
    (lat1, lon1), (lat2, lon2) = (map(math.radians, point) for point in (a, b))
    h = (
        math.sin((lat2 - lat1) / 2) ** 2
        + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * 6_371_008.8 * math.asin(math.sqrt(h))
