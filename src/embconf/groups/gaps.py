"""Whether the data has a gap between two groups of cells."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.arrays.matrix import as_block
from embconf.arrays.order import row_hashes
from embconf.groups.layout import Data
from embconf.groups.valley import Valley, across_border, along_axis, find_valley
from embconf.runtime import kernel

VERDICTS = ("distinct", "unclear", "unsupported")
ALPHA = 0.05
#: A shallower dip is no gap, however sure it is. But if it is sure and half as deep, the data does
#: thin out there, and neither answer is safe.
MIN_GAP = 0.5
#: A dip that chance can explain stays `unclear` with fewer cells, or between groups this far
#: apart. The two halves of an even spread have 1.4.
_MIN_CELLS, _FAR_APART = 10, 2.2
#: A trajectory bends, and two long stretches of it pile up at the ends of any straight axis. So
#: cells are taken only this many neighbours deep, and within a tube that holds most of the border.
_HOPS, _TUBE, _MIN_IN_TUBE = 3, 0.9, 30
#: Large groups are sampled: to this many cells of the smaller, and to this many in all where a
#: bent border is followed.
_N_TESTED, _N_FOLLOWED = 5000, 2000
#: A bridge is broken where this share of its length holds no cell.
_VOID = 0.15
#: A stray has under this share of the neighbours in its group that the group's cells usually have.
_STRAY = 0.25
#: With only a graph, a gap needs fewer links across than this many for each cell beside it.
_FEW_LINKS = 0.4


@dataclass(frozen=True)
class Gap:
    gap: float
    p_value: float
    verdict: str
    #: The places on the axis of the group's cells, of the other group's, and of any others nearby.
    places: list[np.ndarray]

    @property
    def doubt(self) -> tuple[int, float, float]:
        """Sorts the most doubtful gap last."""
        return VERDICTS.index(self.verdict), np.nan_to_num(self.p_value), -self.gap

    @property
    def is_bridged(self) -> bool:
        """Whether cells lie all the way from the middle of one group to that of the other."""
        ends = np.median(self.places[1]), np.median(self.places[0])
        line = np.sort(np.concatenate(self.places).clip(*ends))
        return self.verdict == "unsupported" or np.diff(line).max() < _VOID * (ends[1] - ends[0])

    def reversed(self) -> Gap:
        own, other, around = self.places
        return replace(self, places=[-other, -own, -around])


class Borders:
    """Groups of cells, with their values and neighbours in the data. Groups can be joined.

    A group's strays, which the data puts elsewhere, do not speak for it.
    """

    def __init__(self, data: Data, groups: np.ndarray) -> None:
        self.values, self.neighbors = data.values, (neighbors := data.neighbors)
        self.groups, self._n_groups = groups.astype(np.int32), int(groups.max()) + 1
        self._measured = data.measured
        foreign = self.groups[neighbors] != self.groups[:, None]
        fellows = pd.Series(neighbors.shape[1] - np.count_nonzero(foreign, axis=1))
        strays = (fellows < _STRAY * fellows.groupby(groups).transform("median")).to_numpy()
        self.groups[strays] = -1
        self.members = dict(fellows.groupby(self.groups).indices)
        foreign[self.members.pop(-1, [])] = True
        cells, slots = np.nonzero(foreign)
        links = np.ones(len(cells), dtype=bool), (neighbors[cells, slots], cells)
        #: For each cell, the cells of other groups that have it as a neighbour.
        self._incoming = sparse.csr_array(links, shape=(len(groups),) * 2)
        self._at_border = foreign.any(axis=1) | (np.diff(self._incoming.indptr) > 0)

    def join(self, group: int, other: int) -> None:
        self.groups[self.members[other]] = group
        self.members[group] = np.concatenate([self.members[group], self.members.pop(other)])

    def links(self, group: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the inner and the outer end of each link with another group, either way."""
        cells = self.members[group][self._at_border[self.members[group]]]
        sources, counts = self._links_into(cells)
        inner = np.concatenate([cells.repeat(self.neighbors.shape[1]), cells.repeat(counts)])
        outer = np.concatenate([self.neighbors[cells].ravel(), sources])
        foreign = (self.groups[outer] != group) & (self.groups[outer] >= 0)
        return inner[foreign], outer[foreign]

    def between(self, group: int, other: int) -> Gap:
        inner, outer = self.links(group)
        linked = self.groups[outer] == other
        border = (inner[linked], outer[linked]) if linked.any() else self._facing(group, other)
        gap = self._gap(*map(np.unique, border))
        if self._measured:
            return gap
        # Values that were made from a graph have dips of their own, so only missing links count.
        outwards = np.sum(self.groups[self.neighbors[self.members[group]]] == other)
        n_links = np.sqrt(outwards * (linked.sum() - outwards))
        is_joined = n_links > _FEW_LINKS * min(map(len, gap.places[:2]))
        verdict = "unclear" if is_joined and gap.verdict == "distinct" else gap.verdict
        return replace(gap, p_value=np.nan, verdict=verdict)

    def _links_into(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the foreign cells that link to these, and how many do to each."""
        # Sparse indexing would take a sixth of the time of a small test.
        starts, stops = self._incoming.indptr[cells], self._incoming.indptr[cells + 1]
        counts = stops - starts
        slots = np.repeat(stops - counts.cumsum(), counts) + np.arange(counts.sum())
        return self._incoming.indices[slots], counts

    def _facing(self, group: int, other: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells of two groups that come closest to each other."""
        target, sides = self.values[self.members[other]].mean(axis=0), {}
        for side in (group, other, group, other):
            cells = self.members[side]
            distances = np.square(self.values[cells] - target).sum(axis=1)
            sides[side] = cells[np.argsort(distances)[: self.neighbors.shape[1]]]
            target = self.values[sides[side][0]]
        return sides[group], sides[other]

    def _gap(self, inner: np.ndarray, outer: np.ndarray) -> Gap:
        sets = self._around_border(inner, outer)
        valley = find_valley(*(places := along_axis(*sets)))
        p_value = self._p_value(valley)
        n_cells = min(len(np.unique(side)) for side in places[:2])
        open_question = n_cells < _MIN_CELLS or valley.separation >= _FAR_APART
        if valley.gap >= MIN_GAP / 2 and p_value <= ALPHA:
            verdict = "distinct" if valley.gap >= MIN_GAP else "unclear"
        elif (open_question and not valley.gap < MIN_GAP) or self._dips_where_bent(sets, places):
            verdict = "unclear"
        else:
            verdict = "unsupported"
        return Gap(valley.gap, p_value, verdict, places)

    def _around_border(self, inner: np.ndarray, outer: np.ndarray) -> list[np.ndarray]:
        """Return the values of each group's cells near the border, and of any others there."""
        own, other = (_behind(self.neighbors, self.groups, border) for border in (inner, outer))
        around, _ = self._links_into(np.concatenate([own, other]))
        theirs = self.groups[around]
        around = around[(theirs != self.groups[own[0]]) & (theirs != self.groups[other[0]])]
        sets = [inner, outer, own, other, pd.unique(around)]
        if (share := _N_TESTED / min(len(own), len(other))) < 1:
            # All are thinned alike, or their densities would change.
            share = max(share, *(self._lots[border].min() for border in (inner, outer)))
            sets = [cells[self._lots[cells] <= share] for cells in sets]
        return _within_tube([self.values[cells] for cells in sets[2:]], *map(len, sets[:2]))

    @cached_property
    def _lots(self) -> np.ndarray:
        """For each cell, a number from 0 to 1 that is as good as random, whatever its row."""
        return row_hashes(as_block(self.values)) / 2.0**64

    def _p_value(self, valley: Valley) -> float:
        # The map chose the groups, and might have torn the data beside any of its cells.
        return min(1.0, max(valley.chance * self._n_groups, valley.emptiness * len(self.values)))

    def _dips_where_bent(self, sets: list[np.ndarray], places: list[np.ndarray]) -> bool:
        """Maps cut along nearest neighbours, so this dip proves no gap. But it leaves one open."""
        step = 1 + sum(map(len, sets)) // _N_FOLLOWED
        few = [cells[np.argsort(at)[::step]] for cells, at in zip(sets, places, strict=True)]
        if min(map(len, few[:2])) < _MIN_IN_TUBE:
            return False
        valley = find_valley(*across_border(*few))
        return valley.gap >= MIN_GAP and self._p_value(valley) <= ALPHA


@kernel
def _behind(neighbors: np.ndarray, groups: np.ndarray, border: np.ndarray) -> np.ndarray:
    """Return the cells of a border, and then those of their group that their links lead to."""
    wanted, found = groups == groups[border[0]], np.empty(len(groups), dtype=np.intp)
    start, n_found = 0, len(border)
    for at, cell in enumerate(border):
        found[at], wanted[cell] = cell, False
    for _ in range(_HOPS):
        front, start = found[start:n_found], n_found
        for cell in front:
            for other in neighbors[cell]:
                if wanted[other]:
                    found[n_found], wanted[other] = other, False
                    n_found += 1
    return found[:n_found]


def _within_tube(sets: list[np.ndarray], *n_at_border: int) -> list[np.ndarray]:
    """Keep the cells near the line that runs through the border, from one group to the other."""
    step = sets[0].mean(axis=0, dtype=np.float64) - sets[1].mean(axis=0, dtype=np.float64)
    step /= np.linalg.norm(step) or 1
    sides = list(enumerate(n_at_border))
    centre = sum(sets[side][:n].mean(axis=0, dtype=np.float64) for side, n in sides) / 2
    off = [np.einsum("ij,ij->i", o, o) - (o @ step) ** 2 for o in (v - centre for v in sets)]
    radius = max(np.sort(off[side][:n])[int(_TUBE * (n - 1))] for side, n in sides)
    radii = [*(max(radius, np.sort(off[side])[:_MIN_IN_TUBE][-1]) for side, _ in sides), radius]
    return [cells[far <= limit] for cells, far, limit in zip(sets, off, radii, strict=True)]
