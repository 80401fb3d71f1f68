"""A reading in a planner's words: what was counted, where, when, and the busiest hour."""

import datetime as dt
from collections.abc import Mapping

from ridelens.data import words


def sentence(
    what: str,
    first: dt.date | None,
    last: dt.date | None,
    by_hour: Mapping[int, float] | None = None,
) -> str:
    """'2,760 entries at 3 stations, 17 Mar 2025 to 18 Mar 2025. The busiest hour starts at 08:00.'"""
    period = (
        words.period(first, last) if first and last else "in a period that the file does not give"
    )
    if (
        first
        and last
        and first.day == 1
        and (last + dt.timedelta(1)).day == 1
        and first.year == last.year
    ):
        period = {0: f"{first:%B %Y}", 11: str(first.year)}.get(last.month - first.month, period)
    if not by_hour:
        return f"{what}, {period}."
    busiest = max(sorted(by_hour), key=by_hour.__getitem__)
    return f"{what}, {period}. The busiest hour starts at {words.clock(busiest)}."


def both_ways(
    entries: float | None, exits: float | None, one_way: tuple[str, str], other: tuple[str, str]
) -> str:
    """'3 entries and 1 exit', with each noun in the singular and the plural. None is not counted."""
    counted = ((entries, one_way), (exits, other))
    return " and ".join(words.count(round(n), *nouns) for n, nouns in counted if n is not None)
