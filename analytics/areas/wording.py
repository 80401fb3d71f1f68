"""The findings of Areas and flows."""

import pandas as pd

from ridelens.analytics.engine.sending import Basis, Sentence
from ridelens.analytics.model import daily
from ridelens.analytics.model.areas import phrase
from ridelens.analytics.model.chance import is_clear_first
from ridelens.data import words

MOST = 2 / 3
WAYS = {
    "arriving": ("arrive in", "origin", "come from"),
    "leaving": ("leave", "destination", "go to"),
}


def largest_flow(between: pd.DataFrame, all_trips: str, areas: int) -> Sentence:
    """`all_trips` is a phrase such as '1,620 trips a working day'."""
    if between.empty:
        return Sentence(f"All {all_trips} stay within their area. Make the areas smaller.")
    lead, top = f"Of {all_trips} among {words.count(areas, 'area')}", between.iloc[0]
    if not is_clear_first(between.trips.head(10)):
        return Sentence(f"{lead}, no flow has enough to stand out.")
    return Sentence(
        f"{lead}, the largest flow between two is {words.figure(top.as_shown)}, from "
        f"{phrase(top.origin_name)} to {phrase(top.destination_name)}.",
        *daily.cite("flows", [top.name]),
    )


def partners(flows: pd.DataFrame, lead: str, heading: str, whole: tuple[Basis, ...]) -> Sentence:
    """Of the flows of one area, largest first. `whole` is what their total rests on."""
    _, side, way = WAYS[heading]
    is_within = flows.origin == flows.destination
    if is_within.all():
        return Sentence(f"{lead}, all within the area.", *whole, *daily.cite("flows", flows.index))
    top, inside = flows[~is_within].iloc[0], flows.share[is_within].sum()
    if not is_clear_first([top.trips]) and not inside > top.share:
        return Sentence(f"{lead}, too few to tell where most {way}.", *whole)
    partner, cited = f"{words.percent(top.share)}, {way} {phrase(top[f'{side}_name'])}", [top.name]
    if inside > top.share:
        verb = "start" if heading == "arriving" else "stay"
        text = f"{words.percent(inside)} {verb} within it, and the next largest share, {partner}"
        cited += flows.index[is_within].tolist()
    else:
        text = f"the largest share, {partner}"
    return Sentence(f"{lead}; {text}.", *whole, *daily.cite("flows", cited))


def reach(distances: pd.DataFrame, subject: str) -> Sentence:
    """'70% come from within 4 km', for the first band by which most are reached."""
    within = distances.share.cumsum()
    if not (reached := distances[within >= MOST - 1e-9][:1]).km.le(100).any():
        return Sentence("")
    last = reached.index[0]
    share = words.percent(within[last].round(9))
    return Sentence(
        f"{share} {subject} within {reached.km[last]:g} km, as the crow flies.",
        *daily.cite("distances", distances.index[: last + 1]),
    )
