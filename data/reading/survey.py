"""What each column of a table looks like, by its name and by its values."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd

from ridelens.data.reading import dates, periods, standards
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import UNKNOWN, meanings, senses, side

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?"
GROUPED = r"[1-9]\d?\d?(?:[.,'’ \x{a0}\x{202f}]\d{3})+(?:[.,]\d+)?"
PAIR = r"(?i)^(?:point\s*)?[(\[]?\s*(-?\d{1,3}(?:\.\d+)?)[\s,;]+(-?\d{1,3}(?:\.\d+)?)\s*[)\]]?$"
"""Both coordinates in one cell."""
CLOCK = r"\d[:h時时]\d|\d[ T]\d\d?\.\d\d|^\d{8}[ T_-]\d{4}|[-/.]\d+[ T]\d\d?$|\d\s?[AaPp][Mm]$"
MIDNIGHT = r"[ T](?:00?:00(?::00(?:\.0+)?)?(?:Z|\s?[+-]\d\d:?\d*)?|12:00(?::00)? ?AM)$"
NO_NUMBER = r"(?i)^(?:[-–—.…:*x/]+|n\.?[ad]\.?|s/d|closed)$"
"""What tables of statistics write where there is no figure."""
CENSORED = r"^(?:<|less than|fewer than|under) ?\d+$"
OF_TIME = frozenset({"time", "date", "month", "quarter", "year"})
OF_PLACE = frozenset({"lat", "lon", "x", "y", "position", "zone", "parent"})
NO_RIDERS = OF_TIME | OF_PLACE | {"fare", "birth", "load", "scheduled", "measure"}
"""Meanings in a column's name that rule out a number of riders."""


