"""The stations, lines and fare types that each source of ridership writes."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from ridelens.data import sql
from ridelens.data.store.manifest import Source

COUNTED = """
    SELECT source, station, name, line, rider_type FROM read_counts
    UNION ALL BY NAME SELECT source, origin AS station, line, rider_type FROM read_flows
    UNION ALL BY NAME SELECT source, destination AS station, line, rider_type FROM read_flows
    UNION ALL BY NAME SELECT source, station, line FROM read_visits"""


class Written:
    """What takes a pass over all rides is found only when it is first asked for."""

    def __init__(self, con: sql.Connection, sources: Sequence[Source]) -> None:
        self.con, self.sources = con, sources
        con.execute(f"""
            CREATE TABLE written_counted AS
            SELECT *, count(*) AS rows FROM ({COUNTED}) GROUP BY ALL""")
        self.labels = self._select("""
            SELECT source, line, rider_type, count(*) AS rows FROM read_rows GROUP BY ALL
            UNION ALL BY NAME SELECT source, line, rider_type, rows FROM written_counted
            UNION ALL BY NAME SELECT source, line, 0 AS rows FROM read_totals""")
        """source, line, rider_type, rows"""
        self.places = self._select("""
            SELECT source, station, coalesce(p.name, c.name) AS name, lat, lon, line, position,
                   coalesce(is_point, false) AS is_point, coalesce(boardings, 0) AS boardings,
                   c.station IS NOT NULL AS is_counted
            FROM read_places p
            FULL JOIN (SELECT source, station, min(name) AS name FROM written_counted
                       WHERE station IS NOT NULL GROUP BY ALL) c USING (source, station)
            ORDER BY source, station""")
        """A row for each source and place. `is_counted`: whether it is of counts, flows or visits."""
        self.counted_pairs = self._pairs("written_counted")
        """source, line, station: where counts, flows and visits have riders on each line."""

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """`counted_pairs`, and where rides board each line."""
        boarded = self._pairs("(SELECT source, line, origin AS station FROM read_rows)")
        return pd.concat([self.counted_pairs, boarded], ignore_index=True)

    def pairs_of(self, source: int) -> pd.DataFrame:
        return self.pairs[self.pairs.source == source]

    def lines_of(self, source: int) -> list[str]:
        return self._lines.get(source, [])

    def ids_of(self, source: int) -> pd.Series:
        """The names, by id, of the source's places that are neither points nor positions."""
        return self._names.iloc[self._ids.get(source, [])]

    @cached_property
    def _lines(self) -> dict[int, list[str]]:
        lines: dict[int, list[str]] = {}
        for source, line in sorted(set(self.labels[["source", "line"]].dropna().itertuples(False))):
            lines.setdefault(source, []).append(line)
        return lines

    @cached_property
    def _names(self) -> pd.Series:
        return self.places.set_index("station")["name"]

    @cached_property
    def _ids(self) -> dict:
        """By source, the rows of `places`."""
        places = self.places
        return places.groupby(
            places.source.where(~places.is_point & places.position.isna())
        ).indices

    def _pairs(self, table: str) -> pd.DataFrame:
        query = f"SELECT DISTINCT source, line, station FROM {table} WHERE station IS NOT NULL"
        return self._select(f"{query} ORDER BY ALL")

    def _select(self, query: str) -> pd.DataFrame:
        return frame(self.con, query)


def frame(con: sql.Connection, query: str) -> pd.DataFrame:
    """A query's rows, in which text is text even where a column is empty."""
    rows = con.sql(query)
    texts = [name for name, kind in zip(rows.columns, rows.types, strict=True) if kind == "VARCHAR"]
    return rows.df().astype(dict.fromkeys(texts, "str"))
