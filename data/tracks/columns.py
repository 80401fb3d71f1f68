"""Which column of a file of tracks is which, and which units its names and comments give."""

import re

import pandas as pd

from ridelens.data.reading.declarations import Proposal
from ridelens.data.reading.roles import NUMBER, Role
from ridelens.data.reading.survey import looks_like
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import fold, meanings

ROLES = {
    "track": Role("Track"),
    "time": Role("Time or frame", "time", "end", frozenset({"instant", "clock"})),
    "x": Role("x", holds=NUMBER),
    "y": Role("y", holds=NUMBER),
    "date": Role("Date, if apart", "date", holds=frozenset({"date"}), common=False),
    "recording": Role("Recording, if there are several", common=False),
}

LENGTHS = {"m": r"m|met(er|re)s?", "cm": r"cm|centimet(er|re)s?", "mm": r"mm|millimet(er|re)s?"}
TIMES = {
    "frames": r"frames?|fr",
    "milliseconds": r"ms|msec|millis|milliseconds?",
    "seconds": r"s|secs?|seconds?",
}
_WALKER = (
    r"(track(ing)?|traj(ectory)?|ped(estrian)?|person|pers|p|agent|obj(ect)?|target|walk(er)?)"
)
_ID = r"(id|no|nr|number)"
_AXIS = r"((pos|position|coord|coordinate|world|p) ?)?{0}( ?(pos|position|coord|coordinate))?"
_IN_LENGTH = f"( (in )?({'|'.join(LENGTHS.values())}))?"
NAMES = {
    "track": (f"{_WALKER}( ?{_ID})?|{_ID} {_WALKER}", "id"),
    "time": (
        r"(t|ts|time|time ?stamp|elapsed|zeit|tiempo|temps)( (in )?(m?s|m?secs?|(milli)?seconds))?"
        r"|(milli)?seconds|secs?",
        f"(frames?|fr)( ?({_ID}|index|idx))?",
    ),
    "x": (_AXIS.format("x") + _IN_LENGTH,),
    "y": (_AXIS.format("y") + _IN_LENGTH,),
    "recording": (f"(recording|scene|video|trial|run)( ?({_ID}|name))?",),
}
"""The names that suggest each role, strongest first, as `_spaced` spells them."""

ETH_NAMES = ("frame", "id", "x/m", "z/m", "y/m", "vx", "vz", "vy")


def names(table: Table) -> dict[str, str]:
    """Each column's name in plain words. PeTrack gives them in a comment, and ETH not at all."""
    given: tuple[str, ...] = table.header
    if is_eth(table):
        given = ETH_NAMES
    elif table.header[0] == "column 1" or table.header[0].startswith("#"):
        for line in _comments(table):
            cells = tuple(line.lstrip("# ").split())
            if re.match(r"(?i)#\s*(pers)?id\s+fr", line) and len(cells) >= 4:
                given = cells
    return dict(zip(table.header, map(_spaced, given), strict=False))


def is_eth(table: Table) -> bool:
    """Eight unnamed columns of numbers, in which height and vertical speed are zero."""
    if table.header != tuple(f"column {number}" for number in range(1, 9)):
        return False
    return bool((_numbers(table)[["z/m", "vz"]] == 0).all(axis=None))


def _numbers(table: Table) -> pd.DataFrame:
    return table.sample.apply(pd.to_numeric, errors="coerce").set_axis(ETH_NAMES, axis=1)


def eth_speed(table: Table) -> float:
    """The median of the speeds that an ETH file states, in metres a second."""
    rows = _numbers(table)
    return float(((rows.vx**2 + rows.vy**2) ** 0.5).median())


def refine(table: Table, proposal: Proposal) -> None:
    for role in NAMES:
        if role not in proposal.given and role not in proposal.columns:
            found = [c for c in named(table, role) if c not in proposal.columns.values()]
            if len(found) == 1:
                proposal.columns[role] = found[0]
                proposal.rivals.pop(role, None)
            elif found:
                proposal.rivals[role] = found
    if (
        "time" in proposal.columns
        and looks_like(table.sample[proposal.columns["time"]]) == "instant"
    ):
        proposal.columns.pop("date", None)


def are_tracks(table: Table) -> bool:
    """Taps may have x and y too, but they have cards or stations."""
    words = {word for column in table.header for word in meanings(column)}
    timed = named(table, "time") or "time" in words
    placed = named(table, "track") and (named(table, "x") or named(table, "y"))
    return bool(placed and timed and not words & {"card", "station", "line", "fare", "start"})


def length_unit(table: Table, column: str) -> str | None:
    commented = re.search(
        r"(?i)\b(?:in|units?:?)\s+(mm|cm|m|metres|meters)\b(?!/)", " ".join(_comments(table))
    )
    return _unit(names(table).get(column, ""), LENGTHS) or _unit(
        commented[1].lower() if commented else "", LENGTHS
    )


def time_unit(table: Table, column: str) -> str | None:
    return _unit(names(table).get(column, ""), TIMES)


def frame_rate(table: Table) -> float | None:
    stated = re.search(r"(?i)(?:frame ?rate|fps)\W*(\d+(?:[.,]\d+)?)", " ".join(_comments(table)))
    return float(stated[1].replace(",", ".")) or None if stated else None


def named(table: Table, role: str) -> list[str]:
    spelled = names(table)
    for pattern in NAMES[role]:
        if found := [column for column, name in spelled.items() if re.fullmatch(pattern, name)]:
            return found
    return []


def _unit(name: str, units: dict[str, str]) -> str | None:
    for unit, pattern in units.items():
        if re.search(rf"\b({pattern})(id|no|nr)?\b", name):
            return unit
    return None


def _comments(table: Table) -> list[str]:
    return [" ".join(row) for row in table.preamble if row and row[0].startswith("#")]


def _spaced(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))
