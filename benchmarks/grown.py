"""Large inputs, grown from real sets."""

from __future__ import annotations

import anndata as ad
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from benchmarks import datasets
from benchmarks.datasets import LABEL

#: Each is a tissue of the grown atlas, with its share of the cells: 57 types of uneven size.
TISSUES = {"pbmc_kang": 0.4, "tasic2018_pca50": 0.35, "baron_mouse": 0.15, "cbmc_citeseq": 0.1}


def grown(n_cells: int, seed: int = 0) -> ad.AnnData:
    """Return an atlas with 50 PCs, labels and a map, and no `X`.

    A new cell lies between a real one and one of its neighbours, plus noise as large as the
    neighbours' differences. On the map it lies between the two as well: a real t-SNE of a
    million cells would take hours.
    """
    rng, parts = np.random.default_rng(seed), []
    counts = rng.multinomial(n_cells, list(TISSUES.values()))
    for number, (name, count) in enumerate(zip(TISSUES, counts, strict=True)):
        real = datasets.prepared(name)
        pcs, tsne = real.obsm["source"], real.obsm["X_tsne"]
        pcs = pcs / pcs.std()
        neighbors = NearestNeighbors(n_neighbors=10).fit(pcs).kneighbors()[1]
        first = rng.integers(real.n_obs, size=count)
        second = neighbors[first, rng.integers(10, size=count)]
        along = rng.random((count, 1), dtype=np.float32) / 2
        noise = (pcs - pcs[neighbors].mean(axis=1)).std(axis=0)
        data = pcs[first] + along * (pcs[second] - pcs[first]) + rng.normal(0, 1, 50).astype("f4")
        data += noise * rng.standard_normal((count, 50), dtype=np.float32)
        points = tsne[first] + along * (tsne[second] - tsne[first]) / 4
        points = points / np.ptp(tsne) + rng.normal(0, 0.003, (count, 2)) + divmod(number, 2)
        parts.append((data, points, f"{name} " + real.obs[LABEL].to_numpy(str)[first]))
    order = rng.permutation(n_cells)
    data, points, labels = (np.concatenate(part)[order] for part in zip(*parts, strict=True))
    return _as_atlas(data, points, labels, rng)


def noisy(n_cells: int, name: str = "pbmc_kang", seed: int = 0) -> ad.AnnData:
    """Draw real cells with replacement, and add noise at 0.6 of the PCs' overall deviation.

    The noise fills every dimension, which is the hard case for a neighbour search. Each cell lies
    beside its original on the real map.
    """
    rng = np.random.default_rng(seed)
    real = datasets.large(name) if name in datasets.LARGE else datasets.prepared(name)
    pcs, drawn = real.obsm["source"], real.obsm["X_umap"]
    cells = rng.integers(real.n_obs, size=n_cells)
    data = pcs[cells] + 0.6 * pcs.std() * rng.standard_normal((n_cells, pcs.shape[1]), np.float32)
    points = drawn[cells] + rng.normal(0, 0.003 * np.ptp(drawn), (n_cells, 2))
    return _as_atlas(data, points, real.obs[LABEL].to_numpy(str)[cells], rng)


def _as_atlas(
    data: np.ndarray, points: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> ad.AnnData:
    barcodes = np.frombuffer(b"ACGT", "S1")[rng.integers(4, size=(len(data), 24))].view("S24")
    obs = pd.DataFrame({LABEL: pd.Categorical(labels)}, index=barcodes.ravel().astype(str))
    return ad.AnnData(obs=obs, obsm={"X_pca": data, "X_tsne": points.astype(np.float32)})


def with_genes(adata: ad.AnnData, n_genes: int, density: float) -> ad.AnnData:
    """Add sparse log counts that follow the PCs, with a few common genes and many rare ones."""
    rng = np.random.default_rng(0)
    loadings = rng.normal(0, 0.1, (50, n_genes)).astype(np.float32)
    level, parts = rng.normal(0, 1.5, n_genes).astype(np.float32), []
    for start in range(0, adata.n_obs, 2000):
        rates = np.exp(adata.obsm["X_pca"][start : start + 2000] @ loadings + level)
        rates *= 1.25 * density / rates.mean(axis=1, keepdims=True)
        parts.append(sparse.csr_matrix(np.log1p(rng.poisson(rates), dtype=np.float32)))
    return ad.AnnData(sparse.vstack(parts, format="csr"), obs=adata.obs, obsm=dict(adata.obsm))
