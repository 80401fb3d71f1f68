import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ridelens.analytics.change import estimate
from ridelens.analytics.change.analysis import Change
from ridelens.analytics.model.history import unusual
from ridelens.data.errors import CannotAnswer, InputError
from tests.support import load

STATIONS = list("ABCDEFGH")


def city(seed, first="2025-03-03", days=56, scale=lambda day, a, b: 1):
    """Poisson flows, halved at weekends, under weather that sways a whole day."""
    random, rows = np.random.default_rng(seed), []
    for day in pd.date_range(first, periods=days):
        level = (0.5 if day.weekday() > 4 else 1) * random.lognormal(0, 0.05)
        for a in STATIONS:
            for b in STATIONS:
                rows += [(day + pd.Timedelta("8:10:00"), a, b)] * random.poisson(
                    12 * level * scale(day, a, b) * (a != b)
                )
    return pd.DataFrame(rows, columns=["start", "origin", "destination"])


counts = st.lists(st.integers(0, 30), min_size=2, max_size=9).filter(
    lambda days: len(set(days)) > 1
)


@given(counts, counts)
def test_with_one_kind_of_day_it_is_welchs_test(before, after):
    total, squares = (
        np.array([[[sum(n**power for n in own) for own in (before, after)]]]) for power in (1, 2)
    )
    (found,) = estimate.compare(total, squares, np.array([[len(before), len(after)]])).itertuples()
    welch = stats.ttest_ind(after, before, equal_var=False)
    assert (found.p, found.low, found.high) == pytest.approx(
        (welch.pvalue, *welch.confidence_interval()), abs=1e-9
    )


def test_a_planted_change_is_found_with_its_size(workspace):
    planted = {("A", "B"): 1.6, ("C", "D"): 0.4}
    rides = city(
        0,
        scale=lambda day, a, b: planted.get((a, b), 1) if day >= pd.Timestamp("2025-03-31") else 1,
    )
    flows = Change.of(load(workspace, rides)).flows.set_index(["origin", "destination"])
    assert set(flows.index[flows.real]) == set(planted)
    for pair, factor in planted.items():
        own = rides[(rides.origin == pair[0]) & (rides.destination == pair[1])]
        before, after = (own.start >= "2025-03-31").value_counts().sort_index() / 28
        assert flows.change[pair] == pytest.approx(after - before)
        assert (flows.low[pair] > 0) if factor > 1 else (flows.high[pair] < 0)


def test_no_change_is_rarely_called_one(workspace):
    results = [Change.of(load(workspace, city(seed, days=28))) for seed in range(8)]
    assert sum(result.flows.real.any() for result in results) <= 1
    assert 0.92 < np.mean([r.flows.low.le(0) & r.flows.high.ge(0) for r in results]) <= 0.99


def test_periods_of_unlike_length_and_make_up_are_compared_like_for_like(workspace):
    periods = {"before_to": "2025-03-14", "after_from": "2025-03-15", "after_to": "2025-04-06"}
    total = Change.of(load(workspace, city(1)), **periods).total.iloc[0]
    assert not total.real
    assert total.after == pytest.approx(total.before, rel=0.06)


def test_two_datasets_and_a_load_into_the_other_one(workspace):
    load(workspace, city(2, "2024-03-04", 14), name="last year")
    now = load(workspace, city(3, days=14, scale=lambda *_: 1.5))
    result = Change.of(now, before_dataset="last year")
    assert result.finding.startswith("Rides a day rose by")
    assert "14 days of last year" in result.notes[0]
    load(workspace, city(4, "2024-03-18", 7), name="last year")
    assert "21 days of last year" in Change.of(now, before_dataset="last year").notes[0]


def test_what_cannot_be_compared_says_so(workspace):
    with pytest.raises(CannotAnswer, match="two days of a like type"):
        Change.of(load(workspace, city(0, days=3)))["total"]
    with pytest.raises(InputError, match="overlap"):
        Change.of(
            load(workspace, city(0, days=14)), before_to="2025-03-12", after_from="2025-03-10"
        )["total"]


