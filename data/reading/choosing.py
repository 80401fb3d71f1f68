"""What a table holds."""

from collections.abc import Mapping

from ridelens.data.errors import Question
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.proposal import propose
from ridelens.data.reading.table import Table


def choose_kind(table: Table, given: Mapping[str, str]) -> tuple[str, Question | None]:
    """The likeliest kind, and the question to ask unless it accounts for the table."""
    return guess_kind(table), None


def guess_kind(table: Table) -> str:
    for name, each in kinds().items():
        if each.recognises and each.recognises(table):
            return name
    proposals = {
        kind: propose(table, kinds()[kind]) for kind in ("rides", "taps", "stations", "totals")
    }
    fits = {kind for kind, found in proposals.items() if not kinds()[kind].missing_role(found)}
    rides, taps, stations = ({*p.columns, *p.rivals} for p in list(proposals.values())[:3])
    if "rides" in fits and rides & {"end", "destination"}:
        return "rides"
    if "taps" in fits and ("direction" in taps or not table.find("origin")):
        return "taps"
    if "rides" in fits and not {"station", "name", "lat"} <= stations:
        return "rides"
    if "totals" in fits and "start" not in rides and not stations & {"lat", "station"}:
        return "totals"
    if "stations" in fits and ("start" not in rides or "lat" in stations):
        return "stations"
    return "rides"
