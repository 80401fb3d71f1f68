import datetime as dt
from typing import Literal

from ridelens.data.settings import Settings, setting


class WalkingSettings(Settings):
    walk_topic: Literal["routes", "crowding", "gates", "queues", "change", "stations"] = setting(
        "routes", "Question", "What the finding and the notes are about. Tables hold everything."
    )
    sensor_days: tuple[dt.date, ...] = setting(
        (), "Days from the sensor", "Shown beside the loaded tracks. By default, the latest."
    )
    walk_before: str | None = setting(
        None,
        "Before",
        "A recording or file by its name, a day, or a stretch such as 07:30..08:00. By default, the "
        "first recording, or the first half of the only one.",
    )
    walk_after: str | None = setting(
        None,
        "After",
        "The period that it is compared with. By default, the last recording or half.",
    )
    halls: tuple[str, ...] = setting(
        (),
        "Stations to rank",
        "Other datasets with tracks. By default none, or all where the question is `stations`.",
    )
    walk_route: str | None = setting(
        None, "Route", "Show one route alone, such as “Gates → East exit”. Tables keep them all."
    )
    window_seconds: int = setting(
        60, "Length of a window", "PMI, density, flow and queues are counted in windows of time.",
        unit="s", low=10, high=900, step=10,
    )  # fmt: skip
    decided_by: Literal["model_if_trained", "rules"] = setting(
        "model_if_trained", "Flags come from", "Corrections and loaded labels outrank either."
    )
    stay_seconds: int = setting(
        10, "A stay lasts", "Standing for at least this long is a stay.", unit="s", low=2, high=120
    )
    stay_m: float = setting(
        1.0, "A stay keeps within", "How far someone may drift from where the stay began.",
        unit="m", low=0.2, high=5, step=0.1,
    )  # fmt: skip
    pacing_turns: int = setting(
        2, "Pacing takes", "How often someone must turn back.", unit="turns", low=1, high=10
    )
    pacing_degrees: int = setting(
        135, "Turning back is", "The least change of direction between two legs.",
        unit="degrees", low=90, high=175, step=5,
    )  # fmt: skip
    pacing_leg_m: float = setting(
        2.0, "A leg of pacing is", "Shorter legs are passed over.",
        unit="m", low=0.5, high=10, step=0.5,
    )  # fmt: skip
    loop_m2: float = setting(
        3.0, "A lap goes round", "The least area inside a loop of the path.",
        unit="m²", low=0.5, high=50, step=0.5,
    )  # fmt: skip
    detour_ratio: float = setting(
        1.5, "A detour is as long as", "Compared with the shortest way, round any known walls.",
        unit="× the shortest way", low=1.1, high=4, step=0.05,
    )  # fmt: skip
    detour_m: float = setting(
        5.0, "A detour adds", "The least extra distance.", unit="m", low=1, high=50, step=0.5
    )
    cell_m: float = setting(
        0.4, "Size of a cell", "The grid of F1, F2, F6 and F7. The paper takes a shoulder's width.",
        unit="m", low=0.2, high=2, step=0.1,
    )  # fmt: skip
    gap_seconds: int = setting(
        5, "A gap is longer than", "Time in which the sensor did not see someone.",
        unit="s", low=1, high=60,
    )  # fmt: skip
    bridge_m: float = setting(
        2.0, "Bridge a gap within", "Someone who reappears this near is taken to have stood there.",
        unit="m", low=0, high=10, step=0.5,
    )  # fmt: skip
    jump_speed: float = setting(
        5.0, "A jump is faster than", "A step of over a metre at this speed is the sensor's error.",
        unit="m/s", low=3, high=20, step=0.5,
    )  # fmt: skip
    central_zone: str | None = setting(
        None,
        "Central zone",
        "The zone that is no entrance: by default one called A0 or Centre. Write none for none.",
    )
    through_centre: bool = setting(
        False, "Must cross the central zone", "As in the paper. It sets aside many sound tracks."
    )
    recent_windows: int = setting(
        5, "“Now” spans", "A route has few people a minute, so alerts pool the latest windows.",
        unit="windows", low=1, high=30,
    )  # fmt: skip
    usual_minutes: int = setting(
        240, "“Usual” looks back", "A route is compared with itself over this time before “now”.",
        unit="min", low=10, high=1440, step=10,
    )  # fmt: skip
    alert_odds: int = setting(
        1000, "Alert if rarer than one in", "How seldom chance alone would give so high a PMI.",
        low=100, high=10_000, step=100,
    )  # fmt: skip
    crowded_from: Literal["B", "C", "D", "E", "F"] = setting(
        "D", "Crowded from level", "At D, people have under 1.39 m² each and most are slowed down."
    )
    stale_seconds: int = setting(
        15, "Stale after", "A live source that is silent for this long shows as stale.",
        unit="s", low=2, high=300,
    )  # fmt: skip
