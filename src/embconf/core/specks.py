"""Small islands of the map that the data does not set apart."""

from __future__ import annotations

import numpy as np
import pandas as pd

from embconf import constants
from embconf.arrays.matrix import Matrix, dense, take
from embconf.core.displacement import min_length
from embconf.neighbors import Neighbors
from embconf.neighbors.links import mutual_components


def false_specks(
    points: np.ndarray, on_map: Neighbors, in_data: np.ndarray, values: Matrix
) -> np.ndarray:
    """Return, from 0 to 1, how plainly each cell is on such an island.

    A rare type has to find its last neighbours among other cells, but those do not point back.
    So only the links into an island count, and the data must show no gap either.
    """
    radii = on_map.distances[:, constants.K - 1]
    radii = radii + min_length(radii)
    near, in_data = on_map.first(constants.K), in_data[:, : constants.PULLING_NEIGHBORS]
    # The neighbourhood of a cell in a speck reaches across any gap, and so to other specks.
    reach = radii.clip(max=constants.MAX_REACH * np.median(radii))
    islands = mutual_components(near.indices, near.distances, reach)
    sizes = np.bincount(islands)
    small = ((sizes >= constants.MIN_SPECK) & (sizes <= constants.MAX_SPECK))[islands]
    outside, slot = np.nonzero(small[in_data])
    inside = in_data[outside, slot]
    larger = sizes[islands[outside]] > sizes[islands[inside]]
    # A stray points back at its true home, which is no fault of that home.
    settled = (islands[in_data] == islands[:, None]).sum(axis=1) >= constants.SETTLED_NEIGHBORS
    outside, inside = (ends[larger & settled[outside]] for ends in (outside, inside))
    stretch = np.linalg.norm(points[outside] - points[inside], axis=1) / radii[outside]
    links = pd.Series(stretch).groupby(islands[inside]).agg(["size", "min"])
    size = sizes[links.index]
    # A border grows more slowly than what it surrounds.
    expected = constants.SPECK_LINKS * in_data.shape[1] * size**constants.SPECK_LINKS_POWER
    risks = np.zeros(len(sizes))
    risks[links.index] = (links["size"] / expected - 0.5).clip(0, 1) * np.interp(
        links["min"], constants.SPECK_MOAT, (0, 1)
    )
    suspects = np.flatnonzero(risks[islands])
    for island, cells in pd.Index(suspects).groupby(islands[suspects]).items():
        around = np.setdiff1d(in_data[cells], cells)
        gap = _gap(*(dense(take(values, np.asarray(rows))) for rows in (cells, around)))
        risks[island] *= np.interp(gap, constants.SPECK_GAP, (1, 0))
    return risks[islands]


def _gap(first: np.ndarray, second: np.ndarray) -> float:
    """Return how many deviations part two groups, along the line between their means.

    Each cell is placed on a line that was drawn without it, or noise alone would part them.
    """
    if min(len(first), len(second)) < 2:
        return np.inf
    places = []
    for own, other in ((first, second), (second, first)):
        own, far_end = own.astype(np.float64), other.mean(axis=0, dtype=np.float64)
        near_end = (own.sum(axis=0) - own) / (len(own) - 1)
        places.append(((own - (own.mean(axis=0) + far_end) / 2) * (near_end - far_end)).sum(axis=1))
    spread = np.sqrt((places[0].var() + places[1].var()) / 2)
    return float((places[0].mean() + places[1].mean()) / (spread or np.finfo(np.float32).tiny))
