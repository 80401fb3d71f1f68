import pandas as pd
import pytest

from ridelens.analytics.quality import set_aside
from ridelens.analytics.quality.analysis import Quality
from ridelens.data.demo.generate import write_files
from tests.support import load, records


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


def counts_of_ten_weeks():
    times = pd.date_range("2025-01-06 08:00", periods=70, freq="D")
    rows = [(time, station, 500) for time in times for station in "ABCD"]
    counts = pd.DataFrame(rows, columns=["time", "station", "entries"])
    day = counts.time.dt.strftime("%m-%d")
    counts.loc[day == "01-22", "entries"] = 50
    counts.loc[(day == "02-04") & (counts.station == "B"), "entries"] = 0
    counts.loc[(day >= "02-10") & (counts.station == "D"), "entries"] = 0
    return counts[day != "01-15"]


@pytest.mark.parametrize("kind", ["counts", "rides"])
def test_planted_faults_are_found_in_counts_and_in_weighted_rides(workspace, kind):
    rows = counts_of_ten_weeks()
    if kind == "rides":
        rows = rows.set_axis(["start", "origin", "riders"], axis=1)
    name = load(workspace, rows, kind=kind).name
    result = Quality.of(load(workspace, "station\nA\nB\nD", kind="stations", name=name))
    found = result.warnings.set_index("check").message
    assert result.funnel.rows[0] == len(rows)
    assert "1 day: 15 Jan 2025" in found["Missing days"]
    assert "1 day: 22 Jan 2025" in found["Thin days"]
    assert records(result.dark[["station", "usual"]]) == [("B", 500)]
    assert "D (10 Feb 2025 to 16 Mar 2025)" in found["Stations that opened or closed"]
    assert records(result.unlisted[["station", "rides"]]) == [("C", 68 * 500 + 50)]


def test_rows_set_aside_are_shown_as_written_and_without_their_cards(workspace):
    dataset = load(
        workspace,
        """
        origin,card,start,end
        A,secret-1,13/03/2025 08:00,13/03/2025 08:20
        A,secret-2,13/03/2025 09:00,13/03/2025 08:20
        A,secret-3,soon,later
        Main St, North,secret-4,13/03/2025 08:00,13/03/2025 08:20
        """,
    )
    for rows in (set_aside.first_rows(dataset), set_aside.without_cards(dataset)):
        by_row = rows.set_index("row")
        assert (by_row.start[3], by_row.cells[4]) == ("13/03/2025 09:00", "A, ••••••, soon, later")
        assert by_row.cells[5].startswith("Main St, ••••••, ••••••, 13/03/2025 08:00")
        assert "secret" not in rows.to_csv()
