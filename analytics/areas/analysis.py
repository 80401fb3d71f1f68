from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics import expansion
from ridelens.analytics.analysis import (
    CARDS,
    DESTINATIONS,
    MINUTES,
    NO_RIDES_LEFT,
    RIDES,
    Analysis,
    lazy,
    table,
)
from ridelens.analytics.areas import grouping
from ridelens.analytics.cache import stage
from ridelens.analytics.privacy import Cells, looked_up
from ridelens.analytics.regularity.analysis import RegularitySettings, RiderKind, habits
from ridelens.analytics.rows import PAIRS, Rows, left_out
from ridelens.analytics.segments.membership import SegmentFilter
from ridelens.analytics.trips.analysis import chained
from ridelens.data import sql, words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting


class AreaSettings(SegmentFilter, grouping.AreaSize, RegularitySettings):
    use_districts: bool = setting(
        True, "Use the loaded districts", "In place of areas by distance."
    )
    area: str | None = setting(
        None, "Area", "Show only the flows of this area. A click on the map sets it too."
    )
    heading: Literal["arriving", "leaving"] = setting(
        "arriving", "Its riders", "Whether the map shows where they come from, or where they go."
    )
    rider_kinds: tuple[RiderKind, ...] = setting(
        (), "Kinds of rider", "Regular in time and place, in one of them, or in neither."
    )
    most_flows: int = setting(
        30,
        "Flows on the map",
        "The largest are drawn; the rest are stated below it.",
        low=5,
        high=300,
        step=5,
    )


@dataclass(frozen=True)
class Pairs:
    """Trips by hour and pair of stations, which are rows of the dataset's stations."""

    hour: np.ndarray
    origin: np.ndarray
    destination: np.ndarray
    trips: np.ndarray
    expanded: np.ndarray


@stage
def pairs(rows: Rows) -> Pairs:
    counted = rows.tallied(*PAIRS)
    found = counted.scan(f"""
        WITH numbered AS (
            SELECT station, (row_number() OVER (ORDER BY station) - 1)::INTEGER AS number FROM stations)
        SELECT hour, a.number AS origin, b.number AS destination, trips, expanded
        FROM (SELECT hour, origin, destination, sum(n)::INTEGER AS trips,
                     sum(n * {expansion.weight(rows.dataset)}) AS expanded
              FROM {counted.sql} WHERE origin <> destination GROUP BY ALL)
        JOIN numbered a ON a.station = origin JOIN numbered b ON b.station = destination""")
    return Pairs(*(found[column].to_numpy() for column in found))


