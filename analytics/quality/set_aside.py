"""The rows that were set aside, as their files wrote them."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.data import reasons, sql
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Source, ride_sources

HIDDEN = "••••••"
"""Shown in place of a card id."""
ROWS_A_REASON = 3
EVERY_ROW = "FROM set_aside ORDER BY source, row"


def every_row(dataset: Dataset) -> pd.DataFrame:
    return _with_files(dataset, dataset.select(EVERY_ROW))


def without_cards(dataset: Dataset, query: str = EVERY_ROW) -> pd.DataFrame:
    rows, sources = dataset.select(query), ride_sources(dataset.manifest.loads)
    whole = rows[rows.cells.notna()]
    cells = [_hide_card(row.cells, sources[row.source]) for row in whole.itertuples()]
    rows["cells"] = pd.Series(cells, whole.index, "str")
    # Where cells have shifted, any column may hold the card.
    shifted = rows.columns.difference(["source", "row", "reason", "cells"])
    rows[shifted] = rows[shifted].mask(rows.reason == reasons.OVERFLOWING)
    return _with_files(dataset, rows.drop(columns="card"))


@cached
def first_rows(dataset: Dataset) -> pd.DataFrame:
    """A few for each reason, without cards."""
    each = (
        f"(FROM set_aside WHERE reason = {sql.literal(reason)} "
        f"ORDER BY source, row LIMIT {ROWS_A_REASON})"
        for reason in dataset.facts.set_aside
    )
    return without_cards(dataset, " UNION ALL ".join(each))


def _with_files(dataset: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    names = dict(enumerate(source.name for source in ride_sources(dataset.manifest.loads)))
    return rows.assign(source=rows.source.map(names)).rename(columns={"source": "file"})


def _hide_card(cells: str, source: Source) -> str:
    """In a row with surplus cells, the card may have shifted by as many places."""
    if not (column := source.columns.get("card")):
        return cells
    parts = cells.split(", ")
    first = source.header.index(column)
    last = first + max(len(parts) - len(source.header), 0)
    return ", ".join(HIDDEN if first <= at <= last else part for at, part in enumerate(parts))
