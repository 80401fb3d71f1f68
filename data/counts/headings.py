"""Headings and labels that stand for a time of day or for a day."""

import re
from collections.abc import Sequence

from ridelens.data.reading import dates, directions, values
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import fold

DAY_MINUTES = 24 * 60
FEWEST_HOURS = 4

_TIME = r"(\d\d?)(?:(?:[:.h]|(?<=\d\d))([0-5]\d))?(?::[0-5]\d)?\s*(?:[시時时h]|([ap])\.?m\.?)?"
_SPAN = re.compile(
    rf"(before|after|hour|hora|hr|h)?\s*{_TIME}(?:\s*(?:[-~〜–— ]|to|a)\s*{_TIME})?"
    r"\s*(이전|이후|시간대|台|\+)?"
)
_SPREADSHEET_EPOCH = r"^(1899-12-3\d|1900-01-01)[ t]"


def label(table: Table, column: str | None) -> str:
    """SQL for a name or an id, with any run of blanks inside it as one space."""
    return f"trim(regexp_replace({values.identifier(table, column)}, '[\\pZ\\s\\x00]+', ' ', 'g'))"


def direction_of(text: str) -> str | None:
    """'entries' or 'exits', if the text says which."""
    return {"entry": "entries", "exit": "exits"}.get(directions.meaning(text) or "")


def span(label: str) -> tuple[int, int] | None:
    """The minute at which '05:15', '5 PM' or '05 ~ 06' starts, and its length (0 if not said)."""
    text = re.sub(_SPREADSHEET_EPOCH, "", fold(label)).replace("_", " ")
    found = _SPAN.fullmatch(" ".join(word for word in text.split() if not direction_of(word)))
    if not found:
        return None
    before, *parts, after = found.groups()
    start = _minute(*parts[:3])
    end = _minute(*parts[3:]) if parts[3] else start
    if parts[5] and not parts[2]:
        start = end - (end - start) % (DAY_MINUTES // 2)
    if before == "before" or after == "이전":
        start -= 60
    return (start, (end - start) % DAY_MINUTES) if -60 <= start < 30 * 60 else None


def _minute(hour: str, minute: str | None, half: str | None) -> int:
    hours = int(hour) % 12 if half else int(hour)
    if half == "p":
        hours += 12
    return 60 * hours + int(minute or 0)


def hour_columns(table: Table) -> list[str]:
    found = [column for column in table.header if span(column)]
    return found if len(found) >= FEWEST_HOURS else []


def day_columns(table: Table) -> list[str]:
    found = [column for column in table.header if dates.readings(day_text(column))]
    return found if len(found) >= 2 and not hour_columns(table) else []


def day_text(heading: str) -> str:
    return re.sub(r"[ T]00:00(:00)?$", "", heading)


def run_on(minutes: Sequence[int]) -> list[int]:
    """Times in the order of a service day: 00:00 after 23:00 is 24:00."""
    evening = next((at for at, minute in enumerate(minutes) if minute >= 18 * 60), len(minutes))
    first = minutes[0]
    return [
        minute + DAY_MINUTES if at > evening and minute < min(first, 12 * 60) else minute
        for at, minute in enumerate(minutes)
    ]
