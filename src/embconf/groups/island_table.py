"""The islands' tests as a table, with the evidence for each as counts of cells."""

from __future__ import annotations

import numpy as np
import pandas as pd

from embconf.groups.gaps import VERDICTS, Gap
from embconf.groups.populations import Tested

N_BINS = 40


def island_table(islands: pd.Categorical, tested: dict[int, Tested]) -> pd.DataFrame:
    alone = Tested(-1, Gap(np.nan, np.nan, "unclear", []))
    tests = [tested.get(code, alone) for code in range(len(islands.categories))]
    return pd.DataFrame(
        {
            "n_cells": np.bincount(islands.codes),
            "nearest": pd.Categorical.from_codes([t.nearest for t in tests], islands.categories),
            "gap": np.array([t.gap.gap for t in tests], dtype=float),
            "p_value": np.array([t.gap.p_value for t in tests], dtype=float),
            "verdict": pd.Categorical([t.gap.verdict for t in tests], VERDICTS),
        },
        index=islands.categories.rename("island"),
    )


def evidence(gap: Gap | None) -> np.ndarray:
    """Count the cells of a group, of the other and of any more, in even steps of their axis."""
    if gap is None:
        return np.zeros((3, N_BINS), dtype=np.int32)
    # Without the outliers of a large group, which would squeeze all else into a few steps.
    ends = [np.quantile(side, (0.005, 0.995), method="nearest") for side in gap.places[:2]]
    span = np.min(ends), np.max(ends)
    return np.array([np.histogram(side, N_BINS, span)[0] for side in gap.places], dtype=np.int32)
