import pandas as pd

from ridelens.analytics.analysis import (
    CARDS,
    MINUTES,
    NO_RIDES_LEFT,
    RIDES,
    Analysis,
    table,
)
from ridelens.analytics.filters import Filters
from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.privacy import Cells, by
from ridelens.analytics.rows import Rows, count
from ridelens.analytics.shards import Work
from ridelens.analytics.trips import chaining, timeline
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset

WAITS = """count(*) AS transfers, quantile_cont(wait, [0.5, 0.9])[1] / 60 AS median_wait,
           quantile_cont(wait, [0.5, 0.9])[2] / 60 AS long_wait"""


class TripSettings(Filters):
    transfer_minutes: int = setting(
        60,
        "Longest transfer",
        "A ride continues a trip if it starts less than this after the last one ended.",
        unit="minutes",
        low=0,
        high=180,
        step=5,
    )
    return_m: int = setting(
        150,
        "Back at the start within",
        "A ride that ends this near to where the trip began is the way back, and so a new trip.",
        unit="m",
        low=0,
        high=1000,
        step=50,
    )


def chained(dataset: Dataset, settings: TripSettings) -> Work:
    MINUTES.check(dataset)
    rule = settings.transfer_minutes, settings.return_m
    return Work("Joining rides into trips", chaining.chain, dataset, rule)


class Trips(Analysis[TripSettings]):
    """Rides joined into trips, and where riders change."""

    name = "trips"
    title = "Trips and transfers"
    settings_class = TripSettings
    needs = (RIDES,)
    private = ("trips", "loads")

    @property
    def finding(self) -> str:
        MINUTES.check(self.dataset)
        CARDS.check(self.dataset)
        counts = (self.unsent or self).by_rides
        trips, changing = counts.trips.sum(), counts.trips[counts.rides > 1].sum()
        if not changing:
            return f"None of {words.count(trips, 'trip')} involves a transfer."
        top = self.stations.iloc[0]
        wait = (
            f", with a typical wait of {top.median_wait:.0f} min"
            if pd.notna(top.median_wait)
            else ""
        )
        return (
            f"{words.percent(changing, trips)} of {words.count(trips, 'trip')} involve a transfer; "
            f"the busiest place to change is {top.station_name}{wait}."
        )

    @property
    def notes(self) -> list[str]:
        if rides := count(Rows(self.dataset, self.settings.where()), '"end" IS NULL'):
            return [
                f"{words.count(rides, 'ride')} have no end time: their transfer time runs from their start."
            ]
        return []

    def _rows(self, name: str) -> Rows:
        return Rows(self.dataset, self.settings.where(), chained(self.dataset, self.settings), name)

    def cells(self) -> dict[str, Cells]:
        transfers = self._rows("transfers")
        return {
            "by_rides": Cells("trips", "trip", by("rides"), self._rows("trips")),
            "transfers": Cells(
                "transfers", "transfer", by("station", "from_line", "to_line"), transfers
            ),
            "stations": Cells("transfers", "transfer", by("station"), transfers),
            "line_pairs": Cells("transfers", "transfer", by("from_line", "to_line"), transfers),
            "waits": Cells("transfers", "transfer", {"minutes": "wait // 60"}, transfers),
        }

    @table
    def trips(self) -> pd.DataFrame:
        """card, start, end, origin, destination, rides, origin_name, destination_name."""
        trips = self.dataset.select(f"""
            SELECT id AS card, make_timestamp(start * 1000000) AS start,
                   make_timestamp("end" * 1000000) AS "end", origin, destination, rides
            FROM {self._rows("trips").sql} LEFT JOIN {timeline.work(self.dataset).sql("cards")} USING (card)
            ORDER BY ALL""")
        return self.named(trips, "origin", "destination")

    @table
    def by_rides(self) -> pd.DataFrame:
        """rides, trips: how many trips have each number of rides."""
        counts = self._rows("trips").tallied("rides").select("rides, sum(n)::BIGINT AS trips")
        if counts.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        return counts

    @table
    def transfers(self) -> pd.DataFrame:
        """station (where the next ride boards), from_line, to_line, transfers, median_wait and
        long_wait (the 90th percentile) in minutes, station_name."""
        return self.named(self._transfers("station, from_line, to_line"), "station")

    @table
    def stations(self) -> pd.DataFrame:
        """`transfers` by station alone."""
        return self.named(self._transfers("station"), "station")

    @table
    def line_pairs(self) -> pd.DataFrame:
        """`transfers` by from_line and to_line alone."""
        return self._transfers("from_line, to_line").dropna(subset=["from_line", "to_line"])

    def _transfers(self, by: str) -> pd.DataFrame:
        return self._rows("transfers").select(f"{by}, {WAITS}", f"transfers DESC, {by}")

    @table
    def waits(self) -> pd.DataFrame:
        """minutes (rounded down), transfers."""
        waits = self._rows("transfers").tallied("wait // 60 AS minutes")
        return waits.only("minutes IS NOT NULL").select("minutes, sum(n)::BIGINT AS transfers")

    @table
    def curve(self) -> pd.DataFrame:
        """transfer_minutes, trips: what other settings would give."""
        MINUTES.check(self.dataset)
        work = Work(
            "Trying other transfer times", chaining.curve, self.dataset, (self.settings.return_m,)
        )
        sums = ", ".join(f"sum(at_{minutes}_sum)::BIGINT" for minutes in chaining.CURVE_MINUTES)
        trips = Rows(self.dataset, self.settings.where(), work, "curve").select(sums).iloc[0]
        return pd.DataFrame({"transfer_minutes": chaining.CURVE_MINUTES, "trips": trips.to_numpy()})

    @table
    def loads(self) -> pd.DataFrame:
        """The table of that name in the analysis `loads`."""
        return Loads.of(self.dataset, **self.settings.filters.model_dump()).loads
