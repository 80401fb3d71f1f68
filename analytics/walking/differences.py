"""Whether a mean differs between two periods by more than it wavers within them.

People come in groups and crowds last for minutes, so neither walks nor windows are independent. Each
period is cut into blocks of time, and the spread between blocks gives the interval.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

BLOCKS, LEAST_BLOCKS = 12, 4
MOST_CORRELATION = 0.7


@dataclass(frozen=True)
class BlockMean:
    value: float
    variance: float
    """Of the mean, from its blocks."""
    freedom: float
    least_variance: float
    """What it would be for independent walks. A dozen blocks can agree by luck."""


def block_mean(sums: np.ndarray, counts: np.ndarray, each_variance: float = 0) -> BlockMean:
    """The ratio of two totals that are given by block. Neighbouring blocks may resemble each other."""
    blocks, value = len(sums), sums.sum() / counts.sum()
    off = sums - value * counts
    squares = float(off @ off)
    # Measured round their own mean, a few blocks look less alike than they are.
    measured = float(off[1:] @ off[:-1]) / squares if squares else -1
    alike = float(np.clip(measured + (1 + 3 * measured) / blocks, 0, MOST_CORRELATION))
    variance = blocks / (blocks - 1) * squares / counts.sum() ** 2 * (1 + alike) / (1 - alike)
    return BlockMean(value, variance, blocks - 1, each_variance / counts.sum())


def reach(before: BlockMean, after: BlockMean, risk: float) -> float:
    """Half the width of an interval for the difference, which misses with this chance."""
    least = special.ndtri(1 - risk / 2) * np.sqrt(before.least_variance + after.least_variance)
    if not (variance := before.variance + after.variance):
        return float(least)
    freedom = 1 / sum((mean.variance / variance) ** 2 / mean.freedom for mean in (before, after))
    return float(max(least, special.stdtrit(freedom, 1 - risk / 2) * np.sqrt(variance)))
