"""Labels that stand for a time: a heading such as `05 ~ 06`, `Jan-19` or `avg_weekday_rides`, a
cell such as `2025-03`, or a file's name."""

import datetime as dt
import re
from dataclasses import dataclass, fields, replace
from functools import lru_cache

from ridelens.data.reading import dates
from ridelens.data.reading.vocabulary import meanings, senses, spaced, words_of

DAY_MINUTES = 24 * 60

_DAY_TYPES = {
    "weekend": """week ?ends?|sat(urday)?s? ?(-|/|&|and)? ?sun(day)?s?|fin de semana|fim de semana|
        wochenende|non[ -]?work(ing)?( ?days?)?|주말|週末|周末|土休日""",
    "working": """week ?days?|wkdy|wkday|work(ing)? ?days?|working|
        business days?|midweek|(mon|tue)\\w* ?(-|to)
        ? ?(fri|thu)\\w*|laborables?|laboral|habil(es)?|dias? ute?i[sl]|ouvres?|werktag\\w*|werkdag\\w*|
        feriale|평일|平日|工作日""",
    "Monday": "mondays?|lunes|lundi|montag|segunda-feira|lunedi|maandag|월요일|月曜日?|星期一",
    "Tuesday": "tuesdays?|martes|mardi|dienstag|terca-feira|martedi|dinsdag|화요일|火曜日?|星期二",
    "Wednesday": """wednesdays?|miercoles|mercredi|mittwoch|quarta-feira|mercoledi|woensdag|수요일|
        水曜日?|星期三""",
    "Thursday": """thursdays?|jueves|jeudi|donnerstag|quinta-feira|giovedi|donderdag|목요일|木曜日?|
        星期四""",
    "Friday": "fridays?|viernes|vendredi|freitag|sexta-feira|venerdi|vrijdag|금요일|金曜日?|星期五",
    "Saturday": "saturdays?|sabados?|samedis?|samstags?|sabato|zaterdag|토요일|土曜日?|星期六",
    "Sunday": "sundays?|domingos?|dimanches?|sonntags?|domenica|zondag|일요일|日曜日?|星期[日天]",
    "Holiday": "(public )?holidays?|festivos?|feriados?|feiertage?|공휴일|휴일|休日|祝日|假日",
}
"""In the order in which they are tried: `Sunday and holiday` is Sunday."""
_SHORT_DAYS = {name[:3].lower(): name for name in list(_DAY_TYPES)[2:9]} | {
    "tues": "Tuesday", "thur": "Thursday", "thurs": "Thursday", "wk": "working", "wd": "working",
    "week": "working", "mtwt": "working", "mtt": "working", "twt": "working", "mtf": "working",
}  # fmt: skip
_MONTHS = (
    "jan|january|janvier|januar|januari|janeiro|ene|enero|gennaio|gener",
    "feb|february|fevrier|februar|februari|fevereiro|fev|febrero|febbraio|febrer",
    "mar|march|mars|marz|maart|marco|marzo|marc",
    "apr|april|avril|abr|abril|aprile",
    "may|mai|mei|maio|mayo|maggio|maig",
    "jun|june|juin|juni|junho|junio|giugno|juny",
    "jul|july|juillet|juli|julho|julio|luglio|juliol",
    "aug|august|aout|augustus|ago|agosto|agost",
    "sep|sept|september|septembre|setembro|septiembre|setiembre|settembre|setembre",
    "oct|october|octobre|okt|oktober|outubro|octubre|ottobre",
    "nov|november|novembre|novembro|noviembre",
    "dec|december|decembre|dez|dezember|dezembro|dic|diciembre|dicembre|desembre",
)
_QUARTERS = {
    "q ?1|1 ?q|t1": 1, "q ?2|2 ?q|t2": 4, "q ?3|3 ?q|t3": 7, "q ?4|4 ?q|t4": 10,
}  # fmt: skip
_PARTS_OF_DAY = r"""(very )?(early|late) \w+|(am|pm|morning|evening|off|inter)[ -]?peak|peak|am|pm|
    midday|morning|afternoon|evening|night|owl|early|late"""

