import pandas as pd

from ridelens.analytics import expansion
from ridelens.analytics.analysis import (
    NO_RIDES_LEFT,
    NO_TYPE,
    RIDES,
    Analysis,
    lazy,
    stations,
    table,
)
from ridelens.analytics.cache import stage
from ridelens.analytics.filters import Filters
from ridelens.analytics.privacy import Cells, by
from ridelens.analytics.rows import PLACES, Rows
from ridelens.analytics.segments.membership import SegmentFilter
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting


class OverviewSettings(SegmentFilter, Filters):
    top_flows: int = setting(
        30, "Flows on the map", "The busiest pairs of stations are drawn.", low=5, high=200, step=5
    )
    matrix_stations: int = setting(
        20, "Stations in the matrix", "The busiest stations are shown.", low=5, high=60
    )


@stage
def by_place(rows: Rows) -> pd.DataFrame:
    counted = rows.tallied(*PLACES)
    return counted.scan(f"""
        SELECT origin, destination, sum(n)::BIGINT AS rides, sum(inferred)::BIGINT AS inferred,
               sum(n * {expansion.weight(rows.dataset)}) AS expanded
        FROM (SELECT origin, destination, line, sum(n) AS n, sum(n * inferred::INTEGER) AS inferred
              FROM {counted.sql} GROUP BY ALL)
        GROUP BY ALL ORDER BY rides DESC, origin, destination""")


class Overview(Analysis[OverviewSettings]):
    """How many rides, when, where and of which fare types."""

    name = "overview"
    title = "Overview"
    settings_class = OverviewSettings
    needs = (RIDES,)

    @property
    def finding(self) -> str:
        rides, days = self._times.rides.sum(), (self.unsent or self).days
        peak = self.hours.loc[self.hours.rides.idxmax()]
        when = words.period(days.day.min(), days.day.max())
        pace = f", {rides / len(days):,.0f} a day" if len(days) > 1 else ""
        return (
            f"{words.count(rides, 'ride')} {'from' if len(days) > 1 else 'on'} {when}{pace}; the "
            f"busiest hour starts at {words.clock(peak.hour)} and carries "
            f"{words.percent(peak.rides, rides)} of them."
        )

    @property
    def notes(self) -> list[str]:
        totals, notes = self.totals.iloc[0], []
        if totals.unpaired:
            notes.append(
                f"Flows leave out {words.count(totals.unpaired, 'ride')} with no destination, or "
                "ending at the station of departure."
            )
        if totals.inferred:
            share = words.percent(totals.inferred, totals.rides - totals.unpaired)
            notes.append(
                f"{share} of the rides in flows ({totals.inferred:,}) have an inferred exit."
            )
        return notes

    @property
    def against_official(self) -> str:
        covered = self.weights.dropna(subset="official")
        recorded, official = covered.recorded.sum(), covered.official.sum()
        return (
            f"Over the whole period, {words.count(recorded, 'recorded ride')} make "
            f"{words.percent(recorded, official)} of {official:,.0f} official boardings."
        )

    @lazy
    def rows(self) -> Rows:
        return self.settings.of_segment(Rows(self.dataset, self.settings.where()))

    @lazy
    def _times(self) -> pd.DataFrame:
        counts = self.rows.tallied().select(
            "day, day_type, hour, rider_type, sum(n)::BIGINT AS rides"
        )
        if counts.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        return counts

    @lazy
    def _places(self) -> pd.DataFrame:
        return by_place(self.rows)

    @property
    def is_expanded(self) -> bool:
        return expansion.applies(self.dataset)

    def cells(self) -> dict[str, Cells]:
        rows = self.rows
        return {
            "totals": Cells("rides", "ride", {"days": str(len(self.days))}, rows),
            "days": Cells("rides", "ride", by("day"), rows),
            "hours": Cells("rides", "ride", by("hour"), rows),
            "week": Cells("rides", "ride", by("day_type", "hour"), rows),
            "rider_types": Cells(
                "rides", "ride", {"rider_type": f"coalesce(rider_type, '{NO_TYPE}')"}, rows
            ),
            "stations": Cells("boardings", "boarding", {"station": "origin"}, rows),
            "alightings": Cells("alightings", "exit", {"station": "destination"}, rows),
            "od": Cells("rides", "ride", by("origin", "destination"), rows),
        }

    @table
    def totals(self) -> pd.DataFrame:
        """rides, cards, stations, days (those with rides), unpaired (rides with no destination, or
        that end where they began), inferred (rides whose destination was inferred)."""
        rides = self._times.rides.sum()
        totals = {
            "rides": rides,
            "cards": self.rows.select("count(DISTINCT card) AS cards").cards[0],
            "stations": len({*self.stations.station, *self.alightings.station}),
            "days": len(self.days),
            "unpaired": rides - self.od.rides.sum(),
            "inferred": self._places.inferred.sum(),
        }
        return pd.DataFrame([totals])

    @table
    def days(self) -> pd.DataFrame:
        """day, day_type, rides."""
        return self._times.groupby(["day", "day_type"], as_index=False).rides.sum()

    @table
    def hours(self) -> pd.DataFrame:
        """hour (of the service day, so 24 is the hour after midnight), rides."""
        return self._times.groupby("hour", as_index=False).rides.sum()

    @table
    def week(self) -> pd.DataFrame:
        """day_type, hour, rides, per_day (the mean over days of that type that have rides)."""
        week = self._times.groupby(["day_type", "hour"], as_index=False).rides.sum()
        days = self.days.day_type.value_counts()
        return week.assign(per_day=week.rides / days[week.day_type].to_numpy())

    @table
    def rider_types(self) -> pd.DataFrame:
        """rider_type, rides, share."""
        rides = self._times.rides.groupby(
            self._times.rider_type.astype("str").fillna(NO_TYPE)
        ).sum()
        types = rides.sort_values(ascending=False, kind="stable").reset_index()
        return types.assign(share=types.rides / types.rides.sum())

    @table
    def stations(self) -> pd.DataFrame:
        """station, name, lat, lon, boardings. Busiest first."""
        return self._at("origin", "boardings")

    @table
    def alightings(self) -> pd.DataFrame:
        """station, name, lat, lon, alightings."""
        return self._at("destination", "alightings")

    def _at(self, end: str, amount: str) -> pd.DataFrame:
        counts = self._places.groupby(end).rides.sum().rename(amount)
        used = stations(self.dataset)[["name", "lat", "lon"]].join(counts, how="inner")
        return used.sort_values(amount, ascending=False, kind="stable").reset_index(names="station")

    @table
    def od(self) -> pd.DataFrame:
        """origin, destination, rides, inferred, expanded (rides weighted to the official totals),
        origin_name, destination_name. Busiest first."""
        places = self._places
        pairs = places[places.destination.notna() & (places.origin != places.destination)]
        return self.named(pairs.reset_index(drop=True), "origin", "destination")

    @table
    def weights(self) -> pd.DataFrame:
        """line, recorded, with_end, official, weight. Empty without official totals."""
        return expansion.weights(self.dataset)
