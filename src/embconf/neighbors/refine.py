"""Neighbours under a second metric, without a second search."""

from __future__ import annotations

import numpy as np

from embconf import constants
from embconf.neighbors.result import Neighbors
from embconf.runtime import for_rows, kernel, prefetch

_TABLE_SIZE, _AHEAD = 2048, 12


def refine(points: np.ndarray, known: np.ndarray, k: int) -> Neighbors:
    """Return the `k` nearest in `points` among the `known` neighbours and theirs."""
    found = Neighbors(np.empty((len(points), k), np.int32), np.empty((len(points), k), np.float32))
    known = np.ascontiguousarray(known)
    hop = min(constants.SECOND_HOP, known.shape[1])

    def run(rows: slice) -> None:
        _refine(points, known, hop, rows.start, found.indices[rows], found.distances[rows])

    for_rows(run, len(points), "refining neighbours")
    return found


@kernel
def _refine(
    points: np.ndarray,
    known: np.ndarray,
    hop: int,
    first: int,
    indices: np.ndarray,
    distances: np.ndarray,
) -> None:
    k, n_known = indices.shape[1], known.shape[1]
    candidates = np.empty(n_known + hop * hop + 1, dtype=np.int32)
    # A small hash table of (cell, candidate) skips nearly all repeats, and needs no clearing.
    seen = np.full(_TABLE_SIZE, -1, dtype=np.int64)
    for row in range(len(indices)):
        i, count = first + row, 0
        for source in range(hop):
            prefetch(known, known[min(i + 1, len(known) - 1), source], 1)
        for source in range(-1, hop):
            via = i if source < 0 else known[i, source]
            for slot in range(n_known if source < 0 else hop):
                j = known[via, slot]
                mark, at = (i << 32) | j, j & (_TABLE_SIZE - 1)
                candidates[count] = j
                count += (seen[at] != mark) & (j != i)
                seen[at] = mark
        for slot in range(k):
            distances[row, slot], indices[row, slot] = np.inf, -1
        for candidate in range(count):
            prefetch(points, candidates[min(candidate + _AHEAD, count - 1)], 1)
            j, total = candidates[candidate], np.float32(0)
            for column in range(points.shape[1]):
                gap = points[i, column] - points[j, column]
                total += gap * gap
            if total >= distances[row, k - 1]:
                continue
            repeated = False
            for slot in range(k):
                repeated |= indices[row, slot] == j
            if repeated:
                continue
            slot = k - 1
            while slot > 0 and distances[row, slot - 1] > total:
                distances[row, slot], indices[row, slot] = (
                    distances[row, slot - 1],
                    indices[row, slot - 1],
                )
                slot -= 1
            distances[row, slot], indices[row, slot] = total, j
        for slot in range(k):
            distances[row, slot] = np.sqrt(distances[row, slot])
