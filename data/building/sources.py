"""The sources of a dataset as views."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ridelens.data import sql
from ridelens.data.reading.kinds import kinds
from ridelens.data.store.manifest import Source

SOURCE_TABLES = {
    "rows": """row BIGINT, card TEXT, start TIMESTAMP, "end" TIMESTAMP, start_offset INTEGER,
        end_offset INTEGER, origin TEXT, destination TEXT, line TEXT, rider_type TEXT, action TEXT,
        riders SMALLINT, serial BIGINT, rest UBIGINT, problem TEXT, written TEXT""",
    "places": """station TEXT, name TEXT, lat DOUBLE, lon DOUBLE, is_point BOOLEAN, line TEXT,
        position DOUBLE, boardings BIGINT""",
    "stations": """row BIGINT, station TEXT, name TEXT, zone TEXT, parent TEXT, line TEXT,
        line_code TEXT, course TEXT, lat DOUBLE, lon DOUBLE, position DOUBLE""",
    "totals": "line TEXT, boardings BIGINT",
}


def attach(con: sql.Connection, sources: Sequence[Source], folders: Mapping[str, Path]) -> None:
    """A view `read_<table>` over each kind of source file, with the number of its source."""
    for table, columns in SOURCE_TABLES.items():
        paths = {
            number: folders[source.id] / f"{table}.parquet"
            for number, source in enumerate(sources)
            if table in kinds()[source.kind].writes
        }
        if paths:
            which = (
                f"{list(paths)}[CAST(file_index AS INTEGER) + 1]" if len(paths) > 1 else min(paths)
            )
            con.execute(f"""
                CREATE VIEW read_{table} AS
                SELECT *, {which} AS source
                FROM {sql.parquet(*paths.values())}""")
        else:
            con.execute(f"CREATE TABLE read_{table} ({columns}, source INTEGER)")
