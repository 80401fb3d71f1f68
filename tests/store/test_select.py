from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pytest

from ridelens.data import loading
from tests.support import load, records

RIDES = "card,start,origin\n1,2025-03-10 08:00:01,A\n2,2025-03-10 09:00:01,B"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT origin FROM (SELECT 1) a, rides ORDER BY 1",
        "SELECT origin FROM /* all */ rides ORDER BY 1; -- and no more",
        'SELECT origin FROM "Rides" ORDER BY 1',
        "SELECT origin FROM query_table('ri' || 'des') ORDER BY 1",
        "WITH rides AS (FROM rides) SELECT station FROM rides, stations WHERE origin = station ORDER BY 1",
        "SELECT origin FROM (PIVOT rides ON hour USING count(*) GROUP BY origin) ORDER BY 1",
    ],
)
def test_a_view_is_found_however_it_is_named(workspace, query):
    dataset = load(workspace, RIDES)
    assert records(dataset.select(query)) == records(dataset.query(query)) == [("A",), ("B",)]


def test_a_frame_is_seen_by_its_own_query_only(workspace):
    dataset, frame = load(workspace, RIDES), pd.DataFrame({"origin": ["Z"]})
    assert records(dataset.select("SELECT origin FROM rides", rides=frame)) == [("Z",)]
    assert records(dataset.select("SELECT origin FROM mine", mine=frame)) == [("Z",)]
    assert len(dataset.select("FROM rides")) == 2
    with pytest.raises(duckdb.CatalogException):
        dataset.select("FROM mine")


def test_versions_that_are_read_at_the_same_time_keep_their_own_views(workspace):
    before = load(workspace, RIDES, name="x")
    after = loading.change_rules(workspace, "x", lambda old: old.changed(holidays=["2025-03-10"]))
    query = "SELECT DISTINCT day_type FROM rides"
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda dataset: records(dataset.select(query)), [before, after] * 10))
    assert found == [records(before.query(query)), records(after.query(query))] * 10
    assert found[0] != found[1]
