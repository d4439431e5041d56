from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from embconf.groups.batches import batch_shares, commonest
from embconf.groups.island_table import evidence, island_table
from embconf.groups.populations import find_populations
from embconf.io import log
from embconf.io.marker_genes import marker_genes
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.tl._findings import describe_islands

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
        are too few cells to tell, or no other island; else `unsupported`.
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
            "so makes gaps. Run `embconf.tl.islands` on all cells, before `pp.filter_cells`."
        )
    shapes = Shapes(results).checked("islands")
    label_key = label_key or results.label_key_if_there
    labels, batches = shapes.labels(label_key), shapes.labels(batch_key)
    start = log.info("testing the islands")
    with log.running(n_jobs):
        named = shapes.named_islands()
        alone = len(named.categories) == 1
        tested = {} if alone else find_populations(shapes.data, shapes.islands).tested
        table = island_table(named, tested)
        if labels is not None:
            codes, shares = commonest(shapes.islands, labels.codes)
            table["label"] = pd.Categorical.from_codes(codes, labels.categories)
            table["label_share"] = shares
        if batches is not None:
            types = None if labels is None else labels.codes
            codes = batch_shares(shapes.layout, batches.codes, types)
            table["batch"] = pd.Categorical.from_codes(codes, batches.categories)
        genes = marker_genes(shapes, {island: test.nearest for island, test in tested.items()})
        table["genes"] = [genes.get(island, "") for island in range(len(table))]
    shapes.store("islands", {"table": table.copy(), "evidence": evidence(tested, len(table))})
    for sentence in describe_islands(table):
        log.info(f"    {sentence}")
    log.info("    finished", time=start, deep=f"added '{key}_island' to adata.obs")
    return table
