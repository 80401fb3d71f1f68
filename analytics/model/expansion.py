"""Weights that make the rides with a known end add up to the official boardings."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.data import official, sql
from ridelens.data.store.dataset import Dataset


@cached
def _compared(dataset: Dataset) -> official.Comparison:
    return _compared(dataset.whole) if dataset.sample else official.compare(dataset)


def weights(dataset: Dataset) -> pd.DataFrame:
    """line, recorded, with_end, official, weight: over the whole dataset, whatever the filters.

    weight = official / with_end. Lines with no total of their own share what is left of the
    network's total, if there is one; otherwise they have no official figure and a weight of 1.
    Empty if no total can be used.
    """
    lines = _compared(dataset).lines
    weight = (lines.official / lines.with_end.where(lines.with_end > 0)).astype(float)
    return lines.assign(weight=weight.fillna(1))


def applies(dataset: Dataset) -> bool:
    return not _compared(dataset).lines.empty


def notes(dataset: Dataset) -> list[str]:
    """Why any of the official totals is not used."""
    return _compared(dataset).notes


@cached
def weight(dataset: Dataset) -> str:
    """SQL for the weight of a ride, or of a trip by its first ride. Counted riders have none."""
    found = weights(dataset)
    if not applies(dataset):
        return "1::DOUBLE"
    lines = ", ".join(map(sql.literal, found.line.astype("str").fillna("")))
    return f"coalesce(({found.weight.tolist()}::DOUBLE[])[list_position([{lines}], coalesce(line, ''))], 1)"
