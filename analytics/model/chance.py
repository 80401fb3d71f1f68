"""Whether there is enough behind a number to make a finding of it."""

import numpy as np
from numpy.typing import ArrayLike

PLENTY = 30
"""From so many riders on, the largest of a ranking is worth naming however close the next is."""


def is_clear_first(riders: ArrayLike) -> bool:
    """Whether the first of these counts is plenty, or further ahead of the others than chance
    would bring it: two standard errors of the difference between two counts."""
    first, *others = np.asarray(riders, float)
    second = max(others, default=0)
    return first >= PLENTY or first - second > 2 * np.sqrt(first + second)
