import numpy as np
import pandas as pd

from ridelens.analytics.analysis import CARDS, RIDES, Analysis, lazy, stations, table
from ridelens.analytics.areas import grouping
from ridelens.analytics.privacy import LEAST_CARDS, Cells
from ridelens.analytics.rows import Rows
from ridelens.analytics.segments import checks, features, model, wording
from ridelens.analytics.segments.settings import SegmentSettings
from ridelens.analytics.trips import timeline
from ridelens.data import words
from ridelens.data.days import DAY_TYPES
from ridelens.data.errors import CannotAnswer


class Segments(Analysis[SegmentSettings]):
    """Kinds of rider, by when and where they board and with which tickets."""

    name = "segments"
    title = "Rider segments"
    settings_class = SegmentSettings
    needs = (RIDES, CARDS)
    private = ("features", "cards", "plane")
    derived = ("differences", "districts")

    @property
    def finding(self) -> str:
        found = self.segments
        top = found.loc[found.cards.idxmax()]
        return (
            f"{words.count(found.cards.sum(), 'rider')} fall into {words.count(len(found), 'segment')}; "
            f"the largest is “{top['name']}”, with {words.percent(top.card_share)} of riders and "
            f"{words.percent(top.ride_share)} of rides."
        )

    @property
    def notes(self) -> list[str]:
        notes = [f"Zones come from {self.zones.source}."]
        coverage = (self.unsent or self).coverage
        _, few = coverage.itertuples()
        if few.cards:
            notes.insert(0, (
                f"Counted apart: {words.count(few.cards, 'card')} with under {self.model.least:.0f} rides, "
                f"which make {words.percent(few.rides, coverage.rides.sum())} of the rides by card."
            ))  # fmt: skip
        (first, *others), sampled = (
            self.model.last.values(),
            model.sample_for(self.dataset, self.settings.recipe),
        )
        if not others and model.has_no_peak(first.tried, len(sampled.lot)):
            notes.append("These riders shade into each other, so no number of segments stands out.")
        if not self.dataset.facts.rider_types:
            notes.append("These files have no fare type column, so tickets are left out.")
        return notes

    @lazy
    def model(self) -> model.Model:
        return model.fitted(self.dataset, self.settings.recipe)

    @property
    def zones(self) -> features.Zones:
        return features.zones(self.dataset, self.settings.radius_m)

    @property
    def chosen(self) -> pd.Series:
        """The row of `segments` whose card is shown."""
        rows = self.segments[self.segments.segment == self.settings.shown_segment]
        return (rows if len(rows) else self.segments).iloc[0]

    def _rows(self, name: str) -> Rows:
        return Rows(self.dataset, work=model.placed(self.dataset, self.settings.recipe), table=name)

    @lazy
    def _sizes(self) -> pd.DataFrame:
        sizes = self._rows("cards").select(
            "segment, count(*) AS cards, sum(rides)::BIGINT AS rides"
        )
        return sizes.set_index("segment").reindex(range(self.model.size + 1), fill_value=0)

    def _block(self, name: str, amount: str = "rides") -> np.ndarray:
        """One block of the counts, added up by segment. Row 0 is the cards counted apart."""
        columns = features.Columns.of(self.dataset)
        sums = self._rows("sums").select(
            'segment, "column", sum(rides) AS rides, sum(cards) AS cards'
        )
        grid = np.zeros((self.model.size + 1, columns.width), np.int64)
        if self.unsent:
            sums = sums[sums.cards >= LEAST_CARDS]
        grid[sums.segment, sums.column] = sums[amount]
        return grid[:, getattr(columns, name)]

    @lazy
    def _profiles(self) -> list[wording.Profile]:
        """Everyone in a segment, then each segment."""
        weeks = model.days_of(self.dataset, self.settings.filters) / 7
        hours, tickets, boarded = map(self._block, ("hours", "tickets", "stations"))
        blocks = [
            hours,
            tickets,
            boarded @ self.zones.of_station,
            self._sizes.cards.to_numpy(copy=True),
        ]
        for block in blocks:
            block[0] = block[1:].sum(axis=0)
        return [
            wording.Profile(
                week.reshape(7, 24),
                pd.Series(ticket, self.dataset.facts.rider_types),
                pd.Series(zone, self.zones.names),
                float(week.sum() / cards / weeks),
            )
            for week, ticket, zone, cards in zip(*blocks, strict=True)
        ]

    def _long(self, block: str, name: str, labels: object) -> pd.DataFrame:
        rides, cards = self._block(block)[1:], self._block(block, "cards")[1:]
        segment, at = np.nonzero(rides)
        amounts = {"rides": rides[segment, at], "cards": cards[segment, at]}
        return pd.DataFrame({"segment": segment + 1, name: np.asarray(labels)[at], **amounts})

    def cells(self) -> dict[str, Cells]:
        counted = ("segments", "week", "tickets", "boardings", "coverage")
        return dict.fromkeys(counted, Cells("rides", "ride", "cards")) | {
            "collections": Cells("cards", "rider", "cards")
        }

    def withhold(self, name: str) -> pd.DataFrame:
        """Nothing is sent about a segment that is itself withheld."""
        rows = super().withhold(name)
        if name == "segments" or "segment" not in rows:
            return rows
        return rows[rows.segment.isin(self.segments.segment)].reset_index(drop=True)

    @table
    def features(self) -> pd.DataFrame:
        """card, weekday_rides, weekend_rides, weekday_flexibility, weekend_flexibility,
        weekday_peak_1, weekday_peak_2, weekend_peak, then rides by hour (mon_00 to sun_23, weekday_00
        to weekend_23), by zone (zone_NAME) and by fare type (ticket_NAME)."""
        work, parts = features.work(self.dataset, self.settings.filters), []
        for shard in self.dataset.shards:
            cards = features.Cards.read(work, shard)
            ids = (
                timeline.work(self.dataset)
                .read("cards", shard)["id"]
                .take(cards.number // len(self.dataset.shards))
            )
            parts.append(
                features.as_table(cards, self.dataset, self.zones).set_axis(ids.to_pandas())
            )
        return pd.concat(parts).sort_index().copy().reset_index(names="card")

    @table
    def cards(self) -> pd.DataFrame:
        """card, segment. Cards with too few rides are not listed."""
        return self.dataset.select(
            f"SELECT id AS card, segment FROM {self._rows('cards').sql} WHERE segment > 0 ORDER BY 1"
        )

    @table
    def segments(self) -> pd.DataFrame:
        """segment, name, cards, rides, card_share, ride_share, sentence."""
        everyone, *profiles = self._profiles
        sizes = self._sizes[1:]
        found = sizes.assign(
            card_share=sizes.cards / sizes.cards.sum(),
            ride_share=sizes.rides / sizes.rides.sum(),
            sentence=list(map(wording.sentence, profiles)),
        )
        found.insert(0, "name", wording.names(profiles, everyone))
        return found.reset_index()

    @table
    def coverage(self) -> pd.DataFrame:
        """part (`in a segment` or `too few rides`), cards, rides."""
        parts = {"in a segment": self._sizes[1:].sum(), "too few rides": self._sizes.loc[0]}
        return pd.DataFrame(parts).T.reset_index(names="part")

    @table
    def week(self) -> pd.DataFrame:
        """segment, day, hour (of the clock), rides, cards."""
        rows = self._long("hours", "slot", range(features.WEEK))
        rows = rows.assign(day=np.array(DAY_TYPES)[rows.slot // 24], hour=rows.slot % 24)
        return rows[["segment", "day", "hour", "rides", "cards"]]

    @table
    def tickets(self) -> pd.DataFrame:
        """segment, rider_type, rides, cards."""
        return self._long("tickets", "rider_type", self.dataset.facts.rider_types)

    @table
    def boardings(self) -> pd.DataFrame:
        """segment, station, rides, cards, station_name."""
        return self.named(
            self._long("stations", "station", stations(self.dataset).index), "station"
        )

    @table
    def differences(self) -> pd.DataFrame:
        """segment, feature, share (of its rides), everyone: what most sets each segment apart."""
        everyone, *profiles = self._profiles
        rows = {
            n: wording.differences(p, everyone) for n, p in enumerate(profiles, 1) if p.week.any()
        }
        if not rows:
            raise CannotAnswer("Every hour of every segment has fewer than 5 cards.")
        return pd.concat(rows, names=["segment"]).reset_index("segment").reset_index(drop=True)

    @table
    def districts(self) -> pd.DataFrame:
        """segment, attribute, value, everyone: each attribute of the districts, averaged over the
        places where the segment's riders start their days. It describes places, not riders."""
        attributes, rows = grouping.districts(self.dataset).drop(columns="shape"), []
        starts = self._block("first_stations")[1:]
        for attribute in attributes:
            values = (
                attributes[attribute]
                .reindex(grouping.by_district(self.dataset).area_of)
                .to_numpy(float)
            )
            days = starts[:, ~np.isnan(values)]
            sums = days @ values[~np.isnan(values)]
            rows += [
                (number, attribute, total / count, sums.sum() / days.sum())
                for number, (total, count) in enumerate(zip(sums, days.sum(axis=1), strict=True), 1)
                if count
            ]
        return pd.DataFrame(rows, columns=["segment", "attribute", "value", "everyone"])

    @table
    def plane(self) -> pd.DataFrame:
        """segment, x, y: a sample of cards on the first two principal components."""
        return checks.plane(self.dataset, self.settings.recipe)

    @table
    def variance(self) -> pd.DataFrame:
        """collection, components, explained: the cumulative share of the variance of the
        standardised features."""
        return checks.variance(self.dataset, self.settings.recipe)

    @table
    def choice(self) -> pd.DataFrame:
        """branch (a band and first-step group), clusters, calinski_harabasz."""
        tried = model.fitted(
            self.dataset, self.settings.recipe.changed(clusters=None)
        ).last.values()
        rows = [
            (branch, *item) for branch, split in enumerate(tried, 1) for item in split.tried.items()
        ]
        return pd.DataFrame(rows, columns=["branch", "clusters", "calinski_harabasz"])

    @table
    def collections(self) -> pd.DataFrame:
        """segment, other (its match under the other collection of features), cards (of the sample),
        agreement (the adjusted Rand index of the two)."""
        return checks.collections(self.dataset, self.settings.recipe)

    @table
    def firmness(self) -> pd.DataFrame:
        """segment, firmness: its mean Jaccard index with its best match when cards are resampled."""
        return checks.firmness(self.dataset, self.settings.recipe)
