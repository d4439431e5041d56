"""The results of `tl.islands` and `tl.distortion`, before anything is stored."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from embconf.arrays.labels import is_cluster_number
from embconf.groups.batches import batch_shares, commonest
from embconf.groups.distortion import group_table, spacings, stretch
from embconf.groups.island_table import evidence, island_table
from embconf.groups.populations import find_populations
from embconf.io.columns import read_labels
from embconf.io.marker_genes import marker_genes
from embconf.io.results import Results
from embconf.io.shapes import Shapes, stored
from embconf.maps.global_correlation import DistantPairs
from embconf.report.words.shapes import describe_distances, describe_sizes

#: More are no groups of cells, but a column of names or measurements.
_MAX_GROUPS = 10_000


def read_groups(shapes: Shapes, groupby: str) -> pd.Categorical:
    groups = shapes.results.of_scored(read_labels(shapes.results.adata, groupby))[shapes.cells]
    if not 0 < (n_groups := len(groups.categories)) <= _MAX_GROUPS:
        raise ValueError(
            f"`obs[{groupby!r}]` makes {n_groups:,} groups of the scored cells. "
            f"Pass a column with 1 to {_MAX_GROUPS:,} cell types or clusters."
        )
    return groups


def island_record(
    shapes: Shapes, label_key: str | None, batch_key: str | None, *, genes: bool
) -> dict[str, Any]:
    labels, batches = shapes.labels(label_key), shapes.labels(batch_key)
    named = shapes.named_islands()
    alone = len(named.categories) == 1
    tested = {} if alone else find_populations(shapes.data, shapes.islands).tested
    table = island_table(named, tested)
    if labels is not None:
        codes, shares = commonest(shapes.islands, labels.codes)
        table["label"] = pd.Categorical.from_codes(codes, labels.categories)
        table["label_share"] = shares
    if batches is not None:
        # Clusters are found in the same data, so a batch that lies apart has clusters of its own.
        if labels is None or all(map(is_cluster_number, labels.categories)):
            codes = batch_shares(shapes.layout, batches.codes, None)
        else:
            codes = batch_shares(shapes.layout, batches.codes, labels.codes)
        table["batch"] = pd.Categorical.from_codes(codes, batches.categories)
    if genes:
        found = marker_genes(shapes, {island: test.nearest for island, test in tested.items()})
        table["genes"] = [found.get(island, "") for island in range(len(table))]
    counts = [evidence(tested[i].gap if i in tested else None) for i in range(len(table))]
    columns = {"label_key": label_key or "", "batch_key": batch_key or ""}
    return {"table": table, "evidence": np.array(counts), **columns}


def earlier_column(results: Results, argument: str) -> str | None:
    """Return the `label_key` or `batch_key` of the stored islands, if `obs` still has it."""
    column = (stored(results, "islands") or {}).get(argument)
    return column if column in results.adata.obs.columns else None


def distortion_record(
    shapes: Shapes, groups: pd.Categorical, groupby: str | None
) -> tuple[dict[str, Any], np.ndarray]:
    """Return the record, and every cell's stretch. `groups` are those of the scored cells."""
    layout = shapes.layout
    on_map, in_data = spacings(layout)
    stretched, table = stretch(layout, on_map, in_data), group_table(layout, groups, on_map)
    correlation = DistantPairs(layout.data.values, 0).correlation(layout.points)
    record = {
        "table": table,
        "groupby": groupby or "",
        "correlation": correlation,
        "sizes": describe_sizes(table, stretched),
        "distances": describe_distances(table, correlation),
    }
    return record, shapes.of_all(stretched)
