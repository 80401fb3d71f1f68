"""Propose a role for each column of a table, from its name and its values."""

import re
from collections.abc import Mapping

import pandas as pd

from ridelens.data.errors import InputError
from ridelens.data.reading import dates, directions
from ridelens.data.reading.coordinates import PAIR
from ridelens.data.reading.declarations import Kind, Proposal
from ridelens.data.reading.roles import TIME, Role
from ridelens.data.reading.table import Table
from ridelens.data.reading.times import NUMBER
from ridelens.data.reading.vocabulary import key, meanings

CLOCK = r"\d[:h時时]\d|\d[ T]\d\d?\.\d\d|^\d{8}[ T_-]\d{4}|[-/.]\d+[ T]\d\d?$|\d\s?[AaPp][Mm]$"
VAGUE = ("type", "id", "user", "action", "x", "y")
"""Signs that count only in a name that says nothing else."""
MIDNIGHT = r"[ T]00?:00(?::00(?:\.0+)?)?$"


def propose(table: Table, kind: Kind, given: Mapping[str, str] | None = None) -> Proposal:
    """Complete the roles that were `given`; a role given as '' stays empty."""
    return _Proposer(table, kind, given or {}).run()


def looks_like(values: pd.Series) -> str:
    """What most of a column's values are: instant, date, clock, pair, number, text or empty."""
    values = values.dropna()
    values = values.iloc[:: max(len(values) // 200, 1)]
    if values.empty:
        return "empty"

    def most(matches: pd.Series) -> bool:
        return bool(matches.mean() >= 0.5)

    if most(values.str.fullmatch(f"[-−]?\\p{{Sc}}?{NUMBER}(?:\\s?\\p{{Sc}})?")):
        return "number"
    if most(values.str.fullmatch(PAIR)):
        return "pair"
    dated = most(
        values.map(
            lambda text: bool(dates.readings(re.sub(r"[ T:_]\s*\d\d?[:h.時时]\d.*", "", text)))
        )
        | values.str.contains(r"^\d{8}[ T_-]\d{4}|^\d+[-/.]\d+[-/.]\d+[ T]\d")
    ) and most(values.str.contains(r"^\d|\d{4}"))
    if most(values.str.contains(CLOCK)):
        if dated:
            return "date" if values.str.contains(MIDNIGHT).all() else "instant"
        return (
            "clock"
            if most(values.str.contains(r"^\D{0,3}\d\d?(?:[:h時时]\d\d|\s?[AaPp])"))
            else "text"
        )
    return "date" if dated else "text"


class _Proposer:
    def __init__(self, table: Table, kind: Kind, given: Mapping[str, str]) -> None:
        self.table, self.kind, self.roles = table, kind, kind.roles
        self.proposal = Proposal(given=set(given))
        self.settled = set(given)
        self.looks = {column: looks_like(table.sample[column]) for column in table.header}
        for role, name in given.items():
            if role not in self.roles:
                raise InputError(
                    f"{kind.name} have no role {role}. Choose from: {', '.join(self.roles)}."
                )
            if name:
                if (column := table.find(name)) is None:
                    listed = ", ".join(table.header)
                    raise InputError(f"{table.name} has no column {name}. It has: {listed}.")
                self.proposal.columns[role] = column

    def run(self) -> Proposal:
        for role in self.roles:
            if (column := self.table.find(role)) in self.free() and self._may_hold(role, column):
                self.choose(role, [column])
        if self.kind.name == "taps":
            self.choose("direction", [c for c in self.free() if self._holds_directions(c)])
        for role, description in self.roles.items():
            scores = {c: self._score(role, description, c) for c in self.free()}
            best = max(scores.values(), default=0)
            self.choose(role, [column for column, score in scores.items() if score == best > 0])
        if self.kind.name == "stations":
            self._stations_by_values()
        elif self.kind.name in ("rides", "taps"):
            self._times_by_values("start" if self.kind.name == "rides" else "time")
        if self.kind.refine:
            self.kind.refine(self.table, self.proposal)
        return self.proposal

    def free(self, *looks: str) -> list[str]:
        taken = set(self.proposal.columns.values())
        free = [column for column in self.table.header if column not in taken]
        return [column for column in free if not looks or self.looks[column] in looks]

    def choose(self, role: str, columns: list[str]) -> None:
        if role in self.settled or role in self.proposal.columns or not columns:
            return
        self.settled.add(role)
        sample = self.table.sample
        same = all(sample[column].equals(sample[columns[0]]) for column in columns)
        if same or role in ("name", "origin_name", "destination_name", "zone", "serial", "fare"):
            self.proposal.columns[role] = columns[0]
        else:
            self.proposal.rivals[role] = columns

    def drop(self, role: str) -> None:
        self.proposal.columns.pop(role, None)
        self.proposal.rivals.pop(role, None)

    def _may_hold(self, role: str, column: str) -> bool:
        """A column named exactly as its role is trusted, unless it is plainly something else."""
        if role in ("start", "end", "time"):
            rival = any(
                {role, "time"} <= set(meanings(c)) for c in self.table.header if c != column
            )
            return self.looks[column] in ("instant", "clock") or not rival
        if role in ("origin", "destination", "station"):
            side = {"origin": "start", "destination": "end"}.get(role, role)
            return not any(
                {side, "id"} <= set(meanings(c)) <= {side, "station", "id"}
                for c in self.table.header
            )
        return self.looks[column] != "empty"

    def _score(self, role: str, description: Role, column: str) -> float:
        words, looks = meanings(column), self.looks[column]
        if looks not in description.holds or set(words) & set(description.unless.split()):
            return 0
        if description.holds == TIME and looks == "number" and "time" not in words:
            # A bare number is a time only if it is large enough to hold a date too.
            usual = pd.to_numeric(
                self.table.sample[column].str.replace(",", "."), "coerce"
            ).median()
            if not (usual > 1e9 or (usual > 29_000 and usual % 1)):
                return 0
        for rank, sign in enumerate(filter(None, description.signs.split(","))):
            needed = sign.split()
            extra = len([word for word in words if word not in needed])
            vague = role in ("riders", "serial") or sign.strip() in VAGUE
            if set(needed) <= set(words) and not (vague and extra):
                if role == "riders" and not re.search("rider|passeng|pax|pasaj|人|인", key(column)):
                    return 0
                return 100 - 2 * rank - 1.5 * extra
        return 0

    def _holds_directions(self, column: str) -> bool:
        seen = self.table.sample[column].dropna().unique()
        if self.looks[column] != "text" or len(seen) > 20:
            return False
        return {"entry", "exit"} <= set(map(directions.meaning, seen))

    def _times_by_values(self, start: str) -> None:
        columns, sample = self.proposal.columns, self.table.sample
        if start not in self.settled and start not in columns:
            unnamed = self.free("instant") or self.free("clock")
            if self.kind.name == "rides" and len(unnamed) == 2 and "end" not in self.settled:
                first, second = sorted(unnamed, key=lambda column: tuple(sample[column].dropna()))
                self.choose("end", [second])
                unnamed = [first]
            self.choose(start, unnamed)
        if start not in columns:
            return
        if self.looks[columns[start]] == "instant":
            for role in {"date", "end_date"} - self.proposal.given:
                self.drop(role)
        else:
            self.choose("date", self.free("date"))
        if "end" in columns and self._ends_early(columns[start], columns["end"]):
            self.drop("end")

    def _ends_early(self, start: str, end: str) -> bool:
        """An 'arrival time' may be the arrival at the boarding stop, which is no end."""
        if (
            "arri" not in key(end)
            or "end" in self.proposal.given
            or self.looks[start] != self.looks[end]
        ):
            return False
        pairs = self.table.sample[[start, end]].dropna()
        if self.looks[end] == "number":
            pairs = pairs.apply(pd.to_numeric, errors="coerce")
        return len(pairs) >= 20 and (pairs[end] < pairs[start]).mean() > 0.25

    def _stations_by_values(self) -> None:
        columns, sample = self.proposal.columns, self.table.sample
        if "lat" not in columns:
            self.choose("point", self.free("pair")[:1])
        if "lat" in columns or "point" in columns:
            named = [c for c in self.free("text") if sample[c].str.contains(r"\pL").mean() > 0.9]
            self.choose("station", [c for c in named if sample[c].nunique() > len(sample) / 2][:1])
        if "station" in columns and "name" in columns:
            # A second id that goes with the name groups one station's rows on several lines.
            names = sample[columns["name"]]
            if names.nunique() < sample[columns["station"]].nunique():
                ids = [c for c in self.free() if {"station", "id"} <= set(meanings(c))]
                paired = [
                    c
                    for c in ids
                    if len({*zip(sample[c], names, strict=True)})
                    == sample[c].nunique()
                    == names.nunique()
                ]
                self.choose("parent", paired[:1])
