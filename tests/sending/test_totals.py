"""No total gives a withheld cell away, alone or together with others."""

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

from ridelens.analytics.engine import suppression
from ridelens.analytics.engine.redaction import Redacted, Withheld
from ridelens.analytics.overview.analysis import Overview
from tests.support import load


def given_away(sums, unknown):
    """A cell follows from the sums if knowing it would tell nothing new."""
    known = np.asarray(sums, float)[:, unknown]
    rank = np.linalg.matrix_rank(known) if known.size else 0
    return [
        cell
        for cell, alone in zip(np.flatnonzero(unknown), np.eye(unknown.sum()), strict=True)
        if np.linalg.matrix_rank(np.vstack([known, alone])) == rank
    ]


def margins(rows, columns):
    return np.vstack(
        [np.kron(np.eye(rows), np.ones(columns)), np.kron(np.ones(rows), np.eye(columns))]
    )


def completed(sums, amounts):
    amounts = np.array(amounts, float).ravel()
    return suppression.complete(
        sparse.csr_array(sums), np.ones(len(sums), bool), amounts, amounts < 5
    )


def test_the_next_smallest_goes_with_a_cell_that_is_alone():
    assert completed([[1, 1, 1, 1]], [30, 2, 9, 12]).tolist() == [False, True, True, False]
    assert completed([[1, 1, 1, 1]], [30, 2, 3, 12]).tolist() == [False, True, True, False]
    assert not completed([[1, 1, 1, 1]], [30, 5, 9, 12]).any()


@given(
    st.integers(2, 6).flatmap(
        lambda n: st.lists(
            st.lists(st.integers(1, 14), min_size=n, max_size=n), min_size=2, max_size=6
        )
    )
)
@example([[1, 1, 9, 9], [1, 1, 1, 9], [9, 9, 1, 1], [9, 9, 1, 1]])
def test_no_cell_of_a_table_follows_from_its_row_and_column_totals(grid):
    sums, few = margins(*np.shape(grid)), np.ravel(grid) < 5
    withheld = completed(sums, grid)
    assert withheld[few].all()
    assert not few[given_away(sums, withheld)].any()


@settings(max_examples=settings().max_examples // 4)
@given(st.integers(0, 10**6))
def test_no_withheld_count_of_the_overview_follows_from_those_that_are_sent(workspace, seed):
    random = np.random.default_rng(seed)

    def skewed(values):
        return random.choice(values, 150, p=random.dirichlet(np.ones(len(values))))

    start = pd.Timestamp("2025-03-03") + pd.to_timedelta(
        24 * skewed([0, 1, 7, 8]) + skewed([7, 8, 9]), "h"
    )
    rides = pd.DataFrame(
        {"start": start, "origin": skewed(list("ABC")), "destination": skewed(list("DEF"))}
    )
    result = Overview.of(load(workspace, rides))
    rides = result.dataset.query("FROM rides")
    keys = {
        "days": {"day": "day"},
        "hours": {"hour": "hour"},
        "week": {"day_type": "day_type", "hour": "hour"},
        "stations": {"station": "origin"},
        "alightings": {"station": "destination"},
        "od": {"origin": "origin", "destination": "destination"},
    }
    # Each cell is a sum of rides. A reader knows the cells that are sent, and the total.
    known, secret = [np.ones(len(rides))], []
    for name, columns in keys.items():
        amount = {"stations": "boardings", "alightings": "alightings"}.get(name, "rides")
        try:
            is_sent = getattr(Redacted(result), name)[amount].notna()
        except Withheld:
            is_sent = [False] * len(result[name])
        for (_, row), sent in zip(result[name].iterrows(), is_sent, strict=True):
            cell = np.all([rides[theirs] == row[ours] for ours, theirs in columns.items()], axis=0)
            assert cell.sum() == row[amount]
            if sent:
                known.append(cell)
            elif cell.sum() < 5:
                secret.append(cell)
    rank = np.linalg.matrix_rank(np.array(known, float))
    assert all(np.linalg.matrix_rank(np.array([*known, cell], float)) > rank for cell in secret)


def test_a_stray_first_day_takes_few_others_with_it():
    days = pd.Series(pd.date_range("2016-01-31", "2016-04-30"))
    riders = np.r_[2, np.where(days.dt.day_of_week < 5, 2000, 900)[1:] + np.arange(90)]
    weeks, months = (pd.get_dummies(days.dt.to_period(unit)).to_numpy(float).T for unit in "WM")
    parts = np.vstack([weeks, months])
    year = np.r_[np.zeros(len(days) + len(weeks)), np.ones(len(months))]
    sums = np.vstack([np.hstack([parts, -np.eye(len(parts))]), year])
    withheld = completed(sums, np.r_[riders, parts @ riders])
    assert 0 not in given_away(sums, withheld)
    assert 1 < withheld[: len(days)].sum() <= 6
