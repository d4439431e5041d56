"""The nearest cells so far, kept up to date from blocks of dot products."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from embconf.runtime import for_rows, kernel

#: Distances are tested against the limits in runs of this many, which vectorises.
_RUN = 32
_UNFILLED = int(np.float32(np.inf).view(np.int32)) << 32


class Side(NamedTuple):
    """The cells along the rows, or the columns, of a block of products."""

    squared_norms: np.ndarray
    #: The numbers by which the other side lists them.
    names: np.ndarray
    #: Their rows of `keys`.
    slots: np.ndarray
    #: The squared distance to beat, or minus infinity for cells that seek no neighbours.
    limits: np.ndarray


def empty_keys(n_rows: int, k: int) -> np.ndarray:
    """Return `k` keys a row, the farthest first, and a stop.

    A key is a distance's bits and then a name. So keys sort by distance, and ties go to the lower
    name, in whatever order they were offered.
    """
    keys, row = np.empty((n_rows, k + 1), dtype=np.int64), np.append(np.full(k, _UNFILLED), -1)
    for_rows(lambda rows: np.copyto(keys[rows], row), n_rows, size=16384)
    return keys


def names_in(keys: np.ndarray) -> np.ndarray:
    return keys[:, -2::-1].astype(np.int32)


@kernel
def offer(products: np.ndarray, left: Side, right: Side, keys: np.ndarray) -> None:
    left_norms, left_names, left_slots, left_limits = left
    right_norms, right_names, right_slots, right_limits = right
    n_left, n_right = products.shape
    two, k = np.float32(2), np.uint64(keys.shape[1] - 1)
    for i in range(n_left):
        norm = left_norms[i]
        for run in range(0, n_right, _RUN):
            limit, start = left_limits[i], max(min(run, n_right - _RUN), 0)
            if n_right < _RUN:
                hits = (1 << n_right) - 1
            else:
                bits = np.uint32(0)
                for lane in range(_RUN):
                    j = np.uint64(start + lane)
                    distance = norm + right_norms[j] - two * products[i, j]
                    is_near = (distance <= limit) | (distance <= right_limits[j])
                    bits = np.uint32(bits | np.uint32(is_near) << np.uint32(lane))
                hits = np.int64(bits) >> (run - start)  # The last run overlaps the one before.
            while hits:
                # The exponent of the lowest bit is its position.
                j = np.uint64(run + (np.float32(hits & -hits).view(np.int32) >> 23) - 127)
                hits &= hits - 1
                distance = max(norm + right_norms[j] - two * products[i, j], np.float32(0))
                high = np.int64(np.float32(distance).view(np.int32)) << 32
                if distance <= left_limits[i]:
                    left_limits[i] = _insert(keys, left_slots[i], k, high | right_names[j])
                if distance <= right_limits[j]:
                    right_limits[j] = _insert(keys, right_slots[j], k, high | left_names[i])


@kernel
def _insert(keys: np.ndarray, slot: int, k: np.uint64, key: int) -> np.float32:
    """Insert by a loop that vectorises, and so beats a heap. Return the new limit."""
    row = np.uint64(slot)
    for at in range(k if key < keys[row, 0] else np.uint64(0)):
        keys[row, at] = max(keys[row, at + np.uint64(1)], min(keys[row, at], key))
    return np.int32(keys[row, 0] >> 32).view(np.float32)
