"""The `rng` argument."""

from __future__ import annotations

import numpy as np


def seed_from(rng: int | np.random.Generator | None) -> int:
    """Draw the integer seed that scikit-learn and umap-learn take."""
    return int(np.random.default_rng(rng).integers(2**31))
