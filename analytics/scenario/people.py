"""The people behind a scenario's tables, for sending. A row rests on all who board there, and on those of
them whom the change touches."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ridelens.analytics.model.loads.carried import Carried, cell_of
from ridelens.analytics.model.loads.routed import Routed
from ridelens.analytics.scenario.today import district_of
from ridelens.data.store.dataset import Dataset


def boarding(carried: Carried, cells: pd.DataFrame) -> pd.DataFrame:
    """`Carried.boarders`, in these cells."""
    rows = carried.boarders()
    return rows[pd.Index(cell_of(rows)).isin(cell_of(cells))]


def of_closure(routed: Routed, cells: pd.DataFrame, closed: tuple[str, ...]) -> pd.DataFrame:
    """A closed station's riders, where they board today and where they would."""
    now, moved = (boarding(own, cells) for own in routed.of_closed(closed))
    return pd.concat([now, moved[~moved.origin.isin(now.origin)]])


def by(dataset: Dataset, rows: pd.DataFrame, key: str) -> pd.DataFrame:
    rows = rows.assign(
        station=rows.origin, district=rows.origin.map(district_of(dataset)).astype("str")
    )
    return _people(rows, rows[key]).reset_index(name="people")


def _people(rows: pd.DataFrame, group: pd.Series) -> pd.Series:
    has_card, keys = rows.card.to_numpy() > 0, group.to_numpy(object)
    cards = rows.card[has_card].groupby(keys[has_card]).nunique()
    return cards.add(
        rows.riders[~has_card].groupby(keys[~has_card]).sum(), fill_value=0
    ).rename_axis(group.name)


@dataclass(frozen=True)
class Touched:
    rows: Callable[[], pd.DataFrame]

    def people(self) -> float:
        rows = self.rows()
        return float(_people(rows, rows.card * 0).sum())
