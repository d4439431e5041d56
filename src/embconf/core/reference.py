"""The data, fitted once. It needs no map and no model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from embconf import constants
from embconf.arrays.checks import check_size
from embconf.arrays.matrix import MAX_NARROW_COLUMNS, Matrix, Streamed, dense, keep_columns
from embconf.arrays.order import row_hashes, working_order
from embconf.arrays.pca import Projection, most_variable, principal_axes
from embconf.neighbors import Neighbors, pair_distances, search
from embconf.neighbors.graph import StoredGraph
from embconf.neighbors.search import MAX_EXACT_CELLS
from embconf.structure.view import View


@dataclass(frozen=True, eq=False)
class Reference:
    """The data in working order: row `i` of `values` is the caller's cell `order[i]`."""

    values: Matrix
    order: np.ndarray
    #: Of each cell's values, in the caller's order.
    hashes: np.ndarray
    #: For NPR and the label shares. The models keep their own.
    n_neighbors: int
    seed: int
    #: A streamed matrix keeps its rows where they are, and only its clustering takes this order.
    cluster_order: np.ndarray | None = None
    #: What the paper's forests read, where that is not `values`.
    genes: Reference | None = None
    #: The neighbours, where a stored graph gives them and `values` only stand in for data.
    given: np.ndarray | None = None

    @classmethod
    def of(cls, data: Matrix, *, n_neighbors: int = constants.K, seed: int = 0) -> Reference:
        check_size(data.shape[0], n_neighbors)
        if data.shape[1] <= MAX_NARROW_COLUMNS and data.shape[0] > MAX_EXACT_CELLS:
            data = dense(data)  # The approximate search loads it, and follows the rows' order.
        order, settled = working_order(data), (row_hashes(data), int(n_neighbors), seed)
        if isinstance(data, Streamed):
            return cls(data, np.arange(len(order)), *settled, order)
        return cls(data[order], order, *settled)

    @classmethod
    def of_graph(cls, graph: StoredGraph, *, n_neighbors: int, seed: int) -> Reference:
        hashes = graph.hashes()
        order = np.argsort(hashes, kind="stable")
        values, given = graph[order].unfolded(_n_searched(len(order), n_neighbors), seed)
        return cls(
            values, order, row_hashes(values)[np.argsort(order)], n_neighbors, seed, given=given
        )

    def __len__(self) -> int:
        return len(self.order)

    @property
    def n_searched(self) -> int:
        return _n_searched(len(self), self.n_neighbors)

    @cached_property
    def neighbors(self) -> Neighbors:
        if self.given is not None:
            return Neighbors(self.given, pair_distances(self.values, self.given))
        return search(self.values, self.n_searched, seed=self.seed)

    @cached_property
    def duplicates(self) -> np.ndarray:
        """The rows of the cells that have the same values as another."""
        return np.flatnonzero(pd.Index(self.hashes[self.order]).duplicated(keep=False))

    @cached_property
    def reduction(self) -> tuple[Projection, Reference] | None:
        """Of wide data, its rough PCs and their axes."""
        axes, values = reduced(self.values)
        return None if axes is None else (axes, replace(self, values=values))

    @property
    def narrow(self) -> Reference:
        return self if self.reduction is None else self.reduction[1]

    @cached_property
    def view(self) -> View:
        """The data's own axes and clusters."""
        known = self.narrow.neighbors.first(constants.N_SEARCHED).indices
        return View.of(
            dense(self.narrow.values), known, self.cluster_order, fixed=self.given is not None
        )

    def narrowed(self, cells: Matrix) -> np.ndarray:
        """Put new cells, with the columns of `values`, on those of `narrow`."""
        return dense(cells) if self.reduction is None else self.reduction[0](cells)


def reduced(values: Matrix) -> tuple[Projection | None, Matrix]:
    """Return narrow data as it is, and wide data as rough PCs: thousands of genes add noise."""
    if values.shape[1] <= constants.MAX_UNREDUCED_COLUMNS:
        return None, values
    columns = most_variable(values, constants.REDUCED_COLUMNS)
    variable = keep_columns(values, columns)
    axes = principal_axes(variable, constants.REDUCED_PCS, constants.REDUCED_PASSES)
    return replace(axes, columns=columns), axes(variable)


def _n_searched(n_cells: int, n_neighbors: int) -> int:
    return min(max(n_neighbors, constants.N_SEARCHED), n_cells - 1)
