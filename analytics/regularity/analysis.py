from dataclasses import replace

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    NEVER,
    WHOLE,
    Cells,
    Cited,
    Sentence,
    Total,
)
from ridelens.analytics.model import daily, timeline
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.habits.kinds import RegularitySettings, habits, measured
from ridelens.analytics.model.needs import MINUTES
from ridelens.analytics.model.ridership import PerCard, Rows, Tally, count
from ridelens.data import sql, words
from ridelens.data.days import WORKING
from ridelens.data.errors import CannotAnswer

CURVE_EPS = (5, 10, 20, 30, 45, 60)
CURVE_SHARES = tuple(step / 10 for step in range(10))
TOP_DESTINATIONS, TOP_PLACES, MOST_BANDS = 8, 5, 8
NO_TRIPS_LEFT = "No trips on working days are left with these filters."
BY_KIND = (Total(("kind",), "summary"),)
HOURS = Cells(
    "hours of a kind of rider",
    ("kind", "hour"),
    "trips",
    lambda r: r.trips.people_by("hour", kind=r.settings.kind),
    BY_KIND,
)
PLACE = ("half", "side", "station")


def curve_over(setting: str) -> Cells:
    """The rule for a table of the kinds of rider at other values of a setting."""

    def as_set(result: "Regularity") -> pd.DataFrame:
        rows = result.over_share if setting == "min_share" else result.over_eps
        return rows.loc[rows[setting] == getattr(result.settings, setting), ["kind"]]

    totals = Total((setting,)), Total(as_set, "summary")
    return Cells("groups of riders", (setting, "kind"), "cards", "cards", totals)


@cached
def usual_places(trips: Rows, cards: Rows) -> pd.DataFrame:
    """Cards by half of the day, side and station, and by the days of their firmest pair there."""
    sides = " UNION ALL ".join(
        f"""SELECT hour < 12 AS morning, '{side}' AS side, mended_{side} AS station, card,
                   max(pair_days) AS pair_days
            FROM {trips.sql()} WHERE pair_days > 0 GROUP BY ALL"""
        for side in ("origin", "destination")
    )
    tally = trips.scan(f"""
        SELECT CASE WHEN morning THEN 'morning' ELSE 'evening' END AS half, side, station,
               travel_days, pair_days, {trips.counted} AS cards
        FROM ({sides}) JOIN {cards.sql()} USING (card) GROUP BY ALL""")
    return tally.astype(dict.fromkeys(["half", "side", "station"], "category"))


