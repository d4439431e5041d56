"""The kernels of the approximate search: the pairs within a region, and those across a border."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from embconf.neighbors.nearest import Side, offer
from embconf.neighbors.regions import Regions
from embconf.runtime import kernel

#: The cells at a border are sorted into this many bands, by their distance from it.
_N_BANDS = 8
_BLOCK_ROWS, _BLOCK_COLUMNS = 128, 1024
#: That of a cell whose region is too small to fill its neighbourhood. It reaches all others.
NO_RADIUS = np.float32(1e20)


class Seekers(NamedTuple):
    """Cells that have been compared with their own regions."""

    regions: Regions
    #: As in `Side`. They go on falling.
    limits: np.ndarray
    #: The radius of each cell's neighbourhood at that point, and each region's median.
    radii: np.ndarray
    usual: np.ndarray

    @classmethod
    def of(cls, regions: Regions, limits: np.ndarray) -> Seekers:
        radii = np.sqrt(limits.clip(min=0)).clip(max=NO_RADIUS)
        usual = [np.median(radii[a:b]) if a < b else 0 for a, b in pairwise(regions.starts)]
        return cls(regions, limits, radii, np.array(usual, dtype=np.float32))


class Batch(NamedTuple):
    """The regions `first` to `stop`, and their cells' `leads` over another batch's centres."""

    seekers: Seekers
    first: int
    stop: int
    leads: np.ndarray


@kernel
def reach(radius: Any, usual: Any) -> Any:
    """Two cells' reaches add up to at least the larger of their radii."""
    return np.maximum(radius, usual) - usual * np.float32(0.5)


@kernel
def within_region(
    left: Regions,
    limits: np.ndarray,
    right: Regions,
    no_limits: np.ndarray,
    region: int,
    keys: np.ndarray,
) -> None:
    rows = np.arange(left.starts[region], left.starts[region + 1]).astype(np.int32)
    others = np.arange(right.starts[region], right.starts[region + 1]).astype(np.int32)
    own, other = _gather(left, limits, rows), _gather(right, no_limits, others)
    _compare(own, np.int64(0), len(rows), other, np.int64(0), len(others), keys)
    _scatter(own[1], limits)


@kernel
def across_borders(
    left: Batch, right: Batch, apart: np.ndarray, share: float, once: bool, keys: np.ndarray
) -> None:
    """Compare the cells whose reaches meet. Of one batch with itself, take each border `once`."""
    ours, theirs = left.seekers, right.seekers
    for a in range(left.first, left.stop):
        for b in range(a + 1 if once else right.first, right.stop):
            usual = min(ours.usual[a], theirs.usual[b])
            own, least = _depths(left, a, b - right.first, apart[a, b], share, usual)
            other, other_least = _depths(right, b, a - left.first, apart[a, b], share, usual)
            overlap = -(least + other_least)
            if a == b or not overlap > 0:
                continue
            rows, ends = _in_bands(own, least, overlap, ours.regions.starts[a])
            others, other_ends = _in_bands(other, other_least, overlap, theirs.regions.starts[b])
            first = _gather(ours.regions, ours.limits, rows)
            second = _gather(theirs.regions, theirs.limits, others)
            _staircase(first, ends, second, other_ends, keys)
            _scatter(first[1], ours.limits)
            _scatter(second[1], theirs.limits)


@kernel
def _depths(
    batch: Batch, region: int, other: int, apart: float, share: float, usual: float
) -> tuple[np.ndarray, np.float32]:
    """Return how far each cell's reach falls short of a border, and the least of those."""
    starts = batch.seekers.regions.starts
    leads = batch.leads[other, starts[region] - starts[batch.first] :]
    radii = batch.seekers.radii[starts[region] : starts[region + 1]]
    depths, per_length = np.empty(len(radii), dtype=np.float32), np.float32(1) / apart
    # A minimum of integers vectorises; one of floats does not. No cells give NaN.
    least = np.int32(2**31 - 1)
    for i in range(len(depths)):
        depths[i] = leads[i] * per_length - share * reach(radii[i], usual)
        least = min(least, _in_order(np.float32(depths[i]).view(np.int32)))
    return depths, np.int32(_in_order(least)).view(np.float32)


@kernel
def _in_order(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer that sorts as it does, or back."""
    return np.int32(bits ^ (bits >> 31) & 0x7FFFFFFF)


@kernel
def _in_bands(
    depths: np.ndarray, least: float, overlap: float, first: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows that are within `overlap` of the `least`, by band, and where bands start."""
    near, n_near = np.empty(len(depths) + 1, dtype=np.uint32), np.uint64(0)
    for i in range(len(depths)):
        near[n_near] = i
        n_near += np.uint64(depths[i] - least <= overlap)
    bands, ends = np.empty(n_near, dtype=np.uint8), np.zeros(_N_BANDS + 2, dtype=np.int64)
    for i in range(n_near):
        bands[i] = min(int((depths[near[i]] - least) / overlap * _N_BANDS), _N_BANDS - 1)
        ends[bands[i] + 2] += 1
    for band in range(_N_BANDS):
        ends[band + 2] += ends[band + 1]
    rows = np.empty(n_near, dtype=np.int32)
    for i in range(n_near):
        rows[ends[bands[i] + 1]] = first + near[i]
        ends[bands[i] + 1] += 1
    return rows, ends


@kernel
def _staircase(
    first: tuple, own: np.ndarray, second: tuple, other: np.ndarray, keys: np.ndarray
) -> None:
    """Compare the bands whose depths add up to less than the overlap, in a few wide blocks."""
    half = _N_BANDS // 2
    _compare(first, own[0], own[half], second, other[0], other[half + 1], keys)
    _compare(second, other[0], other[half], first, own[half], own[half + 1], keys)
    for band in range(half + 1, _N_BANDS):
        _compare(first, own[0], own[_N_BANDS - band], second, other[band], other[band + 1], keys)
        _compare(second, other[0], other[_N_BANDS - band], first, own[band], own[band + 1], keys)


@kernel
def _gather(regions: Regions, limits: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, Side]:
    values, n_columns = regions.values, regions.values.shape[1]
    taken = np.empty((len(rows), n_columns), dtype=np.float32)
    norms, own = np.empty(len(rows), dtype=np.float32), np.empty(len(rows), dtype=np.float32)
    names = np.empty(len(rows), dtype=np.int32)
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        norms[i], names[i], own[i] = regions.squared_norms[row], regions.names[row], limits[row]
        for column in range(n_columns):
            taken[i, column] = values[row, column]
    return taken, Side(norms, names, rows, own)


@kernel
def _scatter(side: Side, limits: np.ndarray) -> None:
    for i in range(len(side.slots)):
        limits[np.uint64(side.slots[i])] = side.limits[i]


@kernel
def _compare(
    left: tuple, top: int, bottom: int, right: tuple, start: int, stop: int, keys: np.ndarray
) -> None:
    for column in range(start, stop, _BLOCK_COLUMNS):
        others, other_side = _part(right, column, min(column + _BLOCK_COLUMNS, stop))
        for row in range(top, bottom, _BLOCK_ROWS):
            own, side = _part(left, row, min(row + _BLOCK_ROWS, bottom))
            offer(np.dot(own, others.T), side, other_side, keys)


@kernel
def _part(cells: tuple, start: int, stop: int) -> tuple[np.ndarray, Side]:
    values, (norms, names, slots, limits) = cells
    return values[start:stop], Side(
        norms[start:stop], names[start:stop], slots[start:stop], limits[start:stop]
    )
