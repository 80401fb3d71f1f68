"""Rides for the made-up city, written as an agency would export them and loaded like any file."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ridelens.data import loading, reasons
from ridelens.data.demo import concourse, history, service
from ridelens.data.demo.city import LINES, MOST_LEGS, city
from ridelens.data.demo.habits import KINDS, RiderKind
from ridelens.data.errors import InputError
from ridelens.data.intake.answers import Instructions
from ridelens.data.progress import Progress, portion, silent
from ridelens.data.rules import Rules
from ridelens.data.store import events
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

NAME = "demo"
CONCOURSE = "concourse"
"""The subfolder for the files of the station hall."""
TOTALS = "daily_totals.csv"
RIDES = 400_000
FIRST_DAY = dt.date(2025, 9, 1)
DAYS = 56
RIDERS_AT_ONCE = 5_000
FARES = {"Adults": 2.4, "Season tickets": 1.5, "Seniors": 1.2, "Pupils": 0.8, "Disabled riders": 0}
DIRTY_SHARE = 0.001
"""Of each of the five kinds of dirty row."""


@dataclass(frozen=True)
class Truth:
    cards: pd.DataFrame
    """card, kind (a key of `habits.KINDS`), home, place (where a loyal rider goes)."""
    dirty: Counter[str]
    """The rows that should be set aside, by reason."""
    boarded: pd.Series
    """The sound rides, by date, station, line and rider_type."""
    counted: pd.DataFrame
    """The rides that counters on vehicles saw."""


def make_demo(
    workspace: Workspace,
    name: str = NAME,
    rides: int = RIDES,
    seed: int = 0,
    keep_files_in: Path | None = None,
    progress: Progress = silent,
) -> tuple[Dataset, Truth]:
    workspace.folder(name)
    with workspace.scratch() as scratch:
        folder = keep_files_in or scratch
        truth = write_files(folder, rides, seed, portion(progress, 0, 0.3))
        totals = history.daily_totals(truth.boarded, np.random.default_rng(seed))
        totals.to_csv(folder / TOTALS, index=False)
        files = [folder / "rides.csv", folder / "stations.csv", folder / TOTALS]
        holidays = list(map(dt.date.fromisoformat, history.HOLIDAYS))
        files += [
            service.write_feed(folder, FIRST_DAY, holidays),
            service.write_vehicles(folder, rides),
            service.write_counters(folder, truth.counted, FIRST_DAY, np.random.default_rng(seed)),
        ]
        files += concourse.write_files(folder / CONCOURSE, seed)
        as_guessed = Instructions.parse("auto", {}, {"holidays": ",".join(history.HOLIDAYS)})
        loaded = loading.load(
            workspace, name, files, as_guessed, portion(progress, 0.3, 1), made_up=True
        )
        return events.add(loaded.dataset, *history.events()), truth


def write_files(
    folder: Path, rides: int = RIDES, seed: int = 0, progress: Progress = silent
) -> Truth:
    """Write stations.csv and rides.csv: exactly `rides` sound rows, and some dirty ones."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for taken in ("rides.csv", "stations.csv", TOTALS, CONCOURSE, *service.FILES):
            if (folder / taken).exists():
                raise InputError(f"{folder / taken} exists already. Choose another folder.")
        city().stops.to_csv(folder / "stations.csv", index=False)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    cards, boarded, counted, dirty, written = [], [], [], Counter[str](), 0
    random = np.random.default_rng(seed)
    with (folder / "rides.csv").open("wb") as file:
        for riders, rows in _batches(rides, random):
            written += len(rows)
            progress(written / rides, "Making up rides")
            cards.append(riders)
            boarded.append(_boarded(rows, riders))
            counted.append(rows[service.is_counted(rows)])
            options = pyarrow.csv.WriteOptions(
                include_header=not file.tell(), quoting_style="none", quoting_header="none"
            )
            pyarrow.csv.write_csv(_as_exported(_soil(rows, random, dirty), riders), file, options)
    by_day = pd.concat(boarded).groupby(["date", "station", "line", "rider_type"]).rides.sum()
    return Truth(pd.concat(cards, ignore_index=True), +dirty, by_day, pd.concat(counted))


def _boarded(rows: pd.DataFrame, riders: pd.DataFrame) -> pd.DataFrame:
    kind, kinds = pd.factorize(riders.kind)
    day = (rows.start - 3600 * Rules().day_start) // 86_400
    sums = rows.assign(day=day, kind=kind[rows.rider]).value_counts(
        ["day", "origin", "line", "kind"]
    )
    sums = sums.reset_index().query("0 <= day < @DAYS")
    return pd.DataFrame({
        "date": pd.Timestamp(FIRST_DAY) + pd.to_timedelta(sums.day, "D"),
        "station": city().stations.station.to_numpy()[sums.origin],
        "line": np.array(list(LINES))[sums.line],
        "rider_type": np.array([KINDS[each].fare_type for each in kinds])[sums.kind],
        "rides": sums["count"],
    })  # fmt: skip


