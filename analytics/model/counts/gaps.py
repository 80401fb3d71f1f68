"""Tell the days on which a station was closed, or not counted, from those on which nobody came."""

import numpy as np

UNLIKELY = 8
"""Where this many riders are usual, chance alone brings none less than once in 2,000 times."""
TRICKLE = 0.02
"""Of a usual day: what staff and cleaners make at a closed station."""
CUT_SHORT = 0.15
"""A day is not whole if hours that usually carry this share of it are blank."""


def mean(values: np.ndarray, axis: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The weighted mean of what is known; NaN where nothing is."""
    known = ~np.isnan(values)
    parts = np.where(known, values, 0), known
    total, weight = ((own if weights is None else own * weights).sum(axis, float) for own in parts)
    return ratio(total, weight, np.nan)


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """As `np.nanmedian`, which is many times slower on short axes, and warns of empty ones."""
    if not values.shape[axis]:
        return mean(values, axis)
    ordered, known = np.sort(values, axis), (~np.isnan(values)).sum(axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, at, axis) for at in ((known - 1) // 2, known // 2))
    return ((low + high) / 2).squeeze(axis)


def ratio(part: np.ndarray, whole: np.ndarray, otherwise: float) -> np.ndarray:
    out = np.full(np.broadcast(part, whole).shape, otherwise, float)
    return np.divide(part, whole, out=out, where=whole > 0)


def day_totals(values: np.ndarray) -> np.ndarray:
    """Sums over the last axis. On so short an axis, this is several times as fast as `sum`."""
    return np.einsum("...h->...", values, dtype=float)


def find(values: np.ndarray, types: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Which days are gaps, by direction, station and day. Days of one class are alike.

    A gap is a day with nothing in the whole network; a run of empty days in which riders were to
    be expected; or a day with a trickle, or cut short. But a station that is like that on most
    Tuesdays, and busy in between, simply keeps such hours: those counts are true.
    """
    network = values.sum(1, float, keepdims=True)
    missing = ~network.any(-1)
    found = [_suspect(each, classes) for each in (values, network)]
    for suspect in found:
        brief = suspect & (_over_runs(np.ones(suspect.shape), suspect) < 7)
        for each in np.unique(types):
            days = types == each
            times = (brief & ~missing)[..., days].sum(-1)
            habit = (times > 1) & (2 * times > (~missing)[..., days].sum(-1))
            suspect[..., days] &= ~(habit[..., None] & brief[..., days])
    return found[0] | found[1] | missing


def _suspect(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    totals = day_totals(values)
    usual, blank = np.zeros_like(totals), np.zeros_like(totals)
    with_riders = np.where(totals > 0, totals, np.nan)
    # Most stops of a bus network never have an hour so busy that its lack would tell.
    is_busy = (values >= 2 * UNLIKELY).any((2, 3))
    of_busy, lacking = values[is_busy], blank[is_busy]
    for each in np.unique(classes):
        days = classes == each
        usual[:, :, days] = np.nan_to_num(median(with_riders[:, :, days], 2))[..., None]
        alike = of_busy[:, days]
        curve = median(np.where(alike.any(-1, keepdims=True), alike, np.nan), 1)
        curve = np.nan_to_num(curve)[:, None]
        lacking[:, days] = ((alike == 0) * (curve >= 2 * UNLIKELY) * curve).sum(-1)
    blank[is_busy] = lacking
    empty = totals <= TRICKLE * usual
    # A day with riders has at least one, so only those beyond the first say what to expect.
    missed = _over_runs(np.maximum(usual - 1, 0), empty)
    unserved = (usual == 0) & (_over_runs(np.ones_like(usual), empty) < 7)
    return (empty & (missed >= UNLIKELY) & ~unserved) | (blank > CUT_SHORT * usual)


def _over_runs(amounts: np.ndarray, within: np.ndarray) -> np.ndarray:
    """For each day, the sum of `amounts` over its unbroken run of days `within`."""
    breaks = ~within
    breaks[..., 0] = True
    runs = breaks.cumsum().reshape(within.shape)
    return np.bincount(runs.ravel(), (amounts * within).ravel())[runs]
