from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np

from embconf.cells.query import score_query
from embconf.io import log
from embconf.io.query import HOW_TO_PROJECT, read_query, write_query
from embconf.io.results import column_name, slots
from embconf.io.source import Request
from embconf.io.store import SCORES, Store
from embconf.models import Model, load
from embconf.models.catalogue import DEFAULT_MODEL
from embconf.report.words.cells import OFFSETS, describe_novel
from embconf.runtime import seed_from

if TYPE_CHECKING:
    from anndata import AnnData


def query(
    adata: AnnData,
    reference: AnnData | str | np.ndarray,
    label_key: str | None = None,
    *,
    basis: str | None = None,
    model: str | os.PathLike[str] | Model = DEFAULT_MODEL,
    use_rep: str | None = None,
    layer: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    key_added: str = "confidence",
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Score new cells that were projected onto a reference's map, and find those it lacks.

    Both need the same map and the same space, as `sc.tl.ingest` or an integration gives them.
    The reference is not changed. It is fitted once, and kept for further queries.

    Parameters
    ----------
    adata
        The query, with its places on the reference's map in `obsm`.
    reference
        The reference; or, if `adata` holds both, a boolean column of `obs` or an array that is
        true for the reference's cells. Those keep any scores that they have.
    label_key
        A column of the reference's `obs` with its cell types.
    basis
        The map's key in both `obsm`. By default the t-SNE that they share, else the UMAP.
    model
        A model of the kind `general`: a name, a path, or a `Model`.
    use_rep
        `"X"` or a key of both `obsm`: the space that they share. By default the data that the
        reference's map was made from.
    layer
        A layer of both, in place of `use_rep`.
    n_pcs
        Use this many leading columns of `use_rep`.
    metric
        `"euclidean"`, `"cosine"` or `"correlation"`. By default, that of the reference's map.
    key_added
        Replaces the word `confidence` in each field below.
    rng
        Seeds the sample on which the source is tested, and the approximate search.
    n_jobs
        Number of threads. `None` uses every core.
    copy
        Return a copy instead of writing to `adata`.

    Returns
    -------
    `None`, or the copy. Sets these fields:

    `obs["confidence"]`, `obs["confidence_placement"]`, `obs["confidence_npr"]`
        As in `tl.confidence`, with a cell's neighbours taken among the reference's cells.
    `obs["confidence_novelty"]`
        From 0 to 1: high where the reference has nothing like the cell.
    `obs["confidence_reason"]`
        As in `tl.confidence`, and `novel` from a novelty of 0.5 up. The confidence is then at
        most 0.2.
    `obs["confidence_resembles"]`
        With labels: the commonest among its nearest in the reference. Missing for a novel cell.
    `uns["confidence"]`
        As in `tl.confidence`, and under `"reference"` its map and the query's `offset` from it:
        `none`, `shifted` as a whole, or `unlike` it even so. A query that is `unlike` it, or
        mostly `novel`, is at best `flawed`.

    Examples
    --------
    >>> adata.obs["known"] = adata.obs.eval("bulk_labels != 'CD19+ B' and n_genes % 3 > 0")
    >>> embconf.tl.query(adata, "known", "bulk_labels")
    >>> novel = adata.obs["confidence_reason"] == "novel"
    >>> adata.obs["bulk_labels"][novel].mode()[0]
    'CD19+ B'
    """
    store, loaded = Store(adata, key_added, SCORES), load(model)
    store.check_free([*slots(key_added), ("obs", column_name(key_added, "novelty"))])
    if loaded.kind != "general":
        raise ValueError(
            f"{loaded.name!r} is a forest, which knows no new cells. Pass a `general` model."
        )
    if reference is adata:
        raise ValueError("The query is its own reference. To score its map, use `tl.confidence`.")
    request, start = Request(use_rep, layer, n_pcs, metric), log.info("scoring the query")
    with log.running(n_jobs):
        read = read_query(adata, reference, basis, request, loaded, label_key, seed_from(rng))
        labels = read.inputs.labels
        labels = None if labels is None else labels[read.inputs.cells]
        scores = score_query(read.base, read.values, read.coordinates[read.cells], loaded, labels)
    if scores.verdict == "unrelated" and scores.offset != "none":
        raise ValueError(
            f"The query and the reference share no space: the query lies apart in "
            f"{read.inputs.source}, and its map does not follow that. {HOW_TO_PROJECT}."
        )
    result = write_query(store, read, scores, request.given, copy)
    if scores.verdict == "unrelated":
        log.warning(f"The query lies on the map no better than at random. {HOW_TO_PROJECT}.")
    if scores.offset in OFFSETS:
        log.warning(f"{OFFSETS[scores.offset]}.")
    log.info(f"    {describe_novel(scores.columns['reason'])}")
    log.info("    finished", time=start, deep=f"added {key_added!r} to adata.obs and adata.uns")
    return result
