from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from anndata import AnnData

from embconf.io import log
from embconf.io.columns import read_labels
from embconf.io.inputs import read_inputs
from embconf.io.maps import find_basis
from embconf.io.modalities import check_adata
from embconf.io.source import Request
from embconf.models import Model
from embconf.models.examples import Examples
from embconf.models.fingerprint import cell_hashes, matches, sketch
from embconf.models.kinds import KINDS
from embconf.models.training import train_model
from embconf.runtime import progress, seed_from


def train(
    adata: AnnData | Sequence[AnnData],
    label_key: str,
    *,
    kind: Literal["forest", "general"] | None = None,
    name: str = "custom",
    basis: str | None = None,
    use_rep: str | None = None,
    layer: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    neighbors_key: str | None = None,
    grid_search: bool = False,
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
) -> Model:
    """Train a model on maps of labelled cells.

    Parameters
    ----------
    adata
        One or more data sets, each with its own map. They are not changed.
    label_key
        The column of `obs` with the cell types, in each of them.
    kind
        `"general"` for the features of the default model, or `"forest"` for the random forest of
        Ozgode Yigin and Saygili, which hardly carries over to other studies. By default
        `"general"`, unless `grid_search` asks for a forest.
    name
        What results will call the model.
    basis, use_rep, layer, n_pcs, metric, neighbors_key
        The map and the data to compare it with, as in `tl.confidence`.
    grid_search
        Choose a forest's setting by their grid search, on a sample of 1,500 cells.
        This takes minutes. By default it has 200 trees of depth 10, which try 10 features a split.
    rng
        Seeds the fit and the folds.
    n_jobs
        Number of threads. `None` uses every core.

    Returns
    -------
    The model, for `tl.confidence(model=...)` and `Model.save`. Its `accuracy` is
    cross-validated: over whole data sets if there are several, else over cells.

    Examples
    --------
    >>> model = embconf.tl.train(adata, "bulk_labels")
    >>> model.accuracy["auroc"] > 0.5
    True
    """
    kind = kind or ("forest" if grid_search else "general")
    adatas = list(adata) if isinstance(adata, list | tuple) else [adata]
    if not adatas:
        raise ValueError("There is no data to train on. Pass at least one AnnData.")
    if kind not in KINDS:
        raise ValueError(f"`kind` is {kind!r}. Pass one of {list(KINDS)}.")
    if grid_search and kind != "forest":
        raise ValueError("`grid_search` is for forests. Pass `kind='forest'`.")
    if not name.isprintable():
        raise ValueError(f"`name` is {name!r}. Pass one line of printable text.")
    for one in adatas:
        check_adata(one)
        read_labels(one, label_key)
    request, seed = Request(use_rep, layer, n_pcs, metric, neighbors_key), seed_from(rng)
    start = log.info(f"training a {kind} model on {len(adatas)} data set(s)")
    sets: list[Examples] = []
    sketches: list[list[np.ndarray]] = []
    fingerprints: list[np.ndarray] = []
    with log.running(n_jobs):
        for one in progress(adatas, "features"):
            key = find_basis(one, basis)
            inputs = read_inputs(
                one, [key], request, None, kind=kind, label_key=label_key, seed=seed
            )
            hashes = cell_hashes(inputs.reference, inputs.names)
            fingerprints += map(sketch, hashes)
            # Several maps of the same cells are one data set, or the folds would share cells.
            hashes.append(inputs.stamps[inputs.cells, 0].astype(np.uint64))
            same = (sets[i].group for i, known in enumerate(sketches) if matches(known, hashes))
            scored = inputs.scored(inputs.coordinates[key])
            sets.append(Examples.of(scored, kind, next(same, len(sets)), seed))
            sketches.append([sketch(each) for each in hashes])
        model = train_model(
            sets,
            kind=kind,
            name=name,
            fingerprints=fingerprints,
            grid_search=grid_search,
            seed=seed,
        )
    log.info(
        f"    finished: AUROC {model.accuracy['auroc']:.2f}, {model.card['validation']}", time=start
    )
    return model
