"""Results by name, within a bound on their bytes."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ridelens.analytics.engine.sizes import Part, parts

ENTRY_BYTES = 2_000
"""What the name and the bookkeeping of even the smallest result take."""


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
    """The longest unused results go first. But those that are `lasting` stay for as long as they take no
    more than half of the room. Once a whole room's worth has gone since any of them was used, they go too."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._passing, self._lasting = _Shelf(), _Shelf()
        self._gone_since_use = 0

    @property
    def bytes(self) -> int:
        return self._passing.bytes + self._lasting.bytes

    def __iter__(self) -> Iterator[str]:
        return chain(self._passing.results, self._lasting.results)

    def __getitem__(self, name: str) -> Any:
        results = self._shelf_of(name).results
        results.move_to_end(name)
        if results is self._lasting.results:
            self._gone_since_use = 0
        return results[name]

    def __delitem__(self, name: str) -> None:
        self._shelf_of(name).remove(name)

    def _shelf_of(self, name: str) -> _Shelf:
        return self._lasting if name in self._lasting.results else self._passing

    def keep(self, name: str, value: Any, is_lasting: bool) -> None:
        """A value that is larger than all the room is not kept."""
        shelf, every = self._lasting if is_lasting else self._passing, list(parts(value))
        held: set[Part] = {(address, size) for address, size in every if address}
        held.add((id(value), sum(size for address, size in every if not address)))
        if name in shelf.results or sum(size for _, size in held) > self.most_bytes:
            return
        shelf.add(name, value, held)
        if is_lasting:
            self._gone_since_use = 0
        while (before := self.bytes) > self.most_bytes:
            is_forgotten = self._lasting.results and self._gone_since_use > self.most_bytes
            is_too_much = 2 * self._lasting.bytes > self.most_bytes
            shelf = self._lasting if is_forgotten or is_too_much else self._passing
            shelf.remove(next(iter(shelf.results)))
            self._gone_since_use += before - self.bytes
