"""Cells sorted into regions, each around one centre."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from embconf.runtime import for_rows

_SAMPLED_PER_REGION, _STEPS = 60, 6
#: A smaller region would hold too few neighbours for its cells.
_MIN_SAMPLED = 10


class Regions(NamedTuple):
    """Region `r` is rows `starts[r]` to `starts[r + 1]`, and row `i` was the cell `names[i]`."""

    values: np.ndarray
    squared_norms: np.ndarray
    names: np.ndarray
    starts: np.ndarray
    #: Each row's closeness to its own centre.
    own: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, origin: np.ndarray, centres: np.ndarray) -> Regions:
        """`centres` are measured from `origin`, as the values will be."""
        homes, own = _homes(cells, origin, centres)
        names = np.argsort(homes, kind="stable").astype(np.int32)
        values = np.empty(cells.shape, dtype=np.float32)
        for_rows(lambda rows: np.subtract(cells[names[rows]], origin, out=values[rows]), len(cells))
        starts = np.append(0, np.bincount(homes, minlength=len(centres)).cumsum())
        return cls(values, np.einsum("ij,ij->i", values, values), names, starts, own[names])

    def region_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def leads(self, first: int, stop: int, centres: np.ndarray) -> np.ndarray:
        """Return how much closer the cells of some regions are to their own than to each centre.

        Over the distance between the two centres, that is the distance from their border.
        """
        rows = slice(self.starts[first], self.starts[stop])
        return np.subtract(self.own[rows], _closeness(self.values[rows], centres).T, order="C")


def _closeness(cells: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return minus half the squared distance to each centre, but for a term of the cell alone."""
    products = cells @ centres.T
    products -= np.einsum("ij,ij->i", centres, centres) / 2
    return products


def find_centres(
    data: np.ndarray, origin: np.ndarray, n_regions: int, rng: np.random.Generator
) -> np.ndarray:
    """Take a few steps of k-means on a sample. scikit-learn's depend on the number of threads."""
    size = min(len(data), _SAMPLED_PER_REGION * n_regions)
    sample = data[rng.choice(len(data), size, replace=False)] - origin
    centres = sample[:n_regions]
    for _ in range(_STEPS):
        homes = _homes(sample, np.zeros_like(origin), centres)[0]
        sizes = np.bincount(homes)
        members = sparse.csr_array(((1 / sizes[homes]).astype("f4"), (homes, np.arange(size))))
        centres = (members @ sample)[sizes >= min(_MIN_SAMPLED, int(sizes.max()))]
    return centres


def _homes(
    cells: np.ndarray, origin: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    homes, own = np.empty(len(cells), dtype=np.uint16), np.empty(len(cells), dtype=np.float32)

    def assign(rows: slice) -> None:
        found = _closeness(cells[rows] - origin, centres)
        homes[rows] = found.argmax(axis=1)
        own[rows] = found[np.arange(len(found)), homes[rows]]

    for_rows(assign, len(cells), size=512)
    return homes, own
