"""Counts by station or line, and flows between stations."""

from ridelens.data.counts import amounts, wide
from ridelens.data.counts.options import CountOptions
from ridelens.data.counts.reader import read_counts
from ridelens.data.reading import by_values, periods, roles, titles
from ridelens.data.reading.declarations import WIDE, Kind, Proposal
from ridelens.data.reading.roles import NO_PLACE, NUMBER, Role
from ridelens.data.reading.survey import Column, are_unique, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import key, side

WHEN = {
    "time": Role("Time"),
    "date": Role("Date"),
    "day_type": Role("Type of day"),
    "month": Role("Month", common=False),
    "year": Role("Year", common=False),
    "until": Role("End of the interval", common=False),
}
RIDER_TYPE = Role(
    "Fare type",
    "user type, fare type, card type, ticket type, ticket",
    roles.RIDER_TYPE.unless,
    common=False,
    any_will_do=True,
)
COUNT_ROLES = {
    "station": Role("Station", "station id, station, station name", f"position parent {NO_PLACE}"),
    **WHEN,
    "entries": Role("Entries", holds=NUMBER),
    "exits": Role("Exits", holds=NUMBER),
    "direction": Role("Entry or exit"),
    "count": Role("Count, if in one column", holds=NUMBER),
    "line": roles.LINE,
    "rider_type": RIDER_TYPE,
    "name": Role(
        "Station name",
        "station name, station",
        f"id position {NO_PLACE}",
        frozenset({"text"}),
        False,
        True,
    ),
    "lat": Role("Latitude", "lat", holds=NUMBER, common=False, any_will_do=True),
    "lon": Role("Longitude", "lon", holds=NUMBER, common=False, any_will_do=True),
    "point": Role("Both coordinates", holds=frozenset({"pair"}), common=False),
    "level": Role("Indent, in a pivot table", holds=NUMBER, common=False),
}
FLOW_ROLES = {
    "origin": roles.RIDES["origin"],
    "destination": roles.RIDES["destination"],
    "riders": Role("Riders", holds=NUMBER),
    **WHEN,
    "line": roles.LINE,
    "rider_type": RIDER_TYPE,
    **roles.details("origin", "From station", "start", "end"),
    **roles.details("destination", "To station", "end", "start"),
}


def _times(proposal: Proposal) -> None:
    """The columns that say when, by what their values are."""
    # A column that is named as a role may hold another part of the time.
    proposal.drop(*WHEN)
    free = proposal.free()

    def first(role: str, columns: list[Column]) -> None:
        """Of a start and an end, the start. Otherwise the one that tells most rows apart."""
        starts = [c for c in columns if "end" not in c.words] or columns
        proposal.choose(
            role,
            sorted(
                starts,
                key=lambda c: (
                    not c.words & {"date", "time", "month", "year"},
                    "scheduled" in c.words,
                    -c.distinct,
                ),
            )[:1],
        )
        for start in proposal.of(role):
            ends = [
                c
                for c in columns
                if c is not start and ("end" in c.words or "hasta" in key(c.name))
            ]
            proposal.choose("until", ends[:1])

    def numbers(meaning: str, low: float, high: float) -> list[Column]:
        named = [
            c
            for c in free
            if meaning in c.words and not c.words & {"riders", "total", "mean", "measure"}
        ]
        return [column for column in named if column.is_within(low, high)]

    stamps = numbers("time", 1e9, 1e14) + numbers("date", 1e9, 1e14)
    first("time", proposal.free("instant") or stamps)
    if not any(column.looks == "instant" or column in stamps for column in proposal.of("time")):
        packed = [c for c in free if c.is_within(1980_01_01, 2099_12_31) and "id" not in c.words]
        dated = numbers("date", 29_000, 999_999) + numbers("date", 1_00_0000, 31_12_2099)
        dated = [c for c in dated if not c.is_within(1980_01, 2099_12) or "month" not in c.words]
        first(
            "date", proposal.free("date") or dated or packed or [c for c in free if "day" in c.says]
        )
        hours = [c for c in numbers("time", 0, 240_000) if "minute" not in key(c.name)]
        labelled = [
            c for c in proposal.free("text", "clock") if c.looks == "clock" or "minute" in c.says
        ]
        first("time", [c for c in labelled if not c.words & {"station", "line"}] or hours)
        first("time", [c for c in proposal.free("text") if "part" in c.says])
    if not {"date"} & proposal.found and not any(c.looks == "instant" for c in proposal.of("time")):
        months = [
            c
            for c in free
            if c.is_within(1980_01, 2099_12) and (c.numbers % 100).between(1, 12).all()
        ]
        first("month", [c for c in free if "month" in c.says] or numbers("month", 1, 12) or months)
        years = [c for c in proposal.free() if "year" in c.says and "month" not in c.says]
        unnamed = [
            c
            for c in proposal.free()
            if c.is_within(1980, 2099)
            and not c.names_riders
            and "id" not in c.words
            and c.numbers.max() - c.numbers.min() < c.distinct + 3
        ]
        first(
            "year",
            years or [c for c in numbers("year", 1980, 2099) if c in proposal.free()] or unnamed,
        )
        if "month" in proposal.found:
            first(
                "date",
                [c for c in numbers("date", 1, 31) if c.numbers.max() > 7 and c in proposal.free()],
            )
    coded = [
        c
        for c in proposal.free("text", "number")
        if {"date", "type"} <= c.words and c.distinct <= 10
    ]
    first("day_type", [c for c in proposal.free() if "day_type" in c.says] or coded)
    if "date" in proposal.found and len([c for c in proposal.free() if c.may_be_riders]) > 1:
        unnamed = [
            c for c in proposal.free() if c.is_within(0, 24) and c.name.startswith("column ")
        ]
        proposal.choose("time", [] if are_unique(proposal.of("date")) else unnamed[:1])


