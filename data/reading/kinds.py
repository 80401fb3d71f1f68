"""The kinds of table that can be loaded."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ridelens.data.reading import roles
from ridelens.data.reading.options import ReadOptions
from ridelens.data.reading.roles import Role
from ridelens.data.reading.table import Table

if TYPE_CHECKING:
    from ridelens.data.reading.plan import Plan, Reading
    from ridelens.data.reading.proposal import Proposal


@dataclass(frozen=True)
class Kind:
    label: str
    roles: dict[str, Role]
    """In the order in which they pick their columns."""
    required: tuple[tuple[str, ...], ...]
    """Each entry is a role, followed by the roles that together can stand in for it."""
    read: Callable[["Plan", Path], "Reading"]
    """Writes the table's typed Parquet files into the folder."""
    options: type[ReadOptions] = ReadOptions
    recognises: Callable[[Table], bool] | None = None
    """Whether a table is plainly of this kind. If none is, the kind follows from the roles."""
    refine: Callable[[Table, "Proposal"], None] | None = None
    """Amends the roles proposed from names, leaving those in `Proposal.given` alone."""


@cache
def kinds() -> dict[str, Kind]:
    """Those below, and the KINDS of every data/<folder>/kind.py."""
    from ridelens.data.reading import lists, travel

    found = {
        "rides": Kind(
            "Rides: a row for each boarding, with its exit if known",
            roles.RIDES,
            (("start",), ("origin", "origin_lat", "origin_lon")),
            travel.read_travel,
        ),
        "taps": Kind(
            "Taps: a row for each touch of a card",
            roles.TAPS,
            (("card",), ("time",), ("station", "lat", "lon")),
            travel.read_travel,
        ),
        "stations": Kind(
            "Stations: names, places and lines",
            roles.STATIONS,
            (("station",),),
            lists.read_stations,
        ),
        "totals": Kind(
            "Official totals: boardings by line", roles.TOTALS, (("boardings",),), lists.read_totals
        ),
    }
    for path in sorted(Path(__file__).parent.parent.glob("*/kind.py")):
        found |= importlib.import_module(f"ridelens.data.{path.parent.name}.kind").KINDS
    return found
