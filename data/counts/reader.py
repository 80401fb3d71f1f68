"""A table of counts or flows, long, wide or pivoted, as one row for each place and time."""

from pathlib import Path
from typing import cast

from ridelens.data import sql, words
from ridelens.data.counts import (
    accounts,
    amounts,
    cells,
    clocks,
    labelling,
    meters,
    spans,
    sums,
    telling,
    writing,
)
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import lists, one_table, places, values
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.vocabulary import side

MOST_LEFT_OUT = 0.8


def read_counts(plan: Plan, folder: Path) -> Reading:
    """Write counts.parquet or flows.parquet, and places.parquet."""
    table, columns, options = plan.table, plan.columns, cast(CountOptions, plan.options)
    with sql.connect(folder.parent) as con:
        con.execute("SET preserve_insertion_order = false")
        lists.refuse_misshapen(con, plan)
        _refuse_several_readings(plan)
        titles = one_table.later_titles(con, table)
        for row, title in titles.items():
            if side(title) and "direction" not in columns:
                one_table.refuse(table, row)
        for role in {"station", "origin", "destination"} & columns.keys():
            values.check_whole(con, table, columns[role])
        when = clocks.read_clocks(con, plan, options, amounts.of(plan), folder)
        others = telling.other_labels(plan, when.amounts)
        notes = labelling.label_rows(con, plan, when, others)
        notes += cells.take_numbers(con, plan, when)
        notes += _leave_out_totals(con, plan)
        spans.widen(con, plan)
        apart, repeats = telling.tell_apart(con, plan, others)
        are_meters = plan.kind == "counts" and meters.are_running(con, table.name, options.running)
        if are_meters:
            notes.append(meters.NOTE)
        else:
            # A row that has no number is one rider, and twins are two.
            if repeats and when.amounts:
                try:
                    notes += sums.drop_repeats(con, table.name, options)
                except Question:
                    # The title may be all that tells the two numbers apart.
                    if titles:
                        one_table.refuse(table, min(titles))
                    raise
            notes += sums.drop_hidden_totals(con)
            sums.refuse_hidden_totals(con, table.name)
            notes += spans.move_nights(con) if when.clock_apart else []
        if apart:
            notes.append(f"Riders in rows that differ in {words.listing(apart)} are added up.")
        path = folder / f"{plan.kind}.parquet"
        notes += writing.write(con, plan, are_meters, path)
        places.write_counted(con, plan, folder / "places.parquet")
        reading = Reading(table.rows, date_order=when.order, notes=notes, from_utc=when.from_utc)
        accounts.describe(con, plan, path, reading)
    used = {*columns.values(), *(amount.column for amount in when.amounts), *apart}
    reading.unused = tuple(column for column in table.header if column not in used)
    return reading


def _refuse_several_readings(plan: Plan) -> None:
    """Only the first of the times in a row would be read."""
    table = plan.table
    written = dict(zip(table.header, table.preamble[-1] if table.preamble else (), strict=False))
    for name in filter(None, map(plan.columns.get, ("date", "time"))):
        cells = table.sample[name].dropna()
        for twin in (other for other in written if written[other] == written.get(name)):
            if (table.sample[twin][cells.index].fillna(cells) != cells).any():
                raise InputError(
                    f"{table.name} has several columns called {written[name]}, so a row holds "
                    "several readings or tables. Save it with one reading to a row."
                )


def _leave_out_totals(con: sql.Connection, plan: Plan) -> list[str]:
    table = plan.table
    if not sql.row(con, "FROM counted LIMIT 1"):
        raise InputError(f"{table.name} has no row with a station, a time and a number.")
    (left_out,) = sql.row(con, f"SELECT {table.rows} - count(*) FROM labelled WHERE NOT is_sum")
    is_meant = "level" in plan.columns or cast(CountOptions, plan.options).only_rows
    if left_out > MOST_LEFT_OUT * table.rows and not is_meant:
        raise InputError(
            f"{table.name}: {left_out:,} of its {table.rows:,} rows are totals, or lack a "
            "station or a time. Check which column has which role."
        )
    left_out += sums.drop_total_stations(con)
    note = f"{words.count(left_out, 'row')} of totals, or with no station or time, left out."
    return [note] if left_out else []
