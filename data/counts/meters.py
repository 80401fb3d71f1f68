"""Running counters, as on turnstiles: riders are the steps between one reading and the next."""

from ridelens.data import sql
from ridelens.data.errors import Question

NOTE = (
    "The numbers are readings of running counters, so riders are the steps between them. Resets "
    "are left out."
)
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


STEPS = """(
    SELECT number, number - lag(number) OVER w AS step,
           date_diff('minute', lag(time) OVER w, time) AS gap, hash(station, line, rest, direction) AS series
    FROM (SELECT *, first_day + to_minutes(coalesce(minute, 0)::BIGINT) AS time FROM counted
          WHERE first_day = last_day AND row <= 200000)
    WINDOW w AS (PARTITION BY station, line, rider_type, rest, direction ORDER BY time)
    QUALIFY gap > 0)"""
"""Over the first rows of the table `counted`."""
DAY = 24 * 60
SMALL = 100
LONG_RISE = 12
"""Counts seldom rise so many times running."""


def are_running(con: sql.Connection, name: str, told: bool | None) -> bool:
    """Yes if the numbers only rise, and either are too large for a gate's riders or rise through
    the nights. Otherwise a long rise is asked about."""
    if told is not None:
        return told
    steps, series, rising, moving, size, step, gap = sql.row(
        con,
        f"""SELECT count(*), count(DISTINCT series), avg((step >= 0)::INTEGER), count_if(step > 0),
                   median(number), median(step), median(gap) FROM {STEPS} WHERE number > 0""",
    )
    if steps < 4 or rising < 0.9 or moving < 0.3 * steps:
        return False
    if size > MOST_A_MINUTE * gap and size > 50 * step and (gap < DAY or steps >= LONG_RISE):
        return True
    if steps < LONG_RISE * series or size < SMALL:
        return False
    if rising >= 0.98 and gap < DAY / 2 and steps * gap > 2 * DAY * series:
        return True
    raise Question(
        f"The numbers in {name} only rise. Are they the readings of running counters?",
        "running",
        {
            "true": "Yes: riders are the steps between them",
            "false": "No: each is a number of riders",
        },
    )


def usual_minutes(con: sql.Connection) -> int:
    """Between two readings."""
    return int(sql.row(con, f"SELECT coalesce(median(gap), 60) FROM {STEPS}")[0])
