"""The roles in a table of tracks whose columns have no names that tell."""

import itertools

import pandas as pd

from ridelens.data import sql
from ridelens.data.reading.table import Table

ROWS = 5_000
FIRST_COLUMNS = 4
"""The id and the time are among these, and the coordinates come after them."""
LEAST_POINTS = 4
SMOOTH = 0.15
"""A coordinate's usual step, as a share of its spread. Numbers drawn by lot have about 0.3."""


def roles_by_values(table: Table) -> dict[str, str]:
    """An id that repeats, a time that rises with each of its rows, and two coordinates that move
    smoothly. Empty if the table has no such columns."""
    cells = ", ".join(map(table.cell, table.header))
    with sql.connect() as con:
        texts = con.sql(f"SELECT {cells} FROM {table.source} ORDER BY row LIMIT {ROWS}").df()
    texts = texts.set_axis(table.header, axis=1).astype("str")
    numbers = texts.apply(lambda c: pd.to_numeric(c.str.replace(",", "."), errors="coerce"))
    readings = []
    for (a, track), (b, time) in itertools.permutations(
        enumerate(texts.columns[:FIRST_COLUMNS]), 2
    ):
        ids, times = texts[track], numbers[time]
        if times.isna().all() and texts[time].str.contains(r"\d:\d\d:\d\d").all():
            times = texts[time].rank(method="dense")
        is_id = ids.nunique() * LEAST_POINTS <= len(ids) and not (numbers[track] % 1 > 0).any()
        if is_id and (times.groupby(ids).diff().dropna() > 0).mean() > 0.95:
            steps = _smooth_columns(numbers.iloc[:, max(a, b) + 1 :], ids, times)
            if len(steps) == 2:
                roles = dict(zip(("track", "time", "x", "y"), (track, time, *steps), strict=True))
                readings.append(((max(a, b), sum(steps.values())), roles))
    return min(readings, key=lambda reading: reading[0])[1] if readings else {}


def _smooth_columns(numbers: pd.DataFrame, ids: pd.Series, times: pd.Series) -> dict[str, float]:
    """The likeliest two, in order, with their usual steps. A second clock and a person's height
    are smooth too, so they come last."""
    spread = numbers.quantile(0.95) - numbers.quantile(0.05)
    steps = numbers.groupby(ids).diff().abs()
    usual = (steps.median() / spread)[spread > 0]
    smooth = list(usual.index[usual < SMOOTH])

    def is_doubtful(column: str) -> bool:
        return not steps[column].any() or numbers[column].corr(times) > 0.99999

    chosen = sorted(smooth, key=is_doubtful)[:2]
    return {column: float(usual[column]) for column in smooth if column in chosen}
