import datetime as dt

from ridelens.analytics.model.filters import Filters
from ridelens.data.settings import setting


class ChangeSettings(Filters):
    before_dataset: str | None = setting(
        None, "Before is another dataset", "By default both periods are of the open one."
    )
    before_from: dt.date | None = setting(None, "Before, from", "By default the first day.")
    before_to: dt.date | None = setting(
        None, "Before, to", "By default the day before the period after."
    )
    after_from: dt.date | None = setting(None, "After, from", "By default the middle of the data.")
    after_to: dt.date | None = setting(None, "After, to", "By default the last day.")
    done_to_stations: tuple[str, ...] = setting(
        (),
        "Done to these stations",
        "They are measured against the other stations, which takes the season out.",
    )
    done_to_lines: tuple[str, ...] = setting(
        (),
        "Done to these lines",
        "They are measured against the other lines, which takes the season out.",
    )
    false_share: float = setting(
        0.05,
        "Chance findings allowed",
        "Of the changes marked as real, about this share may be noise (false discovery rate).",
        low=0.01,
        high=0.25,
        step=0.01,
    )
    keep_unusual: bool = setting(
        False,
        "Keep unusual days",
        "A holiday week, a strike or a storm in one period would pass for a change, so by default "
        "such days are left out.",
    )
