"""The measures of a whole map, by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from embconf.cells import fields
from embconf.core import Reference, ScoredMap, once
from embconf.groups.layout import Data, Layout
from embconf.groups.parts import Patches
from embconf.groups.splits_and_contacts import find_links
from embconf.maps import looks
from embconf.maps.global_correlation import DistantPairs
from embconf.maps.sampling import query_cells, sampling_error
from embconf.maps.trustworthiness import rank_fidelity


@once
def _queries(reference: Reference) -> np.ndarray:
    return query_cells(len(reference), reference.seed)


@once
def _pairs(reference: Reference) -> DistantPairs:
    return DistantPairs(reference.values, reference.seed)


@once
def _patches(reference: Reference) -> Patches:
    return Patches.of(Data.of(reference))


@once
def trustworthiness(scored: ScoredMap) -> np.ndarray:
    """Of each query cell, as `continuity` is."""
    data, at = scored.reference.values, _queries(scored.reference)
    return rank_fidelity(data, at, scored.in_data.indices[at], scored.on_map.indices[at])


@once
def continuity(scored: ScoredMap) -> np.ndarray:
    at = _queries(scored.reference)
    return rank_fidelity(scored.points, at, scored.on_map.indices[at], scored.in_data.indices[at])


@once
def _verdicts(scored: ScoredMap) -> pd.Series:
    layout = Layout.of(scored)
    if scored.labels is not None:
        return find_links(layout, scored.labels[scored.order]).table["verdict"]
    return find_links(layout, None, _patches(scored.reference)).table["verdict"]


Measures = dict[str, Callable[[ScoredMap], float]]

LABEL_FREE: Measures = {
    "trustworthiness": lambda m: trustworthiness(m).mean(),
    "trustworthiness_se": lambda m: sampling_error(trustworthiness(m), len(m.reference)),
    "continuity": lambda m: continuity(m).mean(),
    "continuity_se": lambda m: sampling_error(continuity(m), len(m.reference)),
    "global_correlation": lambda m: _pairs(m.reference).correlation(m.points),
    "false_splits": lambda m: (_verdicts(m) == "false_split").sum(),
    "false_contacts": lambda m: (_verdicts(m) == "false_contact").sum(),
    "npr": lambda m: fields.npr(m).mean(dtype=np.float64),
    "confidence": lambda m: fields.confidence(m).mean(dtype=np.float64),
}
WITH_LABELS: Measures = {
    "erroneous": lambda m: pd.Series(fields.erroneous(m).to_numpy(float, na_value=np.nan)).mean(),
    "misplaced": lambda m: np.mean(fields.reason(m) == "misplaced"),
    "mixed": lambda m: np.mean(fields.reason(m) == "mixed"),
}
FAITHFULNESS = LABEL_FREE | WITH_LABELS
LOOKS: Measures = {
    "variance": lambda m: looks.variance(m.points),
    "skewness": lambda m: looks.skewness(m.points),
    "kurtosis": lambda m: looks.kurtosis(m.points),
    "clusteredness": lambda m: looks.clusteredness(m.neighbors.indices, _queries(m.reference)),
    "visual_span": lambda m: looks.visual_span(m.points, m.reference.seed),
    "gaussianity": lambda m: looks.gaussianity(m.points, m.reference.seed),
}


def measure(scored: ScoredMap, names: Iterable[str]) -> dict[str, float]:
    return {name: (FAITHFULNESS | LOOKS)[name](scored) for name in names}
