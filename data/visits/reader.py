"""A table of stop visits, or of the events at them, as one row for each call of a vehicle."""

from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.counts.amounts import doors
from ridelens.data.errors import InputError
from ridelens.data.reading import account, directions, lists, places, standards, times, values
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.survey import NO_NUMBER
from ridelens.data.writing import write_many

CALL = "trip, station, line, direction, position, day"
FIGURES = "time, scheduled, entries, exits, load"


def read_visits(plan: Plan, folder: Path) -> Reading:
    """Write visits.parquet and places.parquet."""
    table, columns, path = plan.table, plan.columns, folder / "visits.parquet"
    with sql.connect(folder.parent) as con:
        lists.refuse_misshapen(con, plan)
        reader = times.TimeReader(con, table, plan.options, plan.rules.timezone)
        when, spare = _times(reader, plan)
        rows = reader.rows(plan.order_hint)
        counts, used = _counts(con, plan)
        ids = {
            role: values.label(table, columns.get(role))
            for role in ("trip", "name", "line", "direction")
        }
        ids |= {
            "station": places.stop_of_trip(table, columns),
            "position": values.decimal(table, columns.get("position")),
        }
        cells = ", ".join(f"{value} AS {name}" for name, value in (ids | when | counts).items())
        con.execute(f"""
            CREATE TABLE counted AS SELECT row, {cells}, NULL::TEXT AS destination FROM {rows}
            WHERE NOT {values.is_caption(table)}""")
        _check(con, plan, used)
        notes = _leave_out(con)
        notes += _split_runs(con) if "position" in columns else []
        notes += _write(con, "event" in columns, path)
        places.write_counted(con, plan, folder / "places.parquet")
        reading = _account(con, sql.parquet(path), Reading(table.rows, notes=notes))
    reading.date_order, reading.from_utc = reader.order, reader.from_utc
    read = {*columns.values(), *used, *spare}
    reading.unused = tuple(column for column in table.header if column not in read)
    return reading


def _split_runs(con: sql.Connection) -> list[str]:
    """What a file calls a trip may be a vehicle's whole day, in which the positions start again
    and again. Each time that they fall to half or less, another trip begins."""
    run = "trip, line, direction, day"
    (split,) = sql.row(
        con,
        f"""UPDATE counted SET trip = trip || '/' || lap FROM (
                SELECT row AS own, 1 + count(*) FILTER (restarts) OVER so_far AS lap
                FROM (SELECT row, {run}, time, 2 * position <= lag(position) OVER so_far
                             AND position + 2 < lag(position) OVER so_far AS restarts
                      FROM counted SEMI JOIN (
                          SELECT hash({run}) AS twice FROM counted GROUP BY twice, position
                          HAVING max(time) - min(time) > INTERVAL 10 MINUTE) ON twice = hash({run})
                      WINDOW so_far AS (PARTITION BY {run} ORDER BY time, row))
                WINDOW so_far AS (PARTITION BY {run} ORDER BY time, row))
            WHERE row = own AND lap > 1""",
    )
    return (
        ["Where the positions of a trip start again, it is taken as the next trip."]
        if split
        else []
    )


def _write(con: sql.Connection, are_events: bool, path: Path) -> list[str]:
    """Several events make one call. A call that is there twice counts once."""
    figures = FIGURES
    if are_events:
        figures = """max(time) AS time, min(scheduled) AS scheduled, sum(entries) AS entries,
                     sum(exits) AS exits, max(load) AS load"""
    rows, kept = sql.row(
        con, f"SELECT count(*), count(DISTINCT hash({CALL}, {FIGURES})) FROM counted"
    )
    if are_events or kept < rows:
        calls = f"SELECT min(row) AS row, {CALL}, {figures} FROM counted GROUP BY ALL ORDER BY row"
        kept = sql.write_parquet(con, calls, path)
    else:
        write_many(con, f"SELECT row, {CALL}, {FIGURES} FROM counted", path)
    repeats = rows - kept
    note = f"{words.count(repeats, 'repeated row')} counted once."
    return [note] if repeats and not are_events else []


