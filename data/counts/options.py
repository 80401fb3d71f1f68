from typing import Literal

from ridelens.data.reading.coordinates import CoordinateOptions
from ridelens.data.settings import setting


class CountOptions(CoordinateOptions):
    counted: Literal["entries", "exits", "both"] | None = setting(
        None,
        "The file counts",
        "If no column tells entries from exits. Of `both` together, half are taken as entries.",
    )
    count_columns: tuple[str, ...] = setting(
        (), "Columns of riders", "Those to add up, where several hold numbers."
    )
    headings: Literal["stations", "lines", "fare_types"] | None = setting(
        None,
        "The columns are",
        "For a table that has a column for each station, line or fare type.",
    )
    matrix_rows: Literal["origins", "destinations"] | None = setting(
        None, "The rows of a matrix are", "For a matrix that does not say which way it runs."
    )
    numbers: Literal["total", "mean"] | None = setting(
        None, "Each number is a", "The total over its period, or the mean of one day in it."
    )
    per_trip: bool | None = setting(
        None, "Means of one vehicle trip", "If so, they are multiplied by the column of trips."
    )
    period: str | None = setting(
        None, "Period of the file", "Such as 2025 or 2025-03, for a file that does not give it."
    )
    year_starts: int | None = setting(
        None, "First month of a year", "For financial years such as 2024/25.", low=1, high=12
    )
    hours_mark: Literal["start", "end"] | None = setting(
        None, "Hours are named by their", "For hours that run from 1 to 24."
    )
    running: bool | None = setting(
        None, "Running counters", "Whether the numbers are readings of counters that only rise."
    )
    only_rows: tuple[str, ...] = setting(
        (), "Rows to read", "COLUMN=VALUE for the rows that hold riders, or COLUMN= for all."
    )
    repeated_rows: Literal["add", "last"] | None = setting(
        None, "Rows for the same station and time", "Add them up, or take the last."
    )
    other_cells: Literal["blank"] | None = setting(
        None, "Cells that are no number of riders", "`blank` reads them as empty."
    )
    station_level: int | None = setting(
        None,
        "Level of the stations",
        "In a pivot table: the indent of the rows that name stations.",
    )
    working_values: tuple[str, ...] = setting((), "Working days", "Codes that mean a working day.")
    saturday_values: tuple[str, ...] = setting((), "Saturdays", "Codes that mean a Saturday.")
    sunday_values: tuple[str, ...] = setting((), "Sundays", "Codes that mean a Sunday.")
    weekend_values: tuple[str, ...] = setting((), "Weekends", "Codes that mean a weekend day.")
    holiday_values: tuple[str, ...] = setting((), "Holidays", "Codes that mean a holiday.")
