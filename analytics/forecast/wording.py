"""The sentences of Forecasts."""

import numpy as np
import pandas as pd

from ridelens.analytics.forecast import methods
from ridelens.analytics.forecast.outlook import HOURLY_DAYS, Outlook
from ridelens.analytics.model.counts.week import HOLIDAY
from ridelens.data import words


def rounded(riders: float) -> str:
    return f"{float(f'{riders:.3g}'):,.0f}"


def notes(made: Outlook, names: pd.Series, noun: str) -> list[str]:
    reach, dates = made.reach, made.dates()
    texts = [_learned(made)]
    if holidays := [words.date(day) for day in dates[reach.ahead.types[made.wanted()] == HOLIDAY]]:
        texts.append(f"Forecast as a holiday: {words.listing(holidays)}.")
    is_shut = np.asarray(~reach.is_open()[:, :, made.wanted()].any(0))
    if (closed := is_shut.all(1)).any():
        texts.append(f"Closed, and forecast to stay so: {words.listing(names[closed])}.")
    if (partly := is_shut.any(1) & ~closed).any():
        texts.append(f"Closed by an event on some of the days: {words.listing(names[partly])}.")
    if lacking := np.isnan(made.forecast()[..., 0]).any(0).sum():
        texts.append(f"{words.count(lacking, f'{noun} day')} had no like day to forecast from.")
    return texts


def _learned(made: Outlook) -> str:
    past, is_seasonal = made.reach.past, made.method == methods.SEASONAL
    days = past.daily.days if is_seasonal else past.recent.days
    text = (
        f"Learned from {words.period(days[0], past.recent.days[-1])}. "
        f"Method: {methods.LABELS[made.method].lower()}."
    )
    expected = made.reach.expected() if is_seasonal else None
    if expected and expected.largest_break:
        text += (
            f" Riders shifted sharply around {words.date(expected.largest_break)}, so the days before "
            "count for less."
        )
    if not (expected and expected.has_season) and (is_seasonal or made.days > HOURLY_DAYS):
        why = (
            "The history holds no undisturbed year"
            if is_seasonal
            else "This method has no memory of years"
        )
        text += f" {why}, so the forecast knows nothing of the yearly season."
    return text
