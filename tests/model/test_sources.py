"""One source at a time, at any grain."""

import pandas as pd
import pytest

from ridelens.analytics.change.analysis import Change
from ridelens.analytics.engine.redaction import MARK, Redacted
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.overview.analysis import Overview
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.figures.exhibit import exhibits
from ridelens.report import pins, sentences, slides
from ridelens.report.deck import make_deck
from tests.building.written import add
from tests.support import records


def daily(first, last, direction="entries", **riders):
    return [
        {"station": name, "direction": direction, "number": n, "first_day": day, "last_day": day}
        for day in pd.date_range(first, last).date
        for name, n in riders.items()
    ]


def hourly(first, last, direction="entries", **riders):
    return [
        {"station": name, "direction": direction, "number": n, "time": time, "minutes": 60}
        for time in pd.date_range(first, f"{last} 23:00", freq="h")
        if time.hour in (8, 17)
        for name, n in riders.items()
    ]


def month(name):
    period = pd.Period(name)
    return {"first_day": period.start_time.date(), "last_day": period.end_time.date()}


def flow(riders, origin="A", destination="B", **when):
    return {"origin": origin, "destination": destination, "riders": riders, **when}


def typical(riders, day_type, name="2025-01", **more):
    return flow(riders, is_mean=True, day_type=day_type, **month(name), **more)


FILES = {
    "hourly": ("counts", hourly("2025-03-03", "2025-03-30", A=30, B=10)),
    "daily": ("counts", daily("2025-03-03", "2025-03-30", A=30, B=10, C=0)),
    "exits": ("counts", hourly("2025-03-03", "2025-03-30", "exits", A=30, B=10)),
    "monthly": (
        "counts",
        [
            {"line": line, "direction": "entries", "number": n, **month(name)}
            for name in ("2025-01", "2025-02")
            for line, n in (("1", 590), ("2", 1180))
        ],
    ),
    "typical": (
        "flows",
        [
            typical(100.5, "working"),
            typical(200, "working", "2025-02"),
            typical(40, "Saturday"),
            typical(20, "Sunday"),
        ],
    ),
    "typical hours": ("flows", [typical(70, "working", hour=8), typical(30, "working", hour=1)]),
    "day types": ("flows", [flow(400, day_type="working"), flow(80, day_type="weekend")]),
    "no period": ("flows", [flow(43_000), flow(643.5, "B", "A")]),
    "dated flows": (
        "flows",
        [flow(9, first_day=day, last_day=day) for day in pd.date_range("2025-03-03", periods=28)],
    ),
    "visits": (
        "visits",
        [
            {"trip": "1", "station": name, "line": "X", "time": time, "entries": on, "exits": off}
            for time in pd.date_range("2025-03-03 08:00", periods=28)
            for name, on, off in (("A", 12, 0), ("B", 0, 11))
        ],
    ),
}
FINDINGS = {
    "hourly": "2,240 entries from 3 Mar 2025 to 30 Mar 2025, 80 a working day; the busiest hour",
    "daily": "1,120 entries from 3 Mar 2025 to 30 Mar 2025, 40 a working day; the busiest station is A",
    "exits": "2,240 exits from 3 Mar 2025 to 30 Mar 2025, 80 a working day",
    "monthly": "3,540 boardings from 1 Jan 2025 to 28 Feb 2025, 60 a day; the busiest line is 2, with 67%",
    "typical": "150 rides on an average working day from 1 Jan 2025 to 28 Feb 2025.",
    "typical hours": "100 rides on an average working day in January 2025; the busiest hour starts at 08",
    "day types": "400 rides on working days and 80 at weekends.",
    "no period": "43,644 rides in a period that the files do not state",
    "dated flows": "252 rides from 3 Mar 2025 to 30 Mar 2025, 9 a working day.",
    "visits": "336 boardings from 3 Mar 2025 to 30 Mar 2025, 12 a working day",
}


def holding(workspace, *names):
    for name in names:
        add(workspace, "city", *FILES[name])
    return workspace.open("city")


def total(dataset, column, **settings):
    return Overview.of(dataset, **settings).totals[column][0]


