"""Against the figures that come with the real sets, which were computed independently."""

import pytest

from ridelens.analytics.walking import training
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.model import VOTE
from ridelens.data.errors import Question
from tests.support import load, real


def test_grand_central_has_its_known_routes_and_flags(grand_central):
    tracks = grand_central.tracks
    assert len(tracks) == 12_334
    assert ((tracks.origin == "A9") & (tracks.destination == "A6")).sum() == 908
    assert (tracks.origin == tracks.destination).sum() == 392
    # The reference bridges every gap and keeps every jump; these settings come nearest.
    everything = Walking.of(grand_central.dataset, bridge_m=10, jump_speed=20).tracks
    counts = everything[["stay", "pacing", "lapping", "inefficiency", "abnormal"]].sum()
    assert counts.tolist() == pytest.approx([950, 119, 225, 904, 1_297], rel=0.02)
    assert tracks.abnormal.mean() == pytest.approx(0.105, abs=0.003)


def test_the_vote_agrees_with_grand_central_s_rule_labels_past_the_paper(grand_central):
    model = training.train(grand_central.routed, dataset="gc", cell_m=0.4, trials=3)
    vote = model.scores.set_index("model").loc[VOTE]
    assert vote.accuracy > 0.944
    assert vote.recall > 0.864


def test_petrack_s_mean_speed_is_pedpy_s(workspace):
    result = Walking.of(load(workspace, real("tracks/petrack")))
    assert result.mean_speed == pytest.approx(0.1944, abs=0.001)
    assert (len(result.walks), result.walks.stay.sum()) == (75, 58)


def test_eth_is_asked_for_its_frame_rate_and_then_read_as_it_is(workspace):
    with pytest.raises(Question, match=r"A guess .* is 15") as asked:
        load(workspace, real("tracks/eth"))
    assert asked.value.option == "frame_rate"
    walks = Walking.of(load(workspace, real("tracks/eth"), frame_rate=15)).walks
    assert (len(walks), walks.abnormal.sum(), walks.track[0]) == (360, 6, "1")
    assert (walks.start.min(), walks.end.max()) == pytest.approx((52, 825.4))
