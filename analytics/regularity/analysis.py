from dataclasses import replace
from typing import Literal, get_args

import pandas as pd

from ridelens.analytics.analysis import CARDS, MINUTES, RIDES, Analysis, lazy, table
from ridelens.analytics.cache import stage
from ridelens.analytics.privacy import Cells
from ridelens.analytics.regularity import density
from ridelens.analytics.rows import PerCard, Rows, Tally, count, days_with_rides
from ridelens.analytics.shards import Work
from ridelens.analytics.trips import timeline
from ridelens.analytics.trips.analysis import TripSettings
from ridelens.data import sql, words
from ridelens.data.days import WORKING_DAYS
from ridelens.data.errors import CannotAnswer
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
CURVE_EPS = (5, 10, 20, 30, 45, 60)
CURVE_SHARES = tuple(step / 10 for step in range(10))
TOP_DESTINATIONS = 8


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


def measured(dataset: Dataset, settings: RegularitySettings) -> Work:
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
    return Work("Looking for each card's habits", density.measure, dataset, asked)


def habits(dataset: Dataset, settings: RegularitySettings) -> Rows:
    """card, travel_days, time_days, place_days."""
    asked = measured(dataset, settings), settings.eps_minutes
    work = Work("Comparing each card's times", density.time_habits, dataset, asked)
    return Rows(dataset, work=work, table="cards")


@stage
def usual_places(trips: Rows, cards: Rows) -> pd.DataFrame:
    """Cards by half of the day, side and station, and by the days of their firmest pair there."""
    sides = " UNION ALL ".join(
        f"""SELECT hour < 12 AS morning, '{side}' AS side, mended_{side} AS station, card,
                   max(pair_days) AS pair_days
            FROM {trips.sql} WHERE pair_days > 0 GROUP BY ALL"""
        for side in ("origin", "destination")
    )
    tally = trips.scan(f"""
        SELECT CASE WHEN morning THEN 'morning' ELSE 'evening' END AS half, side, station,
               travel_days, pair_days, count(*) AS cards
        FROM ({sides}) JOIN {cards.sql} USING (card) GROUP BY ALL""")
    return tally.astype(dict.fromkeys(["half", "side", "station"], "category"))


