"""What a file may leave unsaid. Each of these is asked for only when the file needs it."""

import codecs
import datetime as dt
from typing import Literal

from pydantic import field_validator

from ridelens.data.settings import Settings, setting

DateOrder = Literal["day_first", "month_first", "year_first"]
ClockUnit = Literal["hours", "minutes", "seconds", "hhmm", "hhmmss", "day_fraction"]

ONE_FILE_ONLY = frozenset({
    "encoding", "date", "line", "date_order", "counted", "swapped", "period", "matrix_rows",
    "numbers", "running", "other_cells", "only_rows",
})  # fmt: skip
"""Answers that are not taken over for the next file with the same columns."""


class ReadOptions(Settings):
    encoding: str | None = setting(
        None, "Text encoding", "Such as utf_8, cp1252 or cp932. Guessed from the file by default."
    )
    date: dt.date | None = setting(
        None, "Date of the rides", "For a file that has times of day but no date."
    )
    date_order: DateOrder | None = setting(
        None, "Order of day and month", "For dates such as 03/04/2025, if no row settles it."
    )
    clock_unit: ClockUnit | None = setting(
        None, "Times written as numbers are", "For a time of day such as 630, if no row settles it."
    )
    zero_fare: Literal["entry", "nothing"] | None = setting(
        None, "A fare of zero marks", "For taps that have no column for entry and exit."
    )
    entry_values: tuple[str, ...] = setting((), "Entries", "Direction values that mean an entry.")
    exit_values: tuple[str, ...] = setting((), "Exits", "Direction values that mean an exit.")
    boarding_values: tuple[str, ...] = setting(
        (), "Boardings", "Direction values that mean a boarding with no tap off, as on a bus."
    )
    other_values: tuple[str, ...] = setting(
        (), "Not travel", "Direction values that mean no travel, such as a top-up."
    )
    positions: bool | None = setting(
        None,
        "Stops are positions on a line",
        "Whether stop 3 of one line and stop 3 of another are different places.",
    )
    line: str | None = setting(None, "Line of the rides", "For a file that has no line column.")
    overlap: Literal["same", "different"] | None = setting(
        None, "Riders alike in an earlier file are", "For files whose overlap is unclear."
    )
    replace: bool | None = setting(
        None, "Replace the earlier file", "For a file with the name and period of a loaded one."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            if name and not codecs.lookup(name)._is_text_encoding:
                raise LookupError
        except LookupError:
            raise ValueError("it must be an encoding such as utf_8 or cp1252") from None
        return name
