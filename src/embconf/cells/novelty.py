"""Whether a reference has anything like new cells: each of them, and all as a whole."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from embconf.arrays.matrix import dense
from embconf.core import Reference, once
from embconf.neighbors import Neighbors, search, search_for
from embconf.neighbors.refine import refine
from embconf.structure.axes import mean_over

NOVEL_FROM = 0.5

_N_REFERENCE, _N_FELLOWS, _N_AVERAGED = 15, 5, 8
#: In the log of a ratio of densities: where a cell is novel, and how gradually.
_BAR, _SOFTNESS = 5.7, 2.0
#: The score of cells that are just like the reference's.
_USUAL = 1.0
#: Batches of one tissue score under this, once their shift is taken out.
_UNLIKE = 8.5
#: A batch moves several populations alike. A query with less of the reference's variety could as
#: well be one new type.
_MIN_VARIETY = 0.7
_N_SAMPLED, _N_SHIFTS, _MIN_LANDED = 2000, 5, 5
#: A shift has settled once it moves by under this share of the cells' distance from the reference.
_SETTLED = 0.1


class Novelty(NamedTuple):
    #: From 0 to 1, for each cell.
    novelty: np.ndarray
    #: The cells, less any shift that they share.
    cells: np.ndarray
    #: What is wrong with the query as a whole: `none`, `shifted` or `unlike`.
    offset: str


class _Spacing(NamedTuple):
    radii: np.ndarray
    #: In so many dimensions, a ratio of distances is that power of a ratio of densities.
    dimension: float


@once
def _spacing(reference: Reference) -> _Spacing:
    near = refine(reference.view.axes.coordinates, reference.neighbors.indices, _N_REFERENCE)
    floor = 0.1 * np.median(near.distances[:, 0]) + 1e-3
    steps = np.log((near.distances[:, 9:10] + floor) / (near.distances[:, :9] + floor))
    dimension = min(1 / (np.median(steps.mean(axis=1)) + 1e-9), reference.values.shape[1])
    return _Spacing(near.distances.mean(axis=1) + floor, dimension)


def novelty(reference: Reference, cells: np.ndarray) -> Novelty:
    """Judge cells, in an order that follows from their values, against a narrow reference."""
    axes = reference.view.axes
    points = axes.transform(cells).astype(np.float32)
    sample = slice(None, None, len(cells) // _N_SAMPLED + 1)
    shift, landed = _shift(reference, cells[sample])
    level, offset = 0.0, "none"
    if _variety(reference, landed) >= _MIN_VARIETY * _variety(reference, slice(None)):
        fellows, moved = _fellows(points[sample]), axes.transform(cells - shift).astype(np.float32)
        before = _level(reference, points[sample], fellows)
        level = _level(reference, moved[sample], fellows)
        if level < before - 1:
            cells, points = cells - shift, moved
        level = min(level, before)
        if before > _BAR:
            offset = "shifted" if level <= _UNLIKE else "unlike"
    scores = _scores(reference, points, _fellows(points))[0] - max(level - _USUAL, 0)
    found = 0.5 + np.arctan((scores - _BAR) / _SOFTNESS) / np.pi
    return Novelty(found.astype(np.float32), cells, offset)


def _variety(reference: Reference, cells: np.ndarray | slice) -> float:
    """Return how far the clusters of some of the reference's cells lie apart."""
    view = reference.view
    separation = view.discriminants[-1].separation
    shares = np.bincount(view.partitions[-1].clusters[cells], minlength=len(separation))
    return float(shares @ np.sqrt(separation) @ shares / shares.sum() ** 2)


def _fellows(points: np.ndarray) -> Neighbors | None:
    """Return the cells' neighbours among themselves, unless they are too few to have any."""
    return search(points, _N_AVERAGED) if len(points) > _N_AVERAGED else None


def _scores(
    reference: Reference, points: np.ndarray, fellows: Neighbors | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return how much sparser the reference is at each cell than elsewhere, and its nearest.

    That is against the reference's own cells nearby, and against the cell's fellows. A new type
    may lie amid the reference, but its cells are still nearer to each other.
    """
    radii, dimension = _spacing(reference)
    near = search_for(points, reference.view.axes.coordinates, _N_REFERENCE)
    usual = radii[near.indices].mean(axis=1)
    # Copies of a cell are no nearer to it than cells can be.
    far = np.maximum(near.distances.mean(axis=1), usual / 4)
    alone = dimension * np.log(far / usual)
    if fellows is None:
        return alone + _USUAL, near.indices[:, 0]
    own = np.maximum(fellows.distances[:, :_N_FELLOWS].mean(axis=1), np.median(radii) / 4)
    scores = (alone + dimension * np.log(far / own)).astype(np.float32)[:, None]
    around = (scores + _N_AVERAGED * mean_over(fellows.indices, scores)) / (_N_AVERAGED + 1)
    # A lone cell far from all others is not made familiar by the fellows that it has to find.
    return np.maximum(around.ravel(), alone / 2), near.indices[:, 0]


def _of_most_groups(reference: Reference, nearest: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Take the median over the clusters that cells land in, so that no large new type decides."""
    hosts = reference.view.partitions[-1].clusters[nearest]
    by_host = pd.DataFrame(values).groupby(hosts)
    sizes = by_host.size()
    return by_host.median()[sizes >= min(_MIN_LANDED, sizes.max())].median().to_numpy()


def _level(reference: Reference, points: np.ndarray, fellows: Neighbors | None) -> float:
    scores, nearest = _scores(reference, points, fellows)
    return float(_of_most_groups(reference, nearest, scores)[0])


def _shift(reference: Reference, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the shift that most groups share, and the reference's cells that they then land on."""
    axes, shift = reference.view.axes, np.zeros(cells.shape[1], dtype=np.float32)
    for _ in range(_N_SHIFTS):
        near = search_for(axes.transform(cells - shift), axes.coordinates, _N_REFERENCE).indices
        offsets = cells - dense(reference.values)[near].mean(axis=1)
        before, shift = shift, _of_most_groups(reference, near[:, 0], offsets).astype(np.float32)
        if np.linalg.norm(shift - before) < _SETTLED * np.median(np.linalg.norm(offsets, axis=1)):
            break
    return shift, near[:, 0]
