"""Several clusterings of one graph, with soft borders."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embconf import constants
from embconf.neighbors.search import MAX_EXACT_CELLS
from embconf.runtime import kernel, prefetch, thread_map
from embconf.structure.louvain import Graph, Level, louvain

#: Smaller clusters are pooled into the last, so that work per cell stays bounded.
MAX_CLUSTERS = 256
_AHEAD = 24


@dataclass(frozen=True)
class Partition:
    """A clustering, and the few clusters in which a two-step walk from each cell mostly ends."""

    resolution: float
    clusters: np.ndarray
    walk_clusters: np.ndarray
    walk_shares: np.ndarray

    def joined(self, neighbors: np.ndarray) -> Partition:
        """Append new cells, whose walks start at their `neighbors` among the old."""
        n_cells, k = neighbors.shape
        steps = Graph(
            np.arange(0, n_cells * k + 1, k, dtype=np.uint64),
            neighbors.ravel().astype(np.uint32),
            np.ones(n_cells * k, dtype=np.float32),
        )
        old = self.walk_clusters, self.walk_shares
        new = _step(*steps, *old, constants.CLUSTERS_PER_CELL)
        walks = (np.vstack(parts) for parts in zip(old, new, strict=True))
        return Partition(self.resolution, np.append(self.clusters, new[0][:, 0]), *walks)


def partitions(neighbors: np.ndarray, order: np.ndarray | None = None) -> list[Partition]:
    """Cluster the graph of `neighbors`, as if the cells came in `order` where that is given."""
    if order is not None:
        rank = np.argsort(order)
        found = partitions(rank[neighbors[order]])
        return [
            Partition(p.resolution, p.clusters[rank], p.walk_clusters[rank], p.walk_shares[rank])
            for p in found
        ]
    graph = Graph.of(neighbors)
    n_rounds = int(
        np.clip(constants.CELLS_FOR_ONE_ROUND // len(neighbors), 1, constants.MAX_ROUNDS)
    )

    # In a large graph the resolution hardly touches the first level, which costs the most.
    shared = len(neighbors) > MAX_EXACT_CELLS
    first = Level.of(graph, 1.0, np.random.default_rng(0)) if shared else None

    def partition(task: tuple[int, float]) -> Partition:
        seed, resolution = task
        found = louvain(graph, resolution, np.random.default_rng(seed), first)
        by_size = np.argsort(np.argsort(-np.bincount(found), kind="stable"))
        clusters = np.minimum(by_size, MAX_CLUSTERS - 1).astype(np.uint8)[found]
        walk = clusters[:, None], np.ones((len(clusters), 1), dtype=np.float32)
        for _ in range(2):
            walk = _step(*graph, *walk, constants.CLUSTERS_PER_CELL)
        return Partition(resolution, clusters, *walk)

    return thread_map(partition, list(enumerate(constants.RESOLUTIONS * n_rounds)), "clustering")


@kernel
def _step(
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray,
    shares: np.ndarray,
    n_kept: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Average memberships over the graph, and keep each cell's largest, in falling order."""
    new_clusters = np.zeros((len(starts) - 1, n_kept), dtype=np.uint8)
    new_shares = np.zeros((len(starts) - 1, n_kept), dtype=np.float32)
    mass, met = np.zeros(MAX_CLUSTERS, dtype=np.float32), np.empty(MAX_CLUSTERS + 1, np.uint8)
    for i in range(len(starts) - 1):
        n_met = 0
        for at in range(starts[i], starts[i + 1]):
            ahead = targets[min(int(np.int64(at)) + _AHEAD, len(targets) - 1)]
            prefetch(clusters, ahead, 1)
            prefetch(shares, ahead, 1)
            n_met = add_membership(clusters, shares, targets[at], weights[at], mass, met, n_met)
        kept = np.float32(0)
        for slot in range(min(n_met, n_kept)):
            largest = met[0]
            for other in range(1, n_met):
                largest = met[other] if mass[met[other]] > mass[largest] else largest
            new_clusters[i, slot], new_shares[i, slot] = largest, mass[largest]
            kept += mass[largest]
            mass[largest] = 0
        for slot in range(n_kept):
            new_shares[i, slot] /= kept
        for other in range(n_met):
            mass[met[other]] = 0
    return new_clusters, new_shares


@kernel
def add_membership(
    clusters: np.ndarray,
    shares: np.ndarray,
    cell: int,
    weight: float,
    mass: np.ndarray,
    met: np.ndarray,
    n_met: int,
) -> int:
    """Add a cell's membership to `mass`, and list in `met` the clusters that are new to it."""
    for slot in range(clusters.shape[1]):
        if shares[cell, slot] > 0:
            cluster = clusters[cell, slot]
            met[n_met] = cluster
            n_met += mass[cluster] == 0
            mass[cluster] += weight * shares[cell, slot]
    return n_met
