"""Why a cell is doubtful: through the map's fault, or the data's. The reasons follow the score."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embconf.models import Model
from embconf.neighbors.label_shares import ERRONEOUS_BELOW, label_sizes
from embconf.structure.partitions import Partition

REASONS = ("ok", "misplaced", "mixed", "borderline", "rare", "label_conflict")
OK, MISPLACED, MIXED, BORDERLINE, RARE, LABEL_CONFLICT = range(len(REASONS))
#: The reasons for doubt, the gravest first. Only the cells of a query can be `novel`.
DOUBTFUL = ("novel", "misplaced", "label_conflict", "mixed", "borderline")

MISPLACED_BELOW = 0.5
#: A cell is mixed if under this share of the walks from it end in one cluster.
MIXED_BELOW = 0.72
#: Shares of neighbours this close to one half are too close to call.
MARGIN = 0.1
#: A cell lies wholly among one type if that has this share of its neighbours.
WHOLLY = 0.8


def threshold(model: Model) -> float:
    """Return the score from which a cell is `ok`. A misplaced cell must never reach it."""
    return max(model.threshold, MISPLACED_BELOW)


def purity(partitions: Sequence[Partition]) -> np.ndarray:
    """Return the share of the walks from each cell that end in one cluster."""
    return np.sum([p.walk_shares[:, 0] for p in partitions], axis=0) / len(partitions)


def reasons(ok: np.ndarray, placement: np.ndarray, purity: np.ndarray) -> np.ndarray:
    """Return each cell's reason, as an index into `REASONS`, without labels."""
    return np.select(
        [ok, placement < MISPLACED_BELOW, purity < MIXED_BELOW], [OK, MISPLACED, MIXED], BORDERLINE
    ).astype(np.int8)


def with_labels(
    unlabelled: np.ndarray,
    labels: np.ndarray,
    on_map: np.ndarray,
    in_data: np.ndarray,
    of_another: np.ndarray,
    k: int,
) -> np.ndarray:
    """Add the doubt that labels cast. They clear no cell, and never change who is misplaced.

    `on_map` and `in_data` are the shares of a cell's label among `k` neighbours, and `of_another`
    the share that one other label has on both sides.
    """
    fellows = label_sizes(labels) - 1
    # A small label is judged by the share of its cells that are there, not of the neighbours.
    attainable = np.minimum(fellows.clip(min=1) / k, 1)
    map_share, data_share = (np.minimum(share / attainable, 1) for share in (on_map, in_data))
    low, high = ERRONEOUS_BELOW - MARGIN + 1e-6, ERRONEOUS_BELOW + MARGIN - 1e-6
    return np.select(
        [
            np.isnan(on_map) | np.isnan(in_data) | (unlabelled == MISPLACED),
            (fellows < ERRONEOUS_BELOW * k) & ((fellows == 0) | (map_share >= ERRONEOUS_BELOW)),
            (data_share <= low) & (of_another >= WHOLLY - 1e-6),
            data_share <= low,
            (unlabelled == OK) & ((on_map < ERRONEOUS_BELOW) | (data_share < high)),
        ],
        [unlabelled, RARE, LABEL_CONFLICT, MIXED, BORDERLINE],
        unlabelled,
    ).astype(np.int8)
