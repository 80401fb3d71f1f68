"""Official boardings, held against the rides that were recorded."""

from dataclasses import dataclass

import pandas as pd

from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset

COLUMNS = ["line", "recorded", "with_end", "official"]


@dataclass(frozen=True)
class Comparison:
    lines: pd.DataFrame
    """line, recorded, with_end, official. Empty unless the totals can be used."""
    unmatched: tuple[str, ...] = ()
    """The lines that have a total, but neither rides nor listed stops."""
    too_low: tuple[tuple[str | None, str], ...] = ()
    """Each total that lies below its recorded rides: its line, and a sentence with both numbers."""

    @property
    def notes(self) -> list[str]:
        notes = [f"{fault} So nothing is expanded." for _, fault in self.too_low]
        if self.unmatched:
            notes.append(
                f"The official totals for {words.listing(self.unmatched)} match no line of the "
                "rides, and are not used. Check how the lines are spelled."
            )
        return notes


def compare(dataset: Dataset) -> Comparison:
    """Over the whole dataset. Lines with no total of their own share what is left of the network's
    total, if there is one. A typed total holds over a loaded one for the network."""
    given, nothing = _totals(dataset), pd.DataFrame(columns=COLUMNS)
    if not given or not dataset.facts.rides:
        return Comparison(nothing)
    total = given.pop(None, 0)
    lines = dataset.select("""
        SELECT line, sum(riders) AS recorded,
               coalesce(sum(riders) FILTER (destination NOT NULL), 0) AS with_end
        FROM rides GROUP BY 1""")
    known = {*lines.line, *dataset.select("SELECT DISTINCT line FROM stops").line}
    unmatched = tuple(sorted(str(line) for line in given if line not in known))
    own = pd.DataFrame(
        [row for row in given.items() if row[0] in known], columns=["line", "official"]
    )
    lines = lines.astype({"line": "str"}).merge(
        own.astype({"line": "str", "official": float}), "outer"
    )
    lines = lines.fillna({"recorded": 0, "with_end": 0})
    if too_low := _too_low(lines, total):
        return Comparison(nothing, unmatched, too_low)
    rest = lines.official.isna()
    if total and rest.any():
        basis = (lines.with_end if lines.with_end[rest].any() else lines.recorded)[rest]
        lines.loc[rest, "official"] = (total - lines.official.sum()) * basis / basis.sum()
    is_used = (lines.official.notna() & (lines.recorded > 0)).any()
    return Comparison(lines if is_used else nothing, unmatched)


def check(new: Dataset, old: Dataset | None) -> None:
    """Refuse a change that brings an official total below the recorded rides.

    A total that was there before passes, even if more rides have now overtaken it.
    """
    before, after = _totals(old) if old else {}, _totals(new)
    if changed := {line for line in after if after[line] != before.get(line)}:
        for line, fault in compare(new).too_low:
            # The network's total must also hold those of its lines.
            if line in changed or (line is None and not _was_too_low(old)):
                raise InputError(f"{fault} Give the total for the same period and lines.")


def _was_too_low(old: Dataset | None) -> bool:
    return old is not None and None in dict(compare(old).too_low)


def _totals(dataset: Dataset) -> dict[str | None, int]:
    """By line, and under None for the network."""
    totals: dict[str | None, int] = {}
    if any(source.kind == "totals" for source in dataset.manifest.sources):
        rows = dataset.select("SELECT line, boardings FROM official").itertuples(index=False)
        totals = {None if pd.isna(line) else line: int(boardings) for line, boardings in rows}
    if dataset.rules.official_total:
        totals[None] = dataset.rules.official_total
    return totals


def _too_low(lines: pd.DataFrame, total: int) -> tuple[tuple[str | None, str], ...]:
    """Rides may be fractions, and totals are whole, so rides are rounded first."""
    faults: list[tuple[str | None, str]] = [
        (
            row.line,
            f"The official total of line {row.line}, {row.official:,.0f}, is below its "
            f"{words.count(row.recorded, 'recorded ride')}.",
        )
        for row in lines[lines.official < lines.recorded.round()].itertuples()
    ]
    recorded, others = lines.recorded.sum(), lines.recorded[lines.official.isna()].sum()
    below = f"The official total, {total:,}, is below the"
    if 0 < total < round(recorded):
        faults.append((None, f"{below} {words.count(recorded, 'recorded ride')}."))
    elif others and 0 < total < round(least := lines.official.sum() + others):
        together = "of the lines' own totals and the other lines' recorded rides"
        faults.append((None, f"{below} {least:,.0f} {together}."))
    return tuple(faults)
