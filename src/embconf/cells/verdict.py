"""The verdict on a whole map."""

from __future__ import annotations

import numpy as np

from embconf.cells import fields
from embconf.cells.reasons import MISPLACED_BELOW
from embconf.core import ScoredMap
from embconf.core.chance import unrelated

#: The share of misplaced cells.
FLAWED_FROM = 0.05

WARNINGS = {
    "flawed": f"A flawed map: {FLAWED_FROM:.0%} of its cells or more are misplaced",
    "unrelated": "The map is unrelated to the data: check that their rows are in the same order",
}
CAUSES = (
    "Likely causes: the map's rows are in another order than the cells; it was made from other "
    "data than it was compared with; or the embedding failed"
)


def map_verdict(scored: ScoredMap) -> str:
    return verdict_of(scored.map_ranks, fields.placement(scored))


def verdict_of(map_ranks: np.ndarray, placement: np.ndarray) -> str:
    if unrelated(map_ranks) > 0.5:
        return "unrelated"
    misplaced = np.mean(placement < MISPLACED_BELOW)
    return "flawed" if misplaced >= FLAWED_FROM else "sound"