def _labels(proposal: Proposal) -> list[Column]:
    """The columns that may name a place: text that is no time and no direction."""
    return [
        c
        for c in proposal.free("text")
        if not c.says and not c.tells_sides and c.values.str.len().median() < 80
    ]


def _refine_counts(table: Table, proposal: Proposal) -> None:
    by_day = any(when.day and when.year for when in wide.by_time(table).values())
    if by_day and (outline := [c for c in survey(table).values() if _holds_stations_and_times(c)]):
        # A pivot table: each station's name, with its times below.
        proposal.drop("station", "name", "line")
        for role in ("station", "time"):
            proposal.choose(role, outline[:1])
        indents = [c for c in proposal.free("number") if c.values.str.len().max() == 1]
        proposal.choose("level", indents)
        return
    _times(proposal)
    for station in proposal.of("station"):
        if len(station.values) >= 5 and are_unique([station]):
            # Such as the day on which each station opened, or was surveyed.
            proposal.drop(
                *(
                    r
                    for r in ("date", "month", "year")
                    if any(c.distinct > 1 for c in proposal.of(r))
                )
            )
    if not {"entries", "exits"} & proposal.found:
        proposal.choose("direction", [c for c in proposal.free() if c.tells_sides])
    if not proposal.spread and not proposal.found & set(amounts.ROLES):
        places = wide.by_place(table, proposal.of(*WHEN, "direction"))
        if any(map(wide.other_words, places)):
            proposal.drop(
                *(role for role, name in list(proposal.columns.items()) if name in places)
            )
            proposal.spread = places
            return
    amounts.propose(proposal, "count")
    proposal.choose("point", [] if "lat" in proposal.found else proposal.free("pair")[:1])
    if "station" not in proposal.found and not are_unique(proposal.of(*WHEN, "direction", "line")):
        _station_by_values(proposal)
    if {"entries", "exits"} & proposal.found:
        proposal.drop("direction")
    elif (
        not any(side(c.name) for c in proposal.of("count"))
        and not any(map(side, proposal.spread))
        and not proposal.several
    ):
        coded = [
            c for c in proposal.free("text", "number") if c.distinct == 2 and c.words == {"action"}
        ]
        proposal.choose(
            "direction",
            [c for c in coded if "station" in proposal.found and "line" not in proposal.found],
        )


def _holds_stations_and_times(column: Column) -> bool:
    if column.looks not in ("text", "clock"):
        return False
    timed = column.values.head(300).map(lambda text: periods.read(text)[0].minute is not None)
    others = column.values.head(300)[~timed]
    return bool(timed.mean() > 0.25 and not others.map(wide.is_total).all())


def _station_by_values(proposal: Proposal) -> None:
    """With no column named so: the labels that tell most rows apart, unless they describe a line."""
    ids = [
        c
        for c in proposal.free("text", "number")
        if c.words in ({"id"}, {"name"}) and not c.is_row_number
    ]
    labels = [c for c in _labels(proposal) if c.distinct > 1 or len(c.cells) == 1]
    labels = [
        c
        for c in labels
        if not c.words & {"line", "action", "date", "time", "user", "ticket", "fare", "trip"}
    ]
    lines = proposal.of("line")
    found = [
        c for c in [*ids, *labels] if not any(c.distinct <= 1.2 * line.distinct for line in lines)
    ]
    if not found:
        return
    best = max(found, key=lambda column: column.distinct)
    is_service = (
        best.words & {"type", "vehicle"} or best.values.str.contains(amounts.MODES).mean() > 0.5
    )
    proposal.choose("line" if is_service and not lines else "station", [best])
    if "station" in proposal.found:
        proposal.choose(
            "name",
            [c for c in _labels(proposal) if c.goes_with(best) and not best.looks == "text"][:1],
        )


def _refine_flows(table: Table, proposal: Proposal) -> None:
    if matrix := wide.matrix(table):
        proposal.drop("origin", "destination", "origin_name", "destination_name")
        proposal.choose("origin", [survey(table)[matrix.labels]])
    else:
        by_values.both_ends(proposal)
    _times(proposal)
    amounts.propose(proposal, "riders")


