"""Tables for people who will open them in a spreadsheet."""

import pandas as pd

FORMULA = r"^(?![+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$)(?=[=+\-@\t\r])"


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV that Excel reads as UTF-8, and in which no text runs as a formula."""
    safe = table.copy()
    for column in safe.select_dtypes(include=["str", "object", "category"]):
        safe[column] = safe[column].astype("str").str.replace(FORMULA, "'", regex=True)
    return safe.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