@pytest.mark.parametrize("name", FILES)
def test_each_source_has_a_true_headline_that_names_it_and_can_be_sent(workspace, name):
    dataset = holding(workspace, name)
    overview = Overview.of(dataset)
    assert overview.finding.startswith(FINDINGS[name])
    assert overview.notes[0].startswith(f"From the {overview.selection.source.name}")
    for analysis in (each for each in (Overview, Change) if each.can_answer(dataset)):
        result = analysis.of(dataset)
        assert sentences.sent_words(result).finding == result.finding
        for table in result.tables():
            assert MARK not in Redacted(result).table(table).to_numpy(object).ravel().tolist()
        for exhibit in exhibits(analysis.name).values():
            if exhibit.applies_to(result) and not exhibit.name.endswith("_map"):
                assert slides.slide(exhibit, result).figure is not None


def test_nothing_is_invented(workspace):
    result = Overview.of(holding(workspace, "no period"))
    assert result.totals.rides[0] == 43_643.5
    assert result.totals[["days", "per_day", "per_working_day", "exits"]].isna().all(axis=None)
    assert all(result[name].empty for name in ("days", "hours", "week", "lines"))
    with pytest.raises(CannotAnswer, match="have no single dates"):
        Change.of(result.dataset)


def test_a_months_total_has_a_mean_day_and_no_working_day(workspace):
    dataset = holding(workspace, "monthly")
    result = Overview.of(dataset, to_date="2025-01-31", lines=["1"])
    assert result.totals.per_day[0] == 590 / 31
    assert pd.isna(result.totals.per_working_day[0])
    assert records(Overview.of(dataset).lines) == [("2", 2360), ("1", 1180)]
    assert Overview.of(dataset).lines.rides.dtype.kind == "i"


def test_typical_days_are_averaged_over_months_and_never_added_across_types(workspace):
    dataset = holding(workspace, "typical")
    assert total(dataset, "rides") == total(dataset, "per_working_day") == 150.25
    assert total(dataset, "rides", from_date="2025-02-01") == 200
    assert total(dataset, "rides", day_types=["Saturday"]) == 40
    assert total(dataset, "per_day", day_types=["weekend"]) == 30
    assert Overview.of(dataset).periods.rides.tolist() == [100.5, 40, 20, 200]
    apart = Wanted(day_types_apart=True).select(dataset, Filters()).rows
    assert records(apart.tallied().select("day_type, sum(n)")) == [
        ("Saturday", 40),
        ("Sunday", 20),
        ("working", 150.25),
    ]


@pytest.mark.parametrize(
    ("name", "filters", "why"),
    [
        ("daily", {"hours": [8]}, "daily counts have no hours"),
        ("monthly", {"from_date": "2025-01-15"}, "one figure for 1 Jan 2025 to 31 Jan 2025"),
        ("monthly", {"day_types": ["working"]}, "do not tell types of day apart"),
        ("day types", {"day_types": ["Saturday"]}, "one figure for Saturday and Sunday"),
        ("typical", {"day_types": ["Monday"]}, "cannot be split"),
        ("no period", {"to_date": "2025-01-15"}, "do not say their dates"),
    ],
)
def test_a_filter_that_a_source_cannot_honour_says_why(workspace, name, filters, why):
    with pytest.raises(CannotAnswer, match=why):
        total(holding(workspace, name), "rides", **filters)


def test_of_several_sources_one_answers_and_the_others_are_named(workspace):
    dataset = holding(workspace, "monthly", "typical", "daily", "visits")
    result = Overview.of(dataset)
    assert result.totals.rides[0] == 1120
    assert all(name in result.notes[0] for name in ("typical day", "by line", "on vehicles"))
    assert (
        total(dataset, "rides", hours=[8]) == total(dataset, "rides", counted_from="visits") == 336
    )
    assert total(dataset, "rides", lines=["2"]) == 2360
    assert total(dataset, "rides", counted_from="period_counts_by_line") == 3540
    with pytest.raises(CannotAnswer, match="have no hours"):
        total(dataset, "rides", counted_from="counts", hours=[8])
    with pytest.raises(CannotAnswer, match="has no rides"):
        total(dataset, "rides", counted_from="rides")
    with pytest.raises(InputError, match="daily_counts"):
        total(dataset, "rides", counted_from="weekly")
    notes = " ".join(Change.of(dataset, counted_from="flows").notes)
    assert "From the daily counts" in notes and "typical day have no single dates" in notes


def test_daily_and_hourly_counts_of_different_dates_make_one_run_of_days(workspace):
    add(workspace, "city", "counts", daily("2025-02-03", "2025-03-04", A=70, B=10))
    dataset = holding(workspace, "hourly")
    result = Overview.of(dataset)
    assert (result.totals.rides[0], result.totals.whole_days[0]) == (56 * 80, 56)
    assert result.hours.empty and "hourly and daily counts" in result.notes[0]
    assert total(dataset, "rides", hours=[8]) == 28 * 40
    stations = Change.of(dataset, before_to="2025-03-02", after_from="2025-03-10").stations
    assert stations.change.tolist() == pytest.approx([-10, 10])


