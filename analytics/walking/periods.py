"""The two periods that are compared, from the way users write them."""

import math
import re
from dataclasses import dataclass

import pandas as pd

from ridelens.analytics.walking import timing
from ridelens.data import words
from ridelens.data.errors import InputError

DAY = 86_400
FORMS = (
    "Write a recording or file by its name, a day as 2025-09-01, or a stretch of time as "
    "07:30..08:00 or 2025-09-01 07:30..2025-09-05. A name and @ may stand before a stretch."
)


@dataclass(frozen=True)
class RecordedPeriod:
    recording: str
    is_clock: bool
    start: float
    end: float

    def holds(self, recording: pd.Series, time: pd.Series) -> pd.Series:
        return (recording == self.recording) & (time >= self.start) & (time < self.end)

    def overlaps(self, other: "RecordedPeriod") -> bool:
        is_same = self.recording == other.recording
        return is_same and max(self.start, other.start) < min(self.end, other.end)

    def as_text(self, with_name: bool) -> str:
        """As `read` takes it."""
        ends = "..".join(timing.stamp(time, self.is_clock) for time in (self.start, self.end))
        return f"{self.recording}@{ends}" if with_name else ends

    def in_words(self, with_name: bool) -> str:
        first, last = (timing.clock(time, self.is_clock) for time in (self.start, self.end))
        if self.is_clock:
            began, ended = (words.date(timing.moment(time)) for time in (self.start, self.end))
            first = f"{began} {first.removesuffix(':00')}"
            last = f"{ended if ended != began else ''} {last.removesuffix(':00')}".strip()
        return f"{self.recording}, {first} to {last}" if with_name else f"{first} to {last}"


def named(walks: pd.DataFrame) -> dict[str, RecordedPeriod]:
    """Each recording, and each file that lies within one, in the order of loading."""
    found: dict[str, RecordedPeriod] = {}
    for column in ("file", "recording"):
        for name, own in walks.sort_values("written").groupby(column, sort=False):
            if own.recording.nunique() == 1:
                found.setdefault(str(name), _whole(own))
    return found


def _whole(walks: pd.DataFrame) -> RecordedPeriod:
    start, end = math.floor(walks.start.min()), math.floor(walks.end.max()) + 1
    return RecordedPeriod(walks.recording.iloc[0], bool(walks.is_clock.iloc[0]), start, end)


def read(text: str, walks: pd.DataFrame) -> RecordedPeriod:
    if text in (known := named(walks)):
        return known[text]
    name, _, ends = text.rpartition("@")
    if name and name not in set(walks.recording):
        there = words.listing(walks.recording.unique())
        raise InputError(f"There is no recording {name}. There are: {there}.")
    if not name and walks.recording.nunique() > 1 and re.match(r"\d{4}-", ends):
        name = next(iter(walks.recording[walks.is_clock]), "")
    if not name and walks.recording.nunique() > 1:
        raise InputError(
            f"Of which recording is {text}? There are: {words.listing(known)}. {FORMS}"
        )
    whole = _whole(walks[walks.recording == name] if name else walks)
    first, dots, last = (part.strip() for part in ends.partition(".."))
    last, day = last if dots else first, whole.start // DAY * DAY if whole.is_clock else None
    if day is not None and whole.end > day + DAY and re.fullmatch(r"[\d:]+:\d\d", first or last):
        raise InputError(f"The recording has several days, so {text} needs a date. {FORMS}")
    try:
        start = timing.read_time(first, day) if first else whole.start
        day = None if day is None else start // DAY * DAY
        end = timing.read_time(last, day) if last else whole.end
    except ValueError:
        raise InputError(f"{text} is no period. {FORMS}") from None
    end += DAY * bool(re.fullmatch(r"\d{4}-\d\d-\d\d", last))
    start, end = max(start, whole.start), min(end, whole.end)
    if not start < end:
        recorded = whole.in_words(False)
        raise InputError(
            f"Nothing was recorded in the period {text}. The tracks run from {recorded}."
        )
    return RecordedPeriod(whole.recording, whole.is_clock, start, end)


def suggested(walks: pd.DataFrame, spells: pd.DataFrame) -> tuple[RecordedPeriod, RecordedPeriod]:
    """The first recording and the last. Of only one, the halves; if its sensor was off at times, the
    parts before and after the pause that is nearest the middle."""
    names = walks.recording[[walks.written.idxmin(), walks.written.idxmax()]]
    first, last = (_whole(walks[walks.recording == name]) for name in names)
    if first.recording != last.recording:
        return first, last
    spells = spells[spells.recording == first.recording]
    seen = (spells.end - spells.start).cumsum()
    after = int(seen.searchsorted(seen.iloc[-1] / 2))
    middle = spells.end.iloc[after] - (seen.iloc[after] - seen.iloc[-1] / 2)
    grain = 60 if seen.iloc[-1] >= 600 else 1
    end = start = round(middle / grain) * grain
    if len(spells) > 1:
        pause = int((seen.iloc[:-1] / seen.iloc[-1] - 0.5).abs().argmin())
        if 0.25 <= seen.iloc[pause] / seen.iloc[-1] <= 0.75:
            end, start = int(spells.end.iloc[pause]) + 1, int(spells.start.iloc[pause + 1])
    return (
        RecordedPeriod(first.recording, first.is_clock, first.start, end),
        RecordedPeriod(first.recording, first.is_clock, start, first.end),
    )
