"""What the numbers of a file of tracks count in: as it says, as the user says, or a question."""

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import field_validator

from ridelens.data import sql
from ridelens.data.errors import InputError, Question
from ridelens.data.reading.options import ReadOptions
from ridelens.data.reading.table import Table
from ridelens.data.settings import setting
from ridelens.data.tracks import layouts

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
UNIT_WORDS = {"m": "Metres", "cm": "Centimetres", "mm": "Millimetres", "px": "Pixels of a video"}
TIME_WORDS = {"seconds": "Seconds", "milliseconds": "Milliseconds", "frames": "Frames of a video"}
WALKING_PACE = (0.4, 2.5)
"""In m/s. Only metres and seconds give this pace, so a file that has it need not name them."""
BELIEVABLE_PACE = (0.03, 4.0)
"""From a queue to a crowd that runs."""
PERSON_METRES = 1.7
WHICH_SCALE = "How many metres is one pixel? Two points and the metres between them will do too."


class TrackOptions(ReadOptions):
    unit: Literal["m", "cm", "mm", "px"] | None = setting(
        None, "Unit of x and y", "For tracks whose file does not say, or says it wrongly."
    )
    metres_per_pixel: float | None = setting(
        None, "Metres per pixel", "For tracks in the pixels of a video.", low=0.00001, high=10
    )
    two_points: tuple[float, ...] = setting(
        (),
        "Scale from two points",
        "For tracks in pixels: x and y of two points, and the metres between them, as in "
        "120,40,620,40,10.",
    )
    time_unit: Literal["seconds", "milliseconds", "frames"] | None = setting(
        None, "The times of tracks count", "For tracks whose times are bare numbers."
    )
    frame_rate: float | None = setting(
        None, "Frames a second", "For tracks timed by frame number.", low=0.01, high=10_000
    )
    any_pace: bool = setting(
        False, "Accept any pace", "Load tracks even if nobody could walk that fast or that slowly."
    )

    @field_validator("two_points")
    @classmethod
    def _lie_apart(cls, given: tuple[float, ...]) -> tuple[float, ...]:
        if given and (len(given) != 5 or given[:2] == given[2:4] or given[4] <= 0):
            raise ValueError("it takes two different points and their distance: x1,y1,x2,y2,metres")
        return given

    @property
    def pixel_m(self) -> float | None:
        if not (given := self.two_points):
            return self.metres_per_pixel
        return given[4] / math.dist(given[:2], given[2:4])

    def to_text(self) -> dict[str, str]:
        """What is stored here is taken over for the next file with these columns. Recordings
        differ in rate and unit, so those answers are not: the source's notes state them."""
        return {k: v for k, v in super().to_text().items() if k in ReadOptions.model_fields}


@dataclass(frozen=True)
class Pace:
    """Medians over the steps, in the file's own units."""

    speed: float
    interval: float
    whole_times: bool


def measure_pace(con: sql.Connection) -> Pace | None:
    speed, interval, whole = sql.row(
        con,
        """SELECT median(step / dt) FILTER (step > 0), median(dt), bool_and(time % 1 = 0) FROM (
               SELECT time, time - lag(time) OVER w AS dt,
                      sqrt((x - lag(x) OVER w) ^ 2 + (y - lag(y) OVER w) ^ 2) AS step
               FROM (FROM sound LIMIT 500000) WINDOW w AS (PARTITION BY recording, track ORDER BY time))
           WHERE dt > 0""",
    )
    return Pace(speed, interval, whole) if speed else None


