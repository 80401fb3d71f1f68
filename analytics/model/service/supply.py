"""The vehicles that meet a selection's riders, on the riders' own days and hours.

Hours are counted from the start of the dataset's service day, as `slots` from 0 to 23. A timetable's
day may begin earlier and end later, and those vehicles then count on the day before or after.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.cache import cached, lasting
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model import routing
from ridelens.analytics.model.daily import MeanDay
from ridelens.analytics.model.selection import Selection, dates_of
from ridelens.analytics.model.service import feeds, running, shapes, typed
from ridelens.analytics.model.service.running import Dates
from ridelens.analytics.model.service.timetable import HOUR, has_service, timetable
from ridelens.data.days import WORKING
from ridelens.data.store.dataset import Dataset

ALL_DAY = 24
"""The slot of riders whose hour is not known, and of the day's departures."""
SLOTS = 25
STRETCH = ["line", "origin", "destination"]
OFFERED = ("vehicles", "vehicle_hours", "vehicle_km")
LONGEST_HEADWAY = 2 * HOUR
"""A longer gap is a pause in the service."""


@dataclass(frozen=True, eq=False)
class Supply:
    """What runs on the network's `routing.calls`."""

    day_types: tuple[str, ...]
    departures: NDArray[np.float32]
    """By day type, call and slot: on a mean day of that type."""


@lasting
def _passings(dataset: Dataset) -> pd.DataFrame:
    """service, late (by how many of the dataset's days), call (of the timetable), slot, vehicles, seconds."""
    table = timetable(dataset)
    found = table.departures(table.trips)
    found["service"] = table.trips.service.to_numpy()[found.trip]
    hour = f"(second // {HOUR} - {dataset.rules.day_start} + 24)"
    return dataset.select(
        f"""SELECT service::INTEGER AS service, ({hour} // 24 - 1)::TINYINT AS late, call::INTEGER AS call,
                   ({hour} % 24)::TINYINT AS slot, sum(vehicles) AS vehicles,
                   sum(vehicles * seconds) AS seconds
            FROM found GROUP BY ALL ORDER BY ALL""",
        found=found,
    )


def _shares(dataset: Dataset, dates: Dates) -> NDArray[np.float64]:
    """By `late` from -1, and by service: the share of these dates on which it runs. Most periods have
    the same, and so share what is made from them."""
    latest = _passings(dataset).late.to_numpy().max(initial=0)
    return np.array(
        [running.on(dataset, dates - late).services.mean(axis=0) for late in range(-1, latest + 1)]
    )


def _on_a_mean_day(
    dataset: Dataset, shares: NDArray[np.float64], amount: str
) -> NDArray[np.float64]:
    """By call of the timetable, and slot."""
    passings, calls = _passings(dataset), len(timetable(dataset).calls)
    share = shares[passings.late + 1, passings.service]
    cell = passings.call.to_numpy(np.intp) * SLOTS + passings.slot.to_numpy()
    sums = np.bincount(cell, share * passings[amount], calls * SLOTS).astype(float)
    sums = sums.reshape(calls, SLOTS)
    sums[:, ALL_DAY] = sums.sum(axis=1)
    return sums


@lasting
def network_calls(dataset: Dataset) -> NDArray[np.intp]:
    """For each call of the timetable: that of the run with the same line and stops, or else -1. A pattern
    of a feed's earlier version may have none."""

    def by_stops(
        calls: pd.DataFrame, number: str
    ) -> list[tuple[tuple[str, ...], NDArray[np.intp]]]:
        lines, stations = calls.line.to_numpy(object), calls.station.to_numpy(object)
        return [
            ((lines[own[0]], *stations[own]), own) for own in calls.groupby(number).indices.values()
        ]

    runs, calls = dict(by_stops(routing.calls(dataset), "run")[::-1]), timetable(dataset).calls
    found = np.full(len(calls), -1)
    for stops, own in by_stops(calls, "pattern"):
        found[own] = runs.get(stops, -1)
    return found


