import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.areas import gathering, pairs, rules, wording
from ridelens.analytics.areas.pairs import AMOUNTS
from ridelens.analytics.areas.rules import AS_ITS_FLOW, ENDS
from ridelens.analytics.areas.settings import UNZOOMED, AreaSettings
from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Cited, Sentence, Whole
from ridelens.analytics.model import areas as station_areas
from ridelens.analytics.model import daily, expansion, network
from ridelens.analytics.model.analysis import ONE_DAY, RiderAnalysis
from ridelens.analytics.model.filters import HOURS
from ridelens.analytics.model.habits.kinds import LABELS, habits
from ridelens.analytics.model.names import Subjects
from ridelens.analytics.model.needs import MINUTES
from ridelens.analytics.model.ridership import (
    DECIMALS,
    NO_RIDES_LEFT,
    PAIRS,
    UNPAIRED,
    Rows,
    count,
    left_out,
    looked_up,
)
from ridelens.analytics.model.selection import Selection, Wanted
from ridelens.analytics.model.trips import trip_rows
from ridelens.data import sql, words
from ridelens.data.errors import CannotAnswer

MATRIX_AREAS = 12
MANY_UNPAIRED = 0.25
"""From this share of trips without a second station, the finding itself says so."""


class Areas(RiderAnalysis[AreaSettings]):
    """Stations gathered into areas, and the trips between them."""

    name = "areas"
    title = "Areas and flows"
    settings_class = AreaSettings
    works_from = Wanted(("pairs",))
    main_setting = "radius_m"
    is_estimated = True
    shortcut = ONE_DAY

    @property
    def selection(self) -> Selection:
        if self.settings.rider_kinds:
            return Wanted(("pairs", "cards")).select(self.dataset, self.settings.filters)
        return super().selection

    @property
    def reads_habits(self) -> bool:
        return bool(self.settings.rider_kinds)

    @property
    def finding(self) -> Sentence:
        flows, heading = self.in_view, self.settings.heading
        trips = f"{words.count(flows.as_shown.sum(), self.noun)} {self.mean_day.per}"
        if self.area is None:
            found = wording.largest_flow(self.between, trips, len(self.areas))
            found = Sentence(found, *found.rests_on, *daily.cite("totals", [0]))
        else:
            lead = f"{trips} {wording.WAYS[heading][0]} {station_areas.phrase(self._area_name)}"
            whole = self._total_of(heading), self._total_of(f"{heading}_as_shown")
            found = Sentence(f"{lead}.", *whole)
            if len(flows):
                found = wording.partners(self._shared(flows), lead, heading, whole)
        if self.area is None and flows.empty:
            found = Sentence(f"These filters leave {trips}. Choose other days.")
        every = self._trips(self.settings.hours)
        unpaired = count(every, UNPAIRED)
        if unpaired < MANY_UNPAIRED * (every_trip := unpaired + self.flows.trips.sum()):
            return found
        share = words.percent(unpaired, every_trip)
        text = f"{found} {share} of all {self.noun}s have no second station, and are left out."
        return Sentence(text, *found.rests_on, every.only(UNPAIRED))

    @property
    def reach(self) -> Sentence:
        """How far most of the trips in view go. Empty without coordinates."""
        ways = {"arriving": "come from", "leaving": "go to places"}
        subject = ways[self.settings.heading] if self.area else f"of these {self.noun}s end"
        return wording.reach(self.distances, subject)

    @property
    def notes(self) -> list[Sentence]:
        _, on_map, hidden, within = self.totals.as_shown
        text = (
            f"Of the {self.noun}s {self.mean_day.per}, {words.figure(on_map)} are in the "
            f"{words.count(len(self.mapped), 'largest flow')} between areas, {words.figure(hidden)} in "
            f"other flows, and {words.figure(within)} within an area."
        )
        notes = [
            Sentence(self.mean_day.note),
            Sentence(text if self.has_map else "", *daily.cite("totals", self.totals.index)),
            self.reach,
            *left_out(self._trips(self.settings.hours), self.noun),
            *super().notes,
        ]
        if self.selection.source.kind == "flows":
            text = (
                "These are rides as the table counts them. With no card ids they cannot be joined "
                "into trips, so a rider who leaves the gates to change counts twice."
            )
            notes.append(Sentence(text))
        return list(filter(None, notes))

    @property
    def scope(self) -> dict[str, Sentence]:
        phrases, settings = super().scope, self.settings
        if settings.rider_kinds:
            kinds = words.listing(LABELS[kind].lower() for kind in settings.rider_kinds)
            phrases["rider_kinds"] = Sentence(f"Kinds of rider: {kinds}")
        if self.area is not None:
            phrases["area"] = Sentence(f"Area: {self._area_name}")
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
    def _pairs(self) -> pairs.Pairs:
        """Within every filter but the hours, which are applied in memory."""
        weight = expansion.weight(self.dataset) if self.is_of_rides else "1::DOUBLE"
        return pairs.count(self._trips(hours=()), weight, self.mean_day)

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
    def has_map(self) -> bool:
        return bool(self.areas.lat.notna().any())

    @property
    def has_districts(self) -> bool:
        return not station_areas.districts(self.dataset).empty

    @drawn(WHOLE)
    def by_district(self) -> bool:
        return self.settings.use_districts and self.has_districts

    @property
    def subjects(self) -> Subjects:
        radius_m = None if self.by_district else self.settings.radius_m
        return station_areas.subjects(self.dataset, self.called, radius_m)

    @drawn(WHOLE)
    def grouping(self) -> station_areas.Grouping:
        if self.by_district:
            return station_areas.by_district(self.dataset).called(self.subjects)
        return station_areas.by_radius(self.dataset, self.settings.radius_m).called(self.subjects)

    @property
    def _area_name(self) -> str:
        return self.grouping.areas["name"][self.area]

    @drawn(WHOLE)
    def area(self) -> str | None:
        """The chosen area. When the radius changes, it is the one that now holds that core."""
        asked = self.settings.area
        return asked if asked in self.grouping.areas.index else self.grouping.area_of.get(asked)

    @lazy
    def _area_numbers(self) -> np.ndarray:
        return self.grouping.areas.index.get_indexer(self.grouping.area_of).astype(np.int32)

    def _people(self, rows: Rows, apart: bool, **keys: str) -> pd.DataFrame:
        """`apart` counts those on the days of the mean apart from the rest."""
        return rows.people_by(**keys, **({"is_in_mean": self.mean_day.where} if apart else {}))

    def _people_by(self, apart: bool = False, **ends: str) -> pd.DataFrame:
        """By the area at these ends of a trip."""
        area_of = self.grouping.area_of
        keys = {name: looked_up(end, area_of) for name, end in ends.items()}
        return self._people(self.rows, apart, **keys)

    @property
    def _rows_in_view(self) -> Rows:
        if self.area is None:
            return self.rows
        area_of = self.grouping.area_of
        own = area_of.index[area_of == self.area]
        return self.rows.only(sql.one_of(ENDS[self.settings.heading], own))

    def _people_by_distance(self, apart: bool = False) -> pd.DataFrame:
        return self._people(self._rows_in_view, apart, km=pairs.band_end(self.dataset))

    def _parts(self) -> pd.DataFrame:
        """part: for each flow in view, the two rows of `totals` that it counts in."""
        flows = self._counted
        conditions = [flows.origin == flows.destination, flows.index.isin(self.mapped.index)]
        own = np.select(conditions, ["within", "drawn"], "not drawn")
        return pd.concat(pd.DataFrame({"part": part}, flows.index) for part in ("all", own))

    def _people_in_parts(self, apart: bool = False) -> pd.DataFrame:
        origin, destination = (looked_up(end, self.grouping.area_of) for end in PAIRS)
        on_map = sql.one_of(
            f"{origin} || '|' || {destination}", self.mapped.origin + "|" + self.mapped.destination
        )
        own = f"""CASE WHEN {origin} = {destination} THEN 'within'
                       WHEN {on_map} THEN 'drawn' ELSE 'not drawn' END"""
        return self._people(self._rows_in_view, apart, part=f"unnest(['all', {own}])")

    def _total_of(self, column: str) -> Cited:
        return Cited(f"areas.{column}", self.areas.index[self.areas.area == self.area])

    @table(WHOLE)
    def members(self) -> pd.DataFrame:
        """station, area (its core station, or its district), station_name, area_name."""
        members = self.named(self.grouping.area_of.reset_index(), "station")
        return members.assign(area_name=members.area.map(self.grouping.areas["name"]))

    @property
    def _within_hours(self) -> np.ndarray:
        """Of the `_pairs`."""
        return self._pairs.within(self.settings.hours)

    @table(*rules.FLOWS)
    def flows(self) -> pd.DataFrame:
        """origin, destination, trips (over all days), expanded (weighted to the official totals),
        as_shown (expanded, on the day that the page names), origin_name, destination_name. Largest
        `expanded` first. Trips within an area have it as both ends."""
        found = pairs.between_areas(self._pairs, self._area_numbers, self.settings.hours)
        if found.empty:
            raise CannotAnswer(NO_RIDES_LEFT)
        ids, names = self.grouping.areas.index.array, self.grouping.areas["name"].array
        return found.assign(
            **{end: ids.take(found[end]) for end in PAIRS},
            **{f"{end}_name": names.take(found[end]) for end in PAIRS},
            as_shown=found.as_shown.round(DECIMALS),
        )

    @lazy
    def _ranked(self) -> pd.DataFrame:
        """The flows of the mean day, largest first."""
        flows = self.flows[self.flows.as_shown > 0]
        return flows.sort_values("as_shown", ascending=False, kind="stable")

    @drawn(*AS_ITS_FLOW)
    def between(self) -> pd.DataFrame:
        return self._ranked[self._ranked.origin != self._ranked.destination]

    def of_area(self, heading: str) -> pd.DataFrame:
        return self._ranked[self._ranked[ENDS[heading]] == self.area]

    @drawn(*AS_ITS_FLOW, optional=True)
    def in_view(self) -> pd.DataFrame:
        return self._ranked if self.area is None else self.of_area(self.settings.heading)

    @drawn(*AS_ITS_FLOW)
    def mapped(self) -> pd.DataFrame:
        """The `most_flows` largest between two areas that have coordinates."""
        located = self.grouping.areas.dropna(subset="lat").index
        flows = self.in_view.head(20 * self.settings.most_flows + len(self.grouping.areas))
        flows = flows[
            (flows.origin != flows.destination)
            & flows.origin.isin(located)
            & flows.destination.isin(located)
        ]
        return flows.head(self.settings.most_flows)

    @property
    def _counted(self) -> pd.DataFrame:
        """`in_view`, and the flows that only other days have."""
        flows = self.flows
        return (
            flows if self.area is None else flows[flows[ENDS[self.settings.heading]] == self.area]
        )

    @table(*rules.TOTALS)
    def totals(self) -> pd.DataFrame:
        """part, trips, expanded, as_shown: `all` is `drawn` (the `most_flows` largest flows), plus
        `not drawn` (the others), plus `within` an area. With an area chosen, they are of its flows."""
        flows = self._counted
        whole, on_map = flows[AMOUNTS].sum(), self.mapped[AMOUNTS].sum()
        within = flows.loc[flows.origin == flows.destination, AMOUNTS].sum()
        parts = {
            "all": whole,
            "drawn": on_map,
            "not drawn": whole - on_map - within,
            "within": within,
        }
        totals = pd.DataFrame(parts).T.round({"trips": DECIMALS, "as_shown": DECIMALS})
        return totals.clip(lower=0).astype({"trips": flows.trips.dtype}).reset_index(names="part")

    @table(*rules.of_areas("leaving"), *rules.of_areas("arriving"), optional=True)
    def areas(self) -> pd.DataFrame:
        """area, name, lat, lon, stations, leaving and arriving (expanded, over all days),
        leaving_as_shown, arriving_as_shown: those with trips, busiest first."""
        counts = pd.DataFrame({
            f"{heading}{suffix}": self.flows.groupby(end)[amount].sum()
            for suffix, amount in (("", "expanded"), ("_as_shown", "as_shown"))
            for heading, end in ENDS.items()
        }).fillna(0)  # fmt: skip
        order = (counts.leaving + counts.arriving).sort_values(ascending=False, kind="stable").index
        return self.grouping.areas.loc[order].join(counts).reset_index(names="area")

    @table(*rules.DISTANCES)
    def distances(self) -> pd.DataFrame:
        """km (where the band ends), trips, as_shown, share (of as_shown): by the straight distance
        between a trip's two stations, where both have coordinates. With an area chosen, they are
        of its flows."""
        found, keep = self._pairs, self._within_hours & self._in_chosen_area
        band, size = pairs.bands(self.dataset, found)[keep], len(pairs.BANDS_KM)
        sums = {
            amount: np.bincount(band, getattr(found, amount)[keep], size)[:size].round(DECIMALS)
            for amount in ("trips", "as_shown")
        }
        rows = pd.DataFrame({"km": pairs.BANDS_KM, **sums}).astype({"trips": found.trips.dtype})
        rows = rows[rows.trips > 0].reset_index(drop=True)
        return rows.assign(share=rows.as_shown / (rows.as_shown.sum() or 1))

    @drawn(WHOLE)
    def has_distances(self) -> bool:
        return bool(self.distances.as_shown.any())

    @staticmethod
    def _shared(flows: pd.DataFrame) -> pd.DataFrame:
        return flows.assign(share=flows.as_shown / flows.as_shown.sum())

    @drawn(Whole(lambda r: r._total_of("arriving_as_shown")), *AS_ITS_FLOW)
    def origins(self) -> pd.DataFrame:
        """The flows into the chosen area, each with its `share` of them."""
        return self._shared(self.of_area("arriving"))

    @drawn(Whole(lambda r: r._total_of("leaving_as_shown")), *AS_ITS_FLOW)
    def destinations(self) -> pd.DataFrame:
        """The flows out of the chosen area, each with its `share` of them."""
        return self._shared(self.of_area("leaving"))

    @drawn(WHOLE)
    def matrix_areas(self) -> pd.Index:
        busiest = self.areas.area.head(MATRIX_AREAS)
        among = self.flows[self.flows.origin.isin(busiest) & self.flows.destination.isin(busiest)]
        return network.traffic(among, "as_shown").nlargest(MATRIX_AREAS).index

    @drawn(WHOLE)
    def areas_all_day(self) -> pd.DataFrame:
        """name, lat, lon, stations; by area, busiest first. They hold still while the hours play."""
        every = self.with_settings(hours=(), area=None, **UNZOOMED).areas
        return every.set_index("area")[["name", "lat", "lon", "stations"]]

    @lazy
    def hours_with_trips(self) -> list[int]:
        return np.flatnonzero(np.bincount(self._pairs.hour)[:HOURS]).tolist()

    @drawn(WHOLE)
    def gathering(self) -> gathering.Gathering:
        whole = gathering.home(self.dataset.whole)
        return gathering.gather(self.areas_all_day, whole, self.settings.map_zoom, self.area)

    @drawn(WHOLE)
    def circled_end(self) -> str:
        """The end of a trip whose circle holds it."""
        return "destination" if self.area and self.settings.heading == "leaving" else "origin"

    @property
    def _place_of_station(self) -> pd.Series:
        return self.grouping.area_of.map(self.gathering.place_of)

    def _places_of_flows(self) -> pd.DataFrame:
        """For each flow in view, the row of `gathered` that it counts in."""
        flows = self._counted if self.gathering.within_m else self._counted[:0]
        return pd.DataFrame({end: flows[end].map(self.gathering.place_of) for end in PAIRS})

    def _people_by_place(self, **ends: str) -> pd.DataFrame:
        keys = {name: looked_up(end, self._place_of_station.dropna()) for name, end in ends.items()}
        return self._people(self._rows_in_view, True, **keys)

    def _between_places(self, keep: np.ndarray, by_hour: bool = False) -> pd.DataFrame:
        """as_shown of these of the `_pairs` that are in view, by the numbers of their places."""
        found, places = self._pairs, self.gathering.places.index
        number = places.get_indexer(self._place_of_station).astype(np.int32)
        keep = keep & self._in_chosen_area
        origin, destination = number[found.origin[keep]], number[found.destination[keep]]
        if by_hour:
            origin += len(places) * found.hour[keep].astype(np.int32)
        shape = len(places) * (HOURS + 1), len(places)
        sums = sparse.csr_array((found.as_shown[keep], (origin, destination)), shape).tocoo()
        hour, origin = np.divmod(sums.row, len(places))
        ends = {"hour": hour, "origin": origin, "destination": sums.col}
        return pd.DataFrame({**ends, "as_shown": sums.data.round(DECIMALS)})

    @property
    def _in_chosen_area(self) -> np.ndarray | bool:
        """Of the `_pairs`."""
        if self.area is None:
            return True
        at = self._area_numbers[getattr(self._pairs, ENDS[self.settings.heading])]
        return at == self.grouping.areas.index.get_loc(self.area)

    @drawn(rules.GATHERED, optional=True)
    def gathered(self) -> pd.DataFrame:
        """origin, destination, as_shown: the flows in view, between the places of the map and within
        each. Largest first. Empty if every area is a place of its own."""
        if not self.gathering.within_m:
            return self.in_view[:0][[*PAIRS, "as_shown"]]
        rows, places = self._between_places(self._within_hours), self.gathering.places.index
        rows = rows.sort_values("as_shown", ascending=False, kind="stable", ignore_index=True)
        return rows.drop(columns="hour").assign(**{end: places.take(rows[end]) for end in PAIRS})

    @drawn(rules.CIRCLES, optional=True)
    def circles(self) -> pd.DataFrame:
        """place, as_shown: every trip in view is in one."""
        sums = self.gathered.groupby(self.circled_end).as_shown.sum().round(DECIMALS)
        return sums.reset_index().rename(columns={self.circled_end: "place"})

    @drawn(WHOLE)
    def peaks(self) -> tuple[float, float]:
        """The largest flow and circle of any one hour: scales that hold while the hours play."""
        rows = self._between_places(np.ones(len(self._pairs.hour), bool), by_hour=True)
        flows = rows.as_shown[rows.origin != rows.destination]
        circles = rows.groupby(["hour", self.circled_end]).as_shown.sum()
        return float(flows.to_numpy().max(initial=1e-6)), float(
            circles.to_numpy().max(initial=1e-6)
        )
