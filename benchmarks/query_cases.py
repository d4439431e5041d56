"""References that lack one type, with queries that have it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import datasets
from benchmarks.maps import on_disk
from benchmarks.rare_types import distinct_types
from embconf.arrays.matrix import as_matrix, dense
from embconf.arrays.pca import principal_axes

BATCHED = (
    "adt_blood_multistudy",
    "baron_human_sub2812",
    "baron_mouse",
    "celllines_mixology",
    "pancreas_5studies_hvg500",
    "pancreas_5studies_sub1000",
    "pbmc_kang",
    "segerstolpe_sub702",
)
MAX_TYPES, MAX_BATCHES, MIN_CELLS = 6, 2, 10


class Case(NamedTuple):
    reference: np.ndarray
    query: np.ndarray
    #: Which cells of the query are of the type that the reference lacks.
    novel: np.ndarray
    reference_labels: np.ndarray
    reference_batches: np.ndarray


def projected(values, reference: np.ndarray, query: np.ndarray) -> dict[str, np.ndarray]:
    """Return both on the reference's own PCs, which then know nothing of the missing type."""
    matrix = as_matrix(values)
    if matrix.shape[1] <= 100:
        return {"reference": dense(matrix[reference]), "query": dense(matrix[query])}
    axes = principal_axes(matrix[reference], 50, passes=4)
    return {"reference": axes(matrix[reference]), "query": axes(matrix[query])}


def left_out(name: str) -> Iterator[Case]:
    """Split a set at random, 70 to 30, and move all of each distinct type in turn to the query."""
    adata = datasets.prepared(name)
    labels = adata.obs[datasets.LABEL].cat.codes.to_numpy()
    in_query = np.random.default_rng(0).random(len(labels)) < 0.3
    types = distinct_types(adata.obsm["source"], labels)
    for label in types[:: len(types) // MAX_TYPES + 1] if len(np.unique(labels)) > 2 else ():
        reference = ~in_query & (labels != label)
        query = in_query | ((labels == label) & (np.sum(in_query & (labels == label)) < MIN_CELLS))
        found = on_disk(f"queries/{name}_{label}", lambda: projected(adata.X, reference, query))  # noqa: B023
        thirds = np.arange(reference.sum()) % 3
        yield Case(*found.values(), labels[query] == label, labels[reference], thirds)


def across_batches(name: str) -> Iterator[Case]:
    """Take a batch as the query, drop a type from the others, and integrate all by Harmony."""
    adata = datasets.prepared(name)
    labels, batches = (
        adata.obs[datasets.LABEL].cat.codes.to_numpy(),
        pd.factorize(adata.obs["batch"])[0],
    )
    sizes = pd.crosstab(batches, labels).drop(columns=-1, errors="ignore")
    for batch in sizes.sum(axis=1).nlargest(MAX_BATCHES + 1).index[-MAX_BATCHES:]:
        types = sizes.columns[sizes.loc[batch] >= MIN_CELLS]
        for label in types[:: len(types) // MAX_TYPES + 1]:
            query, reference = batches == batch, (batches != batch) & (labels != label)

            def integrate(query=query, reference=reference) -> dict[str, np.ndarray]:
                from harmonypy import run_harmony

                kept = query | reference
                pcs = datasets.reduce(adata[kept].copy(), 30)
                obs = pd.DataFrame({"batch": batches[kept].astype(str)})
                both = np.float32(run_harmony(pcs, obs, "batch", verbose=False).Z_corr)
                return {"reference": both[reference[kept]], "query": both[query[kept]]}

            found = on_disk(f"queries/{name}_{batch}_{label}", integrate)
            yield Case(
                *found.values(), labels[query] == label, labels[reference], batches[reference]
            )
