"""One form for every matrix, so that the measures see only clean arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.runtime import progress

#: float32, and either C-contiguous or CSR with sorted indices and no stored zeros.
Block: TypeAlias = "np.ndarray | sparse.csr_array"

#: Rows of a streamed matrix are read about this many stored values at a time.
BLOCK_VALUES = 2**24
#: Up to this width, a matrix is loaded whole and dense where that is faster.
MAX_NARROW_COLUMNS = 200


@dataclass(frozen=True)
class Streamed:
    """A matrix that stays where it is, on disk or in Dask. `read` takes ascending rows."""

    shape: tuple[int, int]
    read: Callable[[np.ndarray], Block]
    block_rows: int


Matrix: TypeAlias = "Block | Streamed"


def as_matrix(values: Any) -> Matrix:
    """Return `values` as a clean block, or as a stream of them if it is not in memory."""
    if isinstance(values, Streamed):
        return values
    in_memory = isinstance(values, np.ndarray) or sparse.issparse(values)
    if in_memory or hasattr(values, "to_numpy") or not hasattr(values, "shape"):
        return as_block(values)

    def read(rows: np.ndarray) -> Block:
        if getattr(values, "format", None) == "csc":
            return as_block(_rows_of_columns(values, rows))
        contiguous = rows[-1] - rows[0] + 1 == len(rows)
        part = values[int(rows[0]) : int(rows[-1]) + 1] if contiguous else values[rows]
        return as_block(part.compute() if hasattr(part, "compute") else part)

    n_rows, n_columns = values.shape
    per_row = values_per_row(read(np.arange(min(n_rows, 256))))
    return Streamed((n_rows, n_columns), read, max(256, int(BLOCK_VALUES / per_row)))


def _rows_of_columns(values: Any, rows: np.ndarray) -> sparse.csc_matrix:
    """Asked for rows of a CSC matrix on disk, anndata would load all of it."""
    starts = values.group["indptr"][...]
    cuts = np.unique(starts[:-1] // BLOCK_VALUES, return_index=True)[1].tolist()
    runs = zip(cuts, [*cuts[1:], values.shape[1]], strict=True)
    return sparse.hstack([values[:, first:stop][rows] for first, stop in runs])


def as_block(values: Any) -> Block:
    with np.errstate(over="ignore"):  # Overflow gives infinity, which the checks report.
        if not sparse.issparse(values):
            return np.ascontiguousarray(values, dtype=np.float32)
        block = sparse.csr_array(values, dtype=np.float32)
    if not (block.has_canonical_format and block.data.all()):
        block = block.copy()
        block.sum_duplicates()
        block.eliminate_zeros()
    return block


def values_per_row(matrix: Matrix) -> float:
    if isinstance(matrix, Streamed):
        return BLOCK_VALUES / matrix.block_rows
    return max(1.0, matrix.size / matrix.shape[0])


def stored_values(block: Block) -> np.ndarray:
    return block if isinstance(block, np.ndarray) else block.data


def csr_parts(block: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return row starts, columns and values, in the one set of types that kernels compile for."""
    columns = block.indices.astype(np.int32, copy=False).view(np.uint32)
    return block.indptr.astype(np.uint64), columns, block.data


def blocks(
    matrix: Matrix, step: str | None = None, *, start: int = 0
) -> Iterator[tuple[slice, Block]]:
    """Yield the matrix in parts, with their rows. A matrix in memory is one part."""
    n_rows = matrix.shape[0]
    if not isinstance(matrix, Streamed):
        if start == 0:
            yield slice(0, n_rows), matrix
        return
    for first in progress(range(start, n_rows, matrix.block_rows), step):
        stop = min(first + matrix.block_rows, n_rows)
        yield slice(first, stop), matrix.read(np.arange(first, stop))


def transform(matrix: Matrix, per_block: Callable[[Block], Any]) -> Matrix:
    """Apply a function that treats each row alone; to a streamed matrix, as it is read."""
    if not isinstance(matrix, Streamed):
        return as_block(per_block(matrix))

    def read(rows: np.ndarray) -> Block:
        return as_block(per_block(matrix.read(rows)))

    return Streamed((matrix.shape[0], read(np.arange(1)).shape[1]), read, matrix.block_rows)


def keep_columns(matrix: Matrix, columns: np.ndarray | slice | None) -> Matrix:
    return matrix if columns is None else transform(matrix, lambda block: block[:, columns])


def keep_rows(matrix: Matrix, kept: np.ndarray) -> Matrix:
    """Return the rows with these numbers, in this order."""
    if np.array_equal(kept, np.arange(matrix.shape[0])):
        return matrix
    if not isinstance(matrix, Streamed):
        return matrix[kept]
    shape = (len(kept), matrix.shape[1])
    return Streamed(shape, lambda rows: take(matrix, kept[rows]), matrix.block_rows)


def spread(values: np.ndarray, kept: np.ndarray, missing: float = np.nan) -> np.ndarray:
    """Give `values` to the cells of the mask `kept`, and `missing` to the others."""
    whole = np.full((len(kept), *values.shape[1:]), missing, dtype=values.dtype)
    whole[kept] = values
    return whole


def spread_column(values: Any, kept: np.ndarray) -> Any:
    """The same for a column of any type, with that type's own missing value."""
    rows = spread(np.arange(len(values)), kept, -1)
    return pd.api.extensions.take(values, rows, allow_fill=True)


def take(matrix: Matrix, rows: np.ndarray) -> Block:
    """Read a few rows, in the order given."""
    if not isinstance(matrix, Streamed):
        return matrix[rows]
    ascending, position = np.unique(rows, return_inverse=True)
    block = matrix.read(ascending)
    return block if np.array_equal(ascending, rows) else block[position]


def dense(matrix: Matrix) -> np.ndarray:
    """Load a narrow matrix whole."""
    if isinstance(matrix, np.ndarray):
        return matrix
    return np.vstack([b if isinstance(b, np.ndarray) else b.toarray() for _, b in blocks(matrix)])


def per_row(matrix: Matrix, measure: Callable[[Block], np.ndarray]) -> np.ndarray:
    return np.concatenate([measure(block) for _, block in blocks(matrix, "reading the data")])


def squared_norms(block: Block) -> np.ndarray:
    if isinstance(block, np.ndarray):
        return np.einsum("ij,ij->i", block, block, dtype=np.float64)
    squares = np.square(block.data, dtype=np.float64)
    return sparse.csr_array((squares, block.indices, block.indptr), block.shape).sum(axis=1)
