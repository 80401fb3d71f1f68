"""Tables for spreadsheets."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.redaction import Redacted, Withheld
from ridelens.data import spreadsheets
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import report
from ridelens.report.sentences import sent_words

SHEET_ROWS = 1_000_000
ABOUT = "About"
ABOUT_WIDTHS = 28, 120
"""Of its two columns, in characters."""


@dataclass
class Sheets:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    withheld: list[str] = field(default_factory=list)
    """All that they withhold, a line for each."""


def gather(results: Sequence[Analysis], about: Sequence[tuple[str, str]] = ()) -> Sheets:
    """Every table as it may be sent, after one that says what each is and what was withheld."""
    sheets, contents = Sheets({ABOUT: pd.DataFrame()}), list(about)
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
                sheets.withheld.append(f"{result.title}, table “{name}”. {withheld}")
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
    sheet = book.book.add_worksheet(name)
    # Without this, text such as {=1+1} would still become an array formula.
    sheet.add_write_handler(str, lambda page, *cell: page.write_string(*cell) if cell[2] else None)
    times = rows.select_dtypes("datetime")
    days = {c: times[c].dt.date for c in times if times[c].equals(times[c].dt.normalize())}
    rows.assign(**days).to_excel(book, sheet_name=name, index=False, freeze_panes=(1, 0))
    sheet.set_row(0, None, book.book.add_format({"bold": True}))
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    if name != ABOUT:
        sheet.autofit(360)
        return
    wrapped = book.book.add_format({"text_wrap": True, "valign": "top"})
    for column, width in enumerate(ABOUT_WIDTHS):
        sheet.set_column(column, column, width, wrapped)
