"""What kind of place each station serves. That follows from its own curves, never its cluster's."""

import numpy as np
import pandas as pd

from ridelens.analytics.model.clusters.curves import MeanDays
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.typical import OTHER
from ridelens.data.days import WORKING

RESIDENTIAL, BUSINESS, MIXED, LEISURE = KINDS = "residential", "business", "mixed", "leisure"
MORNING, EVENING = range(5, 10), range(16, 20)
ONE_WAY = 1.5
"""Three riders one way for two the other."""
BUSY_OTHER_DAYS, BUSIER_THAN_USUAL = 0.9, 1.2
ONE_SIDED = 0.1
"""A station's exits tell nothing if they are under this share of its entries, nor the reverse."""
FALSE_SHARE = 0.05


def can_tell(days: MeanDays) -> bool:
    return all(np.isin(days.hours, span).any() for span in (MORNING, EVENING))


def of_stations(days: MeanDays) -> pd.DataFrame:
    """kind; tide (how many times as strongly its mornings run out of it as into it); and
    other_days (its riders on such a day, against a working day).

    A lean that chance could bring is none: the tests keep the false discovery rate at 5%.
    """
    tide, tide_is_real = _tide(days)
    other_days, busy_other_days = _other_days(days)
    leans = [tide_is_real & (tide >= ONE_WAY), tide_is_real & (tide <= 1 / ONE_WAY)]
    kind = np.select([busy_other_days, *leans], [LEISURE, RESIDENTIAL, BUSINESS], MIXED)
    return pd.DataFrame({"kind": kind, "tide": tide, "other_days": other_days}, days.stations.index)


def _riders(days: MeanDays, direction: str, kind: str, hours: range = range(48)) -> np.ndarray:
    """By station, as counted over all days of the kind."""
    curve = days.curve(direction, kind)
    if curve is None:
        return np.zeros(len(days.values))
    return curve[:, np.isin(days.hours, hours)].sum(1) * days.counted[kind]


def _tide(days: MeanDays) -> tuple[np.ndarray, np.ndarray]:
    """The morning's share of a station's entries, against that of its exits. Where only one of
    them is counted: its morning against its evening, beside the same for the whole network."""
    if not can_tell(days):
        return np.full(len(days.values), np.nan), np.zeros(len(days.values), bool)
    kind = days.curves[0][1]
    (entries, early_in, late_in), (exits, early_out, late_out) = (
        [_riders(days, direction, kind, hours) for hours in (range(48), MORNING, EVENING)]
        for direction in ("entries", "exits")
    )

    def beside_the_rest(more: np.ndarray, less: np.ndarray) -> np.ndarray:
        return np.array([more, less, *(np.full(len(more), each.sum()) for each in (more, less))])

    is_two_way = np.minimum(entries, exits) >= ONE_SIDED * np.maximum(entries, exits)
    one_way = np.where(
        entries > exits, beside_the_rest(early_in, late_in), beside_the_rest(late_out, early_out)
    )
    # Half a rider keeps an empty morning finite.
    a, b, c, d = np.where(is_two_way, [early_in, entries, early_out, exits], one_way) + 0.5
    sign = np.where(is_two_way, -1, 1)
    variance = 1 / a + sign / b + 1 / c + sign / d
    tide = (a / b) / (c / d)
    return tide, _are_real(gaps.ratio(np.log(tide), np.sqrt(variance.clip(0)), 0))


def _other_days(days: MeanDays) -> tuple[np.ndarray, np.ndarray]:
    if not {WORKING, OTHER} <= {kind for _, kind in days.curves}:
        return np.full(len(days.values), np.nan), np.zeros(len(days.values), bool)
    working, other = (
        _riders(days, "entries", kind) + _riders(days, "exits", kind) + 0.5
        for kind in (WORKING, OTHER)
    )
    a_day = days.counted[WORKING] / days.counted[OTHER]
    own, usual = a_day * other / working, a_day * other.sum() / working.sum()
    is_real = _are_real(np.log(own / usual) / np.sqrt(1 / working + 1 / other))
    return own, is_real & (own > max(BUSY_OTHER_DAYS, BUSIER_THAN_USUAL * usual))


def _are_real(z: np.ndarray) -> np.ndarray:
    from scipy import stats

    return stats.false_discovery_control(2 * stats.norm.sf(np.abs(z))) <= FALSE_SHARE
