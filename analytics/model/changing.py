"""The shortest ways through the network, with changes of line."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ridelens.data import interest

CHANGE_STRETCHES = 2.5
"""A change of line weighs as much as this many stretches of the network's usual length."""
WALKING_WEIGHT = 5
"""A metre on foot, between the stops of one place, weighs as much as this many aboard."""
NO_LENGTH = 1e-6
MOST_CELLS = 4_000_000
"""Origins by nodes that are searched at once."""


class CallGraph:
    """Its nodes are the calls, by number, and after them the stations."""

    def __init__(self, called: pd.DataFrame, nearby: pd.DataFrame) -> None:
        nearby = nearby[nearby.station.isin(called.station) | nearby.other.isin(called.station)]
        self.calls, self.stations = (
            len(called),
            pd.Index(pd.concat([called.station, nearby.station]).unique()),
        )
        self.run = called.run.to_numpy()
        lengths = called.metres.diff().where(called.run.diff() == 0).dropna()
        rings = called[called.ring].reset_index(names="call").groupby("run").call
        at, call = self._nodes(called.station), called.index.to_numpy()
        edges = [
            (lengths.index - 1, lengths.index, lengths),
            (rings.last(), rings.first(), NO_LENGTH),
            (at, call, CHANGE_STRETCHES * (lengths.median() if len(lengths) else 1)),
            (call, at, NO_LENGTH),
            (
                self._nodes(nearby.station),
                self._nodes(nearby.other),
                WALKING_WEIGHT * nearby.metres + 1,
            ),
        ]
        self.tail, self.head, self.weight = (
            np.concatenate([np.broadcast_to(edge[part], len(edge[0])) for edge in edges])
            for part in range(3)
        )

    def _nodes(self, stations: pd.Series) -> NDArray[np.intp]:
        return self.calls + self.stations.get_indexer(stations)

    def ways(
        self, asked: pd.DataFrame, is_running: NDArray[np.bool_] | None = None
    ) -> pd.DataFrame:
        """first, last and stays (aboard, across the closing point of a ring): the legs of each way, in
        order, under the index of its row. `asked` has origin and destination. Riders board only at
        the calls where `is_running`."""
        from scipy import sparse
        from scipy.sparse import csgraph

        size = self.calls + len(self.stations)
        is_open = np.ones(size, bool)
        is_open[: self.calls] = True if is_running is None else is_running
        kept = is_open[self.head] | (self.tail < self.calls)
        ends = self.tail[kept].astype(np.int32), self.head[kept].astype(np.int32)
        graph = sparse.csr_array((self.weight[kept], ends), (size, size))
        asked = asked[asked.origin.isin(self.stations) & asked.destination.isin(self.stations)]
        origins, origin = np.unique(self._nodes(asked.origin), return_inverse=True)
        goals, found = self._nodes(asked.destination), [np.zeros((4, 0), np.intp)]
        for start in range(0, len(origins), step := MOST_CELLS // max(size, 1) + 1):
            interest.check()
            sources = origins[start : start + step]
            before = csgraph.dijkstra(graph, indices=sources, return_predecessors=True)[1]
            own = np.flatnonzero((origin >= start) & (origin < start + step))
            found += self._legs_backwards(before, own, origin[own] - start, goals[own])
        row, first, last, stays = np.concatenate(found[::-1], axis=1)
        legs = pd.DataFrame({"first": first, "last": last, "stays": stays > 0}, asked.index[row])
        return legs.sort_index(kind="stable")

    def _legs_backwards(
        self,
        before: NDArray[np.int32],
        row: NDArray[np.intp],
        tree: NDArray[np.intp],
        node: NDArray[np.intp],
    ) -> list[NDArray[np.intp]]:
        """All ways are followed back together, a node at a time. `last` is where each leg ends."""
        found, last = [], node
        while len(node):
            previous = before[tree, node].astype(np.intp)
            goes_on = (node < self.calls) & (previous == node - 1)
            begins = (node < self.calls) & ~goes_on
            found.append(np.stack([row, node, last, previous < self.calls])[:, begins])
            last, more = np.where(goes_on, last, previous), previous >= 0
            row, tree, node, last = row[more], tree[more], previous[more], last[more]
        return found
