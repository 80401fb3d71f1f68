"""What is read from the store, each part cached on only the documents that it needs."""

import datetime as dt
from collections import Counter
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from ridelens.analytics.engine import cache
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.walking import batches, hall, shapes, stops
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.paths import Cleaning
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.analytics.walking.shapes import Outlines
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import joining, kept, stored
from ridelens.data.tracks.documents import Correction, Corrections, Document, FloorPlan
from ridelens.data.tracks.drawn import DrawnGates, DrawnPlaces, DrawnZones
from ridelens.data.tracks.stored import Tracks

D = TypeVar("D", bound=Document)

SAME_PLACE_M = 0.002
SENSOR_ROWS = 5_000_000
"""Unless days are chosen, the latest that together have no more rows are shown."""

JUDGED_BY = tuple(kind.NAME for kind in (DrawnZones, DrawnPlaces, Model))
DOCUMENTS = (*JUDGED_BY, *(kind.NAME for kind in (Corrections, DrawnGates, FloorPlan)))

_tracks, _labels = cached(stored.read), cached(stored.labels)


def has_loaded_tracks(dataset: Dataset) -> bool:
    return bool(dataset.parts("tracks", "points"))


def has_tracks(dataset: Dataset) -> bool:
    return has_loaded_tracks(dataset) or bool(kept.parts(dataset))


def sensor_parts(dataset: Dataset, days: tuple[dt.date, ...]) -> list[kept.KeptPart]:
    """Of these days. Without any, of the latest few; of a busy sensor, of its last whole day."""
    parts, rows = kept.parts(dataset), Counter[dt.date]()
    for part in reversed(parts):
        rows[part.day] += part.rows
    if lacking := [day for day in days if day not in rows]:
        there = f"It has {words.dates(rows)}." if rows else "It has none."
        raise InputError(f"Nothing of {words.dates(lacking)} is kept from a sensor. {there}")
    latest, running = list(rows), np.cumsum(list(rows.values()))
    fitting = latest[: int((running <= SENSOR_ROWS).sum())]
    shown = days or (fitting if len(fitting) >= min(len(latest), 2) else latest[:2][-1:])
    return [part for part in parts if part.day in shown]


def tracks(dataset: Dataset, from_sensor: tuple[str, ...] = ()) -> Tracks:
    """The loaded tracks, and these parts of what a sensor saw."""
    if not (from_sensor or has_loaded_tracks(dataset)):
        raise CannotAnswer(stored.NO_TRACKS)
    dataset = dataset.with_documents()
    return _tracks(dataset, str(cache.folder(joining.joined_walks, dataset, from_sensor)))


def labels(dataset: Dataset) -> dict[str, bool]:
    return _labels(dataset.with_documents())


@cached
def _document(kind: type[Document], dataset: Dataset) -> Document | None:
    return kind.of(dataset)


def document(kind: type[D], dataset: Dataset) -> D | None:
    return cast(D | None, _document(kind, dataset.with_documents(kind.NAME)))


def judge(dataset: Dataset, settings: WalkingSettings, from_sensor: tuple[str, ...] = ()) -> Judge:
    """The hall is surveyed on the loaded tracks if there are any, so that it is the same whichever
    of a sensor's days are shown, and the same on the live board."""
    model = document(Model, dataset) if settings.decided_by != "rules" else None
    parts = () if has_loaded_tracks(dataset) else from_sensor
    return Judge(_hall(dataset.with_documents(DrawnZones.NAME), parts), settings, model)


@cached
def _hall(dataset: Dataset, from_sensor: tuple[str, ...]) -> hall.Hall:
    is_walked = from_sensor or has_loaded_tracks(dataset)
    return hall.survey(dataset, tracks(dataset, from_sensor) if is_walked else None)


def gates(dataset: Dataset) -> Outlines:
    return _gates(dataset.with_documents(DrawnGates.NAME))


@cached
def _gates(dataset: Dataset) -> Outlines:
    return Outlines(dict(sorted(shapes.users_shapes(dataset, DrawnGates)[0].items())))


@cached
def all_stops(walked: Tracks, cleaning: Cleaning) -> pd.DataFrame:
    """As `stops.find` gives them."""
    each = batches.batches(walked, cleaning, "Finding where people stop")
    return pd.DataFrame(batches.joined([batches.renumbered(b, b.run(stops.find)) for b in each]))


def places(dataset: Dataset, by: Judge, walked: Tracks | None) -> Outlines:
    """The stopping places. Without tracks, none are proposed."""
    return _places(dataset.with_documents(DrawnPlaces.NAME), by.hall, by.cleaning, walked)


@cached
def _places(
    dataset: Dataset, own: hall.Hall, cleaning: Cleaning, walked: Tracks | None
) -> Outlines:
    if walked is None:
        return shapes.in_force(dataset, DrawnPlaces, dict, np.empty((0, 2)))
    found = all_stops(walked, cleaning)
    return shapes.in_force(
        dataset,
        DrawnPlaces,
        lambda: stops.propose_places(found, len(walked.walks), own.view),
        found[["x", "y"]].to_numpy(),
    )


def corrections(dataset: Dataset, walked: Tracks) -> list[tuple[int | None, Correction]]:
    """Each correction with the number of its walk, or None if that is not among these."""
    return _corrections(dataset.with_documents(Corrections.NAME), walked)


@cached
def _corrections(dataset: Dataset, walked: Tracks) -> list[tuple[int | None, Correction]]:
    if not (made := document(Corrections, dataset)):
        return []
    own = walked.walks[walked.walks.id.isin([each.id for each in made.corrections])]
    points = walked.points(own.index.to_numpy())

    def find(correction: Correction) -> int | None:
        """By place, then by time: loading a file again at another frame rate moves only that."""
        at = np.flatnonzero((own.id == correction.id).to_numpy()[points.walk])
        at = at[np.hypot(points.x[at] - correction.x, points.y[at] - correction.y) <= SAME_PLACE_M]
        if not len(at):
            return None
        return int(own.index[points.walk[at[np.abs(points.t[at] - correction.t).argmin()]]])

    return [(find(correction), correction) for correction in made.corrections]
