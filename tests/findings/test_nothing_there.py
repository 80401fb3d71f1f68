"""On data with nothing in it, no analysis claims anything."""

import numpy as np
import pandas as pd
import pytest

from ridelens.analytics import catalog
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.analytics.regularity.analysis import Regularity
from ridelens.data.errors import CannotAnswer
from tests.support import load
from tests.walking import making


def says(name, dataset):
    try:
        return catalog.find(name).of(dataset).finding
    except CannotAnswer as error:
        return str(error)


@pytest.fixture(scope="module")
def one_day(shelf, rides, stops):
    return load(shelf, rides[rides.start.dt.strftime("%F") == "2025-09-03"], stops)


@pytest.fixture(scope="module")
def one_station(shelf, rides, stops):
    own = rides[rides.origin == rides.origin.mode()[0]].drop_duplicates(["card", "start"])
    own = own.assign(destination=own.origin, card=np.arange(len(own)))
    return load(shelf, own, stops)


@pytest.fixture(scope="module")
def handful(shelf, stops):
    """Three riders, one of whom changes."""
    a, b, c, d = stops.station[:4]
    rows = [(1, "08:00", a, b), (1, "08:20", b, c), (2, "12:00", c, d), (3, "17:00", d, c)]
    rides = pd.DataFrame(rows, columns=["card", "start", "origin", "destination"])
    return load(shelf, rides.assign(start="2025-09-03 " + rides.start + ":07"), stops)


NOTHING = {
    "shuffled": {
        "patterns": "No travel pattern is firm",
        "segments": "There are no segments",
        "profiles": "None of 43 stations clearly behaves like",
    },
    "one_day": {
        "overview": "rides on 3 Sep 2025;",
        "patterns": "No travel pattern can show yet",
        "regularity": "Too short to tell",
        "segments": "Too ",
        "change": "each period needs at least two days",
        "forecast": "needs at least 2 weeks",
        "trends": "There is no earlier month to compare it with",
    },
    "one_station": {
        "patterns": "None of these rides goes from one station to another",
        "trips": "involves a transfer",
        "areas": "No rides are left",
        "loads": "No rides are left",
        "profiles": "Profiles need 4 stations",
        "station": "is the only station with riders",
    },
    "handful": {
        "overview": "4 rides on 3 Sep 2025.",
        "trips": "no place has enough of them to stand out",
        "areas": "no flow has enough to stand out",
        "loads": "enough riders to stand out",
        "line": "name no lines",
        "service": "This needs to know what runs",
        "crowding": "have no timetable beside them",
        "scenario": "have no timetable beside them",
        "vehicles": "Load counts on vehicles",
        "journeys": "This needs to know when rides end",
        "quality": "Every one of the 4 rows read was kept",
    },
}


@pytest.mark.parametrize(
    ("data", "name"), [(data, name) for data, said in NOTHING.items() for name in said]
)
def test_it_says_that_there_is_nothing(request, data, name):
    assert NOTHING[data][name] in says(name, request.getfixturevalue(data))


def test_every_analysis_is_tried():
    assert {name for said in NOTHING.values() for name in said} | {"walking"} == {*catalog.names()}


def test_the_tables_claim_no_more_than_the_findings(shuffled, one_day):
    assert len(Patterns.of(shuffled).patterns)
    for dataset in (shuffled, one_day):
        assert not Patterns.of(dataset).patterns.firm.any()
    assert set(Profiles.of(shuffled).stations.kind) == {"mixed"}
    assert Regularity.of(shuffled).summary.card_share.iloc[-1] > 0.9


def test_routes_that_are_all_alike_have_no_worst(workspace):
    ways = [making.STRAIGHT, making.STRAIGHT[::-1]]
    walks = [
        making.along([way[0], (10, 0, 15 * (n % 10 == 0)), way[1]], f"{n}-{back}", start=30 * n)
        for n in range(40)
        for back, way in enumerate(ways)
    ]
    assert says("walking", making.stored(workspace, pd.concat(walks))).startswith(
        "No route stands out"
    )


@pytest.mark.parametrize("name", ["mibici", "citibike"])
def test_real_rides_with_their_pairs_shuffled_have_no_firm_pattern(request, workspace, name):
    real = request.getfixturevalue(name)
    rides = real.query("SELECT start, origin, destination, rider_type FROM rides ORDER BY ALL")
    pairs = rides[["origin", "destination"]].sample(frac=1, random_state=0)
    mixed = rides.assign(**pairs.reset_index(drop=True)).dropna(axis=1, how="all")
    found = Patterns.of(load(workspace, mixed)).patterns
    assert len(found) and not found.firm.any()
    assert 0 < Patterns.of(real).patterns.firm.mean() < 0.5
