from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from embconf.arrays.matrix import spread
from embconf.io import log
from embconf.io.columns import read_mask
from embconf.io.inputs import Inputs, read_inputs
from embconf.io.maps import find_basis, read_map
from embconf.io.redrawn import Redrawn, earlier_map, redrawn_slots, write_redrawn
from embconf.io.source import Request
from embconf.io.store import REDRAWN, Store
from embconf.maps.affinities import Affinities
from embconf.maps.quality import measure
from embconf.maps.redraw import MAX_CELLS, TECHNIQUES, draw_better, turned_like
from embconf.report.words.redrawn import MEASURES, describe_change
from embconf.runtime import seed_from

if TYPE_CHECKING:
    from anndata import AnnData


def redraw(
    adata: AnnData,
    technique: str = "tsne",
    *,
    basis: str | None = None,
    use_rep: str | None = None,
    layer: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    mask_obs: str | np.ndarray | None = None,
    key_added: str | None = None,
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Draw a t-SNE or UMAP with fewer cells among the wrong type, and truer distances.

    It reads no labels, needs no tuning and keeps every cell. Any earlier map stays as it is.

    Parameters
    ----------
    adata
        Annotated data.
    technique
        `"tsne"` or `"umap"`.
    basis
        The earlier map, whose data is drawn and which the new one is turned to match and compared
        with. By default the one by the same technique, else by the other, if there is any.
    use_rep
        `"X"` or a key of `obsm`: the data to draw. By default that of the earlier map, or else
        what scanpy would embed.
    layer
        A layer to draw, in place of `use_rep`.
    n_pcs
        Use this many principal components, or leading columns of `use_rep`.
    metric
        `"euclidean"`, `"cosine"` or `"correlation"`. By default that of the earlier map.
    mask_obs
        Draw only these cells: a boolean array, or the name of such a column of `obs`.
        The others get NaN.
    key_added
        Replaces `X_<technique>_redrawn` below. Only an earlier result of `redraw` is overwritten.
    rng
        Seeds the map.
    n_jobs
        Number of threads. `None` uses every core.
    copy
        Return a copy instead of writing to `adata`.

    Returns
    -------
    `None`, or the copy. Sets these fields:

    `obsm["X_<technique>_redrawn"]`
        The map, for `basis=` in `sc.pl.embedding` and in every tool of embconf.
    `uns["X_<technique>_redrawn"]`
        Its `params`, and its `measures` before and after. They are taken against the data as it
        was given, which favours the earlier map.
    `obsm["X_<technique>_redrawn_basis"]`
        The earlier map, for `pl.redraw`.

    Examples
    --------
    >>> embconf.tl.redraw(adata)
    >>> adata.obsm["X_tsne_redrawn"].shape
    (700, 2)
    """
    name = str(technique).lower().replace("-", "")
    if name not in TECHNIQUES:
        raise ValueError(f"`technique` is {technique!r}. Pass one of {TECHNIQUES}.")
    store = Store(adata, f"X_{name}_redrawn" if key_added is None else key_added, REDRAWN)
    store.check_free(redrawn_slots(store.key))
    cells, seed = read_mask(adata, mask_obs), seed_from(rng)
    if cells.sum() > MAX_CELLS:
        raise ValueError(
            f"There are {cells.sum():,} cells, and the limit is {MAX_CELLS:,}. "
            "Draw a sample with `mask_obs`."
        )
    basis = earlier_map(adata, name) if basis is None else find_basis(adata, basis)
    before = np.full((len(cells), 2), np.nan) if basis is None else read_map(adata, basis)
    placed = cells & ~np.isnan(before).any(axis=1)
    # A map of some of the cells says nothing of the data of all.
    bases = [basis] if basis is not None and (placed == cells).all() else []
    start = log.info(f"drawing a better {name}")
    with log.running(n_jobs):
        request = Request(use_rep, layer, n_pcs, metric)
        inputs = read_inputs(adata, bases, request, None, mask_obs=cells, seed=seed)
        _check_drawable(inputs, basis)
        reference = inputs.reference
        points = draw_better(Affinities.of(reference), name, seed)[np.argsort(reference.order)]
        if placed.any() and before.shape[1] > 1:
            points = turned_like(points, before[cells, :2])
        maps = dict.fromkeys(["before"] * len(bases), before) | {"after": spread(points, cells)}
        measures = pd.DataFrame({k: measure(inputs.scored(p), MEASURES) for k, p in maps.items()})
    params = {"technique": name, "seed": seed} | ({} if basis is None else {"basis": basis})
    redrawn = Redrawn(store.key, params, measures, maps["after"], before.astype(np.float32))
    result = write_redrawn(store, redrawn, inputs, copy)
    for sentence in describe_change(measures):
        log.info(f"    {sentence}")
    log.info("    finished", time=start, deep=f"added {store.key!r} to adata.obsm and .uns")
    return result


def _check_drawable(inputs: Inputs, basis: str | None) -> None:
    if inputs.source.graph is not None:
        raise ValueError(
            f"{basis!r} was made from {inputs.source}, and a map is redrawn from a matrix. "
            "Name one with `use_rep`; if the data has batches, one in which they are corrected."
        )
    if "modality" in inputs.params and inputs.source.use_rep == "X":
        raise ValueError(
            f"A MuData cannot record a map of a modality's `X`. Pass the modality itself, as in "
            f"`mdata[{inputs.params['modality']!r}]`."
        )
