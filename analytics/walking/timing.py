"""Time in recordings: how it is written, when a sensor was watching, and windows of it."""

import datetime as dt
import re

import numpy as np
import pandas as pd

EPOCH = dt.datetime(1970, 1, 1)
OFF_SECONDS = 300
"""If nobody is seen for longer, the sensor is taken to have been off. Less is an empty hall."""
LEAST_SECONDS = 2
"""A window that was watched for less has no figure."""
MOST_STEPS = 150


def moment(seconds: float) -> dt.datetime:
    return EPOCH + dt.timedelta(seconds=float(seconds))


def stamp(seconds: float, is_clock: bool) -> str:
    """A date and time, or the time since the recording began."""
    return f"{moment(seconds):%Y-%m-%d %H:%M:%S}" if is_clock else clock(seconds, False)


def stamps(seconds: pd.Series, is_clock: pd.Series) -> list[str]:
    moments = list(zip(seconds.tolist(), is_clock.tolist(), strict=True))
    return list(map({each: stamp(*each) for each in set(moments)}.__getitem__, moments))


def clock(seconds: float, is_clock: bool) -> str:
    if is_clock:
        return f"{moment(seconds):%H:%M:%S}"
    minutes, second = divmod(int(abs(seconds)), 60)
    return f"{'-' if seconds < 0 else ''}{minutes // 60}:{minutes % 60:02d}:{second:02d}"


def spoken(seconds: float, is_clock: bool) -> str:
    """For a sentence: 'at 08:05 on 1 Sep 2025', 'at 0:12:00 of the recording'."""
    if not is_clock:
        return f"at {clock(seconds, False)} of the recording"
    at = moment(seconds)
    return f"at {at:%H:%M} on {at.day} {at:%b %Y}"


def duration(seconds: float) -> str:
    """'45 s', '2.5 min', '3 h'."""
    size, unit = next(((s, u) for s, u in ((3600, "h"), (60, "min")) if seconds >= 2 * s), (1, "s"))
    return f"{seconds / size:.{0 if seconds >= 10 * size else 1}f}".removesuffix(".0") + f" {unit}"


def read_time(text: str, day: float | None) -> float:
    """Seconds from what `stamp` writes, a date, a time of `day`, or a number. Without a `day`, the
    recording has no clock. Raises ValueError."""
    if spelled := re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))?", text):
        hours, minutes, seconds = (int(part or 0) for part in spelled.groups())
        return (day or 0) + 3600 * hours + 60 * minutes + seconds
    if day is None or re.fullmatch(r"[\d.]+", text):
        return float(text)
    return (dt.datetime.fromisoformat(text).replace(tzinfo=None) - EPOCH).total_seconds()


def window_at(times: np.ndarray, seconds: int) -> np.ndarray:
    """A sample on a border belongs to the later window, whatever the rounding of its time."""
    return np.floor((times + 1e-4) / seconds).astype(np.int64)


def watched(walks: pd.DataFrame) -> pd.DataFrame:
    """recording, is_clock, start, end: the spells in which the sensor was on."""
    own = walks.sort_values(["recording", "start"])
    latest = own.groupby("recording").end.cummax().groupby(own.recording).shift()
    spell = (~(own.start - latest <= OFF_SECONDS)).cumsum()
    columns = {"recording": "first", "is_clock": "first", "start": "min", "end": "max"}
    return own.groupby(spell).agg(columns).reset_index(drop=True)


def in_windows(spans: pd.DataFrame, seconds: int) -> pd.DataFrame:
    """Each row once for each window that it reaches into, with `window` and its `seconds` there."""
    first, last = (window_at(spans[end].to_numpy(float), seconds) for end in ("start", "end"))
    rows = spans.iloc[np.repeat(np.arange(len(spans)), last - first + 1)]
    window = np.repeat(first, last - first + 1) + rows.groupby(level=0).cumcount().to_numpy()
    within = np.minimum(rows.end, (window + 1) * seconds) - np.maximum(rows.start, window * seconds)
    return rows.assign(window=window, seconds=within.clip(0)).reset_index(drop=True)


def watched_windows(spells: pd.DataFrame, seconds: int) -> pd.DataFrame:
    """recording, is_clock, window, watched (seconds), start."""
    keys = ["recording", "is_clock", "window"]
    rows = in_windows(spells, seconds).groupby(keys).seconds.sum().reset_index(name="watched")
    rows = rows[rows.watched >= LEAST_SECONDS].reset_index(drop=True)
    return rows.assign(start=rows.window * seconds)


def peaks(rows: pd.DataFrame, by: list[str], value: str, seconds: int) -> pd.DataFrame:
    """The highest window of each series, highest first. The stub of a window at the edge of a
    recording counts only where there is no other."""
    ranked = rows.assign(is_full=rows.watched >= seconds / 2)
    ranked = ranked.sort_values(["is_full", value], ascending=False, kind="stable")
    return rows.loc[ranked.drop_duplicates(by).index].sort_values(
        value, ascending=False, kind="stable"
    )


def thinned(rows: pd.DataFrame, by: list[str], value: str, seconds: int) -> pd.DataFrame:
    """For a picture: the recording with the highest value, in no more than `MOST_STEPS` steps, each
    of which shows its highest window. Adds `step` (seconds) and `step_start`."""
    if rows.empty:
        return rows.assign(step=seconds, step_start=0)
    own = rows[rows.recording == peaks(rows, by, value, seconds).recording.iloc[0]]
    step = seconds * (int(np.ptp(own.start) / seconds) // MOST_STEPS + 1)
    own = own.assign(step=step, step_start=own.start // step * step)
    return peaks(own, [*by, "step_start"], value, seconds).sort_index()
