"""What of a map comes back when it is drawn again, from other seeds and without some cells."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from embconf.arrays.matrix import spread
from embconf.constants import K
from embconf.groups.islands import MIN_ISLAND, find_islands
from embconf.neighbors import search
from embconf.runtime import for_rows, progress

#: The cells take turns to be left out, so that each is on all maps but one in this many.
N_FOLDS = 10
#: A neighbour stays in a cell's company if it is among this share of the cells nearest to it.
_NEAR, _MIN_NEAR, _N_LANDMARKS = 0.05, 2 * K, 1000
#: An island is back if this share of its cells lie on islands that they fill to this share.
_MOSTLY = 0.75


def redrawn_often(
    draw: Callable[[np.ndarray, int], np.ndarray],
    company: np.ndarray,
    islands: np.ndarray,
    n_maps: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return how well each cell keeps its `company`, and how often each island comes back.

    `draw` maps the cells of a mask, from a seed.
    """
    folds, shares, back = rng.permutation(len(islands)) % N_FOLDS, [], []
    for number in progress(range(n_maps), "drawing the map again"):
        kept = folds != number % N_FOLDS
        drawn = draw(kept, int(rng.integers(2**31))).astype(np.float64)
        shares.append(kept_company(spread(drawn, kept), company, rng))
        back.append(_back(drawn, islands[kept]).reindex(range(islands.max() + 1)))
    of_cells = pd.DataFrame(np.transpose(shares)).mean(axis=1).to_numpy(np.float32)
    return of_cells, pd.concat(back, axis=1).mean(axis=1).to_numpy()


def kept_company(
    points: np.ndarray, company: np.ndarray, rng: np.random.Generator, near: float = _NEAR
) -> np.ndarray:
    """Return the share of each cell's `company` that is near it on a map, which may lack cells."""
    drawn = points[~np.isnan(points[:, 0])]
    landmarks = KDTree(drawn[rng.permutation(len(drawn))[:_N_LANDMARKS]])
    rank = int(np.ceil(landmarks.n * min(max(near, _MIN_NEAR / len(drawn)), 0.5)))

    def of_run(rows: slice) -> np.ndarray:
        radii = landmarks.query(np.nan_to_num(points[rows]), [rank + 1])[0]
        distances = np.linalg.norm(points[company[rows]] - points[rows, None], axis=2)
        n_there = np.count_nonzero(~np.isnan(distances), axis=1)
        return (distances <= radii).sum(axis=1) / np.where(n_there > 0, n_there, np.nan)

    return np.concatenate(for_rows(of_run, len(points))).astype(np.float32)


def _back(drawn: np.ndarray, islands: np.ndarray) -> pd.Series:
    # The smallest island may have lost cells.
    found = find_islands(drawn, search(drawn, min(K, len(drawn) - 1)).indices, MIN_ISLAND - 1)
    cells = pd.DataFrame({"old": islands, "new": found})
    shared = cells.groupby(["old", "new"])["old"].transform("size")
    fills = shared >= _MOSTLY * np.bincount(found)[found]
    return (fills.groupby(islands).mean() >= _MOSTLY).astype(float)
