"""One spelling for the stations, lines and fare types of all sources."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ridelens.data import sql
from ridelens.data.building import network
from ridelens.data.rules import Rules
from ridelens.data.store.columns import SOURCE_TABLES
from ridelens.data.store.manifest import Source

NETWORK_TABLES = {
    "stations": """station TEXT, name TEXT, lat DOUBLE, lon DOUBLE, zone TEXT, listed BOOLEAN,
        off_map BOOLEAN""",
    "stops": "line TEXT, course TEXT, position DOUBLE, station TEXT",
    "official": SOURCE_TABLES["totals"],
}


@dataclass(frozen=True)
class Respelling:
    changes: dict[str, dict[str, str]]
    """By column: what each value that must change becomes."""
    hourly: list[int]
    """The sources whose times are given to the hour."""

    def create_rows(self, con: sql.Connection, read: str) -> None:
        """The view `rows`: these rows as read, in the one spelling."""
        replaced, joins = ["source AS source"], ""
        for column, changes in self.changes.items():
            if changes:
                con.register("frame", pd.DataFrame(changes.items(), columns=["was", "becomes"]))
                con.execute(f"CREATE TABLE {column}s AS FROM frame")
                replaced.append(f"coalesce({column}s.becomes, {column}) AS {column}")
                joins += f" LEFT JOIN {column}s ON {column}s.was = {column}"
        con.execute(f"""
            CREATE VIEW rows AS
            SELECT r.* REPLACE ({", ".join(replaced)}), {sql.one_of("source", self.hourly)} AS hourly
            FROM {read} r{joins}""")


def respell(con: sql.Connection, sources: Sequence[Source], rules: Rules) -> Respelling:
    """Create the NETWORK_TABLES, and settle how stations, lines and fare types are spelled."""
    listed = con.sql("FROM read_stations ORDER BY source, row").df()
    spellings = con.sql(
        "SELECT line, rider_type, count(*) AS rows FROM read_rows GROUP BY ALL"
    ).df()
    totals = con.sql("FROM read_totals").df()
    types = _one_spelling(spellings.groupby("rider_type").rows.sum())
    named = pd.Series(0, pd.concat([listed.line, totals.line]).dropna().unique())
    lines = _one_spelling(spellings.groupby("line").rows.sum().combine_first(named))
    coded = listed.dropna(subset=["line_code", "line"])
    coded = coded[~coded.line_code.isin(listed.line)]
    lines |= dict(zip(coded.line_code, coded.line.replace(lines), strict=True))

    found = network.resolve(con.sql("FROM read_places ORDER BY source").df(), listed, lines, rules)
    totals = totals.assign(line=totals.line.replace(lines))
    newest = totals.source == totals.groupby("line", dropna=False).source.transform("max")
    frames = found.stations, found.stops, totals[newest][["line", "boardings"]]
    for (table, columns), frame in zip(NETWORK_TABLES.items(), frames, strict=True):
        con.register("frame", frame)
        con.execute(f"CREATE TABLE {table} ({columns}); INSERT INTO {table} BY NAME FROM frame")
    return Respelling(
        {"origin": found.aliases, "destination": found.aliases, "line": lines, "rider_type": types},
        [number for number, source in enumerate(sources) if source.hourly],
    )


def _one_spelling(rows: pd.Series) -> dict[str, str]:
    """Names that differ only in case, width or spacing give way to the one that most rows use."""
    usual: dict[str, str] = {}
    for name in rows.sort_index().sort_values(ascending=False, kind="stable").index:
        usual.setdefault(_loose(name), name)
    return {name: usual[_loose(name)] for name in rows.index if usual[_loose(name)] != name}


def _loose(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())
