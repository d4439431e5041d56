"""The main call against other ways to do the job."""

from __future__ import annotations

import time
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from unittest.mock import patch

import anndata as ad
import numpy as np
import scanpy as sc
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import NearestNeighbors

import embconf
from benchmarks import datasets
from benchmarks.speed.measure import atlas, atlas_file, cost, noisy_file, real, real_file
from benchmarks.train_forest import papers_setting, pooled_scores
from embconf.arrays.matrix import as_matrix, dense
from embconf.cells import fields
from embconf.cells.npr import shared_neighbors
from embconf.core import Reference, ScoredMap
from embconf.models.accuracy import detection
from embconf.models.forest.distances import METRICS
from embconf.models.general.features import general_features
from embconf.runtime import resources


def _all_pairs(values: np.ndarray, embedding: np.ndarray) -> None:
    on_map = np.argsort(squareform(pdist(embedding)))[:, 1:21]
    for metric in METRICS:
        distances = squareform(pdist(values, metric))
        distances /= np.nanmax(distances)
        in_data = np.argsort(distances)[:, 1:21]
        profiles = [np.sort(np.take_along_axis(distances, side, 1)) for side in (in_data, on_map)]
        np.abs(profiles[0] - profiles[1])
        if metric == "euclidean":
            [len(np.intersect1d(a, b)) for a, b in zip(in_data, on_map, strict=True)]


def all_pairs() -> None:
    for name in ("baron_mouse", "mnist_test"):
        adata = datasets.normalise(datasets.read(name), None)
        adata.obsm["X_tsne"] = datasets.prepared(name).obsm["X_tsne"]
        peer = cost(partial(_all_pairs, dense(as_matrix(adata.X)), adata.obsm["X_tsne"])).seconds
        for model in ("baron_human", "general"):
            call = partial(embconf.tl.confidence, adata, datasets.LABEL, model=model, use_rep="X")
            ours = cost(call, 5).seconds
            print(f"{name}, {model}: {ours:.2f} s; all pairs {peer:.1f} s; {peer / ours:.0f}x")


def ten_thousand() -> None:
    from zadu import ZADU

    adata = datasets.normalise(datasets.sample(datasets.read("pbmc_kang"), 10_000))
    adata.obsm = {"X_pca": datasets.reduce(adata)}
    tsne = cost(partial(sc.tl.tsne, adata, n_jobs=-1)).seconds
    spec, source = [{"id": "lcmc", "params": {"k": 20}}], adata.obsm["X_pca"]
    peer = cost(
        lambda: ZADU(spec, source, return_local=True).measure(adata.obsm["X_tsne"]), 3
    ).seconds
    ours = cost(partial(embconf.tl.confidence, adata), 5).seconds
    print(f"10,000 cells: {ours:.2f} s; ZADU {peer:.2f} s, {peer / ours:.1f}x")
    print(f"sc.tl.tsne {tsne:.1f} s: {ours / tsne:.1%}")


def reasons() -> None:
    """Time what the reasons add to the results that the default model needs anyway."""
    adata = atlas(10_000)
    whole = cost(partial(embconf.tl.confidence, adata), 5).seconds
    with resources():
        scored = ScoredMap(
            Reference.of(adata.obsm["X_pca"]), adata.obsm["X_tsne"], embconf.models.load("general")
        )
        general_features(scored)
        added = cost(lambda: fields.reason(scored)).seconds
    print(f"reasons: {added:.3f} s of {whole:.2f} s, {added / whole:.1%}")


def _recall(adata: ad.AnnData, found: np.ndarray) -> float:
    """Return the share of scikit-learn's 20 exact neighbours, for the first 2,000 cells."""
    values = adata.obsm["X_pca"]
    exact = NearestNeighbors(n_neighbors=21, algorithm="brute").fit(values)
    expected = exact.kneighbors(values[:2000])[1][:, 1:]
    return float(shared_neighbors(expected, found[:2000].astype(np.int64)).mean())


def _stored_neighbors(adata: ad.AnnData) -> np.ndarray:
    return adata.obsp["confidence_data_neighbors"].indices.reshape(-1, 20)


