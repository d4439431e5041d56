"""Maps from neighbours that are already known, by openTSNE and umap-learn."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from embconf.neighbors import Neighbors
from embconf.runtime import n_threads, numba_threads, progress

#: With a learning rate that grows with the cells, t-SNE settles in a third of the usual steps.
_EARLY_STEPS, _LATE_STEPS, _STEPS_A_ROUND = 80, 240, 8
#: From here up, interpolating the repulsion on a grid is faster than a tree.
_CELLS_FOR_GRID = 20_000
#: With fewer, openTSNE's threads mostly wait for each other, above all on a busy machine.
_CELLS_A_THREAD = 1000


def tsne_affinities(neighbors: Neighbors, perplexity: float) -> sparse.csr_matrix:
    """Return how each cell shares out a weight of 1 among its neighbours."""
    from openTSNE.affinity import joint_probabilities_nn

    # Its search for each cell's bandwidth starts at 1.
    distances = neighbors.distances / (neighbors.distances.mean() or 1)
    return joint_probabilities_nn(
        neighbors.indices.copy(),
        distances,
        [min(perplexity, 0.99 * distances.shape[1])],
        symmetrize=False,
        normalization="point-wise",
        n_jobs=n_threads(),
    )


def tsne_layout(
    affinities: sparse.csr_matrix,
    start: np.ndarray,
    seed: int,
    *,
    early_exaggeration: float = 12,
    guide: Callable[[np.ndarray, float], np.ndarray] | None = None,
    step: str | None = None,
) -> np.ndarray:
    """Optimise a t-SNE. Every few steps, `guide` may move the map; it is told the share done."""
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PrecomputedAffinities

    jitter = np.random.default_rng(seed).normal(0, 1e-4, start.shape)
    on_grid = len(start) >= _CELLS_FOR_GRID and start.shape[1] == 2
    points = TSNEEmbedding(
        1e-2 * start / (start.std() or 1) + jitter,
        PrecomputedAffinities(affinities + affinities.T),
        negative_gradient_method="fft" if on_grid else "bh",
        theta=0.8,
        n_jobs=min(n_threads(), 1 + len(start) // _CELLS_A_THREAD),
    )
    n_steps = _EARLY_STEPS + _LATE_STEPS
    for done in progress(range(0, n_steps, _STEPS_A_ROUND), step):
        exaggeration = early_exaggeration if done < _EARLY_STEPS else 1
        points.optimize(_STEPS_A_ROUND, exaggeration=exaggeration, inplace=True)
        if guide is not None:
            points[:] = guide(np.asarray(points), (done + _STEPS_A_ROUND) / n_steps)
    return np.array(points, dtype=np.float32)


def umap_graph(neighbors: Neighbors) -> sparse.csr_matrix:
    from umap.umap_ import fuzzy_simplicial_set  # Slow to import.

    indices, distances = neighbors.with_own()
    with numba_threads(n_threads()):
        graph = fuzzy_simplicial_set(
            indices, indices.shape[1], None, "euclidean", knn_indices=indices, knn_dists=distances
        )[0]
    return graph.tocsr()


def umap_layout(
    graph: sparse.csr_matrix,
    data: np.ndarray,
    start: Any,
    seed: int,
    n_components: int = 2,
    *,
    min_dist: float = 0.5,
    spread: float = 1.0,
    a: float | None = None,
    b: float | None = None,
) -> np.ndarray:
    """Optimise a UMAP by Adam, which takes a third of the time of the original steps."""
    from umap.umap_ import find_ab_params, simplicial_set_embedding

    if a is None or b is None:
        a, b = find_ab_params(spread, min_dist)
    # Its result depends on the number of threads.
    with numba_threads(1):
        return simplicial_set_embedding(
            data,
            graph,
            n_components=n_components,
            initial_alpha=1.0,
            a=a,
            b=b,
            gamma=1.0,
            negative_sample_rate=5,
            n_epochs=None,
            init=start,
            random_state=np.random.RandomState(seed),
            metric="euclidean",
            metric_kwds={},
            densmap=False,
            densmap_kwds={},
            output_dens=False,
            optimizer="adam",
        )[0]
