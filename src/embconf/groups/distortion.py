"""How a map changes the sizes of groups, and which group lies next to which."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from embconf.core.displacement import min_length
from embconf.groups.islands import MIN_ISLAND
from embconf.groups.layout import Layout
from embconf.groups.sampling import few_of_each
from embconf.neighbors import pair_distances
from embconf.neighbors.label_shares import MIN_LABEL_SIZE
from embconf.structure.axes import mean_over

CONCERNS = ("too_large", "too_small", "false_neighbor")
#: A fault is a concern from this factor up.
_NOTABLE = 1.6
_N_SAMPLED = 500
#: Only the largest groups are anyone's nearest, so that a shattered map stays cheap.
_MAX_NEAREST = 1000


def spacings(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Return the log of each cell's distance from its neighbours, on the map and in the data."""
    sides = (layout.points, layout.neighbors), (layout.data.values, layout.data.neighbors)
    found = []
    for places, neighbors in sides:
        centred = places - places[0] if places is layout.points else places
        lengths = np.sort(pair_distances(np.ascontiguousarray(centred, np.float32), neighbors))
        # The nearest few, since a small island's other neighbours lie beyond its moat.
        radii = lengths[:, : MIN_ISLAND - 1].mean(axis=1)
        found.append(np.log(radii + min_length(radii)))
    return found[0], found[1]


def stretch(layout: Layout, on_map: np.ndarray, in_data: np.ndarray) -> np.ndarray:
    """Return how far the map spreads the cells around each cell, against the usual 1."""
    smooth = mean_over(layout.neighbors, (on_map - in_data)[:, None]).ravel()
    return np.exp(smooth - np.median(smooth))


def group_table(layout: Layout, groups: pd.Categorical, spacing: np.ndarray) -> pd.DataFrame:
    """Return a row for each group, the most distorted first."""
    n_cells, rows = np.bincount(groups.codes[groups.codes >= 0]), []
    for cells in few_of_each(groups.codes, layout.points, _N_SAMPLED).values():
        # Between a type's islands lies empty space, which is no part of its size.
        islands = layout.islands[cells]
        main = islands == np.bincount(islands).argmax()
        cells = cells[main] if main.mean() > 0.5 else cells
        extents = (*_extent(layout.points[cells]), *_extent(layout.data.values[cells]))
        rows.append((*extents, np.median(spacing[cells])))
    places, widths, centres, spreads, spacing = map(np.array, zip(*rows, strict=True))
    sized = (n_cells >= MIN_ISLAND) & (spreads > 0) & (widths > 0)
    usual = sized & (n_cells >= min(MIN_LABEL_SIZE, int(n_cells[sized].max(initial=0))))
    ratio = np.log(np.where(sized, widths, np.nan) / np.where(sized, spreads, 1))
    ratio, spacing = (v - np.median(v[usual] if usual.any() else v) for v in (ratio, spacing))
    # t-SNE and UMAP give every cell the same room. A size is odd only against the map's own habit.
    size = min(ratio, spacing, key=lambda v: np.median(np.abs(v[usual])) if usual.any() else 0)
    in_data, on_map, misplaced = _neighbors(places, widths, centres, n_cells)

    # The centre and the width of a few cells are rough, so their faults count for less. So does
    # a small size, which UMAP gives to any group that is far from the rest.
    faults = np.nan_to_num([size, -size / 2, misplaced]) * (n_cells / (n_cells + MIN_LABEL_SIZE))
    worst = faults.max(axis=0)
    concerns = np.where(worst >= np.log(_NOTABLE), faults.argmax(axis=0), -1)
    table = pd.DataFrame(
        {
            "n_cells": n_cells,
            "size_ratio": np.exp(ratio),
            "nearest_in_data": pd.Categorical.from_codes(in_data, groups.categories),
            "nearest_on_map": pd.Categorical.from_codes(on_map, groups.categories),
            "concern": pd.Categorical.from_codes(concerns, pd.Index(CONCERNS)),
        },
        index=groups.categories,
    )
    return table.iloc[np.argsort(-worst, kind="stable")]


def _extent(places: np.ndarray) -> tuple[np.ndarray, float]:
    centre = np.median(places, axis=0)
    return centre, float(np.median(np.linalg.norm(places - centre, axis=1)))


def _neighbors(
    places: np.ndarray, widths: np.ndarray, centres: np.ndarray, n_cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each group's nearest in the data and on the map, and how far off it lies."""
    rows, others = np.arange(len(places)), np.argsort(-n_cells, kind="stable")[:_MAX_NEAREST]
    if len(rows) < 2:
        return rows - 1, rows - 1, np.zeros(1)
    in_data, on_map = (cdist(side, side[others]) for side in (centres, places))
    in_data, on_map = (side + min_length(side) for side in (in_data, on_map))
    in_data[others, np.arange(len(others))] = on_map[others, np.arange(len(others))] = np.nan
    # The eye goes by the groups' edges.
    true, drawn = np.nanargmin(in_data, axis=1), np.nanargmin(on_map - widths[others], axis=1)
    unrelated = np.log(in_data[rows, drawn] / in_data[rows, true])
    estranged = np.log(on_map[rows, true] / on_map[rows, drawn]).clip(min=0)
    # Of two false neighbours, the one that is out of place has all its distances wrong.
    scale = np.log(on_map / in_data)
    stress = np.nanmean(np.abs(scale - np.nanmedian(scale)), axis=1)
    return others[true], others[drawn], np.cbrt(unrelated * estranged * stress)
