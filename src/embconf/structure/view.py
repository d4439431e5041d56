"""The data's structure under one metric."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from embconf import constants
from embconf.neighbors import Neighbors, pair_distances, search_for
from embconf.neighbors.refine import refine
from embconf.runtime import kernel, thread_map
from embconf.structure.axes import LocalAxes
from embconf.structure.partitions import Partition, partitions


@dataclass(frozen=True)
class Discriminant:
    """Linear discriminants of a partition's clusters.

    They place a cell by all the cells of a cluster, where the graph knows only 15 of them.
    """

    weights: np.ndarray
    bias: np.ndarray
    #: Squared Mahalanobis distances between the clusters' centres.
    separation: np.ndarray

    @classmethod
    def of(cls, axes: LocalAxes, clusters: np.ndarray) -> Discriminant:
        sizes = np.bincount(clusters, weights=axes.inliers).clip(min=1e-9)
        sums = np.zeros((len(sizes), axes.coordinates.shape[1]))
        _add_by_cluster(axes.coordinates, clusters, axes.inliers, sums)
        centres = sums / sizes[:, None]
        within = (axes.scatter - sums.T @ centres) / sizes.sum()
        within += np.eye(len(within)) * (
            constants.DISCRIMINANT_RIDGE * max(np.trace(within) / len(within), 1)
        )
        weights = np.linalg.solve(within, centres.T)
        products = centres @ weights
        lengths = np.diag(products)
        separation = (lengths[:, None] + lengths - 2 * products).clip(min=0)
        bias = np.log(sizes) - lengths / 2
        return cls(*(part.astype(np.float32) for part in (weights, bias, separation)))


@dataclass(frozen=True)
class View:
    axes: LocalAxes
    neighbors: Neighbors
    partitions: list[Partition]
    discriminants: list[Discriminant]

    @classmethod
    def of(
        cls, values: np.ndarray, known: np.ndarray, order: np.ndarray | None, *, fixed: bool
    ) -> View:
        """Find the structure of `values`. Unless `fixed`, nearer than the `known` are sought."""
        nearest = known[:, : constants.GRAPH_NEIGHBORS]
        axes = LocalAxes.of(values, nearest)
        points = axes.weighted(constants.GRAPH_SIGNAL_POWER)
        if fixed:
            neighbors = Neighbors(nearest, pair_distances(points, nearest))
        else:
            neighbors = refine(points, known, constants.GRAPH_NEIGHBORS)
        del points
        found = partitions(neighbors.indices, order)
        fitted = thread_map(lambda partition: Discriminant.of(axes, partition.clusters), found)
        return cls(axes, neighbors, found, fitted)

    def joined(self, cells: np.ndarray) -> View:
        """Append new cells. Nothing is fitted to them, and no old cell has them as a neighbour."""
        coordinates = np.vstack([self.axes.coordinates, self.axes.transform(cells)], dtype="f4")
        axes = replace(self.axes, coordinates=coordinates)
        old, new = np.split(axes.weighted(constants.GRAPH_SIGNAL_POWER), [len(self.axes.inliers)])
        near = search_for(new, old, constants.GRAPH_NEIGHBORS)
        found = [partition.joined(near.indices) for partition in self.partitions]
        return View(axes, self.neighbors.then(near), found, self.discriminants)


@kernel
def _add_by_cluster(
    values: np.ndarray, clusters: np.ndarray, counted: np.ndarray, sums: np.ndarray
) -> None:
    for i in range(len(values)):
        if counted[i]:
            cluster = clusters[i]
            for column in range(values.shape[1]):
                sums[cluster, column] += values[i, column]
