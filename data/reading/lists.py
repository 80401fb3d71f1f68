"""The small tables that go with the rides: station lists and official totals."""

from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading import coordinates, values
from ridelens.data.reading.declarations import Plan, Reading


def read_stations(plan: Plan, folder: Path) -> Reading:
    """Write stations.parquet: a row per station, or per station and line."""
    table, columns = plan.table, plan.columns
    with sql.connect(folder.parent) as con:
        refuse_overflow(con, plan)
        values.check_whole(con, table, columns["station"])
        lat, lon, notes = coordinates.locate(con, table, columns)
        ids = ", ".join(
            f"{values.identifier(table, columns.get(role))} AS {role}"
            for role in ("station", "name", "zone", "parent", "line", "line_code", "course")
        )
        path = folder / "stations.parquet"
        rows = sql.write_parquet(
            con,
            f"""SELECT * EXCLUDE (caption) FROM (
                    SELECT row, {ids}, {lat} AS lat, {lon} AS lon,
                           {values.decimal(table, columns.get("position"))} AS position,
                           {values.is_caption(table)} AS caption
                    FROM {table.source})
                WHERE station IS NOT NULL AND NOT (caption AND lat IS NULL) ORDER BY row""",
            path,
        )
        listed, located = sql.row(
            con,
            f"""SELECT count(DISTINCT station), count(DISTINCT station) FILTER (lat NOT NULL)
                FROM {sql.parquet(path)}""",
        )
    if not rows:
        raise InputError(f"{table.name}: no row names a station in {columns['station']}.")
    if rows < table.rows:
        notes.append(f"{words.count(table.rows - rows, 'row')} named no station.")
    if located < listed:
        notes.append(f"{listed - located:,} of {words.count(listed, 'station')} lack coordinates.")
    return Reading(table.rows, notes=notes)


def read_totals(plan: Plan, folder: Path) -> Reading:
    """Write totals.parquet: official boardings by line. Rows of one line add up."""
    table, columns = plan.table, plan.columns
    line = values.identifier(table, columns.get("line"))
    with sql.connect(folder.parent) as con:
        refuse_overflow(con, plan)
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
    return Reading(table.rows)


def refuse_overflow(con: sql.Connection, plan: Plan) -> None:
    (row,) = sql.row(con, f"SELECT min(row) FROM {plan.table.source} WHERE overflowing")
    if row:
        raise InputError(
            f"{plan.table.name}, row {row:,}: it has more cells than the header's "
            f"{len(plan.table.header)}. A name that holds the separator needs quotation marks."
        )