def _spread_of_flows(table: Table) -> list[str]:
    matrix = wide.matrix(table)
    return list(matrix.columns if matrix else wide.by_time(table))


def _single_riders(proposal: Proposal) -> str | None:
    """Why the rows are rides or taps, if they are."""
    if cards := [c for c in proposal.free() if c.names_cards and c.distinct > 1]:
        return f"it has cards in {cards[0].name}"
    numbers = proposal.of(*amounts.ROLES)
    named = any(column.names_riders for column in numbers)
    are_ones = bool(numbers) and all((column.numbers == 1).mean() > 0.8 for column in numbers)
    is_sided = bool(proposal.found & {"entries", "exits", "direction"})
    for times in [] if proposal.spread else proposal.of("time"):
        if not by_values.is_on_grid(times) and not (
            is_sided and (named or "direction" in proposal.found) and not are_ones
        ):
            return f"the times in {times.name} are those of single riders"
    if (
        are_ones
        and len(numbers[0].values) > 1
        and "time" in proposal.found
        and not are_unique(
            proposal.of(*WHEN, "station", "origin", "destination", "direction", "line")
        )
    ):
        return f"nearly every number in {numbers[0].name} is 1"
    return None


def _unplaced(proposal: Proposal) -> str | None:
    names = [*proposal.spread, *(name for own in proposal.several.values() for name in own)]
    numbers = proposal.of(*amounts.ROLES) or [survey(proposal.table)[name] for name in names]
    if wide.by_time(proposal.table) or any(column.names_riders for column in numbers):
        return None
    stations = [c for c in proposal.of("station") if len(c.values) >= 5]
    if not proposal.spread and any(
        2 * station.distinct > len(station.values) for station in stations
    ):
        return "it names each station about once, and no column is named as riders"
    if (
        numbers
        and all(column.distinct == 1 < len(column.values) for column in numbers)
        and "?" in numbers[0].words
    ):
        return f"every number in {numbers[0].name} is the same"
    if not proposal.found & WHEN.keys() and not any(c.words & {"mean"} for c in numbers):
        return "it has no times, and no column is named as riders"
    if not proposal.spread and not proposal.found & {"station", "line", "origin"}:
        return "it has no stations, and no column is named as riders"
    return None


def _counts_objection(proposal: Proposal) -> str | None:
    for column in proposal.free("text", "number"):
        is_end = "end" in column.words and not column.may_be_riders and not column.words & NO_END
        is_twin = any(
            column.shares_values(c) and column.looks == "text" and not column.goes_with(c)
            for c in proposal.of("station")
        )
        if (is_twin or (is_end and "station" in column.words)) and not {
            "entries",
            "exits",
        } <= proposal.found:
            return f"it has destinations in {column.name}"
    if wide.matrix(proposal.table):
        return "its columns name the stations that its rows do"
    is_total = not proposal.found & {"station", *WHEN} and not proposal.spread
    if (
        is_total
        and not any("mean" in c.words for c in proposal.of(*amounts.ROLES))
        and not _is_typical(proposal.table)
    ):
        return "it has no stations and no times"
    return _single_riders(proposal) or _unplaced(proposal)


NO_END = frozenset({"time", "date", "riders", "total", "measure"})


def _is_typical(table: Table) -> bool:
    return bool(
        titles.when(table).day_type or any(periods.read(name)[0].day_type for name in table.header)
    )


def _flows_objection(proposal: Proposal) -> str | None:
    if wide.matrix(proposal.table):
        return None
    is_dated = "date" in proposal.found or any(c.looks == "instant" for c in proposal.of("time"))
    if "destination" not in proposal.found:
        return "it has no destinations"
    if objection := by_values.calls_objection(proposal):
        return objection
    if "riders" not in proposal.found and not proposal.spread:
        # Rides that have a weekday for a date are flows of one rider each.
        return "no column holds riders" if is_dated or "day_type" not in proposal.found else None
    return _single_riders(proposal) or (
        None if len(proposal.free("number")) < 2 else _unplaced(proposal)
    )


KINDS = [
    Kind(
        "counts",
        "Counts: riders by station or line, for each hour, day, month or typical day",
        COUNT_ROLES,
        (("entries", "exits", "count", WIDE),),
        read_counts,
        writes=("counts", "places"),
        options=CountOptions,
        spread=wide.by_time,
        refine=_refine_counts,
        objects=_counts_objection,
    ),
    Kind(
        "flows",
        "Flows: riders from each station to each other, as a list or a matrix",
        FLOW_ROLES,
        (("origin",), ("destination", WIDE), ("riders", "day_type", WIDE)),
        read_counts,
        writes=("flows", "places"),
        options=CountOptions,
        spread=_spread_of_flows,
        refine=_refine_flows,
        objects=_flows_objection,
    ),
]
