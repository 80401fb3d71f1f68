"""What the numbers of a file of tracks count in: as it says, as the user says, or a question."""

from dataclasses import dataclass
from typing import Literal

from ridelens.data import sql
from ridelens.data.errors import Question
from ridelens.data.reading.options import ReadOptions
from ridelens.data.reading.table import Table
from ridelens.data.settings import setting
from ridelens.data.tracks import columns

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
UNIT_WORDS = {"m": "Metres", "cm": "Centimetres", "mm": "Millimetres"}
TIME_WORDS = {"seconds": "Seconds", "milliseconds": "Milliseconds", "frames": "Frames of a video"}
WALKING_PACE = (0.4, 2.5)
"""In m/s. Only metres and seconds give this pace, so a file that has it need not name them."""
BELIEVABLE_PACE = (0.03, 4.0)
"""From a queue to a crowd that runs."""


class TrackOptions(ReadOptions):
    unit: Literal["m", "cm", "mm"] | None = setting(
        None, "Unit of x and y", "For tracks whose file does not say, or says it wrongly."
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
        unit = self.options.unit or columns.length_unit(table, x) or columns.length_unit(table, y)
        seconds = self._seconds(unit)
        if unit is None:
            if pace and not _within(pace.speed / seconds, WALKING_PACE):
                raise self._which_unit(
                    f"{table.name} does not give the unit of {x} and {y}.", seconds
                )
            unit = "m"
            notes.append("The file gives no unit; x and y were taken as metres.")
        if pace:
            speed = pace.speed * METRES[unit] / seconds
            if not (self.options.any_pace or _within(speed, BELIEVABLE_PACE)):
                raise self._doubt(unit, speed, seconds)
            notes.append(f"{_as_read(unit, seconds)}, people move at a median of {speed:.2f} m/s.")
        return seconds, METRES[unit]

    def _seconds(self, unit: str | None) -> float:
        options, pace, column = self.options, self.pace, self.roles["time"]
        if self.is_clock:
            return 1.0
        counted = options.time_unit or columns.time_unit(self.table, column)
        if counted is None and options.frame_rate and (not pace or pace.whole_times):
            counted = "frames"
        if counted is None and pace and pace.whole_times:
            speeds = [pace.speed * METRES[each] for each in ([unit] if unit else METRES)]
            if pace.interval > 2 or not any(_within(speed, WALKING_PACE) for speed in speeds):
                text = f"{self.table.name}: what do the numbers in {column} count?"
                raise Question(text, "time_unit", TIME_WORDS)
        if counted != "frames":
            return 0.001 if counted == "milliseconds" else 1.0
        if rate := options.frame_rate or columns.frame_rate(self.table):
            return 1 / rate
        text = f"{self.table.name} counts frames, but does not say how many there are a second."
        example = "25"
        if pace and columns.is_eth(self.table):
            example = f"{columns.eth_speed(self.table) / pace.speed:.0f}"
            text += f" The speeds that it lists suggest {example}."
        raise Question(f"{text} What is its frame rate?", "frame_rate", example=example)

    def _which_unit(self, cause: str, seconds: float) -> Question:
        speed = self.pace.speed / seconds if self.pace else 0
        choices = {
            unit: f"{word}: people move at {_rounded(speed * METRES[unit])} m/s"
            for unit, word in UNIT_WORDS.items()
        }
        return Question(f"{cause} Which unit is it?", "unit", choices)

    def _doubt(self, unit: str, speed: float, seconds: float) -> Question:
        cause = (
            f"{self.table.name} has a wrong unit or timing. {_as_read(unit, seconds)}, people would "
            f"walk at {_rounded(speed)} m/s."
        )
        if any(_within(speed / METRES[unit] * each, WALKING_PACE) for each in METRES.values()):
            return self._which_unit(cause, seconds)
        if seconds not in (1, 0.001):
            return Question(f"{cause} What is the frame rate?", "frame_rate", example="25")
        return Question(f"{cause} Load it all the same?", "any_pace", {"true": "Yes, it is right"})


def _as_read(unit: str, seconds: float) -> str:
    timing = {1: "", 0.001: " and milliseconds"}.get(
        seconds, f" at {1 / seconds:g} frames a second"
    )
    return f"Read in {UNIT_WORDS[unit].lower()}{timing}"


def _within(speed: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= speed <= bounds[1]


def _rounded(speed: float) -> str:
    return f"{speed:,.0f}" if speed >= 10 else f"{speed:.2g}"
