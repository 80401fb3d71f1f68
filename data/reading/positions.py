"""Whether a file's stops are stations, or only numbers along each line."""

from collections.abc import Mapping

import pandas as pd

from ridelens.data.errors import Question
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import meanings

ENOUGH_ROWS = 30


def are_positions(table: Table, columns: Mapping[str, str]) -> bool:
    """Yes if the column is named so or riders only ever travel upwards; asks if it may be."""
    column = columns.get("origin") or columns.get("station")
    if column is None:
        return False
    sample = table.sample
    stop = pd.to_numeric(sample[column], errors="coerce")
    if "position" in meanings(column) and stop.notna().mean() > 0.9:
        return True
    if stop.count() < max(ENOUGH_ROWS, 0.9 * len(stop)) or stop.quantile(0.99) > 200:
        return False
    if "line" not in columns:
        if "destination" not in columns or stop.nunique() < 10 or stop.min() > 1:
            return False
        last = pd.to_numeric(sample[columns["destination"]], errors="coerce")
        return bool(last.count() >= ENOUGH_ROWS and not (last < stop).any())

    lines = stop.groupby(sample[columns["line"]]).agg(["min", "max", "nunique"])
    from_the_start = lines["min"] <= 1 + (lines["max"] - lines["nunique"]).clip(0, 4)
    if (
        from_the_start.sum() < max(2, len(lines) / 2)
        or lines["nunique"].sum() < 1.5 * stop.nunique()
    ):
        return False
    a, b = lines.index[from_the_start][:2]
    raise Question(
        f"{table.name}: the stops of every line are numbered from the start. Is stop 2 of line {a} "
        f"the same place as stop 2 of line {b}?",
        "positions",
        {"true": "No: each line numbers its own stops", "false": "Yes: a number is one station"},
    )