class Regularity(RiderAnalysis[RegularitySettings]):
    """Riders who travel at the same time, or between the same stations, on most working days."""

    name = "regularity"
    title = "Regular riders"
    settings_class = RegularitySettings
    main_setting = "eps_minutes"
    is_estimated = True
    works_from = timeline.RIDES_BY_CARD
    needs = (MINUTES,)

    @property
    def finding(self) -> Sentence:
        if self.working_days < self.settings.min_days:
            return Sentence(
                f"Too short to tell: this period has {words.count(self.working_days, 'whole working day')}"
                f", and a habit needs {self.settings.min_days}."
            )
        kinds = self.summary
        is_regular = kinds.kind != "neither"
        regular = kinds[is_regular].drop(columns="kind").sum()
        return Sentence(
            f"{words.percent(regular.card_share)} of {words.count(kinds.cards.sum(), 'working-day rider')} "
            f"are regular in time, place or both, and they make {words.percent(regular.trip_share)} "
            "of the trips.",
            int(regular.cards),
            Cited("summary", kinds.index[~is_regular]),
        )

    @property
    def notes(self) -> list[Sentence]:
        notes, days = [], self.working_days
        if self.settings.min_days <= days < 2 * self.settings.min_days:
            notes.append(Sentence(f"With only {days} working days, many habits cannot show yet."))
        if unknown := count(self.rows, "destination IS NULL"):
            text = (
                f"{words.count(unknown, 'trip')} with no destination can be regular in time only."
            )
            notes.append(Sentence(text, self.rows.only("destination IS NULL")))
        return [*notes, *super().notes]

    @drawn(WHOLE)
    def working_days(self) -> int:
        return self.selection.changed(day_types=(WORKING,)).days or 0

    @property
    def rows(self) -> Rows:
        """Working-day trips within the filters. Each is a card's own, and counts once."""
        return Rows(
            self.dataset,
            self.settings.where(self.dataset),
            measured(self.dataset, self.settings),
            "trips",
        )

    def _with_habits(self, rows: Rows) -> Rows:
        return Rows(self.dataset, source=PerCard(rows, habits(self.dataset, self.settings)))

    @property
    def trips(self) -> Rows:
        """`rows`, each with its card's habits."""
        return self._with_habits(self.rows)

    @property
    def _cards(self) -> Rows:
        """The cards that make `trips`, with their habits, and as `n` the number that they make."""
        return self._with_habits(Rows(self.dataset, source=Tally(self.rows, ("card",))))

    @lazy
    def _tally(self) -> pd.DataFrame:
        """A few thousand rows, from which any `min_days` and `min_share` give their kinds."""
        tally = self._cards.select(
            f"travel_days, time_days, place_days, {self.rows.counted} AS cards, sum(n)::BIGINT AS trips"
        )
        if tally.empty:
            raise CannotAnswer(NO_TRIPS_LEFT)
        return tally

    def _people_by_day(self) -> pd.DataFrame:
        irregular = self.trips.only(f"{self.settings.kind} = 'neither'")
        return irregular.people_by("day", station="destination")

    @table(NEVER)
    def cards(self) -> pd.DataFrame:
        """card, kind, travel_days, time_days and place_days (the days of its strongest habit)."""
        return self.dataset.select(f"""
            SELECT id AS card, {self.settings.kind} AS kind, travel_days, time_days, place_days
            FROM {self._cards.sql()} JOIN {timeline.job(self.dataset).sql("cards")} USING (card)
            ORDER BY ALL""")

    @table(Cells("kinds of rider", ("kind",), "cards", "cards"))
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

    @table(Cells("groups of riders", ("travel_days", "kind"), "cards", "cards", BY_KIND))
    def by_travel_days(self) -> pd.DataFrame:
        """travel_days, kind, cards, trips."""
        by = self.settings.with_kinds(self._tally).groupby(["travel_days", "kind"], as_index=False)
        return by[["cards", "trips"]].sum()

    @table(
        HOURS,
        daily.mean_day_cells(
            HOURS,
            lambda r: r.trips.people_by("hour", kind=r.settings.kind, is_in_mean=r.mean_day.where),
            (),
        ),
    )
    def hours(self) -> pd.DataFrame:
        """kind, hour, trips (over all working days), as_shown (on the day that the page names)."""
        kinds = self._by_hour.groupby(["kind", "hour"], as_index=False)
        return kinds[["trips", "as_shown"]].sum()

    @drawn(WHOLE)
    def mean_day(self) -> MeanDay:
        return MeanDay.of(self.selection.on_working_days() or self.selection)

    @lazy
    def _by_hour(self) -> pd.DataFrame:
        tally = self.trips.select(
            f"travel_days, time_days, place_days, hour, {self.rows.counted} AS trips, "
            f"{self.mean_day.mean(self.rows.riders)} AS as_shown"
        )
        if tally.empty:
            raise CannotAnswer(NO_TRIPS_LEFT)
        return self.settings.with_kinds(tally)

    @drawn(WHOLE)
    def day_bands(self) -> list[int]:
        """Where each band of travel days begins. A habit needs `min_days`, so they start there."""
        least, most = self.settings.min_days, int(self._tally.travel_days.max())
        return list(range(least, most + 1, max(-(-(most - least + 1) // MOST_BANDS), 1)))

    def _in_bands(self, rows: pd.DataFrame) -> pd.DataFrame:
        at = np.searchsorted(self.day_bands, rows.travel_days, "right") - 1
        return rows.assign(days_from=np.array(self.day_bands, int)[at])

    def _people_by_band_and_hour(self) -> pd.DataFrame:
        band = f"list_filter({self.day_bands}::INTEGER[], lambda days: days <= travel_days)[-1]"
        return self.trips.only(self.settings.habit("time_days")).people_by("hour", days_from=band)

    @table(
        Cells(
            "hours of a band of days",
            ("days_from", "hour"),
            "trips",
            lambda r: r._people_by_band_and_hour(),
            (Total(("days_from",)), Total(("hour",))),
        )
    )
    def hours_by_days(self) -> pd.DataFrame:
        """days_from (the fewest travel days of a band), hour, trips, share (of the band's trips):
        when riders who are regular in time set out, by how often they travel."""
        regular = self._in_bands(self._by_hour[self._by_hour.kind.isin(["both", "time"])])
        rows = regular.groupby(["days_from", "hour"], as_index=False).trips.sum()
        return rows.assign(share=rows.trips / rows.groupby("days_from").trips.transform("sum"))

    @property
    def _usual(self) -> pd.DataFrame:
        tally = usual_places(self.rows, replace(self.rows, where="true", table="cards"))
        return tally[self.settings.is_habit(tally.pair_days, tally.travel_days)]

    @table(
        Cells(
            "starts and ends by days",
            (*PLACE, "days_from"),
            "cards",
            "cards",
            (Total(PLACE, "places"),),
            anonymous=True,
        )
    )
    def places_by_days(self) -> pd.DataFrame:
        """half, side, station, days_from, cards, station_name: the top rows of `places`, by how
        often their riders travel."""
        top = self.places.groupby(["half", "side"]).head(TOP_PLACES)[[*PLACE]]
        usual = self._usual[self._usual.station.isin(top.station)]
        rows = self._in_bands(top.merge(usual.astype(dict.fromkeys(PLACE, "str"))))
        return self.named(
            rows.groupby([*PLACE, "days_from"], as_index=False).cards.sum(), "station"
        )

    @table(Cells("starts and ends", PLACE, "cards", "cards", (), anonymous=True))
    def places(self) -> pd.DataFrame:
        """half (`morning`, until noon, or `evening`), side (`origin` or `destination`), station,
        cards, station_name: where riders who are regular in place start and end their usual trips."""
        places = self._usual.groupby([*PLACE], as_index=False).cards.sum()
        places = places.astype(dict.fromkeys(PLACE, "str"))
        return self.named(
            places.sort_values(["cards", "station"], ascending=[False, True], ignore_index=True),
            "station",
        )

    @table(
        Cells(
            "days at a destination",
            ("day", "station"),
            "trips",
            lambda r: r._people_by_day(),
            (),
            anonymous=True,
        )
    )
    def irregular(self) -> pd.DataFrame:
        """day, station, trips, station_name: irregular riders' top destinations, day by day."""

        def irregular(trips: Rows, keys: str) -> pd.DataFrame:
            tally = trips.select(
                f"{keys}, travel_days, greatest(time_days, place_days) AS best, {trips.counted} AS trips"
            )
            return tally[~self.settings.is_habit(tally.best, tally.travel_days)]

        everywhere = irregular(self.trips, "destination AS station")
        top = sorted(everywhere.groupby("station").trips.sum().nlargest(TOP_DESTINATIONS).index)
        daily = irregular(
            self.trips.only(sql.one_of("destination", top)), "day, destination AS station"
        )
        return self.named(daily.groupby(["day", "station"], as_index=False).trips.sum(), "station")

    @table(curve_over("min_share"))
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

    @table(curve_over("eps_minutes"))
    def over_eps(self) -> pd.DataFrame:
        """eps_minutes, kind, cards, card_share: what other values of `eps_minutes` would give."""
        tried = {
            eps: self.with_settings(eps_minutes=eps).summary
            for eps in sorted({*CURVE_EPS, self.settings.eps_minutes})
        }
        rows = pd.concat(tried, names=["eps_minutes"]).reset_index("eps_minutes")
        return rows[["eps_minutes", "kind", "cards", "card_share"]].reset_index(drop=True)

    @drawn(WHOLE)
    def has_places(self) -> bool:
        return not self.places.empty

    @drawn(WHOLE)
    def has_usual_times(self) -> bool:
        return not self.hours_by_days.empty

    @drawn(WHOLE)
    def most_days(self) -> int:
        return int(self._tally.travel_days.max())

    @drawn(WHOLE)
    def irregular_destinations(self) -> pd.Index:
        """The stations of `irregular`, busiest first."""
        return self.irregular.groupby("station").trips.sum().sort_values(ascending=False).index
