from collections.abc import Mapping

from ridelens.analytics.model.filters import Filters
from ridelens.data.settings import setting


class Polishing(Filters):
    """All that decides which patterns there are."""

    threshold: float | None = setting(
        None,
        "How alike groups must be",
        "The share of their favoured station pairs that two groups must have in common to be "
        "joined (Jaccard index, θs). Higher gives smaller, tighter patterns.",
        low=0.01,
        high=1,
        step=0.01,
    )
    polish_threshold: float | None = setting(
        None,
        "Strength of polishing",
        "The share of neighbours that two groups must have in common to stay joined (θp). By "
        "default it follows how alike groups must be.",
        low=0.01,
        high=1,
        step=0.01,
    )
    t_min: float = setting(
        1.65,
        "Evidence that a pair is favoured",
        "How far above chance a group must use a pair of stations (t-value).",
        low=0,
        high=6,
        step=0.05,
    )
    two_sided: bool = setting(
        False, "Count avoided pairs too", "As in the paper, which tests |t|. It doubles the links."
    )


class PatternSettings(Polishing):
    patterns_of: str | None = setting(
        None,
        "List the patterns of",
        "Only patterns that hold this fare type. Unlike the filter, it leaves the comparison whole.",
    )
    pattern: int | None = setting(None, "Pattern", "The one that the page shows in full.", low=1)
    pattern_of: str = setting(
        "",
        "It was picked with",
        "The settings under which the pattern had that number, as in threshold=0.4. It is followed "
        "from there by its groups.",
    )
    round: int | None = setting(
        None,
        "Round of polishing",
        "Step back to watch the graph take shape. The last round is the result.",
        low=1,
        high=1000,
    )
    resamples: int = setting(
        20,
        "Draws of days",
        "How many times the days are resampled to see whether a pattern recurs.",
        low=5,
        high=100,
        step=5,
    )

    def in_words(self, spelled: Mapping[str, str] | None = None) -> dict[str, str]:
        phrases = super().in_words(spelled)
        phrases.pop("pattern_of", None)
        return phrases
