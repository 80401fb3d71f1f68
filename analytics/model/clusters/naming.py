"""What to call a cluster. A name follows from its stations, never from its number."""

import numpy as np
import pandas as pd

from ridelens.analytics.model.clusters import kinds
from ridelens.analytics.model.clusters.curves import MeanDays
from ridelens.analytics.model.clusters.kinds import EVENING, MORNING
from ridelens.analytics.model.counts import gaps
from ridelens.data import words

TITLES = {
    kinds.RESIDENTIAL: "Residential",
    kinds.BUSINESS: "Business district",
    kinds.MIXED: "Mixed use",
    kinds.LEISURE: "Leisure and shopping",
}
VARIOUS = "Various kinds"
"""For a cluster of which no one kind is most of the stations."""
ORDER = (*TITLES.values(), VARIOUS)
SIZES = {"small": 0.7, "medium": 1.4, "large": 3.5, "very large": np.inf}
"""Up to these multiples of the network's median station."""
MIDDAY, NIGHT = range(10, 16), range(20, 28)
TRAITS = {
    "tide": ("more morning arrivals", "more morning departures"),
    "weekend": ("quiet weekends", "busy weekends"),
    "midday": ("sharp peaks", "busy at midday"),
    "night": ("quiet evenings", "busy evenings"),
}
"""How to say that a cluster has less, or more, of each."""


def traits(days: MeanDays, members: np.ndarray | None = None) -> pd.DataFrame:
    """For each station, or each row of `members`: its tide, from 1 (all leave in the morning and come
    back in the evening) to -1; other days against working days; its midday and night shares."""
    kind = days.curves[0][1]

    def riders(direction: str, hours: range = range(48), on: str = kind) -> np.ndarray:
        curve = days.curve(direction, on)
        within = np.isin(days.hours, hours)
        each = np.zeros(len(days.values)) if curve is None else curve[:, within].sum(1)
        return each if members is None else members @ each

    def both(hours: range = range(48), on: str = kind) -> np.ndarray:
        return riders("entries", hours, on) + riders("exits", hours, on)

    out = riders("entries", MORNING) + riders("exits", EVENING)
    back = riders("exits", MORNING) + riders("entries", EVENING)
    return pd.DataFrame({
        "tide": gaps.ratio(out - back, out + back, 0),
        "weekend": gaps.ratio(both(on="other"), both(on="working"), 0),
        "midday": gaps.ratio(both(MIDDAY), both(), 0),
        "night": gaps.ratio(both(NIGHT), both(), 0),
    })  # fmt: skip


def commonest(own: pd.Series) -> str:
    """The title of the kind that most of these stations have."""
    counts = own.value_counts()
    return TITLES[counts.index[0]] if 2 * counts.iloc[0] > len(own) else VARIOUS


def names(
    days: MeanDays, labels: np.ndarray, by_size: bool, inherited: dict[int, str] | None = None
) -> list[str]:
    """A name for each cluster. Of clusters that would share one, the largest has it plain."""
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(float)
    plain = kinds.of_stations(days).kind.groupby(labels).agg(commonest).tolist()
    if by_size:
        sizes = gaps.ratio(members @ days.sizes / members.sum(1), np.median(days.sizes), 1)
        words_for = np.array(list(SIZES))[np.searchsorted(list(SIZES.values()), sizes)]
        plain = [f"{kind}, {size}" for kind, size in zip(plain, words_for, strict=True)]
    named = {k: name for k, name in (inherited or {}).items() if kind_of(name) == kind_of(plain[k])}
    spread = traits(days).std().replace(0, 1)
    own = traits(days, members) / spread
    for k in np.argsort(-members.sum(1), kind="stable").tolist():
        choices = [plain[k]]
        for twin in (other for other, name in named.items() if name == plain[k]):
            gap = own.loc[k] - own.loc[twin]
            telling = gap[gap.abs() > 0.4].sort_values(key=abs, ascending=False)
            choices += [f"{plain[k]}, {TRAITS[t][int(by > 0)]}" for t, by in telling.items()]
        busiest = days.stations["name"].iloc[(members[k] * days.sizes).argmax()]
        choices += [f"{plain[k]}, like {busiest}", f"{plain[k]}, {k + 1}"]
        named.setdefault(k, next(name for name in choices if name not in named.values()))
    return [named[k] for k in range(len(members))]


def inherit(labels: np.ndarray, anchor: np.ndarray, anchor_names: list[str]) -> dict[int, str]:
    """The anchor's name for each cluster that holds most of that one, and is mostly made of it."""
    shared = pd.crosstab(labels, anchor).to_numpy()
    same = (2 * shared > shared.sum(0)) & (2 * shared > shared.sum(1, keepdims=True))
    return {int(k): anchor_names[was] for k, was in zip(*np.nonzero(same), strict=True)}


def kind_of(name: str) -> str:
    return name.partition(",")[0]


def meaning(shape: np.ndarray, hours: np.ndarray) -> str:
    """What a high score on a component says. `hours` is the hour that each point lies in."""
    up, down = (words.clock(hours[at]) for at in (shape.argmax(), shape.argmin()))
    if -shape.min() < 0.25 * shape.max():
        return f"busier, most of all at {up}"
    return f"more at {up}, fewer at {down}"
