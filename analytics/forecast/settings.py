import datetime as dt
from typing import Literal

from ridelens.analytics.model.clusters.stages import ClusterSettings
from ridelens.data.settings import setting


class ForecastSettings(ClusterSettings):
    origin: dt.date | None = setting(
        None,
        "First day forecast",
        "Nothing from this day on is used. By default, the day after the data ends.",
    )
    days: int = setting(7, "Days ahead", "How many days to forecast.", low=1, high=28)
    train_weeks: int = setting(
        4, "Learn from", "The weeks before the first day forecast.", unit="weeks", low=2, high=52
    )
    forecast_method: Literal[
        "best", "pooled", "combination", "components", "weekday_median", "weekday_mean", "last_week"
    ] = setting("best", "Forecast by", "Best is whichever forecast the training days best.")
    backtest_weeks: int = setting(
        4, "Backtests", "Forecasts made one week apart, before the first day.", low=1, high=26
    )
    cluster_shown: int | None = setting(
        None, "Cluster", "The cluster to draw, if no station is chosen.", low=1, high=12
    )
    direction_shown: Literal["entries", "exits"] = setting(
        "entries", "Direction", "Which to draw. Downloads hold both."
    )
