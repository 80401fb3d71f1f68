"""The roles in a station list that follow from values, and what a table holds that a station list, or
a list of official totals, would not account for."""

import pandas as pd

from ridelens.data import words
from ridelens.data.reading import gtfs
from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.survey import Column, are_unique, survey
from ridelens.data.reading.table import Table


def refine_stations(table: Table, proposal: Proposal) -> None:
    if gtfs.is_staged(table.header):
        return
    if "lat" not in proposal.columns:
        proposal.choose("point", proposal.free("pair")[:1])
    tied = [survey(table)[name] for name in proposal.rivals.get("station", [])]
    if tied and all(c.shares_values(tied[0]) and not c.words & {"start", "end"} for c in tied):
        # The same names, as written and tidied.
        proposal.drop("station", "name")
        proposal.choose("station", tied[:1])
    if "station" not in proposal.found and (codes := proposal.of("code")):
        proposal.drop("code")
        proposal.choose("station", codes)
    _coordinates(proposal)
    if "line" not in proposal.columns:
        proposal.drop("course")
    named = [c for c in proposal.free("text") if c.values.str.contains(r"\pL").mean() > 0.9]
    if proposal.found & {"lat", "point"}:
        ids = [c for c in proposal.free("number") if "id" in c.words and "line" not in c.words]
        varied = [c for c in [*ids, *named] if c.distinct > len(c.cells) / 2]
        proposal.choose("station", varied[:1])
    for station in proposal.of("station"):
        is_named = "id" not in station.words and station.looks == "text"
        for name in proposal.of("name"):
            if is_named and name.words <= {"name", "?"} and not _is_fixed(name, station):
                # The station has a name already, so this is the name of something else.
                proposal.drop("name")
        _parent(proposal, station)
        codes = [c for c in proposal.free("text", "number") if "id" in c.words]
        own = [c for c in codes if c.words <= {"id", "station"} and c.goes_with(station)]
        proposal.choose("code", own[:1])


def _coordinates(proposal: Proposal) -> None:
    """Two columns of fractions that lie close together. `coordinates` finds which is which."""
    lacking = [axis for axis in ("lat", "lon") if axis not in proposal.found]
    near = [
        column
        for column in proposal.free("number")
        if column.values.str.fullmatch(r"-?\d{1,3}[.,]\d{4,}").mean() > 0.7
        and column.numbers.abs().median() <= 180
        and column.numbers.quantile(0.9) - column.numbers.quantile(0.1) < 10
        and not column.words & {"measure", "mean", "riders"}
    ]
    if "point" not in proposal.found and len(near) == len(lacking):
        for axis, column in zip(lacking, near, strict=True):
            proposal.choose(axis, [column])


def _parent(proposal: Proposal, station: Column) -> None:
    """A second id that goes with a name, and with one place, groups a station's platforms."""
    names = [c for c in survey(proposal.table).values() if {"name", "station"} <= c.words]
    names = [c for c in {*names, *proposal.of("name")} if c.distinct < station.distinct]
    places = proposal.of("point", "lat")
    for group in proposal.free("text", "number"):
        if "id" not in group.words or not 1 < group.distinct < station.distinct:
            continue
        paired = [name for name in names if name.goes_with(group)]
        is_station = "station" in group.words or any(place.goes_with(group) for place in places)
        if paired and is_station and "parent" not in proposal.found | proposal.given:
            best = min(paired, key=lambda c: (abs(c.distinct - group.distinct), c.name))
            proposal.choose("parent", [group])
            proposal.drop("name")
            proposal.choose("name", [best])


def stations_objection(proposal: Proposal) -> str | None:
    table, free = proposal.table, proposal.free()
    if riders := [column for column in free if column.names_riders and column.may_be_riders]:
        return f"it has riders in {riders[0].name}"
    for column in free:
        # Stations differ in their riders far more than in their docks or their height.
        size = column.numbers if column.may_be_riders else pd.Series([0])
        if (
            size.median() >= 100
            and size.quantile(0.95) > 5 * size.median()
            and "id" not in column.words
        ):
            return f"the numbers in {column.name} may be riders"
    for station in proposal.of("station", "name")[:1]:
        timed = [c for c in free if c.looks in ("instant", "date", "clock") or c.says]
        changing = [
            c
            for c in timed
            if c.distinct > 1 and not are_unique([station]) and not _is_fixed(c, station)
        ]
        if changing and "position" not in proposal.found:
            stations = words.count(station.distinct, "station")
            return f"it has {words.count(table.rows, 'dated row')} for about {stations}"
        if len(proposal.found) == 1 and any(column.may_be_riders for column in free):
            return "it has numbers, but no names, places or lines"
    return None


def _is_fixed(column: Column, station: Column) -> bool:
    """As the day on which a station opened is."""
    return bool((column.cells.groupby(station.cells).nunique() <= 1).mean() >= 0.9)


def totals_objection(proposal: Proposal) -> str | None:
    for column in proposal.free():
        if column.looks in ("instant", "date") or column.says or column.words & {"year", "month"}:
            return f"it has times in {column.name}"
        if "station" in column.words or column.words & {"lat", "start", "end"}:
            return f"it has places in {column.name}"
    if "line" not in proposal.found and proposal.table.rows > 1:
        return "it names no line"
    return None
