"""The four kinds of rider: regular in time, in place, in both or in neither."""

from typing import Literal, get_args

import pandas as pd

from ridelens.analytics.engine.jobs import ShardedJob
from ridelens.analytics.model.habits import density
from ridelens.analytics.model.needs import CARDS, MINUTES
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.trips import TripSettings
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset

RiderKind = Literal["both", "time", "place", "neither"]
KINDS: tuple[str, ...] = get_args(RiderKind)
LABELS = {
    "both": "Time and place",
    "time": "Time only",
    "place": "Place only",
    "neither": "Irregular",
}


class RegularitySettings(TripSettings):
    eps_minutes: int = setting(
        20,
        "Same time means within",
        "Trips that start this near to each other on the clock are at the same time (DBSCAN's Eps).",
        unit="minutes",
        low=0,
        high=density.MOST_EPS_MINUTES,
        step=5,
    )
    min_share: float = setting(
        0.5,
        "On more than this share of travel days",
        "A habit must show on more than this share of the working days on which the card travels.",
        low=0,
        high=0.95,
        step=0.05,
    )
    min_days: int = setting(
        4,
        "On at least",
        "A habit must show on this many working days (minPts).",
        unit="days",
        low=1,
        high=40,
    )
    frequent_rides: int = setting(
        4,
        "A usual ride is made more than",
        "Rarer rides that start and end next to a usual one are counted as that ride.",
        unit="times",
        low=1,
        high=20,
    )
    slip_stops: int = setting(
        1,
        "Early or late by",
        "How far off a tap may be and still be mended; 0 for no mending.",
        unit="stops",
        low=0,
        high=5,
    )

    def habit(self, days: str) -> str:
        """SQL for whether this number of days makes a habit."""
        return f"({days} >= {self.min_days} AND {days}::DOUBLE / travel_days > {self.min_share!r}::DOUBLE)"

    def is_habit(self, days: pd.Series, travel_days: pd.Series) -> pd.Series:
        """`habit`, for tallies in memory. Division rounds 3/5 to the same double as 0.6."""
        return (days >= self.min_days) & (days / travel_days > self.min_share)

    def with_kinds(self, tally: pd.DataFrame) -> pd.DataFrame:
        time, place = (
            self.is_habit(tally[days], tally.travel_days) for days in ("time_days", "place_days")
        )
        return tally.assign(kind=pd.Categorical.from_codes(2 * ~time + ~place, KINDS))

    @property
    def kind(self) -> str:
        """SQL for the kind of rider that made a trip."""
        time, place = self.habit("time_days"), self.habit("place_days")
        return f"""CASE WHEN {time} THEN CASE WHEN {place} THEN 'both' ELSE 'time' END
                        WHEN {place} THEN 'place' ELSE 'neither' END"""


def measured(dataset: Dataset, settings: RegularitySettings) -> ShardedJob:
    """Of the filters, only the period bears on who is regular. The others choose what is shown."""
    CARDS.check(dataset)
    MINUTES.check(dataset)
    s = settings
    asked = (
        (s.from_date, s.to_date),
        s.transfer_minutes,
        s.return_m,
        s.frequent_rides,
        s.slip_stops,
    )
    return ShardedJob("Looking for each card's habits", density.measure, dataset, asked)


def habits(dataset: Dataset, settings: RegularitySettings) -> Rows:
    """card, travel_days, time_days, place_days."""
    asked = measured(dataset, settings), settings.eps_minutes
    job = ShardedJob("Comparing each card's times", density.time_habits, dataset, asked)
    return Rows(dataset, source=job, table="cards")
