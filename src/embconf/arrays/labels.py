"""Cell labels as integer codes."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd


def is_cluster_number(name: object) -> bool:
    """scanpy, Seurat and Cell Ranger name their clusters so."""
    return str(name).isdecimal()


def as_labels(values: Any, what: str) -> pd.Categorical:
    """Return labels as text categories, none unused. Missing ones have the code -1."""
    if np.ndim(values) != 1:
        raise ValueError(f"{what} has shape {np.shape(values)}. Pass one label for each cell.")
    labels = pd.Categorical(values).remove_unused_categories()
    names = labels.categories
    if pd.api.types.is_float_dtype(names) and not isinstance(
        getattr(values, "dtype", None), pd.CategoricalDtype
    ):
        # Integer labels turn into floats when some are missing.
        if (names.to_numpy(float) % 1 != 0).any():
            raise ValueError(
                f"{what} is continuous ({len(names)} distinct numbers), so it cannot name groups "
                "of cells. Pass cell types or clusters, or bin it with `pandas.cut`."
            )
        names = names.astype(int)
    elif pd.api.types.is_integer_dtype(names) and len(names) > max(200, len(labels) // 4):
        raise ValueError(
            f"{what} looks continuous ({len(names)} distinct numbers in {len(labels)} cells). "
            "Pass cell types or clusters, or convert it to text if these are labels."
        )
    merged, text = pd.factorize(np.array([str(name) for name in names], dtype=object))
    return pd.Categorical.from_codes(np.append(merged, -1)[labels.codes], pd.Index(text, object))
