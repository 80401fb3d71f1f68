"""When each number was counted: what its row says, with its heading and the file's titles."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.counts import time_roles
from ridelens.data.counts.amounts import Amount
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import dates, periods, times, titles, values
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.options import DateOrder
from ridelens.data.reading.periods import When
from ridelens.data.reading.survey import Column, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import fold, meanings

PARTS = {
    "year": "INTEGER",
    "month": "INTEGER",
    "months": "INTEGER",
    "day": "INTEGER",
    "day_type": "TEXT",
    "minute": "DOUBLE",
    "minutes": "INTEGER",
    "part": "TEXT",
}
"""The fields of a `When`, with their types in SQL."""
DAY_ANSWERS = {
    "working": "A working day",
    "saturday": "A Saturday",
    "sunday": "A Sunday",
    "weekend": "A day of the weekend",
    "holiday": "A holiday",
}
MOST_LABELS = 3_000


@dataclass
class Clocks:
    rows: str = ""
    """The FROM clause on which the expressions work."""
    parts: dict[str, str] = field(default_factory=dict)
    """SQL for those of the PARTS that the rows give."""
    offset: str = "NULL"
    until: str = "NULL::DATE"
    """The last day of a row's period, if a column gives it."""
    amounts: list[Amount] = field(default_factory=list)
    titled: When = field(default_factory=When)
    """What the titles add."""
    clock_apart: bool = False
    order: DateOrder | None = None
    from_utc: bool = False

    def knows(self, part: str) -> bool:
        return (
            part in self.parts
            or part in self.titled.known
            or any(part in a.when.known for a in self.amounts)
        )


def read_clocks(
    con: sql.Connection, plan: Plan, options: CountOptions, amounts: list[Amount], folder: Path
) -> Clocks:
    table, columns, surveyed = plan.table, plan.columns, survey(plan.table)
    timed = [columns[role] for role in time_roles.ROLES if role in columns]
    reader = times.TimeReader(
        con, _each_time_once(con, table, timed, folder), options, plan.rules.timezone
    )
    amounts, order = _settle_headings(plan, options, amounts)
    clocks, by_month = Clocks(amounts=amounts), month_order(plan)
    for role in ("year", "month", "date", "time"):
        if role not in columns:
            continue
        column = surveyed[columns[role]]
        if labels := _labels(con, plan, options, role):
            clocks.parts |= _looked_up(table.cell(column.name), labels)
            clocks.clock_apart |= role == "time"
        elif (time := reader.time(column.name, is_date=role != "time")).has_dates:
            clocks.parts |= {part: f"{part}({time.instant})" for part in ("year", "month", "day")}
            if (
                time.has_clock
                and (role == "time" or column.looks == "instant")
                and column.looks != "date"
            ):
                clocks.parts["minute"] = f"(hour({time.instant}) * 60 + minute({time.instant}))"
                clocks.offset = time.offset
        else:
            clocks.parts["minute"] = f"floor(epoch({time.clock}) / 60)"
            clocks.clock_apart = True
    if "until" in columns:
        _until(reader, columns["until"], clocks)
    if "day_type" in columns and (by_month or not clocks.knows("day")):
        clocks.parts |= _looked_up(table.cell(columns["day_type"]), _day_types(con, plan, options))
    _join_times(con, table, timed, reader.rows(by_month or plan.order_hint), clocks)
    reader.table.path.unlink()
    clocks.order, clocks.from_utc = order or reader.order, reader.from_utc
    clocks.titled = _from_titles(plan, options, clocks)
    is_dated = any(Clocks(parts=clocks.parts, amounts=amounts).knows(p) for p in ("year", "month"))
    if not (is_dated or options.date or options.period) and (span := titles.span(table)):
        clocks.titled = replace(When.on(span[0]), day_type=clocks.titled.day_type)
        clocks.until = f"DATE '{span[1]}'"
    clocks.amounts = [replace(a, is_mean=_is_mean(plan, options, clocks, a)) for a in amounts]
    return clocks


def _each_time_once(con: sql.Connection, table: Table, timed: list[str], folder: Path) -> Table:
    """The first row of each different time. Millions of rows share a few thousand."""
    cells, path = ", ".join(map(table.cell, timed)) or "()", folder / "times.parquet"
    firsts = f"SELECT min(row) FROM {table.source} GROUP BY {cells}"
    rows = sql.write_parquet(con, f"FROM {sql.parquet(table.path)} WHERE row IN ({firsts})", path)
    return replace(table, path=path, rows=rows)


