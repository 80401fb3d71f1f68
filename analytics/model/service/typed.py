"""A timetable from typed headways, for lines that no feed has; and the places in each line's vehicles."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model import routing
from ridelens.analytics.model.service import feeds
from ridelens.data import sql, words
from ridelens.data.building.likeness import loose
from ridelens.data.store.dataset import Dataset
from ridelens.data.vehicles import typed

T = TypeVar("T")

WORKING_SERVICE, WEEKEND_SERVICE = 0, 1
SERVICES = {
    "": (WORKING_SERVICE, WEEKEND_SERVICE),
    "working": (WORKING_SERVICE,),
    "weekend": (WEEKEND_SERVICE,),
}


@cached
def known_lines(dataset: Dataset) -> tuple[str, ...]:
    named = [
        *routing.calls(dataset).line.unique(),
        *feeds.lines(dataset).line,
        *dataset.facts.lines,
    ]
    return tuple(sorted(set(named)))


def _meant(dataset: Dataset, written: str) -> list[str]:
    """The lines that users mean by a name, whatever its case, or by a feed's route id."""
    every, routes = known_lines(dataset), feeds.lines(dataset)
    if written == typed.EVERY_LINE:
        return list(every)
    return _by_loose_name(dataset).get(loose(written)) or list(routes.line[routes.route == written])


@cached
def _by_loose_name(dataset: Dataset) -> dict[str, list[str]]:
    return {loose(line): [line] for line in known_lines(dataset)}


def by_line(dataset: Dataset, values: Mapping[str, T]) -> dict[str, T]:
    return {line: value for written, value in values.items() for line in _meant(dataset, written)}


def listed_places(dataset: Dataset) -> dict[str, float]:
    if not (parts := dataset.parts("vehicles", "vehicles")):
        return {}
    return dict(
        dataset.select(f"SELECT line, capacity FROM {sql.parquet(*parts)}").to_numpy().tolist()
    )


@cached
def places(dataset: Dataset) -> pd.Series:
    """By line; missing where they are not known. What is typed for a line wins over a loaded table,
    and that over the rule `capacity`."""
    own = typed.by_line(dataset.rules.line_capacity, typed.MOST_PLACES)
    found = by_line(dataset, listed_places(dataset)) | by_line(dataset, own)
    every = pd.Series(found, dtype=float).reindex(sorted({*known_lines(dataset), ""}))
    return every.fillna(dataset.rules.capacity or np.nan)


@cached
def lines(dataset: Dataset) -> dict[str, dict[tuple[int, int], float]]:
    """For each line that goes by typed headways: their minutes, by service and hour."""
    if not dataset.rules.headways:
        return {}
    free = set(routing.calls(dataset).line) - set(feeds.lines(dataset).line)
    found: dict[str, dict[tuple[int, int], float]] = {}
    for each in typed.headways(dataset.rules.headways):
        hours = range(each.first_hour, each.last_hour + 1)
        start = dataset.rules.day_start
        cells = [
            (service, (hour - start) % 24 + start)
            for service in SERVICES[each.days]
            for hour in hours
        ]
        for line in sorted(free.intersection(_meant(dataset, each.line))):
            found.setdefault(line, {}).update(dict.fromkeys(cells, each.minutes))
    return found


def tables(dataset: Dataset) -> Iterator[feeds.Tables]:
    """Vehicles leave evenly, and a line's patterns take turns. Its run time is that of its longest
    pattern, and is spread by distance."""
    if not (headways := lines(dataset)):
        return
    called = routing.calls(dataset)
    called = called[called.line.isin(list(headways))].reset_index(drop=True)
    minutes = by_line(dataset, typed.by_line(dataset.rules.run_minutes, typed.LONGEST_RUN_MINUTES))
    metres = called.metres - called.groupby("run").metres.transform("first")
    seconds = (
        60
        * called.line.map(minutes).astype(float)
        * metres
        / metres.groupby(called.line).transform("max")
    )
    offset = seconds.fillna(0).round().astype(np.int32)
    times = pd.DataFrame(
        {"timing": called.run, "call": called.index, "arrival": offset, "departure": offset}
    )
    patterns = called.assign(seconds=seconds.round()).groupby("run").agg(
        line=("line", "first"), seconds=("seconds", "max"), backwards=("backwards", "first"),
        one_way=("one_way", "first"),
    )  # fmt: skip
    starts = pd.DataFrame(_starts(headways), columns=["line", "service", "start", "vehicles"])
    trips = patterns.reset_index(names="pattern").merge(starts)
    trips = trips.assign(
        timing=trips.pattern, direction=trips.backwards.astype(float).mask(trips.one_way)
    )
    calls = called[["line", "station"]].assign(pattern=called.run, source=-1)
    yield calls, trips.drop(columns=["line", "backwards", "one_way"]), times


def _starts(
    headways: dict[str, dict[tuple[int, int], float]],
) -> Iterator[tuple[str, int, int, float]]:
    for line, own in headways.items():
        for (service, hour), minutes in own.items():
            count = int(np.ceil(60 / minutes))
            for turn in range(count):
                yield line, service, 3_600 * hour + 3_600 * turn // count, 60 / minutes / count


def notes(dataset: Dataset) -> list[Sentence]:
    """On entries that count for nothing, as a mistyped name would."""
    rules, said = dataset.rules, []
    named: dict[str, Iterable[str]] = {
        "places": [
            *listed_places(dataset),
            *typed.by_line(rules.line_capacity, typed.MOST_PLACES),
        ],
        "headways": [each.line for each in typed.headways(rules.headways)],
        "run times": typed.by_line(rules.run_minutes, typed.LONGEST_RUN_MINUTES),
    }
    for what, written in named.items():
        if unknown := [each for each in dict.fromkeys(written) if not _meant(dataset, each)]:
            said.append(
                f"The {what} given for {words.listing(unknown)} are not used: there is no such line."
            )
    asked = {
        line
        for each in set(named["headways"]) - {typed.EVERY_LINE}
        for line in _meant(dataset, each)
    }
    if unused := sorted(asked - set(lines(dataset))):
        why = "a feed has its timetable, or the order of its stops is not known"
        said.append(f"The headways typed for {words.listing(unused)} are not used: {why}.")
    return list(map(Sentence, said))
