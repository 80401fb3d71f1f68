import datetime as dt
from typing import Literal

from ridelens.analytics.model.clusters.stages import ClusterSettings
from ridelens.data.settings import setting

MOST_DAYS = 366
"""A whole leap year."""


class ForecastSettings(ClusterSettings):
    origin: dt.date | None = setting(
        None,
        "First day forecast",
        "Nothing from this day on is used. By default, the day after the data ends.",
    )
    days: int = setting(
        7, "Days ahead", "Up to a year. The first 28 days also have hours.", low=1, high=MOST_DAYS
    )
    train_weeks: int | None = setting(
        None,
        "Learn from",
        "The weeks before the first day forecast. By default, trend and season come from all the "
        "history, and the hours of the day from 4 weeks.",
        unit="weeks",
        low=2,
        high=208,
    )
    use_events: bool = setting(
        True,
        "Use the events",
        "The days of events are not learned from, and closures ahead are forecast as closed.",
    )
    forecast_method: Literal[
        "best", "pooled", "combination", "components", "weekday_median", "weekday_mean", "last_week"
    ] = setting(
        "best",
        "Forecast by",
        "Best follows what trend and season the training days show.",
    )
    backtest_weeks: int = setting(
        4, "Backtests", "Forecasts made one week apart, before the first day.", low=1, high=26
    )
    cluster_shown: int | None = setting(
        None, "Cluster", "The cluster to draw, if no station is chosen.", low=1, high=12
    )
    direction_shown: Literal["entries", "exits"] = setting(
        "entries", "Direction", "Which to draw. Downloads hold both."
    )
