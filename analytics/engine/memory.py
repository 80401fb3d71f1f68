"""Results by name, within a bound on their bytes."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ridelens.analytics.engine.sizes import Part, parts

ENTRY_BYTES = 2_000
"""What the name and the bookkeeping of even the smallest result take."""
SMALL_SHARE = 1 / 500
"""Of the room. A smaller result frees little, though it may have taken seconds to find."""


class _Shelf:
    """The longest unused result comes first. What several results hold is weighed once."""

    def __init__(self) -> None:
        self.results: OrderedDict[str, Any] = OrderedDict()
        self.bytes = 0
        self._parts: dict[str, set[Part]] = {}
        self._holders: Counter[Part] = Counter()

    def add(self, name: str, value: Any, held: set[Part]) -> None:
        self.results[name], self._parts[name] = value, held
        self.bytes += ENTRY_BYTES + sum(part[1] for part in held if part not in self._holders)
        self._holders.update(held)

    def remove(self, name: str) -> None:
        del self.results[name]
        self.bytes -= ENTRY_BYTES
        for part in self._parts.pop(name):
            self._holders[part] -= 1
            if not self._holders[part]:
                del self._holders[part]
                self.bytes -= part[1]


class KeptResults:
    """The longest unused results go first. But small ones stay for as long as they take no more than a
    tenth of the room, and `lasting` ones no more than half. A lasting one also goes once a whole room's
    worth has gone since it was used."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._shelves = self._small, self._passing, self._lasting = _Shelf(), _Shelf(), _Shelf()
        self._gone = 0
        self._gone_when_used: dict[str, int] = {}
        """For each lasting result: the bytes that had gone by its last use."""

    @property
    def bytes(self) -> int:
        return sum(shelf.bytes for shelf in self._shelves)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(shelf.results for shelf in self._shelves)

    def __getitem__(self, name: str) -> Any:
        results = self._shelf_of(name).results
        results.move_to_end(name)
        if results is self._lasting.results:
            self._gone_when_used[name] = self._gone
        return results[name]

    def __delitem__(self, name: str) -> None:
        self._shelf_of(name).remove(name)
        self._gone_when_used.pop(name, None)

    def _shelf_of(self, name: str) -> _Shelf:
        return next((shelf for shelf in self._shelves if name in shelf.results), self._passing)

    def keep(self, name: str, value: Any, is_lasting: bool) -> None:
        """A value that is larger than all the room is not kept."""
        every = list(parts(value))
        held: set[Part] = {(address, size) for address, size in every if address}
        held.add((id(value), sum(size for address, size in every if not address)))
        share = sum(size for _, size in held) / self.most_bytes
        if name in self._shelf_of(name).results or share > 1:
            return
        shelf = (
            self._lasting if is_lasting else self._passing if share > SMALL_SHARE else self._small
        )
        shelf.add(name, value, held)
        if is_lasting:
            self._gone_when_used[name] = self._gone
        while (before := self.bytes) > self.most_bytes:
            del self[self._next_to_go()]
            self._gone += before - self.bytes

    def _next_to_go(self) -> str:
        if oldest := next(iter(self._lasting.results), ""):
            is_forgotten = self._gone - self._gone_when_used[oldest] > self.most_bytes
            if is_forgotten or 2 * self._lasting.bytes > self.most_bytes:
                return oldest
        is_crowded = 10 * self._small.bytes > self.most_bytes
        return next(chain(self._small.results if is_crowded else (), self._passing.results, self))
