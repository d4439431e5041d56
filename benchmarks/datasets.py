"""The labelled data sets, prepared the same way for every benchmark."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import scanpy as sc

from benchmarks.maps import draw_map, on_disk

LABEL = "cell_type"

#: They take no part in any design choice, and are scored once a method is final.
SEALED = (
    "breast_mibi_keren",
    "emt_a549_cook",
    "lung_immune_zilionis",
    "malaria_pb_howick",
    "malaria_pf_howick",
    "marrow_human_he",
    "visual_ephys_gouwens",
)
#: The sets behind the headline means: no images, and none that a shipped forest trained on.
HEADLINE = (
    "a549_dex_scicar",
    "baron_mouse",
    "cbmc_citeseq",
    "cytof_samusik",
    "flow_tcell_hipc",
    "muraro_pca100",
    "pbmc3k",
    "pbmc_atac_lsi",
    "pbmc_facs_zheng",
    "pbmc_kang",
    "spleen_jaitin",
    "lung_tumour_cosmx",
    "marrow_paul",
    "worm_neuron_cao",
)
#: These are also mapped whole.
LARGE = (
    "adt_pbmc_hao",
    "breast_mibi_risom",
    "cytof_pbmc_bodenmiller",
    "flow_mouse_flowsom",
    "flow_tcell_hipc",
    "pbmc_kang",
    "tasic2018_pca50",
)


def data_folder() -> Path:
    if "EMBCONF_DATA" not in os.environ:
        raise SystemExit("Set EMBCONF_DATA to the folder of data sets; see docs/benchmarks.md.")
    return Path(os.environ["EMBCONF_DATA"])


@cache
def index() -> pd.DataFrame:
    return pd.read_csv(data_folder() / "index.tsv", sep="\t", index_col="name")


def single_cell() -> list[str]:
    """List the sets of cells, and none of images."""
    return list(index().query("values != 'pixels'").index)


def read(name: str) -> ad.AnnData:
    """Read a set, without its ungated cells and with unknown labels as NA."""
    adata = ad.read_h5ad(data_folder() / f"{name}.h5ad")
    adata = adata[adata.obs[LABEL] != "unlabelled"].copy()
    labels = adata.obs[LABEL].astype(str)
    adata.obs[LABEL] = labels.mask(labels == "Unknown").astype("category")
    return adata


def sample(adata: ad.AnnData, n_cells: int, seed: int = 0) -> ad.AnnData:
    rows = np.random.default_rng(seed).permutation(adata.n_obs)[:n_cells]
    return adata[np.sort(rows)].copy()


def normalise(adata: ad.AnnData, n_genes: int | None = 2000) -> ad.AnnData:
    """Log-normalise counts and keep the variable genes; other values stay as they are."""
    adata = adata.copy()
    adata.X = adata.X.astype(np.float32)
    if adata.uns["values"] == "counts":
        sc.pp.normalize_total(adata)
        sc.pp.log1p(adata)
        adata.uns["values"] = "lognorm"
        if n_genes is not None and adata.n_vars > n_genes:
            sc.pp.highly_variable_genes(adata, n_top_genes=n_genes, subset=True)
    return adata


def reduce(adata: ad.AnnData, n_pcs: int = 50) -> np.ndarray:
    """Return what scanpy would embed: `X` if it is narrow, else its principal components."""
    if adata.n_vars <= n_pcs:
        return np.asarray(adata.X, dtype=np.float32)
    return np.ascontiguousarray(sc.pp.pca(adata.X, n_comps=n_pcs), dtype=np.float32)


def prepared(name: str) -> ad.AnnData:
    """Return a set with `obsm["source"]` and its default t-SNE and UMAP.

    Sets over 9,000 cells are sampled to 6,000, unless they are images.
    The image test sets keep the t-SNE of their pixels.
    """
    adata = read(name)
    images = adata.uns["values"] == "pixels"
    if adata.n_obs > 9000 and not images:
        adata = sample(adata, 6000)
    adata = normalise(adata)

    def compute() -> dict[str, np.ndarray]:
        source = reduce(adata)
        tsne = adata.obsm["X_tsne"] if images else draw_map(source, "tsne")
        return {"source": source, "X_tsne": tsne, "X_umap": draw_map(source, "umap")}

    adata.obsm = on_disk(f"prepared/{name}_{adata.n_obs}", compute)
    return adata


def large(name: str) -> ad.AnnData:
    """Return all cells of a large set, with `obsm["source"]` and its UMAP."""
    adata = normalise(read(name))

    def compute() -> dict[str, np.ndarray]:
        source = reduce(adata)
        return {"source": source, "X_umap": draw_map(source, "umap")}

    adata.obsm = on_disk(f"large/{name}", compute)
    return adata
