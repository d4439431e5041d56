"""Whether a cell and its map neighbours belong to the same clusters of the data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from embconf.runtime import kernel, prefetch
from embconf.structure.partitions import MAX_CLUSTERS, Partition, add_membership


class Agreement(NamedTuple):
    """For each cell of a run, under one partition."""

    #: The chance that it and a map neighbour are of one cluster.
    chance: np.ndarray
    #: The cosine between its membership and theirs: 1 if it is as mixed as they are.
    likeness: np.ndarray
    #: The expected `cost` of the pair of clusters that it and a map neighbour are of.
    cost: np.ndarray
    #: The same between two cells of its own membership, which no map could avoid.
    own_cost: np.ndarray
    #: The cluster that most of its map neighbours are of.
    host: np.ndarray


def agreement(partition: Partition, rows: slice, on_map: np.ndarray, cost: np.ndarray) -> Agreement:
    walk = partition.walk_clusters, partition.walk_shares
    values, host = _agreement(*walk, rows.start, np.ascontiguousarray(on_map[rows]), cost)
    return Agreement(values[0], values[1], values[2], values[3], host)


@kernel
def _agreement(
    clusters: np.ndarray, shares: np.ndarray, first: int, on_map: np.ndarray, cost: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    out, host = np.empty((4, len(on_map)), np.float32), np.empty(len(on_map), np.uint8)
    mass, met = np.zeros(MAX_CLUSTERS, dtype=np.float32), np.empty(MAX_CLUSTERS + 1, np.uint8)
    weight = np.float32(1 / on_map.shape[1])
    for row in range(len(on_map)):
        i, n_met, ahead = first + row, 0, min(row + 1, len(on_map) - 1)
        for slot in range(on_map.shape[1]):
            prefetch(clusters, on_map[ahead, slot], 1)
            prefetch(shares, on_map[ahead, slot], 1)
            cell = np.uint32(on_map[row, slot])
            n_met = add_membership(clusters, shares, cell, weight, mass, met, n_met)
        chance = own = theirs = expected = unavoidable = 0.0
        for slot in range(clusters.shape[1]):
            cluster, share = clusters[i, slot], shares[i, slot]
            chance += share * mass[cluster]
            own += share * share
            for other in range(clusters.shape[1]):
                unavoidable += share * shares[i, other] * cost[cluster, clusters[i, other]]
            for other in range(n_met):
                expected += share * mass[met[other]] * cost[cluster, met[other]]
        host[row] = met[0]
        for other in range(n_met):
            theirs += mass[met[other]] ** 2
            host[row] = met[other] if mass[met[other]] > mass[host[row]] else host[row]
        for other in range(n_met):
            mass[met[other]] = 0
        out[0, row], out[1, row], out[2, row] = chance, chance / np.sqrt(own * theirs), expected
        out[3, row] = unavoidable
    return out, host
