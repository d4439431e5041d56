"""Which cells a better map should draw together. It reads no labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embconf.arrays.matrix import dense
from embconf.cells.npr import shared_neighbors
from embconf.constants import K
from embconf.core import Reference
from embconf.maps import optimisers
from embconf.neighbors import Neighbors, search
from embconf.structure.axes import LocalAxes, mean_over

#: t-SNE's perplexity among the learnt neighbours, and among those of the data.
_N_LEARNT, _PERPLEXITY, _PLAIN_PERPLEXITY = 90, 70, 15
#: The noise is that between a cell and this many neighbours, and smoothing takes as many.
_N_CLOSEST, _SMOOTHING = 8, 0.3
#: This share of the cells lie nearest the centre, within these shares of the median distance.
_INNERMOST, _FILLED_TO_HOLLOW = 0.02, (0.35, 0.55)
#: The two learnt metrics, and the data's own.
_SHARES = (2, 1, 1.8)
#: A neighbour in the data counts fully if it has this share of so many learnt ones in common.
_IN_COMMON, _N_COMPARED = 0.3, 40
#: Links with less of a cell's weight cost time, and hardly pull.
_MIN_WEIGHT = 0.002


@dataclass(frozen=True)
class Affinities:
    """Neighbours in the data, and by two metrics in which its noise counts for less.

    The errors of the three differ, so their blend has fewer than any.
    """

    values: np.ndarray
    plain: Neighbors
    learnt: tuple[Neighbors, ...]

    @classmethod
    def of(cls, reference: Reference) -> Affinities:
        values, k = dense(reference.narrow.values), min(_N_LEARNT, len(reference) - 1)

        def nearest(points: np.ndarray, k: int) -> Neighbors:
            return search(np.ascontiguousarray(points, np.float32), k, seed=reference.seed)

        closest = reference.narrow.neighbors.indices[:, :_N_CLOSEST]
        whitened = LocalAxes.of(values, closest).weighted(0.5)
        closest = nearest(whitened, _N_CLOSEST).indices
        smoothed = whitened + _SMOOTHING * mean_over(closest, whitened)
        # Better neighbours tell the noise better.
        again = LocalAxes.of(values, closest)
        hollow = _hollowness(again)
        metrics = _shortened(again.weighted(1), 0.5 * hollow), _shortened(smoothed, 0.75 * hollow)
        return cls(values, reference.neighbors, tuple(nearest(points, k) for points in metrics))

    def among(self, kept: np.ndarray) -> Affinities:
        def left(near: Neighbors) -> Neighbors:
            return near.among(kept, int(near.indices.shape[1] * kept.mean()))

        return Affinities(self.values[kept], left(self.plain), tuple(map(left, self.learnt)))

    def for_tsne(self) -> sparse.csr_matrix:
        perplexity = _PERPLEXITY * self.learnt[0].indices.shape[1] / _N_LEARNT
        parts = [optimisers.tsne_affinities(near, perplexity) for near in self.learnt]
        plain = optimisers.tsne_affinities(self.plain.first(K), _PLAIN_PERPLEXITY)
        blend = _blend([*parts, plain.multiply(self._confirmed())])
        blend.data[blend.data < _MIN_WEIGHT] = 0
        blend.eliminate_zeros()
        return blend

    def for_umap(self) -> sparse.csr_matrix:
        parts = [optimisers.umap_graph(near.first(K)) for near in self.learnt]
        confirmed = self._confirmed()
        plain = optimisers.umap_graph(self.plain.first(K))
        return _blend([*parts, plain.multiply(confirmed.maximum(confirmed.T))])

    def _confirmed(self) -> sparse.csr_matrix:
        """Return, from 0 to 1, how far the learnt metric bears out each link of the data."""
        plain, learnt = self.plain.first(K), self.learnt[0].indices[:, :_N_COMPARED].copy()
        common = np.transpose([shared_neighbors(learnt, learnt[ends]) for ends in plain.indices.T])
        weights = Neighbors(plain.indices, np.minimum(common / _IN_COMMON, 1))
        return weights.to_graph(np.arange(len(learnt)), len(learnt))


def _shortened(points: np.ndarray, power: float) -> np.ndarray:
    """Depth and cell size mostly change a cell's distance from the centre."""
    return points / (np.linalg.norm(points, axis=1, keepdims=True) ** power + 1e-9)


def _hollowness(axes: LocalAxes) -> float:
    """Return 1 if no cells lie near the centre, and 0 where shortening would make a ring."""
    radii = np.linalg.norm(axes.weighted(4), axis=1)  # Noise would keep any cell off the centre.
    innermost, median = np.quantile(radii, (_INNERMOST, 0.5))
    return float(np.interp(innermost / (median or 1), _FILLED_TO_HOLLOW, (0, 1)))


def _blend(parts: list[sparse.csr_matrix]) -> sparse.csr_matrix:
    weighted = (part * (share / sum(_SHARES)) for part, share in zip(parts, _SHARES, strict=True))
    return sparse.csr_matrix(sum(weighted))
