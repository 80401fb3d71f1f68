import re
from typing import Literal

from pydantic import field_validator

from ridelens.analytics.model.filters import Filters
from ridelens.data.settings import setting


class TrendSettings(Filters):
    month: str | None = setting(
        None, "Month", "The month to report on, written 2019-04. By default the last whole one."
    )
    against: Literal["year_before", "month_before", "base_year"] = setting(
        "year_before",
        "Compare with",
        "The month that changes are measured from. Without a year before, it is the month before.",
    )
    base_year: int | None = setting(
        None,
        "Base year",
        "Recovery is measured against it. By default, the last year before a deep fall, or the first.",
        low=1900,
    )
    step: Literal["auto", "day", "week", "month", "year"] = setting(
        "auto", "Show by", "What one point of the main curve stands for. Auto suits the period."
    )
    ranked_by: Literal["auto", "line", "station", "rider_type", "district"] = setting(
        "auto",
        "Rank",
        "What is ranked, and what the change is split by. Auto takes lines if it can.",
    )
    residents: str | None = setting(
        None, "Residents", "The districts' property that counts them. By default, by its name."
    )

    @field_validator("month")
    @classmethod
    def _year_and_month(cls, month: str | None) -> str | None:
        if month is not None and not re.fullmatch(r"(19|20)\d\d-(0[1-9]|1[0-2])", month):
            raise ValueError("it must be a month, written like 2019-04")
        return month
