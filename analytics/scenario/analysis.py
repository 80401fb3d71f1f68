from functools import cached_property

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence, Whole
from ridelens.analytics.model.analysis import ONE_DAY
from ridelens.analytics.model.loads import closure
from ridelens.analytics.model.loads.against_service import AgainstService, follows_loads
from ridelens.analytics.model.loads.load_factors import CELL
from ridelens.analytics.model.loads.routed import Routed
from ridelens.analytics.model.network import stations
from ridelens.analytics.model.service import coverage
from ridelens.analytics.scenario import demand, people, today, wording
from ridelens.analytics.scenario.outcome import Outcome, vehicles_needed, with_changes
from ridelens.analytics.scenario.settings import Kind, ScenarioSettings
from ridelens.analytics.scenario.today import Numbers, Today
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError

MAIN = {"needed": "load_limit", "vehicles": "more_vehicles", "closure": "next_door"}
OF_SERVICE = tuple(f"vehicle_hours_{side}" for side in ("before", "after", "change"))


def _borne_by(noun: str, key: str, *labels: str) -> Cells:
    return Cells(noun, (key,), "boardings_before", lambda r: r._behind(key), labels=labels)


class Scenario(AgainstService[ScenarioSettings]):
    """What a change of service would do to crowding, waiting and cost, and who would bear it."""

    name = "scenario"
    title = "What if"
    settings_class = ScenarioSettings
    main_setting = "load_limit"
    is_estimated = True
    shortcut = ONE_DAY

    @property
    def main_slider(self) -> str:
        return MAIN[self.kind]

    @drawn(WHOLE)
    def kind(self) -> Kind:
        return self.settings.kind

    @property
    def today(self) -> Today:
        source = self.selection.source
        if not self.has_hours:
            raise CannotAnswer(
                f"A scenario needs hours, and the {source.name} have none. Load station "
                "counts by hour beside "
                "them, from which hours can be estimated."
            )
        if self.is_counted and (
            partly := set(coverage.partly_counted(self.selection)) & set(self.served.line)
        ):
            lines = words.listing(map(self.called.line_phrase, sorted(partly)))
            raise CannotAnswer(
                f"Only some trips were counted on {lines}, so the riders there are not known. Choose other "
                "lines under Filters."
            )
        return today.today(self.carried, self.settings.lines)

    @lazy
    def growth(self) -> tuple[float, str]:
        weeks = self.settings.weeks_ahead
        return demand.growth(self.dataset, self.carried.selection, weeks) if weeks else (1.0, "")

    @drawn(WHOLE)
    def line(self) -> str:
        """The chosen one, or else the fullest."""
        hours = self.today.line_hours
        if (asked := self.settings.load_line) is None:
            return hours.line[
                (hours.load_factor if self.has_places else hours.per_vehicle).idxmax()
            ]
        for line in hours.line.unique():
            if asked in (line, self.called.line(line)):
                return line
        raise CannotAnswer(
            f"There is no line {asked} with both riders and vehicles. Choose another."
        )

    @drawn(WHOLE)
    def closed(self) -> tuple[str, ...]:
        """The ids of the closed station, the one that was asked for first. By default, it is the station with
        the fewest boardings, of those that have any."""
        known, asked = stations(self.dataset), self.settings.closed_station
        if asked is None:
            asked = self.open_stations.boardings.idxmin()
        elif asked not in known.index:
            if (named := known.index[known["name"].str.casefold() == asked.casefold()]).empty:
                raise InputError(f"This dataset has no station {asked}.")
            asked = named[0]
            if not set(named) <= set(closure.whole_place(self.dataset, asked)):
                raise InputError(
                    f"Several stations have that name. Give one's id: {words.listing(named, joint='or')}."
                )
        return closure.whole_place(self.dataset, asked)

    @property
    def open_stations(self) -> pd.DataFrame:
        """Those that could be closed."""
        known = stations(self.dataset)
        return known[
            known.index.isin(self.today.boarded.by_cell.station.cat.categories)
            & (known.boardings > 0)
        ]

    @property
    def picks(self) -> dict[str, Sentence]:
        asked = self.settings.closed_station
        return (
            {"closed_station": Sentence(stations(self.dataset)["name"].get(asked, asked))}
            if asked
            else {}
        )

    def _needed(self, riders: pd.Series, places: pd.Series, least: int = 0) -> Numbers:
        target = self.settings.load_limit / 100
        return vehicles_needed(
            self.growth[0] * riders.to_numpy(float), places.to_numpy(), target, least
        )

    def _runs_after(self) -> Numbers:
        """By line and hour."""
        hours, asked = self.today.line_hours, self.settings
        runs = hours.vehicles.to_numpy(float)
        if self.kind == "needed":
            if not self.has_places:
                raise CannotAnswer(
                    "The vehicles needed follow from their places, which are not known yet."
                )
            needed = self._needed(hours.riders, hours.places, asked.least_vehicles)
            needed = needed if asked.also_cut else np.maximum(needed, runs)
            return np.where((runs > 0) & ~np.isnan(needed), needed, runs)
        if self.kind == "closure":
            return runs
        return np.where(
            self._chosen_hours() & (runs > 0), (runs + asked.more_vehicles).clip(0), runs
        )

    def _chosen_hours(self) -> np.ndarray:
        hours, asked = self.today.line_hours, self.settings.changed_hours or range(24)
        return ((hours.line == self.line) & (hours.hour % 24).isin(asked)).to_numpy(bool)

    @cached_property
    def outcome(self) -> Outcome:
        """A stretch with fewer vehicles than its line's busiest, such as a branch, gets its share of the
        change. Where vehicles are sized to demand, no stretch gets fewer than it needs."""
        now, growth = self.today, self.growth[0]
        cells, runs = now.cells, now.line_hours.vehicles.to_numpy(float)
        before, line_hour = cells.vehicles.to_numpy(float), cells.line_hour.to_numpy()
        share = (before / np.maximum(runs, 1e-9)[line_hour]).clip(max=1)
        vehicles = (before + (self._runs_after() - runs)[line_hour] * share).clip(0)
        if self.kind == "needed":
            is_over = (
                growth * cells.riders.to_numpy() > self.limit * vehicles * cells.places.to_numpy()
            )
            vehicles = np.where(
                is_over & (vehicles > 0), self._needed(cells.riders, cells.places), vehicles
            )
        if self.kind != "closure":
            return Outcome(now, growth, self.limit, vehicles)
        if not isinstance(self.carried, Routed):
            raise CannotAnswer(
                "Counts on vehicles do not say where a station's riders go, so none can be closed."
            )
        theirs = today.closure(self.carried, self.settings.lines, self.closed)
        return Outcome(now, growth, self.limit, vehicles, theirs, self.settings.next_door / 100)

    @property
    def finding(self) -> Sentence:
        totals, per = self.totals.iloc[0], self.mean_day.per
        if self.kind == "closure":
            known = stations(self.dataset)["name"]
            doors = closure.next_door(self.dataset.whole, self.closed).drop_duplicates("line").other
            text = wording.of_closure(
                known[self.closed[0]], list(known[doors].unique()), totals, per
            )
            return Sentence(text, self._touched())
        if self.kind == "vehicles":
            start = self.dataset.rules.day_start
            hours = words.hour_spans(
                (hour - start) % 24 + start for hour in self.settings.changed_hours
            )
            text = wording.of_vehicles(
                self.settings.more_vehicles, self.called.line_phrase(self.line), hours, totals, per
            )
            return Sentence(text, self._touched())
        short = self.needed[self.needed.needed > self.needed.runs + 1e-6]
        short = short[short.load_factor_before > self.limit].nlargest(1, "riders")
        lacking = [(self.called.line_phrase(row.line), row) for row in short.itertuples()]
        text = wording.of_needs(self.settings, lacking, totals, per, self.are_hours_estimated)
        return Sentence(text, Cited("needed", short.index), self._touched())

    @property
    def notes(self) -> list[Sentence]:
        said = wording.assumptions(self.kind, self.settings, self.growth)
        if not self.selection.source.lines and self.kind != "closure":
            said.append(
                "Where lines share a stretch, some riders would change lines, so the change is overstated."
            )
        if self.is_counted:
            said.append("The counted trips are taken to be all that run, at even headways.")
        if len(untimed := self.lines.line[self.lines.vehicle_hours_before.isna()]):
            said.append(
                f"Vehicle-hours and costs leave out {self._listed(untimed)}, whose run time is not known."
            )
        return [*map(Sentence, said), *super().notes]

    def _compared(self, rows: pd.DataFrame, of_service: dict[str, Numbers]) -> pd.DataFrame:
        rows = with_changes(rows.assign(**of_service))
        return rows.assign(
            cost_change=rows.vehicle_hours_change * (self.settings.hourly_cost or np.nan)
        )

    @table(Whole(lambda r: r._touched()))
    def totals(self) -> pd.DataFrame:
        """One row, with the columns of `lines`: for the chosen line and hours if that runs more or fewer, and
        otherwise for all."""
        outcome = self.outcome
        own = self._chosen_hours()[self.today.cells.line_hour] | (self.kind != "vehicles")
        of_service = {
            name: each[1:] for name, each in outcome.of_service(own.astype(int), 2).items()
        }
        return self._compared(outcome.of_riders(own), of_service)

    @table(_borne_by("lines", "line", *OF_SERVICE, "cost_change"))
    def lines(self) -> pd.DataFrame:
        """line; boardings, rides (that begin), crowded (those who board a vehicle that leaves over the
        target), load_factor (the highest), vehicle_hours and wait_minutes (mean), each as _before,
        _after and _change; riders_affected, wait_hours_change (of all riders), cost_change. All are for
        the day that the page names."""
        outcome, hours = self.outcome, self.today.line_hours
        line, names = pd.factorize(hours.line)
        of_service = outcome.of_service(line[self.today.cells.line_hour], len(names))
        rows = (
            outcome.of_riders("line")
            .reindex(names)
            .fillna({"boardings_before": 0, "boardings_after": 0})
        )
        return self._compared(rows, of_service).rename_axis("line").reset_index()

    def _borne(self, key: str) -> pd.DataFrame:
        rows = (
            with_changes(self.outcome.of_riders(key))
            .rename_axis(key)
            .reset_index()
            .astype({key: "str"})
        )
        return rows.sort_values(
            "riders_affected", ascending=False, kind="stable", ignore_index=True
        )

    @table(_borne_by("stations", "station"))
    def stations(self) -> pd.DataFrame:
        """station (of boarding), the columns of `lines` that count riders, and the station's name. Most
        riders affected first."""
        return self.named(self._borne("station"), "station")

    @table(_borne_by("fare types", "rider_type"))
    def fare_types(self) -> pd.DataFrame:
        """rider_type, and the columns of `stations`."""
        return self._borne("rider_type")

    @table(_borne_by("districts", "district"))
    def districts(self) -> pd.DataFrame:
        """district (where riders board: of the loaded districts, or else the zone in the station list),
        and the columns of `stations`."""
        return self._borne("district")

    @table(follows_loads("runs"))
    def needed(self) -> pd.DataFrame:
        """line, hour, origin, destination (the stretch with the most riders), riders, runs (its vehicles
        today), needed (for the target), after (in this scenario), load_factor_before, load_factor_after (the
        highest)."""
        hours, outcome = self.today.line_hours, self.outcome
        highest = outcome.of_service(self.today.cells.line_hour.to_numpy(), len(hours))
        rows = hours[CELL].assign(
            riders=self.growth[0] * hours.riders,
            runs=hours.vehicles,
            needed=self._needed(hours.riders, hours.places, self.settings.least_vehicles),
            after=self._runs_after(),
            **{name: own for name, own in highest.items() if name.startswith("load_factor")},
        )
        return rows[rows.runs > 0].reset_index(drop=True)

    @drawn(follows_loads("runs"))
    def of_line(self) -> pd.DataFrame:
        return self.needed[self.needed.line == self.line]

    @drawn(Follows("stations", ("station",)))
    def changed_stations(self) -> pd.DataFrame:
        rows = self.stations[self.stations.boardings_change != 0]
        return rows.sort_values("boardings_change", key=abs, ascending=False, kind="stable").head(9)

    @drawn(WHOLE)
    def fullest_lines(self) -> list[str]:
        return self.lines.sort_values(
            "load_factor_before", ascending=False, kind="stable"
        ).line.tolist()

    @property
    def has_forecast(self) -> bool:
        return demand.has_history(self.dataset)

    @drawn(WHOLE)
    def groups(self) -> tuple[str, ...]:
        """The tables of who bears it that have more than one row."""
        return tuple(name for name in ("fare_types", "districts") if len(getattr(self, name)) > 1)

    def _touched(self) -> people.Touched:
        return people.Touched(self._behind_change)

    def _behind_change(self) -> pd.DataFrame:
        if self.kind == "closure" and isinstance(self.carried, Routed):
            return people.of_closure(self.carried, self.today.cells, self.closed)
        return people.boarding(self.carried, self.today.cells[self.outcome.is_changed])

    def _behind(self, key: str) -> pd.DataFrame:
        every = people.boarding(self.carried, self.today.cells)
        return pd.concat(
            people.by(self.dataset, rows, key) for rows in (every, self._behind_change())
        )
