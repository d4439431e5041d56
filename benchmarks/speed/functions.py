"""Every public function, in a fresh process and then again, on real and on noisy cells."""

from __future__ import annotations

import multiprocessing
import pickle
import tempfile
from functools import partial
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd

import embconf
from benchmarks.speed.calls import CALLS
from benchmarks.speed.measure import INPUTS, atlas, cost, quietly

TECHNIQUES = ("pca", "projection_pursuit", "random_projection", "sammon", "isomap", "mvu", "lle",
              "laplacian_eigenmaps", "tsne", "umap")  # fmt: skip
#: In a slower call, what a fresh process adds is lost in the noise.
_REPEATED_UNDER = 15
#: The tools whose results the figures draw.
_KEPT = ("tl.confidence", "tl.summary, once scored", "tl.compare, two maps", "tl.redraw")


def _timed(name: str, folder: Path) -> str:
    adata = pickle.loads((folder / "cells").read_bytes())
    if adata.n_obs > CALLS[name].largest:
        return ""
    call = partial(CALLS[name].run, adata, folder)
    first = cost(call)
    again = f" ({cost(call).seconds:.2f})" if first.seconds < _REPEATED_UNDER else ""
    if name in _KEPT:
        (folder / "cells").write_bytes(pickle.dumps(adata))
    return f"{first.seconds:.2f}{again}" + f", {first.peak:.1f} GiB" * (first.peak > 2)


def functions() -> None:
    """Each process starts as a notebook's does: with scanpy imported, and the cells in memory."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["scanpy", "matplotlib.pyplot"])
    for title, file in INPUTS.items():
        adata = ad.read_h5ad(file())
        adata.obsm["X_pc2"] = adata.obsm["X_pca"][:, :2].copy()
        adata.obs["known"] = np.arange(adata.n_obs) % 10 > 0
        print(f"## {title}, {adata.n_obs:,} cells: seconds at first (and again)", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "cells").write_bytes(pickle.dumps(adata))
            for name in CALLS:
                with context.Pool(1) as pool:
                    spent = pool.apply(quietly, [partial(_timed, name, Path(folder))])
                print(f"{name}: {spent}", flush=True)


def choosing() -> None:
    from sklearn.manifold import trustworthiness

    tl, adata = embconf.tl, atlas(10_000)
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
    drawn = cost(lambda: embconf.pl.hinton(picks, show=False)[0, 0].figure.canvas.draw())
    print(f"pl.hinton: {drawn}")
    print(f"models.load: {cost(partial(embconf.models.load, 'mnist'))}")