class Areas(Analysis[AreaSettings]):
    """Stations gathered into areas, and the trips between them."""

    name = "areas"
    title = "Areas and flows"
    settings_class = AreaSettings
    needs = (RIDES, DESTINATIONS)
    derived = ("totals", "areas")

    @property
    def finding(self) -> str:
        if self.area is not None:
            own, name = self.of_area(self.settings.heading), self.grouping.areas["name"][self.area]
            verb, side, way = ("arrive in", "origin", "come from")
            if self.settings.heading == "leaving":
                verb, side, way = ("leave", "destination", "go to")
            if own.empty:
                return f"No {self.noun}s {verb} {name} with these filters."
            total = (self.unsent or self).of_area(self.settings.heading).expanded.sum()
            lead, others = (
                f"{words.count(total, self.noun)} {verb} {name}",
                own[own.origin != own.destination],
            )
            if others.empty:
                return f"{lead}, all within the area."
            top, inside = others.iloc[0], own.expanded.sum() - others.expanded.sum()
            partner = f"{words.percent(top.expanded, total)}, {way} {top[f'{side}_name']}"
            if inside > top.expanded:
                within = words.percent(inside, total)
                return f"{lead}; {within} stay within it, and the next largest share, {partner}."
            return f"{lead}; the largest share, {partner}."
        total = words.count((self.unsent or self).flows.expanded.sum(), self.noun)
        if self.between.empty:
            return f"All {total} stay within their area. Make the areas smaller."
        top = self.between.iloc[0]
        return (
            f"Of {total} among {words.count(len(self.areas), 'area')}, the largest flow runs from "
            f"{top.origin_name} to {top.destination_name}: {top.expanded:,.0f}."
        )

    @property
    def notes(self) -> list[str]:
        _, drawn, hidden, within = self.totals.expanded
        return [
            f"Drawn: {words.count(drawn, self.noun)} in {words.count(len(self.drawn), 'flow')}. "
            f"Not drawn: {hidden:,.0f} in other flows, and {within:,.0f} within an area.",
            *left_out(self.rows.only(self.settings.where()), self.noun),
        ]

    @property
    def noun(self) -> str:
        """Without cards or minutes, rides cannot be joined into trips."""
        return "trip" if CARDS.is_met(self.dataset) and MINUTES.is_met(self.dataset) else "ride"

    @lazy
    def rows(self) -> Rows:
        """The trips within every filter but the hours, which are applied in memory."""
        settings, dataset = self.settings, self.dataset
        where = settings.filters.changed(hours=()).where()
        rows = Rows(dataset, where)
        if self.noun == "trip":
            rows = Rows(dataset, where, chained(dataset, settings), "trips")
        if settings.rider_kinds:
            kinds = sql.one_of(settings.kind, settings.rider_kinds)
            rows = rows.of_cards(habits(dataset, settings).only(kinds))
        return settings.of_segment(rows)

    @property
    def has_districts(self) -> bool:
        return not grouping.districts(self.dataset).empty

    @property
    def by_district(self) -> bool:
        return self.settings.use_districts and self.has_districts

    @lazy
    def grouping(self) -> grouping.Grouping:
        if self.by_district:
            return grouping.by_district(self.dataset)
        return grouping.by_radius(self.dataset, self.settings.radius_m)

    @property
    def area(self) -> str | None:
        """The chosen area. When the radius changes, it is the one that now holds that core."""
        asked = self.settings.area
        return asked if asked in self.grouping.areas.index else self.grouping.area_of.get(asked)

    @lazy
    def _area_numbers(self) -> np.ndarray:
        return self.grouping.areas.index.get_indexer(self.grouping.area_of).astype(np.int32)

    def cells(self) -> dict[str, Cells]:
        rows = self.rows.only(f"origin <> destination AND {self.settings.where()}")
        ends = {end: looked_up(end, self.grouping.area_of) for end in ("origin", "destination")}
        return {"flows": Cells("trips", self.noun, ends, rows)}

    @table
    def members(self) -> pd.DataFrame:
        """station, area (its core station, or its district), station_name, area_name."""
        members = self.named(self.grouping.area_of.reset_index(), "station")
        return members.assign(area_name=members.area.map(self.grouping.areas["name"]))

    @table
    def flows(self) -> pd.DataFrame:
        """origin, destination, trips, expanded (weighted to the official totals), origin_name,
        destination_name. Largest first. Trips within an area have it as both ends."""
        found, areas, hours = pairs(self.rows), self.grouping.areas, self.settings.hours
        keep = np.isin(found.hour % 24, hours) if hours else slice(None)
        ends = self._area_numbers[found.origin[keep]], self._area_numbers[found.destination[keep]]
        # A complex number carries both sums through one pass.
        sums = sparse.csr_array(
            (found.trips[keep] + 1j * found.expanded[keep], ends), (len(areas),) * 2
        ).tocoo()
        if not sums.nnz:
            raise CannotAnswer(NO_RIDES_LEFT)
        order = np.argsort(-sums.data.imag, kind="stable")
        a, b, ids, names = sums.row[order], sums.col[order], areas.index.array, areas["name"].array
        return pd.DataFrame({
            "origin": ids.take(a), "destination": ids.take(b),
            "trips": sums.data.real[order].astype(np.int64), "expanded": sums.data.imag[order],
            "origin_name": names.take(a), "destination_name": names.take(b),
        })  # fmt: skip

    @lazy
    def between(self) -> pd.DataFrame:
        return self.flows[self.flows.origin != self.flows.destination]

    def of_area(self, heading: str) -> pd.DataFrame:
        side = "destination" if heading == "arriving" else "origin"
        return self.flows[self.flows[side] == self.area]

    @lazy
    def _in_view(self) -> pd.DataFrame:
        return self.flows if self.area is None else self.of_area(self.settings.heading)

    @lazy
    def drawn(self) -> pd.DataFrame:
        located = self.grouping.areas.dropna(subset="lat").index
        flows = self._in_view.head(20 * self.settings.most_flows + len(self.grouping.areas))
        flows = flows[
            (flows.origin != flows.destination)
            & flows.origin.isin(located)
            & flows.destination.isin(located)
        ]
        return flows.head(self.settings.most_flows)

    @table
    def totals(self) -> pd.DataFrame:
        """part, trips, expanded: `all` is `drawn` on the map, plus `not drawn`, plus `within` an
        area. With an area chosen, they are of its flows."""
        flows, amounts = self._in_view, ["trips", "expanded"]
        whole, drawn = flows[amounts].sum(), self.drawn[amounts].sum()
        within = flows.loc[flows.origin == flows.destination, amounts].sum()
        parts = {
            "all": whole,
            "drawn": drawn,
            "not drawn": whole - drawn - within,
            "within": within,
        }
        return pd.DataFrame(parts).T.astype({"trips": int}).clip(lower=0).reset_index(names="part")

    @table
    def areas(self) -> pd.DataFrame:
        """area, name, lat, lon, stations, leaving, arriving: those with trips, busiest first."""
        ends = {"leaving": "origin", "arriving": "destination"}
        counts = pd.DataFrame(
            {k: self.flows.groupby(v).expanded.sum() for k, v in ends.items()}
        ).fillna(0)
        order = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
        return self.grouping.areas.loc[order].join(counts).reset_index(names="area")

    @property
    def hours_with_trips(self) -> list[int]:
        return np.flatnonzero(np.bincount(pairs(self.rows).hour)).tolist()

    def peak_flow(self) -> float:
        """The largest flow of any one hour: a scale that holds while the hours play."""
        found, count = pairs(self.rows), len(self.grouping.areas)
        a, b = self._area_numbers[found.origin], self._area_numbers[found.destination]
        keep = a != b
        if self.area is not None:
            keep &= (
                b if self.settings.heading == "arriving" else a
            ) == self.grouping.areas.index.get_loc(self.area)
        cells = found.hour[keep].astype(np.int64) * count + a[keep], b[keep]
        return float(
            sparse.csr_array((found.expanded[keep], cells), (40 * count, count)).data.max(initial=1)
        )
