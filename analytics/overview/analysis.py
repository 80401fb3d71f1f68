import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    WHOLE,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
)
from ridelens.analytics.model import expansion, network
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.needs import RIDES
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import NO_RIDES_LEFT, NO_TYPE, PAIRS, PLACES, UNPAIRED, Rows
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.data import words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting

RANKED_FLOWS = 12
PLACE = ("name", "lat", "lon")


class OverviewSettings(SegmentFilter):
    top_flows: int = setting(
        30, "Flows on the map", "The busiest pairs of stations are drawn.", low=5, high=200, step=5
    )
    matrix_stations: int = setting(
        20, "Stations in the matrix", "The busiest stations are shown.", low=5, high=60
    )


@cached
def by_place(rows: Rows) -> pd.DataFrame:
    counted = rows.tallied(*PLACES)
    return counted.scan(f"""
        SELECT origin, destination, sum(n)::BIGINT AS rides, sum(inferred)::BIGINT AS inferred,
               sum(n * {expansion.weight(rows.dataset)}) AS expanded
        FROM (SELECT origin, destination, line, sum(n) AS n, sum(n * inferred::INTEGER) AS inferred
              FROM {counted.sql()} GROUP BY ALL)
        GROUP BY ALL ORDER BY rides DESC, origin, destination""")


