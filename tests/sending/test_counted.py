"""Without card ids, nothing that is sent rests on 1 to 4 riders."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ridelens import Areas, Loads
from ridelens.analytics.engine.redaction import MARK, Redacted
from ridelens.report import sentences
from tests.building.written import add
from tests.sending.test_catalogue import EXAMPLES, attempt, filters
from tests.support import load

LINES = {"X": list("ABCDE"), "Y": list("FGH")}
STOPS = pd.DataFrame(
    [(stop, line, at) for line, stops in LINES.items() for at, stop in enumerate(stops)],
    columns=["station", "line", "position"],
)
POPULARITY = dict(zip("ABCDEFGH", [1, 1, 0.5, 0.2, 0.002, 0.3, 0.05, 0.01], strict=True))
DAYS = pd.date_range("2025-03-03", periods=35)
TIMES = [day + pd.Timedelta(hours=hour) for day in DAYS for hour in (7, 8, 12, 17, 22)]


def flows(random):
    return [
        {"origin": a, "destination": b, "line": line, "time": time, "minutes": 60}
        | {"riders": random.poisson(POPULARITY[a] * POPULARITY[b] * (6 if is_tide else 1))}
        for line, stops in LINES.items()
        for a in stops
        for b in stops
        for time in TIMES
        for is_tide in [(a < b) == (time.hour < 12)]
    ]


def counts(random):
    return [
        {"station": station, "direction": direction, "first_day": day, "last_day": day}
        | {"number": random.poisson(40 * popularity)}
        for station, popularity in POPULARITY.items()
        for direction in ("entries", "exits")
        for day in DAYS.date
    ]


def visits(random):
    rows = []
    for line, stops in LINES.items():
        for number, time in enumerate(TIMES):
            aboard = 0
            for at, stop in enumerate(stops[:: -1 if number % 2 else 1]):
                is_last = at == len(stops) - 1
                off = aboard if is_last else random.binomial(aboard, 0.5)
                on = 0 if is_last else random.poisson(4 * POPULARITY[stop])
                aboard += on - off
                call = {"trip": f"{line}{number}", "line": line, "direction": str(number % 2)}
                call |= {"station": stop, "position": at, "time": time}
                rows.append(call | {"entries": on, "exits": off, "load": aboard})
    return rows


ANSWERED = {
    flows: ("overview", "areas", "loads", "patterns", "profiles", "forecast"),
    counts: ("overview", "forecast", "trends"),
    visits: ("overview", "loads", "profiles", "forecast"),
}


@pytest.mark.parametrize(
    ("table", "name"), [(table, name) for table, names in ANSWERED.items() for name in names]
)
def test_under_any_filter(shelf, table, name):
    kind = table.__name__
    if not shelf.has(f"few-{kind}"):
        load(shelf, STOPS, name=f"few-{kind}")
        add(shelf, f"few-{kind}", kind, table(np.random.default_rng(0)))
    dataset = shelf.open(f"few-{kind}")
    assert attempt(name, dataset, {}, 0) > 1

    @settings(max_examples=max(EXAMPLES // 3, 1))
    @given(filters(dataset), st.integers(0, 500))
    @example({"day_types": ["Sunday"]}, 4)
    @example({"to_date": DAYS[0].date()}, 2)
    def holds(chosen, pick):
        attempt(name, dataset, chosen, pick)

    holds()


def test_less_than_one_rider_on_an_average_day_is_few_too(workspace):
    load(workspace, STOPS, name="city")
    means = [("A", "B", 80), ("B", "A", 60), ("F", "G", 0.4), ("G", "F", 30)]
    table = pd.DataFrame(means, columns=["origin", "destination", "riders"])
    dataset = add(workspace, "city", "flows", table.assign(is_mean=True, day_type="working"))
    loads = Redacted(Loads.of(dataset)).table("loads").set_index(["origin", "destination"])
    assert loads.loc[("F", "G"), ["riders", "per_day"]].tolist() == [MARK, MARK]
    assert Redacted(Areas.of(dataset)).table("flows").trips.tolist() == [80, 60, MARK]
    assert sentences.sent_words(Loads.of(dataset)).finding.endswith("80 riders a working day.")
