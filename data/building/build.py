"""Derive a dataset's tables from its sources and its rules. Nothing else goes in, so a change of
either is simply a new build."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ridelens.data import days, reasons, sql
from ridelens.data.building import exits, network, repeats, rides
from ridelens.data.progress import Progress
from ridelens.data.rules import Rules
from ridelens.data.store.manifest import Build, Facts, Source
from ridelens.data.store.workspace import new_id

SHARD_ROWS = 5_000_000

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
TABLES_OF = {
    "rides": ("rows", "places"),
    "taps": ("rows", "places"),
    "stations": ("stations",),
    "totals": ("totals",),
}
"""The files in the folder of a source of each kind."""


def build(
    sources: Sequence[Source],
    folders: Mapping[str, Path],
    rules: Rules,
    out: Path,
    progress: Progress,
) -> Build:
    """Write the tables that `Dataset` describes into the new folder `out`."""
    out.mkdir()
    travel = [source for source in sources if source.kind in ("rides", "taps")]
    shards = max(math.ceil(sum(source.rows for source in travel) / SHARD_ROWS), 1)
    with sql.connect(out.parent) as con:
        con.execute("SET preserve_insertion_order = false")
        progress(0, "Matching stations")
        _attach(con, sources, folders)
        _respell(con, sources, rules)

        progress(0.1, "Looking for repeated rows")
        repeats.find_repeats(con)
        inferring = exits.prepare(con, rules)
        companions = bool(sql.row(con, "FROM read_rows WHERE riders > 1 LIMIT 1"))
        has_taps = any(source.kind == "taps" for source in sources)
        for shard in range(shards):
            progress(0.3 + 0.6 * shard / shards, "Storing rides")
            mine = f"CASE WHEN card IS NULL THEN hash(row) ELSE hash(card) END % {shards} = {shard}"
            rides.judge(con, rules, mine if shards > 1 else "true", has_taps)
            kept = rides.kept(companions)
            if inferring:
                kept = exits.with_exits(con, kept, rules)
            kept = f"SELECT * EXCLUDE (action) FROM ({kept})"
            sql.write_parquet(con, kept, out / f"rides-{shard}.parquet")
            sql.write_parquet(con, rides.SET_ASIDE, out / f"set_aside-{shard}.parquet")

        progress(0.9, "Counting")
        for table in ("rides", "set_aside"):
            con.execute(f"CREATE VIEW {table} AS FROM {sql.parquet(*out.glob(f'{table}-*'))}")
        _write_network(con, out)
        return Build(id=new_id(), shards=shards, facts=_facts(con, travel, rules))


def _attach(con: sql.Connection, sources: Sequence[Source], folders: Mapping[str, Path]) -> None:
    """A view `read_<table>` over each kind of source file, with the number of its source."""
    for table, columns in SOURCE_TABLES.items():
        paths = {n: folders[source.id] / f"{table}.parquet" for n, source in enumerate(sources)}
        paths = {n: path for n, path in paths.items() if table in TABLES_OF[sources[n].kind]}
        if paths:
            con.execute(f"""
                CREATE VIEW read_{table} AS
                SELECT *, {list(paths)}[CAST(file_index AS INTEGER) + 1] AS source
                FROM {sql.parquet(*paths.values())}""")
        else:
            con.execute(f"CREATE TABLE read_{table} ({columns}, source INTEGER)")


def _respell(con: sql.Connection, sources: Sequence[Source], rules: Rules) -> None:
    """Create `stations`, `stops` and `official`, and the view `rows`, all in one spelling."""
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

    places = con.sql("FROM read_places ORDER BY source").df()
    found = network.resolve(places, listed, lines, rules)
    totals = totals.assign(line=totals.line.replace(lines))
    newest = totals.source == totals.groupby("line", dropna=False).source.transform("max")
    for table, frame, columns in (
        ("stations", found.stations, "station TEXT, name TEXT, lat DOUBLE, lon DOUBLE, zone TEXT, "
         "listed BOOLEAN, off_map BOOLEAN"),
        ("stops", found.stops, "line TEXT, course TEXT, position DOUBLE, station TEXT"),
        ("official", totals[newest][["line", "boardings"]], SOURCE_TABLES["totals"]),
    ):  # fmt: skip
        con.register("frame", frame)
        con.execute(f"CREATE TABLE {table} ({columns}); INSERT INTO {table} BY NAME FROM frame")

    replaced, joins = ["source AS source"], ""
    for column, changes in (
        ("origin", found.aliases), ("destination", found.aliases), ("line", lines), ("rider_type", types)
    ):  # fmt: skip
        if changes:
            con.register(f"{column}s", pd.DataFrame(changes.items(), columns=["was", "becomes"]))
            replaced.append(f"coalesce({column}s.becomes, {column}) AS {column}")
            joins += f" LEFT JOIN {column}s ON {column}s.was = {column}"
    hourly = sql.one_of("source", (n for n, source in enumerate(sources) if source.hourly))
    con.execute(f"""
        CREATE VIEW rows AS SELECT read_rows.* REPLACE ({", ".join(replaced)}), {hourly} AS hourly
        FROM read_rows{joins}""")


def _one_spelling(rows: pd.Series) -> dict[str, str]:
    """Names that differ only in case, width or spacing give way to the one that most rows use."""
    usual: dict[str, str] = {}
    for name in rows.sort_index().sort_values(ascending=False, kind="stable").index:
        usual.setdefault(_loose(name), name)
    return {name: usual[_loose(name)] for name in rows.index if usual[_loose(name)] != name}


def _loose(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def _write_network(con: sql.Connection, out: Path) -> None:
    con.execute("""
        CREATE TABLE counted AS
        SELECT stations.*, coalesce(boardings, 0) AS boardings, coalesce(alightings, 0) AS alightings
        FROM stations
        LEFT JOIN (SELECT origin AS station, count(*) AS boardings FROM rides GROUP BY 1) USING (station)
        LEFT JOIN (SELECT destination AS station, count(*) AS alightings FROM rides GROUP BY 1)
            USING (station)
        WHERE listed OR boardings > 0 OR alightings > 0""")
    sql.write_parquet(con, "FROM counted ORDER BY station", out / "stations.parquet")
    sql.write_parquet(con, "FROM stops ORDER BY ALL", out / "stops.parquet")
    sql.write_parquet(con, "FROM official ORDER BY line", out / "official.parquet")


def _facts(con: sql.Connection, travel: Sequence[Source], rules: Rules) -> Facts:
    day = days.service_day("start", rules.day_start)
    counts = con.execute(f"""
        SELECT count(*) AS rides, count(card) AS with_card, count(destination) AS with_destination,
               coalesce(count_if(inferred), 0) AS inferred,
               min({day}) AS first_day, max({day}) AS last_day
        FROM rides""")
    facts = dict(
        zip([column[0] for column in counts.description], counts.fetchall()[0], strict=True)
    )
    for field, column in (("rider_types", "rider_type"), ("lines", "line")):
        query = f"SELECT {column} FROM rides WHERE {column} NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
        facts[field] = [value for (value,) in con.execute(query).fetchall()]
    aside = dict(con.execute("SELECT reason, count(*) FROM set_aside GROUP BY 1").fetchall())
    (located,) = sql.row(con, "SELECT count(lat) FROM counted WHERE boardings + alightings > 0")
    return Facts(
        **facts,
        hourly=any(source.hourly for source in travel),
        located_stations=located,
        rows_kept=sum(source.rows for source in travel) - sum(aside.values()),
        set_aside={reason: aside[reason] for reason in reasons.EXPLANATIONS if reason in aside},
    )
