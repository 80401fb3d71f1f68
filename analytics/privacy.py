"""What is sent leaves out every flow or cell that fewer than five cards stand behind."""

from collections.abc import Mapping

import pandas as pd

from ridelens.analytics.cache import stage
from ridelens.analytics.rows import Rows
from ridelens.data import sql

LEAST_CARDS = 5
CARDS_BEHIND = "count(DISTINCT card) + count(*) FILTER (card IS NULL) AS behind"
"""A ride with no card id counts as a card of its own."""


class Cells:
    """How to tell the cards behind each row of a table.

    `keys` maps the table's columns to the SQL that gives them from each of the `sources`. With no
    sources, `keys` is the name of a column that counts the cards. `amount` is the column whose
    withheld sum is stated, in `noun`s.
    """

    def __init__(
        self, amount: str, noun: str, keys: Mapping[str, str] | str, *sources: Rows
    ) -> None:
        self.amount, self.noun, self.keys, self.sources = amount, noun, keys, sources

    def too_few(self, table: pd.DataFrame) -> pd.Series:
        if isinstance(self.keys, str):
            return table[self.keys].between(1, LEAST_CARDS - 1)
        counted = pd.concat(map(self.counted, self.sources))
        small = counted[counted.behind < LEAST_CARDS]
        return pd.Series(self._index(table).isin(self._index(small)), table.index)

    def counted(self, rows: Rows) -> pd.DataFrame:
        """The keys, and the cards `behind` each combination of them."""
        assert not isinstance(self.keys, str)
        return _count(
            rows, ", ".join(f'{value} AS "{column}"' for column, value in self.keys.items())
        )

    def _index(self, rows: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(rows[list(self.keys)].astype("str").fillna(""))


@stage
def _count(rows: Rows, keys: str) -> pd.DataFrame:
    return rows.dataset.select(f"""
        SELECT * EXCLUDE (card), {CARDS_BEHIND} FROM (SELECT {keys}, card FROM {rows.sql}) GROUP BY ALL""")


def by(*columns: str) -> dict[str, str]:
    """Keys whose columns have the same names in the table and in its source."""
    return {column: column for column in columns}


def looked_up(column: str, values: pd.Series) -> str:
    """SQL that turns a column of station ids into the values of a Series indexed by them."""
    ids = ", ".join(map(sql.literal, values.index))
    return f"[{', '.join(map(sql.literal, values))}][enum_code(CAST({column} AS ENUM({ids}))) + 1]"
