from collections.abc import Mapping
from typing import Literal

from ridelens.analytics.model.areas import AreaSize
from ridelens.analytics.model.habits.kinds import RegularitySettings, RiderKind
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.data.settings import setting

UNZOOMED = {"map_zoom": 0, "map_lon": None, "map_lat": None}
"""The settings that hold the view of the map, and their values when it shows everything."""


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
        "Arrows on the map",
        "The largest flows are arrows, and the rest are fainter lines.",
        low=5,
        high=300,
        step=5,
    )
    map_zoom: int = setting(
        0,
        "Zoom of the map",
        "Each step halves the distance within which areas are drawn as one. Zooming the map sets it.",
        low=-4,
        high=20,
    )
    map_lon: float | None = setting(
        None, "Its middle, longitude", "By default that of the stations.", low=-360, high=360
    )
    map_lat: float | None = setting(
        None, "Its middle, latitude", "By default that of the stations.", low=-90, high=90
    )

    def in_words(self, spelled: Mapping[str, str] | None = None) -> dict[str, str]:
        phrases = super().in_words(spelled)
        return {name: text for name, text in phrases.items() if name not in UNZOOMED}
