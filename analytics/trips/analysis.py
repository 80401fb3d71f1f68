import pandas as pd

from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.jobs import DailyJob
from ridelens.analytics.engine.sending import (
    NEVER,
    WHOLE,
    Cells,
    Cited,
    Never,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.model import timeline
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.chance import is_clear_first
from ridelens.analytics.model.loads.carried import POSITIONS, by_stretch, with_names
from ridelens.analytics.model.loads.routed import Routed
from ridelens.analytics.model.needs import CARDS, DESTINATIONS, MINUTES
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, Rows, count
from ridelens.analytics.model.trips import CURVE_MINUTES, TripSettings, count_trips, trip_rows
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

MANY_RIDES = 4
LINES = ("from_line", "to_line")
WAITS = """quantile_cont(wait, [0.5, 0.9])[1] / 60 AS median_wait,
           quantile_cont(wait, [0.5, 0.9])[2] / 60 AS long_wait"""


class Trips(RiderAnalysis[TripSettings]):
    """Rides joined into trips, and where riders change."""

    name = "trips"
    title = "Trips and transfers"
    settings_class = TripSettings
    main_setting = "transfer_minutes"
    is_estimated = True

    @classmethod
    def check(cls, dataset: Dataset) -> None:
        """Rides without cards will do for some tables."""
        if not dataset.facts.rides:
            timeline.RIDES_BY_CARD.able(dataset.with_documents())

    @property
    def finding(self) -> Sentence:
        MINUTES.check(self.dataset)
        CARDS.check(self.dataset)
        counts = self.by_rides
        trips, changing = counts.trips.sum(), counts.trips[counts.rides > 1].sum()
        if not changing:
            return Sentence(f"None of {words.count(trips, 'trip')} involves a transfer.")
        top, direct = self.stations.iloc[0], Cited("by_rides", counts.index[counts.rides == 1])
        lead = (
            f"{words.percent(changing, trips)} of {words.count(trips, 'trip')} involve a transfer"
        )
        if not is_clear_first(self.stations.transfers):
            return Sentence(f"{lead}; no place has enough of them to stand out.", direct)
        has_wait = pd.notna(top.median_wait)
        wait = f", after a typical wait of {top.median_wait:.0f} min" if has_wait else ""
        return Sentence(
            f"{lead}; the most, {words.percent(top.transfers, self.stations.transfers.sum())}, "
            f"board again at {words.without_code(top.station_name)}{wait}.",
            direct,
            Cited("stations", [top.name]),
        )

    @property
    def notes(self) -> list[Sentence]:
        rides, untimed = self.selection.rows, '"end" IS NULL'
        if number := count(rides, untimed):
            text = (
                f"{words.count(number, 'ride')} have no end time: their transfer time runs from "
                "their start."
            )
            return [Sentence(text, rides.only(untimed)), *super().notes]
        return super().notes

    @property
    def rows(self) -> Rows:
        return self._rows("trips")

    def _rows(self, name: str) -> Rows:
        return trip_rows(self.dataset, self.settings, name)

    def _people_by(self, *columns: str, **expressions: str) -> pd.DataFrame:
        return self._rows("transfers").people_by(*columns, **expressions)

    @table(NEVER)
    def trips(self) -> pd.DataFrame:
        """card, start, end, origin, destination, rides, origin_name, destination_name; and
        riders, the trips that a row stands for, if the rides have weights."""
        weight = ", riders" if self.dataset.facts.weighted else ""
        trips = self.dataset.select(f"""
            SELECT id AS card, make_timestamp(start * 1000000) AS start,
                   make_timestamp("end" * 1000000) AS "end", origin, destination, rides{weight}
            FROM {self._rows("trips").sql()} LEFT JOIN {timeline.job(self.dataset).sql("cards")} USING (card)
            ORDER BY ALL""")
        return self.named(trips, "origin", "destination")

    @table(
        Cells(
            "numbers of rides",
            ("rides",),
            "trips",
            lambda r: r.rows.people_by("rides"),
            totals=(
                Total(lambda r: r.by_rides[["rides"]].clip(upper=MANY_RIDES), "by_few_rides"),
                Total(times="rides"),
            ),
        )
    )
    def by_rides(self) -> pd.DataFrame:
        """rides, trips: how many trips have each number of rides."""
        counts = self.rows.tallied("rides").select(f"rides, {self.rows.summed()} AS trips")
        if counts.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        return counts

    @table(
        Cells(
            "ways to change",
            ("station", *LINES),
            "transfers",
            lambda r: r._people_by("station", *LINES),
            totals=(Total(("station",), "stations"), Total(LINES, "line_pairs")),
            anonymous=True,
        )
    )
    def transfers(self) -> pd.DataFrame:
        """station (where the next ride boards), from_line, to_line, transfers, median_wait and
        long_wait (the 90th percentile) in minutes, station_name."""
        return self.named(self._transfers("station, from_line, to_line"), "station")

    @table(Cells("stations", ("station",), "transfers", lambda r: r._people_by("station")))
    def stations(self) -> pd.DataFrame:
        """`transfers` by station alone."""
        return self.named(self._transfers("station"), "station")

    @table(Cells("pairs of lines", LINES, "transfers", lambda r: r._people_by(*LINES)))
    def line_pairs(self) -> pd.DataFrame:
        """`transfers` by from_line and to_line alone."""
        return self._transfers("from_line, to_line").dropna(subset=LINES)

    def _transfers(self, by: str) -> pd.DataFrame:
        rows = self._rows("transfers")
        columns = f"{by}, {rows.summed(rows.riders)} AS transfers, {WAITS}"
        return rows.select(columns, f"transfers DESC, {by}")

    @table(
        Cells(
            "lengths of wait",
            ("minutes",),
            "transfers",
            lambda r: r._people_by(minutes="wait // 60"),
        )
    )
    def waits(self) -> pd.DataFrame:
        """minutes (rounded down), transfers."""
        waits = self._rows("transfers").tallied("wait // 60 AS minutes")
        return waits.only("minutes IS NOT NULL").select(f"minutes, {waits.summed()} AS transfers")

    @table(Whole(lambda r: r._rows("transfers")))
    def curve(self) -> pd.DataFrame:
        """transfer_minutes, trips: what other settings would give."""
        MINUTES.check(self.dataset)
        asked = self.settings.return_m, bool(self.settings.stations)
        job = DailyJob("Trying other transfer times", count_trips, self.dataset, asked)
        curve = Rows(self.dataset, self.settings.where(self.dataset), job, "curve")
        sums = ", ".join(
            curve.summed(f"at_{minutes}_sum * {self.dataset.scale}") for minutes in CURVE_MINUTES
        )
        trips = curve.select(sums).iloc[0]
        return pd.DataFrame({"transfer_minutes": CURVE_MINUTES, "trips": trips.to_numpy()})

    @table(Never("it is sent with Line loads"))
    def loads(self) -> pd.DataFrame:
        """The table of that name in the analysis `loads`."""
        DESTINATIONS.check(self.dataset)
        POSITIONS.check(self.dataset)
        routed = Routed.of(self.selection)
        return with_names(routed, by_stretch(routed)).drop(columns="stretch")

    @drawn(
        Cells(
            "numbers of rides",
            ("rides",),
            "trips",
            lambda r: r.rows.people_by(rides=f"least(rides, {MANY_RIDES})"),
        )
    )
    def by_few_rides(self) -> pd.DataFrame:
        """`by_rides`, with one last row for `MANY_RIDES` or more."""
        counts = self.by_rides
        return counts.trips.groupby(counts.rides.clip(upper=MANY_RIDES)).sum().reset_index()

    @drawn(WHOLE)
    def trip_count(self) -> int:
        return round(self.by_rides.trips.sum())

    @drawn(WHOLE)
    def has_transfers(self) -> bool:
        return not self.stations.empty

    @drawn(WHOLE)
    def has_lines(self) -> bool:
        return not self.line_pairs.empty
