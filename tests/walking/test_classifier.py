import json

import numpy as np
import pytest
from sklearn import metrics

from ridelens.analytics.walking import training
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.features import FEATURES
from ridelens.analytics.walking.model import ALWAYS_NORMAL, MEMBERS, VOTE, Model
from ridelens.data.demo import concourse
from ridelens.data.errors import CannotAnswer, StoreError
from ridelens.data.tracks import documents
from tests.walking.making import STRAIGHT, along, stored


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", MEMBERS)
def test_stored_numbers_answer_as_scikit_learn_does(name):
    rows = np.random.default_rng(0).normal(size=(900, 7))
    labels = rows[:, 0] * rows[:, 3] + rows[:, 6] > 0.3
    member = training.members(0)[name]
    fitted = member.make(**{k: 0.3 * a + 0.7 * b for k, (a, b) in member.bounds.items()})
    exported = member.export(fitted.fit(rows[:400], labels[:400]))
    reopened = type(exported).model_validate_json(exported.model_dump_json())
    assert 0 < fitted.predict(rows).mean() < 1
    assert (reopened.predict(rows) == fitted.predict(rows)).all()


def test_scores_are_those_of_the_test_part(demo, model):
    walks = Walking.of(demo).routed
    test = walks.iloc[training.split(walks.label.to_numpy(), 0)[1]]
    scores = model.scores.set_index("model")
    assert len(test) == pytest.approx(0.3 * len(walks), abs=1)
    for name, said in model.answers(test[list(FEATURES)].to_numpy()).items():
        ways = (
            metrics.accuracy_score,
            metrics.precision_score,
            metrics.recall_score,
            metrics.f1_score,
        )
        found = scores.loc[name, ["accuracy", "precision", "recall", "f1"]]
        assert found.tolist() == pytest.approx([way(test.label, said) for way in ways])
    assert scores.accuracy[ALWAYS_NORMAL] == pytest.approx(1 - test.label.mean())
    assert scores.accuracy[VOTE] > scores.accuracy[ALWAYS_NORMAL]
    assert model.scored_against == "agreement with the rules"


def test_the_test_part_has_no_say_in_training(demo, model):
    walks, steps = Walking.of(demo).routed.copy(), []
    test = walks.index[training.split(walks.label.to_numpy(), 0)[1]]
    walks.loc[test, list(FEATURES)] = 7
    again = training.train(
        walks, dataset="demo", cell_m=0.4, trials=3, progress=lambda done, _: steps.append(done)
    )
    assert again.model_dump(exclude={"report"}) == model.model_dump(exclude={"report"})
    assert len(steps) == 9
    assert steps == sorted(steps)


def test_votes_weigh_by_accuracy(model):
    rows = np.random.default_rng(0).lognormal(size=(300, 7)) * [80, 1, 0.1, 20, 5, 0.3, 3]
    said = model.answers(rows)
    assert (said[VOTE] == (sum(said[name].astype(int) for name in MEMBERS.values()) >= 2)).all()
    lopsided = model.model_copy(update={"accuracy": {"tree": 0.9, "svm": 0.3, "network": 0.3}})
    assert (lopsided.predict(rows) == said[MEMBERS["tree"]]).all()
    assert (lopsided.predict(rows) != said[VOTE]).any()


def test_a_model_decides_in_another_dataset_but_yields_to_a_correction(workspace, model):
    rows = concourse.sample(concourse.make_walks(seed=5, minutes=8))
    dataset = stored(workspace, rows, zones=concourse.ZONES)
    assert Walking.of(dataset).notes[0].startswith("The rules decide")
    result = Walking.of(model.save(workspace, dataset.name))
    assert result.notes[0].startswith("A model decides, trained on demo")
    assert set(result.tracks.decided_by) == {"model"}
    assert (result.routed.abnormal == result.routed.by_rules).mean() > 0.95
    assert Walking.of(result.dataset, cell_m=2).tracks.abnormal.equals(result.tracks.abnormal)
    assert set(Walking.of(result.dataset, decided_by="rules").tracks.decided_by) == {"rules"}

    walk = result.walks.abnormal.idxmax()
    dataset = documents.correct(workspace, dataset.name, [result.correction(walk, False)], [])
    assert not Walking.of(dataset).walks.abnormal[walk]


def test_too_few_examples_are_refused(workspace):
    walks = Walking.of(stored(workspace, along(STRAIGHT))).routed
    with pytest.raises(CannotAnswer, match="1 normal and 0 abnormal"):
        training.train(walks, dataset="x", cell_m=0.4)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda m: m["tree"]["left"].__setitem__(0, 0),
        lambda m: m["svm"]["weights"].pop(),
        lambda m: m["network"]["weights"].pop(0),
        lambda m: m["accuracy"].clear(),
        lambda m: m["report"]["confusion"].clear(),
        lambda m: m.update(format=2),
    ],
)
def test_a_damaged_or_newer_model_is_refused(model, spoil):
    content = json.loads(model.to_bytes())
    spoil(content)
    with pytest.raises(StoreError, match=r"model\.json"):
        Model.parse(json.dumps(content).encode(), "model.json")
