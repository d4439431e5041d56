"""Lists of neighbours as sparse matrices."""

from __future__ import annotations

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def as_links(
    near: np.ndarray, dtype: DTypeLike, kept: np.ndarray | None = None
) -> sparse.csr_array:
    """Return a matrix with a 1 from each cell to those `near` it, or to the `kept` ones."""
    counts = np.full(len(near), near.shape[1]) if kept is None else np.count_nonzero(kept, axis=1)
    # scipy would widen the columns to the type of the starts.
    starts = np.append(0, counts.cumsum()).astype(sparse.get_index_dtype(maxval=near.size))
    columns = near.ravel() if kept is None else near[kept]
    return sparse.csr_array((np.ones(len(columns), dtype), columns, starts), (len(near),) * 2)


def mutual_components(near: np.ndarray, lengths: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Number the sets in which each cell is joined to those `near` it whose `reach` it is in."""
    # Asking both cells keeps a few stragglers from bridging two dense islands.
    joined = as_links(near, np.float64, lengths <= reach[near])
    return connected_components(joined, directed=False)[1]
