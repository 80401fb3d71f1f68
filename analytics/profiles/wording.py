"""The sentences of Station profiles."""

import pandas as pd

from ridelens.analytics.model.clusters.kinds import BUSINESS, LEISURE, MIXED, RESIDENTIAL
from ridelens.data import words

LIKE = {
    RESIDENTIAL: ("a residential area", "residential areas"),
    BUSINESS: ("a business district", "business districts"),
    LEISURE: ("a place of leisure", "places of leisure"),
}


def of_network(kinds: pd.Series, is_most: bool) -> str:
    """`is_most` says whether these are nearly all of the stations."""
    counts, every = kinds.value_counts(), words.count(len(kinds), "station")
    every = every if is_most else f"the {every} with enough riders"
    parts = [
        f"{counts[kind]:,} like {like[int(counts[kind] > 1)]}"
        for kind, like in LIKE.items()
        if kind in counts
    ]
    if not parts:
        return f"None of {every} clearly behaves like a residential area or a business district."
    parts[0] = parts[0].replace(
        " like", " behaves like" if parts[0].startswith("1 ") else " behave like"
    )
    mixed = counts.get(MIXED, 0)
    rest = f"; {mixed:,} {'shows' if mixed == 1 else 'show'} no clear lean" if mixed else ""
    return f"Of {every}, {words.listing(parts)}{rest}."


def of_station(station: pd.Series) -> str:
    """Of a row of the table `stations`."""
    name = station.station_name
    if station.kind == MIXED:
        return f"{name} shows no clear lean towards homes, work or leisure."
    why = {
        RESIDENTIAL: f"its mornings lean {station.tide:.1f} to 1 towards people setting out",
        BUSINESS: f"its mornings lean {1 / station.tide:.1f} to 1 towards people arriving",
        LEISURE: f"its other days have {station.other_days:.1f} times the riders of a working day",
    }
    return f"{name} behaves like {LIKE[station.kind][0]}: {why[station.kind]}."
