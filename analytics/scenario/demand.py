"""How the network's forecast compares with the days that a scenario is about."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.forecast.learning import FEWEST_WEEKS
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.service import supply
from ridelens.analytics.model.sources import sources_of
from ridelens.data import words
from ridelens.data.days import calendar_between
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

WEEKS = 4


def has_history(dataset: Dataset) -> bool:
    return any(
        "dates" in each.has and len(each.whole_days()) >= 7 * FEWEST_WEEKS
        for each in sources_of(dataset)
    )


def growth(dataset: Dataset, selection: Selection, weeks_ahead: int) -> tuple[float, str]:
    """The forecast for the same types of day, over what its own source counted on the selection's days; and
    the forecast's period. An estimate takes the forecast's estimate."""
    try:
        forecast = Forecast.of(dataset.whole, days=364)
        forecast = (forecast.estimate() if dataset.sample else None) or forecast
        days = forecast.days_ahead.head(7 * weeks_ahead).tail(7 * WEEKS).dropna(subset="forecast")
    except CannotAnswer as error:
        raise CannotAnswer(
            f"Set “Demand” to today's, since there is no forecast. {error}"
        ) from error
    types, now = _today(forecast.selection, selection)
    if len(days):
        first, last = days.day.min().date(), days.day.max().date()
        days = days[calendar_between(dataset.rules, first, last).matches(days.day, types)]
    if days.empty or not now:
        raise CannotAnswer(
            "Set “Demand” to today's, since the forecast's history has no days like these."
        )
    return days.forecast.mean() / now, words.period(first, last)


@cached
def _today(history: Selection, selection: Selection) -> tuple[tuple[str, ...], float]:
    dates = pd.DatetimeIndex(supply.mean_dates(selection)[0])
    types = tuple(sorted(set(map(str, selection.source.dataset.calendar.types(dates)))))
    by_day = (
        Selection(history.source, Filters())
        .riders.tallied()
        .select("day, sum(n)::DOUBLE AS riders")
    )
    own = by_day.riders[by_day.day.isin(dates.intersection(history.source.whole_days()))]
    return types, own.mean() if len(own) else 0