@lasting
def offsets(dataset: Dataset, time: str) -> pd.Series:
    """By call of the network: the mean seconds from the start of its run's trips to the `arrival` or
    `departure`. Missing where the timetable has none."""
    table, size = timetable(dataset), len(routing.calls(dataset)) + 1
    trips = np.bincount(table.trips.timing, minlength=table.times.timing.max() + 1)[
        table.times.timing
    ]
    call = network_calls(dataset)[table.times.call] + 1
    sums, counts = (np.bincount(call, own, size)[1:] for own in (trips * table.times[time], trips))
    return (pd.Series(sums) / counts).round()


@lasting
def is_scheduled(dataset: Dataset) -> NDArray[np.bool_]:
    """By call of the network: whether its line has a timetable."""
    return routing.calls(dataset).line.isin(timetable(dataset).calls.line.unique()).to_numpy()


@lasting
def elapsed(dataset: Dataset) -> NDArray[np.int32]:
    """By call of the network: the mean seconds of its run's trips up to its departure, plus all
    earlier runs'."""
    run = routing.calls(dataset).run
    offset = offsets(dataset, "departure").fillna(0).groupby(run).cummax()
    return offset.diff().where(run.diff() == 0, 1).cumsum().to_numpy(np.int32)


def dates_by_type(selection: Selection) -> dict[str, Dates]:
    """The days behind the selection's rows, by the `day_type` that the rows have; '' if they have none.
    Where a table gives no dates, they are those of a usual week."""
    source, calendar = selection.source, selection.source.dataset.calendar
    if "dates" in source.has:
        dates = selection.within_filters(source.coverage().index).to_numpy("datetime64[D]")
        types = calendar.types(dates)
        return {str(name): dates[types == name] for name in np.unique(types)}
    found = {}
    for name, periods in selection.periods.fillna({"day_type": ""}).groupby("day_type"):
        dated = [
            dates_of(source.dataset, first, last, name or None)
            for first, last, _ in periods.dropna().to_numpy()
        ]
        dates = np.unique(
            np.concatenate([np.zeros(0, "datetime64[D]"), *dated]).astype("datetime64[D]")
        )
        if not len(dates):
            week = running.usual_week(source.dataset)
            alike = week[calendar.matches(week, [name or WORKING])]
            dates = alike if len(alike) else week[calendar.matches(week, calendar.weekend[-1:])]
        found[name] = dates
    return found


def of(selection: Selection) -> Supply | None:
    dataset = selection.source.dataset.whole
    if not has_service(dataset) or not (dates := dates_by_type(selection)):
        return None
    departures = [_departures(dataset, _shares(dataset, own)) for own in dates.values()]
    return Supply(tuple(dates), np.array(departures))


@lasting
def _departures(dataset: Dataset, shares: NDArray[np.float64]) -> NDArray[np.float32]:
    """By call of the network, and slot."""
    call = network_calls(dataset)
    departures = np.zeros((len(routing.calls(dataset)), SLOTS), np.float32)
    vehicles = _on_a_mean_day(dataset, shares, "vehicles")[call >= 0].astype(np.float32)
    np.add.at(departures, call[call >= 0], vehicles)
    return departures


def mean_dates(selection: Selection) -> tuple[Dates, int]:
    """The dates of the selection's `MeanDay`, and for how many days its figures stand: all of them if
    they are totals, and else one. Totals of an unknown period have no dates."""
    of_days, none = MeanDay.of(selection).selection, np.zeros(0, "datetime64[D]")
    if of_days and len(of_days.dates):
        return of_days.dates.to_numpy("datetime64[D]"), 1
    if not (of_days or "dates" in selection.source.has):
        return none, 1
    dates = np.concatenate([none, *dates_by_type(selection).values()])
    return dates, 1 if of_days else len(dates)


def offered(selection: Selection, by_hour: bool) -> pd.DataFrame:
    """stretch (see `routing.stretches`), hour (missing unless `by_hour`), vehicles, vehicle_hours,
    vehicle_km: on the selection's mean day, wherever a vehicle runs."""
    dataset = selection.source.dataset.whole
    if has_service(dataset):
        dates, days = mean_dates(selection)
        if len(dates):
            return _offered(dataset, _shares(dataset, dates), days, by_hour)
    return _offered_rows(np.zeros(0, int), dataset, by_hour, dict.fromkeys(OFFERED, np.zeros(0)))


