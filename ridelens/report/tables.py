"""Tables for spreadsheets."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.redaction import MARK, Redacted, Withheld
from ridelens.data import spreadsheets
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import report
from ridelens.report.sentences import sent_words

SHEET_ROWS = 1_000_000
ABOUT = "About"
HOW_MARKED = (
    f"A hidden value reads “{MARK}”, and such rows come last. Where a row would trace a journey, "
    "it is not listed, and one row of marks stands for them all."
)
ABOUT_WIDTHS = 28, 120
"""Of its two columns, in characters."""
LINE_POINTS = 15


@dataclass
class Sheets:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    withheld: list[str] = field(default_factory=list)
    """All that they withhold, a line for each."""


def gather(results: Sequence[Analysis], about: Sequence[tuple[str, str]] = ()) -> Sheets:
    """Every table as it may be sent, after one that says what each is and what was withheld."""
    sheets, contents = Sheets({ABOUT: pd.DataFrame()}), [*about, ("", HOW_MARKED)]
    for number, result in enumerate(results):
        words, redacted = sent_words(result), Redacted(result)
        said = words.finding, *words.withheld, words.settings, *words.notes
        contents += [(result.title, text) for text in said if text]
        sheets.withheld += [f"{result.title}. {line}" for line in words.withheld]
        if words.is_all_withheld:
            continue
        for name, description in result.tables().items():
            report(number / len(results), f"Checking {result.title}")
            label, withheld = f"{result.name} {name}"[:28], ""
            if label in sheets.tables:
                label += f" {len(sheets.tables)}"
            try:
                sheets.tables[label] = redacted.table(name)
                if name in redacted.withheld:
                    withheld = f"Withheld: {redacted.withheld[name]}."
            except Withheld as reason:
                description, withheld = "", f"The table is withheld: {reason}."
            except CannotAnswer as error:
                description = f"Not included. {error}"
            contents.append((label, f"{description} {withheld}".strip()))
            if withheld:
                sheets.withheld.append(f"{result.title}. Table “{name}”. {withheld}")
    sheets.tables[ABOUT] = pd.DataFrame(contents, columns=["part", "description"])
    return sheets


def csv_files(sheets: Sheets) -> list[tuple[str, bytes]]:
    return [(f"{name}.csv", spreadsheets.to_csv(rows)) for name, rows in sheets.tables.items()]


def to_xlsx(sheets: Sheets) -> bytes:
    as_text = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pd.ExcelWriter(
        content := io.BytesIO(), engine="xlsxwriter", engine_kwargs=as_text
    ) as book:
        for name, rows in sheets.tables.items():
            for first in range(0, max(len(rows), 1), SHEET_ROWS):
                sheet = f"{name[:26]} p{first // SHEET_ROWS + 1}" if first else name
                _write(book, sheet, rows[first : first + SHEET_ROWS])
    return content.getvalue()


def _write(book: pd.ExcelWriter, name: str, rows: pd.DataFrame) -> None:
    sheet, style = book.book.add_worksheet(name), book.book.add_format
    # Without this, text such as {=1+1} would still become an array formula.
    sheet.add_write_handler(str, lambda page, *cell: page.write_string(*cell) if cell[2] else None)
    times = rows.select_dtypes("datetime")
    rows = rows.assign(
        **{c: times[c].dt.date for c in times if times[c].equals(times[c].dt.normalize())}
    )
    rows.to_excel(book, sheet_name=name, index=False, freeze_panes=(1, 0))
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for at, column in enumerate(rows):
        width, look = _look(rows[column])
        if name == ABOUT:
            width, look = ABOUT_WIDTHS[at], {"text_wrap": True, "valign": "top"}
        sheet.set_column(at, at, width, style(look))
        sheet.write_string(0, at, str(column), style(look | {"bold": True, "bottom": 1}))
    if name == ABOUT:
        # LibreOffice would leave each row one line high.
        for row, text in enumerate(rows.description, 1):
            lines = sum(len(line) // ABOUT_WIDTHS[1] + 1 for line in text.split("\n"))
            sheet.set_row(row, LINE_POINTS * lines + 3)


def _look(column: pd.Series) -> tuple[int, dict[str, Any]]:
    """A column's width in characters, and its format. Fractions show rounded, and are stored whole."""
    values = column.head(200).dropna().tolist()
    numbers = [value for value in values if isinstance(value, int | float)]
    look: dict[str, Any] = {"align": "right" if numbers else "left", "indent": 1}
    if any(number % 1 for number in numbers):
        look["num_format"] = "0.00000" if column.name in ("lat", "lon", "p") else "0.000"
    lengths = (10 if isinstance(value, float) else len(str(value)) for value in values)
    return min(max(*lengths, len(str(column.name)), len(MARK)), 50) + 4, look
