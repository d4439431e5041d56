"""Whether cells were cut by confidence, which takes those between populations and makes gaps."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import pdtr

#: Any cut takes most of this share of the lowest scores, and leaves at most so many of them.
_LOWEST, _LEFT = 0.02, 0.4
#: With a smaller share of the cells, it is a choice of types.
_MIN_KEPT = 0.4


def cut_record(confidence: np.ndarray, *, was_cut: bool) -> dict[str, Any]:
    """Return what later tells a cut from another subset. `was_cut` outlasts scoring again."""
    scores = confidence[~np.isnan(confidence)]
    return {"n_cells": len(scores), "low": float(np.quantile(scores, _LOWEST)), "before": was_cut}


def was_cut(record: Mapping[str, Any], confidence: np.ndarray) -> bool:
    """Tell from `pp.filter_cells`' report, or else from the lack of the lowest scores."""
    if record.get("filter", {}).get("n_removed", 0) > 0:
        return True
    if (cut := record.get("cut")) is None:
        return False
    n_cells, n_low = np.sum(~np.isnan(confidence)), np.sum(confidence <= cut["low"])
    lacks_lowest = n_low < _LEFT * _LOWEST * n_cells and pdtr(n_low, _LOWEST * n_cells) < 0.01
    return bool(cut["before"] or (lacks_lowest and n_cells >= _MIN_KEPT * cut["n_cells"]))
