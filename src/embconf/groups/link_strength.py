"""The strength of the link between two groups in a neighbour graph."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.groups.layout import Layout
from embconf.neighbors.links import as_links

#: The yardstick is at least this many links, so that a handful never makes a strong link.
MIN_YARDSTICK = 50
#: From this strength up two groups touch, in the data or on the map.
TOUCHING = 0.15
#: This many links on the map are a bridge. A single file of cells has 55.
BRIDGE = 30
#: One side belies the other when it has under this share of its links or strength.
CONTRAST = 0.1


def count_links(graph: sparse.csr_array, codes: np.ndarray, n_groups: int) -> sparse.csr_array:
    """Count how often a cell of one group has a neighbour in another. The code -1 is no group."""
    edges = sparse.csr_array(
        (np.ones(graph.nnz, dtype=np.int32), graph.indices, graph.indptr), shape=graph.shape
    )
    return pooled(edges, codes, n_groups)


def pooled(counts: sparse.csr_array, codes: np.ndarray, n_groups: int) -> sparse.csr_array:
    rows = np.flatnonzero(codes >= 0).astype(np.int32)
    members = sparse.csr_array(
        (np.ones(len(rows), dtype=np.int32), (rows, codes[rows].astype(np.int32))),
        shape=(len(codes), n_groups),
    )
    return (members.T.tocsr() @ (counts @ members)).astype(np.float64)


def _quarters(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Halve each group along its two main axes on the map. Group `g` gets the codes `4g + 0..3`."""
    codes = np.full(len(groups), -1)
    for group, cells in pd.Series(groups).groupby(groups).indices.items():
        if group >= 0:
            centred = points[cells] - points[cells].mean(axis=0)
            along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
            upper = along > np.median(along, axis=0)
            codes[cells] = 4 * group + 2 * upper[:, 0] + upper[:, -1]
    return codes


class Joins(NamedTuple):
    #: For each pair of groups.
    links: sparse.csr_array
    #: The links between them, over those across the smaller one.
    strength: sparse.csr_array
    #: For each group, the links across it.
    widths: np.ndarray


def joins(layout: Layout, groups: np.ndarray) -> tuple[Joins, Joins]:
    """Return how groups are joined in the data, and on the map.

    A share of all links would fall as the cells get more, since a border grows more slowly than
    what it surrounds. A cut through the group is a border too, so this ratio holds its scale.
    """
    sizes, quarters = np.bincount(groups[groups >= 0]), _quarters(layout.points, groups)
    in_data, on_map = (
        _joins(count_links(as_links(neighbors, bool), quarters, 4 * len(sizes)), sizes)
        for neighbors in (layout.data.neighbors, layout.neighbors)
    )
    return in_data, on_map


def _joins(between_quarters: sparse.csr_array, sizes: np.ndarray) -> Joins:
    quarter = np.arange(4 * len(sizes))
    across = [
        both_ways(pooled(between_quarters, halves, 2 * len(sizes))).diagonal(1)[::2]
        for halves in (quarter // 2, quarter // 4 * 2 + quarter % 2)
    ]
    # The weaker cut, since a trajectory is torn across and not along.
    yardstick = np.maximum(np.min(across, axis=0), MIN_YARDSTICK)
    links = both_ways(pooled(between_quarters, quarter // 4, len(sizes)))
    ratio = links.tocoo(copy=True)
    ratio.data /= yardstick[np.where(sizes[ratio.row] < sizes[ratio.col], ratio.row, ratio.col)]
    return Joins(links, ratio.tocsr(), yardstick)


def both_ways(counts: sparse.csr_array) -> sparse.csr_array:
    """Take the geometric mean: outliers point at a cluster that does not point back."""
    return counts.multiply(counts.T).sqrt()


def false_contacts(in_data: Joins, on_map: Joins, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Tell which pairs are drawn touching or bridged, with next to no cells between them."""
    data, drawn, bridge = in_data.strength[a, b], on_map.strength[a, b], on_map.links[a, b]
    weak = (drawn >= TOUCHING) & (data < CONTRAST * drawn)
    weak |= (bridge >= BRIDGE) & (in_data.links[a, b] < CONTRAST * bridge)
    return weak & (data < TOUCHING)
