from typing import Literal

from ridelens.data.reading.options import ReadOptions
from ridelens.data.settings import setting


class CountOptions(ReadOptions):
    counted: Literal["entries", "exits"] | None = setting(
        None, "The file counts", "For a file in which no column tells entries from exits."
    )
    hours_mark: Literal["start", "end"] | None = setting(
        None, "Hours are named by their", "For hours that run from 1 to 24."
    )
    repeated_rows: Literal["add", "last"] | None = setting(
        None, "Rows for the same station and time", "Add them up, or take the last."
    )
    station_level: int | None = setting(
        None,
        "Level of the stations",
        "In a pivot table: the indent of the rows that name stations.",
    )
