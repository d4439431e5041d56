"""One map of a reference. Whatever is worked out about it is worked out once, when first asked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from embconf.core.chance import map_ranks
from embconf.core.displacement import Displacement, displacement
from embconf.core.reference import Reference
from embconf.core.specks import false_specks
from embconf.neighbors import Neighbors, search

Owner = TypeVar("Owner")
Value = TypeVar("Value")


def once(compute: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Keep a function's result with the `ScoredMap` or `Reference` that it is of."""
    name = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def kept(owner: Owner) -> Value:
        if name not in vars(owner):
            vars(owner)[name] = compute(owner)
        return vars(owner)[name]

    return kept


@dataclass(frozen=True, eq=False)
class ScoredMap:
    """`embedding` and `labels` are in the caller's order, and all that follows in working order."""

    reference: Reference
    embedding: np.ndarray
    #: A `models.Model`, for the fields that need one.
    model: Any = None
    labels: pd.Categorical | None = None

    @cached_property
    def order(self) -> np.ndarray:
        """The caller's cell in each row. Duplicates share out their rows by place on the map."""
        order, rows = self.reference.order.copy(), self.reference.duplicates
        cells = order[rows]
        hashes = self.reference.hashes[cells]
        from_centre = np.linalg.norm(self.embedding[cells] - self.embedding.mean(axis=0), axis=1)
        order[rows[np.argsort(hashes, kind="stable")]] = cells[np.lexsort((from_centre, hashes))]
        return order

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each of the caller's cells, so `field[rows]` is in the caller's order."""
        rows = np.empty_like(self.order)
        rows[self.order] = np.arange(len(rows))
        return rows

    @cached_property
    def points(self) -> np.ndarray:
        return self.scaled(self.embedding[self.order])

    def scaled(self, coordinates: np.ndarray) -> np.ndarray:
        """Centre places on this map, and bring their distances within float32's range."""
        own = np.asarray(self.embedding, dtype=np.float64)
        centre = np.median(own, axis=0)
        # A power of two rescales without rounding.
        return np.ldexp(coordinates - centre, -np.frexp(np.abs(own - centre).max())[1])

    @cached_property
    def codes(self) -> np.ndarray:
        """The labels, -1 where there is none."""
        return (
            np.full(len(self.order), -1) if self.labels is None else self.labels.codes[self.order]
        )

    @cached_property
    def neighbors(self) -> Neighbors:
        return search(self.points, self.reference.n_searched, seed=self.reference.seed)

    @property
    def on_map(self) -> Neighbors:
        """The `n_neighbors` nearest on the map, as `in_data` has those in the data."""
        return self.neighbors.first(self.reference.n_neighbors)

    @property
    def in_data(self) -> Neighbors:
        return self.reference.neighbors.first(self.reference.n_neighbors)

    @cached_property
    def _followed(self) -> tuple[np.ndarray, Displacement]:
        """Of wide data and its PCs, the neighbours that the map follows better."""
        spaces = dict.fromkeys([self.reference, self.reference.narrow])
        known = [space.neighbors.indices for space in spaces]
        found = [(each, displacement(self.points, each, self.neighbors)) for each in known]
        return max(found, key=lambda pair: pair[1].attraction.mean())

    @property
    def displacement(self) -> Displacement:
        return self._followed[1]

    @cached_property
    def map_ranks(self) -> np.ndarray:
        return map_ranks(self.points, self._followed[0])

    @cached_property
    def false_specks(self) -> np.ndarray:
        values = self.reference.narrow.values
        return false_specks(self.points, self.neighbors, self._followed[0], values)
