"""A pattern that was picked under other settings, found again by its groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.patterns.stability import MATCH

GROUP = ("day_type", "hour", "rider_type")


@dataclass(frozen=True)
class Followed:
    name: str
    """What it was called."""
    groups: int
    """Those of its groups that the filters leave."""
    closest: int
    """The number of the pattern that is most like it now; 0 if none has any of its groups."""
    shared: int
    holds: bool
    """Whether that one matches it."""


def follow(
    name: str, was: pd.DataFrame, groups: pd.DataFrame, patterns: sparse.csr_array
) -> Followed:
    """`was` and `groups` have a row for each group, and `patterns` is patterns by `groups`."""
    own, every = (pd.MultiIndex.from_frame(rows[[*GROUP]].astype("str")) for rows in (was, groups))
    held = every.isin(own)
    shared = patterns @ held.astype(int)
    if not shared.any():
        return Followed(name, held.sum(), 0, 0, False)
    jaccard = shared / (np.diff(patterns.indptr) + held.sum() - shared)
    best = int(jaccard.argmax())
    return Followed(name, held.sum(), best + 1, shared[best], jaccard[best] >= MATCH)
