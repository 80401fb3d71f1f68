"""The one step between a result and anything that is sent of it.

Nothing is computed here. The result is the page's own, from all rows, and parts of it are hidden.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine import masks
from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.masks import Mask
from ridelens.analytics.engine.sending import (
    LEAST_PEOPLE,
    Basis,
    Cells,
    Cited,
    Follows,
    Never,
    Sentence,
    Whole,
)
from ridelens.data.errors import CannotAnswer

MARK = "withheld"
"""Stands in a file for each value that is hidden."""


class Withheld(CannotAnswer):
    """A sentence, table or figure that is not sent. Its text is the reason: 'it rests on ...'."""


class Redacted:
    """A result as it may be sent. Figures are drawn from it as they are from the result.

    It has only the attributes that the analysis declares. In a table, a withheld row keeps its
    place and its keys, and its values are NaN.
    """

    def __init__(self, result: Analysis) -> None:
        self._result = result
        self.dataset, self.settings = result.dataset, result.settings
        self.withheld: dict[str, str] = {}
        """For each attribute read so far that lost rows, a sentence on how many and why."""

    def __getattr__(self, name: str) -> Any:
        if name not in self._result.declared():
            raise AttributeError(
                f"{self._result.name} does not declare what may be sent of {name}."
            )
        value = self._whole(name)
        for rule, mask in self._masks(name):
            value = _hidden(value, _columns(value, rule), mask.withheld)
        self.__dict__[name] = value
        return value

    def table(self, name: str) -> pd.DataFrame:
        """A table for a file, with `MARK` for each withheld value.

        Withheld rows go last, since their places in a ranking would tell their sizes. Where the
        keys trace a journey, one row of marks stands for them all.
        """
        rows = self._whole(name).reset_index(drop=True)
        touched, unlisted = np.zeros((2, len(rows)), bool)
        order: list[str] = []
        for rule, mask in self._masks(name):
            columns = _columns(rows, rule)
            rows = rows.astype(dict.fromkeys(columns, object))
            rows.loc[mask.withheld, columns] = MARK
            touched |= mask.withheld
            unlisted |= mask.withheld & _cells(self._result, rule).anonymous
            order = order or list(rule.keys)
        parts = [rows[~touched], rows[touched & ~unlisted].sort_values(order, kind="stable")]
        if unlisted.any():
            parts.append(pd.DataFrame(MARK, [0], rows.select_dtypes(exclude="datetime").columns))
        return self._result.with_names(pd.concat(parts, ignore_index=True))

    def check(self, *rests_on: Basis) -> None:
        """Raise `Withheld` if the whole result, or any of these parts, has too few people."""
        for basis in (self._result.rests_on, *rests_on):
            self._require(basis)

    def sentence(self, sentence: Sentence) -> str:
        """The sentence as it is. Raises `Withheld` if it may not be sent."""
        self.check(*sentence.rests_on)
        return str(sentence)

    def may_name(self, phrase: Sentence) -> bool:
        """For a phrase that says what was asked for, and so does not rest on the result."""
        try:
            for basis in phrase.rests_on:
                self._require(basis)
        except Withheld:
            return False
        return True

    def _whole(self, name: str) -> Any:
        """The page's own value, unless all of it is withheld."""
        rules = self._result.declared()[name].rules
        for rule in rules:
            if isinstance(rule, Never):
                raise Withheld(rule.reason)
        self.check()
        for rule in rules:
            if isinstance(rule, Whole) and rule.rests_on:
                self._require(rule.rests_on(self._result))
        return getattr(self._result, name)

    def _masks(self, name: str) -> Iterator[tuple[Cells | Follows, Mask]]:
        """Those of an attribute's rules that withhold any row."""
        member, said = self._result.declared()[name], []
        for rule in member.rules:
            if not isinstance(rule, Cells | Follows):
                continue
            mask, cells = masks.mask(self._result, name, rule), _cells(self._result, rule)
            if not mask.withheld.any():
                continue
            leaves_columns = isinstance(rule, Cells) and rule.columns
            if mask.withheld.all() and not (leaves_columns or member.optional):
                raise Withheld(self._why(bool(mask.few.all()), f"each of its {cells.noun}"))
            said.append(self._how_many(getattr(self._result, name), rule, mask))
            self.withheld[name] = "; ".join(said)
            yield rule, mask

    def _how_many(self, rows: pd.DataFrame, rule: Cells | Follows, mask: Mask) -> str:
        is_first = ~rows.duplicated(list(rule.keys)) if rule.keys else np.ones(len(rows), bool)
        few, more = (is_first & mask.few).sum(), (is_first & mask.withheld & ~mask.few).sum()
        of_all = f"of {is_first.sum():,} {_cells(self._result, rule).noun}"
        if not few:
            return f"{more:,} {of_all}, which would give smaller ones away"
        text = f"{few:,} {of_all} ({self._few} each)"
        return f"{text}, and {more:,} more that would give those away" if more else text

    def _require(self, basis: Basis) -> None:
        if isinstance(basis, Cited):
            table, rule = masks.rule_of(self._result, basis.table)
            mask = masks.mask(self._result, table, rule)
            cited = getattr(self._result, table).index.isin(basis.rows)
            if mask.withheld[cited].any():
                raise Withheld(self._why(mask.few[cited].any(), "it"))
        elif 0 < (basis if isinstance(basis, int | float) else basis.people()) < LEAST_PEOPLE:
            raise Withheld(self._why(True, "it"))

    def _why(self, is_few: bool, what: str) -> str:
        if is_few:
            return f"{what} rests on {self._few}"
        return f"it would give away a cell of {self._few}"

    @property
    def _few(self) -> str:
        return f"fewer than {LEAST_PEOPLE} {self._result.people}"


def _cells(result: Analysis, rule: Cells | Follows) -> Cells:
    """The rule itself, or the one that it follows in the end."""
    if isinstance(rule, Cells):
        return rule
    other = rule.within(result)
    return _cells(other, masks.rule_of(other, rule.table)[1])


def _columns(rows: pd.DataFrame, rule: Cells | Follows) -> list[str]:
    if isinstance(rule, Cells) and rule.columns:
        return [name for name in rule.columns if name in rows]
    keys = {*rule.keys, *rule.labels}
    return [
        name for name in rows if name not in keys and str(name).removesuffix("_name") not in keys
    ]


def _hidden(rows: pd.DataFrame, columns: list[str], withheld: np.ndarray) -> pd.DataFrame:
    rows = rows.copy()
    rows[columns] = rows[columns].mask(pd.Series(withheld, rows.index), axis=0)
    return rows
