"""Does `tl.query` find new types and misplaced cells? `python -m benchmarks.query [PART ...]`"""

from __future__ import annotations

import sys
import warnings

import anndata as ad
import numpy as np
import pandas as pd
import scanpy as sc
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors

import embconf
from benchmarks import datasets
from benchmarks.general import held_out_model
from benchmarks.maps import on_disk
from benchmarks.projections import PROJECTIONS
from benchmarks.query_cases import BATCHED, Case, across_batches, left_out, projected
from benchmarks.tables import show
from embconf.arrays.order import content_order
from embconf.cells.novelty import NOVEL_FROM, novelty
from embconf.core import Reference
from embconf.neighbors.label_shares import label_sizes


def baselines(case: Case) -> dict[str, np.ndarray]:
    distances, near = NearestNeighbors(n_neighbors=15).fit(case.reference).kneighbors(case.query)
    votes = np.array([np.bincount(row + 1).max() for row in case.reference_labels[near]])
    return {"distance": distances.mean(axis=1), "uncertainty": 1 - votes / 15}


def mapqc(case: Case) -> np.ndarray | None:
    """Return its scores, the median where it gives none; `None` with too few reference samples."""
    from mapqc import run_mapqc

    if len(np.unique(case.reference_batches)) < 3:
        return None
    samples = np.append(case.reference_batches, [-1] * len(case.query)).astype(str)
    obs = pd.DataFrame({"sample": samples, "part": np.where(samples == "-1", "q", "r")})
    both = ad.AnnData(np.vstack([case.reference, case.query]), obs=obs.rename(index=str))
    sizes = {"n_nhoods": min(60, len(case.query)), "k_min": 60, "k_max": 400, "min_n_cells": 5}
    options = {"exclude_same_study": False, "seed": 0, "verbose": False}
    np.random.seed(0)  # noqa: NPY002  It draws its centres from the global state, whatever `seed`.
    with warnings.catch_warnings(action="ignore"):
        run_mapqc(both, "X", "part", "q", "r", "sample", **sizes, **options)
    scores = both.obs["mapqc_score"].iloc[len(case.reference) :].astype(float)
    return None if scores.isna().all() else scores.fillna(scores.median()).to_numpy()


def judged(case: Case, reference: Reference, with_mapqc: bool = False) -> dict[str, float]:
    order = content_order(case.query)
    found = novelty(reference, case.query[order])
    ours, new = found.novelty[np.argsort(order)], case.novel
    called = pd.Series(ours >= NOVEL_FROM)
    row = {"new cells novel": called[new].mean(), "others novel": called[~new].mean()}
    row |= {offset: found.offset == offset for offset in ("shifted", "unlike")}
    if not new.all():
        scores = {"embconf": ours, **baselines(case), "mapQC": mapqc(case) if with_mapqc else None}
        row |= {name: roc_auc_score(new, s) for name, s in scores.items() if s is not None}
    return row


def _some(case: Case, cells: np.ndarray) -> Case:
    return case._replace(query=case.query[cells], novel=case.novel[cells])


def new_types() -> None:
    rows, rng = [], np.random.default_rng(0)
    for name in datasets.single_cell():
        for number, case in enumerate(left_out(name)):
            reference, about = Reference.of(case.reference), {"sealed": name in datasets.SEALED}
            step = rng.normal(size=case.query.shape[1]).astype(np.float32)
            step *= 2 * np.median(reference.neighbors.distances[:, :5]) / np.linalg.norm(step)
            variants = {
                "all its cells": case,
                "10 cells": _some(case, ~case.novel | (case.novel.cumsum() <= 10)),
                "only the new type": _some(case, case.novel),
                "all shifted": case._replace(query=case.query + step),
            }
            for kind, variant in variants.items():
                found = judged(variant, reference, with_mapqc=variant is case and number == 0)
                rows.append(about | {"query": kind, "set": name} | found)
    table = pd.DataFrame(rows)
    groups = table.groupby(["query", "sealed"])
    counts = {"cases": groups.size(), "sets": groups["set"].nunique()}
    show("A type left out", groups.mean(numeric_only=True).assign(**counts))
    _where_mapqc_ran(table)


def batches() -> None:
    rows = [
        {"set": name} | judged(case, Reference.of(case.reference), with_mapqc=True)
        for name in BATCHED
        for case in across_batches(name)
    ]
    table = pd.DataFrame(rows)
    show("Across batches", table.groupby("set").mean().assign(cases=table.groupby("set").size()))
    show("All cases", table.mean(numeric_only=True))
    _where_mapqc_ran(table)


def _where_mapqc_ran(table: pd.DataFrame) -> None:
    ran = table.dropna(subset="mapQC")[["embconf", "distance", "uncertainty", "mapQC"]]
    show(f"The {len(ran)} cases where mapQC ran", ran.mean())


def misplaced() -> None:
    rows = []
    for name in (*datasets.HEADLINE, *datasets.SEALED):
        adata = datasets.sample(datasets.prepared(name), 3000)
        labels = adata.obs[datasets.LABEL].cat.codes.to_numpy()
        new = np.random.default_rng(0).random(adata.n_obs) < 1 / 3
        values = projected(adata.X, ~new, new)
        for technique, fit in PROJECTIONS.items():

            def draw(fit=fit, values=values) -> dict[str, np.ndarray]:
                points, project = fit(values["reference"])
                return {"reference": points, "query": project(values["query"])}

            maps = on_disk(f"projections/{name}_{technique}", draw)
            reference, query = (
                ad.AnnData(obsm={"X_pca": values[p], "X_tsne": maps[p]}, shape=(len(maps[p]), 0))
                for p in ("reference", "query")
            )
            embconf.tl.query(query, reference, use_rep="X_pca", model=held_out_model(name))
            near = NearestNeighbors(n_neighbors=20).fit(maps["reference"]).kneighbors(maps["query"])
            known = np.isin(labels[new], labels[~new][label_sizes(labels[~new]) > 20])
            wrong = (labels[~new][near[1]] == labels[new, None]).mean(axis=1)[known] < 0.5
            scores = {"embconf": query.obs["confidence"], "NPR": query.obs["confidence_npr"]}
            found = {n: average_precision_score(wrong, -s[known]) for n, s in scores.items()}
            found["novel"] = np.mean(query.obs["confidence_reason"][known] == "novel")
            rows.append({"sealed": name in datasets.SEALED, "by": technique} | found)
    table = pd.DataFrame(rows).groupby(["sealed", "by"]).mean()
    show("Wrongly placed cells: average precision", table.eval("ratio = embconf / NPR"))


PARTS = {part.__name__: part for part in (new_types, batches, misplaced)}

if __name__ == "__main__":
    sc.settings.verbosity = 0
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
