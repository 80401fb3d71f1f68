from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import (
    WHOLE,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.model import expansion, network
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.areas import AreaSize, Grouping, by_district, by_radius, districts
from ridelens.analytics.model.filters import HOURS
from ridelens.analytics.model.habits.kinds import LABELS, RegularitySettings, RiderKind, habits
from ridelens.analytics.model.needs import MINUTES
from ridelens.analytics.model.ridership import (
    DECIMALS,
    NO_RIDES_LEFT,
    PAIRS,
    Rows,
    left_out,
    looked_up,
)
from ridelens.analytics.model.segments.filter import SegmentFilter
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.analytics.model.trips import trip_rows
from ridelens.data import sql, words
from ridelens.data.errors import CannotAnswer
from ridelens.data.settings import setting

MATRIX_AREAS = 12


class AreaSettings(SegmentFilter, AreaSize, RegularitySettings):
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
    """Trips by hour and pair of stations, which are rows of the dataset's stations. The hour is
    HOURS where it is not known."""

    hour: np.ndarray
    origin: np.ndarray
    destination: np.ndarray
    trips: np.ndarray
    expanded: np.ndarray


@cached
def pairs(rows: Rows, weight: str) -> Pairs:
    """`weight` is SQL for what a trip is expanded by."""
    counted = rows.tallied(*PAIRS)
    found = counted.scan(f"""
        WITH numbered AS (
            SELECT station, (row_number() OVER (ORDER BY station) - 1)::INTEGER AS number FROM stations)
        SELECT hour, a.number AS origin, b.number AS destination, trips, expanded
        FROM (SELECT coalesce(hour, {HOURS})::TINYINT AS hour, origin, destination,
                     {rows.summed()} AS trips, sum(n * {weight}) AS expanded
              FROM {counted.sql()} WHERE origin <> destination GROUP BY ALL)
        JOIN numbered a ON a.station = origin JOIN numbered b ON b.station = destination""")
    return Pairs(*(found[column].to_numpy() for column in found))


class Areas(RiderAnalysis[AreaSettings]):
    """Stations gathered into areas, and the trips between them."""

    name = "areas"
    title = "Areas and flows"
    settings_class = AreaSettings
    works_from = Wanted(("pairs",))

    @property
    def selection(self) -> Selection:
        if self.settings.rider_kinds:
            return Wanted(("pairs", "cards")).select(self.dataset, self.settings.filters)
        return super().selection

    @property
    def finding(self) -> Sentence:
        if self.area is not None:
            return self._finding_for(self.grouping.areas["name"][self.area])
        total = self._so_many(self.flows.expanded.sum())
        if self.between.empty:
            return Sentence(f"All {total} stay within their area. Make the areas smaller.")
        top = self.between.iloc[0]
        return Sentence(
            f"Of {total} among {words.count(len(self.areas), 'area')}, the largest flow runs from "
            f"{top.origin_name} to {top.destination_name}: {top.expanded:,.0f}.",
            Cited("flows", [top.name]),
        )

    def _so_many(self, trips: float) -> str:
        is_mean = self.selection.source.grain == "typical"
        return words.count(trips, self.noun) + (f" a {self.selection.day}" if is_mean else "")

    def _finding_for(self, name: str) -> Sentence:
        verb, side, way = ("arrive in", "origin", "come from")
        if self.settings.heading == "leaving":
            verb, side, way = ("leave", "destination", "go to")
        own, whole = self._in_view, self._total_of(self.settings.heading)
        if own.empty:
            return Sentence(f"No {self.noun}s {verb} {name} with these filters.")
        total, is_within = own.expanded.sum(), own.origin == own.destination
        lead = f"{self._so_many(total)} {verb} {name}"
        if is_within.all():
            return Sentence(f"{lead}, all within the area.", whole, Cited("flows", own.index))
        top, inside = own[~is_within].iloc[0], own.expanded[is_within].sum()
        partner = f"{words.percent(top.expanded, total)}, {way} {top[f'{side}_name']}"
        if inside > top.expanded:
            within = words.percent(inside, total)
            text = f"{lead}; {within} stay within it, and the next largest share, {partner}."
            return Sentence(text, whole, Cited("flows", [top.name, *own.index[is_within]]))
        return Sentence(f"{lead}; the largest share, {partner}.", whole, Cited("flows", [top.name]))

    @property
    def notes(self) -> list[Sentence]:
        _, on_map, hidden, within = self.totals.expanded
        text = (
            f"Drawn: {words.count(on_map, self.noun)} in {words.count(len(self.mapped), 'flow')}. "
            f"Not drawn: {hidden:,.0f} in other flows, and {within:,.0f} within an area."
        )
        notes = [
            Sentence(text, Cited("totals", self.totals.index)),
            *left_out(self._trips(self.settings.hours), self.noun),
            *super().notes,
        ]
        if self.selection.source.kind == "flows":
            text = (
                "These are rides as the table counts them. With no card ids they cannot be joined "
                "into trips, so a rider who leaves the gates to change counts twice."
            )
            notes.append(Sentence(text))
        return notes

    @property
    def scope(self) -> dict[str, Sentence]:
        phrases, settings = super().scope, self.settings
        if settings.rider_kinds:
            kinds = words.listing(LABELS[kind].lower() for kind in settings.rider_kinds)
            phrases["rider_kinds"] = Sentence(f"Kinds of rider: {kinds}")
        if self.area is not None:
            phrases["area"] = Sentence(f"Area: {self.grouping.areas['name'][self.area]}")
        return phrases

    @drawn(WHOLE)
    def noun(self) -> str:
        """Without cards or minutes, rides cannot be joined into trips."""
        has_cards = "cards" in self.selection.source.has
        return "trip" if has_cards and MINUTES.is_met(self.dataset) else "ride"

    @property
    def rows(self) -> Rows:
        return self._trips(self.settings.hours).only("origin <> destination")

    @property
    def _pairs(self) -> Pairs:
        """Within every filter but the hours, which are applied in memory."""
        weight = expansion.weight(self.dataset) if self.is_of_rides else "1::DOUBLE"
        return pairs(self._trips(hours=()), weight)

    def _trips(self, hours: tuple[int, ...]) -> Rows:
        settings, dataset = self.settings, self.dataset
        rows = self.selection.changed(hours=hours).rows
        if self.noun == "trip":
            rows = trip_rows(dataset, settings.changed(hours=hours))
        if settings.rider_kinds:
            kinds = sql.one_of(settings.kind, settings.rider_kinds)
            rows = rows.of_cards(habits(dataset, settings).only(kinds))
        return settings.of_segment(rows)

    @property
    def has_districts(self) -> bool:
        return not districts(self.dataset).empty

    @drawn(WHOLE)
    def by_district(self) -> bool:
        return self.settings.use_districts and self.has_districts

    @drawn(WHOLE)
    def grouping(self) -> Grouping:
        if self.by_district:
            return by_district(self.dataset)
        return by_radius(self.dataset, self.settings.radius_m)

    @drawn(WHOLE)
    def area(self) -> str | None:
        """The chosen area. When the radius changes, it is the one that now holds that core."""
        asked = self.settings.area
        return asked if asked in self.grouping.areas.index else self.grouping.area_of.get(asked)

    @lazy
    def _area_numbers(self) -> np.ndarray:
        return self.grouping.areas.index.get_indexer(self.grouping.area_of).astype(np.int32)

    def _people_by(self, **ends: str) -> pd.DataFrame:
        """By the area at these ends of a trip."""
        area_of = self.grouping.area_of
        return self.rows.people_by(**{name: looked_up(end, area_of) for name, end in ends.items()})

    def _parts(self) -> pd.DataFrame:
        """part: for each flow in view, the two rows of `totals` that it counts in."""
        flows = self._in_view
        conditions = [flows.origin == flows.destination, flows.index.isin(self.mapped.index)]
        own = np.select(conditions, ["within", "drawn"], "not drawn")
        return pd.concat(pd.DataFrame({"part": part}, flows.index) for part in ("all", own))

    def _people_in_parts(self) -> pd.DataFrame:
        origin, destination = (looked_up(end, self.grouping.area_of) for end in PAIRS)
        rows, end = self.rows, destination if self.settings.heading == "arriving" else origin
        if self.area is not None:
            rows = rows.only(sql.one_of(end, [self.area]))
        on_map = sql.one_of(
            f"{origin} || '|' || {destination}", self.mapped.origin + "|" + self.mapped.destination
        )
        own = f"""CASE WHEN {origin} = {destination} THEN 'within'
                       WHEN {on_map} THEN 'drawn' ELSE 'not drawn' END"""
        return rows.people_by(part=f"unnest(['all', {own}])")

    def _total_of(self, heading: str) -> Cited:
        return Cited(f"areas.{heading}", self.areas.index[self.areas.area == self.area])

    @table(WHOLE)
    def members(self) -> pd.DataFrame:
        """station, area (its core station, or its district), station_name, area_name."""
        members = self.named(self.grouping.area_of.reset_index(), "station")
        return members.assign(area_name=members.area.map(self.grouping.areas["name"]))

    @table(
        Cells(
            "flows",
            PAIRS,
            "trips",
            lambda r: r._people_by(origin="origin", destination="destination"),
            totals=(
                Total(("origin",), "areas.leaving", ("area",)),
                Total(("destination",), "areas.arriving", ("area",)),
                Total(lambda r: r._parts(), "totals"),
            ),
            anonymous=True,
        )
    )
    def flows(self) -> pd.DataFrame:
        """origin, destination, trips, expanded (weighted to the official totals), origin_name,
        destination_name. Largest first. Trips within an area have it as both ends."""
        found, areas = self._pairs, self.grouping.areas
        keep = (
            np.append(self.settings.keeps_hours(range(HOURS)), False)[found.hour]
            if self.settings.hours
            else slice(None)
        )
        ends = self._area_numbers[found.origin[keep]], self._area_numbers[found.destination[keep]]
        trips, expanded = (
            sparse.csr_array((amount[keep], ends), (len(areas),) * 2).tocoo()
            for amount in (found.trips, found.expanded)
        )
        if not trips.nnz:
            raise CannotAnswer(NO_RIDES_LEFT)
        order = np.argsort(-expanded.data, kind="stable")
        a, b, ids, names = (
            trips.row[order],
            trips.col[order],
            areas.index.array,
            areas["name"].array,
        )
        return pd.DataFrame({
            "origin": ids.take(a), "destination": ids.take(b),
            "trips": trips.data[order], "expanded": expanded.data[order],
            "origin_name": names.take(a), "destination_name": names.take(b),
        })  # fmt: skip

    @drawn(Follows("flows", PAIRS))
    def between(self) -> pd.DataFrame:
        return self.flows[self.flows.origin != self.flows.destination]

    def of_area(self, heading: str) -> pd.DataFrame:
        side = "destination" if heading == "arriving" else "origin"
        return self.flows[self.flows[side] == self.area]

    @property
    def _in_view(self) -> pd.DataFrame:
        return self.flows if self.area is None else self.of_area(self.settings.heading)

    @drawn(Follows("flows", PAIRS))
    def mapped(self) -> pd.DataFrame:
        """The flows that the map shows."""
        located = self.grouping.areas.dropna(subset="lat").index
        flows = self._in_view.head(20 * self.settings.most_flows + len(self.grouping.areas))
        flows = flows[
            (flows.origin != flows.destination)
            & flows.origin.isin(located)
            & flows.destination.isin(located)
        ]
        return flows.head(self.settings.most_flows)

    @table(Cells("totals", ("part",), "trips", lambda r: r._people_in_parts(), totals=()))
    def totals(self) -> pd.DataFrame:
        """part, trips, expanded: `all` is `drawn` on the map, plus `not drawn`, plus `within` an
        area. With an area chosen, they are of its flows."""
        flows, amounts = self._in_view, ["trips", "expanded"]
        whole, on_map = flows[amounts].sum(), self.mapped[amounts].sum()
        within = flows.loc[flows.origin == flows.destination, amounts].sum()
        parts = {
            "all": whole,
            "drawn": on_map,
            "not drawn": whole - on_map - within,
            "within": within,
        }
        totals = pd.DataFrame(parts).T.round({"trips": DECIMALS}).clip(lower=0)
        return totals.astype({"trips": flows.trips.dtype}).reset_index(names="part")

    @table(
        Cells(
            "totals of those leaving an area",
            ("area",),
            "leaving",
            lambda r: r._people_by(area="origin"),
            columns=("leaving",),
        ),
        Cells(
            "totals of those arriving in an area",
            ("area",),
            "arriving",
            lambda r: r._people_by(area="destination"),
            columns=("arriving",),
        ),
        optional=True,
    )
    def areas(self) -> pd.DataFrame:
        """area, name, lat, lon, stations, leaving, arriving: those with trips, busiest first."""
        ends = {"leaving": "origin", "arriving": "destination"}
        counts = pd.DataFrame(
            {k: self.flows.groupby(v).expanded.sum() for k, v in ends.items()}
        ).fillna(0)
        order = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
        return self.grouping.areas.loc[order].join(counts).reset_index(names="area")

    @drawn(Whole(lambda r: r._total_of("arriving")), Follows("flows", PAIRS))
    def origins(self) -> pd.DataFrame:
        """The flows into the chosen area, each with its `share` of them."""
        return self.of_area("arriving").assign(share=lambda own: own.expanded / own.expanded.sum())

    @drawn(Whole(lambda r: r._total_of("leaving")), Follows("flows", PAIRS))
    def destinations(self) -> pd.DataFrame:
        """The flows out of the chosen area, each with its `share` of them."""
        return self.of_area("leaving").assign(share=lambda own: own.expanded / own.expanded.sum())

    @drawn(WHOLE)
    def matrix_areas(self) -> pd.Index:
        busiest = self.areas.area.head(MATRIX_AREAS)
        among = self.flows[self.flows.origin.isin(busiest) & self.flows.destination.isin(busiest)]
        return network.traffic(among, "expanded").nlargest(MATRIX_AREAS).index

    @drawn(WHOLE)
    def areas_all_day(self) -> pd.DataFrame:
        """name, lat, lon, stations; by area, busiest first. They hold still while the hours play."""
        every = self.with_settings(hours=(), area=None).areas
        return every.set_index("area").drop(columns=["leaving", "arriving"])

    @drawn(WHOLE)
    def mapped_all_day(self) -> set[str]:
        """The areas at either end of a flow that the map of the whole day shows."""
        flows = self.with_settings(hours=()).mapped
        return {*flows.origin, *flows.destination}

    @property
    def hours_with_trips(self) -> list[int]:
        return np.flatnonzero(np.bincount(self._pairs.hour)[:HOURS]).tolist()

    @drawn(WHOLE)
    def peak_flow(self) -> float:
        """The largest flow of any one hour: a scale that holds while the hours play."""
        found, count = self._pairs, len(self.grouping.areas)
        a, b = self._area_numbers[found.origin], self._area_numbers[found.destination]
        keep = a != b
        if self.area is not None:
            keep &= (
                b if self.settings.heading == "arriving" else a
            ) == self.grouping.areas.index.get_loc(self.area)
        cells = found.hour[keep].astype(np.int64) * count + a[keep], b[keep]
        return float(
            sparse.csr_array((found.expanded[keep], cells), ((HOURS + 1) * count, count)).data.max(
                initial=1
            )
        )
