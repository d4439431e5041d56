"""The tools for shapes, redrawing and queries, each beside its yardstick."""

from __future__ import annotations

import contextlib
import io
from functools import partial

import anndata as ad
import numpy as np
import pandas as pd
import scanpy as sc

from benchmarks import datasets
from benchmarks.datasets import LABEL
from benchmarks.speed.measure import atlas, cost, real
from benchmarks.tables import show
from embconf import tl

N_MAPS = 10


def shapes() -> None:
    inputs = {
        "warm-up": partial(atlas, 1000),
        "pbmc_kang": partial(real, "pbmc_kang"),
        "adt_pbmc_hao": partial(real, "adt_pbmc_hao"),
        **{f"grown, {n:,}": partial(atlas, n) for n in (10_000, 100_000, 1_000_000)},
    }
    rows = {}
    for name, read in inputs.items():
        adata = read()
        repeats = 5 if adata.n_obs < 20_000 else 1
        tools = (tl.confidence, tl.islands, tl.distortion, tl.cluster_links)
        rows[name] = {t.__name__: cost(partial(t, adata, LABEL), repeats).seconds for t in tools}
        rows[name]["n_islands"] = adata.obs["confidence_island"].nunique()
    table = pd.DataFrame(rows).T.drop("warm-up")
    shares = table[["islands", "distortion"]].div(table["confidence"], axis=0)
    show("Seconds", table.join(shares.add_suffix(", share")), 2)


def stability() -> None:
    """Each peer also draws nine tenths of the cells. Compiling is left out for all."""
    adata, rng = real("pbmc_kang", 5000), np.random.default_rng(0)

    def umap(cells: ad.AnnData, seed: int = 0) -> None:
        # pynndescent is slower at this size.
        sc.pp.neighbors(cells, use_rep="X_pca", transformer="sklearn")
        sc.tl.umap(cells, random_state=seed)

    def tsne(cells: ad.AnnData, seed: int = 0) -> None:
        sc.tl.tsne(cells, use_rep="X_pca", random_state=seed)

    for draw in (umap, tsne):
        draw(adata)
        tl.confidence(adata, basis=draw.__name__)
        tl.stability(adata, n_maps=2)
        ours = cost(partial(tl.stability, adata, n_maps=N_MAPS)).seconds
        parts = [adata[rng.random(adata.n_obs) < 0.9].copy() for _ in range(N_MAPS)]
        loop = sum(cost(partial(draw, part, seed)).seconds for seed, part in enumerate(parts))
        print(f"{draw.__name__}: {ours:.1f} s; scanpy {loop:.1f} s, {loop / ours:.1f}x", flush=True)


def ghosts() -> None:
    """Needs ghostumap 2.0.0, with scikit-learn 1.7 and umap-learn 0.5. It lays out one map."""
    from ghostumap import GhostUMAP2

    values = real("pbmc_kang", 5000).obsm["X_pca"]
    with contextlib.redirect_stdout(io.StringIO()):
        GhostUMAP2().fit_transform(values[:4200], n_ghosts=2)
        spent = cost(lambda: GhostUMAP2().fit_transform(values, n_ghosts=N_MAPS))
    print(f"GhostUMAP, {N_MAPS} ghosts: {spent}")


def redraw() -> None:
    adata = real("pbmc_kang", 10_000)
    first, again = (cost(partial(tl.redraw, adata)).seconds for _ in range(2))
    peer = cost(partial(sc.tl.tsne, adata, use_rep="X_pca")).seconds
    print(f"10,000 cells: first {first:.1f} s, again {again:.1f} s; scanpy {peer:.1f} s")
    print(f"as a UMAP: {[str(cost(partial(tl.redraw, adata, 'umap'))) for _ in range(2)]}")


def large_map() -> None:
    """Redraw all of a large set, draw it by openTSNE, and project 10,000 of its cells again."""
    from openTSNE import TSNE

    whole = ad.read_h5ad(datasets.data_folder() / "adt_pbmc_hao.h5ad")  # With its ungated cells.
    adata = ad.AnnData(obs=whole.obs[[LABEL]], obsm={"X_pca": whole.X.astype(np.float32)})
    print(f"tl.redraw, {adata.n_obs:,} cells: {cost(partial(tl.redraw, adata))}", flush=True)
    query = datasets.sample(adata, 10_000)
    del adata.obsm["X_tsne_redrawn"]
    query.obsm["X_pca"] = query.obsm["X_pca"] + np.float32(0.01)  # No longer the same cells.
    fitted = []
    spent = cost(lambda: fitted.append(TSNE(n_jobs=-1, random_state=0).fit(adata.obsm["X_pca"])))
    print(f"openTSNE: {spent}", flush=True)
    adata.obsm["X_tsne"] = np.array(fitted[0])
    spent = cost(lambda: fitted.append(fitted[0].transform(query.obsm["X_pca"])))
    query.obsm["X_tsne"] = np.array(fitted[1])
    first, again = (cost(partial(tl.query, query, adata, LABEL)).seconds for _ in range(2))
    print(f"projecting {spent.seconds:.1f} s; tl.query first {first:.1f} s, again {again:.1f} s")
