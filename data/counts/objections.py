"""What a table holds that counts, or flows, would not account for."""

from ridelens.data.counts import amounts, time_roles, wide
from ridelens.data.reading import periods, titles, travel_roles
from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.survey import Column, are_unique, survey
from ridelens.data.reading.vocabulary import meanings

TIMES = tuple(time_roles.ROLES)
NO_PLACE = frozenset({"time", "date", "riders", "total", "measure"})


def to_counts(proposal: Proposal) -> str | None:
    if wide.matrix(proposal.table):
        return "its columns name the stations that its rows do"
    if not {"entries", "exits"} <= proposal.found:
        for column in proposal.free("text", "number"):
            if _holds_destinations(column, proposal):
                return f"it has destinations in {column.name}"
    for station in proposal.of("station"):
        if station.values.str.contains("→|->|=>|⇒").mean() > 0.9:
            return f"{station.name} holds pairs of stations, which need a column each"
    is_bare = not proposal.found & {"station", *TIMES} and not proposal.spread
    if is_bare and not _is_typical(proposal):
        return "it has no stations and no times"
    return _single_riders(proposal) or _unnamed_numbers(proposal)


def to_flows(proposal: Proposal) -> str | None:
    if wide.matrix(proposal.table):
        return None
    if objection := _no_pairs(proposal) or travel_roles.calls_objection(proposal):
        return objection
    if "riders" not in proposal.found and not proposal.spread:
        # Rides that have a weekday for a date are flows of one rider each.
        is_dated = "date" in proposal.found or any(
            c.looks == "instant" for c in proposal.of("time")
        )
        return "no column holds riders" if is_dated or "day_type" not in proposal.found else None
    if not proposal.spread and not any(
        c.names_riders or "total" in c.words for c in _numbers(proposal)
    ):
        if "until" in proposal.found:
            return "it has start and end times, and no column is named as riders"
        if not proposal.found & set(TIMES) and proposal.free("text", "number"):
            return "it has no times, and no column is named as riders"
    return _single_riders(proposal)


def _no_pairs(proposal: Proposal) -> str | None:
    ends = proposal.of("origin", "destination")
    tied = [survey(proposal.table)[name] for name in proposal.rivals.get("destination", [])]
    if "destination" not in proposal.found or (
        tied and ends and not any(map(ends[0].shares_values, tied))
    ):
        return "it has no destinations"
    if len(ends) == 2 and "start" in ends[0].words and "end" in ends[1].words:
        return None
    if len(ends) == 2 and not ends[0].shares_values(ends[1]):
        return f"{ends[0].name} and {ends[1].name} name different things"
    if proposal.table.rows > 20 and any(are_unique([end]) for end in ends):
        return "it has only one row for each station"
    if proposal.table.rows > 5 and are_unique(proposal.of(*TIMES)):
        return "it has only one row for each time"
    return None


def _holds_destinations(column: Column, proposal: Proposal) -> bool:
    if {"end", "station"} <= column.words and not column.words & NO_PLACE:
        return not column.may_be_riders
    return column.looks == "text" and any(
        column.shares_values(station) and not column.goes_with(station)
        for station in proposal.of("station")
    )


def _is_typical(proposal: Proposal) -> bool:
    table = proposal.table
    return bool(
        any("mean" in column.words for column in proposal.of(*amounts.ROLES))
        or titles.when(table).day_type
        or any(periods.read(name)[0].day_type for name in table.header)
    )


def _numbers(proposal: Proposal) -> list[Column]:
    names = [*proposal.spread, *(name for own in proposal.several.values() for name in own)]
    return proposal.of(*amounts.ROLES) or [survey(proposal.table)[name] for name in names]


def _single_riders(proposal: Proposal) -> str | None:
    """Why the rows are rides or taps, if they are."""
    if cards := [c for c in proposal.free() if c.names_cards and c.distinct > 1]:
        return f"it has cards in {cards[0].name}"
    if wide.by_time(proposal.table):
        return None
    stamps = [c for c in proposal.free("number") if c.words <= {"start", "time"} and c.total]
    if stamps and not proposal.found & set(TIMES):
        return f"the times in {stamps[0].name} are those of single riders"
    numbers = _numbers(proposal)
    are_ones = bool(numbers) and all((column.numbers == 1).mean() > 0.8 for column in numbers)
    is_counter = "direction" in proposal.found or (
        bool(proposal.found & {"entries", "exits"}) and any(c.names_riders for c in numbers)
    )
    for times in proposal.of("time"):
        if not travel_roles.is_on_grid(times) and (are_ones or not is_counter):
            return f"the times in {times.name} are those of single riders"
        for column in numbers:
            if (
                not column.names_riders
                and column.values.is_unique
                and column.numbers.median() > 1e5
            ):
                return f"the numbers in {column.name} look like ids"
        cell = proposal.of(*TIMES, "station", "origin", "destination", "direction", "line")
        if are_ones and not are_unique(cell):
            return f"nearly every number in {numbers[0].name} is 1"
    return None


def _unnamed_numbers(proposal: Proposal) -> str | None:
    """Numbers that are not called riders are taken for them only in a series of places and times."""
    numbers = _numbers(proposal)
    if not numbers or wide.by_time(proposal.table) or any(c.names_riders for c in numbers):
        return None
    captions = [column.values.iloc[0] for column in proposal.free("text") if column.distinct == 1]
    if len(numbers) == 1 and any(meanings(text) & {"riders", "user"} for text in captions):
        return None
    unnamed = "and no column is named as riders"
    if not proposal.found & set(TIMES) and not any("mean" in c.words for c in numbers):
        return f"it has no times, {unnamed}"
    if proposal.spread:
        return None
    if not proposal.found & {"station", "line"}:
        return f"it has no stations, {unnamed}"
    if "time" in proposal.found and all("total" in column.words for column in numbers):
        return None
    if any(5 <= len(c.values) < 2 * c.distinct for c in proposal.of("station")):
        return f"it names each station about once, {unnamed}"
    if all(c.distinct == 1 < len(c.values) and "?" in c.words for c in numbers):
        return f"every number in {numbers[0].name} is the same"
    return None
