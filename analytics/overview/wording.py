"""The Overview's sentences about days."""

import pandas as pd

from ridelens.analytics.engine.sending import Cited, Sentence
from ridelens.data import words
from ridelens.data.days import HOLIDAY, WEEKEND, WORKING

ON_DAYS = {WORKING: "on working days", WEEKEND: "at weekends", HOLIDAY: "on holidays"}


def without_period(periods: pd.DataFrame, noun: str) -> Sentence:
    """For totals whose dates the files do not give. Their types of day stay apart."""
    if periods.day_type.isna().all():
        riders = words.count(periods.rides.sum(), noun)
        return Sentence(f"{riders} in a period that the files do not state")
    amounts = [words.count(periods.rides[0], noun), *(f"{n:,.0f}" for n in periods.rides[1:])]
    parts = [
        f"{amount} {ON_DAYS.get(day_type, f'on {day_type}s')}"
        for amount, day_type in zip(amounts, periods.day_type, strict=True)
    ]
    return Sentence(words.listing(parts, 10), Cited("periods", periods.index.tolist()))


def part_days(dates: pd.Series, whole_days: int | None) -> list[Sentence]:
    if dates.empty:
        return []
    listed = words.listing(map(words.date, dates), 4)
    if not whole_days:
        return [
            Sentence(f"The files cover only part of {listed}, so there is no figure for a day.")
        ]
    service_days = "service day" if len(dates) == 1 else "service days"
    text = (
        f"The files cover only part of the {service_days} {listed}. Those riders count in totals, "
        f"but means are over {words.count(whole_days, 'whole day')}."
    )
    return [Sentence(text)]
