"""The parts of an island: its populations, and the two ends of each bridge."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.arrays.order import content_order
from embconf.groups.gaps import Borders
from embconf.groups.islands import by_size
from embconf.groups.layout import Data, Layout
from embconf.groups.link_strength import BRIDGE, TOUCHING, Joins, false_contacts, joins, pooled
from embconf.groups.members import pieces_of
from embconf.groups.populations import find_populations
from embconf.neighbors.label_shares import commonest_label
from embconf.structure.louvain import Graph, louvain

_RESOLUTION = 1.0
#: A bridge has under this share of the width of the narrower lobe.
_NARROW = 0.3
#: Patches that only border each other on the map have a strength of about 1.
_OVERLAID = 5


class Patches(NamedTuple):
    """Each cell's cluster in the data, and the population that gaps in the data make of those."""

    patches: np.ndarray
    populations: np.ndarray

    @classmethod
    def of(cls, data: Data) -> Patches:
        order = content_order(data.values)
        rank = np.argsort(order)
        graph = Graph.of(rank[data.neighbors[order]])
        patches = louvain(graph, _RESOLUTION, np.random.default_rng(0))[rank].astype(np.intp)
        patches = by_size(data.values, patches, np.zeros_like(patches))[0]
        return cls(patches, find_populations(data, patches).main[patches])


def find_parts(layout: Layout, found: Patches) -> np.ndarray:
    """Return each cell's part as a code. Fragments count to the part around them."""
    islands = layout.islands
    patches, _ = by_size(layout.points, pieces_of(found.patches, islands), islands)
    kinds = np.zeros(patches.max() + 2, dtype=np.int64)
    if patches.max() > 0:
        kinds[patches] = found.populations
        kinds[:-1] = _kinds(layout, patches, kinds[:-1])
    parts, owners = by_size(
        layout.points, np.where(patches >= 0, kinds[patches] * len(islands) + islands, -1), islands
    )
    largest = len(owners) + np.arange(islands.max() + 1)
    largest[owners[::-1]] = np.arange(len(owners))[::-1]
    if len(loose := np.flatnonzero(parts < 0)):
        around = commonest_label(parts, layout.data.neighbors[loose])
        at_home = np.append(owners, -1)[around] == islands[loose]
        parts[loose] = np.where(at_home, around, largest[islands[loose]])
    return parts


def _kinds(layout: Layout, patches: np.ndarray, populations: np.ndarray) -> np.ndarray:
    """Number the patches alike that are of one population, and of one lobe on the map."""
    in_data, on_map = joins(layout, patches)
    kinds = pd.factorize(populations * len(populations) + _lobes(on_map))[0]
    a, b = sparse.triu(on_map.links, 1).nonzero()
    if len(a) == 0:
        return kinds
    # Two branches are joined at their root, which would hide it where their tips touch.
    joined = pooled(in_data.links, kinds, len(kinds))[kinds[a], kinds[b]] >= BRIDGE
    suspect = false_contacts(in_data, on_map, a, b) & (joined | (kinds[a] == kinds[b]))
    suspect &= ~_joined_through_overlaid(in_data, on_map)[a, b]
    if suspect.any():
        borders = Borders(layout.data, patches)
        for pair in np.column_stack([a, b])[suspect]:
            if not borders.between(*pair).is_bridged:
                kinds[pair] = -1 - pair
    return pd.factorize(kinds)[0]


def _joined_through_overlaid(in_data: Joins, on_map: Joins) -> sparse.csr_array:
    """Patches of one type that are drawn over each other all touch what any of them leads to."""
    joined = in_data.strength >= TOUCHING
    through = joined.multiply(on_map.strength >= _OVERLAID) @ joined
    return sparse.csr_array(through + through.T)


def _lobes(on_map: Joins) -> np.ndarray:
    """Join patches, the most linked first, unless only a bridge leads from one lobe to another."""
    lobes, widths = np.arange(len(on_map.widths)), on_map.widths.copy()
    links = sparse.triu(on_map.links, 1).tocoo()
    for link in np.argsort(-links.data, kind="stable"):
        a, b = lobes[links.row[link]], lobes[links.col[link]]
        if a != b and links.data[link] >= _NARROW * min(widths[a], widths[b]):
            lobes[lobes == b], widths[a] = a, max(widths[a], widths[b])
    return lobes
