"""One spelling for the stations, lines and fare types of all sources."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ridelens.data import sql
from ridelens.data.building import feeds, network, scopes
from ridelens.data.building.codes import Catalogue
from ridelens.data.building.likeness import loose
from ridelens.data.building.written import Written, frame
from ridelens.data.reading import gtfs
from ridelens.data.rules import Rules
from ridelens.data.store.columns import SOURCE_TABLES
from ridelens.data.store.manifest import Source

NETWORK_TABLES = {
    "stations": """station TEXT, name TEXT, lat DOUBLE, lon DOUBLE, zone TEXT, listed BOOLEAN,
        off_map BOOLEAN""",
    "stops": "line TEXT, course TEXT, position DOUBLE, station TEXT, one_way BOOLEAN",
    "scheduled_stops": """source INTEGER, feed INTEGER, pattern BIGINT, position INTEGER, line TEXT,
        route TEXT, station TEXT""",
    "snapped": "station TEXT",
    "official": SOURCE_TABLES["totals"],
}
CHANGE_TABLES = {
    "line_changes": "source INTEGER, was TEXT, becomes TEXT, scope INTEGER",
    "station_changes": "scope INTEGER, was TEXT, becomes TEXT",
    "type_changes": "was TEXT, becomes TEXT",
}


@dataclass(frozen=True)
class Respelling:
    """What each value that must change becomes. The columns are those of CHANGE_TABLES."""

    lines: pd.DataFrame
    stations: pd.DataFrame
    """A row's scope is the one that `lines` gives its line, or else its source."""
    types: pd.DataFrame
    hourly: list[int]
    """The sources whose times are given to the hour."""
    spelled: Mapping[str, list[str]]
    """By column of a ride, every value that it can have in the one spelling."""

    def applied(self, con: sql.Connection, read: str, *stations: str) -> str:
        """The query for the rows of `read`, with their line, any fare type, and these columns of
        stations in the one spelling. The rows need their `source`, and their `line` as read."""
        _create(con, CHANGE_TABLES, (self.lines, self.stations, self.types))
        replaced, joins, scope = ["r.source AS source"], [], "r.source"

        def join(table: str, column: str, condition: str) -> None:
            replaced.append(f"coalesce(new_{column}.becomes, r.{column}) AS {column}")
            joins.append(
                f"LEFT JOIN {table} new_{column} ON new_{column}.was = r.{column} AND {condition}"
            )

        if len(self.lines):
            join("line_changes", "line", "new_line.source = r.source")
            if (self.lines.scope != self.lines.source).any():
                scope = "coalesce(new_line.scope, r.source)"
        for column in stations if len(self.stations) else ():
            join("station_changes", column, f"new_{column}.scope = {scope}")
        if len(self.types) and "rider_type" in con.sql(f"FROM {read}").columns:
            join("type_changes", "rider_type", "true")
        return f"SELECT r.* REPLACE ({', '.join(replaced)}) FROM {read} r {' '.join(joins)}"

    def create_rows(self, con: sql.Connection, read: str) -> None:
        """The view `rows`: these rows as read, in the one spelling."""
        con.execute(f"""
            CREATE VIEW rows AS
            SELECT *, {sql.one_of("source", self.hourly)} AS hourly
            FROM ({self.applied(con, read, "origin", "destination")})""")


def respell(con: sql.Connection, sources: Sequence[Source], rules: Rules) -> Respelling:
    """Create the NETWORK_TABLES, and settle how stations, lines and fare types are spelled."""
    written = Written(con, sources)
    listed, found = _listed(con, written)
    lines, places = _by_codes(listed, found, written)

    rows = written.labels.merge(lines.rename(columns={"was": "line"})).groupby("becomes").rows.sum()
    usual = _one_spelling(rows.combine_first(pd.Series(0, listed.line.dropna().unique())))
    lines = lines.assign(becomes=_changed(lines.becomes, usual))
    listed = listed.assign(line=_changed(listed.line, usual))
    places = _on_lines(places, lines.drop(columns="scope"))

    def served(with_rides: bool) -> pd.DataFrame:
        pairs = (written.pairs if with_rides else written.counted_pairs).dropna(subset="line")
        pairs = _on_lines(pairs, lines).rename(columns={"station": "was"})
        return pairs.merge(places[["scope", "was", "station"]])[["station", "line"]]

    matched = network.resolve(places, listed, served, rules)
    totals = _on_lines(frame(con, "FROM read_totals"), lines)
    newest = totals.source == totals.groupby("line", dropna=False).source.transform("max")
    totals = totals[newest].groupby("line", dropna=False).boardings.sum().reset_index()
    timed = [number for number, source in enumerate(sources) if source.has_timetable]
    scheduled = matched.feed_stops[matched.feed_stops.source.isin(timed)]
    _create(
        con, NETWORK_TABLES, (matched.stations, matched.stops, scheduled, matched.snapped, totals)
    )

    places = places.assign(becomes=_changed(places.station, matched.aliases))
    types = _one_spelling(written.labels.groupby("rider_type").rows.sum())
    stations = pd.concat([places.becomes, matched.stations.station])
    spelled = {
        "origin": stations,
        "destination": stations,
        "line": lines.becomes,
        "rider_type": _changed(written.labels.rider_type, types),
    }
    return Respelling(
        lines[(lines.was != lines.becomes) | (lines.scope != lines.source)],
        places[places.was != places.becomes][["scope", "was", "becomes"]],
        pd.DataFrame(types.items(), columns=["was", "becomes"]),
        [number for number, source in enumerate(sources) if source.hourly],
        {column: list(values.dropna().unique()) for column, values in spelled.items()},
    )


