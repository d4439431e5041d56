"""New cells on a reference's map. They follow its rows, and only look at its cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from embconf.arrays.matrix import dense
from embconf.core.reference import Reference
from embconf.core.scored_map import ScoredMap
from embconf.neighbors import Neighbors, search_for
from embconf.structure.view import View


def joined(
    base: ScoredMap,
    cells: np.ndarray,
    coordinates: np.ndarray,
    model: Any,
    labels: pd.Categorical | None,
) -> ScoredMap:
    """`cells` have the columns of the reference's `narrow`, and `labels` are the reference's."""
    fitted = base.reference.narrow
    values = np.vstack([dense(fitted.values), cells], dtype=np.float32)
    rows = np.arange(len(values))
    # Each row is its own cell, so no two count as duplicates.
    reference = _JoinedReference(values, rows, rows, fitted.n_neighbors, fitted.seed, base=fitted)
    if labels is not None:
        codes = np.append(labels.codes[base.order], np.full(len(cells), -1))
        labels = pd.Categorical.from_codes(codes, labels.categories)
    embedding = np.vstack([base.points, base.scaled(coordinates)])
    return _JoinedMap(reference, embedding, model, labels, base=base)


@dataclass(frozen=True, eq=False)
class _JoinedReference(Reference):
    base: Reference = field(kw_only=True)

    @cached_property
    def neighbors(self) -> Neighbors:
        old, new = np.split(dense(self.values), [len(self.base)])
        return self.base.neighbors.then(search_for(new, old, self.base.n_searched))

    @cached_property
    def view(self) -> View:
        return self.base.view.joined(dense(self.values)[len(self.base) :])


@dataclass(frozen=True, eq=False)
class _JoinedMap(ScoredMap):
    base: ScoredMap = field(kw_only=True)

    @cached_property
    def points(self) -> np.ndarray:
        return self.embedding

    @cached_property
    def neighbors(self) -> Neighbors:
        old, new = np.split(self.points, [len(self.base.points)])
        return self.base.neighbors.then(search_for(new, old, self.base.reference.n_searched))
