"""Does `tl.cluster_links` find planted faults, and stay quiet on untouched maps?

python -m benchmarks.links [SET ...]
"""

from __future__ import annotations

import argparse

import anndata as ad
import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks import datasets
from benchmarks.islands import layout_of
from embconf.groups.layout import Data
from embconf.groups.parts import Patches
from embconf.groups.splits_and_contacts import Links, find_links
from embconf.neighbors import search

SETS = (
    "baron_mouse",
    "cbmc_citeseq",
    "marrow_paul",
    "muraro_pca100",
    "pbmc3k",
    "pbmc_kang",
    "tasic2018_pca50",
    "baron_human1_hvg",
    "cytof_samusik",
    "flow_mouse_flowsom",
    "pbmc_atac_lsi",
    "pbmc_facs_zheng",
    "segerstolpe_sub702",
    "worm_neuron_cao",
)
#: Types that are pushed together or given one label have at least this many cells.
MIN_CELLS = 50


class Trial:
    """One map of one set, and the faults that are planted in it."""

    def __init__(self, adata: ad.AnnData, basis: str) -> None:
        self.data, self.map = adata.obsm["source"], adata.obsm[basis].astype(float)
        labels = pd.Categorical(adata.obs[datasets.LABEL])
        self.labels, self.names = labels.codes, list(labels.categories)
        self.fitted = Data(self.data, search(self.data, 20).indices)
        self.patches = Patches.of(self.fitted)
        self.sizes = np.bincount(self.labels[self.labels >= 0])

    def links(self, points: np.ndarray, labels: np.ndarray | None) -> Links:
        named = None if labels is None else pd.Categorical.from_codes(labels, self.names)
        return find_links(layout_of(self.fitted, points), named, self.patches)

    def torn(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut the largest type at its median x, and move one half off the map."""
        largest = self.labels == self.sizes.argmax()
        moved = largest & (self.map[:, 0] > np.median(self.map[largest, 0]))
        return (
            self.map + np.outer(moved, [1.5 * np.ptp(self.map[:, 0]), 0]),
            moved,
            largest & ~moved,
        )

    def unrelated(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the two types whose means are farthest apart in the data, the larger first."""
        types = [t for t in np.argsort(-self.sizes) if self.sizes[t] >= MIN_CELLS]
        means = [self.data[self.labels == t].mean(axis=0) for t in types]
        a, b = divmod(cdist(means, means).argmax(), len(types))
        return self.labels == types[a], self.labels == types[b]

    def overlaid(self) -> np.ndarray:
        """Put the middle of one unrelated type on that of the other."""
        a, b = self.unrelated()
        return self.map + np.outer(b, self._middle(a) - self._middle(b))

    def abutting(self) -> np.ndarray:
        """Push one unrelated type into the other until a tenth of its cells border on it."""
        a, b = self.unrelated()
        for step in np.linspace(0, 1, 101):
            points = self.map + np.outer(b, step * (self._middle(a) - self._middle(b)))
            nearest = KDTree(points).query(points[b], 6)[1]
            if a[nearest].any(axis=1).mean() >= 0.1:
                break
        return points

    def _middle(self, cells: np.ndarray) -> np.ndarray:
        points = self.map[cells]
        return points[np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()]


def between(links: Links, a: np.ndarray, b: np.ndarray) -> pd.DataFrame:
    """Select the rows from a group with a tenth of `a` to one with a tenth of `b`."""
    in_a, in_b = (links.groups[cells].value_counts() / cells.sum() for cells in (a, b))
    of_a, of_b, table = in_a.index[in_a >= 0.1], in_b.index[in_b >= 0.1], links.table
    first, second = table["group_a"], table["group_b"]
    return table[(first.isin(of_a) & second.isin(of_b)) | (first.isin(of_b) & second.isin(of_a))]


def reports(verdict: str, links: Links, a: np.ndarray, b: np.ndarray) -> bool:
    return bool((between(links, a, b)["verdict"] == verdict).any())


def planted(trial: Trial) -> dict[str, bool]:
    """Say for each planted case whether it was judged rightly."""
    (torn, *halves), pair = trial.torn(), trial.unrelated()
    cases = {
        "tear": ("false_split", torn, halves),
        "overlay": ("false_contact", trial.overlaid(), pair),
        "abut": ("false_contact", trial.abutting(), pair),
    }
    right = {
        name + suffix: reports(verdict, trial.links(points, labels), *cells)
        for name, (verdict, points, cells) in cases.items()
        for suffix, labels in {"": trial.labels, "_unlabelled": None}.items()
    }
    merged = np.where(pair[1], trial.labels[pair[0]][0], trial.labels)
    right["one_label"] = not reports("false_split", trial.links(trial.map, merged), *pair)
    return right


def best_axis(data: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Project two groups on the axis that best tells them apart, with their means at 0 and 1.

    The axis is fitted out of fold, since in many dimensions some axis parts any few cells.
    """
    in_b = b[a | b]
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto", priors=[0.5, 0.5])
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    along = cross_val_predict(model, data[a | b], in_b, cv=folds, method="decision_function")
    along = (along - along[~in_b].mean()) / (along[in_b].mean() - along[~in_b].mean())
    return along[~in_b], along[in_b]


def valley(data: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """Check a link without neighbours: how dense is the data between two groups?

    This is the lowest density between their means on the best axis, over the lower density at a
    mean: 0 is an empty gap, and 1 is no dip at all.
    """
    along = np.concatenate(best_axis(data, a, b))
    density = (np.abs(along[:, None] - np.linspace(0, 1, 21)) < 0.15).sum(axis=0)
    return density.min() / max(min(density[0], density[-1]), 1)


def closest_faithful(links: Links) -> pd.DataFrame:
    """Select the three pairs that the data joins most, of those drawn apart and passed."""
    apart = links.table.query("verdict == 'faithful' and map_strength < 0.05")
    return apart.nlargest(3, "data_strength")


def checked(trial: Trial, rows: pd.DataFrame, links: Links) -> pd.DataFrame:
    rows = rows.drop(columns="same_label")
    pairs = zip(rows["group_a"], rows["group_b"], strict=True)
    return rows.assign(valley=[valley(trial.data, *map(links.cells, pair)) for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    rows, suspects, controls = {}, {}, []
    for name in parser.parse_args().sets:
        adata = datasets.prepared(name)
        for basis in ("tsne", "umap"):
            trial = Trial(adata, f"X_{basis}")
            rows[name, basis] = planted(trial)
            for kind, labels in {"labels": trial.labels, "islands": None}.items():
                links = trial.links(trial.map, labels)
                rows[name, basis] |= {f"suspect_{kind}": len(links.suspect)}
                rows[name, basis] |= {f"pairs_{kind}": len(links.table)}
                suspects[name, basis, kind] = checked(trial, links.suspect, links)
            controls += list(checked(trial, closest_faithful(links), links)["valley"])
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.to_string(), f"Totals over {len(table)} maps:", table.sum().to_string(), sep="\n\n")
    print("\nSuspect links on the untouched maps:")
    print(pd.concat(suspects).droplevel(-1).round(2).to_string())
    print("\nFor comparison, the valley between islands that are not suspect:")
    print(pd.Series(controls).describe().round(2).to_string())


if __name__ == "__main__":
    main()
