"""Tune and train the paper's three classifiers on 70% of the walks, and score them on the rest."""

import datetime as dt
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.walking import model as stored
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.model import ALWAYS_NORMAL, MEMBERS, VOTE, Confusion, Model, Report
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import Progress, portion, silent

TEST_SHARE = 0.3
FOLDS = 3
TRIALS = 15
"""For each classifier. The first third are random, the rest chosen by expected improvement."""
LEAST_OF_A_CLASS = 10
MOST_TO_TUNE, MOST_TO_FIT = 10_000, 30_000
"""Walks of the training part. Fitting a support vector machine takes the square of their number."""


@dataclass(frozen=True)
class Member:
    bounds: dict[str, tuple[float, float]]
    make: Callable[..., Any]
    export: Callable[[Any], Any]


def members(seed: int) -> dict[str, Member]:
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    return {
        "tree": Member(
            {"depth": (2, 20), "log2_leaf": (0, 6)},
            lambda depth, log2_leaf: DecisionTreeClassifier(
                max_depth=round(depth), min_samples_leaf=round(2**log2_leaf), random_state=seed
            ),
            lambda fitted: stored.Tree(
                left=fitted.tree_.children_left.tolist(),
                right=fitted.tree_.children_right.tolist(),
                feature=fitted.tree_.feature.tolist(),
                threshold=fitted.tree_.threshold.tolist(),
                abnormal=(fitted.tree_.value[:, 0].argmax(axis=1) == 1).tolist(),
            ),
        ),
        "svm": Member(
            {"log10_c": (-1, 3), "log10_gamma": (-2.5, 0)},
            lambda log10_c, log10_gamma: SVC(C=10**log10_c, gamma=10**log10_gamma),
            lambda fitted: stored.Svm(
                vectors=fitted.support_vectors_.tolist(),
                weights=fitted.dual_coef_[0].tolist(),
                gamma=fitted.gamma,
                bias=fitted.intercept_[0],
            ),
        ),
        "network": Member(
            {"layers": (0.51, 2.49), "nodes": (4, 32), "log10_penalty": (-5, 0)},
            lambda layers, nodes, log10_penalty: MLPClassifier(
                (round(nodes),) * round(layers),
                alpha=10**log10_penalty,
                solver="lbfgs",
                max_iter=100,
                random_state=seed,
            ),
            lambda fitted: stored.Network(
                weights=tuple(layer.tolist() for layer in fitted.coefs_),
                biases=tuple(layer.tolist() for layer in fitted.intercepts_),
            ),
        ),
    }


def split(labels: np.ndarray, seed: int) -> list[np.ndarray]:
    """The numbers of the training walks, shuffled, and of the test walks."""
    from sklearn.model_selection import train_test_split

    return train_test_split(
        np.arange(len(labels)), test_size=TEST_SHARE, stratify=labels, random_state=seed
    )


def train(
    walks: pd.DataFrame,
    *,
    dataset: str,
    cell_m: float,
    trials: int = TRIALS,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """`walks` has f1 to f7, label and decided_by, as `Walking.routed` does."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    features, labels = walks[list(FEATURES)].to_numpy(float), walks.label.to_numpy(bool)
    if min(labels.sum(), (~labels).sum()) < LEAST_OF_A_CLASS:
        raise CannotAnswer(
            f"Training needs at least {LEAST_OF_A_CLASS} normal and {LEAST_OF_A_CLASS} abnormal "
            f"walks. There are {(~labels).sum():,} normal and {labels.sum():,} abnormal."
        )
    learn, test = split(labels, seed)
    logs = np.log1p(features[learn])
    mean, spread = logs.mean(axis=0), np.where(logs.std(axis=0) > 1e-9, logs.std(axis=0), 1)
    rows, taught = (logs - mean) / spread, labels[learn]

    parts, tuned, accuracy = {}, {}, {}
    to_tune, to_fit = _at_most(taught, MOST_TO_TUNE), _at_most(taught, MOST_TO_FIT)
    # Matrices this small are slower on several threads. Not converging is part of a trial's score.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for at, (name, member) in enumerate(members(seed).items()):
            own = portion(progress, at / len(MEMBERS), (at + 1) / len(MEMBERS))
            tuned[name], accuracy[name] = _tune(
                name, member, rows[to_tune], taught[to_tune], trials, seed, own
            )
            parts[name] = member.export(
                member.make(**tuned[name]).fit(rows[to_fit], taught[to_fit])
            )

    sources = walks.decided_by.replace("model", "rules").value_counts().to_dict()
    report = Report(
        dataset=dataset, trained_on=dt.date.today(), training_walks=len(learn), labels=sources,
        tuned=tuned, confusion={VOTE: Confusion(caught=0, missed=0, false_alarms=0, passed=0)},
    )  # fmt: skip
    scale = {"cell_m": cell_m, "mean": mean.tolist(), "spread": spread.tolist()}
    model = Model.model_validate(scale | parts | {"accuracy": accuracy, "report": report})
    answers = model.answers(features[test]) | {ALWAYS_NORMAL: np.zeros(len(test), bool)}
    confusion = {name: _confusion(labels[test], said) for name, said in answers.items()}
    return model.model_copy(update={"report": report.model_copy(update={"confusion": confusion})})


def _at_most(labels: np.ndarray, most: int) -> np.ndarray:
    """The first of these shuffled walks, with enough of a rare class to fill every fold."""
    rare = [np.flatnonzero(labels == label)[:LEAST_OF_A_CLASS] for label in (False, True)]
    return np.unique(np.concatenate([np.arange(min(most, len(labels))), *rare]))


def _tune(
    name: str,
    member: Member,
    rows: np.ndarray,
    labels: np.ndarray,
    trials: int,
    seed: int,
    progress: Progress,
) -> tuple[dict[str, float], float]:
    """The best parameters found, and their cross-validated accuracy."""
    from bayes_opt import BayesianOptimization
    from bayes_opt.acquisition import ExpectedImprovement
    from sklearn.model_selection import cross_val_score

    tried: list[tuple[dict[str, float], float]] = []

    def accuracy(**parameters: float) -> float:
        best = f", best so far {max(score for _, score in tried):.1%}" if tried else ""
        progress(len(tried) / trials, f"{MEMBERS[name]}: trial {len(tried) + 1} of {trials}{best}")
        score = float(cross_val_score(member.make(**parameters), rows, labels, cv=FOLDS).mean())
        tried.append(({key: float(value) for key, value in parameters.items()}, score))
        return score

    search = BayesianOptimization(
        accuracy, member.bounds, ExpectedImprovement(xi=0), random_state=seed, verbose=0
    )
    random = max(trials // 3, 1)
    search.maximize(init_points=random, n_iter=trials - random)
    return max(tried, key=lambda trial: trial[1])


def _confusion(truth: np.ndarray, said: np.ndarray) -> Confusion:
    passed, false_alarms, missed, caught = np.bincount(2 * truth + said, minlength=4).tolist()
    return Confusion(caught=caught, missed=missed, false_alarms=false_alarms, passed=passed)
