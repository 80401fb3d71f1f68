"""Several GTFS feeds in one dataset: versions give way, and different feeds keep their own stops.

Each function takes the listed rows of all sources. In them, `feed` is the number of the feed's
source, or NO_FEED for a plain station list.
"""

import itertools
from collections.abc import Mapping

import pandas as pd

from ridelens.data import geo, runs
from ridelens.data.building.likeness import loose

NO_FEED = -1
MOVED_M = 2000
"""Under one id and one name, two feeds mean the same stop if they place it this near."""


def by_feed(listed: pd.DataFrame) -> dict[int, pd.DataFrame]:
    return dict(iter(listed[listed.feed != NO_FEED].groupby("feed")))


def retire_versions(listed: pd.DataFrame) -> pd.DataFrame:
    """Mark the rows of a feed as `retired` if a newer one has half or more of its lines.

    They then count as rows of the newer feed, and only explain ids that it no longer has.
    Feeds are as new as the day from which they are valid; without such days, as their load.
    """
    listed = listed.assign(retired=False)
    feeds = by_feed(listed)
    order = list(feeds)
    if all(rows.valid_from.notna().any() for rows in feeds.values()):
        order.sort(key=lambda feed: feeds[feed].valid_from.max())
    for older, newer in itertools.combinations(order, 2):
        lines = feeds[older].line.nunique()
        kept = _same_lines(feeds[older], feeds[newer], "line")
        kept |= _same_lines(feeds[older], feeds[newer], "line_code")
        if 0 < lines <= 2 * len(kept):
            listed.loc[listed.feed == older, ["feed", "retired"]] = newer, True
    return listed


def follow_feeds(listed: pd.DataFrame) -> pd.DataFrame:
    """A plain list whose second id is the feeds' id goes by that one."""
    listed = listed.copy()
    ids = listed.station[listed.feed != NO_FEED].unique()
    for _, rows in listed[listed.feed == NO_FEED].groupby("source"):
        if rows.code.isin(ids).sum() > rows.station.isin(ids).sum():
            coded = rows.dropna(subset="code")
            listed.loc[coded.index, ["station", "code"]] = coded[["code", "station"]].to_numpy()
    return listed


def keep_apart(listed: pd.DataFrame, keeper: int | None, labels: Mapping[int, str]) -> pd.DataFrame:
    """Where feeds use one id for different stops, or one name for different lines, all but the
    `keeper` add their label to it. `own_id` and `own_line` stay as each feed has them."""
    listed = listed.assign(own_id=listed.station, own_line=listed.line)
    feeds = by_feed(listed[~listed.retired])
    for feed, rows in feeds.items():
        stops: set[str] = set()
        lines: set[str] = set()
        for other in feeds.keys() - {feed} if feed != keeper else ():
            stops |= _shared(rows, feeds[other], "station") - _same_stops(rows, feeds[other])
            lines |= _shared(rows, feeds[other], "line") - _same_lines(rows, feeds[other], "line")
        if keeper is not None and keeper != feed:
            stops -= _same_stops(rows, feeds[keeper])
            lines -= _same_lines(rows, feeds[keeper], "line")
        for column, clashing in (("station", stops), ("parent", stops), ("line", lines)):
            marked = (listed.feed == feed) & listed[column].isin(clashing)
            listed.loc[marked, column] += f" ({labels[feed]})"
    return listed


def _shared(rows: pd.DataFrame, others: pd.DataFrame, column: str) -> set[str]:
    spelled = loose if column == "line" else str
    theirs = set(map(spelled, others[column].dropna().unique()))
    return {text for text in rows[column].dropna().unique() if spelled(text) in theirs}


def _same_stops(rows: pd.DataFrame, others: pd.DataFrame) -> set[str]:
    both = rows.drop_duplicates("station").merge(others.drop_duplicates("station"), on="station")
    away = geo.distance_m(
        geo.on_sphere(both.lat_x, both.lon_x), geo.on_sphere(both.lat_y, both.lon_y)
    )
    same_name = both.name_x.fillna("").map(loose) == both.name_y.fillna("").map(loose)
    return set(both.station[(away <= runs.ACROSS_THE_STREET_M) | (same_name & ~(away > MOVED_M))])


def _same_lines(rows: pd.DataFrame, others: pd.DataFrame, column: str) -> set[str]:
    """The lines of `rows` that `others` have under the same name or code, with half or more of
    the shorter one's stops."""
    same_stops = _same_stops(rows, others)
    theirs = {loose(text): calls for text, calls in others.groupby(column)}
    found = set()
    for text, calls in rows.groupby(column):
        if (other := theirs.get(loose(text))) is not None:
            mine = calls.drop_duplicates("station")
            by_id = mine.station.isin(same_stops & set(other.station))
            shared = (by_id | mine["name"].isin(other["name"].dropna())).sum()
            if 2 * shared >= min(len(mine), other.station.nunique()):
                found.add(calls.line.iloc[0])
    return found
