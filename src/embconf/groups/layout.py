"""A map beside its data, as the tests of its shapes need them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embconf import constants
from embconf.arrays.matrix import dense
from embconf.core import Reference, ScoredMap
from embconf.groups.islands import find_islands


@dataclass(frozen=True, eq=False)
class Data:
    """Each cell's values, and its neighbours by them in no order."""

    values: np.ndarray
    neighbors: np.ndarray
    #: False where there is only a graph, and `values` were made from it.
    measured: bool = True

    @classmethod
    def of(cls, reference: Reference) -> Data:
        neighbors = reference.neighbors.indices[:, : constants.K]
        return cls(dense(reference.narrow.values), neighbors, reference.given is None)


@dataclass(frozen=True, eq=False)
class Layout:
    """Each cell's place on the map, its neighbours there in no order, and its island."""

    data: Data
    points: np.ndarray
    neighbors: np.ndarray
    islands: np.ndarray

    @classmethod
    def of(cls, scored: ScoredMap) -> Layout:
        points, neighbors = scored.points, scored.neighbors.indices[:, : constants.K]
        return cls(Data.of(scored.reference), points, neighbors, find_islands(points, neighbors))