def _times(reader: times.TimeReader, plan: Plan) -> tuple[dict[str, str], list[str]]:
    """SQL for time, scheduled and day, and the columns that stand in where a time is blank, as a
    trip's last stop has no departure."""
    table, columns = plan.table, plan.columns
    standard = standards.of(table)
    listed = standard.roles.get("visits", {}).get("time", "").split() if standard else []
    alike = [
        c.name
        for c in plan.proposal.free("instant", "clock")
        if "time" in c.words and not c.words & {"trip", "measure"}
    ]
    spare = [c for c in ([*filter(None, map(table.find, listed))] or alike) if c != columns["time"]]
    spare = [c for c in spare if table.sample[c].replace("NA", None).notna().any()]

    def instant(column: str) -> str:
        return times.start_and_end(reader, {**columns, "time": column}, "time")[0].instant

    scheduled = instant(columns["scheduled"]) if "scheduled" in columns else "NULL::TIMESTAMP"
    day = reader.time(columns["date"], is_date=True).instant if "date" in columns else "NULL"
    actual = f"coalesce({', '.join(map(instant, [columns['time'], *spare]))})"
    # A call whose own time is unknown is placed by its schedule, and is neither late nor on time.
    time = f"coalesce({actual}, {scheduled})"
    scheduled = f"CASE WHEN {actual} NOT NULL THEN {scheduled} END"
    return {"time": time, "scheduled": scheduled, "day": f"CAST({day} AS DATE)"}, spare


def _counts(con: sql.Connection, plan: Plan) -> tuple[dict[str, str], list[str]]:
    """SQL for entries, exits and load, and the columns that they come from."""
    table, columns = plan.table, plan.columns
    own: dict[str, list[str]] = {
        role: doors(columns[role], table.header)
        for role in ("entries", "exits", "load", "count")
        if role in columns
    }
    used = [column for found in own.values() for column in found]
    number = values.riders(table, used) if used else str

    def total(role: str) -> str:
        cells = [number(table.cell(column)) for column in own.get(role, [])]
        return f"list_sum([{', '.join(cells)}]::DOUBLE[])" if len(cells) != 1 else cells[0]

    counts = {role: total(role) for role in ("entries", "exits", "load")}
    if "event" in columns:
        events = {"direction": columns["event"]}
        action, _ = directions.action(
            con, table, events, plan.options, f"{table.source} WHERE true"
        )
        for role, meant in (("entries", "'entry', 'boarding'"), ("exits", "'exit'")):
            counts[role] = (
                f"CASE WHEN ({action}) IN ({meant}) THEN coalesce({total('count')}, 1) ELSE 0 END::DOUBLE"
            )
    return counts, [column for column in used if column != columns.get("load")]


def _check(con: sql.Connection, plan: Plan, counts: list[str]) -> None:
    table = plan.table
    for column in counts:
        cell = f"nullif({table.cell(column)}, 'NA')"
        fault = sql.row(
            con,
            f"""SELECT row, {cell} FROM {table.source} WHERE NOT regexp_matches({cell}, '{NO_NUMBER}')
                   AND coalesce({values.riders(table, counts)(cell)}, -1) < 0
                   AND NOT {values.is_caption(table)} ORDER BY row LIMIT 1""",
        )
        if fault:
            raise InputError(
                f"{table.name}, row {fault[0]:,}: “{fault[1][:60]}” in {column} is not a number of riders."
            )
    rows, timed, row = sql.row(
        con, "SELECT count(*), count(time), min(row) FILTER (time IS NULL) FROM counted"
    )
    if 2 * timed <= rows:
        raise InputError(
            f"{table.name}, row {row or 1:,}: {plan.columns['time']} holds no date and time."
        )


def _leave_out(con: sql.Connection) -> list[str]:
    lacking = "FROM counted WHERE time IS NULL OR station IS NULL OR trip IS NULL"
    rows, entries = sql.row(con, f"SELECT count(*), coalesce(sum(entries), 0) {lacking}")
    con.execute(f"DELETE {lacking}")
    held = words.count(entries, "boarding")
    text = f"{words.count(rows, 'row')} with no trip, stop or time left out, with {held}."
    return [text] if rows else []


def _account(con: sql.Connection, visits: str, reading: Reading) -> Reading:
    day = "coalesce(day, time::DATE)"
    entries, exits, stops, trips, reading.first_day, reading.last_day = sql.row(
        con,
        f"""SELECT sum(entries), sum(exits), count(DISTINCT station), count(DISTINCT (trip, {day})),
                   min({day}), max({day}) FROM {visits}""",
    )
    by_hour = con.execute(
        f"SELECT hour(time), coalesce(sum(entries), 0) FROM {visits} GROUP BY 1"
    ).fetchall()
    counted = account.both_ways(
        entries or 0, exits, ("boarding", "boardings"), ("alighting", "alightings")
    )
    what = f"{counted} at {words.count(stops, 'stop')}, counted on {words.count(trips, 'vehicle trip')}"
    reading.account = account.sentence(what, reading.first_day, reading.last_day, dict(by_hour))
    return reading
