import numpy as np
import pandas as pd

from ridelens.analytics.engine.sending import Cited, Sentence
from ridelens.analytics.trends import monthly, wording
from ridelens.analytics.trends.of_rides import OfRides
from ridelens.analytics.trends.settings import TrendSettings
from ridelens.analytics.trends.wording import month_name
from ridelens.data import words

OPENINGS_MATTER = 0.005


class Trends(OfRides):
    """Riders by day, week, month and year, what made a change, and revenue and cards by month."""

    name = "trends"
    title = "Trends"
    settings_class = TrendSettings

    @property
    def row(self) -> pd.Series:
        """The month's row of `months`."""
        return self.months.iloc[self.in_all.months.get_loc(self.month)]

    def _cited(self) -> tuple[Cited, Cited]:
        return Cited("months", [self.row.name]), Cited("months.per_day", [self.row.name])

    @property
    def finding(self) -> Sentence:
        row, amounts = self.row, []
        if pd.notna(row.rides):
            amounts.append(words.count(row.rides, self.noun))
            amounts[0] += (
                ""
                if row.whole
                else f" on {words.count((self.days.month == row.month).sum(), 'day')} of it"
            )
        a_day, day = row.per_working_day, "working day"
        if np.isnan(a_day):
            a_day, day = row.per_day, self.selection.day
        if pd.notna(a_day) and row.days != 1:
            amounts.append(
                f"{words.figure(a_day) if amounts else words.count(a_day, self.noun)} a {day}"
            )
        text = f"{month_name(self.month)}: {', '.join(amounts)}."
        return Sentence(f"{text} {self.comparison}", *self._cited())

    @property
    def comparison(self) -> str:
        others = dict.fromkeys([self.reference, self.month - 12, self.month - 1])
        phrases = [phrase for other in others if other and (phrase := self.against(other))]
        if not phrases:
            return "There is no earlier month to compare it with."
        how = "Like with like" if self._tells_days_apart else "By the day"
        return f"{how}, that is {words.listing(phrases[:2])}."

    @property
    def has_moved(self) -> bool:
        """Whether the month differs from the one that it is compared with by more than chance."""
        if not (other := self.reference):
            return False
        share = self.in_all.growth(self.month, other)[0]
        return wording.is_clear(share, self._margin(other))

    def _margin(self, other: pd.Period) -> float:
        return 1.96 * monthly.noise(self.selection, (self.month, other))

    def against(self, other: pd.Period) -> str:
        """Empty if the two cannot be compared."""
        if np.isnan(share := self.in_all.growth(self.month, other)[0]):
            return ""
        margin = self._margin(other)
        is_last = other == self.month - 1
        return wording.growth(share, margin, other.strftime("%B") if is_last else month_name(other))

    @property
    def notes(self) -> list[Sentence]:
        return [*self.comparison_notes, *self.revenue_notes, *self.rider_notes, *self.source_notes]

    @property
    def source_notes(self) -> list[Sentence]:
        return super().notes

    @property
    def comparison_notes(self) -> list[Sentence]:
        if not (other := self.reference):
            return []
        notes = []
        if self.has_dates:
            days = self.days[self.days.month.isin([str(self.month), str(other)]) & self.days.whole]
            text = "Like with like sets Mondays against Mondays, and so on, in a standard week."
            if len(left_out := days.day[~days.compared]):
                text += f" It leaves out holidays and unusual days: {words.dates(left_out, 6)}."
            notes.append(Sentence(text))
        elif not self._tells_days_apart:
            text = "These totals do not tell types of day apart, so a fifth Saturday can pass for a change."
            notes.append(Sentence(text))
        same, every = (
            self.same_stations(self.month, other),
            self.in_all.growth(self.month, other)[0],
        )
        if abs(same - every) >= OPENINGS_MATTER:
            text = (
                f"Against {month_name(other)}, the stations that were open in both months changed by "
                f"{words.signed_percent(same)}, and all together by {words.signed_percent(every)}."
            )
            notes.append(
                Sentence(text, *self._cited(), Cited("stations", self._opened_or_closed()))
            )
        return notes

    def _opened_or_closed(self) -> list[int]:
        every = self.split_by("station")
        is_open = monthly.open_stations(self.selection)[
            :, every.months.get_indexer([self.month, self.reference])
        ]
        return self.stations.index[self.stations.station.isin(every.keys[~is_open.all(1)])].tolist()

    @property
    def revenue_notes(self) -> list[Sentence]:
        if not (self.has_fares and self.of_rides):
            return []
        notes = [Sentence(f"Revenue is the sum of the fares of the {self.of_rides.source.title}.")]
        unpaid = monthly.monthly(self.of_rides).totals.sum() - self.revenue.paid_rides.sum()
        if unpaid > 1e-3:
            text = f"It leaves out {words.count(unpaid, 'ride')} whose fare is not given."
            notes.append(Sentence(text, self.of_rides.rows.only("fare IS NULL")))
        if self.dataset.facts.set_aside:
            notes.append(Sentence("Rows that were set aside, such as repeats, earn nothing here."))
        return notes

    @property
    def rider_notes(self) -> list[Sentence]:
        text = (
            "A card is not a person: one who replaces a card is lost and new at once. The first month "
            "has no history, so all its cards are new. A month that is not whole loses too many."
        )
        return [Sentence(text)] if self.has_cards else []
