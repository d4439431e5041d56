"""Whether cells thin out between two groups, along an axis that parts them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import betaincc, pdtr

from embconf.neighbors import search_for

#: A group's density is that of the shortest stretch with this share of its cells.
_BULK = 0.7
_N_KNOTS = 17
#: A valley is at least this share of the narrower bulk wide.
_MIN_WIDTH = 0.5
#: A valley parts two groups only if the cells of either that lie beyond it are fewer than this
#: share of the other's.
_BEYOND = 0.5
_RIDGE = 0.1
_N_NEAREST = 3


class Valley(NamedTuple):
    #: 1 where no cell lies between the groups, and 0 where cells lie as densely as in either.
    gap: float = 0.0
    #: The chance of so deep a valley beside these two groups, if the density has no dip.
    chance: float = 1.0
    #: The chance that a stretch holds so few cells, if the lower density were known exactly.
    emptiness: float = 1.0
    #: The distance between the groups' medians, in widths of their bulk.
    separation: float = 0.0


def along_axis(own: np.ndarray, other: np.ndarray, around: np.ndarray) -> list[np.ndarray]:
    """Place three sets of cells on the linear discriminant of the first two, `own` on the right.

    Each cell is placed on an axis that was fitted without it, or noise alone would part the two.
    """
    means = own.mean(axis=0, dtype=np.float64), other.mean(axis=0, dtype=np.float64)
    offsets = np.vstack([own - means[0], other - means[1]])
    scatter, (n_cells, n_columns) = offsets.T @ offsets, offsets.shape
    ridge = (_RIDGE + n_columns / n_cells) * np.trace(scatter) / n_columns or 1.0
    root = np.linalg.cholesky(scatter + ridge * np.eye(n_columns))
    whiten = solve_triangular(root, np.eye(n_columns), lower=True, check_finite=False).T
    offsets, step = offsets @ whiten, (means[0] - means[1]) @ whiten
    places = []
    for side, group in zip((1, -1), np.split(offsets, [len(own)]), strict=True):
        # Leaving a cell out moves its group's mean, and the scatter by one outer product.
        pull = 1 / max(len(group) - 1, 1)
        length, ahead = np.einsum("ij,ij->i", group, group), side * group @ step
        reach, weight = 1 + pull / 2, 1 + pull
        plain = reach * (ahead - pull * length) + (step @ step - pull * ahead) / 2
        turned = (reach * length + ahead / 2) * (ahead - pull * length)
        places.append(side * (plain + weight * turned / (1 - weight * length)))
    return [*places, (around - (means[0] + means[1]) / 2) @ (whiten @ step)]


def across_border(own: np.ndarray, other: np.ndarray, around: np.ndarray) -> list[np.ndarray]:
    """Place the same three sets by how much nearer they are to the cells of `own` than of `other`.

    This follows a border that bends, as where one group lies amid several others.
    """
    cells, distances = np.vstack([own, other, around]), []
    sets = np.repeat(np.arange(3), [len(own), len(other), len(around)])
    for number, group in enumerate((own, other)):
        near = search_for(cells, group, _N_NEAREST + 1).distances
        # A group's own cells find themselves first.
        distances.append(np.where(sets[:, None] == number, near[:, 1:], near[:, :-1]).mean(axis=1))
    return [(distances[1] - distances[0])[sets == number] for number in range(3)]


def find_valley(own: np.ndarray, other: np.ndarray, around: np.ndarray) -> Valley:
    """Find the plainest dip between two groups' places on an axis. Every cell counts towards it.

    However the groups were chosen, their cells together have one peak unless the data has two.
    The likeliest way to a false dip is an even density, where widths follow a beta distribution.
    """
    own, other = np.unique(own), np.unique(other)  # Copies of a cell are no further evidence.
    line = np.unique(np.concatenate([own, other, around]))
    bulks = np.searchsorted(line, [_bulk(other), _bulk(own)])
    counts, widths = np.diff(bulks), np.diff(line[bulks])
    left, right = bulks[0, 1], bulks[1, 0]
    beyond = np.sum(other >= line[right]) / len(own), np.sum(own <= line[left]) / len(other)
    if left >= right or max(beyond) >= _BEYOND:
        return Valley()
    if not counts.all():  # All of a group's cells are copies of one.
        return Valley(gap=np.nan)
    knots = np.searchsorted(line, np.linspace(line[left], line[right], _N_KNOTS))
    knots = np.unique(np.append(knots, knots - 1).clip(left, right))
    count, width = _emptiest(knots, line, min(_MIN_WIDTH * widths.min(), line[right] - line[left]))
    chances = betaincc(count, counts, width / (width + widths)).max(axis=0)
    expected = width * (counts / widths).min()
    # Chances underflow with many cells, and the depth then decides.
    best = np.lexsort((count / expected, chances))[0]
    inside, apart = count[best] - 1, np.median(own) - np.median(other)
    return Valley(
        max(0.0, 1 - inside / expected[best]),
        chances[best],
        pdtr(inside, expected[best]),
        apart / widths.mean(),
    )


def _emptiest(
    knots: np.ndarray, line: np.ndarray, narrowest: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the steps and width of each stretch between knots that none with fewer exceeds."""
    steps, widths = (np.subtract.outer(ends, ends).ravel() for ends in (knots, line[knots]))
    order = np.flatnonzero(widths >= narrowest)
    order = order[np.argsort(steps[order], kind="stable")]
    kept = order[widths[order] >= np.maximum.accumulate(widths[order])]
    return steps[kept], widths[kept]


def _bulk(places: np.ndarray) -> np.ndarray:
    span = int(np.ceil(_BULK * (len(places) - 1)))
    first = (places[span:] - places[: len(places) - span]).argmin()
    return places[[first, first + span]]
