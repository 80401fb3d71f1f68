"""Which feed's stops a source means, in a dataset that has several feeds."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from ridelens.data.building import feeds
from ridelens.data.building.likeness import loose
from ridelens.data.building.written import Written


@dataclass(frozen=True)
class Scope:
    """Rows of one source, in which an id always means the same station."""

    number: int
    """That of the source, for its rows that are on no other scope's lines."""
    source: int
    feed: int | None
    """None if nothing tells which is meant."""
    lines: tuple[str, ...]
    """As written."""


class _Feed:
    """The ways in which a source may write a feed's stops and lines."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.size = rows.station.nunique()
        self.stops = [set(rows[column].dropna()) for column in ("station", "code")]
        self.names = set(map(loose, rows["name"].dropna().unique()))
        calls = rows.melt(["line", "line_code"], ["station", "code", "parent"], value_name="stop")
        calls = calls.melt("stop", ["line", "line_code"]).dropna().drop_duplicates()
        self.on_line = {loose(line): set(stops) for line, stops in calls.groupby("value").stop}

    def on_lines(self, pairs: pd.DataFrame) -> int:
        return sum(
            int(stations.isin(self.on_line.get(loose(line), ())).sum())
            for line, stations in pairs.groupby("line").station
        )

    def fit(self, written: Written, source: int) -> tuple[int, ...]:
        ids = written.ids_of(source)
        return (
            self.on_lines(written.pairs_of(source)),
            sum(loose(line) in self.on_line for line in written.lines_of(source)),
            max(int(ids.index.isin(stops).sum()) for stops in self.stops),
            sum(loose(name) in self.names for name in ids.dropna()),
        )


def find(listed: pd.DataFrame, written: Written) -> list[Scope]:
    """A row belongs to the feed that has its line. Otherwise it belongs to the feed that fits its
    source best; or, of two that fit alike, to one that is at most half the other's size."""
    sources = sorted({*written.places.source, *written.labels.source})
    by_feed = feeds.by_feed(listed)
    if len(by_feed) < 2:
        only = next(iter(by_feed), None)
        return [Scope(source, source, only, tuple(written.lines_of(source))) for source in sources]
    known = {feed: _Feed(rows) for feed, rows in by_feed.items()}
    scopes: list[Scope] = []
    for source in sources:
        first, *rest = sorted(
            _best({feed: each.fit(written, source) for feed, each in known.items()}),
            key=lambda feed: known[feed].size,
        )
        usual = first if not rest or 2 * known[first].size <= known[rest[0]].size else None
        lines: dict[int | None, list[str]] = {usual: []}
        pairs = written.pairs_of(source)
        for line in written.lines_of(source):
            having = _best({
                feed: (each.on_lines(pairs[pairs.line == line]),)
                for feed, each in known.items() if loose(line) in each.on_line
            })  # fmt: skip
            lines.setdefault(having[0] if len(having) == 1 else usual, []).append(line)
        for feed, own in lines.items():
            number = source if feed == usual else len(written.sources) + len(scopes)
            scopes.append(Scope(number, source, feed, tuple(own)))
    return scopes


def keeper(scopes: list[Scope], listed: pd.DataFrame, written: Written) -> int | None:
    """The feed whose ids stay as they are: the one that most sources mean, or else the oldest.

    None if a source writes ids of several feeds and does not tell which it means. Its stations
    then match no list, and are reported, where a guess would put them in the wrong place.
    """
    by_feed = feeds.by_feed(listed)
    if len(by_feed) < 2:
        return next(iter(by_feed), None)
    shared = listed[listed.feed != feeds.NO_FEED].groupby("station").feed.nunique() > 1
    for scope in scopes:
        pairs = written.pairs_of(scope.source)
        open_ = pairs.station[pairs.line.isna() | pairs.line.isin(scope.lines)]
        if scope.feed is None and open_.isin(shared.index[shared]).any():
            return None
    votes = Counter(scope.feed for scope in scopes if scope.number == scope.source)
    return max(by_feed, key=lambda feed: votes[feed])


def _best(fits: dict[int, tuple[int, ...]]) -> list[int]:
    return [feed for feed, fit in fits.items() if fit == max(fits.values())]
