from collections.abc import Mapping
from typing import Literal

from ridelens.analytics.model.areas import AreaSize
from ridelens.analytics.model.filters import Filters
from ridelens.data.settings import setting

FEWEST_SEGMENTS, MOST_SEGMENTS = 2, 12


class Segmentation(AreaSize, Filters):
    """All that decides which card lies in which segment."""

    clusters: int | None = setting(
        None,
        "Number of segments",
        "In each band or first-step group, if there are any. Suggested by Calinski-Harabasz.",
        low=FEWEST_SEGMENTS,
        high=MOST_SEGMENTS,
        link="segments",
    )
    time_weight: float = setting(
        0.7,
        "Place ← → time",
        "At 0 riders are told apart by where they board and not when; at 1, the other way round.",
        low=0,
        high=1,
        step=0.05,
    )
    segment_method: Literal["k_means", "lda"] = setting(
        "k_means",
        "Method",
        "K-means on weighted features, or latent Dirichlet allocation on counts.",
    )
    two_steps: bool = setting(
        False,
        "In two steps",
        "First by tickets and number of rides, then each group by time and place.",
    )
    bands: bool = setting(
        False,
        "Within bands of frequency",
        "Riders with 6 to 20 rides a month apart from those with more.",
    )
    collection: Literal["48_hours", "168_hours"] = setting(
        "48_hours",
        "The week as",
        "Weekday and weekend hours with their totals, or every hour of the week.",
    )
    min_rides: int = setting(
        6,
        "Fewest rides",
        "Cards with fewer are counted apart: too little is known of them.",
        low=1,
        high=50,
    )
    sample_cards: int = setting(
        12_000,
        "Cards fitted",
        "Segments are found among this many cards; then every card goes to the nearest.",
        low=1000,
    )

    @property
    def segmentation(self) -> "Segmentation":
        return self.part(Segmentation)


class SegmentSettings(Segmentation):
    shown_segment: int = setting(1, "Segment", "The one whose card is shown.", low=1)
    shown_of: str = setting(
        "",
        "It was picked with",
        "The settings under which the segment had that number, as in time_weight=0.5. It is "
        "followed from there by its cards.",
    )

    def in_words(self, spelled: Mapping[str, str] | None = None) -> dict[str, str]:
        phrases = super().in_words(spelled)
        phrases.pop("shown_of", None)
        return phrases