def _listed(con: sql.Connection, written: Written) -> tuple[pd.DataFrame, list[scopes.Scope]]:
    """The rows of all station lists, with feeds kept apart; and which feed each source means."""
    numbers = [n for n, source in enumerate(written.sources) if gtfs.is_staged(source.header)]
    listed = frame(con, "FROM read_stations ORDER BY source, row")
    listed["feed"] = listed.source.where(listed.source.isin(numbers), feeds.NO_FEED)
    listed = feeds.follow_feeds(feeds.retire_versions(listed))
    labels: dict[int, str] = {}
    for feed, rows in feeds.by_feed(listed[~listed.retired]).items():
        label = next(iter(rows.agency.dropna()), PurePosixPath(written.sources[feed].name).stem)
        labels[feed] = f"{label} {len(labels) + 1}" if label in labels.values() else label
    found = scopes.find(listed, written)
    return feeds.keep_apart(listed, scopes.keeper(found, listed, written), labels), found


def _by_codes(
    listed: pd.DataFrame, found: Sequence[scopes.Scope], written: Written
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every written line, as in CHANGE_TABLES; and each scope's places, with the id that the
    lists give them in `station`, and their own in `was`."""
    catalogues = {feed: Catalogue(listed, feed, written) for feed in {s.feed for s in found}}
    rows_of, were = written.places.groupby("source").indices, written.places.station.to_numpy()
    lines, rows, stations, numbers = [], [], [], []
    for scope in found:
        meant = catalogues[scope.feed].lines(scope)
        for line in scope.lines:
            becomes = meant[line] if loose(meant.get(line, line)) != loose(line) else line
            lines.append((scope.source, line, becomes, scope.number))
        own, ids = rows_of.get(scope.source, []), catalogues[scope.feed].stations(scope, meant)
        rows += list(own)
        stations += [ids.get(was, was) for was in were[own]]
        numbers += [scope.number] * len(own)
    places = written.places.iloc[rows]
    places = places.assign(
        was=places.station, station=pd.array(stations, "str"), scope=np.array(numbers, int)
    )
    types = {"source": int, "was": "str", "becomes": "str", "scope": int}
    return pd.DataFrame(lines, columns=list(types)).astype(types), places


def _on_lines(rows: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    """The rows with their line respelled, and with the further columns of `lines`."""
    rows = rows.merge(lines.rename(columns={"was": "line"}), "left", ["source", "line"])
    return rows.assign(line=rows.becomes.fillna(rows.line)).drop(columns="becomes")


def _changed(texts: pd.Series, changes: Mapping[str, str]) -> pd.Series:
    return texts.map(changes).astype("str").fillna(texts)


def _create(con: sql.Connection, tables: Mapping[str, str], frames: Sequence[pd.DataFrame]) -> None:
    """Create those of the tables that are not there yet."""
    there = {name for (name,) in con.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
    for (table, columns), rows in zip(tables.items(), frames, strict=True):
        if table not in there:
            con.execute(f"CREATE TABLE {table} ({columns})")
            if len(rows):
                con.register("frame", rows)
                con.execute(f"INSERT INTO {table} BY NAME FROM frame")


def _one_spelling(rows: pd.Series) -> dict[str, str]:
    """Names that are alike (see `loose`) give way to the one that most rows use."""
    usual: dict[str, str] = {}
    for name in rows.sort_index().sort_values(ascending=False, kind="stable").index:
        usual.setdefault(loose(name), name)
    return {name: usual[loose(name)] for name in rows.index if usual[loose(name)] != name}
