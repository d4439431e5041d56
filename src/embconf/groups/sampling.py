"""A few cells of each group, which do not depend on the order of the rows."""

from __future__ import annotations

import numpy as np
import pandas as pd


def few_of_each(groups: np.ndarray, points: np.ndarray, n_cells: int) -> dict[int, np.ndarray]:
    """Return up to `n_cells` of each group, evenly from left to right on the map. -1 is none."""
    few = {}
    for group, cells in pd.Series(groups).groupby(groups).indices.items():
        if group >= 0:
            ranks = np.linspace(0, len(cells) - 1, min(n_cells, len(cells)), dtype=int)
            few[int(group)] = cells[np.argsort(points[cells, 0])[ranks]]
    return few
