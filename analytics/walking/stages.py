"""What is read from the store, each part cached on only the documents that it needs."""

from typing import TypeVar, cast

import numpy as np

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.walking import hall
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import stored
from ridelens.data.tracks.documents import Correction, Corrections, Document, DrawnZones, FloorPlan

D = TypeVar("D", bound=Document)

SAME_PLACE_M = 0.002

DOCUMENTS = tuple(kind.NAME for kind in (Corrections, DrawnZones, FloorPlan, Model))

_tracks, _labels = cached(stored.read), cached(stored.labels)


def tracks(dataset: Dataset) -> stored.Tracks:
    return _tracks(dataset.with_documents())


def labels(dataset: Dataset) -> dict[str, bool]:
    return _labels(dataset.with_documents())


def has_tracks(dataset: Dataset) -> bool:
    return bool(dataset.parts("tracks", "points"))


@cached
def _hall(dataset: Dataset) -> hall.Hall:
    return hall.survey(dataset, tracks(dataset).points if has_tracks(dataset) else None)


@cached
def _document(kind: type[Document], dataset: Dataset) -> Document | None:
    return kind.of(dataset)


def document(kind: type[D], dataset: Dataset) -> D | None:
    return cast(D | None, _document(kind, dataset.with_documents(kind.NAME)))


def judge(dataset: Dataset, settings: WalkingSettings) -> Judge:
    model = document(Model, dataset) if settings.decided_by != "rules" else None
    return Judge(_hall(dataset.with_documents(DrawnZones.NAME)), settings, model)


def corrections(dataset: Dataset) -> list[tuple[int | None, Correction]]:
    """Each correction with the number of its walk, or None if that is no longer loaded."""
    return _corrections(dataset.with_documents(Corrections.NAME))


@cached
def _corrections(dataset: Dataset) -> list[tuple[int | None, Correction]]:
    if not (made := document(Corrections, dataset)):
        return []
    points, with_id = tracks(dataset).points, tracks(dataset).walks.groupby("id").indices

    def find(correction: Correction) -> int | None:
        """By place, then by time: loading a file again at another frame rate moves only that."""
        found = []
        for walk in with_id.get(correction.id, ()):
            rows = points.of(walk)
            apart = np.hypot(points.x[rows] - correction.x, points.y[rows] - correction.y)
            if len(times := points.t[rows][apart <= SAME_PLACE_M]):
                found.append((np.abs(times - correction.t).min(), int(walk)))
        return min(found)[1] if found else None

    return [(find(correction), correction) for correction in made.corrections]