def _join_times(
    con: sql.Connection, table: Table, timed: list[str], rows: str, clocks: Clocks
) -> None:
    """Work out the clocks' expressions on those few `rows`, and point them at the results."""
    found = clocks.parts | {"offset": clocks.offset, "until": clocks.until}
    keys = {f"key{at}": table.cell(column) for at, column in enumerate(timed)}
    listed = ", ".join(f"{value} AS of_{name}" for name, value in (found | keys).items())
    con.execute(f"CREATE TABLE times AS SELECT {listed} FROM {rows}")
    same = " AND ".join(f"of_{name} IS NOT DISTINCT FROM {cell}" for name, cell in keys.items())
    clocks.rows = f"{table.source} AS cells JOIN times ON {same or 'true'}"
    clocks.parts = {part: f"of_{part}" for part in clocks.parts}
    clocks.offset, clocks.until = "of_offset", "of_until"


def month_order(plan: Plan) -> DateOrder | None:
    """The order in which the dates are all the first of a month, if they plainly stand for months."""
    for column in plan.proposal.of("date"):
        texts = column.values.unique()[:200]
        found = list(filter(None, (dates.readings(periods.day_text(text)) for text in texts)))
        titled = titles.when(plan.table)
        for order in dates.ORDERS:
            days = [each[order] for each in found if order in each and each[order].day == 1]
            if not days or len(days) < len(found):
                continue
            is_series = len(days) > 12 or (len(days) > 1 and len(set(found[-1].values())) == 1)
            is_titled = not titled.day and all(day.month == titled.month for day in days)
            if is_series or is_titled or "month" in column.words:
                return order
    return None


def _until(reader: times.TimeReader, column: str, clocks: Clocks) -> None:
    seen = survey(reader.table)[column]
    is_date = (
        seen.looks == "date"
        or seen.is_within(1980_01_01, 2099_12_31)
        or "minute" not in clocks.parts
    )
    end = reader.time(column, is_date=is_date)
    if is_date:
        clocks.until = f"CAST({end.instant} AS DATE)"
        return
    minute = (
        f"hour({end.instant}) * 60 + minute({end.instant})"
        if end.has_dates
        else f"epoch({end.clock}) / 60"
    )
    length = f"(({minute}) - {clocks.parts['minute']} + 2879) % 1440 + 1"
    clocks.parts["minutes"] = f"CAST({length} AS INTEGER)"


def _looked_up(cell: str, labels: dict[str, When]) -> dict[str, str]:
    texts = ", ".join(map(sql.literal, labels))
    place = f"enum_code(TRY_CAST({cell} AS ENUM({texts}))) + 1"
    found = {}
    for part in frozenset[str]().union(*(when.known for when in labels.values())):
        listed = ", ".join(sql.literal(getattr(when, part)) for when in labels.values())
        found[part] = f"([{listed}]::{PARTS[part]}[])[{place}]"
    return found


def _distinct(con: sql.Connection, plan: Plan, role: str) -> dict[str, int]:
    cell = values.text(plan.table, plan.columns[role])
    return dict(
        con.execute(f"""
            SELECT {cell} AS label, count(*) FROM {plan.table.source} WHERE label IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MOST_LABELS}""").fetchall()
    )


def _labels(con: sql.Connection, plan: Plan, options: CountOptions, role: str) -> dict[str, When]:
    """A column of labels such as '7', '07 ~ 08', 'March' or '2025-03'. Empty if it holds dates or
    times, which `TimeReader` reads."""
    column = survey(plan.table)[plan.columns[role]]
    if column.looks in ("date", "instant") or (role == "time" and options.clock_unit):
        return {}
    found = _distinct(con, plan, role)
    labels = {text: when for text in found if (when := _label(column, role, text)).known}
    is_outline = column.name == plan.columns.get("station")
    is_most = 2 * sum(found[text] for text in labels) > sum(found.values())
    if len(found) == MOST_LABELS or not (is_most or is_outline):
        return {}
    return (
        _marked_by_start(plan, options, labels) if role == "time" else periods.as_one_series(labels)
    )


def _label(column: Column, role: str, text: str) -> When:
    text = text.removesuffix(".0")
    when, rest = periods.read(text)
    if role == "month" and "quarter" in column.words and (first := periods.quarter(text)):
        return When(when.year, first, months=3)
    if role in ("month", "date") and text.isdigit() and len(text) <= 2:
        return When(month=int(text)) if role == "month" else When(day=int(text))
    if role in ("date", "time") and text.replace(".", "").isdigit() and len(text) > 2:
        # Minutes, a fraction of a day, or days as a spreadsheet counts them.
        return When()
    if role == "time" and not when.known and "part" in column.says:
        return When(part=rest)
    if role == "date" and when.day and not dates.readings(text):
        # A week, by its Monday.
        return when
    return When() if when.day or (role != "time" and when.minute is not None) else when