def _batches(
    rides: int, random: np.random.Generator
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    stations, first = city().stations, 0
    suburbs = stations.km.clip(upper=6).to_numpy() ** 2 * np.linspace(0.6, 1.4, len(stations))
    for kind in KINDS.values():
        suburbs[city().numbers(kind.habit.places)] = 0
    while rides > 0:
        kinds = random.choice(len(KINDS), RIDERS_AT_ONCE, p=[kind.share for kind in KINDS.values()])
        homes = random.choice(len(stations), RIDERS_AT_ONCE, p=suburbs / suburbs.sum())
        places, trips = np.zeros(RIDERS_AT_ONCE, int), []
        for number, kind in enumerate(KINDS.values()):
            riders = np.flatnonzero(kinds == number)
            places[riders] = _pick(kind, homes[riders], random)
            trips.append(_trips(kind, riders, homes[riders], places[riders], random))
        rows = _legs(pd.concat(trips), random).sort_values(["rider", "start"]).head(rides)
        # Multiplying by a number that shares no factor with 10^9 shuffles without repeats.
        ids = (np.arange(first, first + RIDERS_AT_ONCE) + 1) * 387_420_489 % 10**9
        riders = pd.DataFrame({
            "card": pd.Series(ids).astype(str).str.zfill(9),
            "kind": np.array(list(KINDS))[kinds],
            "home": stations.station.to_numpy()[homes],
            "place": stations.station.to_numpy()[places],
        })  # fmt: skip
        yield riders.head(rows.rider.max() + 1), rows
        rides, first = rides - len(rows), first + RIDERS_AT_ONCE


def _pick(kind: RiderKind, homes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One of the habit's places for each home: the nearer, the likelier."""
    places = city().numbers(kind.habit.places)
    appeal = -city().minutes[homes][:, places] / 10
    return places[(appeal + random.gumbel(size=appeal.shape)).argmax(axis=1)]


def _trips(
    kind: RiderKind,
    riders: np.ndarray,
    homes: np.ndarray,
    places: np.ndarray,
    random: np.random.Generator,
) -> pd.DataFrame:
    habit, stations = kind.habit, city().stations
    chance = habit.chance * np.resize(habit.week, DAYS)
    keeps = random.random((len(riders), DAYS)) < chance
    who, day = np.nonzero(keeps | (random.random(keeps.shape) < kind.errands))
    errand, count = ~keeps[who, day], len(who)

    home, place = homes[who], places[who] if habit.loyal else _pick(kind, homes[who], random)
    pull = 1 / (2 + stations.km.to_numpy())
    place = np.where(errand, random.choice(len(stations), count, p=pull / pull.sum()), place)
    own = random.normal(0, habit.between_riders, len(riders))[who]
    out = habit.out + own + random.normal(0, habit.between_days, count)
    back = habit.back + own + random.normal(0, 1.5 * habit.between_days, count)
    out = np.where(errand, random.triangular(8.5, 14, 21.5, count), out)
    back = np.maximum(np.where(errand, out + 1.5 + random.random(count) * 2.5, back), out + 1.5)
    # Some get off a stop early or late, and some find another way home.
    way_back = np.where(random.random(count) < 0.04, stations.neighbour.to_numpy()[home], home)
    returns = random.random(count) < np.where(errand, 0.75, 0.95)
    trips = pd.DataFrame({
        "rider": np.tile(riders[who], 2),
        "origin": np.r_[home, place],
        "destination": np.r_[place, way_back],
        "start": ((np.tile(day, 2) * 24 + np.r_[out, back]) * 3600).astype(np.int64),
    })  # fmt: skip
    return trips[np.r_[np.ones(count, bool), returns] & (trips.start < (DAYS * 24 + 3) * 3600)]


def _legs(trips: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """A ride for each line of each trip, with a wait at each change."""
    rides, start = [], trips.start.to_numpy()
    for leg in range(MOST_LEGS):
        origin, destination, line, seconds = city().legs[trips.origin, trips.destination, leg].T
        end = start + seconds + random.integers(30, 150, len(trips))
        columns = {"start": start, "end": end, "origin": origin, "destination": destination}
        rides.append(
            pd.DataFrame({"rider": trips.rider.to_numpy(), **columns, "line": line})[line >= 0]
        )
        start = end + 60 + random.gamma(2, 110, len(trips)).astype(np.int64).clip(max=1200)
    return pd.concat(rides, ignore_index=True)


def _soil(rows: pd.DataFrame, random: np.random.Generator, dirty: Counter[str]) -> pd.DataFrame:
    count = int(DIRTY_SHARE * len(rows))
    picked = rows.iloc[random.choice(len(rows), 5 * count, replace=False)]
    a, b, c, d, e = (picked.iloc[kind::5] for kind in range(5))
    faults = {
        reasons.REPEAT: a,
        reasons.NO_START: b.assign(start=np.nan),
        reasons.NO_ORIGIN: c.assign(origin=-1),
        reasons.ENDS_EARLY: d.assign(end=d.start - 600),
        reasons.TOO_SHORT: e.assign(end=e.start + 20, destination=e.origin),
    }
    dirty.update(dict.fromkeys(faults, count))
    return pd.concat([rows, *faults.values()]).sort_values("end", kind="stable")


def _as_exported(rows: pd.DataFrame, riders: pd.DataFrame) -> pa.Table:
    def times(seconds: pd.Series) -> pa.Array:
        since_1970 = seconds + (FIRST_DAY - dt.date(1970, 1, 1)).days * 86_400
        return pa.array(since_1970, pa.int64(), from_pandas=True).cast(pa.timestamp("s"))

    def looked_up(texts: object, numbers: pd.Series) -> pa.Array:
        return pa.array(texts).take(pa.array(numbers.to_numpy(), mask=numbers.to_numpy() < 0))

    fare_types = [KINDS[kind].fare_type for kind in riders.kind]
    return pa.table({
        "card": looked_up(riders.card, rows.rider),
        "start": times(rows.start),
        "end": times(rows.end),
        "origin": looked_up(city().stations.station, rows.origin),
        "destination": looked_up(city().stations.station, rows.destination),
        "line": looked_up(list(LINES), rows.line),
        "rider_type": looked_up(fare_types, rows.rider),
        "fare": looked_up([f"{FARES[each]:.2f}" for each in fare_types], rows.rider),
    })  # fmt: skip
