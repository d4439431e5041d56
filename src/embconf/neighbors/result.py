"""The result of a neighbour search."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embconf.arrays.keys import packed, unpacked
from embconf.runtime import for_rows


@dataclass(frozen=True)
class Neighbors:
    """Each cell's neighbours (int32), nearest first, and their distances (float32)."""

    indices: np.ndarray
    distances: np.ndarray

    def first(self, k: int) -> Neighbors:
        return Neighbors(self.indices[:, :k], self.distances[:, :k])

    def then(self, more: Neighbors) -> Neighbors:
        """Append the neighbours of further cells."""
        return Neighbors(
            np.vstack([self.indices, more.indices]), np.vstack([self.distances, more.distances])
        )

    def with_own(self) -> tuple[np.ndarray, np.ndarray]:
        """Return indices and distances with each cell as its own first neighbour, for UMAP."""
        own = np.arange(len(self.indices), dtype=np.int32)
        return np.column_stack([own, self.indices]), np.pad(self.distances, [(0, 0), (1, 0)])

    def among(self, kept: np.ndarray, k: int) -> Neighbors:
        """Return the `k` nearest that are in the mask `kept`, of those cells and numbered as they.

        A cell that has too few left repeats its nearest.
        """
        indices, there = self.indices[kept], kept[self.indices[kept]]
        slots = np.argsort(~there, axis=1, kind="stable")[:, :k]
        slots = np.where(np.take_along_axis(there, slots, axis=1), slots, slots[:, :1])
        numbers = (np.cumsum(kept) - 1).clip(min=0).astype(np.int32)
        nearest = (np.take_along_axis(v, slots, axis=1) for v in (indices, self.distances[kept]))
        return Neighbors(numbers[next(nearest)], next(nearest))

    def to_graph(self, cells: np.ndarray, n_cells: int) -> sparse.csr_matrix:
        """Return the sparse distance matrix of `n_cells` cells, of which ours are `cells`."""
        order, names = np.argsort(cells), cells.astype(np.int32)
        counts = np.zeros(n_cells + 1, dtype=np.int64)
        counts[cells + 1] = self.indices.shape[1]
        columns, distances = (np.empty(self.indices.shape, kind) for kind in (np.int32, np.float32))

        def fill(rows: slice) -> None:
            # Sparse operations drop zeros, and with them the edges between duplicate cells.
            lengths = self.distances[order[rows]].clip(min=np.finfo(np.float32).tiny)
            keys = packed(names[self.indices[order[rows]]], lengths.astype(np.float32, copy=False))
            columns[rows], distances[rows] = unpacked(np.sort(keys), np.int32, np.float32)

        for_rows(fill, len(order))
        return sparse.csr_matrix(
            (distances.ravel(), columns.ravel(), np.cumsum(counts)), shape=(n_cells, n_cells)
        )
