"""Typed values of workbooks, Parquet and JSON, written out as the text that a CSV would hold."""

import datetime as dt
import hashlib
from pathlib import Path
from typing import Any

EXACT_BELOW = 10**15
"""A floating-point number, and so a spreadsheet, keeps 15 digits."""


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < EXACT_BELOW else f"{value:.15e}"
    if isinstance(value, dt.datetime):
        # A workbook holds times as fractions of a day, which can fall just short of the second.
        return str((value + dt.timedelta(seconds=0.5)).replace(microsecond=0))
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    if isinstance(value, dt.timedelta):
        seconds = round(value.total_seconds())
        return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    return "" if value is None else str(value)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