def test_daily_totals_of_the_same_dates_leave_the_hourly_counts_to_answer(workspace):
    assert Overview.of(holding(workspace, "daily", "hourly")).hours.rides.tolist() == [1120, 1120]


def test_exits_are_no_boardings(workspace):
    result = Overview.of(holding(workspace, "exits"))
    assert records(result.totals[["rides", "exits"]]) == [(0, 2240)]
    assert result.stations.empty and result.alightings.alightings.tolist() == [1680, 560]
    assert Change.of(result.dataset).stations.station.tolist() == ["A", "B"]
    assert records(Overview.of(holding(workspace, "hourly")).totals[["rides", "exits"]]) == [
        (2240, 2240)
    ]


def test_weighted_rides_count_their_riders_and_their_fares_once(workspace):
    rides = [
        {"start": "2025-03-03 08:00", "origin": "A", "riders": 40_000.5, "fare": 80_001},
        {"start": "2025-03-03 09:00", "origin": "B", "riders": 4.5, "fare": 9},
        {"start": "2025-03-03 10:00", "origin": "C", "riders": 6, "fare": None},
    ]
    add(workspace, "city", "rides", rides)
    result = Overview.of(workspace.open("city"))
    assert records(result.totals[["rides", "fares"]]) == [(40_011, 80_010)]
    assert result.hours.rides.tolist() == [40_000.5, 4.5, 6]
    assert "Fares leave out 6 rides whose fare is not given." in result.notes
    assert Redacted(result).table("stations").boardings.tolist() == [40_000.5, MARK, MARK]


def test_before_and_after_has_what_the_source_has(workspace):
    counts = daily("2025-03-03", "2025-03-16", A=300, B=100, C=0)
    add(workspace, "city", "counts", counts + daily("2025-03-17", "2025-03-30", A=300, B=0, C=0))
    result = Change.of(workspace.open("city"))
    assert result.finding.startswith("Entries a day fell by 25%")
    assert records(result.stations[["station", "real"]]) == [("A", False), ("B", True)]
    assert result.hours.empty and result.flows.empty
    assert "1 station has riders only before." in result.notes


def test_the_main_findings_of_counts_leave_out_what_does_not_apply(workspace):
    deck = make_deck(holding(workspace, "monthly"))
    assert [slide.title for slide in deck.slides if slide.topic == "Overview"] == [
        "Boardings by period"
    ]
    assert not [why for why in deck.missing if why.startswith("Overview")]
    shown = [pin.exhibit for pin in pins.main_pins({}, deck.dataset)]
    assert shown == ["overview.periods", "trends.over_time", "trends.causes", "trends.ranking"]


def test_a_missed_reading_counts_in_the_day_and_in_no_hour(workspace):
    missed = {"station": "B", "direction": "entries", "number": 60, "minutes": 180}
    add(workspace, "city", "counts", [*FILES["hourly"][1], missed | {"time": "2025-03-05 10:00"}])
    result = Overview.of(workspace.open("city"))
    assert (result.totals.rides[0], result.hours.rides.sum()) == (2300, 2240)
    assert result.totals.per_working_day[0] == 83
    assert slides.slide(exhibits("overview")["overview.week"], result).figure is not None
    assert Change.of(result.dataset).hours.hour.tolist() == [8, 17]


def test_rides_come_before_counts_unless_they_miss_the_period_or_have_too_few_days(workspace):
    add(workspace, "city", "rides", [{"start": "2025-02-03 08:00", "origin": "A"}] * 6)
    dataset = holding(workspace, "daily")
    assert total(dataset, "rides") == 6
    assert total(dataset, "rides", from_date="2025-03-01") == 1120
    assert Change.of(dataset).total.before[0] == pytest.approx(40)


def test_another_dataset_is_compared_as_far_as_both_sources_go(workspace):
    add(workspace, "earlier", "counts", daily("2024-03-04", "2024-03-31", A=30, B=10))
    result = Change.of(holding(workspace, "hourly"), before_dataset="earlier")
    assert result.finding.startswith("Entries a day rose by 100%")
    assert result.hours.empty
    assert any(note.startswith("Before is from the daily counts") for note in result.notes)
