"""What `pp.filter_cells` removes at each position of the slider."""

from __future__ import annotations

from typing import Any

import numpy as np

from embconf.cells.filter_cap import MAX_LOSS
from embconf.io.modalities import modalities
from embconf.io.results import Results

#: Shares of the cells, as they are written in the call.
FRACTIONS = [f"{step / 200:g}" for step in range(101)]


def cuts(results: Results, rows: np.ndarray, groups: np.ndarray) -> list[dict[str, Any]]:
    """Return the default cut and the plain one.

    `removed_at` is the first position that removes each of `rows`. `lost` counts all cells, drawn
    or not, by group and position; its first row is for cells in no group.
    """
    adata, groups, never = results.adata, groups.astype(np.intp) + 1, len(FRACTIONS)
    fractions = np.array([float(text) for text in FRACTIONS])
    n_taken = np.rint(fractions * len(results.order))
    key = "" if results.key == "confidence" else f", key={results.key!r}"
    call = "embconf.pp.filter_cells(adata, drop_fraction=%s{})"
    if adata.isbacked or modalities(adata):
        call = f"adata = adata[{call.format('{}, inplace=False')}]"

    def cut(max_loss: float, arguments: str) -> dict[str, Any]:
        # A smaller fraction takes the first of the same cells.
        taken = results.cap(max_loss).lowest(fractions[-1], max_loss, np.zeros_like(groups))
        taken = results.order[taken[results.order]]
        removed_at = np.full(len(groups), never)
        removed_at[taken] = np.searchsorted(n_taken, np.arange(1, len(taken) + 1))
        counts = np.zeros((groups.max() + 1, never + 1), dtype=np.int64)
        np.add.at(counts, (groups, removed_at), 1)
        return {
            "removed_at": removed_at[rows].astype(np.uint8),
            "lost": counts.cumsum(axis=1)[:, :never].astype(np.int32).ravel(),
            "call": call.format(arguments).split("%s", 1),
        }

    return [cut(MAX_LOSS, key), cut(1, f", max_loss=1{key}")]
