"""What a dataset must have for an analysis to answer."""

from ridelens.analytics.engine.analysis import Need

DESTINATIONS = Need(
    lambda d: d.facts.with_destination > 0,
    "This needs to know where rides end. Load rides with a destination column, or taps with "
    "exits, or station coordinates so that exits can be inferred.",
)
CARDS = Need(
    lambda d: d.facts.with_card > 0,
    "This follows each card from ride to ride. Load rides or taps that have a card column.",
)
MINUTES = Need(
    lambda d: not d.facts.hourly,
    "This needs times to the minute, and some of this dataset's files give only the hour.",
)
