"""What a table's sheet, titles and file name say, for what its columns leave out."""

import datetime as dt
import re
from dataclasses import replace

from ridelens.data.reading import periods
from ridelens.data.reading.periods import When
from ridelens.data.reading.survey import survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import meanings

ABOUT_THE_FILE = (
    r"(?i)©|\b(copyright|printed|updated|generated|published|created|as of|run date|source)\b"
)
"""A title that may hold a date on which nobody travelled."""


def texts(table: Table, with_labels: bool = True) -> list[str]:
    """Nearest first: the sheet's name, each row above the header, and the file's name."""
    file, _, sheet = table.name.partition(", sheet ")
    has_header = (
        table.header[0] != "column 1"
        or len(set(table.header) & set(table.preamble[-1] if table.preamble else ())) > 0
    )
    above = table.preamble[:-1] if has_header else table.preamble
    rows = [" | ".join(dict.fromkeys(filter(None, row))) for row in above]
    rows = [row for row in rows if not re.search(ABOUT_THE_FILE, row)]
    names = [re.sub(r"(\.\w{2,7})+$", "", part) for part in reversed(file.split("/"))]
    names = [re.split(ABOUT_THE_FILE, name)[0] for name in names]
    # A column with one label all through may say what the table counts.
    columns = survey(table).values() if with_labels else ()
    labels = [c.values.iloc[0] for c in columns if c.distinct == 1 < len(c.values)]
    labels = [label for label in labels if "riders" in meanings(label)]
    return [text for text in (*labels, sheet, *rows, *names) if text]


def when(table: Table, with_labels: bool = True) -> When:
    """The first period that they give, and the first day type. The first of a month stands for
    that month if another title names the month, or the table is about a type of day."""
    said = [periods.in_title(text) for text in texts(table, with_labels)]
    day_type = next((each.day_type for each in said if each.day_type), None)
    dated = [each for each in said if each.year]
    first = max(
        dated[:1] + [d for d in dated if d.year == dated[0].year and not dated[0].month],
        key=lambda each: len(each.known),
        default=When(),
    )
    if first.day and first.year and first.month:
        weekday = f"{dt.date(first.year, first.month, first.day):%A}"
        is_month = first.day == 1 and any(d.month == first.month and not d.day for d in dated)
        if is_month or (day_type not in (None, weekday) and first.day == 1):
            first = replace(first, day=None)
        elif day_type not in (None, weekday):
            first = When()
    return replace(first, day_type=day_type)


def date(table: Table) -> dt.date | None:
    said = when(table)
    return (
        dt.date(said.year, said.month, said.day) if said.year and said.month and said.day else None
    )


def span(table: Table) -> tuple[dt.date, dt.date] | None:
    """The first and last day, if a title gives both in a way that leaves no doubt."""
    for text in texts(table):
        if len(days := periods.days_in(text)) == 2 and len(re.findall(r"(?:19|20)\d\d", text)) >= 2:
            return days[0], days[1]
    return None