def _marked_by_start(plan: Plan, options: CountOptions, labels: dict[str, When]) -> dict[str, When]:
    if any(when.minute is None or when.minutes for when in labels.values()):
        return labels
    starts = {when.minute for when in labels.values()}
    if starts == set(range(60, 25 * 60, 60)) and not options.hours_mark:
        raise Question(
            f"{plan.table.name} numbers its hours from 1 to 24. Which hour is 8?",
            "hours_mark",
            {"end": "07:00 to 08:00", "start": "08:00 to 09:00"},
        )
    back = 60 if options.hours_mark == "end" else 0
    return {text: replace(when, minute=(when.minute or 0) - back) for text, when in labels.items()}


def _settle_headings(
    plan: Plan, options: CountOptions, amounts: list[Amount]
) -> tuple[list[Amount], DateOrder | None]:
    table, names = plan.table, [amount.column for amount in amounts if amount.when.known]
    for column in table.header:
        if (first := column.rpartition(" ")[0]) in names and column.rpartition(" ")[2].isdigit():
            raise InputError(
                f"{table.name} has two columns headed {first}. If they are entries and exits, say "
                "so in each heading, or save them as two files."
            )
    whens, order = {amount.column: amount.when for amount in amounts}, None
    if dated := [name for name in names if whens[name].day and whens[name].year]:
        written = [dates.WrittenDate(periods.day_text(c), 1, len(table.preamble)) for c in dated]
        days, order = dates.settle(table.name, written, options.date_order, plan.order_hint)
        for name in dated:
            if periods.day_text(name) not in days:
                raise InputError(f"{table.name}: the heading {name} is no date in that order.")
            whens[name] = When.on(days[periods.day_text(name)])
    elif names:
        whens = _marked_by_start(plan, options, whens)
    return [replace(amount, when=whens[amount.column]) for amount in amounts], order


def _day_types(con: sql.Connection, plan: Plan, options: CountOptions) -> dict[str, When]:
    told = {
        fold(value): answer if answer in ("working", "weekend") else answer.capitalize()
        for answer in DAY_ANSWERS
        for value in getattr(options, f"{answer}_values")
    }
    found = [text for text in _distinct(con, plan, "day_type") if text != plan.columns["day_type"]]
    meant = {text: told.get(fold(text)) or periods.read(text)[0].day_type for text in found}
    if unknown := [t for t, day in meant.items() if not day and "total" not in meanings(t)]:
        raise Question(
            f"{plan.table.name}: in the column {plan.columns['day_type']}, which days are marked "
            f"{words.listing(unknown, 10)}?",
            "working_values",
            DAY_ANSWERS,
            values=unknown[:10],
        )
    return {text: When(day_type=day) for text, day in meant.items() if day}


def _from_titles(plan: Plan, options: CountOptions, clocks: Clocks) -> When:
    table = plan.table
    said = titles.when(table)
    if not any(amount.when.known for amount in clocks.amounts):
        for amount in clocks.amounts[:1]:
            own = periods.in_title(amount.column) if not amount.labels else When()
            said = own.over(When(day_type=said.day_type) if own.year else said)
    if options.period:
        said = replace(periods.read(options.period)[0], day_type=said.day_type)
        if not said.year:
            raise InputError(f"period cannot be {options.period}: write it as 2025 or 2025-03.")
    if options.date:
        said = When.on(options.date)
    if clocks.knows("day_type") or (clocks.knows("day") and not month_order(plan)):
        said = replace(said, day_type=None, day=None)
    if clocks.knows("year"):
        said = When(day_type=said.day_type)
    elif clocks.knows("month"):
        said = When(
            said.year, months=said.months if said.months == 12 else None, day_type=said.day_type
        )
    lacks_month = clocks.knows("day") and not clocks.knows("month") and not said.month
    if lacks_month or (clocks.knows("month") and not clocks.knows("year") and not said.year):
        unit, example = ("month", "2025-03") if lacks_month else ("year", "2025")
        raise Question(
            f"{table.name} does not say which {unit} it is of. Which is it?",
            "period",
            example=example,
        )
    return said


def _is_mean(plan: Plan, options: CountOptions, clocks: Clocks, amount: Amount) -> bool:
    """A number for a type of day is of one such day, unless it is called the total of a period."""
    is_typed = bool(amount.when.day_type or clocks.titled.day_type or "day_type" in clocks.parts)
    if not is_typed and any(other.when.day_type for other in clocks.amounts):
        return False
    if options.numbers:
        return options.numbers == "mean"
    means = [c.name for c in survey(plan.table).values() if c.names_riders and "mean" in c.words]
    if means and not is_typed and not amount.labels:
        # The headings say which columns are means.
        return amount.column in means
    for text in ([] if amount.labels else [amount.column]) + titles.texts(plan.table):
        said = meanings(text.replace("(", " ").replace(")", " "))
        if "mean" in said:
            return True
        if "sum" in said and not amount.when.day_type:
            are_whole = (survey(plan.table)[amount.column].numbers % 1 == 0).all()
            return is_typed and not ("year" in clocks.parts and are_whole)
    return is_typed
