"""Running counters, as on turnstiles: riders are the steps between one reading and the next."""

MOST_A_MINUTE = 100
"""No gate lets more through. A larger step is a counter that was reset or replaced."""
LONGEST_GAP_MINUTES = 7 * 24 * 60


def passages(counts: str) -> str:
    """The rows of the table expression `counts`, with the readings of meters turned into riders.

    Each step starts at the earlier reading, and keeps the later one's other columns. Some meters
    count down, so a step back counts if the step before or after it goes back too. A lone step
    back, or one too large for a gate, is a reset: nobody knows how many passed, so it is left out.
    """
    meter = "PARTITION BY station, meter, direction"
    return f"""(
        FROM {counts} WHERE meter IS NULL
        UNION ALL BY NAME
        SELECT * EXCLUDE (step, since, gap)
                 REPLACE (abs(step) AS number, since AS time, gap::INTEGER AS minutes)
        FROM (SELECT *, number - lag(number) OVER w AS step, lag(time) OVER w AS since,
                     date_diff('minute', since, time) AS gap
              FROM (SELECT DISTINCT ON (station, meter, direction, time) * FROM {counts}
                    WHERE meter IS NOT NULL ORDER BY number)
              WINDOW w AS ({meter} ORDER BY time))
        WHERE gap <= {LONGEST_GAP_MINUTES} AND abs(step) <= {MOST_A_MINUTE} * greatest(gap, 1)
        WINDOW w AS ({meter} ORDER BY time)
        QUALIFY step >= 0 OR lag(step) OVER w < 0 OR lead(step) OVER w < 0)"""
