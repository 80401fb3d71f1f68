from typing import Any, Literal

from pydantic import field_validator

from ridelens.analytics.model.filters import spelled_out_hours
from ridelens.analytics.model.service.settings import LoadLimit
from ridelens.data.settings import setting

Kind = Literal["needed", "vehicles", "closure"]


class ScenarioSettings(LoadLimit):
    scenario: Kind | None = setting(
        None,
        "What if",
        "Every line runs the vehicles that it needs, one line runs more or fewer, or a station closes. By "
        "default, whichever the other settings describe.",
    )
    least_vehicles: int = setting(
        1,
        "Never fewer than",
        "Each way, in every hour in which the line runs today.",
        unit="vehicles an hour",
        low=1,
        high=12,
    )
    also_cut: bool = setting(
        False,
        "Also cut",
        "Run only what is needed, also where more runs today. Otherwise vehicles are only added.",
    )
    more_vehicles: int = setting(
        0,
        "More or fewer",
        "On the chosen line, each way.",
        unit="vehicles an hour",
        low=-10,
        high=10,
    )
    changed_hours: tuple[int, ...] = setting(
        (),
        "In the hours",
        "Those with more or fewer vehicles: 7-9 runs from 07:00 to 09:59. By default, all.",
    )
    closed_station: str | None = setting(
        None,
        "Closed station",
        "By its id or name. Its platforms, and the stop across the street, close too.",
    )
    next_door: int = setting(
        46,
        "Go next door",
        "The share of the closed station's riders who use the nearest stop of their line. The rest are lost. "
        "When two of Chicago's stations closed in 2021, it was 46%.",
        unit="%",
        low=0,
        high=100,
        step=2,
    )
    weeks_ahead: int = setting(
        0,
        "Demand",
        "0 is today's. Otherwise every load grows as the network's forecast does, to the "
        "four weeks that end then.",
        unit="weeks ahead",
        low=0,
        high=52,
    )
    hourly_cost: float = setting(
        0.0, "Cost of a vehicle-hour", "In your currency; 0 leaves costs out.", low=0
    )

    @field_validator("changed_hours", mode="before")
    @classmethod
    def _spell_out_changed_hours(cls, items: Any) -> Any:
        return spelled_out_hours(items)

    @property
    def kind(self) -> Kind:
        described: Kind = "vehicles" if self.more_vehicles else "needed"
        return self.scenario or ("closure" if self.closed_station else described)
