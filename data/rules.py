"""A dataset's rules: how its rows become rides, and its rides fall into days."""

import datetime as dt
import zoneinfo
from typing import Literal

from pydantic import ValidationInfo, field_validator

from ridelens.data.settings import Settings, setting
from ridelens.data.vehicles import typed

MERGE_SIGN = "=>"
OF_VEHICLES = ("capacity", "line_capacity", "headways", "run_minutes")


class Rules(Settings):
    day_start: int = setting(
        4,
        "The service day starts at",
        "Rides before this hour belong to the day before: 00:30 is hour 24.",
        unit="o'clock",
        low=0,
        high=12,
    )
    country: str = setting(
        "", "Public holidays of", "A country code such as MX, or with its region, US-NJ."
    )
    timezone: str = setting(
        "",
        "Time zone",
        "Such as Europe/Madrid. Times in UTC are turned into its clock, and rides across a "
        "change of clocks get their true length.",
    )
    holidays: tuple[dt.date, ...] = setting(
        (), "More holidays", "Dates to treat as public holidays, written 2025-12-24."
    )
    min_seconds: int = setting(
        60, "Shortest ride", "Shorter rides are set aside.", unit="seconds", low=0, high=600
    )
    exclude_types: tuple[str, ...] = setting(
        (), "Fare types to set aside", "For riders who are not passengers, such as staff."
    )
    max_minutes: int = setting(
        240,
        "Longest ride between two taps",
        "An entry and the next exit make a ride only within this time.",
        unit="minutes",
        low=5,
        high=1440,
    )
    infer_exits: Literal["tap_on_only", "all", "none"] = setting(
        "tap_on_only",
        "Infer missing exits",
        "From where the card boards next: on lines where riders only tap on, on all, or on none.",
    )
    walk_m: int = setting(
        1000,
        "Longest walk to the next boarding",
        "An exit is inferred only at a stop this near to where the card boards next.",
        unit="m",
        low=0,
        high=3000,
        step=50,
    )
    stop_m: int = setting(
        150,
        "Size of a stop",
        "Taps that have only coordinates belong to one stop if they lie this near to it.",
        unit="m",
        low=0,
        high=1000,
        step=10,
    )
    gcj02: tuple[Literal["stations", "districts"], ...] = setting(
        (),
        "Coordinates from a Chinese map",
        "Those that are in GCJ-02, as from Amap or Tencent. They are moved to their true places. "
        "Stations include the coordinates of rides.",
    )
    official_total: int = setting(
        0,
        "Official boardings",
        "The official count for the dataset's whole period; 0 if there is none.",
        low=0,
    )
    capacity: int = setting(
        0,
        "Places in a vehicle",
        "Seated and standing, on every line that has no number of its own; 0 if it is not known.",
        low=0,
        high=typed.MOST_PLACES,
    )
    line_capacity: tuple[str, ...] = setting(
        (), "Places by line", "For lines with other vehicles, each written Red=120."
    )
    headways: tuple[str, ...] = setting(
        (),
        "Headways",
        "Minutes between vehicles, for lines that no feed has: Red=10 from 05:00 to 23:59, Red=5@7-9 "
        "from 07:00 to 09:59, Red=20@7-22@weekend. A later entry wins, and * is every line.",
    )
    run_minutes: tuple[str, ...] = setting(
        (), "Run times", "Minutes from end to end, for lines with typed headways: Red=35."
    )
    merges: tuple[str, ...] = setting(
        (), "Merged stations", f"Spellings that are one station, each written OLD{MERGE_SIGN}NEW."
    )

    @field_validator("country")
    @classmethod
    def _known_country(cls, code: str) -> str:
        if code:
            import holidays

            country, _, region = code.upper().partition("-")
            regions = holidays.list_supported_countries().get(country)
            if regions is None or (region and region not in regions):
                raise ValueError("it must be a country code such as MX, JP or US-NJ")
        return code.upper()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name and name not in zoneinfo.available_timezones():
            raise ValueError("it must be a time zone such as Europe/Madrid or UTC")
        return name

    @field_validator("line_capacity", "run_minutes")
    @classmethod
    def _numbers_by_line(cls, entries: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        is_run = info.field_name == "run_minutes"
        typed.by_line(entries, typed.LONGEST_RUN_MINUTES if is_run else typed.MOST_PLACES)
        return entries

    @field_validator("headways")
    @classmethod
    def _readable_headways(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        typed.headways(entries)
        return entries

    @field_validator("merges")
    @classmethod
    def _merges_lead_somewhere(cls, merges: tuple[str, ...]) -> tuple[str, ...]:
        _follow(merges)
        return merges

    def merged(self) -> dict[str, str]:
        """Each merged spelling, with the station that it ends up as."""
        return _follow(self.merges)

    def gives_same_rides(self, other: "Rules") -> bool:
        """Whether the two differ only in what is applied at query time."""
        late = {"country", "holidays", "official_total", *OF_VEHICLES}
        return self.model_dump(exclude=late) == other.model_dump(exclude=late)


def _follow(merges: tuple[str, ...]) -> dict[str, str]:
    steps = {}
    for merge in merges:
        old, _, new = (side.strip() for side in merge.partition(MERGE_SIGN))
        if not old or not new:
            raise ValueError(f"each merge must be written OLD{MERGE_SIGN}NEW")
        steps[old] = new
    ends = {}
    for old, new in steps.items():
        passed = {old}
        while new in steps:
            if new in passed:
                raise ValueError(f"the merges of {old} lead in a circle")
            passed.add(new)
            new = steps[new]
        ends[old] = new
    return ends
