"""What 'a day' means where a service is sized: an average working day, unless the user says."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ridelens.analytics.engine.sending import GRAND_TOTAL, Cells, Cited, Follows, Total
from ridelens.analytics.model.selection import Selection
from ridelens.data import words

AS_SHOWN = "as_shown"
"""The column of a table that holds the page's figure for such a day."""


@dataclass(frozen=True)
class MeanDay:
    where: str
    """SQL for the rows that it is the mean of."""
    days: int
    """What their sum is divided by."""
    per: str
    """To follow an amount: 'a working day', 'a Saturday', 'on 3 Mar 2025', 'in all'."""
    note: str
    selection: Selection | None = None
    """Of the days that it is the mean of. A total has none."""

    @classmethod
    def of(cls, selection: Selection) -> "MeanDay":
        """Where no whole day is known, it stands for all the rows together."""
        if selection.source.grain == "typical":
            return cls("true", 1, f"a {selection.day}", "", selection)
        if not selection.filters.day_types:
            selection = selection.on_working_days() or selection
        if not selection.days:
            return cls("true", 1, "in all", "These are totals, since no whole day is known.")
        days = selection.changed(hours=(), lines=(), rider_types=())
        where = days.on_whole_days(days.rows).where
        if selection.days == 1:
            return cls(where, 1, f"on {words.date(selection.dates[0])}", "", selection)
        period = words.period(selection.dates[0], selection.dates[-1])
        note = f"Means over {words.count(selection.days, selection.day)}, {period}."
        return cls(where, selection.days, f"a {selection.day}", note, selection)

    def mean(self, amount: str) -> str:
        """SQL for the mean of an amount over rows that are grouped."""
        return f"coalesce(sum({amount}) FILTER ({self.where}), 0) / {self.days}"


def mean_day_cells(
    rule: Cells,
    people: Callable[[Any], pd.DataFrame],
    totals: tuple[Total, ...] = (GRAND_TOTAL,),
    column: str = AS_SHOWN,
) -> Cells:
    """The rule for a mean day's column, beside the `rule` for its table's totals. `people` counts
    those on the days of the mean apart from the rest, whom the two columns together give away."""
    return replace(
        rule,
        noun=f"daily {rule.noun}",
        amount=column,
        people=people,
        totals=totals,
        columns=(column,),
    )


def follows(table: str, keys: tuple[str, ...]) -> tuple[Follows, Follows]:
    """For rows that are drawn from a table which has such a column."""
    return Follows(table, keys), Follows(f"{table}.{AS_SHOWN}", keys)


def cite(table: str, rows: Any) -> tuple[Cited, Cited]:
    return Cited(table, rows), Cited(f"{table}.{AS_SHOWN}", rows)
