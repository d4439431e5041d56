"""Every public function, warm, from a thousand cells to a million."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Callable
from functools import partial

import anndata as ad
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scanpy as sc

import embconf
from benchmarks.datasets import LABEL
from benchmarks.speed.measure import atlas, cost
from benchmarks.tables import show
from embconf import pl, pp, tl

SIZES = (1000, 10_000, 100_000, 1_000_000)
TECHNIQUES = ("pca", "projection_pursuit", "random_projection", "sammon", "isomap", "mvu", "lle",
              "laplacian_eigenmaps", "tsne", "umap")  # fmt: skip


def _to_pdf(draw: Callable[..., object], *args: object, **kwargs: object) -> Callable[[], None]:
    def call() -> None:
        draw(*args, **kwargs, show=False)
        plt.savefig(io.BytesIO(), format="pdf", dpi=300)
        plt.close("all")

    return call


def _calls(adata: ad.AnnData, folder: str) -> dict[str, tuple[int, Callable[[], object]]]:
    """Return each call, with the largest size at which it is timed."""
    pcs, points, every = adata.obsm["X_pca"], adata.obsm["X_tsne"], max(SIZES)
    adata.obsm["X_pc2"] = pcs[:, :2].copy()
    figures = ("heatmap", "errors", "reasons", "profile", "boxplot", "filtering")
    return {
        "tl.confidence, labels": (every, partial(tl.confidence, adata, LABEL)),
        "score": (100_000, partial(embconf.score, pcs, points)),
        "score, a forest": (100_000, partial(embconf.score, pcs, points, model="amb18")),
        "tl.evaluate": (every, partial(tl.evaluate, adata)),
        "pp.filter_cells": (
            every,
            partial(pp.filter_cells, adata, drop_fraction=0.1, inplace=False),
        ),
        "tl.cluster_links, labels": (every, partial(tl.cluster_links, adata, LABEL)),
        "tl.cluster_links, islands": (every, partial(tl.cluster_links, adata)),
        "tl.islands": (every, partial(tl.islands, adata)),
        "tl.distortion": (every, partial(tl.distortion, adata, LABEL)),
        "tl.summary, once scored": (every, partial(tl.summary, adata)),
        "tl.train, general": (100_000, partial(tl.train, adata, LABEL, kind="general")),
        "tl.train, forest": (1000, partial(tl.train, adata, LABEL, kind="forest")),
        "tl.map_quality": (every, partial(tl.map_quality, adata, "X_tsne")),
        "tl.compare, two maps": (100_000, partial(tl.compare, adata, ["X_tsne", "X_pc2"])),
        "sc.pl.tsne (the peer)": (every, _to_pdf(sc.pl.tsne, adata, color="confidence")),
        **{f"pl.{name}": (every, _to_pdf(getattr(pl, name), adata)) for name in figures},
        "pl.cluster_links": (every, _to_pdf(pl.cluster_links, adata, LABEL)),
        "pl.islands": (every, _to_pdf(pl.islands, adata)),
        "pl.distortion": (every, _to_pdf(pl.distortion, adata)),
        "pl.summary": (every, _to_pdf(pl.summary, adata)),
        "pl.gallery": (100_000, _to_pdf(pl.gallery, adata, ["X_tsne", "X_pc2"])),
        "pl.explore": (every, partial(pl.explore, adata, save=f"{folder}/page.html")),
    }


def functions() -> None:
    table: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for n_cells in (SIZES[0], *SIZES):  # The first round warms up, and is overwritten.
            for name, (largest, call) in _calls(atlas(n_cells), folder).items():
                spent = cost(call) if n_cells <= largest else None
                cell = f"{spent.seconds:.2f} ({spent.peak:.1f})" if spent else ""
                table.setdefault(name, {})[f"{n_cells:,}"] = cell
    show("Seconds (the process's peak in GiB)", pd.DataFrame(table).T)


def choosing() -> None:
    from sklearn.manifold import trustworthiness

    adata = atlas(10_000)
    both = partial(tl.map_quality, adata, "X_tsne", measures=["trustworthiness", "continuity"])
    ours = cost(partial(both, use_rep="X_pca"), 3).seconds
    peer = cost(
        partial(trustworthiness, *(adata.obsm[k] for k in ("X_pca", "X_tsne")), n_neighbors=20), 3
    )
    print(f"trustworthiness and continuity {ours:.2f} s; scikit-learn {peer.seconds:.2f} s")
    small = atlas(1000)
    for technique in TECHNIQUES:
        print(f"tl.embed, {technique}, 1,000 cells: {cost(partial(tl.embed, small, technique))}")
    rng = np.random.default_rng(0)
    picks = pd.MultiIndex.from_product([range(100), range(10)], names=["rater", "dataset"])
    picks = picks.to_frame(index=False).assign(map=rng.choice(TECHNIQUES, 1000), pick="best")
    print(f"tl.rater_agreement, 1,000 random picks: {cost(partial(tl.rater_agreement, picks))}")
    print(f"pl.hinton: {cost(_to_pdf(pl.hinton, picks))}")
    print(f"models.load: {cost(partial(embconf.models.load, 'mnist'))}")
