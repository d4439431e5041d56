"""A scored map's shapes: reading what their tests need, and storing results beside the scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.arrays.checks import MAX_NEIGHBORS
from embconf.arrays.matrix import dense, spread_column
from embconf.constants import K
from embconf.core.reference import Reference, reduced
from embconf.groups.islands import MIN_ISLAND, find_islands, island_name
from embconf.groups.layout import Data, Layout
from embconf.groups.splits_and_contacts import Links, find_links
from embconf.io.columns import read_labels
from embconf.io.results import FIELDS, Results, column_name
from embconf.io.source import Matrices
from embconf.neighbors import search
from embconf.neighbors.graph import StoredGraph


class Shapes:
    """The scored cells of a result, with what was stored of them. Use it within `log.running`."""

    def __init__(self, results: Results) -> None:
        self.results, self.cells = results, results.scored
        self.points = results.coordinates[self.cells]
        self._k = max(min(K, len(self.points) - 1), 0)

    def checked(self, tool: str) -> Shapes:
        """Refuse before any work if a tool has too few cells, or could not store its result."""
        self.results.check_not_query()
        names = (column_name(self.results.key, field) for field in ("island", FIELDS[tool]))
        self.results.store.check_free(("obs", name) for name in names)
        if len(self.points) < MIN_ISLAND and tool != "cluster_links":
            raise ValueError(
                f"Only {len(self.points)} of these cells have a score, and an island needs "
                f"{MIN_ISLAND}. Pass more cells."
            )
        return self

    @cached_property
    def islands(self) -> np.ndarray:
        if self._k == 0:
            return np.zeros(len(self.points), dtype=np.intp)
        return find_islands(self.points, self.on_map)

    @cached_property
    def on_map(self) -> np.ndarray:
        return self._neighbors("map", self.points)

    @cached_property
    def data(self) -> Data:
        """The data as it was scored; if that was a graph or is gone, what its links tell."""
        if isinstance(stored := self._stored_data(), StoredGraph):
            return Data(*stored.unfolded(self._k, 0), measured=False)
        values = dense(reduced(stored)[1])
        return Data(values, self._neighbors("data", values))

    def reference(self, n_neighbors: int, seed: int) -> Reference:
        stored = self._stored_data()
        fit = Reference.of_graph if isinstance(stored, StoredGraph) else Reference.of
        return fit(
            stored, n_neighbors=min(n_neighbors, len(self.points) - 1, MAX_NEIGHBORS), seed=seed
        )

    def _stored_data(self) -> Any:
        if (source := self.results.matrix) is None:
            return StoredGraph.of(None, self.graph("data"))
        return Matrices(self.results.home, self.cells)[source]

    @property
    def layout(self) -> Layout:
        return Layout(self.data, self.points, self.on_map, self.islands)

    def graph(self, side: str) -> sparse.csr_array:
        graph = self.results.graph(side)
        return graph if self.cells.all() else graph[self.cells][:, self.cells]

    def labels(self, key: str | None) -> pd.Categorical | None:
        if key is None:
            return None
        return self.results.of_scored(read_labels(self.results.adata, key))[self.cells]

    def named_islands(self) -> pd.Categorical:
        names = [island_name(code) for code in range(self.islands.max(initial=-1) + 1)]
        return pd.Categorical.from_codes(self.islands, pd.Index(names, dtype=object))

    def links(self, label_key: str | None) -> Links:
        """Judge the links between labels, or between the map's islands if there are none."""
        labels = self.labels(label_key)
        links = find_links(self.layout, labels) if self._k else Links.none(len(self.points))
        return replace(links, groups=self.of_all(links.groups))

    def of_all(self, values: Any) -> Any:
        """Return a field for every cell, missing for those that were not scored."""
        return spread_column(values, self.cells)

    def islands_are_as_stored(self) -> bool:
        """After subsetting they are numbered anew, and earlier tables would name others."""
        before = self.results.adata.obs.get(column_name(self.results.key, "island"))
        return before is not None and self.of_all(self.named_islands()).equals(
            pd.Categorical(before)
        )

    def store(self, found: Mapping[str, tuple[Mapping[str, Any], Any]]) -> None:
        """Store each tool's record and field, with the islands that they name."""
        if not found:
            return
        results, islands = self.results, self.of_all(self.named_islands())
        columns = {FIELDS[tool]: field for tool, (_, field) in found.items()} | {"island": islands}
        results.store.extend(
            {column_name(results.key, name): values for name, values in columns.items()},
            {tool: dict(record) for tool, (record, _) in found.items()},
            without=() if self.islands_are_as_stored() else FIELDS,
        )

    def _neighbors(self, side: str, places: np.ndarray) -> np.ndarray:
        """Return the stored neighbours, unless some are missing: those would read as gaps."""
        if f"{self.results.key}_{side}_neighbors" in self.results.adata.obsp:
            counts = np.diff((graph := self.graph(side)).indptr)
            if counts.min() == counts.max() == K:
                return graph.indices.reshape(len(places), K)
        return search(places, self._k).indices


def stored(results: Results, tool: str) -> Mapping[str, Any] | None:
    return results.adata.uns[results.key].get(tool)


def needed(results: Results, tool: str) -> tuple[Mapping[str, Any], pd.Series]:
    """Return what a tool stored, and its field."""
    if (record := stored(results, tool)) is None:
        raise ValueError(f"There is nothing to draw yet. Run `embconf.tl.{tool}` first.")
    return record, results.store.column(column_name(results.key, FIELDS[tool]))
