"""Sources written by hand in the store's own columns, so that a test of the build needs no reader."""

import pandas as pd

from ridelens.data import loading, sql
from ridelens.data.intake.readings import Ready
from ridelens.data.store import subjects
from ridelens.data.store.columns import SOURCE_TABLES
from ridelens.data.store.manifest import Source, new_id


def add(workspace, name, kind, *files, **about):
    """Load each list of rows as a source of this kind. A row is a dict of the columns it fills."""
    table = "rows" if kind in ("rides", "taps") else kind
    ready = []
    with workspace.scratch() as scratch:
        for rows in files:
            folder = scratch / new_id()
            folder.mkdir()
            frame = pd.DataFrame(rows).astype(object)
            if table in ("rows", "visits"):
                frame["row"] = range(2, len(frame) + 2)
            if table == "rows":
                frame = frame.assign(riders=frame.get("riders", 1), rest=frame.get("rest", 0))
            places = frame.filter(["station", "origin", "destination"]).melt().value.dropna()
            places = pd.DataFrame({"station": places.unique(), "is_point": False, "boardings": 1})
            for written, content in ((table, frame), ("places", places)):
                _write(content, written, folder)
            fields = {"name": f"{folder.name}.csv", "digest": folder.name, "options": {}} | about
            source = Source(
                id=folder.name, kind=kind, header=(), columns={}, rows=len(frame), **fields
            )
            ready.append(Ready(subjects.described(source, folder), folder))
        return loading.add(workspace, name, ready, {})


def _write(frame, table, folder):
    with sql.connect() as con:
        con.register("frame", frame.astype(object).where(frame.notna(), None))
        con.execute(f"CREATE TABLE t ({SOURCE_TABLES[table]}); INSERT INTO t BY NAME FROM frame")
        sql.write_parquet(con, "FROM t", folder / f"{table}.parquet")
