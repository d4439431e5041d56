"""The per-cell fields of a map, in working order.

A function under `@column` becomes an attribute of `Scores`, and a column of `obs` and of the CSV.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
import pandas as pd

from embconf.cells import reasons
from embconf.cells.npr import shared_neighbors
from embconf.core import ScoredMap, once
from embconf.models.catalogue import DEFAULT_MODEL, load
from embconf.models.general.features import general_features
from embconf.models.general.predictor import General
from embconf.models.kinds import KINDS
from embconf.neighbors.label_shares import (
    ERRONEOUS_BELOW,
    commonest_label,
    observed_share,
    share_of,
)

Field: TypeAlias = Callable[[ScoredMap], Any]


class Column(NamedTuple):
    of: Field
    needs_labels: bool


COLUMNS: dict[str, Column] = {}


def column(*, needs_labels: bool = False) -> Callable[[Field], Field]:
    def register(compute: Field) -> Field:
        COLUMNS[compute.__name__] = Column(once(compute), needs_labels)
        return COLUMNS[compute.__name__].of

    return register


@once
def features(scored: ScoredMap) -> np.ndarray:
    return KINDS[scored.model.kind].features(scored)


@column()
def confidence(scored: ScoredMap) -> np.ndarray:
    return np.minimum(scored.model.predict(features(scored)), placement(scored))


@column()
def npr(scored: ScoredMap) -> np.ndarray:
    return shared_neighbors(scored.in_data.indices, scored.on_map.indices)


@column()
def reason(scored: ScoredMap) -> pd.Categorical:
    ok = confidence(scored) >= np.float64(reasons.threshold(scored.model))
    codes = reasons.reasons(ok, placement(scored), reasons.purity(scored.reference.view.partitions))
    if scored.labels is not None:
        sides, commonest = (scored.on_map, scored.in_data), resembles(scored).codes
        of_another = np.minimum(*(share_of(commonest, scored.codes, s.indices) for s in sides))
        shares = observed(scored), observed_data(scored), of_another
        codes = reasons.with_labels(codes, scored.codes, *shares, scored.reference.n_neighbors)
    return pd.Categorical.from_codes(codes, pd.Index(reasons.REASONS, object))


@column(needs_labels=True)
def observed(scored: ScoredMap) -> np.ndarray:
    return observed_share(scored.codes, scored.on_map.indices)


@column(needs_labels=True)
def observed_data(scored: ScoredMap) -> np.ndarray:
    return observed_share(scored.codes, scored.in_data.indices)


@column(needs_labels=True)
def erroneous(scored: ScoredMap) -> pd.arrays.BooleanArray:
    return pd.arrays.BooleanArray(observed(scored) < ERRONEOUS_BELOW, np.isnan(observed(scored)))


@column(needs_labels=True)
def resembles(scored: ScoredMap) -> pd.Categorical:
    codes = commonest_label(scored.codes, scored.in_data.indices)
    return pd.Categorical.from_codes(codes, dtype=getattr(scored.labels, "dtype", None))


@column()
def placement(scored: ScoredMap) -> np.ndarray:
    if scored.model.kind == "general":
        return scored.model.predictor.placement(features(scored))
    # A forest knows no placement. It borrows one, which caps its score only near a plain fault.
    borrowed = cast("General", load(DEFAULT_MODEL).predictor).placement(general_features(scored))
    return np.interp(borrowed, (0, 0.5, 0.6), (0, 0.5, 1)).astype(np.float32)
