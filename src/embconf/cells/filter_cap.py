"""The filter's cap: no label, and no group that the data shows, loses more than a share."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from embconf.arrays.keys import packed
from embconf.runtime import kernel

#: By default, no group loses more than this share.
MAX_LOSS = 0.5


def worst_first(confidence: np.ndarray, npr: np.ndarray, names: pd.Index) -> np.ndarray:
    """Return the scored cells from the lowest score up, with ties settled by NPR, then name."""
    cells = np.flatnonzero(~np.isnan(confidence))
    keys = packed(confidence[cells].astype(np.float32), npr[cells].astype(np.float32))
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))[: len(order)]
    by_name = pd.factorize(names[cells[order[tied]]], sort=True)[0]
    order[tied] = order[tied][np.lexsort((order[tied], by_name, keys[order[tied]]))]
    return cells[order]


def guarded_groups(labels: np.ndarray, in_data: sparse.csr_array) -> np.ndarray:
    """Return each cell's label or, if it has none, the code of its group in the data.

    Joining each cell to its nearest gives groups of about ten. Clusters would swallow a rare type,
    but these hardly ever span two types, and if each of a type's groups keeps half, the type does.
    """
    if (labels >= 0).all():
        return labels.astype(np.int64)
    counts = np.diff(in_data.indptr)
    least = np.minimum.reduceat(in_data.data, in_data.indptr[:-1][counts > 0])
    links = np.flatnonzero(in_data.data == np.repeat(least, counts[counts > 0]))
    ends = np.searchsorted(in_data.indptr, links, side="right") - 1, in_data.indices[links]
    nearest = sparse.coo_array((np.ones(len(links), dtype=bool), ends), shape=in_data.shape)
    groups = connected_components(nearest, directed=False)[1]
    return np.where(labels >= 0, labels, int(labels.max()) + 1 + groups)


@dataclass(frozen=True)
class Cap:
    """A cell's `standing` is the share of its group that a threshold takes if it takes this cell.

    It never falls, so a second cut cannot take the cells that a first one spared.
    """

    order: np.ndarray
    groups: np.ndarray
    standing: np.ndarray
    #: Cells that only a plain cut removes.
    rare: np.ndarray

    @classmethod
    def of(
        cls,
        order: np.ndarray,
        groups: np.ndarray,
        rare: np.ndarray,
        earlier: np.ndarray | float = 0,
    ) -> Cap:
        return cls(order, groups, np.maximum(standing(order, groups), earlier), rare)

    def allows(self, max_loss: float) -> np.ndarray:
        """Mask the cells that a threshold may remove. Unscored cells are not among them."""
        return (self.standing <= np.float32(max_loss)) & (~self.rare | (max_loss >= 1))

    def lowest(self, fraction: float, max_loss: float, within: np.ndarray) -> np.ndarray:
        """Mask the lowest `fraction` of each code in `within`, as far as the cap allows."""
        groups, within = self.groups.astype(np.intp), within.astype(np.intp) + 1
        may_lose = np.bincount(groups[self.allows(max_loss)], minlength=groups.max(initial=0) + 1)
        to_lose = np.rint(fraction * np.bincount(within[self.order])).astype(np.intp)
        order = self.order if max_loss >= 1 else self.order[~self.rare[self.order]]
        return _take(order, groups, may_lose, within, to_lose)


def standing(order: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return each cell's rank in its group over the group's size; 0 in no group, NaN unscored."""
    codes = groups[order].astype(np.intp) + 1
    shares = np.full(len(groups), np.nan, dtype=np.float32)
    shares[order] = (
        (codes > 0) * _ranks(codes, codes.max(initial=0) + 1) / np.bincount(codes)[codes]
    )
    return shares


@kernel
def _ranks(codes: np.ndarray, n_codes: int) -> np.ndarray:
    seen, ranks = np.zeros(n_codes, dtype=np.int64), np.empty(len(codes), dtype=np.int64)
    for i in range(len(codes)):
        seen[codes[i]] += 1
        ranks[i] = seen[codes[i]]
    return ranks


@kernel
def _take(
    order: np.ndarray,
    groups: np.ndarray,
    may_lose: np.ndarray,
    within: np.ndarray,
    to_lose: np.ndarray,
) -> np.ndarray:
    taken = np.zeros(len(groups), dtype=np.bool_)
    for cell in order:
        if may_lose[groups[cell]] > 0 and to_lose[within[cell]] > 0:
            may_lose[groups[cell]] -= 1
            to_lose[within[cell]] -= 1
            taken[cell] = True
    return taken