@dataclass(frozen=True)
class Scale:
    table: Table
    roles: dict[str, str]
    options: TrackOptions
    is_clock: bool
    pace: Pace | None

    def settle(self, notes: list[str]) -> tuple[float, float]:
        """The seconds in one unit of time, and the metres in one unit of length."""
        table, pace, x, y = self.table, self.pace, self.roles["x"], self.roles["y"]
        unit = self.options.unit or layouts.length_unit(table, x) or layouts.length_unit(table, y)
        if unit is None and (self.options.pixel_m or "box_height" in self.roles):
            unit = "px"
        metres = self._pixel() if unit == "px" else METRES.get(unit or "")
        seconds = self._seconds(metres)
        if unit is None or metres is None:
            if pace and not _within(pace.speed / seconds, WALKING_PACE):
                raise self._which_unit(
                    f"{table.name} does not give the unit of {x} and {y}.", seconds
                )
            unit, metres = "m", 1.0
            notes.append("The file gives no unit; x and y were taken as metres.")
        if pace:
            speed = pace.speed * metres / seconds
            if not (self.options.any_pace or _within(speed, BELIEVABLE_PACE)):
                raise self._doubt(unit, speed, seconds)
            notes.append(
                f"{self._as_read(unit, seconds)}, people move at a median of {speed:.2f} m/s."
            )
        return seconds, metres

    def _pixel(self) -> float:
        if self.options.two_points and self.options.metres_per_pixel:
            raise InputError("Give the metres per pixel or two points, not both.")
        if pixel_m := self.options.pixel_m:
            return pixel_m
        text, example = f"{self.table.name} gives positions in pixels.", "0.02"
        heights = (
            self.table.sample[self.roles["box_height"]]
            if "box_height" in self.roles
            else pd.Series()
        )
        if (height := pd.to_numeric(heights, errors="coerce").median()) > 0:
            example = f"{PERSON_METRES / height:.2g}"
            text += f" Seen from the side, the height of its boxes would suggest {example}."
        raise Question(f"{text} {WHICH_SCALE}", "metres_per_pixel", example=example)

    def _seconds(self, metres: float | None) -> float:
        options, pace, column = self.options, self.pace, self.roles["time"]
        if self.is_clock:
            return 1.0
        counted = options.time_unit or layouts.time_unit(self.table, column)
        if counted is None and options.frame_rate and (not pace or pace.whole_times):
            counted = "frames"
        if counted is None and pace and pace.whole_times:
            speeds = [pace.speed * each for each in ([metres] if metres else METRES.values())]
            if pace.interval > 2 or not any(_within(speed, WALKING_PACE) for speed in speeds):
                text = f"{self.table.name}: what do the numbers in {column} count?"
                raise Question(text, "time_unit", TIME_WORDS)
        if counted != "frames":
            return 0.001 if counted == "milliseconds" else 1.0
        if rate := options.frame_rate or layouts.frame_rate(self.table):
            return 1 / rate
        text = f"{self.table.name} counts frames, but does not say how many there are a second."
        example = "25"
        if pace and layouts.is_eth(self.table):
            example = f"{layouts.eth_speed(self.table) / pace.speed:.0f}"
            text += (
                f" A guess from the speeds that it lists is {example}, but those may rest on "
                "another rate, so check it against the file's source."
            )
        raise Question(f"{text} What is its frame rate?", "frame_rate", example=example)

    def _which_unit(self, cause: str, seconds: float) -> Question:
        speed = self.pace.speed / seconds if self.pace else 0
        choices = {
            unit: f"{UNIT_WORDS[unit]}: people move at {_rounded(speed * metres)} m/s"
            for unit, metres in METRES.items()
        } | {"px": UNIT_WORDS["px"]}
        return Question(f"{cause} Which unit is it?", "unit", choices)

    def _doubt(self, unit: str, speed: float, seconds: float) -> Question:
        cause = (
            f"{self.table.name} has a wrong unit or timing. {self._as_read(unit, seconds)}, people would "
            f"walk at {_rounded(speed)} m/s."
        )
        if unit == "px":
            return Question(f"{cause} {WHICH_SCALE}", "metres_per_pixel", example="0.02")
        if any(_within(speed / METRES[unit] * each, WALKING_PACE) for each in METRES.values()):
            return self._which_unit(cause, seconds)
        if seconds not in (1, 0.001):
            return Question(f"{cause} What is the frame rate?", "frame_rate", example="25")
        return Question(f"{cause} Load it all the same?", "any_pace", {"true": "Yes, it is right"})

    def _as_read(self, unit: str, seconds: float) -> str:
        timing = {1: "", 0.001: " and milliseconds"}.get(
            seconds, f" at {1 / seconds:g} frames a second"
        )
        pixel = self.options.pixel_m
        length = f"pixels of {pixel:g} m" if unit == "px" else UNIT_WORDS[unit].lower()
        return f"Read in {length}{timing}"


def _within(speed: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= speed <= bounds[1]


def _rounded(speed: float) -> str:
    return f"{speed:,.0f}" if speed >= 10 else f"{speed:.2g}"
