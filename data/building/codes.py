"""Whether a source writes stations by id or by code, and lines by name or by code.

One number can be a stop's id and another stop's code, so each source is judged as a whole.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import pandas as pd

from ridelens.data.building import feeds, likeness
from ridelens.data.building.likeness import loose
from ridelens.data.building.scopes import Scope
from ridelens.data.building.written import Written
from ridelens.data.reading.vocabulary import key
from ridelens.data.store.manifest import Source

NAMED_SO = 1.25
"""A column's name decides, unless the other reading explains this many times as much."""
FEED_HEADINGS = {
    "station": ["stopid"],
    "code": ["cod"],
    "line": ["name"],
    "line_code": ["routeid", "lineid"],
}
"""For each role of a station list, parts of headings that speak of it."""

Meanings = dict[str, str]


class Catalogue:
    """What ids and codes mean to the sources that go by one feed."""

    def __init__(self, listed: pd.DataFrame, feed: int | None, written: Written) -> None:
        self.listed, self.feed, self.written = listed, feed, written
        self.known = listed[~listed.retired].groupby("station")[["name", "lat", "lon"]].first()

    def lines(self, scope: Scope) -> Meanings:
        """The listed line for each of the scope's lines that has one."""
        names, codes = self._line_meanings

        def find(meanings: Meanings, text: str) -> str | None:
            return meanings.get(loose(text)) or meanings.get(_unpadded(loose(text)))

        def matched(meanings: Meanings) -> int:
            return sum(bool(find(meanings, line)) for line in self.written.lines_of(scope.source))

        def on_lines(meanings: Meanings) -> int:
            pairs = self.written.pairs_of(scope.source).dropna(subset="line")
            lines = {line: find(meanings, line) for line in pairs.line.unique()}
            calls = self._calls("own_id") | self._calls("code") | self._calls("parent")
            found = zip(pairs.line.map(lines), pairs.station, strict=True)
            return sum(call in calls for call in found)

        meanings = codes | names
        if scope.lines and _clash(names, codes):
            lean = self._lean(scope, ("line",), "line", "line_code")
            meanings = names | codes if _by_code(names, codes, lean, matched, on_lines) else names
        return {line: meant for line in scope.lines if (meant := find(meanings, line))}

    def stations(self, scope: Scope, lines: Meanings) -> Meanings:
        """The listed station for each of the scope's ids that has one. `lines` as given above."""
        ids, codes = self._station_meanings
        if not (ids or codes):
            return {}
        written = self.written.ids_of(scope.source)

        def matched(meanings: Meanings) -> int:
            meant = written.index.map(meanings)
            names = zip(written, self.known["name"].reindex(meant), strict=True)
            agreeing = sum(loose(a) == loose(b) for a, b in names if pd.notna(a) and pd.notna(b))
            return int(meant.notna().sum()) + agreeing

        def on_lines(meanings: Meanings) -> int:
            pairs = self.written.pairs_of(scope.source)
            calls = self._calls("station") | self._calls("parent")
            found = zip(pairs.line.map(lines), pairs.station.map(meanings), strict=True)
            return sum(call in calls for call in found)

        meanings = codes | ids
        if len(written) and _clash(ids, codes, self._parents):
            lean = self._lean(scope, ("station", "origin"), "station", "code")
            meanings = ids
            if _by_code(ids, codes, lean, matched, on_lines):
                # A code that no stop has must not pass for the id of a stop with another code.
                coded = set(self.listed.own_id[self.listed.code.notna()])
                meanings = ids | {text: f"{text} (code)" for text in coded} | codes
        return {text: meanings[text] for text in written.index if text in meanings}

    @cached_property
    def _parents(self) -> Meanings:
        rows = self.listed.dropna(subset="parent")
        return dict(zip(rows.station, rows.parent, strict=True))

    @cached_property
    def _station_meanings(self) -> tuple[Meanings, Meanings]:
        def by_id(rows: pd.DataFrame) -> Meanings:
            return _unique(rows.own_id, rows.station)

        def by_code(rows: pd.DataFrame) -> Meanings:
            return likeness.sole(rows.code.set_axis(rows.parent.fillna(rows.station)), self.known)

        return self._by_rank(by_id), self._by_rank(by_code)

    @cached_property
    def _line_meanings(self) -> tuple[Meanings, Meanings]:
        def by(column: str) -> Meanings:
            def meanings(rows: pd.DataFrame) -> Meanings:
                rows = rows[[column, "line"]].dropna().drop_duplicates()
                rows = rows[~rows.map(loose).duplicated()]
                texts = rows[column].map(loose)
                return _unique(texts.map(_unpadded), rows.line) | _unique(texts, rows.line)

            return self._by_rank(meanings)

        return by("own_line"), by("line_code")

    def _by_rank(self, meanings: Callable[[pd.DataFrame], Meanings]) -> Meanings:
        """The feed's own rows hold over those of other lists, and those over retired ones."""
        listed = self.listed
        own, retired = listed.feed == self.feed, listed.retired
        found: Meanings = {}
        for rows in (retired & ~own, ~retired & ~own, retired & own, ~retired & own):
            if rows.any():
                found |= meanings(listed[rows])
        return found

    def _calls(self, column: str) -> set[tuple[str, str]]:
        rows = self.listed[["line", column]].dropna().drop_duplicates()
        return set(zip(rows.line, rows[column], strict=True))

    def _lean(self, scope: Scope, roles: Sequence[str], first: str, second: str) -> int:
        """1 if the source's heading speaks of the lists' `second` role, -1 of the `first`, or 0."""
        sources = self.written.sources
        heading = key(" ".join(sources[scope.source].columns.get(role, "") for role in roles))
        plain = [sources[n] for n in self.listed.source[self.listed.feed == feeds.NO_FEED].unique()]
        a, b = (_longest(_headings(plain, role), heading) for role in (first, second))
        return (b > a) - (a > b)


def _by_code(
    first: Meanings,
    codes: Meanings,
    lean: int,
    matched: Callable[[Meanings], int],
    on_lines: Callable[[Meanings], int],
) -> bool:
    """By how many values each reading explains; if that is close, also by how many of the
    stations it puts on their lines."""
    a, b = matched(first), matched(codes)
    if 0 < max(a, b) <= NAMED_SO * min(a, b):
        a, b = a + on_lines(first), b + on_lines(codes)
    return bool(b * NAMED_SO**lean > a)


def _clash(first: Meanings, codes: Meanings, parents: Mapping[str, str] | None = None) -> bool:
    """Whether any text means one thing as a code, and another otherwise."""
    parents = parents or {}
    return any(
        parents.get(first[text], first[text]) != codes[text] for text in first.keys() & codes.keys()
    )


def _unique(texts: pd.Series, meant: pd.Series) -> Meanings:
    rows = pd.DataFrame({"text": texts, "meant": meant}).drop_duplicates()
    return rows.drop_duplicates("text", keep=False).set_index("text").meant.to_dict()


def _unpadded(text: str) -> str:
    """Spreadsheets turn line 01 into 1."""
    return (text.lstrip("0") or "0") if text.isdigit() else text


def _headings(lists: Sequence[Source], role: str) -> list[str]:
    return [*FEED_HEADINGS[role], *(key(source.columns.get(role, "")) for source in lists)]


def _longest(parts: Collection[str], heading: str) -> int:
    return max((len(part) for part in parts if part in heading), default=0)
