"""What identifies a cell whatever its row: its values. They give it a hash, and a place in line."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from embconf.arrays.matrix import MAX_NARROW_COLUMNS, Block, Matrix, csr_parts, dense, per_row
from embconf.runtime import kernel

#: Below this, the data fits in the processor's cache in any order.
_CELLS_FOR_LOCALITY = 30_000
_LOCALITY_COLUMNS = 10


def content_order(data: Matrix) -> np.ndarray:
    """Sort cells by a fixed projection of the data.

    Work done in this order breaks ties and draws samples alike however the rows were shuffled.
    """
    direction = np.random.default_rng(0).normal(size=data.shape[1])

    def project(block: Block) -> np.ndarray:
        # einsum sums every row the same way; BLAS does not.
        if isinstance(block, np.ndarray):
            return np.einsum("ij,j->i", block, direction)
        return block @ direction

    return np.argsort(per_row(data, project), kind="stable")


def working_order(data: Matrix) -> np.ndarray:
    """Return a content order that, for large narrow data, also keeps similar cells close."""
    # In wider data a few columns say little about which cells are similar.
    if data.shape[0] < _CELLS_FOR_LOCALITY or data.shape[1] > MAX_NARROW_COLUMNS:
        return content_order(data)
    order = content_order(data := dense(data))
    spread = data[order[:: len(order) // 2000]].std(axis=0)
    columns = np.argsort(-spread)[:_LOCALITY_COLUMNS]
    return order[KDTree(data[:, columns][order], leafsize=64, compact_nodes=False).indices]


def row_hashes(data: Matrix) -> np.ndarray:
    """Hash each row to 64 bits. Model files and results store these, so they may never change."""
    return per_row(data, _hash_rows)


def _hash_rows(block: Block) -> np.ndarray:
    if isinstance(block, np.ndarray):
        return _hash_dense(block.view(np.uint32))
    starts, columns, values = csr_parts(block)
    return _hash_sparse(starts, columns, values.view(np.uint32))


@kernel
def _mix(column: int, bits: int) -> np.uint64:
    """Hash one value. Zeros add nothing, so that dense and sparse rows hash alike."""
    mixed = ((np.uint64(column) << np.uint64(32)) | np.uint64(bits)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed ^ (mixed >> np.uint64(32))) * np.uint64(bits & 0x7FFFFFFF != 0)


@kernel
def _hash_dense(bits: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(bits), dtype=np.uint64)
    for i in range(len(bits)):
        total = np.uint64(0)
        for column in range(bits.shape[1]):
            total += _mix(column, bits[i, column])
        hashes[i] = total
    return hashes


@kernel
def _hash_sparse(starts: np.ndarray, columns: np.ndarray, bits: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(starts) - 1, dtype=np.uint64)
    for i in range(len(hashes)):
        total = np.uint64(0)
        for at in range(starts[i], starts[i + 1]):
            total += _mix(np.int64(columns[at]), bits[at])
        hashes[i] = total
    return hashes