def large() -> None:
    """The search was designed on noisy `pbmc_kang`, and has never been set by `cbmc_citeseq`."""
    from pynndescent import NNDescent

    embconf.tl.confidence(warm := ad.read_h5ad(noisy_file(50_000)))
    NNDescent(warm.obsm["X_pca"], n_neighbors=30)
    files = {
        "noisy pbmc_kang": partial(noisy_file, 1_000_000),
        "noisy cbmc_citeseq": partial(noisy_file, 1_000_000, "cbmc_citeseq"),
        "grown": partial(atlas_file, 1_000_000),
        "adt_pbmc_hao": partial(real_file, "adt_pbmc_hao"),
    }
    for title, file in files.items():
        adata = ad.read_h5ad(file())
        ours, found = cost(partial(embconf.tl.confidence, adata)), []
        bare = cost(lambda a=adata, f=found: f.append(NNDescent(a.obsm["X_pca"], n_neighbors=30)))
        recalls = (
            _recall(adata, _stored_neighbors(adata)),
            _recall(adata, found.pop().neighbor_graph[0][:, :21]),
        )
        print(
            f"{title}: {ours}, recall {recalls[0]:.1%}; pynndescent {bare.seconds:.1f} s, "
            f"recall {recalls[1]:.1%}; {ours.seconds / bare.seconds:.2f}x",
            flush=True,
        )


def doublings() -> None:
    embconf.tl.confidence(ad.read_h5ad(noisy_file(50_000)))
    before = np.nan
    for n_cells in (1_000_000 // 2**halvings for halvings in range(7, -1, -1)):
        call = partial(embconf.tl.confidence, ad.read_h5ad(noisy_file(n_cells)))
        seconds = cost(call, 3 if n_cells < 300_000 else 1).seconds
        print(f"{n_cells:,} cells: {seconds:.2f} s, {seconds / before:.2f}x", flush=True)
        before = seconds


def approximate() -> None:
    for name in ("breast_mibi_risom", "adt_pbmc_hao"):
        adata = real(name)
        score = partial(embconf.score, adata.obsm["X_pca"], adata.obsm["X_umap"])
        near = score()
        with patch.object(import_module("embconf.neighbors.search"), "MAX_EXACT_CELLS", np.inf):
            exact = score()
        both = (result.data_neighbors.indices.reshape(-1, 20) for result in (exact, near))
        correlation = np.corrcoef(exact.confidence, near.confidence)[0, 1]
        print(f"{name}: recall {shared_neighbors(*both).mean():.1%}; scores {correlation:.3f}")


def forest() -> None:
    """Train on 3,000 cells with our setting and with the paper's; judge on the other studies."""
    names = ("pbmc_kang", "cbmc_citeseq", "spleen_jaitin", "worm_neuron_cao", "pbmc_facs_zheng")
    sets = {name: datasets.prepared(name) for name in names}
    for title, setting in {"ours": nullcontext, "the paper's": papers_setting}.items():
        rows = []
        for name, adata in sets.items():
            cells, start = datasets.sample(adata, 3000), time.process_time()
            with setting():
                model = embconf.tl.train(cells, datasets.LABEL, kind="forest", use_rep="source")
            spent = time.process_time() - start
            found = [pooled_scores([a], model, "source") for n, a in sets.items() if n != name]
            elsewhere = [
                detection(*(f[k][~np.isnan(f["observed"])] for k in ("model", "observed")))
                for f in found
            ]
            elsewhere = np.mean([figures["average_precision"] for figures in elsewhere])
            rows.append([spent, model.accuracy["average_precision"], elsewhere])
        print(f"{title}: processor seconds, AP within, AP elsewhere: {np.mean(rows, 0).round(3)}")


def sparse_forest() -> None:
    adata = atlas(100_000, 20_000)
    ours = cost(partial(embconf.tl.confidence, adata, model="baron_human", use_rep="X"))
    index, found = NearestNeighbors(n_neighbors=21, n_jobs=-1).fit(adata.X), []
    sampled = cost(lambda: found.append(index.kneighbors(adata.X[:512])[1][:, 1:])).seconds
    stored = _stored_neighbors(adata)[:512]
    recall = shared_neighbors(found[0], stored).mean()
    print(
        f"density {adata.X.nnz / np.prod(adata.shape):.1%}: {ours.seconds:.0f} s, "
        f"{ours.peak - ours.before:.2f} GiB above the input; scikit-learn's search "
        f"{sampled * adata.n_obs / 512:.0f} s; recall {recall:.2%}"
    )