def looks_like(values: pd.Series) -> str:
    """What most of a column's values are: instant, date, clock, pair, number, text or empty."""
    values = values.dropna()
    values = (
        values[~values.str.contains(f"{NO_NUMBER}|{CENSORED}")] if values.nunique() > 1 else values
    )
    values = values.iloc[:: max(len(values) // 200, 1)]
    if values.empty:
        return "empty"

    def most(matches: pd.Series) -> bool:
        return bool(matches.mean() >= 0.5)

    signed = f"[-−]?\\p{{Sc}}?(?:{NUMBER}|{GROUPED}|\\.\\d+)(?:\\s?\\p{{Sc}})?"
    if most(values.str.fullmatch(signed)):
        return "number"
    if values.str.contains(periods.NO_DATE).all() and values.nunique() > 1:
        return "clock"
    if most(values.str.fullmatch(PAIR) & values.str.contains(".", regex=False)):
        return "pair"
    dated = most(values.str.contains(r"^\d|\d{4}")) and most(
        values.map(
            lambda text: (
                bool(dates.readings(re.sub(r"[ T:_]\s*\d\d?[:h.時时]\d.*", "", text)))
                and bool(re.search(r"\d\D+\d", text))
            )
        )
        | values.str.contains(r"^\d{8}[ T_-]\d{4}|^\d+[-/.]\d+[-/.]\d+[ T]\d")
    )
    if most(values.str.contains(CLOCK)):
        if dated:
            return "date" if values.str.contains(MIDNIGHT).all() else "instant"
        is_clock = most(values.str.contains(r"^\D{0,3}\d\d?(?:[:h時时]\d\d|\s?[AaPp])"))
        return "clock" if is_clock else "text"
    return "date" if dated else "text"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pd.Series
    """Of the table's sample."""
    rows: int
    """Of the whole table."""

    @cached_property
    def values(self) -> pd.Series:
        return self.cells.dropna()

    @cached_property
    def distinct(self) -> int:
        return self.values.nunique()

    @cached_property
    def words(self) -> frozenset[str]:
        return meanings(self.name)

    @property
    def is_unnamed(self) -> bool:
        return bool(re.fullmatch(r"column \d+", self.name))

    @cached_property
    def looks(self) -> str:
        return looks_like(self.values)

    @cached_property
    def numbers(self) -> pd.Series:
        """Roughly: enough to tell their size."""
        grouped = self.values.str.fullmatch(GROUPED) & self.values.str.contains(r"\D\d{3}$")
        text = self.values.mask(grouped, self.values.str.replace(r"\D", "", regex=True))
        return pd.to_numeric(text.str.replace(",", "."), errors="coerce").dropna().astype(float)

    @cached_property
    def total(self) -> float:
        return float(self.numbers.sum())

    def is_within(self, low: float, high: float) -> bool:
        """Whether it holds whole numbers between these, but for a stray few."""
        if self.looks != "number" or self.numbers.empty:
            return False
        return bool((self.numbers.between(low, high) & (self.numbers % 1 == 0)).mean() >= 0.95)

    @cached_property
    def says(self) -> frozenset[str]:
        """The parts of a `When` that its values give, if they are labels of times and no more."""
        if self.looks not in ("text", "clock"):
            return frozenset()
        seen = (
            self.values[~self.values.str.contains(r"(?i)^(?:all|total)\b")].value_counts().head(60)
        )
        read = [(*periods.read(text), rows) for text, rows in seen.items()]
        timely = [(w, rows) for w, rest, rows in read if w.known and len(rest.split()) <= 1]
        if sum(rows for _, rows in timely) < 0.8 * seen.sum():
            return frozenset()
        return frozenset[str]().union(*(when.known for when, _ in timely))

    @cached_property
    def tells_sides(self) -> bool:
        """Whether its values are words for entry and exit."""
        if self.looks != "text" or self.distinct > 20:
            return False
        short = self.values[self.values.str.len() <= 30]
        found = short.map({text: side(text) for text in short.unique()})
        return found.nunique() == 2 or (
            self.distinct <= 2
            and bool(found.notna().all())
            and len(short) > 0
            and bool(self.words & {"action", "type", "entry"})
        )

    @cached_property
    def names_riders(self) -> bool:
        """Whether its name plainly says that it counts people."""
        counted = {"user", "record", "action", "entry", "exit"}
        if "riders" in self.words or ("total" in self.words and self.words & counted):
            return True
        about = [sense for sense in senses(self.name) if sense != UNKNOWN]
        return bool(side(self.name)) and all(s & {"entry", "exit", "mean", "action"} for s in about)

    @cached_property
    def names_cards(self) -> bool:
        if self.words & {"type", "total", "riders", "fare"}:
            return False
        return "card" in self.words or ({"user", "id"} <= self.words and "action" not in self.words)

    @cached_property
    def may_be_riders(self) -> bool:
        """Whether it holds numbers that nothing shows to be something else."""
        if self.looks != "number" or self.numbers.empty or re.search("%", self.name):
            return False
        if self.names_riders:
            return not self.words & {"measure", "load", "fare", "position", "scheduled"}
        if (self.numbers < 0).mean() > 0.05 or self.numbers.median() > 1e9 or self.is_row_number:
            return False
        if self.words & {"total", "mean"}:
            return not self.words & (NO_RIDERS - OF_TIME)
        labels = {"id", "card", "name", "type"}
        is_label = self.words <= {
            "station",
            "line",
            "vehicle",
            "record",
            "trip",
            "action",
            "user",
            "start",
            "end",
        }
        return not (self.words & (NO_RIDERS | labels) or is_label)

    @cached_property
    def is_row_number(self) -> bool:
        """As programs add in front of a table."""
        if self.looks != "number" or len(self.numbers) < 3 or not self.numbers.is_unique:
            return False
        return 0.9 * self.rows - 2 <= self.numbers.max() <= self.rows + 2 and (
            self.numbers.is_monotonic_increasing or self.rows > 20
        )

    def shares_values(self, other: "Column") -> bool:
        """As origins and destinations do."""
        own, theirs = set(self.values), set(other.values)
        return min(len(own), len(theirs)) > 1 and 2 * len(own & theirs) >= min(
            len(own), len(theirs)
        )

    def goes_with(self, other: "Column") -> bool:
        """As an id and its name do."""
        pairs = pd.concat([self.cells, other.cells], axis=1).dropna().drop_duplicates()
        return 0 < len(pairs) <= 1.1 * min(self.distinct, other.distinct)


@lru_cache(maxsize=16)
def survey(table: Table) -> dict[str, Column]:
    """The table's columns, by name."""
    sample = table.sample
    if standards.of(table):
        sample = sample.mask(sample == "NA")
    return {name: Column(name, sample[name], table.rows) for name in table.header}


def are_unique(columns: list[Column]) -> bool:
    """Whether these columns tell nearly every row from the others."""
    if not columns:
        return False
    return bool(pd.concat([c.cells for c in columns], axis=1).dropna().duplicated().mean() <= 0.02)
