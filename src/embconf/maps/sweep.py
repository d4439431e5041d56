"""Drawing and measuring one technique's maps over a grid, on plain arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from embconf.arrays.matrix import Matrix, dense
from embconf.core import Reference, ScoredMap
from embconf.maps.embedders import Technique
from embconf.maps.quality import measure
from embconf.maps.ranking import overall_score
from embconf.models import Model
from embconf.runtime import progress

CRITERIA = ("trustworthiness", "confidence", "score")
#: The techniques read dense data, and this many values take 8 GB.
MAX_VALUES = 2**31
_FIGURES = (
    "trustworthiness",
    "trustworthiness_se",
    "continuity",
    "global_correlation",
    "npr",
    "confidence",
)


def run_sweep(
    reference: Reference,
    model: Model,
    technique: Technique,
    settings: Sequence[Mapping[str, Any]],
    n_components: int,
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    """Return each setting's map, and a table of the settings with their figures."""
    data, maps, rows = _embeddable(reference.values, n_components), {}, {}
    data = data[np.argsort(reference.order)]
    for setting in progress(settings, f"drawing with {technique.name}"):
        name = ", ".join(f"{key}={value}" for key, value in setting.items()) or "defaults"
        seeded = {"seed": reference.seed, **setting}
        maps[name] = technique.draw(data, n_components, **seeded).astype(np.float32)
        if not np.isfinite(maps[name]).all():
            raise ValueError(
                f"{technique.name!r} gave no finite map at {name}. Pass another `grid`."
            )
        figures = measure(ScoredMap(reference, maps[name], model), _FIGURES)
        rows[name] = {**setting, **figures, "score": overall_score(figures)}
    curve = pd.DataFrame.from_dict(rows, orient="index").rename_axis("map")
    # A column that mixes numbers with "auto" or None could not be written to a file.
    mixed = curve.select_dtypes(exclude="number").columns
    return maps, curve.assign(**{name: curve[name].map(str) for name in mixed})


def _embeddable(source: Matrix, n_components: int) -> np.ndarray:
    n_cells, n_columns = source.shape
    if n_cells * n_columns > MAX_VALUES:
        raise ValueError(
            f"The data has {n_cells:,} by {n_columns:,} values, and the limit is {MAX_VALUES:,}. "
            "Embed its principal components with `n_pcs=50`."
        )
    if n_columns < n_components:
        raise ValueError(
            f"The data has {n_columns} column(s), too few for {n_components} dimensions. "
            "Pass wider data with `use_rep`."
        )
    data = dense(source)
    if len(np.unique(data[:: max(1, n_cells // 1000)], axis=0)) <= n_components + 1:
        raise ValueError("Nearly all cells have the same values. Pass other data with `use_rep`.")
    return data
