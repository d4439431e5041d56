"""Every public function on one input. embconf is imported only once the first call begins."""

from __future__ import annotations

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import anndata as ad
import matplotlib.pyplot as plt
import numpy as np

import embconf
from benchmarks.datasets import LABEL


class Call(NamedTuple):
    run: Callable[[ad.AnnData, Path], object]
    #: The most cells on which it is timed.
    largest: float = np.inf


def _tool(name: str, *args: object, largest: float = np.inf, **options: object) -> Call:
    module, function = name.split(".")
    return Call(
        lambda adata, _: getattr(getattr(embconf, module), function)(adata, *args, **options),
        largest,
    )


def _as_pdf(call: Call) -> Call:
    def run(adata: ad.AnnData, folder: Path) -> None:
        call.run(adata, folder)
        plt.savefig(io.BytesIO(), format="pdf", dpi=300)
        plt.close("all")

    return Call(run, call.largest)


def _figure(name: str, *args: object, **options: object) -> Call:
    return _as_pdf(_tool(f"pl.{name}", *args, show=False, **options))


def map_of(adata: ad.AnnData) -> str:
    return "X_umap" if "X_umap" in adata.obsm else "X_tsne"


def _score(model: str, largest: float) -> Call:
    return Call(
        lambda a, _: embconf.score(a.obsm["X_pca"], a.obsm[map_of(a)], model=model), largest
    )


def _evaluate(adata: ad.AnnData, _: Path) -> None:
    adata.uns["confidence"]["in_sample"] = False  # Only its time is taken.
    embconf.tl.evaluate(adata)


def _peer(adata: ad.AnnData, _: Path) -> None:
    import scanpy as sc

    sc.pl.embedding(adata, map_of(adata), color="confidence", show=False)


_FIGURES = (
    "heatmap",
    "errors",
    "reasons",
    "profile",
    "boxplot",
    "filtering",
    "islands",
    "distortion",
    "summary",
)
#: In an order in which each figure follows its tool.
CALLS = {
    "tl.confidence": _tool("tl.confidence", LABEL),
    "score": _score("general", 200_000),
    "score, a forest": _score("amb18", np.inf),
    "tl.evaluate": Call(_evaluate),
    "pp.filter_cells": _tool("pp.filter_cells", drop_fraction=0.1, inplace=False),
    "tl.islands": _tool("tl.islands"),
    "tl.distortion": _tool("tl.distortion", LABEL),
    "tl.cluster_links, labels": _tool("tl.cluster_links", LABEL),
    "tl.cluster_links, islands": _tool("tl.cluster_links"),
    "tl.summary, once scored": _tool("tl.summary"),
    "tl.query, a tenth on the rest": _tool("tl.query", "known", LABEL, key_added="query"),
    "tl.stability, two maps": _tool("tl.stability", n_maps=2, largest=200_000),
    "tl.train, general": _tool("tl.train", LABEL),
    "tl.train, forest": _tool("tl.train", LABEL, kind="forest", largest=100_000),
    "tl.map_quality": Call(lambda a, _: embconf.tl.map_quality(a, map_of(a))),
    "tl.compare, two maps": Call(lambda a, _: embconf.tl.compare(a, [map_of(a), "X_pc2"])),
    "tl.embed, one UMAP": _tool("tl.embed", "umap", grid={}, use_rep="X_pca", largest=100_000),
    "tl.redraw": _tool("tl.redraw", largest=200_000),
    "sc.pl.embedding (the peer)": _as_pdf(Call(_peer)),
    **{f"pl.{name}": _figure(name) for name in _FIGURES},
    "pl.cluster_links": _figure("cluster_links", LABEL),
    "pl.gallery": _figure("gallery"),
    "pl.redraw": _figure("redraw", LABEL, largest=200_000),
    "pl.explore": Call(lambda a, folder: embconf.pl.explore(a, save=folder / "page.html")),
}
