"""Is `tl.redraw`'s map better, by labels that it never saw? `python -m benchmarks.redraw`"""

from __future__ import annotations

import sys
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from benchmarks import datasets, gapless
from benchmarks.islands import layout_of
from benchmarks.peer_maps import PEERS, peer_map, timed
from benchmarks.rare_types import RARE_SETS, rare_cases, together_and_apart
from benchmarks.tables import show
from embconf.core import Reference
from embconf.groups.layout import Data
from embconf.groups.populations import find_populations
from embconf.maps.affinities import Affinities
from embconf.maps.redraw import draw_better
from embconf.neighbors.label_shares import label_sizes, observed_share

#: The sets whose labels are times.
TIME_COURSES = ("a549_dex_scicar", "emt_a549_cook", "gastrula_scnmt", "primate_neural_diff")
#: Each map of ours, with the one that it is judged against.
BASELINES = {"redrawn t-SNE": "t-SNE", "redrawn UMAP": "UMAP"}


def redrawn(source: np.ndarray, technique: str = "tsne") -> np.ndarray:
    reference = Reference.of(np.ascontiguousarray(source, dtype=np.float32))
    return draw_better(Affinities.of(reference), technique, 0)[np.argsort(reference.order)]


def nearest(values: np.ndarray) -> np.ndarray:
    return NearestNeighbors(n_neighbors=20).fit(values).kneighbors()[1]


def unsupported(source: np.ndarray, in_data: np.ndarray, points: np.ndarray) -> int:
    layout = layout_of(Data(source, in_data), points)
    tested = find_populations(layout.data, layout.islands).tested
    return sum(gap.verdict == "unsupported" for _, gap in tested.values())


def of_set(name: str) -> pd.DataFrame:
    adata, rng = datasets.prepared(name), np.random.default_rng(0)
    source, labels = adata.obsm["source"], adata.obs[datasets.LABEL].array
    maps = {"t-SNE": {"map": adata.obsm["X_tsne"]}, "UMAP": {"map": adata.obsm["X_umap"]}}
    maps |= {peer: peer_map(peer, name, source) for peer in PEERS}
    for label, technique in {"redrawn t-SNE": "tsne", "redrawn UMAP": "umap"}.items():
        maps[label] = timed(lambda data, t=technique: redrawn(data, t), source)
    a, b = rng.integers(len(source), size=(2, 50_000))
    sample, in_data, rows = rng.permutation(len(source))[:2000], nearest(source), {}
    for label, drawn in maps.items():
        points = drawn["map"]
        on_map, judged = nearest(points), label_sizes(labels.codes) > 20
        distances = (np.linalg.norm(side[a] - side[b], axis=1) for side in (source, points))
        rows[label] = {
            "errors": np.sum(judged & (observed_share(labels.codes, on_map) < 0.5)),
            "global correlation": spearmanr(*distances).statistic,
            "trustworthiness": trustworthiness(source[sample], points[sample], n_neighbors=20),
            "NPR": (in_data[:, :, None] == on_map[:, None]).any(axis=2).mean(),
            "unsupported islands": unsupported(source, in_data, points),
            "seconds": float(drawn.get("seconds", np.nan)),
        }
        if name in TIME_COURSES:
            times = labels.codes.astype(float)  # Their names sort by time.
            rows[label]["order of time"] = spearmanr(times, times[on_map].mean(axis=1)).statistic
            rows[label]["time against distance"] = spearmanr(
                np.abs(times[a] - times[b]), np.linalg.norm(points[a] - points[b], axis=1)
            ).statistic
        if "batch" in adata.obs and adata.obs["batch"].nunique() > 1:
            batches = pd.factorize(adata.obs["batch"])[0]
            rows[label]["neighbours of own batch"] = np.nanmean(observed_share(batches, on_map))
    return pd.DataFrame(rows).T


def without_gaps(case: tuple[str, int]) -> dict[str, int]:
    maps = gapless.gapless(*case)
    source, drawn = maps["source"], {"t-SNE": maps["t-SNE 30"], "UMAP": maps["UMAP"]}
    drawn |= {"redrawn t-SNE": redrawn(source), "redrawn UMAP": redrawn(source, "umap")}
    return {label: unsupported(source, nearest(source), p) for label, p in drawn.items()}


def rare_types(name: str) -> list[dict[str, float]]:
    rows = []
    for case in rare_cases(name):
        maps = {"t-SNE": case["map"], "redrawn t-SNE": redrawn(case["source"])}
        for cells in (case["labels"] == label for label in case["cut"]):
            visible = {label: together_and_apart(p, cells) for label, p in maps.items()}
            rows.append(visible | {"cells": cells.sum()})
    return rows


def report(table: pd.DataFrame) -> None:
    names = table.index.get_level_values(0)
    part = np.select(
        [names.isin(datasets.HEADLINE), names.isin(datasets.SEALED)], ["the 14", "sealed"], "others"
    )
    part, errors = pd.Series(part, names).groupby(level=0).first(), table["errors"].unstack() + 1
    # One is added to each count, since some sets have no error at all.
    for baseline in BASELINES.values():
        ratios = errors.div(errors[baseline], axis=0)
        means = np.exp(np.log(ratios).groupby(part).mean()).T
        worse = (ratios > 1.05).sum().rename(f"of {len(ratios)}, worse by 5%")
        show(f"Errors against {baseline}", means.join(worse))
    by_map = table.groupby(level=1)
    totals = by_map[["unsupported islands", "seconds"]].sum(min_count=1)
    show("All sets", by_map.mean().drop(columns=["errors", *totals]).join(totals))
    sealed = table[names.isin(datasets.SEALED)].groupby(level=1)
    show("Sealed", sealed[["global correlation", "NPR"]].mean())
    courses = table[names.isin(TIME_COURSES)]
    show("Unsupported islands on the time courses", courses["unsupported islands"].unstack())
    show("Errors by set", errors[[*BASELINES.values(), *BASELINES]] - 1)


def main() -> None:
    with get_context("spawn").Pool(int(sys.argv[1]) if sys.argv[1:] else None, _warm_up) as pool:
        names = datasets.single_cell()
        report(pd.concat(dict(zip(names, pool.map(of_set, names, 1), strict=True))))
        found = pd.DataFrame(pool.map(without_gaps, gapless.cases(), 1))
        show("Unsupported islands without gaps", found.sum())
        rare = pd.DataFrame([row for rows in pool.map(rare_types, RARE_SETS, 1) for row in rows])
        show(
            f"Rare types that lie together and apart, of {len(rare)}", rare.groupby("cells").mean()
        )
        show("All sizes", rare.drop(columns="cells").sum())


def _warm_up() -> None:
    """Compile before anything is timed."""
    data = np.random.default_rng(0).normal(size=(500, 20)).astype(np.float32)
    for draw in (redrawn, lambda d: redrawn(d, "umap"), PEERS["PaCMAP"], PEERS["TriMap"]):
        draw(data)


if __name__ == "__main__":
    main()
