from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from embconf.io import log
from embconf.io.recipes import chosen_recipe
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.maps.stability import redrawn_often
from embconf.report.words.phrases import describe_settings
from embconf.report.words.shapes import describe_stability
from embconf.runtime import seed_from

if TYPE_CHECKING:
    from anndata import AnnData

_MAX_MAPS = 200


def stability(
    adata: AnnData,
    *,
    n_maps: int = 10,
    technique: str | None = None,
    settings: Mapping[str, Any] | None = None,
    key: str = "confidence",
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Draw the map again, each time from another seed and without a tenth of the cells.

    What does not come back was chance. What does may still be a habit of the technique, so
    ask `tl.islands` whether the data has a gap.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    n_maps
        How many maps to draw, from 2 to 200.
    technique
        One of those of `tl.embed`. By default the one that was recorded with the map, or that
        its name gives.
    settings
        The technique's settings, such as `{"perplexity": 10}`. By default those that scanpy or
        embconf recorded, and else scanpy's defaults.
    key
        The `key_added` of the scores.
    rng
        Seeds the maps, and the choice of the cells that are left out.
    n_jobs
        Number of threads. `None` uses every core.

    Returns
    -------
    A row for each island of `tl.islands`. It is kept in `uns["confidence"]["stability"]`, with
    the settings used.

    `n_cells`
        Its size.
    `comes_back`
        The share of the maps on which its cells lie apart from all others.
    `stability`
        The mean of its cells' `obs["confidence_stability"]`, which this sets: the share of a
        cell's neighbours on the map that stay among the 5% of cells nearest to it.

    Examples
    --------
    >>> embconf.tl.confidence(adata)
    >>> table = embconf.tl.stability(adata, n_maps=3)
    >>> list(table.columns)
    ['n_cells', 'comes_back', 'stability']
    """
    if not isinstance(n_maps, Integral) or not 2 <= n_maps <= _MAX_MAPS:
        raise ValueError(f"`n_maps` is {n_maps!r}. Pass a whole number from 2 to {_MAX_MAPS}.")
    results, seed = read_results(adata, key), seed_from(rng)
    shapes = Shapes(results).checked("stability")
    recipe = chosen_recipe(results, technique, settings)
    if results.matrix is None and results.source.graph is None:
        raise ValueError(
            f"The map was drawn from {results.params['source']}, which has changed or is gone. "
            "Restore it, or draw and score the map again."
        )
    start = log.info(f"drawing {n_maps} maps by {describe_settings(recipe.technique, recipe.used)}")
    with log.running(n_jobs):
        # With neighbours to spare, one search serves for every subset of the cells.
        reference = shapes.reference(int(1.2 * recipe.n_neighbors) + 10, seed)
        order, rows = reference.order, np.argsort(reference.order)
        company, islands = rows[shapes.on_map[order]], shapes.islands[order]
        of_cells, comes_back = redrawn_often(
            recipe.drawer(reference), company, islands, int(n_maps), np.random.default_rng(seed)
        )
    by_island = pd.Series(of_cells[rows]).groupby(shapes.named_islands(), observed=True)
    table = pd.DataFrame(
        {"n_cells": by_island.size(), "comes_back": comes_back, "stability": by_island.mean()}
    )
    table.index = pd.Index(list(table.index), dtype=object, name="island")
    record = {"n_maps": int(n_maps), "technique": recipe.technique, "settings": recipe.used}
    shapes.store({"stability": (record | {"table": table.copy()}, shapes.of_all(of_cells[rows]))})
    log.info(f"    {describe_stability(table, n_maps)}")
    log.info("    finished", time=start, deep=f"added '{key}_stability' to adata.obs")
    return table
