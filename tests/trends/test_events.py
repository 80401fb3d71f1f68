"""The calendar of events, the filters that came with it, and the monthly report."""

import datetime as dt

import openpyxl
import pandas as pd
import pytest

from ridelens.analytics import catalog
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.trips.analysis import Trips
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.store import events
from ridelens.data.store.events import Event
from ridelens.figures.exhibit import exhibits
from tests.counts.made_up import network
from tests.support import cli, load
from tests.trends.made_up import totals


@pytest.fixture
def town(workspace):
    return load(workspace, totals("2024-01-01", "2025-04-30"), name="town")


def test_events_are_kept_from_the_command_line(town):
    assert (
        cli("events", "town", "--add", "Strike", "--from", "2024-03-05", "--to", "2024-03-07").code
        == 0
    )
    shown = cli(
        "events",
        "town",
        "--add",
        "Works",
        "--kind",
        "closure",
        "--from",
        "2024-02-01",
        "--station",
        "S1",
    )
    assert shown.out.splitlines() == [
        "1: Works (closure), from 1 Feb 2024; S1",
        "2: Strike (passing), 5 Mar 2024 to 7 Mar 2024; the whole network",
    ]
    assert "Works" not in cli("events", "town", "--remove", 1).out


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--add", "x", "--from", "5/3/24"], "must be a date"),
        (["--add", "x"], "must be a date"),
        (["--add", " ", "--from", "2024-03-05"], "needs a name"),
        (["--add", "x", "--from", "2024-03-05", "--to", "2024-03-01"], "cannot end before"),
        (["--add", "x", "--from", "2024-03-05", "--station", "nowhere"], "no station nowhere"),
        (["--add", "x", "--from", "2024-03-05", "--kind", "storm"], "passing, closure or lasting"),
        (["--remove", "1"], "no event 1"),
    ],
)
def test_an_event_that_makes_no_sense_is_refused(town, workspace, flags, said):
    assert said in cli("events", "town", *flags).err
    assert events.read(workspace.open("town")) == ()


def test_an_event_is_drawn_as_text_on_every_time_axis(town):
    dataset = events.add(town, Event.checked(name="<b>Strike", first="2025-04-15"))
    for name in (
        "overview.rides_by_day",
        "trends.over_time",
        "change.days",
        "forecast.daily",
        "forecast.track_record",
    ):
        analysis = name.partition(".")[0]
        before, after = (
            exhibits(analysis)[name].draw(catalog.find(analysis).of(each))
            for each in (town, dataset)
        )
        assert not before.layout.annotations
        assert [note.text for note in after.layout.annotations] == ["&lt;b&gt;Strike"], name


def test_days_that_are_left_out_count_in_no_mean(town):
    rows = totals("2024-01-01", "2025-04-30")
    kept = rows[~rows.date.between("2024-03-05", "2024-03-07") & (rows.date != "2024-06-01")]
    result = Overview.of(town, without_days=["2024-06-01", "2024-03-05..2024-03-07"])
    assert result.totals.per_day[0] == pytest.approx(kept.entries.sum() / kept.date.nunique())
    assert result.scope["without_days"] == "Without 5 Mar 2024 to 7 Mar 2024 and 1 Jun 2024"
    with pytest.raises(InputError, match="must be dates such as"):
        Overview.of(town, without_days=["2024-03-07..2024-03-05"])


def test_stations_is_a_filter_on_where_riders_board(demo):
    chosen = ["S05", "S07"]
    rides = demo.query("SELECT count(*) AS n FROM rides WHERE origin IN ('S05', 'S07')").n[0]
    result = Overview.of(demo, stations=chosen)
    assert result.totals.rides[0] == result.hours.rides.sum() == rides
    assert set(result.od.origin) == set(chosen)
    trips = Trips.of(demo).trips
    own = Trips.of(demo, stations=chosen)
    assert (
        own.by_rides.trips.sum()
        == trips.origin.isin(chosen).sum()
        == own.curve.set_index("transfer_minutes").trips[60]
    )
    assert own.stations.transfers.sum() == (trips.rides[trips.origin.isin(chosen)] - 1).sum()
    with pytest.raises(InputError, match="no station with the id Central"):
        Overview.of(demo, stations=["Central"])


def test_it_takes_a_stations_entries_and_its_exits_from_counts(workspace):
    rows = network(each=1, days=7)
    found = Overview.of(load(workspace, rows), stations=["home0"]).totals.iloc[0]
    assert [found.rides, found.exits] == rows[rows.station == "home0"][
        ["entries", "exits"]
    ].sum().tolist()
    by_line = load(workspace, rows.rename(columns={"station": "line"}), "station,name\nA,Quay")
    with pytest.raises(CannotAnswer, match="have no stations"):
        _ = Overview.of(by_line, stations=["A"]).finding


def test_the_monthly_report_ends_with_its_month(town, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("report", "town", "--month", "2025-02").code == 0
    text = (tmp_path / "town-2025-02.html").read_text("utf-8")
    assert "town: ridership in February 2025" in text and "The change by station" in text
    assert "exists already" in cli("report", "town", "--month", "2025-02").err

    assert cli("report", "town", "--month", "2025-02", "--out", "month.xlsx").code == 0
    months = pd.DataFrame(openpyxl.load_workbook("month.xlsx")["trends months"].values)
    rows = totals("2024-01-01", "2025-04-30")
    february = rows[rows.date.dt.date.between(dt.date(2025, 2, 1), dt.date(2025, 2, 28))]
    assert months.iloc[-1, :2].tolist() == ["2025-02", february.entries.sum()]
    assert "no whole days in 2019-04" in cli("report", "town", "--month", "2019-04").err