def test_the_largest_real_change_is_named_and_ranked_first(workspace):
    planted = {("A", "B"): 1.5, ("C", "D"): 0.1}
    later = pd.Timestamp("2025-03-31")
    rides = city(5, scale=lambda day, a, b: planted.get((a, b), 1) if day >= later else 1)
    result = Change.of(load(workspace, rides))
    assert "in a flow is from C to D: down" in result.finding
    assert result.ranked_flows.origin[:2].tolist() == ["C", "A"]


def test_a_quiet_week_is_left_out_and_a_lasting_change_is_not(workspace):
    def results(first, last):
        dates = pd.date_range(first, last)
        return Change.of(load(workspace, city(6, scale=lambda day, *_: 0.5 if day in dates else 1)))

    holiday = results("2025-03-17", "2025-03-23")
    left_out = holiday.days.day[holiday.days.unusual]
    assert len(left_out) >= 6 and left_out.between("2025-03-17", "2025-03-23").all()
    assert not holiday.total.real[0]
    asked = {"before_to": "2025-03-16", "after_from": "2025-03-17", "after_to": "2025-03-23"}
    itself = holiday.with_settings(**asked, before_from="2025-03-03")
    assert itself.finding.startswith("Rides a working day fell by")
    assert not itself.days.unusual.any()
    assert not results("2025-04-09", "2025-05-01").days.unusual.any()


@given(st.integers(0, 999))
def test_unusual_days_equal_their_definition(seed):
    random = np.random.default_rng(seed)
    days = pd.DataFrame(
        {"kind": random.choice(["a", "b", "c"], 30), "rides": random.poisson(900, 30)}
    )
    days["rides"] *= random.choice([1, 0.5, 1.6], 30, p=[0.86, 0.07, 0.07])
    levels = {kind: np.log(own.rides + 1) for kind, own in days.groupby("kind")}
    steps = np.concatenate([np.abs(np.diff(own)) for own in levels.values()])
    expected = set()
    for own in (own for own in levels.values() if len(own) >= 3):
        for at, (day, level) in enumerate(own.items()):
            values = own.to_numpy()
            earlier, later = values[max(at - 4, 0) : at], values[at + 1 : at + 5]
            medians = [
                np.median(earlier) if len(earlier) else later[0],
                np.median(later) if len(later) else earlier[-1],
            ]
            usual = min(max(level, min(medians)), max(medians))
            spread = max(1.4826 * np.median(steps) / 2**0.5, np.exp(usual) ** -0.5)
            if abs(level - usual) > max(5 * spread, np.log(1.25)):
                expected.add(day)
    assert set(days.index[unusual.find(days)]) == expected


def test_the_filter_period_cuts_both_periods(workspace):
    dataset, chosen = (
        load(workspace, city(0)),
        {"before_from": "2025-03-03", "after_from": "2025-03-31"},
    )
    result = Change.of(dataset, from_date="2025-03-17", to_date="2025-04-13", **chosen)
    assert [*map(str, sum(result.periods, ()))] == [
        "2025-03-17",
        "2025-03-30",
        "2025-03-31",
        "2025-04-13",
    ]
    with pytest.raises(InputError, match="leaves no day of the period before"):
        _ = result.with_settings(from_date="2025-04-01", before_to="2025-03-30").finding


def test_two_cities_are_not_compared_even_if_their_ids_are_alike(workspace):
    def stations(lat):
        return pd.DataFrame({"station": STATIONS, "lat": lat + np.arange(8) / 100, "lon": 11.5})

    rides = city(0, days=14)
    here = load(workspace, rides, stations(48.1))
    load(workspace, rides, stations(52.5), name="far")
    load(workspace, rides.assign(origin=rides.origin + "2", destination=None), name="other")
    for name in ("far", "other"):
        with pytest.raises(CannotAnswer, match="no station in common"):
            _ = Change.of(here, before_dataset=name).finding


def test_a_station_that_gets_a_new_id_is_not_the_largest_change(workspace):
    rides = city(0)
    is_new = (rides.start >= "2025-03-31") & (rides.origin == "A")
    rides = rides.assign(origin=rides.origin.mask(is_new, "A2"), destination=None)
    names = "station,name\nA,(1) Harbour\nA2,(9) Harbour"
    result = Change.of(load(workspace, rides, names))
    assert result.finding.endswith("Riders moved only between stations of the same name.")
    assert "which is no change, at Harbour." in " ".join(result.notes)
