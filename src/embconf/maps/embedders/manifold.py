"""The non-linear techniques that scikit-learn and umap-learn provide."""

from __future__ import annotations

import warnings

import numpy as np
from scipy.sparse import SparseEfficiencyWarning
from threadpoolctl import threadpool_limits

from embconf.neighbors import search
from embconf.runtime import n_threads


def isomap(data: np.ndarray, n_components: int, seed: int, *, n_neighbors: int = 10) -> np.ndarray:
    from sklearn.manifold import Isomap

    with warnings.catch_warnings():
        # scikit-learn raises this against itself when it joins the parts of a graph.
        warnings.simplefilter("ignore", SparseEfficiencyWarning)
        return Isomap(n_neighbors=n_neighbors, n_components=n_components).fit_transform(
            data.astype(np.float64)
        )


def lle(
    data: np.ndarray, n_components: int, seed: int, *, n_neighbors: int = 10, reg: float = 1e-3
) -> np.ndarray:
    from sklearn.manifold import LocallyLinearEmbedding

    # ARPACK fails on the singular matrix that separate cell types give.
    return LocallyLinearEmbedding(
        n_neighbors=n_neighbors, n_components=n_components, reg=reg, eigen_solver="dense"
    ).fit_transform(data.astype(np.float64))


def laplacian_eigenmaps(
    data: np.ndarray, n_components: int, seed: int, *, n_neighbors: int = 15
) -> np.ndarray:
    from sklearn.manifold import SpectralEmbedding

    embedder = SpectralEmbedding(n_components, n_neighbors=n_neighbors, random_state=seed)
    return embedder.fit_transform(data)


def tsne(
    data: np.ndarray,
    n_components: int,
    seed: int,
    *,
    perplexity: float = 30,
    early_exaggeration: float = 12,
    learning_rate: float | str = "auto",
    max_iter: int = 1000,
    init: str = "pca",
) -> np.ndarray:
    from sklearn.manifold import TSNE

    embedder = TSNE(
        n_components,
        perplexity=perplexity,
        early_exaggeration=early_exaggeration,
        learning_rate=learning_rate,
        max_iter=max_iter,
        init=init,
        random_state=seed,
    )
    with threadpool_limits(n_threads(), user_api="openmp"):
        return embedder.fit_transform(data)


def umap(
    data: np.ndarray,
    n_components: int,
    seed: int,
    *,
    n_neighbors: int = 15,
    min_dist: float = 0.5,
    spread: float = 1.0,
    n_epochs: int | None = None,
    init: str = "spectral",
) -> np.ndarray:
    """Lay out with scanpy's defaults, from our search, which spares compiling its own."""
    from umap import UMAP

    embedder = UMAP(
        n_components=n_components,
        n_neighbors=n_neighbors,
        min_dist=min_dist,
        spread=spread,
        n_epochs=n_epochs,
        init=init,
        precomputed_knn=search(data, n_neighbors - 1, seed=seed).with_own(),
        random_state=seed,
        n_jobs=1,
        compatibility_layout=True,  # The layout that scanpy gives.
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "precomputed_knn.2.")  # No new cells will be placed.
        return embedder.fit_transform(data)
