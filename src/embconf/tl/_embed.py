from __future__ import annotations

import os
from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from embconf.arrays.checks import check_size
from embconf.arrays.matrix import spread
from embconf.constants import K
from embconf.io import log
from embconf.io.columns import read_mask
from embconf.io.inputs import read_inputs
from embconf.io.source import Request
from embconf.io.store import SWEEP, Store
from embconf.io.sweeps import Sweep, sweep_slots, write_sweep
from embconf.maps.embedders import find_technique
from embconf.maps.sweep import CRITERIA, run_sweep
from embconf.models import Model, load
from embconf.models.catalogue import DEFAULT_MODEL
from embconf.runtime import seed_from

if TYPE_CHECKING:
    from anndata import AnnData


def embed(
    adata: AnnData,
    technique: str = "tsne",
    *,
    grid: Mapping[str, Any] | None = None,
    by: str = "trustworthiness",
    n_components: int = 2,
    model: str | os.PathLike[str] | Model = DEFAULT_MODEL,
    use_rep: str | None = None,
    layer: str | None = None,
    n_pcs: int | None = None,
    mask_obs: str | np.ndarray | None = None,
    key_added: str | None = None,
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Draw a map at each setting of a grid, and keep the most faithful.

    Parameters
    ----------
    adata
        Annotated data.
    technique
        `"tsne"`, `"umap"`, `"pca"`, `"projection_pursuit"` or `"random_projection"`; up to
        10,000 cells, `"sammon"`, `"isomap"` or `"laplacian_eigenmaps"`; up to 5,000, `"lle"` or
        `"mvu"`, which needs the package `scs`.
    grid
        The technique's settings, each with one value or a list, such as
        `{"perplexity": [10, 30], "seed": [0, 1]}`. Every combination is drawn. By default a range
        that suits the technique; `{}` draws one map with its defaults.
    by
        Keep the map with the highest `"trustworthiness"`, mean `"confidence"`, or `"score"` of
        `tl.compare`.
    n_components
        2 or 3 dimensions.
    model
        The model behind `confidence`: a name, a path, or a `Model`.
    use_rep
        `"X"` or a key of `obsm`: the data to embed. By default what scanpy embeds, which is `X`
        if it has at most 50 columns, else its principal components.
    layer
        A layer to embed, in place of `use_rep`.
    n_pcs
        Use this many principal components, or leading columns of `use_rep`.
    mask_obs
        Embed only these cells: a boolean array, or the name of such a column of `obs`.
        The others get NaN.
    key_added
        Replaces `X_<technique>_best` below. Only an earlier result of `embed` is overwritten.
    rng
        Seeds the samples of the measures, and the technique unless `grid` has a `seed`.
    n_jobs
        Number of threads. `None` uses every core.
    copy
        Return a copy instead of writing to `adata`.

    Returns
    -------
    `None`, or the copy. Sets these fields:

    `obsm["X_<technique>_best"]`
        The map that was kept.
    `uns["X_<technique>_best"]`
        Its `params`, and the `curve`: a table with the figures of every setting.
    `obsm["X_<technique>_best_sweep_basis"]`
        All the maps, for `sweep=` in `tl.compare`, `tl.map_quality` and `pl.gallery`.

    Examples
    --------
    >>> embconf.tl.embed(adata, "isomap", grid={"n_neighbors": [10, 30]})
    >>> list(adata.uns["X_isomap_best"]["curve"].index)
    ['n_neighbors=10', 'n_neighbors=30']
    """
    chosen, model, seed = find_technique(technique), load(model), seed_from(rng)
    key = f"X_{chosen.name}_best" if key_added is None else key_added
    store = Store(adata, key, SWEEP)
    store.check_free(sweep_slots(key))
    if by not in CRITERIA:
        raise ValueError(f"`by` is {by!r}. Pass one of {CRITERIA}.")
    if not isinstance(n_components, Integral) or n_components not in {2, 3}:
        raise ValueError(f"`n_components` is {n_components!r}. A map has 2 or 3.")
    cells = read_mask(adata, mask_obs)
    n_cells = int(cells.sum())
    check_size(n_cells, K)
    chosen.check_size(n_cells)
    settings = chosen.settings(grid, n_cells)
    start = log.info(f"drawing {len(settings)} map(s) with {chosen.name}")
    with log.running(n_jobs):
        request = Request(use_rep, layer, n_pcs)
        inputs = read_inputs(adata, [], request, model, mask_obs=cells, seed=seed)
        log.info(f"    embedding {inputs.source}")
        maps, curve = run_sweep(inputs.reference, model, chosen, settings, int(n_components))
    maps = {name: spread(points, cells) for name, points in maps.items()}
    sweep = Sweep(maps, curve, list(settings[0]), by, inputs.source)
    kept = {name: curve.at[sweep.best, name] for name in sweep.settings}
    params = {"technique": chosen.name, "n_components": int(n_components), "model": model.name}
    if inputs.source.has_components:  # Unrecorded, it would be guessed.
        params["n_pcs"] = inputs.n_columns
    result = write_sweep(store, sweep, params | kept, inputs.stamps, copy)
    log.info(f"    kept {sweep.best}", time=start, deep=f"added {key!r} to adata.obsm and .uns")
    return result
