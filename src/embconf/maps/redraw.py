"""Drawing a map from blended affinities, held to the data's overall arrangement."""

from __future__ import annotations

from operator import methodcaller

import numpy as np
from scipy import sparse
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from embconf.arrays.pca import principal_components
from embconf.maps import optimisers
from embconf.maps.affinities import Affinities
from embconf.maps.sampling import sample_cells
from embconf.runtime import for_rows, thread_map

TECHNIQUES = ("tsne", "umap")
#: The affinities take some 10 kB a cell.
MAX_CELLS = 3_000_000
_N_ANCHORS, _N_SAMPLED = 100, 10_000
#: Each round takes the map this share of the way to the anchors, but for the last tenth.
_PULL, _HELD_UNTIL = 0.15, 0.9
#: Steps along the affinities. They leave of a pull only what moves whole regions.
_N_SMOOTHINGS = 4


def draw_better(affinities: Affinities, technique: str, seed: int) -> np.ndarray:
    graph = affinities.for_tsne() if technique == "tsne" else affinities.for_umap()
    both_ways = sparse.csr_array(graph + graph.T, dtype=np.float32)
    walk = sparse.diags_array(1 / both_ways.sum(axis=1)) @ both_ways
    parts = for_rows(walk.__getitem__, walk.shape[0], size=16384)
    del both_ways, walk

    def smoothed(points: np.ndarray) -> np.ndarray:
        points = points.astype(np.float32)
        for _ in range(_N_SMOOTHINGS):
            points = np.vstack(thread_map(methodcaller("dot", points), parts))
        return points

    anchors = smoothed(_anchors(affinities.values, seed))
    anchors = (anchors - anchors.mean(axis=0)) / (anchors.std(axis=0).mean() or 1)
    if technique == "umap":
        start = anchors + np.random.default_rng(seed).normal(0, 0.01, anchors.shape)
        return optimisers.umap_layout(graph, affinities.values, start.astype(np.float32), seed)

    def held(points: np.ndarray, done: float) -> np.ndarray:
        if done > _HELD_UNTIL:
            return points
        return points + _PULL * smoothed(anchors * (points.std() / (anchors.std() or 1)) - points)

    return optimisers.tsne_layout(graph, anchors, seed, guide=held, step="drawing the map")


def _anchors(values: np.ndarray, seed: int) -> np.ndarray:
    """Return each cell's region's place in the plane that best keeps the regions' distances."""
    from sklearn.cluster import KMeans
    from sklearn.manifold import smacof

    sample = values[sample_cells(len(values), _N_SAMPLED, seed)].astype(np.float64)
    n_regions = min(_N_ANCHORS, len(np.unique(sample, axis=0)) // 5)
    if n_regions < 3:
        return np.zeros((len(values), 2))
    with threadpool_limits(1, user_api="openmp"):  # Its sums depend on the number of threads.
        regions = KMeans(n_regions, n_init=1, max_iter=10, random_state=seed).fit(sample)
        of_cell = regions.predict(values.astype(np.float64))
    centres = regions.cluster_centers_
    start = principal_components(centres.astype(np.float32), 2).astype(np.float64)
    start = np.pad(start, [(0, 0), (0, 2 - start.shape[1])])
    return smacof(cdist(centres, centres), init=start, n_init=1, max_iter=100)[0][of_cell]


def turned_like(points: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Turn or mirror a map to lie as another does, whose rows may be NaN. Its scale stays."""
    both = ~np.isnan(other).any(axis=1)
    own, theirs = points[both] - points[both].mean(axis=0), other[both] - other[both].mean(axis=0)
    return (points @ orthogonal_procrustes(own, theirs)[0]).astype(np.float32)
