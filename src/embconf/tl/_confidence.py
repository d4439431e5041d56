from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np

from embconf.cells.scores import scores_of
from embconf.cells.verdict import CAUSES
from embconf.io import log
from embconf.io.inputs import read_inputs
from embconf.io.maps import find_basis
from embconf.io.results import slots, write_results
from embconf.io.source import Request
from embconf.io.store import SCORES, Store
from embconf.models import Model, load
from embconf.models.catalogue import DEFAULT_MODEL
from embconf.report.words.cells import describe_reasons
from embconf.runtime import seed_from

if TYPE_CHECKING:
    from anndata import AnnData


def confidence(
    adata: AnnData,
    label_key: str | None = None,
    *,
    basis: str | None = None,
    model: str | os.PathLike[str] | Model = DEFAULT_MODEL,
    use_rep: str | None = None,
    layer: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    neighbors_key: str | None = None,
    n_neighbors: int = 20,
    mask_obs: str | np.ndarray | None = None,
    key_added: str = "confidence",
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Score how far each cell's place on a map can be trusted, and say why.

    Parameters
    ----------
    adata
        Annotated data with a map in `obsm`, or a MuData, which then gets the results itself.
    label_key
        A column of `obs` with cell types. It adds the observed fields and can add doubt;
        the score never reads it.
    basis
        The map's key in `obsm`. By default the t-SNE, else the UMAP. In a MuData, the joint map
        comes first, and `"rna:X_umap"` names a modality's.
    model
        A name from `models.available`, a model file's path, or a `Model`.
    use_rep
        `"X"` or a key of `obsm`: the data to compare the map with. By default, the data that
        the map was made from, as scanpy recorded it or as the map best preserves it.
    layer
        A layer to compare the map with, in place of `use_rep`.
    n_pcs
        Use this many principal components, or leading columns of `use_rep`.
    metric
        `"euclidean"`, `"cosine"` or `"correlation"`. By default, as recorded or as fits best.
    neighbors_key
        A graph to compare with, in place of a matrix: a key of `obsp`, or of `uns` as in scanpy.
    n_neighbors
        Neighbourhood size for NPR and the observed fields. The model keeps its own.
    mask_obs
        Score only these cells: a boolean array, or the name of such a column of `obs`.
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
    `None`, or the copy. Sets these fields, with missing values for cells that were not scored:

    `obs["confidence"]`
        From 0 to 1: high where a cell's map neighbours are likely to be of its own kind.
    `obs["confidence_placement"]`
        The map's part of that alone: whether the cell lies where the data puts it.
    `obs["confidence_npr"]`
        The share of its data neighbours that are also its map neighbours.
    `obs["confidence_reason"]`
        `ok` from the model's threshold up; else `misplaced`, `mixed` or `borderline`. Labels add
        `rare` and `label_conflict`.
    `obs["confidence_observed"]`, `obs["confidence_observed_data"]`
        With labels: the share of its map neighbours, and of its data neighbours, with its label.
    `obs["confidence_erroneous"]`
        With labels: whether the share on the map is under one half.
    `obs["confidence_resembles"]`
        With labels: the commonest label among its data neighbours.
    `obsm["confidence_features"]`, `obsm["confidence_basis"]`
        What the model saw, and the coordinates that were scored.
    `obsm["confidence_cap"]`, `obsm["confidence_stamps"]`
        What the filter's cap guards, and checksums by which embconf knows stale results.
    `obsp["confidence_data_neighbors"]`, `obsp["confidence_map_neighbors"]`
        Both neighbourhoods, with their distances in the data.
    `uns["confidence"]`
        The `verdict` on the whole map: `sound`, `flawed` or `unrelated`. The parameters really
        used, among them the `threshold` and whether anything stored `explained` the map. The
        features' names, and whether the model trained on these cells.

    Examples
    --------
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> adata.uns["confidence"]["params"]["basis"]
    'X_umap'
    """
    store, request = (
        Store(adata, key_added, SCORES),
        Request(use_rep, layer, n_pcs, metric, neighbors_key),
    )
    store.check_free(slots(key_added))
    loaded, basis = load(model), find_basis(adata, basis)
    start = log.info(f"computing confidence with the model {loaded.name!r}")
    with log.running(n_jobs):
        inputs = read_inputs(
            adata,
            [basis],
            request,
            loaded,
            label_key=label_key,
            mask_obs=mask_obs,
            n_neighbors=n_neighbors,
            seed=seed_from(rng),
        )
        scores = scores_of(inputs.scored(inputs.coordinates[basis]), inputs.cells, inputs.names)
    asked = request.given | {"masked": mask_obs is not None}
    asked |= {} if isinstance(model, Model) else {"model": os.fspath(model)}
    asked |= {"rng": rng} if isinstance(rng, int) else {}
    result = write_results(store, inputs, scores, asked, copy)
    if scores.verdict == "unrelated":
        log.warning(f"The map is no closer to {inputs.source} than a random one. {CAUSES}.")
    log.info(
        f"    cell by cell, the map is {scores.verdict}; `embconf.tl.summary` tests its shapes"
    )
    for line in describe_reasons(scores.reason, inputs.labels):
        log.info(f"    {line}")
    if scores.in_sample:
        log.info(f"    {loaded.name!r} was trained on these cells, so its scores are in-sample")
    log.info("    finished", time=start, deep=f"added {key_added!r} to adata.obs and adata.uns")
    return result
