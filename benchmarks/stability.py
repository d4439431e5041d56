"""Do real islands come back, and planted ones not? `python -m benchmarks.stability`"""

from __future__ import annotations

import anndata as ad
import numpy as np
import pandas as pd
import scanpy as sc

import embconf
from benchmarks import datasets
from benchmarks.any_map import BASES
from benchmarks.islands import layout_of, planted, types_of
from benchmarks.tables import show
from embconf.groups.layout import Data
from embconf.neighbors import search

SETS = ("baron_mouse", "cytof_samusik", "lung_immune_zilionis", "marrow_human_he", "muraro_pca100",
        "pbmc3k")  # fmt: skip


def main() -> None:
    sc.settings.verbosity, rows, rng = 0, [], np.random.default_rng(0)
    for name in SETS:
        whole = datasets.prepared(name)
        source, labels = whole.obsm["source"], whole.obs[datasets.LABEL].array.codes
        for basis in BASES:
            layout = layout_of(Data(source, search(source, 20).indices), whole.obsm[basis])
            faults = {kind: rest for kind, *rest in planted(layout, labels, rng)}
            for kind in ("a tear", "30 neighbouring cells"):
                points, cells = faults[kind]
                adata = ad.AnnData(obs=whole.obs[[]], obsm={"X_pca": source, basis: points})
                embconf.tl.confidence(adata, use_rep="X_pca")
                back = embconf.tl.stability(adata, n_maps=5)["comes_back"].to_numpy()
                islands = adata.obs["confidence_island"].cat.codes.to_numpy()
                rows.append((basis, kind, back[np.bincount(islands[cells]).argmax()]))
            rows += [(basis, "one type", back[island]) for island in types_of(islands, labels)]
    table = pd.DataFrame(rows, columns=["map", "island", "comes back"])
    table["on half or more"] = table["comes back"] >= 0.5
    groups = table.groupby(["island", "map"])
    show("Islands that come back", groups.mean().assign(islands=groups.size()))


if __name__ == "__main__":
    main()
