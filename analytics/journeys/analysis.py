import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import Need, drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence
from ridelens.analytics.journeys import timing
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.needs import DESTINATIONS, MINUTES
from ridelens.analytics.model.ridership import PAIRS, Rows
from ridelens.data import words
from ridelens.data.settings import setting

END_TIMES = Need(
    timing.has_end_times,
    "This needs to know when rides end. Load rides with an end time, or taps with exits.",
)
NOTABLE_MINUTES, NOTABLE_SHARE = 1, 0.1
"""A pair stands out only if it is worse than usual by both, and by more than chance would make it."""
MOST_RANKED = 200


class JourneySettings(Filters):
    least_rides: int = setting(
        30,
        "Fewest rides",
        "Pairs and hours with fewer are not ranked or drawn, since their times may be chance.",
        low=10,
        high=500,
        step=10,
    )


def _of(noun: str, *keys: str, labels: tuple[str, ...] = ()) -> Cells:
    return Cells(noun, keys, "rides", lambda r: r.rows.people_by(*keys), labels=labels)


class Journeys(RiderAnalysis[JourneySettings]):
    """How long rides take, how far they go and how reliable they are, by pair, line and hour."""

    name = "journeys"
    title = "Journey times"
    settings_class = JourneySettings
    needs = (DESTINATIONS, END_TIMES, MINUTES)
    main_setting = "least_rides"
    is_estimated = True

    @property
    def rows(self) -> Rows:
        return super().rows.only(timing.TIMED)

    @property
    def timed(self) -> timing.Timed:
        return timing.Timed(self.rows)

    @property
    def finding(self) -> Sentence:
        whole = self.totals.iloc[0]
        are_few = whole.rides < self.selection.rows.total() / 2
        rides = f"{words.count(whole.rides, 'ride')} with both times" if are_few else "rides"
        text = (
            f"Half of the {rides} take up to {words.count(whole.median_minutes, 'minute')}, and one in ten "
            f"over {words.figure(whole.p90_minutes)}"
        )
        if self.slowest.empty:
            judged = self.pairs.usual_minutes[self._has_enough(self.pairs)].notna().any()
            return Sentence(
                f"{text}; no pair is clearly slow for its distance." if judged else f"{text}."
            )
        top = self.slowest.iloc[0]
        origin, destination = map(words.without_code, (top.origin_name, top.destination_name))
        return Sentence(
            f"{text}; most time is lost from {origin} to {destination}, which takes "
            f"{words.figure(top.median_minutes)} where {words.figure(top.usual_minutes)} is "
            "usual for its distance.",
            Cited("slowest", [top.name]),
        )

    @property
    def notes(self) -> list[Sentence]:
        said = [
            "A ride's time runs from tap to tap. With gates, that includes the wait and the walk."
        ]
        pairs = self.timed.ways()
        if pairs.is_routed.any():
            said.append(
                "Distances follow the lines"
                + ("." if pairs.is_routed.all() else ", or are straight where none serves a pair.")
            )
        elif pairs.km.notna().any():
            said.append("Distances are straight lines between the two stations.")
        if self.has_timetable:
            said.append(
                "The timetable's time is the mean of all its trips, without the first wait."
            )
        every = self.selection.rows
        if (rest := every.total() - self.totals.rides.iloc[0]) > 1e-6:
            why = "with no end time, or ending at the station of departure"
            text = f"Left out: {words.count(rest, 'ride')} {why}."
            return [
                *map(Sentence, said),
                Sentence(text, every.only(f"NOT coalesce({timing.TIMED}, false)")),
                *super().notes,
            ]
        return [*map(Sentence, said), *super().notes]

    @drawn(WHOLE)
    def has_timetable(self) -> bool:
        return bool(self.totals.scheduled_minutes.notna().any())

    @drawn(WHOLE)
    def has_distances(self) -> bool:
        return bool(self.totals.km.notna().any())

    @table(WHOLE)
    def totals(self) -> pd.DataFrame:
        """One row: rides, median_minutes, p90_minutes, km (mean), speed_kmh (median), scheduled_minutes (the
        median of the timetable's times for these rides)."""
        return self.timed.by()

    @table(_of("pairs", *PAIRS))
    def pairs(self) -> pd.DataFrame:
        """origin, destination, the columns of `totals`, usual_minutes and usual_buffer (the median, and p90
        less median, of pairs of that distance), and the stations' names. Most rides first."""
        return self.timed.pairs()

    @table(_of("lines", "line"))
    def lines(self) -> pd.DataFrame:
        """line, and the columns of `totals`."""
        return self.timed.by("line").dropna(subset="line").reset_index(drop=True)

    @table(_of("hours", "hour"))
    def hours(self) -> pd.DataFrame:
        """hour (of boarding), and the columns of `totals`."""
        return self.timed.by("hour")

    @table(Follows("pairs", PAIRS), optional=True)
    def slowest(self) -> pd.DataFrame:
        """The pairs that are clearly slow for their distance, up to 200: the columns of `pairs`,
        excess_minutes (a ride) and excess_hours (of all their rides), by which they are ranked."""
        pairs = self.pairs
        return self._ranked(pairs.median_minutes, pairs.usual_minutes, self._buffer)

    @table(Follows("pairs", PAIRS), optional=True)
    def least_reliable(self) -> pd.DataFrame:
        """As `slowest`, by the time that riders must allow beyond the median to be on time 9 days in 10."""
        usual = self.pairs.usual_buffer
        return self._ranked(self._buffer, usual, 3 * np.sqrt(self._buffer * usual))

    @property
    def _buffer(self) -> pd.Series:
        return self.pairs.p90_minutes - self.pairs.median_minutes

    def _ranked(self, minutes: pd.Series, usual: pd.Series, spread: pd.Series) -> pd.DataFrame:
        """The standard error of the `minutes` is taken as `spread` / √n, and they must lie three of
        those over what is usual."""
        pairs, excess = self.pairs, minutes - usual
        chance = 3 * spread / np.sqrt(pairs.rides / self.dataset.scale)
        is_notable = excess > np.maximum(
            chance, (NOTABLE_SHARE * usual).clip(lower=NOTABLE_MINUTES)
        )
        rows = pairs.assign(excess_minutes=excess, excess_hours=excess * pairs.rides / 60)
        rows = rows[is_notable & self._has_enough(pairs)]
        return rows.nlargest(MOST_RANKED, "excess_hours").reset_index(drop=True)

    @drawn(Follows("pairs", PAIRS))
    def busiest(self) -> pd.DataFrame:
        """The pairs that a picture of time against distance shows."""
        return self._with_enough_rides(self.pairs.dropna(subset="km").head(1_500))

    @drawn(Follows("hours", ("hour",)))
    def busy_hours(self) -> pd.DataFrame:
        return self._with_enough_rides(self.hours)

    def _has_enough(self, rows: pd.DataFrame) -> pd.Series:
        """In an estimate, only the sampled rides are evidence."""
        return rows.rides / self.dataset.scale >= self.settings.least_rides

    def _with_enough_rides(self, rows: pd.DataFrame) -> pd.DataFrame:
        """All of them, if none has enough."""
        is_enough = self._has_enough(rows)
        return rows[is_enough] if is_enough.any() else rows

    @drawn(Follows("lines", ("line",)))
    def busiest_lines(self) -> pd.DataFrame:
        rows = self.lines.nlargest(12, "rides").dropna(subset="speed_kmh")
        return rows.sort_values("speed_kmh", ascending=False, kind="stable")
