"""The small tables that go with the rides: station lists and official totals."""

import shutil
from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading import coordinates, gtfs, one_table, values
from ridelens.data.reading.declarations import Plan, Reading


def read_stations(plan: Plan, folder: Path) -> Reading:
    """Write stations.parquet: a row per station, or per station and line."""
    table, columns = plan.table, plan.columns
    if is_feed := gtfs.is_staged(table.header):
        # GTFS says what each column is, however its values look.
        roles = set(plan.declaration.roles) - plan.proposal.given
        columns = columns | {column: column for column in table.header if column in roles}
    agency, valid_from = (
        table.cell(table.find(column) if is_feed else None) for column in ("agency", "valid_from")
    )
    with sql.connect(folder.parent) as con:
        refuse_misshapen(con, plan)
        values.check_whole(con, table, columns["station"])
        lat, lon, notes = coordinates.locate(con, plan)
        ids = {
            role: values.identifier(table, columns.get(role))
            for role in ("station", "name", "zone", "parent", "line", "line_code", "course", "code")
        }
        ids["station"] = f"coalesce({ids['station']}, {ids['code']})"
        path = folder / "stations.parquet"
        rows = sql.write_parquet(
            con,
            f"""SELECT row, station, name, zone, parent, line, line_code, course, lat, lon, position,
                       code, agency, valid_from
                FROM (SELECT row, {", ".join(f"{cell} AS {role}" for role, cell in ids.items())},
                             {lat} AS lat, {lon} AS lon, {values.is_caption(table)} AS caption,
                             {values.decimal(table, columns.get("position"))} AS position,
                             {agency} AS agency,
                             try_strptime({valid_from}, '%Y%m%d')::DATE AS valid_from
                      FROM {table.source})
                WHERE station IS NOT NULL AND NOT (caption AND lat IS NULL) ORDER BY row""",
            path,
        )
        listed, located, lines = sql.row(
            con,
            f"""SELECT count(DISTINCT place), count(DISTINCT place) FILTER (lat NOT NULL),
                       count(DISTINCT line)
                FROM (SELECT *, coalesce(parent, station) AS place FROM {sql.parquet(path)})""",
        )
    if not rows:
        raise InputError(f"{table.name}: no row names a station in {columns['station']}.")
    if rows < table.rows:
        notes.append(f"{words.count(table.rows - rows, 'row')} named no station.")
    account = _stations_account(listed, located, lines)
    if table.timetable:
        shutil.copytree(table.timetable, folder, dirs_exist_ok=True)
        with sql.connect() as con:
            (trips,) = sql.row(con, f"SELECT count(*) FROM {sql.parquet(folder / 'trips.parquet')}")
        account += f" Its timetable has {words.count(trips, 'trip')}."
    if is_feed:
        return Reading(table.rows, notes=notes, account=f"A GTFS feed of {account}", unused=())
    return Reading(table.rows, notes=notes, account=account)


def _stations_account(listed: int, located: int, lines: int) -> str:
    on_lines = f" on {words.count(lines, 'line')}" if lines else ""
    placed = f"{listed - located:,} of them without"
    if located == listed:
        placed = "all with" if listed > 1 else "with"
    elif not located:
        placed = "without"
    return f"{words.count(listed, 'station')}{on_lines}, {placed} coordinates."


def read_totals(plan: Plan, folder: Path) -> Reading:
    """Write totals.parquet: official boardings by line. Rows of one line add up."""
    table, columns = plan.table, plan.columns
    line = values.identifier(table, columns.get("line"))
    with sql.connect(folder.parent) as con:
        refuse_misshapen(con, plan)
        con.execute(f"""
            CREATE TABLE counted AS
            SELECT row, {line} AS line, {table.cell(columns["boardings"])} AS written,
                   {values.whole_number(table, columns["boardings"])} AS boardings,
                   {values.is_caption(table)} OR ({"line" in columns} AND {line} IS NULL) AS is_sum
            FROM {table.source} WHERE written IS NOT NULL;
            DELETE FROM counted WHERE is_sum AND EXISTS (FROM counted WHERE NOT is_sum)""")
        bad = sql.row(
            con, "SELECT row, written FROM counted WHERE coalesce(boardings, -1) < 0 ORDER BY row"
        )
        if bad:
            raise InputError(
                f"{table.name}, row {bad[0]:,}: “{bad[1]}” is not a number of boardings."
            )
        sql.write_parquet(
            con,
            """SELECT CASE WHEN NOT is_sum THEN line END AS line,
                      CAST(sum(boardings) AS BIGINT) AS boardings FROM counted GROUP BY 1""",
            folder / "totals.parquet",
        )
        total, lines = sql.row(
            con, "SELECT sum(boardings), count(DISTINCT line) FILTER (NOT is_sum) FROM counted"
        )
    if total is None:
        raise InputError(f"{table.name}: no row has a number in {columns['boardings']}.")
    where = words.count(lines, "line") if lines else "the whole network"
    return Reading(table.rows, account=f"{words.count(total, 'official boarding')} on {where}.")


def refuse_misshapen(con: sql.Connection, plan: Plan) -> None:
    """Refuse rows that do not belong under the header."""
    one_table.check(con, plan.table)
    (row,) = sql.row(con, f"SELECT min(row) FROM {plan.table.source} WHERE overflowing")
    if row:
        raise InputError(
            f"{plan.table.name}, row {row:,}: it has more cells than the header's "
            f"{len(plan.table.header)}. A name that holds the separator needs quotation marks."
        )
