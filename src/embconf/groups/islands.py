"""The islands of a map: sets of cells with empty space around them."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from embconf.neighbors.links import mutual_components
from embconf.runtime import for_rows

MIN_ISLAND = 5
#: Two cells are on one island when each is among the other's nearest this many.
_REACH = 12
#: A speck's neighbours lie across its moat, so it reaches only this many times its own spacing.
_MAX_SPACINGS = 1.8
#: Large maps are grainy. No eye sees a moat under this share of the width that the cells cover.
_VISIBLE = 0.01


def island_name(code: int) -> str:
    return f"island {code + 1}"


def find_islands(
    points: np.ndarray, neighbors: np.ndarray, min_size: int = MIN_ISLAND
) -> np.ndarray:
    """Return each cell's island, from 0 for the largest. Smaller specks join the nearest."""
    points = np.ascontiguousarray(points, dtype=np.float64)
    near, lengths = _nearest_first(points, neighbors)
    spacing = lengths[:, min(min_size - 1, lengths.shape[1]) - 1]
    reach = np.minimum(lengths[:, -1], _MAX_SPACINGS * spacing.clip(min=np.median(spacing)))
    covered = np.median(lengths[:, -1]) * np.sqrt(np.pi * len(points) / _REACH)
    islands = _without_grain(points, mutual_components(near, lengths, reach), _VISIBLE * covered)
    stray = np.bincount(islands)[islands] < min_size
    if stray.all():
        return np.zeros(len(points), dtype=np.intp)
    if stray.any():
        land = KDTree(points[~stray], balanced_tree=False, compact_nodes=False)
        islands[stray] = islands[~stray][land.query(points[stray])[1]]
    return by_size(points, islands, np.zeros_like(islands))[0]


def by_size(
    points: np.ndarray, pieces: np.ndarray, owners: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Number pieces by owner, then from the largest; return the codes and each piece's owner."""
    cells = pd.DataFrame({"piece": pieces, "owner": owners, "x": points[:, 0]})[pieces >= 0]
    table = cells.groupby("piece").agg(owner=("owner", "min"), size=("x", "size"), x=("x", "min"))
    table = table.sort_values(["owner", "size", "x"], ascending=[True, False, True])
    return table.index.get_indexer(pd.Index(pieces)), table["owner"].to_numpy()


def _nearest_first(points: np.ndarray, neighbors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the nearest of the neighbours, in order, and their distances on the map."""
    near = np.empty_like(neighbors[:, :_REACH])
    lengths = np.empty(near.shape)

    def sort(rows: slice) -> None:
        steps = points.take(neighbors[rows], axis=0) - points[rows, None]
        squared = np.einsum("ijk,ijk->ij", steps, steps)
        order = np.argsort(squared, axis=1)[:, :_REACH]
        near[rows] = np.take_along_axis(neighbors[rows], order, axis=1)
        lengths[rows] = np.sqrt(np.take_along_axis(squared, order, axis=1))

    for_rows(sort, len(points))
    return near, lengths


def _without_grain(points: np.ndarray, islands: np.ndarray, visible: float) -> np.ndarray:
    """Join islands that come closer than `visible`, as told from a cell in each small square."""
    if visible == 0:
        return islands
    squares = pd.DataFrame(np.floor(points / (visible / 4))).assign(island=islands)
    cells = np.flatnonzero(~squares.duplicated())
    pairs = islands[cells][KDTree(points[cells]).query_pairs(visible, output_type="ndarray")]
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    joined = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(islands.max() + 1,) * 2)
    return connected_components(joined, directed=False)[1][islands]
