"""The settings that the analyses of service share."""

from ridelens.analytics.model.filters import Filters
from ridelens.data.settings import setting


class LoadLimit(Filters):
    load_limit: int = setting(
        80,
        "Crowded from",
        "The share of a vehicle's places, seated and standing, over which it counts as crowded. A "
        "scenario takes it as its target.",
        unit="% full",
        low=10,
        high=150,
        step=5,
    )
    load_line: str | None = setting(
        None, "Line", "The line that is shown in detail; by default the fullest."
    )
