"""Columns of times, in any usual spelling, as SQL that gives local wall-clock timestamps."""

import re
from dataclasses import dataclass, field, replace

import pandas as pd

from ridelens.data import sql
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import dates, titles, written_times
from ridelens.data.reading.options import ClockUnit, DateOrder, ReadOptions
from ridelens.data.reading.survey import MIDNIGHT, NUMBER, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.values import whole_number
from ridelens.data.reading.vocabulary import words_of
from ridelens.data.reading.written_times import LAST_HOUR, Pieces, WrittenTimes

EXCEL_DAYS = (29_221, 73_050)
"""1980 to 2099, as a spreadsheet counts days."""

ISO = "____-__-_____:__:__"
"""By far the most common spelling, with a space or a T. It is cast directly."""
ISO_DATE = "____-__-__"

SECONDS_OF: dict[ClockUnit, str] = {
    "hours": "{n} * 3600",
    "minutes": "{n} * 60",
    "seconds": "{n}",
    "hhmm": "floor({n} / 100) * 3600 + {n} % 100 * 60",
    "hhmmss": "floor({n} / 10000) * 3600 + floor({n} / 100) % 100 * 60 + {n} % 100",
    "day_fraction": "{n} * 86400",
}
LATE_EVENING = 22
NO_OFFSET = "CAST(NULL AS INTEGER)"


@dataclass(frozen=True)
class Time:
    """SQL for what one column says. A row has either an instant or, lacking a date, a clock."""

    instant: str = "CAST(NULL AS TIMESTAMP)"
    clock: str = "CAST(NULL AS INTERVAL)"
    offset: str = NO_OFFSET
    """Seconds ahead of UTC, if known."""
    has_dates: bool = True
    has_clock: bool = True
    hourly: bool = False
    offsets: frozenset[int] = frozenset()
    """Those that are written in the column."""


