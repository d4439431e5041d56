"""The page's points: the cells that it draws, then their neighbours that it does not."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from embconf.io.results import Results
from embconf.pl._map import plane


@dataclass(frozen=True)
class Points:
    """`drawn` and `rows` are rows of the AnnData; `numbers` gives each row's point, or -1."""

    drawn: np.ndarray
    rows: np.ndarray
    numbers: np.ndarray
    #: The drawn cells' rows of each side's graph. A query has its neighbours elsewhere.
    graphs: dict[str, sparse.csr_array]

    @classmethod
    def of(cls, results: Results, drawn: np.ndarray) -> Points:
        xy = plane(results.coordinates)
        # Cells that are close have similar neighbours, and compress better side by side.
        drawn = drawn[KDTree(xy[drawn], leafsize=64).indices]
        none = sparse.csr_array((len(drawn), len(xy)))
        graphs = {
            side: none if results.reference else results.graph(side)[drawn]
            for side in ("data", "map")
        }
        undrawn = np.zeros(len(xy), dtype=bool)
        for graph in graphs.values():
            undrawn[graph.indices] = True
        undrawn[drawn] = False
        rows = np.concatenate([drawn, np.flatnonzero(undrawn)])
        numbers = np.full(len(xy), -1, dtype=np.int32)
        numbers[rows] = np.arange(len(rows))
        return cls(drawn, rows, numbers, graphs)

    def neighbors(self) -> dict[str, Any]:
        """Return `k` neighbours a cell and side, nearest first, and -1 for those since dropped."""
        k = max(1, *(int(np.diff(graph.indptr).max()) for graph in self.graphs.values()))
        sides = {side: self._sorted(graph, k) for side, graph in self.graphs.items()}
        both = np.hstack([distances for _, distances in sides.values()])
        nearest, farthest = (np.nan_to_num(end.reduce(both, axis=1)) for end in (np.fmin, np.fmax))
        span = np.where(farthest > nearest, farthest - nearest, 1)

        def levels(distances: np.ndarray) -> np.ndarray:
            along = np.nan_to_num((distances - nearest[:, None]) / span[:, None])
            return np.rint(255 * along).astype(np.uint8)

        neighbors = {s: {"points": p, "levels": levels(d)} for s, (p, d) in sides.items()}
        return {"k": k, "neighbors": neighbors, "nearest": nearest, "farthest": farthest}

    def _sorted(self, graph: sparse.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
        present = np.arange(k) < np.diff(graph.indptr)[:, None]
        points = np.full(present.shape, -1, dtype=np.int32)
        distances = np.full(present.shape, np.nan, dtype=np.float32)
        points[present], distances[present] = self.numbers[graph.indices], graph.data
        order = np.argsort(distances, axis=1, kind="stable")
        return np.take_along_axis(points, order, 1), np.take_along_axis(distances, order, 1)
