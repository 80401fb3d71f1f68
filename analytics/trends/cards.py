"""Cards month by month: which are new, kept, returned and lost, and how long each cohort stays."""

import pandas as pd
import pyarrow as pa

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.selection import Selection
from ridelens.data.store.dataset import Dataset


def count_cards(dataset: Dataset, shard: int, where: str) -> dict[str, pa.Table]:
    """Cards by the month of their first ride, by each month in which they ride, and by whether they
    rode in the month before that. Months are counted from the year 0."""
    with dataset.connect(shard) as con:
        found = con.sql(f"""
            SELECT cohort, month, is_kept, count(*) AS cards
            FROM (SELECT month, min(month) OVER own AS cohort,
                         coalesce(lag(month) OVER own = month - 1, false) AS is_kept
                  FROM (SELECT DISTINCT card, 12 * year(day) + month(day) - 1 AS month
                        FROM rides WHERE card IS NOT NULL AND {where})
                  WINDOW own AS (PARTITION BY card ORDER BY month))
            GROUP BY ALL""")
        return {"cards": found.to_arrow_table()}


@cached
def _counted(selection: Selection) -> pd.DataFrame:
    """A card is new only once, so rides before the period count too. Stray dates do not."""
    source = selection.source
    assert source.span
    within = selection.changed(from_date=source.span[0], to_date=source.span[1]).filters
    job = ShardedJob(
        "Following cards by month", count_cards, source.dataset, (within.where(source.dataset),)
    )
    rows = Rows(source.dataset, source=job, table="cards")
    return source.dataset.select(
        f"SELECT cohort, month, is_kept, sum(cards)::BIGINT AS cards FROM {rows.sql()} GROUP BY ALL"
    )


def _as_months(numbers: pd.Index) -> pd.Index:
    return pd.Index([f"{number // 12}-{number % 12 + 1:02d}" for number in numbers], dtype="str")


def by_month(selection: Selection) -> pd.DataFrame:
    """month, cards, new, kept, returned, lost."""
    rows = _counted(selection.changed(from_date=None, to_date=None))

    def cards(which: pd.Series) -> pd.Series:
        return (rows.cards * which).groupby(rows.month).sum()

    every, new, kept = (
        rows.groupby("month").cards.sum(),
        cards(rows.cohort == rows.month),
        cards(rows.is_kept),
    )
    before = every.reindex(every.index - 1, fill_value=0).to_numpy()
    columns = {
        "cards": every,
        "new": new,
        "kept": kept,
        "returned": every - new - kept,
        "lost": before - kept,
    }
    return pd.DataFrame(columns).set_axis(_as_months(every.index)).reset_index(names="month")


def retention(selection: Selection) -> pd.DataFrame:
    """cohort, month, months_later, cards, share."""
    cells = (
        _counted(selection.changed(from_date=None, to_date=None))
        .groupby(["cohort", "month"])
        .cards.sum()
    )
    grid = cells.unstack(fill_value=0).stack()
    cohort, month = (grid.index.get_level_values(name) for name in ("cohort", "month"))
    first = cells.reindex(pd.MultiIndex.from_arrays([cohort, cohort])).to_numpy()
    rows = pd.DataFrame({
        "cohort": _as_months(cohort), "month": _as_months(month), "months_later": month - cohort,
        "cards": grid.to_numpy(), "share": grid.to_numpy() / first,
    })  # fmt: skip
    return rows[rows.months_later >= 0].reset_index(drop=True)
