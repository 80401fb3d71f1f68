"""Loading the same rides in the other shapes that agencies give them, as whole processes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from benchmarks.bench import Bench
from ridelens.data import sql
from ridelens.data.store.workspace import new_id

RIDES = 3_000_000
ROUNDS = 3
ANALYSES = ("overview", "trips", "areas", "patterns", "regularity")
"""In this order, each finding what the last left."""
SPELLINGS = {
    "Day-first": "%d/%m/%Y %H:%M:%S",
    "AM/PM": "%-m/%-d/%Y %-I:%M:%S %p",
    "Millisecond": "%Y-%m-%d %H:%M:%S.%g",
}


def run(bench: Bench) -> None:
    for what, took, against, usual in chain(
        shapes(replace(bench, rides=RIDES)), one_more_day(bench)
    ):
        bench.report(what, f"{took:.1f} s, {took / usual:.2f} × {against}")


def _written(bench: Bench, name: str, query: str, options: str = "") -> Path:
    """The query reads the demo's `rides` and `stations`."""
    if not (path := bench.folder / f"{bench.rides}-{name}").exists():
        with sql.connect() as con:
            for table in ("rides", "stations"):
                file = sql.literal(bench.files / f"{table}.csv")
                con.execute(f"CREATE VIEW {table} AS FROM read_csv({file})")
            con.execute(f"COPY ({query}) TO {sql.literal(path)} (FORMAT csv, {options} HEADER)")
    return path


def _load(bench: Bench, path: Path) -> float:
    took, _ = bench.command("load", name := new_id(), "auto", path)
    bench.workspace.delete(name)
    return took


def _compared(
    bench: Bench, what: str, path: Path, against: str, usual: Path
) -> tuple[str, float, str, float]:
    """Of the pairs of loads, the one with the median ratio."""
    pairs = [(_load(bench, path), _load(bench, usual)) for _ in range(ROUNDS)]
    took, usually = sorted(pairs, key=lambda pair: pair[0] / pair[1])[ROUNDS // 2]
    return what, took, against, usually


def shapes(bench: Bench) -> Iterator[tuple[str, float, str, float]]:
    plain = _written(bench, "plain.csv", "FROM rides")
    for name, form in SPELLINGS.items():
        late = "to_milliseconds((hash(card, start) % 1000)::INTEGER)"
        query = f"""SELECT * REPLACE (strftime(start + {late}, '{form}') AS start,
                                      strftime("end" + {late}, '{form}') AS "end") FROM rides"""
        path = _written(bench, f"{name[:2]}.csv", query)
        yield _compared(bench, f"{name} times", path, "ISO times", plain)

    located = """
        SELECT rides.* EXCLUDE (origin, destination),
               a.lat AS start_lat, a.lon AS start_lon, b.lat AS end_lat, b.lon AS end_lon
        FROM rides JOIN (SELECT DISTINCT station, lat, lon FROM stations) a ON origin = a.station
        LEFT JOIN (SELECT DISTINCT station, lat, lon FROM stations) b ON destination = b.station"""
    scattered = ", ".join(
        f"round({end}_{axis} + (hash(card, start, '{end}{axis}') % 1000) / 2e6, 6) AS {end}_{axis}"
        for end in ("start", "end")
        for axis in ("lat", "lon")
    )
    path = _written(bench, "located.csv", f"SELECT * REPLACE ({scattered}) FROM ({located})")
    yield _compared(bench, "Coordinates without stops", path, "named stops", plain)

    later = "to_days((DATE '2025-01-01' + (hash(card, start) % 365)::INT - start::DATE)::INT)"
    year = f'SELECT * REPLACE (start + {later} AS start, "end" + {later} AS "end") FROM rides'
    year += " WHERE start NOT NULL"
    days = _written(
        bench, "days", f"SELECT *, start::DATE AS day FROM ({year})", "PARTITION_BY day,"
    )
    for part in list(days.glob("day=*/*.csv")):
        part.rename(days / f"{part.parent.name[4:]}.csv")
        part.parent.rmdir()
    yield _compared(bench, "365 files", days, "one file", _written(bench, "year.csv", year))


def one_more_day(bench: Bench) -> Iterator[tuple[str, float, str, float]]:
    """The day that follows the last, and shares its first hours with the rides of the night."""
    day = """
        SELECT * REPLACE (start + INTERVAL 7 DAY AS start, "end" + INTERVAL 7 DAY AS "end")
        FROM rides WHERE start::DATE = (SELECT max(start)::DATE - 7 FROM rides)"""
    path, name = _written(bench, "next-day.csv", day), new_id()
    bench.command("load", name, "auto", bench.files)
    afresh = [bench.command("run", name, analysis)[0] for analysis in ANALYSES]
    took, _ = bench.command("load", name, "auto", path)
    yield f"One more day onto {bench.rides:,} rides", took, "that day alone", _load(bench, path)
    for analysis, usual in zip(ANALYSES, afresh, strict=True):
        yield (
            f"Then {analysis}",
            bench.command("run", name, analysis)[0],
            "the same before the day",
            usual,
        )
    bench.workspace.delete(name)
