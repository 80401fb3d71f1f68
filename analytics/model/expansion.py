"""Weights that make the rides with a known end add up to the official boardings."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.data import sql
from ridelens.data.store.dataset import Dataset


@cached
def weights(dataset: Dataset) -> pd.DataFrame:
    """line, recorded, with_end, official, weight: over the whole dataset, whatever the filters.

    weight = official / with_end. Lines with no total of their own share what is left of the
    network's total, if there is one; otherwise they have no official figure and a weight of 1.
    """
    official = dataset.select("FROM official")
    total = dataset.rules.official_total or official[official.line.isna()].boardings.sum()
    if official.empty and not total:
        return pd.DataFrame(columns=["line", "recorded", "with_end", "official", "weight"])
    lines = dataset.select("""
        SELECT line, coalesce(recorded, 0) AS recorded, coalesce(with_end, 0) AS with_end,
               CAST(boardings AS DOUBLE) AS official
        FROM (SELECT line, count(*) AS recorded, count(destination) AS with_end FROM rides GROUP BY 1)
        FULL JOIN (FROM official WHERE line IS NOT NULL) USING (line) ORDER BY line""")
    rest, left = lines.official.isna(), total - lines.official.sum()
    if left > 0 and (known := lines.with_end[rest].sum() or lines.recorded[rest].sum()):
        basis = lines.with_end if lines.with_end[rest].any() else lines.recorded
        lines.loc[rest, "official"] = left * basis[rest] / known
    return lines.assign(
        weight=(lines.official / lines.with_end.where(lines.with_end > 0)).fillna(1)
    )


def applies(dataset: Dataset) -> bool:
    return bool(weights(dataset).official.notna().any())


def weight(dataset: Dataset) -> str:
    """SQL for the weight of a ride, or of a trip by its first ride."""
    found = weights(dataset)
    if not applies(dataset):
        return "1::DOUBLE"
    lines = ", ".join(map(sql.literal, found.line.astype("str").fillna("")))
    return f"coalesce(({found.weight.tolist()}::DOUBLE[])[list_position([{lines}], coalesce(line, ''))], 1)"
