"""Which rows of a result's tables are withheld, by the rules that the tables declare."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.sending import LEAST_PEOPLE, Cells, Follows, Total


@dataclass(frozen=True)
class Mask:
    """One flag for each row of a table."""

    few: NDArray[np.bool_]
    """It has 1 to 4 people behind it."""
    withheld: NDArray[np.bool_]
    """That, or it goes so that a total gives no such row away."""


def rule_of(result: Analysis, name: str) -> tuple[str, Cells | Follows]:
    """From `table` or `table.amount` to the table, and its rule that is meant."""
    table, _, amount = name.partition(".")
    rules = [rule for rule in result.declared()[table].rules if isinstance(rule, Cells | Follows)]
    return table, next(
        rule for rule in rules if not amount or (isinstance(rule, Cells) and rule.amount == amount)
    )


def mask(result: Analysis, table: str, rule: Cells | Follows) -> Mask:
    if isinstance(rule, Cells):
        name = f"{table}.{rule.amount}"
        return _masks(result, _linked(result, name))[name]
    other = rule.within(result)
    leader = rule_of(other, rule.table)
    theirs, led = getattr(other, leader[0]), mask(other, *leader)
    own, theirs = _numbered(getattr(result, table)[list(rule.keys)], theirs[list(rule.keys)])
    is_sent = (rule.absent_is_nobody | np.isin(own, theirs)) & ~np.isin(own, theirs[led.withheld])
    return Mask(~is_sent & ~np.isin(own, theirs[led.withheld & ~led.few]), ~is_sent)


def _every_cells(result: Analysis) -> dict[str, Cells]:
    return {
        f"{table}.{rule.amount}": rule
        for table, member in result.declared().items()
        for rule in member.rules
        if isinstance(rule, Cells)
    }


def _full_name(result: Analysis, name: str) -> str:
    table, rule = rule_of(result, name)
    assert isinstance(rule, Cells), f"{name} holds totals, so it must declare Cells"
    return f"{table}.{rule.amount}"


def _linked(result: Analysis, name: str) -> list[str]:
    """The cells that totals tie to these. They are decided together."""
    ties = [
        {own, _full_name(result, total.of)}
        for own, cells in _every_cells(result).items()
        for total in cells.totals
        if total.of
    ]
    linked = {name}
    for _ in ties:
        linked = linked.union(*(tie for tie in ties if tie & linked))
    return sorted(linked)


@cached
def _masks(result: Analysis, names: list[str]) -> dict[str, Mask]:
    rules = {name: _every_cells(result)[name] for name in names}
    rows = {name: getattr(result, name.partition(".")[0]) for name in names}
    few = np.concatenate([_too_few(result, rows[name], rules[name]) for name in names])
    starts = np.cumsum([0, *map(len, rows.values())]).tolist()
    first, withheld = dict(zip(names, starts, strict=False)), few
    totals = [(name, total) for name in names for total in rules[name].totals]
    if few.any() and totals:
        from scipy import sparse

        from ridelens.analytics.engine import suppression

        amounts = np.concatenate([rows[name][rules[name].amount].to_numpy(float) for name in names])
        sums, is_exact = [], []
        for name, total in totals:
            weight, at_sum, cell = _terms(result, name, total, first)
            shape = at_sum.max(initial=-1) + 1, len(few)
            sums.append(sparse.csr_array((weight, (at_sum, cell)), shape))
            is_exact.append(np.isclose(sums[-1] @ amounts, 0) | (not total.may_fall_short))
        withheld = suppression.complete(
            sparse.vstack(sums, "csr"), np.concatenate(is_exact), amounts, few
        )
    return {
        name: Mask(few[start:end], withheld[start:end])
        for name, start, end in zip(names, starts, starts[1:], strict=False)
    }


def _too_few(result: Analysis, rows: pd.DataFrame, rule: Cells) -> NDArray[np.bool_]:
    """A row with an amount for which no people are found is withheld too."""
    if rows.empty:
        return np.zeros(0, bool)
    if isinstance(rule.people, str):
        return ((rows[rule.people] > 0) & (rows[rule.people] < LEAST_PEOPLE)).to_numpy(bool)
    counted = rule.people(result).query("people > 0")
    own, theirs = _numbered(rows[list(rule.keys)], counted[list(rule.keys)])
    is_small = np.isin(own, theirs[counted.people < LEAST_PEOPLE])
    return is_small | (~np.isin(own, theirs) & (rows[rule.amount] > 0).to_numpy(bool))


def _terms(result: Analysis, name: str, total: Total, first: dict[str, int]) -> tuple[NDArray, ...]:
    """The weight, the sum and the cell of each term. `first` numbers each table's first cell."""
    rows = getattr(result, name.partition(".")[0])
    parts = total.by(result) if callable(total.by) else rows[list(total.by)]
    at = rows.index.get_indexer(parts.index)
    weight = rows[total.times].to_numpy(float)[at] if total.times else np.ones(len(at))
    if not total.of:
        return weight, _numbered(parts)[0], first[name] + at
    totals = getattr(result, total.of.partition(".")[0])
    own, theirs = _numbered(parts, totals[list(total.called or parts.columns)])
    held = np.flatnonzero(np.isin(theirs, own))
    cells = np.r_[first[name] + at, first[_full_name(result, total.of)] + held]
    sign = -1 if total.goes_first else 1
    return sign * np.r_[weight, -np.ones(len(held))], np.r_[own, theirs[held]], cells


def _numbered(*tables: pd.DataFrame) -> list[NDArray[np.intp]]:
    """A number for each row of these tables of keys, the same wherever the keys are the same."""
    numbers = np.zeros(sum(map(len, tables)), np.intp)
    for at in range(tables[0].shape[1]):
        own = [pd.factorize(table.iloc[:, at], use_na_sentinel=False) for table in tables]
        texts = [_as_text(values) for _, values in own]
        known = texts[0].append(texts[1:]).unique()
        codes = [known.get_indexer(text)[code] for text, (code, _) in zip(texts, own, strict=True)]
        numbers = pd.factorize(numbers * len(known) + np.concatenate(codes))[0]
    return np.split(numbers, np.cumsum([len(table) for table in tables[:-1]], dtype=int))


def _as_text(values: pd.Index) -> pd.Index:
    """So that equal keys match whatever their types."""
    if values.dtype.kind == "M":
        values = values.astype("datetime64[s]").astype("int64")
    return values.astype("str").fillna("")
