"""Louvain clustering. The fast libraries that offer it are under the GPL."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from embconf import constants
from embconf.neighbors.links import as_links
from embconf.runtime import kernel, prefetch

#: Nodes are shuffled within runs of this many, which keeps each sweep in the processor's cache.
_SHUFFLED_RUN = 16384


class Graph(NamedTuple):
    """An undirected weighted graph, as the parts of a CSR matrix."""

    starts: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, neighbors: np.ndarray) -> Graph:
        """Join each cell to its neighbours, and twice as strongly where that is mutual."""
        directed = as_links(np.sort(neighbors), np.uint8)
        both = directed + directed.T
        targets = both.indices.astype(np.int32, copy=False).view(np.uint32)
        return cls(both.indptr.astype(np.uint64), targets, both.data.astype(np.float32))


class Level(NamedTuple):
    """The small clusters that moving single nodes makes, and the graph whose nodes they are."""

    order: np.ndarray
    clusters: np.ndarray
    #: `None` if no two nodes were joined.
    coarse: Graph | None

    @classmethod
    def of(cls, graph: Graph, resolution: float, rng: np.random.Generator) -> Level:
        n_nodes = len(graph.starts) - 1
        runs = range(0, n_nodes, _SHUFFLED_RUN)
        order = np.concatenate([s + rng.permutation(min(_SHUFFLED_RUN, n_nodes - s)) for s in runs])
        clusters = np.arange(n_nodes, dtype=np.uint32)
        n_clusters = _move_nodes(*graph, clusters, order, resolution, constants.SWEEPS)
        if n_clusters == n_nodes:
            return cls(order, clusters, None)
        members = np.argsort(clusters, kind="stable")
        return cls(order, clusters, Graph(*_merge(*graph, clusters, members, n_clusters)))


def louvain(
    graph: Graph, resolution: float, rng: np.random.Generator, first: Level | None = None
) -> np.ndarray:
    """Return each node's cluster, refined at every level on the way back down."""
    order, clusters, coarse = first or Level.of(graph, resolution, rng)
    if coarse is not None:
        clusters = louvain(coarse, resolution, rng)[clusters]
        _move_nodes(*graph, clusters, order, resolution, constants.REFINING_SWEEPS)
    return clusters


@kernel
def _move_nodes(
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray,
    order: np.ndarray,
    resolution: float,
    sweeps: int,
) -> int:
    """Move each node to the cluster that gains the most modularity; renumber, and count them."""
    n_nodes, whole = len(clusters), 0.0
    degree, volume = np.zeros(n_nodes), np.zeros(n_nodes)
    pull, met = np.zeros(n_nodes, dtype=np.float32), np.empty(n_nodes + 1, dtype=np.uint32)
    for i in range(n_nodes):
        for at in range(starts[i], starts[i + 1]):
            degree[i] += weights[at]
        volume[clusters[i]] += degree[i]
        whole += degree[i]
    for _ in range(sweeps):
        n_moved = 0
        for turn, i in enumerate(order):
            ahead = starts[order[min(turn + 4, n_nodes - 1)]]
            prefetch(targets, ahead, 32)
            prefetch(weights, ahead, 32)
            own, foreign = clusters[i], False
            for at in range(starts[i], starts[i + 1]):
                if clusters[targets[at]] != own:
                    foreign = True
                    break
            if not foreign:
                continue
            n_met = 0
            for at in range(starts[i], starts[i + 1]):
                if targets[at] != i:
                    cluster = clusters[targets[at]]
                    met[n_met] = cluster
                    n_met += pull[cluster] == 0
                    pull[cluster] += weights[at]
            volume[own] -= degree[i]
            cost = resolution * degree[i] / whole
            best, best_gain = own, pull[own] - cost * volume[own] + 1e-9
            for slot in range(n_met):
                cluster = met[slot]
                gain = pull[cluster] - cost * volume[cluster]
                if gain > best_gain:
                    best, best_gain = cluster, gain
                pull[cluster] = 0
            volume[best] += degree[i]
            clusters[i] = best
            n_moved += best != own
        if n_moved == 0:
            break
    n_clusters = 0
    met[:] = n_nodes
    for i in range(n_nodes):
        if met[clusters[i]] == n_nodes:
            met[clusters[i]] = n_clusters
            n_clusters += 1
        clusters[i] = met[clusters[i]]
    return n_clusters


@kernel
def _merge(
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray,
    members: np.ndarray,
    n_clusters: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the graph whose nodes are the clusters. `members` lists nodes by cluster."""
    new_starts = np.zeros(n_clusters + 1, dtype=np.uint64)
    new_targets = np.empty(len(targets) + 1, dtype=np.uint32)
    new_weights = np.empty(len(targets), dtype=np.float32)
    pull, n_edges, member = np.zeros(n_clusters), 0, 0
    for cluster in range(n_clusters):
        first_edge = n_edges
        while member < len(members) and clusters[members[member]] == cluster:
            for at in range(starts[members[member]], starts[members[member] + 1]):
                other = clusters[targets[at]]
                new_targets[n_edges] = other
                n_edges += pull[other] == 0
                pull[other] += weights[at]
            member += 1
        for edge in range(first_edge, n_edges):
            new_weights[edge] = pull[new_targets[edge]]
            pull[new_targets[edge]] = 0
        new_starts[cluster + 1] = n_edges
    return new_starts, new_targets[:n_edges], new_weights[:n_edges]
