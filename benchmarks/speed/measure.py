"""Measuring one call. Memory is read from Linux's /proc."""

from __future__ import annotations

import re
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anndata as ad
import scanpy as sc

from benchmarks import datasets
from benchmarks.grown import grown, noisy, with_genes
from benchmarks.maps import CACHE


class Cost(NamedTuple):
    seconds: float
    #: The whole process at its peak, and before the call, in GiB.
    peak: float
    before: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak:.2f} GiB"


def memory(field: str) -> float:
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 2**20


def cost(call: Callable[[], object], repeats: int = 1) -> Cost:
    """Return the median time of `repeats` calls."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, times = memory("VmRSS"), []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return Cost(sorted(times)[repeats // 2], memory("VmHWM"), before)


def quietly(case: Callable[[], object]) -> object:
    sc.settings.verbosity = 0
    with warnings.catch_warnings(action="ignore"):
        return case()


def _saved(name: str, make: Callable[[], ad.AnnData]) -> Path:
    path = CACHE / "atlases" / f"{name}.h5ad"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make().write_h5ad(path.with_suffix(".partial.h5ad"))
        path.with_suffix(".partial.h5ad").replace(path)
    return path


def atlas_file(n_cells: int, n_genes: int = 0) -> Path:
    def make() -> ad.AnnData:
        return with_genes(grown(n_cells), n_genes, 0.05) if n_genes else grown(n_cells)

    return _saved(f"{n_cells}_{n_genes}", make)


def noisy_file(n_cells: int, name: str = "pbmc_kang") -> Path:
    return _saved(f"noisy_{name}_{n_cells}", partial(noisy, n_cells, name))


def real_file(name: str, n_cells: int | None = None) -> Path:
    """Return a large set's PCs, labels and UMAP."""

    def make() -> ad.AnnData:
        whole = datasets.large(name)
        obsm = {"X_pca": whole.obsm["source"], "X_umap": whole.obsm["X_umap"]}
        adata = ad.AnnData(obs=whole.obs[[datasets.LABEL]], obsm=obsm)
        return adata if n_cells is None else datasets.sample(adata, n_cells)

    return _saved(f"real_{name}_{n_cells}", make)


def atlas(n_cells: int, n_genes: int = 0) -> ad.AnnData:
    return ad.read_h5ad(atlas_file(n_cells, n_genes))


def real(name: str, n_cells: int | None = None) -> ad.AnnData:
    return ad.read_h5ad(real_file(name, n_cells))


INPUTS = {
    "small": partial(real_file, "pbmc_kang", 3000),
    "breast_mibi_risom": partial(real_file, "breast_mibi_risom"),
    "adt_pbmc_hao": partial(real_file, "adt_pbmc_hao"),
    "noisy": partial(noisy_file, 1_000_000),
}
