"""The columns of a table of counts or flows that say when. They are found by their values, since
a column called `month` may hold dates, and one called `date` hours."""

from ridelens.data.reading import periods
from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.roles import Role
from ridelens.data.reading.survey import OF_TIME, Column, are_unique
from ridelens.data.reading.vocabulary import key

ROLES = {
    "time": Role("Time"),
    "date": Role("Date"),
    "day_type": Role("Type of day"),
    "month": Role("Month or quarter", common=False),
    "year": Role("Year", common=False),
    "until": Role("End of the interval", common=False),
}


def propose(proposal: Proposal) -> None:
    proposal.drop(*ROLES)
    stamps = [c for meaning in ("time", "date") for c in _numbers(proposal, meaning, 1e9, 1e14)]
    _first(proposal, "time", proposal.free("instant") or stamps)
    if not any(column.looks == "instant" or column in stamps for column in proposal.of("time")):
        _date(proposal)
        if all(column.distinct == 1 for column in proposal.of("date")):
            _instead_of_one_date(proposal)
        _clock(proposal)
    coded = [c for c in proposal.free() if {"date", "type"} <= c.words and 0 < c.distinct <= 10]
    partly = [c for c in proposal.free("text") if c.distinct <= 10 and _names_some_days(c)]
    if not any(periods.read(name)[0].day_type for name in proposal.spread):
        _first(proposal, "day_type", _saying(proposal, "day_type") or coded or partly)


def _first(proposal: Proposal, role: str, columns: list[Column]) -> None:
    """Of a start and an end, the start. Otherwise the one that tells most rows apart."""

    def rank(column: Column) -> tuple[bool, bool, bool, bool, int]:
        said = column.words
        is_named = bool(said & {*OF_TIME, "start"})
        return (
            "end" in said,
            not is_named,
            "scheduled" in said,
            "start" not in said,
            -column.distinct,
        )

    ranked = sorted((column for column in columns if "filed" not in column.words), key=rank)
    if role not in proposal.found:
        proposal.choose(role, ranked[:1])
    if role in ("date", "time") and role in proposal.found:
        ends = [c for c in ranked if "end" in c.words and c in proposal.free()]
        proposal.choose("until", ends[:1])


def _numbers(proposal: Proposal, meaning: str, low: float, high: float) -> list[Column]:
    named = [c for c in proposal.free("number") if meaning in c.words]
    named = [c for c in named if not c.words & {"riders", "total", "mean", "measure", "birth"}]
    named = [c for c in named if "per" not in c.words or c.distinct <= 25]
    return [column for column in named if column.is_within(low, high)]


def _saying(proposal: Proposal, part: str) -> list[Column]:
    return [column for column in proposal.free() if part in column.says]


def _names_some_days(column: Column) -> bool:
    read = [periods.read(text) for text in column.values.unique()]
    return sum(bool(when.day_type and not rest) for when, rest in read) >= 2


def _are_months(column: Column) -> bool:
    """Written like 202503."""
    return column.is_within(1980_01, 2099_12) and bool((column.numbers % 100).between(1, 12).all())


def _date(proposal: Proposal) -> None:
    named = [c for c in _numbers(proposal, "date", 29_000, 31_12_2099) if not _are_months(c)]
    packed = [c for c in proposal.free() if c.is_within(1980_01_01, 2099_12_31)]
    packed = [c for c in packed if "id" not in c.words and not c.names_riders]
    _first(proposal, "date", proposal.free("date") or named or packed or _saying(proposal, "day"))


def _instead_of_one_date(proposal: Proposal) -> None:
    """A date that is the same on every row may be that of the export, beside the true months."""
    dates = proposal.of("date")
    if dates and "date" in proposal.given:
        return
    until = proposal.of("until")
    proposal.drop("date", "until")
    _month_and_year(proposal)
    months = proposal.of("month", "year")
    if dates and not any(
        column.distinct > 1 or _is_other_month(column, dates[0]) for column in months
    ):
        proposal.drop("date", "month", "year")
        proposal.choose("date", dates)
        proposal.choose("until", until)


def _is_other_month(months: Column, dates: Column) -> bool:
    month, day = (periods.read(column.values.iloc[0])[0] for column in (months, dates))
    return bool(month.year and month.month and day.day and month.month not in (day.month, day.day))


def _month_and_year(proposal: Proposal) -> None:
    packed = [c for c in proposal.free() if _are_months(c) and not c.names_riders]
    quarters = [c for c in proposal.free() if "quarter" in c.words and 0 < c.distinct <= 5]
    months = _saying(proposal, "month") or _numbers(proposal, "month", 1, 12) or packed
    _first(proposal, "month", months or quarters)
    if any("year" in column.says or column in packed for column in proposal.of("month")):
        years = []
    else:
        unnamed = [c for c in proposal.free() if c.is_within(1980, 2099) and not c.names_riders]
        unnamed = [c for c in unnamed if c.numbers.max() - c.numbers.min() < c.distinct + 3]
        years = [c for c in _saying(proposal, "year") if "month" not in c.says]
        years = years or _numbers(proposal, "year", 1980, 2099)
        years = years or [column for column in unnamed if "id" not in column.words]
    _first(proposal, "year", years)
    if "month" in proposal.found:
        days = [c for c in _numbers(proposal, "date", 1, 31) if c.numbers.max() > 7]
        _first(proposal, "date", days)


def _clock(proposal: Proposal) -> None:
    labelled = [c for c in proposal.free() if c.looks == "clock" or "minute" in c.says]
    labelled = [c for c in labelled if not c.words & {"measure", "mean"}]
    hours = [c for c in _numbers(proposal, "time", 0, 240_000) if "minute" not in key(c.name)]
    _first(proposal, "time", labelled or hours or _saying(proposal, "part"))
    dates = proposal.of("date")
    if dates and not are_unique(dates) and sum(c.may_be_riders for c in proposal.free()) > 1:
        unnamed = [c for c in proposal.free() if c.is_unnamed and c.is_within(0, 24)]
        proposal.choose("time", unnamed[:1])
