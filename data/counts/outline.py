"""A pivot table in outline form: one column of labels, in which times stand under their station."""

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.counts import sums
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import periods, values
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import meanings


def stations_by_row(
    con: sql.Connection, table: Table, columns: dict[str, str], options: CountOptions
) -> tuple[pd.DataFrame, str]:
    """For each row of a time: its station, and the row of the heading right above it. All other
    rows are subtotals. Also returns a note on what was taken for the stations."""
    rows = con.sql(f"""
        SELECT row, {values.label(table, columns["station"])} AS label,
               {values.whole_number(table, columns.get("level"))} AS level,
               regexp_matches(label, '{sums.PLAIN_TOTAL}') AS is_total
        FROM {table.source} WHERE label IS NOT NULL ORDER BY row""").df()
    timed = rows.label.isin(
        [text for text in rows.label.unique() if periods.read(text)[0].minute is not None]
    )
    if "level" in columns:
        # A station or a gate may be numbered like an hour.
        timed &= (rows.level == rows.level[timed].max()).fillna(False).astype(bool)
    heading = ~timed & ~rows.is_total
    if "level" not in columns:
        stacked = rows[heading & heading.shift(fill_value=False)]
        if len(stacked):
            raise InputError(
                f"{table.name}, row {stacked.row.iloc[0]:,}: this is a pivot table with subtotals "
                f"at several levels, and nothing says whether “{stacked.label.iloc[0]}” is a "
                "station. Export it in tabular form, with a column for the station and one for "
                "the time."
            )
        rows["level"] = 0
    heads = rows[heading].dropna(subset="level")
    level = _station_level(table, heads, options)
    # A heading at the stations' level, or above it, ends the station before it.
    opens = rows.label.where(rows.level == level, "").where(heading & (rows.level <= level))
    rows = rows.assign(station=opens.ffill().fillna(""), part=rows.row.where(heading).ffill())[
        timed
    ]
    if len(stray := rows[rows.station == ""]):
        raise InputError(
            f"{table.name}, row {stray.row.iloc[0]:,}: the time {stray.label.iloc[0]} stands under "
            "no station."
        )
    examples = words.listing(rows.station.unique(), 3)
    return rows[["row", "station", "part"]], f"Read as a pivot table of the stations {examples}."


def _station_level(table: Table, heads: pd.DataFrame, options: CountOptions) -> int:
    """Gates share their names from station to station; zones and lines say what they are."""
    levels = dict(list(heads.label.groupby(heads.level.astype(int))))
    if options.station_level is not None and options.station_level in levels:
        return options.station_level
    if len(levels) == 1:
        return next(iter(levels))

    def are_others(labels: pd.Series) -> bool:
        others = labels.map(lambda text: bool({"zone", "line", "vehicle"} & meanings(text)))
        return others.mean() > 0.5 or labels.duplicated().mean() > 0.2

    likely = [level for level, labels in levels.items() if not are_others(labels)]
    if len(likely) == 1 and options.station_level is None:
        return likely[0]
    raise Question(
        f"{table.name} is a pivot table with subtotals at several levels. Which are the stations?",
        "station_level",
        {str(level): words.listing(labels.unique(), 3) for level, labels in levels.items()},
    )
