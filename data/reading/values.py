"""SQL for ids and numbers, as spreadsheets and exports spell them."""

from collections.abc import Callable, Sequence

from ridelens.data import sql
from ridelens.data.errors import InputError
from ridelens.data.reading import standards
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import TOTAL

SCIENTIFIC = r"^\d(?:[.,](\d+))?[eE]\+(\d\d)$"


def text(table: Table, column: str | None) -> str:
    """A cell, or NULL. `NA` can be a station's code, so it is missing only where a standard says."""
    cell = table.cell(column)
    return f"nullif({cell}, 'NA')" if column and standards.of(table) else cell


def identifier(table: Table, column: str | None) -> str:
    """Text as written, but `12.0` and `1.2E+01` are `12`, and accents are composed one way."""
    cell = text(table, column)
    if column is None or table.is_plain(column):
        return cell
    return f"""CASE
        WHEN contains({cell}, '+') AND regexp_matches({cell}, '{SCIENTIFIC}')
        THEN coalesce(TRY_CAST(replace({cell}, ',', '.')::DOUBLE AS BIGINT)::TEXT, {cell})
        WHEN ends_with({cell}, '0') AND (contains({cell}, '.') OR contains({cell}, ','))
        THEN regexp_replace({cell}, '^(\\d+)[.,]00?$', '\\1')
        ELSE nfc_normalize({cell}) END"""


def label(table: Table, column: str | None) -> str:
    """A name or an id, with any run of blanks inside it as one space."""
    cell = identifier(table, column)
    blanks = f"trim(regexp_replace({cell}, '[\\pZ\\s\\x00]+', ' ', 'g'))"
    if column is None or not table.is_plain(column):
        return blanks
    return f"CASE WHEN contains({cell}, '  ') OR contains({cell}, chr(10)) THEN {blanks} ELSE {cell} END"


def check_whole(con: sql.Connection, table: Table, column: str) -> None:
    """Refuse ids that a spreadsheet has rounded: different cards would count as one."""
    if table.is_plain(column):
        return
    cell = table.cell(column)
    (row,) = sql.row(
        con,
        f"""SELECT min(row) FROM (
                SELECT row, length(regexp_extract({cell}, '{SCIENTIFIC}', 1)) AS digits,
                       TRY_CAST(regexp_extract({cell}, '{SCIENTIFIC}', 2) AS INTEGER) AS power
                FROM {table.source} WHERE contains({cell}, '+'))
            WHERE power >= 15 OR (digits < power AND (digits > 1 OR power > 10))""",
    )
    if row:
        raise InputError(
            f"{table.name}, row {row:,}: the ids in {column} were rounded to numbers like "
            "1.23E+17, as spreadsheets do, so different ids now look the same. Export the file "
            "again with that column as text."
        )


def decimal(table: Table, column: str | None) -> str:
    """A measure or a price, with a decimal point or comma, and with or without a currency."""
    text = f"replace(replace({table.cell(column)}, ',', '.'), '−', '-')"
    bare = f"regexp_replace({text}, '[\\p{{Sc}}\\s\\x{{a0}}°]', '', 'g')"
    number = f"coalesce(TRY_CAST({text} AS DOUBLE), TRY_CAST({bare} AS DOUBLE))"
    plain = f"TRY_CAST({table.cell(column)} AS DOUBLE)"
    return f"CASE WHEN isfinite({plain}) THEN {plain} WHEN isfinite({number}) THEN {number} END"


def whole_number(table: Table, column: str | None) -> str:
    """A count, in which a point, comma or space before three digits separates thousands."""
    cell, marks = table.cell(column), "[.,''’ \\x{a0}\\x{202f}]"
    grouped = f"regexp_full_match({cell}, '[1-9]\\d?\\d?({marks}\\d{{3}})+([.,]00?)?')"
    digits = f"regexp_replace(regexp_replace({cell}, '[.,]00?$', ''), '{marks}', '', 'g')"
    return (
        f"TRY_CAST(CASE WHEN {grouped} THEN {digits} ELSE replace({cell}, ',', '.') END AS BIGINT)"
    )


def riders(table: Table, columns: Sequence[str]) -> Callable[[str], str]:
    """From SQL for a cell of these columns to SQL for its number of riders, whole or not.

    A point or comma before three digits separates thousands, unless other cells show that it is
    the decimal mark.
    """
    seen = table.sample[list(columns)].stack().dropna().astype("str")
    marked = seen[seen.str.contains(r"^[-\d.,'’ \x{a0}\x{202f}]+$")]
    decimals = {
        mark: marked.str.contains(rf"[{mark}](?:\d\d?|\d{{4,}})$|(?:^0?|\d{{4}})[{mark}]\d+$").sum()
        for mark in ".,"
    }
    point = max(decimals, key=decimals.__getitem__) if any(decimals.values()) else ""
    marks = "[" + ".,''’ \\x{a0}\\x{202f}".replace(point or "?", "") + "]"

    def number(cell: str) -> str:
        if all(map(table.is_plain, columns)) and not seen.str.contains("[ ']").any():
            return f"CASE WHEN isfinite(TRY_CAST({cell} AS DOUBLE)) THEN TRY_CAST({cell} AS DOUBLE) END"
        grouped = f"regexp_full_match({cell}, '-?[1-9]\\d?\\d?({marks}\\d{{3}})+([.,]\\d+)?')"
        bare = f"regexp_replace({cell}, '{marks}(\\d{{3}})', '\\1', 'g')"
        found = f"TRY_CAST(replace(CASE WHEN {grouped} THEN {bare} ELSE {cell} END, ',', '.') AS DOUBLE)"
        return f"CASE WHEN isfinite({found}) THEN {found} END"

    return number


def is_caption(table: Table) -> str:
    """Whether a row opens like a row of totals, or repeats the header."""
    first = f"coalesce({', '.join(map(table.cell, table.header[:12]))}, '')"
    return f"(regexp_matches({first}, '{TOTAL}') OR {first} = {sql.literal(table.header[0])})"
