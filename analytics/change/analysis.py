import numpy as np
import pandas as pd

from ridelens.analytics.change import control, estimate, wording
from ridelens.analytics.change.comparison import (
    MAPPED_STATIONS,
    RANKED,
    BeforeAndAfter,
    largest,
    worth_naming,
)
from ridelens.analytics.change.settings import ChangeSettings
from ridelens.analytics.change.sides import SIDES
from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence, Total
from ridelens.analytics.model.counts.station_counts import find_station, lines_at
from ridelens.analytics.model.history.by_day import KEYS, by_day
from ridelens.analytics.model.ridership import NO_TYPE
from ridelens.data import geo, sql, words
from ridelens.data.days import WORKING
from ridelens.data.errors import CannotAnswer, InputError

WALK_M = 1000
MEASURED = ["before", "after", "expected", "change", "low", "high", "p", "real"]


class Change(BeforeAndAfter):
    """What rose and what fell between two periods or two datasets, and what an intervention did."""

    name = "change"
    title = "Before and after"
    settings_class = ChangeSettings

    @drawn(WHOLE)
    def done_to(self) -> tuple[str, tuple[str, ...]]:
        """'station' or 'line', and the ids of those that something was done to; none if none is named.
        Where the source counts by station alone, a line stands for its stations."""
        source, asked = self.selection.source, self.settings
        if asked.done_to_stations and asked.done_to_lines:
            raise InputError("Name the stations or the lines that something was done to, not both.")
        if asked.done_to_lines and source.lines:
            self.settings.changed(lines=asked.done_to_lines).check(self.dataset)
            return "line", asked.done_to_lines
        if (asked.done_to_stations or asked.done_to_lines) and "stations" not in source.has:
            raise CannotAnswer(f"The {source.name} have no stations to measure against each other.")
        ids = [
            self.places.index[find_station(self.places, text)] for text in asked.done_to_stations
        ]
        for line in asked.done_to_lines:
            if not (served := lines_at(source).query("line == @line").station.tolist()):
                raise InputError(f"No station is known to lie on {self.called.line_phrase(line)}.")
            ids += served
        return "station", tuple(sorted(set(ids)))

    def _names(self, ids: pd.Series) -> pd.Series:
        if self.done_to[0] == "line":
            return ids.map(self.called.line_phrase)
        return ids.map(self.places["name"])

    @drawn(WHOLE)
    def who(self) -> str:
        names = map(self.called.line_phrase, self.settings.done_to_lines)
        if self.settings.done_to_stations:
            names = self._names(pd.Series(self.done_to[1]))
        return words.listing(map(words.without_code, names), 4)

    @drawn(WHOLE)
    def day_measured(self) -> str:
        return self._measuring.selection.day

    @property
    def finding(self) -> Sentence:
        key, ids = self.done_to
        if not ids:
            return super().finding
        a_day = f"{self.unit.lower()} a {self.day_measured}"
        text = wording.of_effect(self.effect.iloc[0], self.who, a_day, f"the other {key}s")
        rows = self.against_the_rest
        others = worth_naming(rows[~rows.done_to]).head(2)
        phrases = [
            f"{words.without_code(row.place_name)} {wording.gain(row.change)}"
            for row in others.itertuples()
        ]
        text += f" Elsewhere, {words.listing(phrases)}." if phrases else ""
        return Sentence(text, Cited("effect", [0]), Cited("against_the_rest", others.index))

    @property
    def notes(self) -> list[Sentence]:
        if not self.done_to[1]:
            return super().notes
        _, measured = self._measured()
        text = (
            f"The {words.count(measured.controls, f'other {self.done_to[0]}')} with riders in both periods "
            f"changed by {words.signed_percent(measured.growth - 1)}, which is taken out."
        )
        return [Sentence(text), *super().notes]

    @property
    def picks(self) -> dict[str, Sentence]:
        return {"done_to_stations": Sentence(self.who)} if self.settings.done_to_stations else {}

    def _measured(self) -> tuple[pd.Index, control.Measured]:
        return self._measuring._measure()

    @property
    def _measuring(self) -> "Change":
        """On working days, unless the filters choose others."""
        is_working = not self.settings.day_types and self.selection.on_working_days()
        days = (WORKING,) if is_working else self.settings.day_types
        return self.with_settings(false_share=ChangeSettings().false_share, day_types=days)

    @cached
    def _measure(self) -> tuple[pd.Index, control.Measured]:
        (key, ids), like = self.done_to, self._like_days
        parts, cells = [], []
        for number, (side, own) in enumerate(self._sides.items()):
            counted, kinds = by_day(own.selection, key), like.kinds(side)
            parts.append(pd.DataFrame(counted.on(kinds.index), counted.keys[key], kinds.index))
            cells.append(2 * like.counts.index.get_indexer(kinds) + number)
        riders = pd.concat(parts, axis=1).fillna(0).drop(NO_TYPE, errors="ignore")
        riders = riders[riders.any(axis=1)]
        if not (treated := riders.index.isin(ids)).any():
            raise CannotAnswer(f"In these periods and filters, nobody rides at {self.who}.")
        dates = pd.DatetimeIndex(riders.columns)
        return riders.index, control.measure(
            riders.to_numpy(), dates, np.concatenate(cells), treated
        )

    @property
    def _neighbours(self) -> pd.Index:
        """The stations within a walk of one that something was done to."""
        key, ids = self.done_to
        points = geo.on_sphere(self.places.lat, self.places.lon)
        own = points[self.places.index.isin(ids if key == "station" else ())]
        return self.places.index[(geo.distance_m(points[:, None], own[None]) <= WALK_M).any(1)]

    def _people_done_to(self, *keys: str) -> pd.DataFrame:
        key, ids = self.done_to
        return pd.concat(
            rows.only(sql.one_of(KEYS[key], ids)).people_by(*keys, side=sql.literal(side))
            for side, rows in self._measuring._compared_rows.items()
        )

    def _people_by_place(self) -> pd.DataFrame:
        place = KEYS[self.done_to[0]]
        return pd.concat(
            rows.people_by(place=place) for rows in self._measuring._compared_rows.values()
        )

    @table(Cells("totals", (), "after", lambda r: r._people_done_to(), ()))
    def effect(self) -> pd.DataFrame:
        """Of the places that something was done to, together, in riders a working day (or on the days
        chosen): before, after, expected
        (after, had they gone as the rest did), change (beyond that), low and high (its 95% interval), p,
        real. Empty if none is named."""
        if not self.done_to[1]:
            return pd.DataFrame(columns=MEASURED)
        return estimate.marked(self._measured()[1].together, self.settings.false_share)[MEASURED]

    @table(
        Cells(
            "places",
            ("place",),
            "after",
            lambda r: r._people_by_place(),
            (Total(("done_to",)),),
            labels=("done_to",),
        )
    )
    def against_the_rest(self) -> pd.DataFrame:
        """place (a station or a line), done_to, the columns of `effect`, place_name: each against the
        rest. Real changes first."""
        if not self.done_to[1]:
            types = {
                "place": "str",
                "done_to": bool,
                **dict.fromkeys(MEASURED, float),
                "real": bool,
            }
            return pd.DataFrame(columns=[*types, "place_name"]).astype(types)
        ids, measured = self._measured()
        rows = estimate.marked(measured.places, self.settings.false_share)[MEASURED]
        rows = pd.DataFrame({"place": ids, "done_to": ids.isin(self.done_to[1])}).join(rows)
        # Those that were named, and their neighbours, are not picked from the many.
        for own in (rows.done_to, ~rows.done_to & rows.place.isin(self._neighbours)):
            rows.loc[own, "real"] = (
                estimate.adjusted(rows.p[own].to_numpy()) <= self.settings.false_share
            )
        rows = largest(rows.assign(place_name=self._names(rows.place)))
        return rows.drop(columns="size").reset_index(drop=True)

    @drawn(Follows("against_the_rest", ("place",), ("done_to",)))
    def ranked_against_the_rest(self) -> pd.DataFrame:
        rows = self.against_the_rest
        return pd.concat([rows[rows.done_to].head(RANKED // 2), rows[~rows.done_to]]).head(RANKED)

    @drawn(Follows("against_the_rest", ("place",), ("done_to",)))
    def mapped_against_the_rest(self) -> pd.DataFrame:
        return largest(self.against_the_rest).head(MAPPED_STATIONS)

    @table(
        Cells(
            "days",
            ("side", "day"),
            "rides",
            lambda r: r._people_done_to("day"),
            (Total(("side",)),),
        )
    )
    def effect_days(self) -> pd.DataFrame:
        """side, day, rides (of the places that something was done to), expected (had they gone as the
        rest did)."""
        (key, ids), parts = self.done_to, []
        if not ids:
            return pd.DataFrame(columns=["side", "day", "rides", "expected"])
        for side in SIDES:
            counted, days = (
                by_day(self._sides[side].selection, key),
                self._measuring._like_days.kinds(side).index,
            )
            rides = counted.on(days)[counted.keys[key].isin(ids)].sum(0)
            parts.append(pd.DataFrame({"side": side, "day": days, "rides": rides}))
        return pd.concat(parts, ignore_index=True).assign(
            expected=self._measured()[1].expected_days.round(1)
        )
