"""Revenue and riders. Only rides have fares and cards, so these come from them whatever the source."""

from contextlib import suppress

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Total
from ridelens.analytics.model.history.by_day import KEYS, daily_rows
from ridelens.analytics.model.ridership import DECIMALS
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.analytics.trends import cards, monthly
from ridelens.analytics.trends.parts import ByPart
from ridelens.data import sql
from ridelens.data.errors import CannotAnswer

FARE_KEYS = {
    "month": "strftime(day, '%Y-%m')",
    "rider_type": KEYS["rider_type"],
    "line": KEYS["line"],
}
KINDS_OF_CARD = ["new", "kept", "returned", "lost"]


def fares(noun: str, *keys: str, of_the_month: bool = False) -> Cells:
    def people(result: "OfRides") -> pd.DataFrame:
        assert result.of_rides
        paying = result.of_rides.rows.only("fare IS NOT NULL")
        if of_the_month and result.earning_month:
            paying = paying.only(sql.one_of(FARE_KEYS["month"], [result.earning_month]))
        return paying.people_by(**{key: FARE_KEYS[key] for key in keys})

    sums = [Total()]
    if len(keys) > 1:
        sums = [Total((key,), f"revenue_by_{key}") for key in keys]
        sums += [Total(("month", key)) for key in keys[1:]]
    return Cells(noun, keys, "paid_rides", people, tuple(sums), labels=("whole",))


class OfRides(ByPart):
    @lazy
    def of_rides(self) -> Selection | None:
        """The rides within the filters, if there are any."""
        with suppress(CannotAnswer):
            rides = Wanted(kinds=("rides",)).select(
                self.dataset, self.settings.filters.changed(counted_from=None)
            )
            monthly.dates_with_riders(rides)
            return rides
        return None

    @drawn(WHOLE)
    def has_fares(self) -> bool:
        return not self.revenue.empty

    @drawn(WHOLE)
    def has_cards(self) -> bool:
        """In more than one month."""
        rides = self.of_rides
        return bool(
            rides and "cards" in rides.source.has and (monthly.coverage(rides).days > 0).sum() > 1
        )

    def _with_whole(self, rows: pd.DataFrame) -> pd.DataFrame:
        share = monthly.coverage(self.of_rides).share if self.of_rides else pd.Series()
        return rows.assign(whole=rows.month.isin(share.index[share >= 1].astype("str")))

    @table(fares("sums of fares", *FARE_KEYS))
    def revenue(self) -> pd.DataFrame:
        """month, rider_type, line, paid_rides (those whose fare is given, be it 0), revenue,
        average_fare. The rows add up to the fares of all rides."""
        if not (self.of_rides and self.dataset.facts.with_fare):
            return pd.DataFrame(columns=[*FARE_KEYS, "paid_rides", "revenue", "average_fare"])
        is_summed = (rows := daily_rows(self.of_rides)).table == "daily"
        rows = rows if is_summed else self.of_rides.rows
        named = ", ".join(f"{value} AS {key}" for key, value in FARE_KEYS.items())
        found = rows.read(f"""
            SELECT {named}, {rows.summed("paying" if is_summed else rows.riders)} AS paid_rides,
                   round(sum(fare), {DECIMALS}) AS revenue
            FROM {rows.sql()} WHERE fare IS NOT NULL GROUP BY ALL ORDER BY ALL""")
        return found.assign(average_fare=found.revenue / found.paid_rides)

    def _revenue_by(self, key: str, month: str = "") -> pd.DataFrame:
        own = self.revenue[self.revenue.month == month] if month else self.revenue
        rows = own.groupby(key, as_index=False)[["paid_rides", "revenue"]].sum().round(DECIMALS)
        rows = rows.assign(average_fare=rows.revenue / rows.paid_rides)
        return (
            rows
            if key == "month"
            else rows.sort_values("revenue", ascending=False, ignore_index=True)
        )

    @table(fares("months of fares", "month"))
    def revenue_by_month(self) -> pd.DataFrame:
        """month, paid_rides, revenue, average_fare, whole (whether the rides cover all its days)."""
        return self._with_whole(self._revenue_by("month"))

    @table(fares("fare types", "rider_type"))
    def revenue_by_rider_type(self) -> pd.DataFrame:
        """rider_type, paid_rides, revenue, average_fare: over all months."""
        return self._revenue_by("rider_type")

    @table(fares("lines", "line"))
    def revenue_by_line(self) -> pd.DataFrame:
        """line, paid_rides, revenue, average_fare: over all months."""
        return self._revenue_by("line")

    @drawn(WHOLE)
    def earning_month(self) -> str:
        """The month that is reported on, if it has fares. Otherwise the figures are of all months."""
        return str(self.month) if (self.revenue.month == str(self.month)).any() else ""

    @drawn(fares("fare types", "rider_type", of_the_month=True))
    def earned_by_rider_type(self) -> pd.DataFrame:
        return self._revenue_by("rider_type", self.earning_month)

    @drawn(fares("lines", "line", of_the_month=True))
    def earned_by_line(self) -> pd.DataFrame:
        return self._revenue_by("line", self.earning_month)

    def _within_the_period(self, rows: pd.DataFrame) -> pd.DataFrame:
        assert self.of_rides
        return rows[
            rows.month.isin(monthly.coverage(self.of_rides).index.astype("str"))
        ].reset_index(drop=True)

    @property
    def _follows_cards(self) -> bool:
        return bool(self.of_rides and "cards" in self.of_rides.source.has)

    @table(
        Cells(
            "months of cards",
            ("month",),
            "cards",
            lambda r: r.riders.melt("month", KINDS_OF_CARD, value_name="people"),
            (),
            labels=("whole",),
        )
    )
    def riders(self) -> pd.DataFrame:
        """month, cards (that rode in it), new (first seen), kept (seen in the month before too),
        returned, lost (seen in the month before, and not now), whole. All cards of the first month
        are new."""
        if not (self.of_rides and self._follows_cards):
            return pd.DataFrame(columns=["month", "cards", *KINDS_OF_CARD, "whole"])
        return self._with_whole(self._within_the_period(cards.by_month(self.of_rides)))

    @table(
        Cells(
            "months of a cohort",
            ("cohort", "month"),
            "cards",
            "cards",
            (Total(("month",)),),
            labels=("months_later",),
        )
    )
    def retention(self) -> pd.DataFrame:
        """cohort (the month of the first ride), month, months_later, cards (of the cohort, that rode
        in that month), share (of the cohort)."""
        if not (self.of_rides and self._follows_cards):
            return pd.DataFrame(columns=["cohort", "month", "months_later", "cards", "share"])
        return self._within_the_period(cards.retention(self.of_rides))
