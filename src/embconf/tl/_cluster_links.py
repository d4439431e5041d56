from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from embconf.io import log
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.report.words.shapes import describe_link

if TYPE_CHECKING:
    from anndata import AnnData

_MAX_LOGGED = 10


def cluster_links(
    adata: AnnData,
    label_key: str | None = None,
    *,
    key: str = "confidence",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Find groups that are apart on the map but joined in the data, and the reverse.

    A label that is drawn as several islands is judged island by island, as `beta (island 1)`,
    `beta (island 7)` and so on; the islands are those of `tl.islands`. Without labels, an island
    that holds several populations, or lobes with a bridge between them, is judged as
    `island 1 (part 1)` and so on.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    label_key
        A column of `obs` with cell types or clusters. By default the groups are the map's own
        islands, whether or not the cells were scored with labels.
    key
        The `key_added` of the scores.
    n_jobs
        Number of threads. `None` uses every core.

    Returns
    -------
    One row for each pair of groups, the suspect pairs first. Past 300 groups, pairs with no link
    on either side are left out. It sets `obs["confidence_link_group"]` to each cell's group,
    and keeps the table in `uns["confidence"]["cluster_links"]`.

    `group_a`, `group_b`
        The two groups.
    `data_strength`, `map_strength`
        How many neighbour links join them in the data and on the map: 0 is none, and 1 is as
        many as join the two halves of one of them.
    `verdict`
        `false_split` (drawn apart, with no gap in the data), `false_contact` (drawn touching, apart
        in the data) or `faithful`.
    `same_label`
        Whether they are islands of one label. If so, `faithful` means that the data supports
        the split.
    `n_cells_a`, `n_cells_b`
        Their sizes.
    `gap`, `p_value`
        As in `tl.islands`, for the pairs that their links made suspect.
    `bridge`
        Where the two touch on the map: `supported` if the data has cells between them, else
        `unsupported`.

    Examples
    --------
    >>> embconf.tl.confidence(adata)
    >>> links = embconf.tl.cluster_links(adata, "bulk_labels")
    >>> suspect = links[links["verdict"] != "faithful"]
    >>> list(suspect.columns[:5])
    ['group_a', 'group_b', 'data_strength', 'map_strength', 'verdict']
    """
    shapes = Shapes(read_results(adata, key)).checked("cluster_links")
    start = log.info("judging the links between groups")
    with log.running(n_jobs):
        links = shapes.links(label_key)
    record = {"table": links.table.copy(), "label_key": label_key or ""}
    shapes.store({"cluster_links": (record, links.groups)})
    for link in links.suspect.head(_MAX_LOGGED).itertuples():
        log.info(f"    {describe_link(link)}")
    log.info(f"    {len(links.suspect)} of {len(links.table)} pairs are suspect", time=start)
    return links.table