_YEAR = r"(?<!\d)(19[6-9]\d|20\d\d)"
_TIME = r"(\d\d?)(?:(?:[:.h]|(?<=\d\d))([0-5]\d))?(?::[0-5]\d)?\s*(?:[시時时h]|([ap])\.?m\.?)?"
_SPAN = re.compile(
    rf"(before|after|hour|hora|hr|h)?\s*{_TIME}(?:\s*(?:[-~〜–— ]|to|a)\s*h?{_TIME})?"
    r"\s*(이전|이후|시간대|台|\+)?"
)
NO_DATE = r"^(?:1899-12-3\d|1900-01-01)[ tT]"
"""What programs put before a time of day that has no date."""


@dataclass(frozen=True)
class When:
    """As much as a label says. A date is a year, a month and a day."""

    year: int | None = None
    month: int | None = None
    months: int | None = None
    """How many months it lasts, if more than one: 3 for a quarter, 12 for a year such as 2019/20."""
    day: int | None = None
    day_type: str | None = None
    minute: int | None = None
    """Of the day. It is over 24 hours for the night after."""
    minutes: int | None = None
    part: str | None = None
    """A part of the day that has no stated hours, such as `am peak`."""

    @classmethod
    def on(cls, date: dt.date) -> "When":
        return cls(date.year, date.month, day=date.day)

    @property
    def known(self) -> frozenset[str]:
        return frozenset(f.name for f in fields(self) if getattr(self, f.name) is not None)

    def over(self, other: "When") -> "When":
        """This, with what it leaves out taken from the other."""
        return replace(other, **{name: getattr(self, name) for name in self.known})


def _word(pattern: str, text: str) -> re.Match[str] | None:
    pattern = re.sub(r"\n\s*", " ", re.sub(r"\|\n\s*", "|", pattern))
    return re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", text)


def _without(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()]} {found.string[found.end() :]}"


@lru_cache(maxsize=16_384)
def read(label: str) -> tuple[When, str]:
    """What a heading or a cell says of time, and its other words."""
    is_date = ":" not in day_text(label) and not re.fullmatch(r"\d{5,7}", label)
    if is_date and (found := dates.readings(day_text(label))):
        # Which order holds is settled later, over all the labels together.
        return When.on(next(iter(found.values()))), ""
    if week := re.fullmatch(rf"{_YEAR} ?-?w(?:eek)? ?(0?[1-9]|[1-4]\d|5[0-3])", spaced(label)):
        first = dt.date.fromisocalendar(int(week[1]), 1, 1)
        return When.on(first + dt.timedelta(weeks=int(week[2]) - 1)), ""
    # 2000-2015 is a quarter of an hour, and 2015-2016 a year.
    band = re.fullmatch(r"(\d{4}) ?- ?(\d{4})", label) and span(label)
    if band and band[1] % 5 == 0:
        return When(minute=band[0], minutes=band[1]), ""
    when, text = _calendar(re.sub(NO_DATE, "", spaced(label)))
    plain = " ".join(word for word in text.split() if not _is_about_riders(word))
    if clock := span(plain):
        rest = " ".join(filter(_is_about_riders, text.split()))
        return replace(when, minute=clock[0], minutes=clock[1] or None), rest
    if part := _word(_PARTS_OF_DAY, text):
        when, text = replace(when, part=part[0]), _without(part)
    return when, " ".join(re.findall(r"[^\W_]+", text))


def as_one_series(whens: dict[str, When]) -> dict[str, When]:
    """Among 2008-09, 2009-10 and 2010-11, none is a month: each is a year that runs into the next."""
    dated = [when for when in whens.values() if when.year]
    runs_on = all(when.months == 12 or when.month == ((when.year or 0) + 1) % 100 for when in dated)
    if not runs_on or len({when.year for when in dated}) < 2 or any(when.day for when in dated):
        return whens
    return {
        label: replace(when, month=None, months=12) if when.year else when
        for label, when in whens.items()
    }


def days_in(title: str) -> list[dt.date]:
    """The dates that a title holds, in order. One that can be read in two ways counts as both."""
    text = spaced(title)
    stated = re.findall(rf"{_YEAR}([-./ ]?)(\d\d)\2(\d\d)(?!\d)", text)
    written = [f"{year}-{month}-{day}" for year, _, month, day in stated]
    written += re.findall(r"(?<!\d)\d\d?[-./]\d\d?[-./]20\d\d(?!\d)", text)
    written += re.findall(r"(?<![\d-])\d\d? [a-z]{3,10} 20\d\d(?!\d)", text)
    written += re.findall(r"[a-z]{3,10}\.? \d\d?,? ?20\d\d(?!\d)", text)
    return sorted({day for each in written for day in dates.readings(each).values()})


