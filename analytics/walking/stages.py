"""What is read from the store, cached on the dataset's version and on the documents it needs."""

from typing import TypeVar, cast

import numpy as np

from ridelens.analytics.cache import stage
from ridelens.analytics.walking import hall
from ridelens.analytics.walking.judge import Judge
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks import stored
from ridelens.data.tracks.documents import Correction, Corrections, Document, DrawnZones

D = TypeVar("D", bound=Document)

SAME_PLACE_M = 0.002

tracks = stage(stored.read)
labels = stage(stored.labels)


def has_tracks(dataset: Dataset) -> bool:
    return bool(dataset.parts("tracks", "points"))


@stage
def _hall(dataset: Dataset, drawn: str | None) -> hall.Hall:
    return hall.survey(dataset, tracks(dataset).points if has_tracks(dataset) else None)


@stage
def _document(kind: type[Document], dataset: Dataset, version: str | None) -> Document | None:
    return kind.of(dataset)


def document(kind: type[D], dataset: Dataset) -> D | None:
    return cast(D | None, _document(kind, dataset, kind.version(dataset)))


def judge(dataset: Dataset, settings: WalkingSettings) -> Judge:
    model = document(Model, dataset) if settings.decided_by != "rules" else None
    return Judge(_hall(dataset, DrawnZones.version(dataset)), settings, model)


def corrections(dataset: Dataset) -> list[tuple[int | None, Correction]]:
    """Each correction with the number of its walk, or None if that is no longer loaded."""
    return _corrections(dataset, Corrections.version(dataset))


@stage
def _corrections(dataset: Dataset, version: str | None) -> list[tuple[int | None, Correction]]:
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
