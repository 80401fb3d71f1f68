import pandas as pd

from ridelens.analytics.quality.analysis import Quality
from ridelens.data.demo.generate import write_files
from tests.support import load


def test_the_demo_sets_aside_exactly_its_dirty_rows_and_raises_no_warning(demo_and_truth):
    demo, truth = demo_and_truth
    assert demo.facts.set_aside == truth.dirty
    assert (demo.facts.rides, demo.manifest.made_up) == (400_000, True)
    assert Quality.of(demo).warnings.empty


def test_the_demo_follows_its_seed(tmp_path):
    def made(name, seed):
        write_files(tmp_path / name, 2_000, seed)
        return (tmp_path / name / "rides.csv").read_bytes()

    assert made("a", 1) == made("b", 1) != made("c", 2)


def test_planted_faults_are_found(workspace, demo):
    rides = demo.query("""
        SELECT card, start, origin FROM rides
        WHERE day < '2025-09-29' AND day NOT IN ('2025-09-10', '2025-09-11')
          AND NOT (origin = 'S07' AND day = '2025-09-16') AND (day <> '2025-09-18' OR hour = 12)""")
    busy = pd.DataFrame(
        {"card": "secret", "start": pd.date_range("2025-09-02 08:00", periods=60, freq="min")}
    )
    stray = pd.DataFrame({"card": ["1"], "start": [pd.Timestamp("2001-01-01 12:00")]})
    result = Quality.of(
        load(workspace, pd.concat([rides, busy.assign(origin="S01"), stray.assign(origin="S01")]))
    )
    found = result.warnings.set_index("check").message
    assert "2 days: 10 Sep 2025 to 11 Sep 2025" in found["Missing days"]
    assert "18 Sep 2025" in found["Thin days"]
    assert "S07 (16 Sep 2025)" in found["Dark stations"]
    assert "1 Jan 2001" in found["Stray dates"]
    assert found["Impossibly busy cards"].startswith(
        "1 card made over 40 rides in a day (up to 60)"
    )
    assert "secret" not in "".join(found)
