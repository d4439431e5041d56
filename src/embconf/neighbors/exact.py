"""Exact search: every pair is compared, a tile at a time."""

from __future__ import annotations

import threading
from contextlib import nullcontext
from functools import partial

import numpy as np

from embconf.arrays.matrix import Block, Matrix, blocks
from embconf.neighbors.nearest import Side, empty_keys, names_in, offer
from embconf.neighbors.tiles import TILE_ROWS, Tile, centre_of, dot_products, tile, tiles
from embconf.runtime import for_rows, thread_map

STEP = "neighbour search"


class _Search:
    def __init__(self, n_rows: int, k: int) -> None:
        self.keys = empty_keys(n_rows, k)
        self._limits = np.full(n_rows, np.inf, dtype=np.float32)
        self._locks: dict[int, threading.Lock] = {}

    def compare(self, left: Tile, right: Tile, *, both_ways: bool) -> None:
        """Offer `right` to `left`. Both ways, `left` must come first, so that locks never cross."""
        sides = self._side(left, seeks=True), self._side(right, seeks=both_ways)
        products = dot_products(left, right)
        with self._lock(left), self._lock(right) if both_ways else nullcontext():
            offer(products, *sides, self.keys)

    def _lock(self, tile: Tile) -> threading.Lock:
        return self._locks.setdefault(tile.rows.start, threading.Lock())

    def _side(self, tile: Tile, *, seeks: bool) -> Side:
        rows = np.arange(tile.rows.start, tile.rows.stop, dtype=np.int32)
        limits = self._limits[tile.rows] if seeks else np.full(len(rows), -np.inf, np.float32)
        return Side(tile.squared_norms, rows, rows, limits)


def nearest_among_themselves(data: Matrix, k: int) -> np.ndarray:
    """Return each row's `k` nearest rows, itself included."""
    search, centre = _Search(data.shape[0], k), centre_of(data)

    def against_later(others: list[Tile], tile: Tile) -> None:
        for other in others:
            if other.rows.start > tile.rows.start:
                search.compare(tile, other, both_ways=True)

    for rows, block in blocks(data, STEP):
        own = tiles(block, rows.start, centre)
        thread_map(lambda tile: search.compare(tile, tile, both_ways=False), own)
        thread_map(partial(against_later, own), own, STEP)
        for later_rows, later in blocks(data, start=rows.stop):
            thread_map(partial(against_later, tiles(later, later_rows.start, centre)), own)
    return names_in(search.keys)


def nearest_to(points: Block, data: Matrix, k: int) -> np.ndarray:
    """Return the `k` rows of `data` nearest to each of `points`."""
    search, centre = _Search(points.shape[0], k), centre_of(data)
    queries = tiles(points, 0, centre)

    def against_queries(block: Block, offset: int, rows: slice) -> None:
        other = tile(block, offset, centre, rows)
        for query in queries:
            search.compare(query, other, both_ways=False)

    for rows, block in blocks(data, STEP):
        for_rows(
            partial(against_queries, block, rows.start), block.shape[0], STEP, size=4 * TILE_ROWS
        )
    return names_in(search.keys)
