"""Islands that are one batch's share of a type that lies elsewhere too."""

from __future__ import annotations

import numpy as np
import pandas as pd

from embconf.groups.layout import Layout
from embconf.groups.sampling import few_of_each
from embconf.neighbors.exact import nearest_to

#: An island is of one batch if that has this share of its cells, and others have enough to show.
_OF_ONE_BATCH, _MIN_ELSEWHERE = 0.9, 5
_N_SAMPLED, _N_PARTNERS = 2000, 10
#: Without labels, its type lies elsewhere if this share of its cells have a partner there.
_PAIRED = 0.15


def commonest(islands: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each island's commonest code, or -1, and its share of the cells that have any."""
    cells = pd.DataFrame({"island": islands.astype(np.intp), "code": codes})[codes >= 0]
    shares = cells.groupby("island")["code"].value_counts(normalize=True).reset_index()
    first = (
        shares.drop_duplicates("island").set_index("island").reindex(range(int(islands.max()) + 1))
    )
    return first["code"].fillna(-1).to_numpy(int), first["proportion"].to_numpy()


def batch_shares(layout: Layout, batches: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Return the batch that each such island is of, and -1 for all others."""
    islands = layout.islands
    owners, share = commonest(islands, batches)
    owners[~(share >= _OF_ONE_BATCH)] = -1
    types = np.full(len(owners), -1) if labels is None else commonest(islands, labels)[0]
    elsewhere = np.zeros(len(owners), dtype=bool)
    for batch in np.unique(owners[owners >= 0]):
        own, foreign = owners == batch, (batches != batch) & (batches >= 0)
        # Cells of other batches on this batch's islands show no split.
        foreign &= ~own[islands]
        if (types[own] < 0).any() and foreign.sum() >= _MIN_ELSEWHERE:
            elsewhere[own] = _paired(layout, batches, batch, foreign)[own] >= _PAIRED
        if labels is not None:
            counts = np.bincount(labels[foreign] + 1, minlength=labels.max() + 2)[1:]
            known = own & (types >= 0)
            elsewhere[known] = counts[types[known]] >= _MIN_ELSEWHERE
    return np.where(elsewhere, owners, -1)


def _paired(layout: Layout, batches: np.ndarray, batch: int, foreign: np.ndarray) -> np.ndarray:
    """Return each island's share of cells with a mutual nearest neighbour among the `foreign`.

    A type that only this batch has finds nearest cells too, but those prefer their own kind.
    """
    sides = np.select([batches == batch, foreign], [0, 1], -1)
    cells = few_of_each(sides, layout.points, _N_SAMPLED)
    values = [layout.data.values[cells[side]] for side in (0, 1)]
    means = [
        pd.DataFrame(v).groupby(batches[cells[i]]).transform("mean") for i, v in enumerate(values)
    ]
    own, other = (
        np.ascontiguousarray(v - mean, np.float32) for v, mean in zip(values, means, strict=True)
    )
    k = min(_N_PARTNERS, len(own), len(other))
    forth, back = nearest_to(own, other, k), nearest_to(other, own, k)
    paired = (back[forth] == np.arange(len(own))[:, None, None]).any(axis=(1, 2))
    islands, n_islands = layout.islands[cells[0]], layout.islands.max() + 1
    return np.bincount(islands, paired, n_islands) / np.bincount(islands, None, n_islands).clip(1)
