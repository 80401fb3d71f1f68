"""Each hour, station, line, fare type and flow, before and after."""

from functools import cached_property

import numpy as np
import pandas as pd

from ridelens.analytics.change import estimate, sides, wording
from ridelens.analytics.change.settings import ChangeSettings
from ridelens.analytics.change.sides import SIDES, DateRange, Side
from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    GRAND_TOTAL,
    WHOLE,
    Basis,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
)
from ridelens.analytics.model import network
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.history.by_day import STATION, by_day
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.ridership import NO_TYPE, PAIRS, Rows
from ridelens.analytics.model.selection import Selection
from ridelens.analytics.model.sources import Detail
from ridelens.data import interest, sql, words
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

RANKED, MAPPED_FLOWS, MAPPED_STATIONS = 10, 20, 2_000
NAMED = ("stations", "flows", "lines")
LEAST_NAMED = 1
"""Riders a day. A smaller change may be real, but is neither named nor mapped."""
MAIN_FLOW = 0.5
"""A flow leads the finding if its change is this much of the largest at any station."""
CELLS = {
    "total": ({"part": "'all'"}, "true"),
    "hours": ({"hour": "hour"}, "hour IS NOT NULL"),
    "stations": ({"station": STATION}, f"{STATION} IS NOT NULL"),
    "rider_types": ({"rider_type": "rider_type"}, "rider_type IS NOT NULL"),
    "lines": ({"line": "line"}, "line IS NOT NULL"),
    "flows": ({"origin": "origin", "destination": "destination"}, "origin <> destination"),
}


def _side_by_side(
    before: tuple[pd.DataFrame, np.ndarray], after: tuple[pd.DataFrame, np.ndarray]
) -> tuple[pd.DataFrame, np.ndarray]:
    """From each side's keys, and its sums with those on the second axis: the keys of both, and the sums
    with the side as a last axis."""
    if before[0] is after[0]:
        return before[0], np.stack([before[1], after[1]], -1)
    own = [pd.MultiIndex.from_frame(keys) for keys, _ in (before, after)]
    every = own[0].union(own[1])
    sums = np.zeros((2, len(every), before[1].shape[2], 2))
    for side, (keys, (_, values)) in enumerate(zip(own, (before, after), strict=True)):
        sums[..., side][:, every.get_indexer(keys)] = values
    return every.to_frame(index=False), sums


def changes(name: str, noun: str, *totals: Total, anonymous: bool = False) -> Cells:
    """The rule for one of the CELLS: a row is withheld if either side has too few cards."""
    keys = tuple(CELLS[name][0])
    return Cells(noun, keys, "after", lambda r: r._people_behind(name), totals, anonymous=anonymous)


def largest(rows: pd.DataFrame) -> pd.DataFrame:
    """Real changes first, then by `size`, which is the change without its sign."""
    return rows.assign(size=rows.change.abs()).sort_values(["real", "size"], ascending=False)


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    return largest(rows).head(RANKED)


def worth_naming(rows: pd.DataFrame) -> pd.DataFrame:
    """The real changes of some size, the largest first."""
    return largest(rows[rows.real & (rows.change.abs() >= LEAST_NAMED)])