class Regularity(Analysis[RegularitySettings]):
    """Riders who travel at the same time, or between the same stations, on most working days."""

    name = "regularity"
    title = "Regular riders"
    settings_class = RegularitySettings
    needs = (RIDES, CARDS, MINUTES)
    private = ("cards",)

    @property
    def finding(self) -> str:
        if self.working_days < self.settings.min_days:
            return (
                f"Too short to tell: this period has {words.count(self.working_days, 'working day')} "
                f"with trips, and a habit needs {self.settings.min_days}."
            )
        kinds = (self.unsent or self).summary.set_index("kind")
        regular = kinds.drop("neither").sum()
        return (
            f"{words.percent(regular.card_share)} of {words.count(kinds.cards.sum(), 'working-day rider')} "
            f"are regular in time, place or both, and they make {words.percent(regular.trip_share)} "
            "of the trips."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        if unknown := count(self._trips, "destination IS NULL"):
            notes.append(
                f"{words.count(unknown, 'trip')} with no destination can be regular in time only."
            )
        if self.settings.min_days <= self.working_days < 2 * self.settings.min_days:
            notes.insert(
                0, f"With only {self.working_days} working days, many habits cannot show yet."
            )
        if not self.dataset.holidays:
            notes.append(
                "No public holidays are set for this period; they are under Rules on the Data page."
            )
        return notes

    @lazy
    def working_days(self) -> int:
        period = self.settings.filters.changed(
            day_types=WORKING_DAYS, hours=(), rider_types=(), lines=()
        )
        return len(days_with_rides(self.dataset, period.where()))

    @lazy
    def _trips(self) -> Rows:
        return Rows(
            self.dataset, self.settings.where(), measured(self.dataset, self.settings), "trips"
        )

    def _with_habits(self, rows: Rows) -> Rows:
        return Rows(self.dataset, work=PerCard(rows, habits(self.dataset, self.settings)))

    @lazy
    def trips(self) -> Rows:
        """Working-day trips within the filters, each with its card's habits."""
        return self._with_habits(self._trips)

    @lazy
    def _cards(self) -> Rows:
        """The cards that make `trips`, with their habits, and as `n` the number that they make."""
        return self._with_habits(Rows(self.dataset, work=Tally(self._trips, ("card",))))

    @lazy
    def _tally(self) -> pd.DataFrame:
        """A few thousand rows, from which any `min_days` and `min_share` give their kinds."""
        tally = self._cards.select(
            "travel_days, time_days, place_days, count(*) AS cards, sum(n)::BIGINT AS trips"
        )
        if tally.empty:
            raise CannotAnswer("No trips on working days are left with these filters.")
        return tally

    def cells(self) -> dict[str, Cells]:
        kind = self.settings.kind
        counted = ("summary", "by_travel_days", "places", "over_share", "over_eps")
        return {
            **dict.fromkeys(counted, Cells("cards", "rider", "cards")),
            "hours": Cells("trips", "trip", {"kind": kind, "hour": "hour"}, self.trips),
            "irregular": Cells(
                "trips",
                "trip",
                {"day": "day", "station": "destination"},
                self.trips.only(f"{kind} = 'neither'"),
            ),
        }

    @table
    def cards(self) -> pd.DataFrame:
        """card, kind, travel_days, time_days and place_days (the days of its strongest habit)."""
        return self.dataset.select(f"""
            SELECT id AS card, {self.settings.kind} AS kind, travel_days, time_days, place_days
            FROM {self._cards.sql} JOIN {timeline.work(self.dataset).sql("cards")} USING (card)
            ORDER BY ALL""")

    @table
    def summary(self) -> pd.DataFrame:
        """kind (`both`, `time`, `place`, `neither`), cards, trips, card_share, trip_share. Only
        working days count."""
        kinds = (
            self.settings.with_kinds(self._tally)
            .groupby("kind", observed=False)[["cards", "trips"]]
            .sum()
        )
        shares = kinds / kinds.sum()
        return kinds.assign(card_share=shares.cards, trip_share=shares.trips).reset_index()

    @table
    def by_travel_days(self) -> pd.DataFrame:
        """travel_days, kind, cards, trips."""
        by = self.settings.with_kinds(self._tally).groupby(["travel_days", "kind"], as_index=False)
        return by[["cards", "trips"]].sum()

    @table
    def hours(self) -> pd.DataFrame:
        """kind, hour, trips."""
        tally = self.trips.select("travel_days, time_days, place_days, hour, count(*) AS trips")
        return self.settings.with_kinds(tally).groupby(["kind", "hour"], as_index=False).trips.sum()

    @table
    def places(self) -> pd.DataFrame:
        """half (`morning`, until noon, or `evening`), side (`origin` or `destination`), station,
        cards, station_name: where riders who are regular in place start and end their usual trips."""
        tally = usual_places(self._trips, replace(self._trips, where="true", table="cards"))
        usual = tally[self.settings.is_habit(tally.pair_days, tally.travel_days)]
        places = usual.groupby(["half", "side", "station"], as_index=False).cards.sum()
        places = places.astype(dict.fromkeys(["half", "side", "station"], "str"))
        return self.named(
            places.sort_values(["cards", "station"], ascending=[False, True], ignore_index=True),
            "station",
        )

    @table
    def irregular(self) -> pd.DataFrame:
        """day, station, trips, station_name: irregular riders' top destinations, day by day."""

        def irregular(trips: Rows, keys: str) -> pd.DataFrame:
            tally = trips.select(
                f"{keys}, travel_days, greatest(time_days, place_days) AS best, count(*) AS trips"
            )
            return tally[~self.settings.is_habit(tally.best, tally.travel_days)]

        everywhere = irregular(self.trips, "destination AS station")
        top = sorted(everywhere.groupby("station").trips.sum().nlargest(TOP_DESTINATIONS).index)
        daily = irregular(
            self.trips.only(sql.one_of("destination", top)), "day, destination AS station"
        )
        return self.named(daily.groupby(["day", "station"], as_index=False).trips.sum(), "station")

    @table
    def over_share(self) -> pd.DataFrame:
        """min_share, kind, cards, card_share: what other values of `min_share` would give."""
        shares = sorted({*CURVE_SHARES, self.settings.min_share})
        tried = {
            share: self.settings.changed(min_share=share).with_kinds(self._tally)
            for share in shares
        }
        cards = pd.concat(
            {k: v.groupby("kind", observed=False).cards.sum() for k, v in tried.items()}
        )
        rows = cards.rename_axis(["min_share", "kind"]).reset_index()
        return rows.assign(card_share=rows.cards / self._tally.cards.sum())

    @table
    def over_eps(self) -> pd.DataFrame:
        """eps_minutes, kind, cards, card_share: what other values of `eps_minutes` would give."""
        tried = {
            eps: self.with_settings(eps_minutes=eps).summary
            for eps in sorted({*CURVE_EPS, self.settings.eps_minutes})
        }
        rows = pd.concat(tried, names=["eps_minutes"]).reset_index("eps_minutes")
        return rows[["eps_minutes", "kind", "cards", "card_share"]].reset_index(drop=True)