class Overview(RiderAnalysis[OverviewSettings]):
    """How many rides, when, where and of which fare types."""

    name = "overview"
    title = "Overview"
    settings_class = OverviewSettings
    needs = (RIDES,)

    @property
    def finding(self) -> Sentence:
        rides, days = self.days.rides.sum(), self.days
        peak = self.hours.loc[self.hours.rides.idxmax()]
        when = words.period(days.day.min(), days.day.max())
        pace = f", {rides / len(days):,.0f} a day" if len(days) > 1 else ""
        return Sentence(
            f"{words.count(rides, 'ride')} {'from' if len(days) > 1 else 'on'} {when}{pace}; the "
            f"busiest hour starts at {words.clock(peak.hour)} and carries "
            f"{words.percent(peak.rides, rides)} of them.",
            Cited("hours", [peak.name]),
        )

    @property
    def notes(self) -> list[Sentence]:
        totals, notes = self.totals.iloc[0], []
        if totals.unpaired:
            text = (
                f"Flows leave out {words.count(totals.unpaired, 'ride')} with no destination, or "
                "ending at the station of departure."
            )
            notes.append(Sentence(text, Cited("totals.unpaired", [0])))
        if totals.inferred:
            share = words.percent(totals.inferred, totals.rides - totals.unpaired)
            text = f"{share} of the rides in flows ({totals.inferred:,}) have an inferred exit."
            notes.append(Sentence(text, Cited("totals.inferred", [0])))
        return notes

    @property
    def against_official(self) -> str:
        covered = self.weights.dropna(subset="official")
        recorded, official = covered.recorded.sum(), covered.official.sum()
        return (
            f"Over the whole period, {words.count(recorded, 'recorded ride')} make "
            f"{words.percent(recorded, official)} of {official:,.0f} official boardings."
        )

    @property
    def rows(self) -> Rows:
        return self.settings.of_segment(super().rows)

    @lazy
    def _times(self) -> pd.DataFrame:
        counts = self.rows.tallied().select(
            "day, day_type, hour, rider_type, sum(n)::BIGINT AS rides"
        )
        if counts.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        return counts

    @property
    def _places(self) -> pd.DataFrame:
        return by_place(self.rows)

    @property
    def is_expanded(self) -> bool:
        return expansion.applies(self.dataset)

    def _part_of_all(self, condition: str) -> pd.DataFrame:
        return pd.DataFrame({"people": [self.rows.only(condition).people()]})

    def _on_each_line(self) -> pd.DataFrame:
        every = Rows(self.dataset)
        return pd.concat(
            rows.people_by("line") for rows in (every, every.only("destination NOT NULL"))
        )

    @table(
        Cells(
            "counts of unpaired rides",
            (),
            "unpaired",
            lambda r: r._part_of_all(UNPAIRED),
            totals=(),
            columns=("unpaired",),
        ),
        Cells(
            "counts of inferred exits",
            (),
            "inferred",
            lambda r: r._part_of_all("inferred"),
            totals=(),
            columns=("inferred",),
        ),
    )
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

    @table(
        Cells("days", ("day",), "rides", lambda r: r.rows.people_by("day"), labels=("day_type",))
    )
    def days(self) -> pd.DataFrame:
        """day, day_type, rides."""
        return self._times.groupby(["day", "day_type"], as_index=False).rides.sum()

    @table(Cells("hours", ("hour",), "rides", lambda r: r.rows.people_by("hour")))
    def hours(self) -> pd.DataFrame:
        """hour (of the service day, so 24 is the hour after midnight), rides."""
        return self._times.groupby("hour", as_index=False).rides.sum()

    @table(
        Cells(
            "hours of the week",
            ("day_type", "hour"),
            "rides",
            lambda r: r.rows.people_by("day_type", "hour"),
            totals=(Total(("hour",), "hours"), Total(("day_type",), "days")),
        )
    )
    def week(self) -> pd.DataFrame:
        """day_type, hour, rides, per_day (the mean over days of that type that have rides)."""
        week = self._times.groupby(["day_type", "hour"], as_index=False).rides.sum()
        days = self.days.day_type.value_counts()
        return week.assign(per_day=week.rides / days[week.day_type].to_numpy())

    @table(
        Cells(
            "fare types",
            ("rider_type",),
            "rides",
            lambda r: r.rows.people_by(rider_type=f"coalesce(rider_type, '{NO_TYPE}')"),
        )
    )
    def rider_types(self) -> pd.DataFrame:
        """rider_type, rides, share."""
        rides = self._times.rides.groupby(
            self._times.rider_type.astype("str").fillna(NO_TYPE)
        ).sum()
        types = rides.sort_values(ascending=False, kind="stable").reset_index()
        return types.assign(share=types.rides / types.rides.sum())

    @table(
        Cells(
            "stations",
            ("station",),
            "boardings",
            lambda r: r.rows.people_by(station="origin"),
            labels=PLACE,
        )
    )
    def stations(self) -> pd.DataFrame:
        """station, name, lat, lon, boardings. Busiest first."""
        return self._at("origin", "boardings")

    @table(
        Cells(
            "stations",
            ("station",),
            "alightings",
            lambda r: r.rows.people_by(station="destination"),
            labels=PLACE,
        )
    )
    def alightings(self) -> pd.DataFrame:
        """station, name, lat, lon, alightings."""
        return self._at("destination", "alightings")

    def _at(self, end: str, amount: str) -> pd.DataFrame:
        counts = self._places.groupby(end).rides.sum().rename(amount)
        used = stations(self.dataset)[list(PLACE)].join(counts, how="inner")
        return used.sort_values(amount, ascending=False, kind="stable").reset_index(names="station")

    @table(
        Cells(
            "flows",
            PAIRS,
            "rides",
            lambda r: r.rows.people_by(*PAIRS),
            totals=(
                Total(("origin",), "stations", ("station",), may_fall_short=True),
                Total(("destination",), "alightings", ("station",), may_fall_short=True),
                Total(of="totals.unpaired"),
            ),
            anonymous=True,
        ),
        Cells(
            "counts of inferred exits",
            PAIRS,
            "inferred",
            lambda r: r.rows.only("inferred").people_by(*PAIRS),
            totals=(Total(of="totals.inferred"),),
            columns=("inferred",),
        ),
    )
    def od(self) -> pd.DataFrame:
        """origin, destination, rides, inferred, expanded (rides weighted to the official totals),
        origin_name, destination_name. Busiest first."""
        places = self._places
        pairs = places[places.destination.notna() & (places.origin != places.destination)]
        return self.named(pairs.reset_index(drop=True), "origin", "destination")

    @table(Cells("lines", ("line",), "recorded", lambda r: r._on_each_line(), labels=("official",)))
    def weights(self) -> pd.DataFrame:
        """line, recorded, with_end, official, weight. Empty without official totals."""
        return expansion.weights(self.dataset)

    @drawn(WHOLE)
    def has_flows(self) -> bool:
        return not self.od.empty

    @drawn(Follows("od", PAIRS))
    def top_flows(self) -> pd.DataFrame:
        """The rows of `od` that the map or the ranking can show, largest first when expanded."""
        return self.od.nlargest(max(self.settings.top_flows, RANKED_FLOWS), "expanded")

    @drawn(WHOLE)
    def matrix_stations(self) -> pd.Index:
        return network.traffic(self.od, "expanded").nlargest(self.settings.matrix_stations).index