@lasting
def _stretch_numbers(dataset: Dataset) -> NDArray[np.intp]:
    """By call of the timetable: the stretch that begins there, or -1."""
    calls = timetable(dataset).calls.rename(columns={"station": "origin", "onward": "destination"})
    numbers = routing.stretches(dataset).groupby(STRETCH).stretch.first()
    return calls.join(numbers, on=STRETCH).stretch.fillna(-1).to_numpy(int)


@cached
def _offered(
    dataset: Dataset, shares: NDArray[np.float64], days: int, by_hour: bool
) -> pd.DataFrame:
    table, stretch = timetable(dataset), _stretch_numbers(dataset)
    is_timed = table.calls.pattern.isin(table.trips.dropna(subset="seconds").pattern).to_numpy()
    vehicles, seconds = (
        days * _on_a_mean_day(dataset, shares, each) for each in ("vehicles", "seconds")
    )
    call, slot = np.nonzero(
        vehicles * ((np.arange(SLOTS) != ALL_DAY) == by_hour) * (stretch >= 0)[:, None]
    )
    amounts = (
        vehicles[call, slot],
        np.where(is_timed[call], seconds[call, slot] / HOUR, np.nan),
        vehicles[call, slot] * shapes.stretch_km(dataset).to_numpy()[call],
    )
    return _offered_rows(
        stretch[call] * SLOTS + slot, dataset, by_hour, dict(zip(OFFERED, amounts, strict=True))
    )


def _offered_rows(
    cell: np.ndarray, dataset: Dataset, by_hour: bool, amounts: dict[str, np.ndarray]
) -> pd.DataFrame:
    cells = np.flatnonzero(np.bincount(cell))
    hour = pd.Series(cells % SLOTS + dataset.rules.day_start, dtype="Int64")
    sums = {
        name: np.bincount(cell, own)[cells].round(9).astype(float) for name, own in amounts.items()
    }
    return pd.DataFrame(
        {"stretch": cells // SLOTS, "hour": hour if by_hour else hour.mask(hour >= 0), **sums}
    )


@cached
def irregularity(dataset: Dataset, day: np.datetime64) -> pd.DataFrame:
    """stretch, hour, irregularity: E[h²] / E[h]² over the headways h that end in the hour, on feeds'
    lines."""
    table = timetable(dataset)
    trips = table.trips[running.on(dataset, np.array([day])).services[0][table.trips.service]]
    found = table.departures(trips[trips.service >= feeds.FIRST_SERVICE])
    start = dataset.rules.day_start
    return dataset.select(
        f"""SELECT stretch, (second // {HOUR} + {24 - start}) % 24 + {start} AS hour,
                   avg(gap * gap) / avg(gap) ** 2 AS irregularity
            FROM (SELECT *, second::DOUBLE - lag(second) OVER (PARTITION BY stretch ORDER BY second) AS gap
                  FROM found WHERE stretch >= 0)
            WHERE gap <= {LONGEST_HEADWAY} GROUP BY ALL HAVING avg(gap) > 0""",
        found=found[["second"]].assign(stretch=_stretch_numbers(dataset)[found.call]),
    )


def notes(selection: Selection) -> list[Sentence]:
    """Which timetable stands in for the riders' days, if any does."""
    source = selection.source
    if not has_service(dataset := source.dataset.whole):
        return []
    dates, said = mean_dates(selection)[0], typed.notes(dataset)
    if not len(dates):
        text = (
            f"The {source.name} do not say how many days they cover, so they have no load factors."
        )
        return [Sentence(text), *said]
    if source.first_day or not dataset.facts.has_timetable:
        return [*running.notes(dataset, dates), *said]
    text = (
        f"The {source.name} give no dates, so a usual such day of the newest timetable stands in."
    )
    return [Sentence(text), *said]
