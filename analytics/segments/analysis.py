import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import (
    NEVER,
    WHOLE,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.model import areas, timeline
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.names import Subjects
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.segments import features, fitting, identity, summary, wording
from ridelens.analytics.model.segments.features import Columns
from ridelens.analytics.model.segments.settings import Segmentation, SegmentSettings
from ridelens.analytics.segments import checks
from ridelens.data import words
from ridelens.data.days import DAY_TYPES
from ridelens.data.errors import CannotAnswer

FEWEST_DAYS = 4
MOST_CARDS = 0.9
"""If fewer than this share of the cards lie in a segment, the finding says how many do."""
BY_SEGMENT = Total(("segment",), "segments")


class Segments(RiderAnalysis[SegmentSettings]):
    """Kinds of rider, by when and where they board and with which tickets."""

    name = "segments"
    title = "Rider segments"
    settings_class = SegmentSettings
    main_setting = "clusters"
    is_estimated = True
    works_from = timeline.RIDES_BY_CARD

    @property
    def finding(self) -> Sentence:
        found = self.segments
        if not self.are_told_apart:
            days = self.selection.days or 0
            if days < FEWEST_DAYS:
                return Sentence(
                    f"Too short to tell: this period has {words.count(days, 'whole day')}, and "
                    f"kinds of rider need {FEWEST_DAYS}."
                )
            return Sentence(
                "There are no segments: riders differ in their times, places and tickets by no "
                "more than chance."
            )
        top, cards = found.loc[found.cards.idxmax()], found.cards.sum()
        riders = words.count(cards, "rider")
        if cards < MOST_CARDS * (every := self.coverage.cards.sum()):
            riders = (
                f"The {riders} with {np.ceil(self.model.least):.0f} rides or more "
                f"({words.percent(cards, every)} of cards)"
            )
        verb = "can be cut" if self._shade else "fall"
        return Sentence(
            f"{riders} {verb} into {words.count(len(found), 'segment')}; the largest is "
            f"“{top['name']}”, with {words.percent(top.card_share)} of them and "
            f"{words.percent(top.ride_share)} of their rides.",
            Cited("segments", [top.name]),
            Cited("coverage", [0] if cards >= MOST_CARDS * every else [0, 1]),
        )

    @drawn(WHOLE)
    def are_told_apart(self) -> bool:
        """Whether there are days enough, and differences enough, for segments to mean anything."""
        is_long = (self.selection.days or 0) >= FEWEST_DAYS
        return is_long and checks.cards_differ(self.dataset, self.settings.segmentation)

    @property
    def _shade(self) -> bool:
        """Whether riders shade into each other, as far as the numbers that were tried show."""
        first, *others = self.model.last.values()
        sampled = fitting.sample_for(self.dataset, self.settings.segmentation)
        return not others and fitting.has_no_peak(first.tried, len(sampled.lot))

    @property
    def notes(self) -> list[Sentence]:
        notes, coverage = [], self.coverage
        _, few = coverage.itertuples()
        if few.cards:
            text = (
                f"Counted apart: {words.count(few.cards, 'card')} with under {self.model.least:.0f} rides, "
                f"which make {words.percent(few.rides, coverage.rides.sum())} of the rides by card."
            )
            notes.append(Sentence(text, Cited("coverage", coverage.index)))
        texts = [f"Zones come from {self.zones.source}."]
        if self._shade:
            texts.append("These riders shade into each other, so no number of segments stands out.")
        if not self.dataset.facts.rider_types:
            texts.append("These files have no fare type column, so tickets are left out.")
        return [*filter(None, [self.moved]), *notes, *map(Sentence, texts), *super().notes]

    @property
    def picks(self) -> dict[str, Sentence]:
        return {"shown_segment": Sentence(self.chosen["name"], self._cite_chosen())}

    @property
    def model(self) -> fitting.SegmentModel:
        return fitting.fitted(self.dataset, self.settings.segmentation)

    @property
    def main_value(self) -> float:
        parts = (len(split.bias) for split in self.model.last.values())
        return self.settings.clusters or max(2, *parts)

    @property
    def zones(self) -> features.Zones:
        return features.zones(self.dataset, self.settings.radius_m)

    @property
    def subjects(self) -> Subjects:
        return summary.subjects(self.dataset, self.settings.segmentation)

    @drawn(WHOLE)
    def colour_numbers(self) -> dict[int, int]:
        return identity.colours(self.dataset, self.settings.segmentation)

    @property
    def picked_with(self) -> str:
        """What `shown_of` must be, for a segment that is picked from these. It is never empty."""
        return self.settings.segmentation.to_query() or "clusters=auto"

    @lazy
    def _followed(self) -> tuple[int, bool]:
        """The number that the segment picked has now, and whether it is much the same."""
        settings = self.settings
        if not settings.shown_of:
            return settings.shown_segment, True
        then = Segmentation.from_query(settings.shown_of)
        try:
            return identity.follow(
                self.dataset, then, settings.shown_segment, settings.segmentation
            )
        except CannotAnswer:
            return 0, False

    @property
    def moved(self) -> Sentence:
        """Says so if the segment that was picked no longer stands by itself."""
        number, is_same = self._followed
        if is_same:
            return Sentence("")
        shown = "holds the largest part of its riders" if number else "is the largest of these"
        text = f"The segment that was picked has gone. “{self.chosen['name']}” {shown}."
        return Sentence(text, self._cite_chosen())

    @drawn(Whole(lambda r: r._cite_chosen()))
    def chosen(self) -> pd.Series:
        """The row of `segments` whose card is shown."""
        rows = self.segments[self.segments.segment == self._followed[0]]
        return (rows if len(rows) else self.segments).iloc[0]

    def _cite_chosen(self) -> Cited:
        return Cited("segments", [self.chosen.name])

    @property
    def _sizes(self) -> pd.DataFrame:
        return summary.sizes(self.dataset, self.settings.segmentation)

    def _block(self, name: str, amount: str = "rides") -> np.ndarray:
        return summary.block(self.dataset, self.settings.segmentation, name, amount)

    @property
    def _profiles(self) -> list[wording.Profile]:
        return summary.profiles(self.dataset, self.settings.segmentation, self.called)

    def _long(self, block: str, name: str, labels: object) -> pd.DataFrame:
        rides, cards = self._block(block)[1:], self._block(block, "cards")[1:]
        segment, at = np.nonzero(rides)
        amounts = {"rides": rides[segment, at], "cards": cards[segment, at]}
        return pd.DataFrame({"segment": segment + 1, name: np.asarray(labels)[at], **amounts})

    @lazy
    def _feature_of(self) -> pd.Series:
        """For each column of a card's counts, the feature of `differences` that it adds to."""
        columns, zones = Columns.of(self.dataset), self.zones
        found = np.full(columns.width, None)
        found[columns.hours] = wording.times_of_week(features.weekend_days(self.dataset))
        tickets = features.ticket_labels(self.dataset, self.called)
        found[columns.tickets] = list(map(wording.TICKET_FEATURE.format, tickets))
        labels = features.zone_labels(self.dataset, self.settings.radius_m, self.called)
        station, zone = zones.of_station.nonzero()
        found[columns.stations.start + station] = [
            wording.ZONE_FEATURE.format(labels[at]) for at in zone
        ]
        return pd.Series(found, dtype="str")

    def _in_differences(self, rows: pd.DataFrame, block: str, at: ArrayLike) -> pd.DataFrame:
        """segment, feature: for those rows of a block that a share in `differences` adds up."""
        feature = self._feature_of[getattr(Columns.of(self.dataset), block)].to_numpy()[at]
        keys = rows[["segment"]].assign(feature=feature)
        listed = pd.MultiIndex.from_frame(self.differences[["segment", "feature"]])
        return keys[pd.MultiIndex.from_frame(keys).isin(listed)]

    def _week_in_differences(self) -> pd.DataFrame:
        slots = 24 * pd.Index(DAY_TYPES).get_indexer(self.week.day) + self.week.hour
        return self._in_differences(self.week, "hours", slots)

    def _tickets_in_differences(self) -> pd.DataFrame:
        at = pd.Index(self.dataset.facts.rider_types).get_indexer(self.tickets.rider_type)
        return self._in_differences(self.tickets, "tickets", at)

    def _boardings_in_differences(self) -> pd.DataFrame:
        at = stations(self.dataset).index.get_indexer(self.boardings.station)
        return self._in_differences(self.boardings, "stations", at)

    def _people_by_feature(self) -> pd.DataFrame:
        feature, names = pd.factorize(self._feature_of)
        return summary.cards_by_feature(self.dataset, self.settings.segmentation, feature).assign(
            feature=lambda rows: names[rows.feature]
        )

    @table(NEVER)
    def features(self) -> pd.DataFrame:
        """card, weekday_rides, weekend_rides, weekday_flexibility, weekend_flexibility,
        weekday_peak_1, weekday_peak_2, weekend_peak, then rides by hour (mon_00 to sun_23, weekday_00
        to weekend_23), by zone (zone_NAME) and by fare type (ticket_NAME)."""
        job, parts = features.job(self.dataset, self.settings.filters), []
        for shard in self.dataset.shards:
            cards = features.Cards.read(job, shard)
            ids = (
                timeline.job(self.dataset)
                .read("cards", shard)["id"]
                .take(cards.number // len(self.dataset.shards))
            )
            parts.append(
                features.as_table(cards, self.dataset, self.zones).set_axis(ids.to_pandas())
            )
        return pd.concat(parts).sort_index().copy().reset_index(names="card")

    @table(NEVER)
    def cards(self) -> pd.DataFrame:
        """card, segment. Cards with too few rides are not listed."""
        placed = summary.placed(self.dataset, self.settings.segmentation, "cards")
        return self.dataset.select(
            f"SELECT id AS card, segment FROM {placed.sql()} WHERE segment > 0 ORDER BY 1"
        )

    @table(Cells("segments", ("segment",), "cards", "cards"))
    def segments(self) -> pd.DataFrame:
        """segment, name, cards, rides, card_share, ride_share, sentence."""
        _, *profiles = self._profiles
        sizes = self._sizes[1:]
        found = sizes.assign(
            card_share=sizes.cards / sizes.cards.sum(),
            ride_share=sizes.rides / sizes.rides.sum(),
            sentence=list(map(wording.sentence, profiles)),
        )
        found.insert(0, "name", list(self.subjects.shown.values()))
        return found.reset_index()

    @table(Cells("parts", ("part",), "cards", "cards"))
    def coverage(self) -> pd.DataFrame:
        """part (`in a segment` or `too few rides`), cards, rides."""
        parts = {"in a segment": self._sizes[1:].sum(), "too few rides": self._sizes.loc[0]}
        return pd.DataFrame(parts).T.reset_index(names="part")

    @table(
        Cells(
            "hours of a segment",
            ("segment", "day", "hour"),
            "rides",
            "cards",
            (BY_SEGMENT, Total(lambda r: r._week_in_differences(), "differences")),
        )
    )
    def week(self) -> pd.DataFrame:
        """segment, day, hour (of the clock), rides, cards."""
        rows = self._long("hours", "slot", range(features.WEEK))
        rows = rows.assign(day=np.array(DAY_TYPES)[rows.slot // 24], hour=rows.slot % 24)
        return rows[["segment", "day", "hour", "rides", "cards"]]

    @table(
        Cells(
            "fare types of a segment",
            ("segment", "rider_type"),
            "rides",
            "cards",
            (
                BY_SEGMENT,
                Total(("rider_type",)),
                Total(lambda r: r._tickets_in_differences(), "differences"),
            ),
        )
    )
    def tickets(self) -> pd.DataFrame:
        """segment, rider_type, rides, cards."""
        return self._long("tickets", "rider_type", self.dataset.facts.rider_types)

    @table(
        Cells(
            "stations of a segment",
            ("segment", "station"),
            "rides",
            "cards",
            (BY_SEGMENT, Total(lambda r: r._boardings_in_differences(), "differences")),
            anonymous=True,
        )
    )
    def boardings(self) -> pd.DataFrame:
        """segment, station, rides, cards, station_name."""
        return self.named(
            self._long("stations", "station", stations(self.dataset).index), "station"
        )

    @table(
        Cells(
            "differences",
            ("segment", "feature"),
            "share",
            lambda r: r._people_by_feature(),
            (),
            anonymous=True,
        )
    )
    def differences(self) -> pd.DataFrame:
        """segment, feature, share (of its rides), everyone: what most sets each segment apart."""
        everyone, *profiles = self._profiles
        rows = {n: wording.differences(own, everyone) for n, own in enumerate(profiles, 1)}
        return pd.concat(rows, names=["segment"]).reset_index("segment").reset_index(drop=True)

    @table(Follows("segments", ("segment",), ("attribute",)))
    def districts(self) -> pd.DataFrame:
        """segment, attribute, value, everyone: each attribute of the districts, averaged over the
        places where the segment's riders start their days. It describes places, not riders."""
        attributes, rows = areas.districts(self.dataset).drop(columns="shape"), []
        starts = self._block("first_stations")[1:]
        for attribute in attributes:
            values = (
                attributes[attribute]
                .reindex(areas.by_district(self.dataset).area_of)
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

    @table(NEVER)
    def plane(self) -> pd.DataFrame:
        """segment, x, y: a sample of cards on the first two principal components."""
        return checks.plane(self.dataset, self.settings.segmentation)

    @table(WHOLE)
    def variance(self) -> pd.DataFrame:
        """collection, components, explained: the cumulative share of the variance of the
        standardised features."""
        return checks.variance(self.dataset, self.settings.segmentation)

    @table(WHOLE)
    def choice(self) -> pd.DataFrame:
        """branch (a band and first-step group), clusters, calinski_harabasz."""
        tried = fitting.fitted(
            self.dataset, self.settings.segmentation.changed(clusters=None)
        ).last.values()
        rows = [
            (branch, *item) for branch, split in enumerate(tried, 1) for item in split.tried.items()
        ]
        return pd.DataFrame(rows, columns=["branch", "clusters", "calinski_harabasz"])

    @table(Cells("matches", ("segment", "other"), "cards", "cards", (Total(("segment",)),)))
    def collections(self) -> pd.DataFrame:
        """segment, other (its match under the other collection of features), cards (of the sample),
        agreement (the adjusted Rand index of the two)."""
        return checks.collections(self.dataset, self.settings.segmentation)

    @table(Follows("segments", ("segment",)))
    def firmness(self) -> pd.DataFrame:
        """segment, firmness: its mean Jaccard index with its best match when cards are resampled."""
        return checks.firmness(self.dataset, self.settings.segmentation)

    @drawn(WHOLE)
    def agreement(self) -> float:
        return float(self.collections.agreement[0])

    @drawn(WHOLE)
    def matches(self) -> pd.Index:
        """The segments of the other collection, in the order of those that they match best."""
        grid = self.collections.pivot(index="segment", columns="other", values="cards")
        return grid.idxmax().sort_values(kind="stable").index

    @drawn(Follows("tickets", ("segment", "rider_type")))
    def top_tickets(self) -> pd.DataFrame:
        """Of the chosen segment."""
        return self.tickets[self.tickets.segment == self.chosen.segment].nlargest(5, "rides")
