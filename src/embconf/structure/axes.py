"""Axes along which neighbours vary alike, ranked by how much of them is signal."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embconf import constants
from embconf.runtime import for_rows, kernel, prefetch


@dataclass(frozen=True)
class LocalAxes:
    """Coordinates in which the noise between neighbours is equal in every direction.

    This is the minimum noise fraction transform. Principal components are scaled by their total
    variance instead, so a noisy axis such as sequencing depth can outweigh a cell type's markers.
    """

    coordinates: np.ndarray
    #: For each axis, the share of its variance above that of the noisiest.
    signal: np.ndarray
    inliers: np.ndarray
    #: The sum of outer products of the inliers' coordinates.
    scatter: np.ndarray
    centre: np.ndarray
    directions: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, neighbors: np.ndarray) -> LocalAxes:
        n_cells = len(values)
        offsets = values - mean_over(neighbors, values)
        remoteness = np.einsum("ij,ij->i", offsets, offsets)
        usual = np.quantile(remoteness, constants.OUTLYING_QUANTILE)
        inliers = remoteness <= constants.OUTLYING**2 * usual
        centre = values.mean(axis=0, dtype=np.float64, where=inliers[:, None])

        def covariance(points: np.ndarray, origin: np.ndarray | float) -> np.ndarray:
            def of_run(rows: slice) -> np.ndarray:
                centred = points[rows][inliers[rows]].astype(np.float64) - origin
                return centred.T @ centred

            return np.sum(for_rows(of_run, n_cells, size=16384), axis=0) / inliers.sum()

        total = covariance(values, centre)
        noise, directions = np.linalg.eigh(covariance(offsets, 0.0))
        floor = constants.NOISE_RIDGE * noise.mean() + 1e-9 * np.trace(total) or 1.0
        whiten = directions / np.sqrt(noise.clip(min=0) + floor)
        variance, rotation = np.linalg.eigh(whiten.T @ total @ whiten)
        variance = variance.clip(min=1e-12)
        # An axis without variance, such as a constant column, says nothing about the noise.
        noisiest = variance[variance > min(constants.MIN_AXIS_VARIANCE, variance[-1] / 2)].min()
        signal = np.maximum(1 - noisiest / variance, constants.MIN_SIGNAL).astype(np.float32)
        scatter = np.diag(variance * inliers.sum())
        axes = cls(offsets, signal, inliers, scatter, centre, whiten @ rotation)
        for_rows(lambda r: np.copyto(offsets[r], axes.transform(values[r])), n_cells, size=16384)
        return axes

    def transform(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.centre) @ self.directions).clip(-1e6, 1e6)

    def weighted(self, power: float) -> np.ndarray:
        """Return the coordinates with noisy axes shrunk; the more so, the higher `power`."""
        weights, points = self.signal**power, np.empty_like(self.coordinates)
        for_rows(
            lambda rows: np.multiply(self.coordinates[rows], weights, out=points[rows]),
            len(points),
            size=16384,
        )
        return points


def mean_over(neighbors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Average the rows of `values` over each cell's neighbours."""
    out = np.empty(values.shape, dtype=np.float32)
    neighbors = np.ascontiguousarray(neighbors)
    for_rows(lambda rows: _mean_over(neighbors[rows], values, out[rows]), len(values))
    return out


@kernel
def _mean_over(neighbors: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    share = np.float32(1 / neighbors.shape[1])
    for i in range(len(neighbors)):
        for column in range(values.shape[1]):
            out[i, column] = 0
        ahead = min(i + 1, len(neighbors) - 1)
        for slot in range(neighbors.shape[1]):
            prefetch(values, neighbors[ahead, slot], 1)
            j = neighbors[i, slot]
            for column in range(values.shape[1]):
                out[i, column] += share * values[j, column]
