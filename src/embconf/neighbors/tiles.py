"""Dot products between small runs of rows, so that no n-by-n matrix is ever held."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from embconf.arrays.matrix import Block, Matrix, csr_parts, squared_norms, take
from embconf.runtime import for_rows, kernel

TILE_ROWS = 512
#: Sparse rows are multiplied with this many others at once, in SIMD lanes.
_LANES = 32


@dataclass(frozen=True)
class Tile:
    rows: slice
    values: Block
    squared_norms: np.ndarray


def centre_of(data: Matrix) -> np.ndarray | None:
    """Return a point to subtract from dense rows, which keeps float32 products accurate."""
    n_rows = data.shape[0]
    sample = take(data, np.arange(0, n_rows, max(1, n_rows // 101)))
    return np.median(sample, axis=0) if isinstance(sample, np.ndarray) else None


def tile(block: Block, offset: int, centre: np.ndarray | None, rows: slice) -> Tile:
    values = block[rows] if centre is None else block[rows] - centre
    norms = squared_norms(values).astype(np.float32)
    return Tile(slice(offset + rows.start, offset + rows.stop), values, norms)


def tiles(block: Block, offset: int, centre: np.ndarray | None) -> list[Tile]:
    return for_rows(partial(tile, block, offset, centre), block.shape[0], size=TILE_ROWS)


def dot_products(left: Tile, right: Tile) -> np.ndarray:
    if isinstance(left.values, np.ndarray):
        return left.values @ right.values.T
    out = np.empty((left.values.shape[0], right.values.shape[0]), dtype=np.float32)
    panel = np.zeros((left.values.shape[1], _LANES), dtype=np.float32)
    _sparse_products(csr_parts(left.values), csr_parts(right.values), panel, out)
    return out


@kernel
def _sparse_products(left: tuple, right: tuple, panel: np.ndarray, out: np.ndarray) -> None:
    starts, columns, values = left
    lanes = panel.shape[1]
    sums = np.empty(lanes, dtype=np.float32)
    for first in range(0, out.shape[1], lanes):
        stop = min(first + lanes, out.shape[1])
        _scatter(right, first, stop, np.float32(1), panel)
        for i in range(out.shape[0]):
            sums[:] = 0
            at, end = np.int64(starts[i]), np.int64(starts[i + 1])
            # Four values a pass, so that the sums are loaded and stored a quarter as often.
            while at + 4 <= end:
                a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
                u, v, w, x = values[at], values[at + 1], values[at + 2], values[at + 3]
                for lane in range(_LANES):
                    sums[lane] += (u * panel[a, lane] + v * panel[b, lane]) + (
                        w * panel[c, lane] + x * panel[d, lane]
                    )
                at += 4
            for rest in range(at, end):
                for lane in range(_LANES):
                    sums[lane] += values[rest] * panel[columns[rest], lane]
            for lane in range(stop - first):
                out[i, first + lane] = sums[lane]
        _scatter(right, first, stop, np.float32(0), panel)


@kernel
def _scatter(rows: tuple, first: int, stop: int, factor: float, panel: np.ndarray) -> None:
    starts, columns, values = rows
    for row in range(first, stop):
        for at in range(starts[row], starts[row + 1]):
            panel[columns[at], row - first] = factor * values[at]
