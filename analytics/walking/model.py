"""A trained vote of three classifiers as plain numbers, which any later release can apply."""

import datetime as dt
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.spatial.distance import cdist

from ridelens.analytics.walking.features import FEATURES
from ridelens.data.tracks.documents import Document, Part

Numbers = tuple[float, ...]
MEMBERS = {"tree": "Decision tree", "svm": "Support vector machine", "network": "Neural network"}
VOTE, ALWAYS_NORMAL = "Weighted vote", "Always “normal”"
ROWS_AT_ONCE = 2_000


class Tree(Part):
    """Node 0 is the root. A leaf has -1 for `left`; a row goes left if at most the threshold."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    feature: tuple[int, ...]
    threshold: Numbers
    abnormal: tuple[bool, ...]

    @model_validator(mode="after")
    def _leads_down(self) -> Self:
        nodes = list(zip(*dict(self).values(), strict=True))
        for node, (left, right, feature, _, _) in enumerate(nodes):
            sound = node < min(left, right) and max(left, right) < len(nodes)
            if left != -1 and not (sound and 0 <= feature < len(FEATURES)):
                raise ValueError("a branch leads nowhere")
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        left, right, feature, threshold, abnormal = map(np.array, dict(self).values())
        node, rows = np.zeros(len(rows), int), rows.astype(np.float32)
        while len(going := np.flatnonzero(left[node] != -1)):
            at = node[going]
            node[going] = np.where(rows[going, feature[at]] <= threshold[at], left[at], right[at])
        return abnormal[node]


class Svm(Part):
    """Abnormal if the sum of weight * exp(-gamma * distance²), plus the bias, is positive."""

    vectors: tuple[Numbers, ...]
    weights: Numbers
    gamma: float = Field(gt=0)
    bias: float

    def predict(self, rows: np.ndarray) -> np.ndarray:
        kernel = np.exp(-self.gamma * cdist(rows, self.vectors, "sqeuclidean"))
        return kernel @ self.weights + self.bias > 0


class Network(Part):
    """Dense layers with ReLU between them. Abnormal if the one output is positive."""

    weights: tuple[tuple[Numbers, ...], ...]
    biases: tuple[Numbers, ...]

    def predict(self, rows: np.ndarray) -> np.ndarray:
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            rows = (np.maximum(rows, 0) if layer else rows) @ weights + biases
        return rows[:, 0] > 0


class Confusion(Part):
    """Counts of walks, with abnormal as the positive class."""

    caught: int
    missed: int
    false_alarms: int
    passed: int


class Report(Part):
    dataset: str
    trained_on: dt.date
    training_walks: int
    labels: dict[Literal["rules", "loaded", "corrected"], int]
    """Where the labels of the training and test walks came from."""
    tuned: dict[str, dict[str, float]]
    confusion: dict[str, Confusion]


class Model(Document):
    NAME = "walk-model"
    WHAT = "a trained model"

    cell_m: float = Field(gt=0)
    mean: Numbers
    spread: Numbers
    """Each feature f enters as (log(1 + f) - mean) / spread."""
    tree: Tree
    svm: Svm
    network: Network
    accuracy: dict[Literal["tree", "svm", "network"], float]
    """Cross-validated on the training part. Votes weigh in proportion."""
    report: Report

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        try:
            if min(self.spread) <= 0:
                raise ValueError("a spread is not positive")
            self.predict(np.ones((2, len(FEATURES))))
            if len(self.accuracy) < len(MEMBERS) or min(self.accuracy.values()) <= 0:
                raise ValueError("a member has no weight")
            if VOTE not in self.report.confusion:
                raise ValueError("the vote has no score")
        except (IndexError, KeyError, ZeroDivisionError) as error:
            raise ValueError("its parts do not fit together") from error
        return self

    def __hash__(self) -> int:
        return hash((self.mean, self.svm.bias, self.network.biases))

    def answers(self, features: np.ndarray) -> dict[str, np.ndarray]:
        """Whether each row of F1 to F7 is abnormal, by each member and by the vote."""
        rows = (np.log1p(features) - self.mean) / self.spread
        batches = np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
        said = {
            title: np.concatenate([getattr(self, member).predict(batch) for batch in batches])
            for member, title in MEMBERS.items()
        }
        share = sum(said[MEMBERS[member]] * weight for member, weight in self.weights.items())
        return said | {VOTE: np.asarray(share) > 0.5}

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.answers(features)[VOTE]

    @property
    def weights(self) -> dict[str, float]:
        return {name: value / sum(self.accuracy.values()) for name, value in self.accuracy.items()}

    @property
    def scored_against(self) -> str:
        """What the scores mean: against rule labels they are no accuracy, only agreement."""
        labels = self.report.labels
        own = labels.get("loaded", 0) + labels.get("corrected", 0)
        if not own:
            return "agreement with the rules"
        if not labels.get("rules"):
            return "accuracy on your labels"
        return f"agreement with {labels['rules']:,} rule labels and {own:,} of yours"

    @property
    def scores(self) -> pd.DataFrame:
        rows = pd.DataFrame(
            [{"model": name, **dict(c)} for name, c in self.report.confusion.items()]
        )
        flagged, abnormal = rows.caught + rows.false_alarms, rows.caught + rows.missed
        return rows.assign(
            accuracy=(rows.caught + rows.passed) / (abnormal + rows.passed + rows.false_alarms),
            precision=rows.caught / flagged,
            recall=rows.caught / abnormal,
            f1=2 * rows.caught / (flagged + abnormal),
            weight=rows.model.map({MEMBERS[name]: value for name, value in self.weights.items()}),
        )