@dataclass
class TimeReader:
    """Surveys a table's time columns, then gives a FROM clause on which their SQL works."""

    con: sql.Connection
    table: Table
    options: ReadOptions
    zone: str
    """The dataset's time zone, if it has one."""
    order: DateOrder | None = None
    from_utc: bool = False
    """Whether any time was turned from UTC into the dataset's zone."""
    _texts: list[WrittenTimes] = field(default_factory=list)

    @property
    def _spellings(self) -> list[dates.WrittenDate]:
        return [date for texts in self._texts for date in texts.found if date.text]

    def time(self, column: str, *, is_date: bool = False) -> Time:
        cell, (_, stamps) = self.table.cell(column), self.table.halves(column)
        if stamps and self.table.is_wholly_stamped(column) and not is_date:
            return self._in_zone(column, Time(stamps))
        values = self.table.sample[column].dropna()
        numbers = values[values.str.fullmatch(NUMBER)].str.replace(",", ".").astype(float)
        if 2 * len(numbers) <= len(values):
            found = self._text(*self.table.halves(column), self.table.pieces(column))
            return found if is_date and _are_midnights(values) else self._in_zone(column, found)

        if is_date and numbers.max() <= 31 and (date := self._date_in_parts(column)):
            return date
        number, usual = f"TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)", numbers.median()
        whole = f"regexp_replace({cell}, '[.,]0+$', '')"
        digits = len(str(int(usual)))
        serial = is_date or ((numbers % 1 > 0).any() and numbers.quantile(0.9) - usual < 2_000)
        if serial and EXCEL_DAYS[0] <= usual <= EXCEL_DAYS[1]:
            seconds = f"TRY_CAST(round({number} * 86400) AS BIGINT)"
            return Time(f"try(TIMESTAMP '{self.table.day_zero}' + to_seconds({seconds}))")
        if digits in (7, 8, 14) or (is_date and digits <= 6):
            return self._text(whole)
        if digits in (10, 12) and re.match(r"20\d\d(0[1-9]|1[0-2])[0-3]", str(int(usual))):
            return self._text(f"rpad({whole}, 14, '0')")
        if digits == 12:
            return self._text(f"'20' || {whole}")
        if digits > 8:
            return self._since_1970(column, f"{number} / {10 ** (max(digits - 10, 0) // 3 * 3)}")
        unit = self.options.clock_unit or self._clock_unit(column, number)
        seconds = f"round({SECONDS_OF[unit].format(n=number)})"
        clock = (
            f"CASE WHEN {seconds} BETWEEN 0 AND {LAST_HOUR * 3600} THEN to_seconds({seconds}) END"
        )
        hourly = unit == "hours" and bool((numbers % 1 == 0).all())
        return Time(clock=clock, has_dates=False, hourly=hourly)

    def rows(self, hint: DateOrder | None) -> str:
        """Call this last: it settles the order of day and month over all the columns."""
        found, self.order = dates.settle(
            self.table.name, self._spellings, self.options.date_order, self._titled_order() or hint
        )
        if self._texts:
            spelled = pd.DataFrame({"text": found.keys(), "date": found.values()})
            self.con.register("spelled", spelled).execute(
                "CREATE TABLE dates AS SELECT text::VARCHAR text, date::DATE date FROM spelled"
            )
        return f"{self.table.source} AS cells{''.join(texts.joins for texts in self._texts)}"

    def _titled_order(self) -> DateOrder | None:
        """The order in which all the dates lie in the month that the file's name gives."""
        if not self._spellings:
            return None
        titled, read = titles.when(self.table), [dates.readings(s.text) for s in self._spellings]
        fitting = [
            order
            for order in dates.ORDERS
            if all(
                order in found
                and (found[order].year, found[order].month) == (titled.year, titled.month)
                for found in read
                if found
            )
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _text(self, text: str, stamps: str | None = None, cut: Pieces | None = None) -> Time:
        cast = f"TRY_CAST({text} AS TIMESTAMP)"
        year = f"CASE WHEN {text} LIKE '{ISO_DATE}' THEN year(TRY_CAST({text} AS DATE)) END"
        is_iso = f"CASE WHEN {text} LIKE '{ISO}' THEN {cast} END NOT NULL"
        is_iso_date = f"coalesce({year} BETWEEN {dates.FIRST_YEAR} AND {dates.LAST_YEAR}, false)"

        def are_all(condition: str) -> bool:
            others = f"FROM {self.table.source} WHERE {text} NOT NULL AND NOT ({condition})"
            return not sql.row(self.con, f"SELECT 1 {others} LIMIT 1")

        if are_all(is_iso):
            return Time(f"coalesce({stamps}, {cast})" if stamps else cast)
        counting = f"SELECT count({stamps}) FROM {self.table.source}"
        (stamped,) = sql.row(self.con, counting) if stamps else (0,)
        if not stamped and are_all(is_iso_date):
            return Time(cast, has_clock=False)

        own = written_times.read(self.con, f"times{len(self._texts)}", text, self.table.source, cut)
        self._texts.append(own)
        dated = stamped + sum(date.rows for date in own.found if date.text)
        dateless = sum(date.rows for date in own.found if not date.text)
        clocked = stamped + sum(date.rows for date in own.found) - sum(own.clockless.values())
        return Time(
            f"coalesce({stamps}, {own.instant})" if stamps else own.instant,
            own.clock_alone,
            own.offset if own.offsets else NO_OFFSET,
            has_dates=dated >= dateless,
            has_clock=bool(clocked) or not any(map(dates.readings, own.clockless)),
            offsets=own.offsets,
        )

    def _date_in_parts(self, day: str) -> Time | None:
        """From a day of the month, with the columns of its month and year."""
        columns = survey(self.table).values()
        months = [c.name for c in columns if "month" in c.words and c.is_within(1, 12)]
        years = [c.name for c in columns if "year" in c.words and "birth" not in c.words]
        if not (months and years):
            return None
        year, month, day = (whole_number(self.table, c) for c in (years[0], months[0], day))
        year = f"CASE WHEN {year} < 100 THEN {year} + 2000 ELSE {year} END"
        return Time(f"try(make_date({year}, {month}, {day})::TIMESTAMP)")

    def _in_zone(self, column: str, written: Time) -> Time:
        """Times in UTC on the dataset's clock. Other offsets are local already. With no zone, the
        file may answer: its other rows may all have one offset."""
        is_named = bool({"utc", "gmt"} & set(words_of(column)))
        if not written.has_dates or not (is_named or 0 in written.offsets):
            return written
        if self.zone:
            local = self._local(f"({written.instant}) AT TIME ZONE 'UTC'")
        elif len(others := written.offsets - {0}) == 1:
            local = Time(
                f"({written.instant}) + to_seconds({min(others)})", offset=str(min(others))
            )
        else:
            raise zone_question(f"{self.table.name} gives the times in {column} in UTC.")
        in_utc = f"coalesce({written.offset}, {0 if is_named else 1}) = 0"
        return replace(
            written,
            instant=f"CASE WHEN {in_utc} THEN {local.instant} ELSE {written.instant} END",
            offset=f"CASE WHEN {in_utc} THEN {local.offset} ELSE {written.offset} END",
        )

    def _since_1970(self, column: str, seconds: str) -> Time:
        if not self.zone:
            raise zone_question(f"{self.table.name} counts {column} from 1970, in UTC.")
        return self._local(f"try(to_timestamp({seconds}))")

    def _local(self, moment: str) -> Time:
        self.from_utc = True
        local = f"(({moment}) AT TIME ZONE {sql.literal(self.zone)})"
        return Time(local, offset=f"CAST(round(epoch({local}) - epoch({moment})) AS INTEGER)")

    def _clock_unit(self, column: str, number: str) -> ClockUnit:
        values = self.con.sql(f"""
            SELECT {number} AS n, count(*) AS rows FROM {self.table.source}
            WHERE n >= 0 GROUP BY n ORDER BY n""").df()
        # The very largest may be junk, or a row of totals.
        values = values[values.rows.cumsum() - values.rows < 0.99 * values.rows.sum() - 1]["n"]
        if values.empty:
            values = self.table.sample[column].str.replace(",", ".").pipe(pd.to_numeric, "coerce")
        top, whole = values.max(), (values.dropna() % 1 == 0).all()
        if top < 1.5 and not whole:
            return "day_fraction"
        if top <= 30:
            return "hours"
        counted: ClockUnit = "minutes" if top <= 30 * 60 else "seconds"
        spelled: ClockUnit = "hhmm" if top <= 3000 else "hhmmss"
        sexagesimal = values % 100 < 60
        if spelled == "hhmmss":
            sexagesimal &= values // 100 % 100 < 60
        if not (whole and sexagesimal.all()):
            return counted
        if len(values) >= 30 or top > 30 * 3600:
            return spelled
        example = int(top)
        seconds = {"minutes": example * 60, "seconds": example}[counted]
        clock = f"{example:04d}" if spelled == "hhmm" else f"{example:06d}"
        raise Question(
            f"{self.table.name}: what time of day is {example} in the column {column}?",
            "clock_unit",
            {
                spelled: f"{clock[:2]}:{clock[2:4]}",
                counted: f"{seconds // 3600:02d}:{seconds // 60 % 60:02d} ({counted} after midnight)",
            },
        )


def _are_midnights(values: pd.Series) -> bool:
    """Portals write a date as its midnight, and often mark that as UTC."""
    return bool((values.str.contains(MIDNIGHT) | ~values.str.contains(":")).all())


def zone_question(cause: str) -> Question:
    return Question(
        f"{cause} In which time zone was it recorded? (Answer UTC if the times are local already.)",
        "timezone",
        example="Europe/Madrid",
    )


def start_and_end(reader: TimeReader, columns: dict[str, str], role: str) -> tuple[Time, Time]:
    """The start and the end of each row, each joined with its date if that stands apart."""
    name, column = reader.table.name, columns[role]
    start = reader.time(column)
    if not start.has_clock:
        raise InputError(f"{name}: the column {column} holds dates, but no times of day.")

    def day(date_role: str) -> str:
        return f"CAST({reader.time(columns[date_role], is_date=True).instant} AS DATE)"

    first_day = f"CAST({start.instant} AS DATE)"
    if not start.has_dates:
        if "date" in columns:
            first_day = day("date")
        elif date := reader.options.date or titles.date(reader.table):
            first_day = f"DATE '{date}'"
        else:
            raise Question(
                f"{name} has times of day but no date. On which day were these rides made?",
                "date",
                example="2025-03-17",
            )
        instant = f"coalesce({start.instant}, {first_day} + ({start.clock}))"
        start = Time(instant, offset=start.offset, hourly=start.hourly)
    if "end" not in columns:
        return start, Time()

    end = reader.time(columns["end"])
    if end.has_dates:
        return start, end if end.has_clock else Time()
    if "end_date" in columns:
        return start, Time(f"{day('end_date')} + ({end.clock})", offset=end.offset)
    same_day = f"({first_day} + ({end.clock}))"
    past_midnight = f"{same_day} < ({start.instant}) - INTERVAL 12 HOUR"
    instant = f"{same_day} + to_days(CASE WHEN {past_midnight} THEN 1 ELSE 0 END)"
    # Exports write 00:00 where nobody tapped out. Only a ride of the late evening ends then.
    is_blank = f"({end.clock}) = INTERVAL 0 SECOND AND hour({start.instant}) < {LATE_EVENING}"
    instant = f"CASE WHEN {is_blank} THEN NULL ELSE {instant} END"
    return start, Time(instant, offset=end.offset)
