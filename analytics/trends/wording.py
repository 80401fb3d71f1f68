"""The sentences of Trends."""

import math

import pandas as pd

from ridelens.data import words

LEVEL = 0.02


def month_name(month: pd.Period | str) -> str:
    return pd.Period(month, "M").strftime("%B %Y")


def is_clear(share: float, margin: float) -> bool:
    return not (math.isnan(share) or abs(math.log(max(1 + share, 1e-9))) <= margin)


def growth(share: float, margin: float, other: str) -> str:
    """'down 2.1% on April 2018'. Within the `margin` it is no clear change."""
    if abs(share) <= min(margin, LEVEL):
        return f"about level with {other} ({words.signed_percent(share)})"
    text = f"{'up' if share > 0 else 'down'} {words.percent(abs(share))} on {other}"
    if not is_clear(share, margin):
        return f"{text} (within what days vary by)"
    return f"{share + 1:.1f} times {other}" if share >= 2 else text