def in_title(title: str) -> When:
    """The date, month, year and day type that a file's name or a title gives. A title that names
    several, such as `2015-2019`, gives none of them."""
    text = spaced(title)
    dated = days_in(title)
    when, rest = _calendar(text, short_days=False)
    if _calendar(rest, short_days=False)[0].day_type not in (None, "Holiday", when.day_type):
        when = replace(when, day_type=None)
    is_range = re.search(r"\d ?(?:-|to|al|bis|thru|through) +\w|\d\d? ?- ?\d\d? [a-z]{3}", text)
    if dated:
        is_one = len(dated) == 1 and not is_range
        return replace(When.on(dated[0]) if is_one else When(), day_type=when.day_type)
    if not when.year or set(re.findall(_YEAR, rest)) - {str(when.year)}:
        return When(day_type=when.day_type)
    return replace(when, month=None) if _calendar(rest)[0].month else when


def _calendar(text: str, short_days: bool = True) -> tuple[When, str]:
    when = When()
    short = _SHORT_DAYS if short_days else {}
    for pattern, name in [*((p, n) for n, p in _DAY_TYPES.items()), *short.items()]:
        if found := _word(pattern, text):
            when, text = When(day_type=name), _without(found)
            # As in `Sunday and holiday`, or `Midweek (Tue-Thu)`.
            for more in (_DAY_TYPES["Holiday"], _DAY_TYPES.get(name, pattern)):
                text = _without(found) if (found := _word(more, text)) else text
            break
    named = [(pattern, at, None) for at, pattern in enumerate(_MONTHS, 1)]
    for pattern, month, months in [*named, *((p, first, 3) for p, first in _QUARTERS.items())]:
        if found := _word(pattern, text):
            when, text = replace(when, month=month, months=months), _without(found)
            if short_year := re.fullmatch(r"[\W_]*(\d\d)[\W_]*", text):
                text = f"{19 if short_year[1] >= '80' else 20}{short_year[1]}"
            break
    text = re.sub(r"\bfy ?(\d\d) ?[-/] ?(\d\d)\b", r"20\1/\2", text)
    is_financial = _word("financial|fiscal|fy", text)
    two = re.search(rf"{_YEAR} ?[-/–] ?(?:19|20)?(\d\d)(?!\d)", text)
    if (
        two
        and (int(two[1]) + 1) % 100 == int(two[2])
        and (int(two[2]) > 12 or "/" in two[0] or is_financial)
    ):
        return replace(when, year=int(two[1]), months=12), _without(two)
    if not when.month:
        for pattern in (
            rf"(?P<year>{_YEAR}) ?[-/.年년m]? ?(?P<month>0[1-9]|1[0-2])(?!\d) ?[月월]?",
            rf"(?P<year>{_YEAR}) ?[-/.年년m] ?(?P<month>[1-9])(?!\d) ?[月월]?",
            rf"(?<![\d.:/-])(?P<month>0?[1-9]|1[0-2])[-/.](?P<year>{_YEAR})(?!\d)",
        ):
            if found := re.search(pattern, text):
                return replace(when, year=int(found["year"]), month=int(found["month"])), _without(
                    found
                )
        if found := re.search(r"(?<!\d)(0?[1-9]|1[0-2]) ?[月월]", text):
            when, text = replace(when, month=int(found[1])), _without(found)
    if found := re.search(rf"{_YEAR}(?![\d:]|-\d{{4}})[年년]?", text):
        when, text = replace(when, year=int(found[1])), _without(found)
    return when, text


def _is_about_riders(word: str) -> bool:
    return not any(map(str.isdigit, word)) and bool(
        meanings(word) & {"entry", "exit", "riders", "mean", "total"} and len(senses(word)) <= 3
    )


def span(text: str) -> tuple[int, int] | None:
    """The minute at which '05:15', '5 pm' or '05 ~ 06' starts, and its length (0 if not said)."""
    found = _SPAN.fullmatch(text.strip())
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


def quarter(label: str) -> int | None:
    """The first month of a quarter that is written as 3, Q3 or III."""
    numbers = {"1": 1, "2": 4, "3": 7, "4": 10, "i": 1, "ii": 4, "iii": 7, "iv": 10}
    return next((numbers[word] for word in words_of(label) if word in numbers), None)


def day_text(heading: str) -> str:
    return re.sub(r"[ T]00:00(:00)?$", "", heading)
