from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from embconf.io import log
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.report.shapes import island_record
from embconf.report.words.shapes import describe_islands

if TYPE_CHECKING:
    from anndata import AnnData


def islands(
    adata: AnnData,
    label_key: str | None = None,
    *,
    batch_key: str | None = None,
    key: str = "confidence",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test whether the data has a gap between each island of the map and what is nearest to it.

    An island is five cells or more with empty space around them. Run this before
    `pp.filter_cells`, which removes the cells between populations and so makes gaps.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    label_key
        A column of `obs` with cell types, by default the one that the cells were scored with.
        It describes the islands; the test never reads it.
    batch_key
        A column of `obs` with batches, samples or donors.
    key
        The `key_added` of the scores.
    n_jobs
        Number of threads. `None` uses every core.

    Returns
    -------
    A row for each island, from `island 1`, the largest. It sets `obs["confidence_island"]`, and
    keeps the table in `uns["confidence"]["islands"]`.

    `n_cells`, `nearest`
        Its size, and the island that it is least apart from in the data.
    `gap`
        From 1, where no cell lies between the two, to 0, where as many do as in the sparser.
    `p_value`
        The chance of such a gap in data that has none. It allows for the number of islands, and
        for the map's having chosen them. Missing where the map was compared with a graph.
    `verdict`
        `distinct` if the gap is at least 0.5, at a p-value of at most 0.05; `unclear` if there
        are too few cells to tell, if it is as sure but only 0.25 or more, if it shows only along a
        bent border, or if there is no other island; else `unsupported`.
    `label`, `label_share`
        With labels: its commonest, and that label's share of its cells.
    `batch`
        With `batch_key`: the batch, if the island is that batch's share of a type that lies
        elsewhere too.
    `genes`
        Up to five genes of `X` that are most raised against the nearest island.

    Examples
    --------
    >>> embconf.tl.confidence(adata)
    >>> table = embconf.tl.islands(adata, "bulk_labels")
    >>> list(table.columns[:5])
    ['n_cells', 'nearest', 'gap', 'p_value', 'verdict']
    """
    results = read_results(adata, key)
    if results.was_filtered:
        raise ValueError(
            "These cells were filtered by confidence, which removes those between populations and "
            "so makes gaps. Run `embconf.tl.islands` on all cells. If you only chose cell types, "
            "score them again with a new `key_added`."
        )
    shapes = Shapes(results).checked("islands")
    start = log.info("testing the islands")
    with log.running(n_jobs):
        label_key = label_key or results.label_key_if_there
        record = island_record(shapes, label_key, batch_key, genes=True)
    shapes.store({"islands": (record, None)})
    table = record["table"].copy()
    for sentence in describe_islands(table):
        log.info(f"    {sentence}")
    log.info("    finished", time=start, deep=f"added '{key}_island' to adata.obs")
    return table
