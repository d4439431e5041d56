"""Distances from each cell to a list of others."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from embconf.arrays.matrix import Block, Matrix, blocks, csr_parts, take, values_per_row
from embconf.runtime import for_rows, kernel, prefetch

PairKernel = Callable[..., None]


def pair_distances(
    data: Matrix, partners: np.ndarray, queries: np.ndarray | None = None
) -> np.ndarray:
    """Return the Euclidean distance from each row (or each of `queries`) to its `partners`."""
    out = np.empty(partners.shape, dtype=np.float32)
    over_pairs(data, partners, out, (_dense_distances, _sparse_distances), queries=queries)
    return out


def over_pairs(
    data: Matrix,
    partners: np.ndarray,
    out: np.ndarray,
    kernels: tuple[PairKernel, PairKernel],
    *,
    queries: np.ndarray | None = None,
    step: str | None = None,
) -> None:
    """Run the dense or the sparse kernel on every pair of blocks.

    A kernel takes `(left, first, right, partners, out)`. Row `i` of `partners` and of `out`
    belongs to row `first + i` of `left`. It skips partners that are not rows of `right`.
    """
    size = int(np.clip(2**23 / (values_per_row(data) * partners.shape[1]), 1, 4096))

    def run(left: Block, rows: slice, right: Block, offset: int) -> None:
        compiled = kernels[not isinstance(left, np.ndarray)]
        work = partial(on_rows, compiled, _parts(left), _parts(right), rows, offset)
        for_rows(work, left.shape[0], step, size=size)

    def on_rows(
        compiled: PairKernel, left: Any, right: Any, rows: slice, offset: int, run: slice
    ) -> None:
        compiled(left, run.start, right, partners[rows][run] - np.int32(offset), out[rows][run])

    whole = queries is None
    lefts = blocks(data, step) if whole else [(slice(None), take(data, np.asarray(queries)))]
    for rows, left in lefts:
        for columns, right in blocks(data):
            run(left, rows, right, columns.start)


def _parts(block: Block) -> Any:
    return block if isinstance(block, np.ndarray) else (*csr_parts(block), block.shape[1])


@kernel
def _dense_distances(
    left: np.ndarray, first: int, right: np.ndarray, partners: np.ndarray, out: np.ndarray
) -> None:
    for i in range(partners.shape[0]):
        x, ahead = left[first + i], min(i + 1, len(partners) - 1)
        for slot in range(partners.shape[1]):
            prefetch(right, partners[ahead, slot], 1)
            j = partners[i, slot]
            if 0 <= j < right.shape[0]:
                total = 0.0
                for column in range(len(x)):
                    difference = np.float64(x[column] - right[j, column])
                    total += difference * difference
                out[i, slot] = np.sqrt(total)


@kernel
def _sparse_distances(
    left: tuple, first: int, right: tuple, partners: np.ndarray, out: np.ndarray
) -> None:
    x_starts, x_columns, x_values, width = left
    y_starts, y_columns, y_values, _ = right
    x = np.zeros(width, dtype=np.float32)
    for i in range(partners.shape[0]):
        x_squares = 0.0
        for at in range(x_starts[first + i], x_starts[first + i + 1]):
            x[x_columns[at]] = x_values[at]
            x_squares += np.float64(x_values[at]) ** 2
        for slot in range(partners.shape[1]):
            j = partners[i, slot]
            if 0 <= j < len(y_starts) - 1:
                total = x_squares
                for at in range(y_starts[j], y_starts[j + 1]):
                    y = np.float64(y_values[at])
                    total += y * (y - 2.0 * x[y_columns[at]])
                out[i, slot] = np.sqrt(max(total, 0.0))
        for at in range(x_starts[first + i], x_starts[first + i + 1]):
            x[x_columns[at]] = 0
