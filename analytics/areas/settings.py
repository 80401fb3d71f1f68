from typing import Literal

from ridelens.analytics.model.areas import AreaSize
from ridelens.analytics.model.habits.kinds import RegularitySettings, RiderKind
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.data.settings import setting


class AreaSettings(SegmentFilter, AreaSize, RegularitySettings):
    use_districts: bool = setting(
        True, "Use the loaded districts", "In place of areas by distance."
    )
    area: str | None = setting(
        None, "Area", "Show only the flows of this area. A click on the map sets it too."
    )
    heading: Literal["arriving", "leaving"] = setting(
        "arriving", "Its riders", "Whether the map shows where they come from, or where they go."
    )
    rider_kinds: tuple[RiderKind, ...] = setting(
        (), "Kinds of rider", "Regular in time and place, in one of them, or in neither."
    )
    most_flows: int = setting(
        30,
        "Flows on the map",
        "The largest are drawn; the rest are stated below it.",
        low=5,
        high=300,
        step=5,
    )
