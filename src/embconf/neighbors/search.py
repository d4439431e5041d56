"""The choice between searches, by the input's shape and sparsity alone."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from embconf.arrays.keys import packed, unpacked
from embconf.arrays.matrix import MAX_NARROW_COLUMNS, Matrix, as_block, dense, take
from embconf.neighbors.approximate import approximate_nearest
from embconf.neighbors.exact import nearest_among_themselves, nearest_to
from embconf.neighbors.pairs import pair_distances
from embconf.neighbors.result import Neighbors
from embconf.runtime import for_rows

MAX_TREE_COLUMNS = 6
#: Up to here, comparing every pair costs hardly more than choosing which to compare.
MAX_EXACT_CELLS = 40_000
#: Beyond this, exact search would take hours on wide data.
MAX_WIDE_CELLS = 300_000
#: Fewer new cells than this are compared with all others.
_MIN_APPROXIMATED = 2000
#: Products are float32, so a few more candidates than needed are ranked again in float64.
_SPARE_CANDIDATES = 4


def search(data: Matrix, k: int, *, queries: np.ndarray | None = None, seed: int = 0) -> Neighbors:
    """Find the `k` Euclidean neighbours of every row, or only of the rows `queries`.

    A cell is never its own neighbour. It is excluded by index, since duplicates tie with it.
    """
    n_rows, n_columns = data.shape
    rows = np.arange(n_rows) if queries is None else queries
    if isinstance(data, np.ndarray) and n_columns <= MAX_TREE_COLUMNS:
        return _search_tree(data, k, rows)
    data = as_block(data) if isinstance(data, np.ndarray) else data
    n_candidates = min(k + 1 + _SPARE_CANDIDATES, n_rows)
    if queries is not None:
        candidates = nearest_to(take(data, queries), data, n_candidates)
    elif _is_approximated(data):
        candidates = approximate_nearest(dense(data), n_candidates, seed)
    elif n_rows > MAX_WIDE_CELLS:
        raise ValueError(
            f"Searching {n_columns:,} sparse or on-disk columns is limited to {MAX_WIDE_CELLS:,} "
            f"cells, and there are {n_rows:,}. Compare the map with principal components, "
            "as in `use_rep='X_pca'`."
        )
    else:
        candidates = nearest_among_themselves(data, n_candidates)
    return _ranked(candidates, pair_distances(data, candidates, queries), rows, k)


def search_for(cells: np.ndarray, data: np.ndarray, k: int) -> Neighbors:
    """Find the `k` rows of `data` that are nearest to each of some other `cells`."""
    if data.shape[1] <= MAX_TREE_COLUMNS:
        distances, indices = KDTree(data, balanced_tree=False).query(cells, [*range(1, k + 1)])
        return Neighbors(indices.astype(np.int32), distances.astype(np.float32))
    cells, data = as_block(cells), as_block(data)
    n_candidates = min(k + _SPARE_CANDIDATES, len(data))
    if len(cells) >= _MIN_APPROXIMATED and _is_approximated(data):
        candidates = approximate_nearest(data, n_candidates, 0, cells)
    else:
        candidates = nearest_to(cells, data, n_candidates)
    rows = len(data) + np.arange(len(cells))
    return _ranked(candidates, pair_distances(np.vstack([data, cells]), candidates, rows), rows, k)


def _is_approximated(data: Matrix) -> bool:
    """Wide data may be too large to load, and must give the same however it is stored."""
    n_rows, n_columns = data.shape
    if n_columns <= MAX_NARROW_COLUMNS:
        return n_rows > MAX_EXACT_CELLS
    return n_rows > MAX_WIDE_CELLS and isinstance(data, np.ndarray)


def _ranked(candidates: np.ndarray, distances: np.ndarray, rows: np.ndarray, k: int) -> Neighbors:
    found = _empty(len(rows), k)

    def rank(run: slice) -> None:
        keys = packed(distances[run], candidates[run])
        keys[candidates[run] == rows[run, None]] = np.iinfo(np.int64).max
        found.distances[run], found.indices[run] = unpacked(
            np.sort(keys)[:, :k], np.float32, np.int32
        )

    for_rows(rank, len(rows))
    return found


def _search_tree(points: np.ndarray, k: int, rows: np.ndarray) -> Neighbors:
    tree, found = KDTree(points, balanced_tree=False), _empty(len(rows), k)

    # Queries that follow the tree's own order find most of it in the processor's cache.
    order = tree.indices if len(rows) == len(points) else np.arange(len(rows))

    def query(part: slice) -> None:
        run = order[part]
        distances, indices = tree.query(points[rows[run]], k + 1)
        others = indices != rows[run, None]
        others[others.all(axis=1), -1] = False
        found.indices[run] = indices[others].reshape(-1, k)
        found.distances[run] = distances[others].reshape(-1, k)

    for_rows(query, len(rows), "neighbour search")
    return found


def _empty(n_rows: int, k: int) -> Neighbors:
    return Neighbors(np.empty((n_rows, k), np.int32), np.empty((n_rows, k), np.float32))
