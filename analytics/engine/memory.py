"""Results by name, within a bound on their bytes."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ridelens.analytics.engine.sizes import size_of

ENTRY_BYTES = 2_000
"""What the name and the bookkeeping of even the smallest result take."""


class _Shelf:
    """The longest unused result comes first. One that has several names is weighed once."""

    def __init__(self) -> None:
        self.results: OrderedDict[str, Any] = OrderedDict()
        self.bytes = 0
        self._names: Counter[int] = Counter()
        self._sizes: dict[int, int] = {}

    def add(self, name: str, value: Any, size: int) -> None:
        self.results[name] = value
        if id(value) not in self._sizes:
            self._sizes[id(value)] = size
            self.bytes += size
        self._names[id(value)] += 1
        self.bytes += ENTRY_BYTES

    def remove(self, name: str) -> None:
        own = id(self.results.pop(name))
        self._names[own] -= 1
        self.bytes -= ENTRY_BYTES
        if not self._names[own]:
            del self._names[own]
            self.bytes -= self._sizes.pop(own)


class KeptResults:
    """The longest unused results go first. But those that are `lasting` stay for as long as they take no
    more than half of the room."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._passing, self._lasting = _Shelf(), _Shelf()

    @property
    def bytes(self) -> int:
        return self._passing.bytes + self._lasting.bytes

    def __iter__(self) -> Iterator[str]:
        return chain(self._passing.results, self._lasting.results)

    def __getitem__(self, name: str) -> Any:
        results = self._shelf_of(name).results
        results.move_to_end(name)
        return results[name]

    def __delitem__(self, name: str) -> None:
        self._shelf_of(name).remove(name)

    def _shelf_of(self, name: str) -> _Shelf:
        return self._lasting if name in self._lasting.results else self._passing

    def keep(self, name: str, value: Any, is_lasting: bool) -> None:
        """A value that is larger than all the room is not kept."""
        shelf, size = self._lasting if is_lasting else self._passing, size_of(value)
        if name in shelf.results or size > self.most_bytes:
            return
        shelf.add(name, value, size)
        while self.bytes > self.most_bytes:
            shelf = self._lasting if 2 * self._lasting.bytes > self.most_bytes else self._passing
            shelf.remove(next(iter(shelf.results)))
