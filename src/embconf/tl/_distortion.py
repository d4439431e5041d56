from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from embconf.io import log
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.report.shapes import distortion_record, read_groups
from embconf.report.words.shapes import describe_concerns

if TYPE_CHECKING:
    from anndata import AnnData


def distortion(
    adata: AnnData,
    groupby: str | None = None,
    *,
    key: str = "confidence",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Tell whether the sizes of groups on the map, and the distances between them, may be read.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    groupby
        A column of `obs` with cell types or clusters. By default the map's own islands.
    key
        The `key_added` of the scores.
    n_jobs
        Number of threads. `None` uses every core.

    Returns
    -------
    A row for each group, the most distorted first. `attrs["sizes"]` and `attrs["distances"]` each
    hold a sentence on the whole map. All of it is kept in `uns["confidence"]["distortion"]`.

    `n_cells`
        Its size.
    `size_ratio`
        Its width as drawn over its spread in the data; 1 is the map's usual. Missing under five
        cells.
    `nearest_in_data`, `nearest_on_map`
        The group that is nearest to it in each.
    `concern`
        `too_large` or `too_small` if it stands out even from how this map draws the others;
        `false_neighbor` if it is drawn beside an unrelated group and far from its nearest.

    It also sets `obs["confidence_stretch"]`: how far the map spreads the cells around each cell,
    against their spread in the data. 1 is the map's usual.

    Examples
    --------
    >>> embconf.tl.confidence(adata)
    >>> table = embconf.tl.distortion(adata, "bulk_labels")
    >>> table.attrs["sizes"]
    'Sizes may not be read: ...'
    """
    shapes = Shapes(read_results(adata, key)).checked("distortion")
    if shapes.results.matrix is None:
        raise ValueError(
            "Sizes and distances need a matrix, and the map was compared with a graph, or with "
            "data that has since changed. Name one with `use_rep` in `embconf.tl.confidence`."
        )
    start = log.info("measuring the map's distortion")
    with log.running(n_jobs):
        groups = shapes.named_islands() if groupby is None else read_groups(shapes, groupby)
        record, stretch = distortion_record(shapes, groups, groupby)
    shapes.store({"distortion": (record, stretch)})
    table = record["table"].copy()
    table.attrs = {name: record[name] for name in ("sizes", "distances")}
    for sentence in [*describe_concerns(table), *table.attrs.values()]:
        log.info(f"    {sentence}")
    log.info("    finished", time=start, deep=f"added '{key}_stretch' to adata.obs")
    return table
