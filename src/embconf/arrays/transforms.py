"""Row-wise transforms of the data."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from embconf.arrays.matrix import (
    Block,
    Matrix,
    blocks,
    dense,
    per_row,
    squared_norms,
    stored_values,
    transform,
)
from embconf.runtime import for_rows

#: Metrics whose neighbours are the Euclidean ones of transformed rows.
METRICS = ("euclidean", "cosine", "correlation")


def for_metric(matrix: Matrix, metric: str) -> Matrix:
    """Return rows whose Euclidean neighbours are those of `matrix` under `metric`."""
    if metric == "euclidean":
        return matrix
    return transform(matrix, unit_rows if metric == "cosine" else _centred_unit_rows)


def unit_rows(block: Block) -> Block:
    """Scale rows to length 1, and add a column that marks the empty ones.

    At the origin an empty row would be closer to most cells than they are to each other.
    The extra column puts it at a right angle to all of them.
    """
    norms = np.sqrt(squared_norms(block))
    empty = (norms == 0).astype(np.float32)[:, None]
    if not isinstance(block, np.ndarray):
        return sparse.hstack([_divide_rows(block, norms), sparse.csr_array(empty)], format="csr")
    scaled = np.empty((len(block), block.shape[1] + 1), dtype=np.float32)

    def fill(rows: slice) -> None:
        scaled[rows] = np.hstack([_divide_rows(block[rows], norms[rows]), empty[rows]])

    for_rows(fill, len(block))
    return scaled


def _centred_unit_rows(block: Block) -> Block:
    values = dense(block)
    return unit_rows(values - values.mean(axis=1, keepdims=True, dtype=np.float64))


def _divide_rows(block: Block, divisors: np.ndarray) -> Block:
    divisors = np.where(divisors > 0, divisors, 1).astype(np.float32)
    if isinstance(block, np.ndarray):
        return block / divisors[:, None]
    values = block.data / np.repeat(divisors, np.diff(block.indptr))
    return sparse.csr_array((values, block.indices, block.indptr), block.shape)


def holds_counts(matrix: Matrix) -> bool:
    """Tell from its first million values whether a matrix holds non-negative whole numbers."""
    values = stored_values(next(blocks(matrix))[1]).ravel()[:1_000_000]
    return bool(values.any() and values.min() >= 0 and (values == np.rint(values)).all())


def log_normalised(counts: Matrix) -> Matrix:
    """Scale each cell to the median total and take log(1 + x), as scanpy does by default."""

    def totals(block: Block) -> np.ndarray:
        return block.sum(axis=1, dtype=np.float64)

    all_totals = per_row(counts, totals)
    median = np.median(all_totals[all_totals > 0])

    def normalise(block: Block) -> Block:
        scaled = _divide_rows(block, totals(block) / median)
        np.log1p(stored_values(scaled), out=stored_values(scaled))
        return scaled

    return transform(counts, normalise)