class BeforeAndAfter(RiderAnalysis[ChangeSettings]):
    main_setting = "false_share"
    works_from = sides.WANTED
    shortcut = "without the flows"

    def also_reads(self) -> tuple[object, ...]:
        return (*super().also_reads(), self.before)

    @cached_property
    def before(self) -> Dataset:
        other = self.settings.before_dataset
        if other in (None, "", self.dataset.name):
            return self.dataset
        return Workspace.holding(self.dataset).open(str(other)).with_documents()

    @property
    def finding(self) -> Sentence:
        like = self._like_days
        is_working = {sides.POOLED, *self.dataset.calendar.working}.issuperset(like.counts.index)
        what = f"{self.unit} a {'working day' if is_working else 'day'}"
        left_out = (like.days.unusual & ~like.days.compared).sum()
        lead, most = wording.of_total(self.total.iloc[0], what, left_out), self._largest_change
        return Sentence(f"{lead} {most}".strip(), Cited("total", [0]), *most.rests_on)

    @lazy
    def _renumbered(self) -> pd.Series:
        """For each of the `stations`: whether one of the same name makes up most of its change. Its
        riders have then only moved to another id, or to another platform."""
        rows = self.stations
        net = rows.change.groupby(rows.station_name.map(words.without_code)).transform("sum")
        return rows.real & (net.abs() < rows.change.abs() / 2)

    def _worth_naming(self, name: str) -> pd.DataFrame:
        rows = getattr(self, name)
        if name == "stations":
            rows = rows[~self._renumbered]
        elif name == "flows":
            moved = self.stations.station[self._renumbered]
            rows = rows[~rows.origin.isin(moved) & ~rows.destination.isin(moved)]
        return worth_naming(rows)

    @drawn(WHOLE)
    def leading(self) -> str:
        """The table that holds the change which the finding names; empty if there is none."""
        tables = [name for name in NAMED if len(getattr(self, name))]
        size = {name: max(self._worth_naming(name)["size"], default=0) for name in tables}
        if size.get("flows", 0) > MAIN_FLOW * size.get("stations", 0):
            return "flows"
        return next((name for name in tables if size[name]), next(iter(tables), ""))

    @property
    def _largest_change(self) -> Sentence:
        if not (name := self.leading) or len(getattr(self, name)) < 2:
            return Sentence("")
        if (real := self._worth_naming(name)).empty:
            if self._renumbered.any():
                return Sentence("Riders moved only between stations of the same name.")
            return Sentence(wording.of_none({each: getattr(self, each) for each in NAMED}))
        top, plain = real.iloc[0], words.without_code
        if name == "flows":
            where = f"in a flow is from {plain(top.origin_name)} to {plain(top.destination_name)}"
        elif name == "stations":
            where = f"is at {plain(top.station_name)}"
        else:
            where = f"is on {self.called.line_phrase(top.line)}"
        text = wording.of_largest(top, where)
        if name == "stations" and not self.is_of_rides and not (top.before and top.after):
            text += wording.of_uncounted(top)
        return Sentence(text, Cited(name, [top.name]))

    @property
    def rests_on(self) -> Basis:
        """The side with fewer cards, of those that have any."""
        return min(
            filter(None, (rows.people() for rows in self._compared_rows.values())), default=0
        )

    @property
    def scope(self) -> dict[str, Sentence]:
        """The filter Period does not bear on another dataset."""
        return {
            name: Sentence(f"After: {phrase[0].lower()}{phrase[1:]}")
            if name in ("from_date", "to_date") and self.before != self.dataset
            else phrase
            for name, phrase in super().scope.items()
        }

    @property
    def notes(self) -> list[Sentence]:
        days, counts = self._like_days.days, self._like_days.counts
        texts = [
            f"{name.capitalize()}: {words.count(counts[name].sum(), 'day')} of "
            f"{side.dataset.name}, {words.period(*side.period)}."
            for name, side in self._sides.items()
        ]
        left = (~days.compared & ~days.kind.isin(counts.index)).sum()
        unmatched = (
            f" {words.count(left, 'day')} had too few like days on the other side." if left else ""
        )
        texts.append(f"Like days are compared: {words.listing(counts.index, 8)}.{unmatched}")
        if days.unusual.any():
            verb = "Kept, though" if self.settings.keep_unusual else "Left out, as"
            texts.append(
                f"{verb} unlike the days around them: {words.dates(days.day[days.unusual])}."
            )
        return [*map(Sentence, texts), *self._source_notes, *super().notes]

    @property
    def _source_notes(self) -> list[Sentence]:
        before, after = (side.selection.source for side in self._sides.values())
        texts = []
        if before.key != after.key:
            texts.append(
                f"Before is from the {before.name} and after from the {after.name}. Part of any "
                "change may lie in how riders were counted."
            )
        if len(moved := self.stations.station_name[self._renumbered]):
            names = words.listing(moved.map(words.without_code).unique())
            texts.append(
                f"Riders moved between two ids of one name, which is no change, at {names}."
            )
        if not self.is_of_rides:
            for side, other in (SIDES, SIDES[::-1]):
                if alone := ((self.stations[side] > 0) & (self.stations[other] == 0)).sum():
                    has = "has" if alone == 1 else "have"
                    texts.append(f"{words.count(alone, 'station')} {has} riders only {side}.")
        return list(map(Sentence, texts))

    @lazy
    def _selections(self) -> dict[str, Selection]:
        """Each side's source, within every filter but the dates."""
        after = self.selection.changed(from_date=None, to_date=None)
        is_own = self.before == self.dataset
        return {
            "before": after if is_own else sides.selection_before(self.before, after),
            "after": after,
        }

    def span(self, side: str) -> DateRange:
        """The days from which a side's period can be chosen."""
        is_own = side == "after" or self.before == self.dataset
        return sides.span(self.selection if is_own else self._selections[side])

    @drawn(WHOLE)
    def unit(self) -> str:
        """'Rides', 'Entries'."""
        return words.several(self.selection.source.noun).capitalize()

    @drawn(WHOLE)
    def filled(self) -> frozenset[str]:
        """The tables that the sources of both sides can fill."""
        before, after = (each.source for each in self._selections.values())
        details: dict[str, Detail] = {"hours": "hours", "stations": "stations", "flows": "pairs"}
        tables = {name: each in before.has and each in after.has for name, each in details.items()}
        tables["rider_types"] = bool(before.rider_types and after.rider_types)
        tables["lines"] = bool(before.lines and after.lines)
        return frozenset(["total", *(name for name, can_fill in tables.items() if can_fill)])

    @drawn(WHOLE)
    def periods(self) -> tuple[DateRange, DateRange]:
        other = None if self.before == self.dataset else self.span("before")
        return sides.periods(self.settings, self.span("after"), other)

    @property
    def _sides(self) -> dict[str, Side]:
        return {
            name: Side(self._selections[name], period)
            for name, period in zip(SIDES, self.periods, strict=True)
        }

    @property
    def _like_days(self) -> sides.LikeDays:
        return sides.like_days(
            self._sides["before"], self._sides["after"], self.settings.keep_unusual
        )

    @property
    def _compared_rows(self) -> dict[str, Rows]:
        days = self._like_days.days
        left_out = days[~days.compared]
        return {
            name: side.rows.only(
                f"NOT {sql.one_of('day', left_out.day[left_out.side == name].dt.date)}"
            )
            for name, side in self._sides.items()
        }

    def _compared(self, name: str) -> pd.DataFrame:
        """The slider `false_share` repeats no test."""
        if self.takes_shortcut and name == "flows":
            return estimate.marked(estimate.nothing(list(PAIRS)), 0)
        tested = self.with_settings(false_share=ChangeSettings().false_share)._tested(name)
        return estimate.marked(tested, self.settings.false_share)

    @cached
    def _tested(self, name: str) -> pd.DataFrame:
        like, keys = self._like_days, list(CELLS[name][0])
        if name not in self.filled:
            return estimate.nothing(keys)
        parts = []
        for side, own in self._sides.items():
            counted, kinds = (
                by_day(own.selection, *(key for key in keys if key != "part")),
                like.kinds(side),
            )
            interest.going_over(counted.riders.nnz)
            sums = [counted.summed(kinds, squared)[like.counts.index] for squared in (False, True)]
            parts.append((counted.keys, np.stack(sums)))
        cells, (total, squares) = _side_by_side(*parts)
        has_riders = total.any(axis=(1, 2)) & (cells != NO_TYPE).all(axis=1).to_numpy()
        days = like.counts.to_numpy(float)
        found = estimate.compare(total[has_riders], squares[has_riders], days, like.variance_factor)
        return cells[has_riders].reset_index(drop=True).join(found)

    def _people_behind(self, name: str) -> pd.DataFrame:
        keys, condition = CELLS[name]
        every = self._compared_rows.values()
        return pd.concat(rows.only(condition).people_by(**keys) for rows in every)

    def _people_by_day(self) -> pd.DataFrame:
        return pd.concat(
            side.rows.people_by("day").assign(side=name) for name, side in self._sides.items()
        )

    @drawn(WHOLE)
    def places(self) -> pd.DataFrame:
        return stations(self.dataset).combine_first(stations(self.before))

    def named(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return network.named(rows, self.places, *columns)

    @table(changes("total", "totals"))
    def total(self) -> pd.DataFrame:
        """part, before and after (rides a day), change, low and high (its 95% interval), p, real."""
        total = self._compared("total")
        if total.empty:
            raise CannotAnswer("Neither period has rides with these filters.")
        return total

    @table(
        Cells(
            "days",
            ("side", "day"),
            "rides",
            lambda r: r._people_by_day(),
            (Total(("side", "compared")),),
            labels=("kind", "unusual", "compared"),
        )
    )
    def days(self) -> pd.DataFrame:
        """side, day, kind (the days that it is like), rides, unusual, compared."""
        return self._like_days.days[["side", "day", "kind", "rides", "unusual", "compared"]]

    @table(changes("hours", "hours", GRAND_TOTAL))
    def hours(self) -> pd.DataFrame:
        """hour, and the columns of `total`."""
        return self._compared("hours")

    @table(changes("stations", "stations", GRAND_TOTAL))
    def stations(self) -> pd.DataFrame:
        """station (of boarding, or of leaving if only exits are counted),
        the columns of `total`, station_name."""
        return self.named(self._compared("stations"), "station")

    @table(changes("lines", "lines", GRAND_TOTAL))
    def lines(self) -> pd.DataFrame:
        """line, and the columns of `total`."""
        return self._compared("lines")

    @table(changes("rider_types", "fare types", GRAND_TOTAL))
    def rider_types(self) -> pd.DataFrame:
        """rider_type, and the columns of `total`."""
        return self._compared("rider_types")

    @table(
        changes(
            "flows",
            "flows",
            Total(("origin",), "stations", ("station",), may_fall_short=True),
            anonymous=True,
        )
    )
    def flows(self) -> pd.DataFrame:
        """origin, destination, the columns of `total`, origin_name, destination_name."""
        return self.named(self._compared("flows"), "origin", "destination")

    @drawn(Follows("flows", PAIRS))
    def ranked_flows(self) -> pd.DataFrame:
        return ranked(self.flows)

    @drawn(Follows("stations", ("station",)))
    def ranked_stations(self) -> pd.DataFrame:
        return ranked(self.stations)

    @drawn(Follows("lines", ("line",)))
    def ranked_lines(self) -> pd.DataFrame:
        return ranked(self.lines)

    @drawn(Follows("rider_types", ("rider_type",)))
    def ranked_rider_types(self) -> pd.DataFrame:
        return ranked(self.rider_types)

    @drawn(Follows("flows", PAIRS), optional=True)
    def mapped_flows(self) -> pd.DataFrame:
        return worth_naming(self.flows).head(MAPPED_FLOWS)

    @drawn(Follows("stations", ("station",)))
    def mapped_stations(self) -> pd.DataFrame:
        return largest(self.stations).head(MAPPED_STATIONS)
