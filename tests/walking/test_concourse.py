"""Density, flow, queues and comparisons, against PedPy and against what was planted."""

import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from ridelens.analytics.engine import cache
from ridelens.analytics.walking import batches, crossings, density
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.differences import block_mean, reach
from ridelens.data.demo import concourse
from ridelens.data.errors import InputError
from tests.support import cli, load, real, records, write
from tests.walking.making import DOORS, STRAIGHT, along, as_file, stored

BOTTLENECK = {"Front": (-0.4, 0.5, 0.4, 1.3), "Queue": (-2, 1.5, 2, 4)}
LINES = {"Neck": ((-0.4, 0), (0.4, 0)), "Left half": ((-3, 2), (0, 2))}
STAY = [(0, 0), (10, 0, 30), (20, 0)]


def with_gates(workspace, rows, zones, gates):
    shapes = {"zones.geojson": zones, "gates.geojson": gates}
    files = [write(workspace, concourse.geojson(own), name) for name, own in shapes.items()]
    return load(workspace, rows, *files)


def test_density_and_crossings_are_pedpy_s(workspace, tmp_path):
    import pedpy

    (packed,) = real("tracks/petrack").iterdir()
    (plain := tmp_path / "run.txt").write_bytes(gzip.decompress(packed.read_bytes()))
    run = pedpy.load_trajectory(trajectory_file=plain)
    result = Walking.of(with_gates(workspace, packed, BOTTLENECK, LINES), window_seconds=10)
    for name, edges in BOTTLENECK.items():
        area = pedpy.MeasurementArea(shapely.box(*edges))
        theirs = pedpy.compute_classic_density(traj_data=run, measurement_area=area)
        theirs = theirs.groupby(theirs.frame // 250).density.mean()
        ours = result.density[result.density.zone == name]
        assert ours.density.tolist() == pytest.approx(theirs.tolist(), rel=0.02, abs=0.02)
    for name, ends in LINES.items():
        _, theirs = pedpy.compute_n_t(traj_data=run, measurement_line=pedpy.MeasurementLine(ends))
        assert result.crossings.set_index(["gate", "direction"]).walks[name, "down"] == len(theirs)
    _, theirs = pedpy.compute_n_t(
        traj_data=run, measurement_line=pedpy.MeasurementLine(LINES["Neck"])
    )
    found = pd.DataFrame(crossings.find(result.paths_of(result.walks.index), result.gates))
    ours = found.query("gate == 'Neck' and direction == 'down'").time
    assert sorted(ours) == pytest.approx(sorted(theirs.frame / 25), abs=0.3)


def test_density_and_flow_are_the_same_at_2_5_and_20_hz(workspace):
    rows = concourse.sample(concourse.make_walks(seed=2, minutes=20), 20)
    files = [as_file(rows[(rows.t * 20).round() % (20 // hz) == 0]) for hz in (20, 5, 2)]
    fast, *others = (
        Walking.of(with_gates(workspace, own, concourse.ZONES, concourse.GATES)) for own in files
    )
    for other in others:
        ways = ["gate", "direction", "walks"]
        assert records(other.crossings[ways]) == records(fast.crossings[ways])
        means = [each.zones.set_index("zone").mean_density.to_dict() for each in (other, fast)]
        assert means[0] == pytest.approx(means[1], rel=0.03)
        assert means[0]["Centre"] == pytest.approx(means[1]["Centre"], rel=0.005)


def test_levels_change_where_fruin_has_them():
    room = np.array([9, 3.26, 3.24, 2.33, 2.31, 1.4, 1.38, 0.94, 0.92, 0.47, 0.45])
    assert "".join(density.level(1 / room)) == "AABBCCDDEEF"


def test_people_who_stand_give_their_number_by_the_area_and_a_pause_gives_no_window(workspace):
    standing = [along([(n / 4, 1), (n / 4, 1, 120)], str(n)) for n in range(1, 5)]
    rows = pd.concat([*standing, along([(1, 1), (1, 1, 60)], "late", 1200)])
    result = Walking.of(
        stored(workspace, rows, zones={"Lift": (0, 0, 2, 2)}), walk_topic="crowding"
    )
    assert records(result.density[["start", "density", "level"]].round(2)) == [
        (0, 1, "D"), (60, 1, "D"), (1200, 0.25, "A"),
    ]  # fmt: skip
    assert result.levels.set_index("level").minutes[["A", "D"]].tolist() == [1, 2]
    assert result.finding.startswith("Lift is most crowded: level D, 1.00 people per m²")


def test_standing_on_a_gate_is_one_crossing(workspace):
    rows = along([(0, 0), (10, 0, 40), (20, 0)], hz=20)
    rows["x"] += np.random.default_rng(0).normal(0, 0.1, len(rows))
    result = Walking.of(with_gates(workspace, as_file(rows), DOORS, {"G": ((10, -1), (10, 1))}))
    assert records(result.crossings[["direction", "walks"]]) == [("right", 1), ("left", 0)]


def test_a_queue_has_its_people_and_their_wait(workspace):
    rows = pd.concat([along(STAY, str(n), 12 * n) for n in range(20)])
    (queue,) = Walking.of(stored(workspace, rows)).queues.itertuples()
    assert (queue.walks, queue.most_people) == (20, 3)
    assert queue.median_s == pytest.approx(30, abs=2)


def test_the_demo_s_trains_crowd_the_gates_and_its_ticket_buyers_are_errands(demo):
    result = Walking.of(demo)
    top = result.zones.iloc[0]
    assert (top.zone, (top.start - concourse.START.astype(int)) // 60) == ("Gates", 38)
    buyers = sum(walk.way == "errand" for walk in concourse.make_morning())
    errands = result.routes.set_index("route").errands["North exit → Gates"]
    assert errands == pytest.approx(buyers, rel=0.1)


def test_batches_give_what_one_batch_gives(demo, monkeypatch):
    names = ["tracks", "density", "flow", "queues", "changes", "presence", "trouble", "densest"]
    whole = [getattr(Walking.of(demo), name) for name in names]
    cache.forget()
    monkeypatch.setattr(batches, "SAMPLES", 50_000)
    result = Walking.of(demo)
    assert len(list(result.batches(""))) > 3
    for name, expected in zip(names, whole, strict=True):
        pd.testing.assert_frame_equal(getattr(result, name), expected, obj=name)


def test_the_planted_spell_is_found_on_its_route_and_at_its_sign(demo):
    result = Walking.of(demo, walk_before="07:30..07:55", walk_after="07:56..08:05")
    real_ones = result.changes[result.changes.is_real & (result.changes.measure == "pmi")]
    assert set(real_ones["where"]) - {"Whole hall"} == {"Gates → East exit"}
    worst = result.trouble_change.nlargest(1, "value").iloc[0]
    spot = complex(result.grid.x[int(worst.column)], result.grid.y[int(worst.row)])
    assert abs(spot - concourse.SIGN) < 2.5


def test_twice_as_many_who_walk_slower_are_a_change_and_two_halves_are_none(workspace):
    usual, other, more = (concourse.make_walks(seed, minutes=16) for seed in (4, 5, 6))
    slower = [replace(w, times=w.times[0] + 1.3 * (w.times - w.times[0])) for w in other + more]
    rows = [
        concourse.sample(usual).assign(scene="old"),
        concourse.sample(slower).assign(scene="new"),
    ]
    both = Walking.of(stored(workspace, pd.concat(rows), zones=concourse.ZONES))
    hall = both.changes[both.changes["where"] == "Whole hall"].set_index("measure")
    seconds = hall.loc["seconds"]
    assert seconds.low < 0.3 * seconds.before < seconds.high
    assert hall.is_real.to_dict() == {"pmi": False, "seconds": True, "density": True}
    alone = Walking.of(stored(workspace, rows[0], zones=concourse.ZONES), walk_topic="change")
    assert alone.finding.startswith("No change")


def test_the_halves_of_grand_central_do_not_differ(grand_central):
    assert len(grand_central.changes) > 50
    assert not grand_central.changes.is_real.any()


@pytest.mark.parametrize("alike", [0, 0.4])
def test_intervals_hold_though_neighbouring_blocks_resemble_each_other(alike):
    noise = np.random.default_rng(0).normal(size=(2000, 44))
    for at in range(1, 44):
        noise[:, at] += alike * noise[:, at - 1]
    pairs = [[block_mean(half, np.ones(12)) for half in (row[20:32], row[32:])] for row in noise]
    missed = np.mean([abs(a.value - b.value) > reach(a, b, 0.05) for a, b in pairs])
    assert 0.01 < missed < 0.075


@pytest.mark.parametrize(
    ("before", "says"),
    [
        ("noon", "is no period"),
        ("09:00..10:00", "Nothing was recorded"),
        ("07:30..08:10", "overlap"),
    ],
)
def test_a_period_that_cannot_be_compared_is_named(demo, before, says):
    with pytest.raises(InputError, match=says):
        Walking.of(demo, walk_before=before)["changes"]


def test_stations_and_times_of_day_are_ranked_by_pmi(workspace):
    def hall(name, odd_in_the_evening):
        walks = [
            along(STAY if hour == 18 and n < odd_in_the_evening else STRAIGHT, f"{hour}-{n}", 3600 * hour + 9 * n, 1)
            for hour in (8, 12, 18)
            for n in range(40)
        ]  # fmt: skip
        rows = pd.concat(walks)
        clock = pd.Timestamp("2025-03-17") + pd.to_timedelta(rows.pop("t"), "s")
        return stored(workspace, rows.assign(time=clock), name=name)

    evening = Walking.of(hall("Central", 30), walk_topic="stations")
    assert records(evening.day_parts[["part", "pmi"]]) == [
        ("Morning", 0),
        ("Midday", 0),
        ("Evening", 75),
    ]
    assert evening.finding.startswith("PMI is highest in the evening: 75")
    hall("Harbour", 6)
    ranked = cli("run", "Harbour", "walking", "--set", "halls=Central", "--table", "stations").table
    assert records(ranked[["station", "pmi"]]) == [("Central", "25.0"), ("Harbour", "5.0")]


def test_a_kiosk_is_no_floor_and_the_outline_of_the_hall_is(workspace):
    beside = [along([(n, 1), (n, 1, 120)], str(n)) for n in (1, 2, 3)]
    leaning = along([(5.1, 2), (5.1, 2, 120)], "4")
    shapes = {
        "zones.geojson": {"Room": (0, 0, 8, 4)},
        "walls.geojson": {
            "Hall": (-1, -1, 20, 9),
            "Kiosk": (5, 1, 12, 3),
            "Pillar": (4, 3, 4.5, 3.5),
        },
    }
    files = [write(workspace, concourse.geojson(own), name) for name, own in shapes.items()]
    result = Walking.of(load(workspace, as_file(pd.concat([*beside, leaning])), *files))
    floor = 8 * 4 - 3 * 2 - 0.25
    assert result.zones.area_m2.tolist() == [floor]
    assert result.zones.density.tolist() == pytest.approx([4 / floor], rel=0.01)
