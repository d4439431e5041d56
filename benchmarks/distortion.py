"""Does `tl.distortion` name planted faults first? `python -m benchmarks.distortion`"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from benchmarks import datasets
from benchmarks.islands import layout_of
from benchmarks.maps import draw_map, on_disk
from benchmarks.tables import show
from embconf.groups import distortion
from embconf.groups.layout import Data, Layout
from embconf.neighbors import search

MIN_CELLS = 50


def planted(
    data: np.ndarray, points: np.ndarray, labels: pd.Categorical, rng: np.random.Generator
) -> Iterator[tuple[str, np.ndarray, str]]:
    """Yield the kind of fault, the map with it, and the type that has it."""
    sizes = labels.value_counts()
    types = {name: np.asarray(labels == name) for name in sizes.index[sizes >= MIN_CELLS]}
    if len(types) < 2 or len(sizes) < 4:
        return
    names, means = list(types), np.array([data[cells].mean(axis=0) for cells in types.values()])
    middles = np.array([np.median(points[cells], axis=0) for cells in types.values()])
    widths = [
        np.median(cdist(points[c], [m])) for c, m in zip(types.values(), middles, strict=True)
    ]
    for i in rng.permutation(len(names))[:2]:
        cells = types[names[i]][:, None]
        yield "three times as wide", points + cells * 2 * (points - middles[i]), names[i]
        host = cdist(means[[i]], means).argmax()
        outwards = middles[host] - np.median(points, axis=0)
        beside = middles[host] + 1.6 * (widths[i] + widths[host]) * outwards / np.hypot(*outwards)
        yield "beside the least related type", points + cells * (beside - middles[i]), names[i]


def table_of(layout: Layout, labels: pd.Categorical) -> pd.DataFrame:
    return distortion.group_table(layout, labels, distortion.spacings(layout)[0])


def size_error(layout: Layout, labels: pd.Categorical) -> dict[str, float]:
    ratios = table_of(layout, labels).query("n_cells >= 21")["size_ratio"]
    return {
        "factor by which sizes are off": np.exp(np.log(ratios).abs().mean()),
        "correlation of the cells' spacings": np.corrcoef(distortion.spacings(layout))[0, 1],
    }


def main() -> None:
    faults, sizes, rng = [], {}, np.random.default_rng(1)
    for name in datasets.single_cell():
        adata = datasets.prepared(name)
        source, labels = adata.obsm["source"], adata.obs[datasets.LABEL].array
        data, sealed = Data(source, search(source, 20).indices), name in datasets.SEALED
        for basis in ("X_tsne", "X_umap"):
            for fault, points, culprit in planted(source, adata.obsm[basis], labels, rng):
                rank = table_of(layout_of(data, points), labels).index.get_loc(culprit)
                faults.append((fault, sealed, rank == 0, rank < 3))
        if name in datasets.HEADLINE:
            maps = on_disk(f"densmap/{name}", lambda s=source: {"densMAP": draw_map(s, "densmap")})
            for technique, points in {"UMAP": adata.obsm["X_umap"], **maps}.items():
                sizes[technique, name] = size_error(layout_of(data, points), labels)
    faults = pd.DataFrame(faults, columns=["fault", "sealed", "first", "in the first three"])
    by_kind = faults.groupby(["fault", "sealed"])
    show("Planted faults", by_kind.mean().assign(cases=by_kind.size()))
    sizes = pd.DataFrame(sizes).T
    show("Sizes", sizes.groupby(level=0).mean())
    show("Sets on which densMAP is higher", (sizes.loc["densMAP"] > sizes.loc["UMAP"]).sum())


if __name__ == "__main__":
    main()
