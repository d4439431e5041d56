from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from embconf.groups.distortion import group_table, spacings, stretch
from embconf.io import log
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.maps.global_correlation import DistantPairs
from embconf.tl._findings import describe_concerns, describe_distances, describe_sizes

if TYPE_CHECKING:
    from anndata import AnnData

#: More are no groups of cells, but a column of names or measurements.
_MAX_GROUPS = 10_000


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
            f"The map was compared with {shapes.results.params['source']}, which is a graph, has "
            "changed or is gone, and sizes and distances need a matrix. Name one with `use_rep` "
            "in `embconf.tl.confidence`."
        )
    groups = shapes.labels(groupby)
    if groups is not None and not 0 < len(groups.categories) <= _MAX_GROUPS:
        raise ValueError(
            f"`obs[{groupby!r}]` makes {len(groups.categories):,} groups of the scored cells. "
            f"Pass a column with 1 to {_MAX_GROUPS:,} cell types or clusters."
        )
    start = log.info("measuring the map's distortion")
    with log.running(n_jobs):
        layout = shapes.layout
        on_map, in_data = spacings(layout)
        stretched = stretch(layout, on_map, in_data)
        table = group_table(layout, shapes.named_islands() if groups is None else groups, on_map)
        correlation = DistantPairs(layout.data.values, 0).correlation(layout.points)
    record = {"table": table.copy(), "groupby": groupby or "", "correlation": correlation}
    table.attrs["sizes"] = describe_sizes(table, stretched)
    table.attrs["distances"] = describe_distances(table, correlation)
    shapes.store("distortion", record | table.attrs, shapes.of_all(stretched))
    for sentence in [*describe_concerns(table), *table.attrs.values()]:
        log.info(f"    {sentence}")
    log.info("    finished", time=start, deep=f"added '{key}_stretch' to adata.obs")
    return table
